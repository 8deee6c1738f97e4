#include "base/settings.h"

#include "base/error.h"
#include "base/text.h"
#include "base/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  enum feature feature;
} names[] = {{"cuda", FEATURE_CUDA},     {"opencl", FEATURE_OPENCL},   {"level_zero", FEATURE_LEVEL_ZERO},
             {"graphs", FEATURE_GRAPHS}, {"sharing", FEATURE_SHARING}, {"peer", FEATURE_PEER},
             {"pools", FEATURE_POOLS},   {"overlap", FEATURE_OVERLAP}};

interop_status settings_parse_disabled(const char *text, uint32_t *features) {
  static const char separators[] = ",;" TEXT_SPACES;
  uint32_t found = 0;
  for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
    const size_t length = strcspn(text, separators);
    size_t i = 0;
    while (i < sizeof names / sizeof *names && !text_is_word(text, length, names[i].name)) i++;
    REQUIRE(
        i < sizeof names / sizeof *names,
        "INTEROP_DISABLE names \"%.*s\"; it takes cuda, opencl, level_zero, graphs, sharing, peer, pools and overlap",
        text_quoted_length(length), text);
    found |= (uint32_t)names[i].feature;
    text += length;
  }
  *features = found;
  return INTEROP_OK;
}

static uint32_t disabled;
static struct failure *bad_setting;

static interop_status apply_settings(void) {
  const char *text = getenv("INTEROP_DISABLE");
  if (text) TRY(settings_parse_disabled(text, &disabled));
  const int error = trace_start();
  REQUIRE(error == 0, "the file that INTEROP_TRACE names can't be written: %s", strerror(error));
  return INTEROP_OK;
}

static void read_settings(void) {
  if (apply_settings() != INTEROP_OK) bad_setting = failure_from_last_error();
}

interop_status settings_check(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_settings);
  return bad_setting ? failure_raise(bad_setting) : INTEROP_OK;
}

bool feature_is_enabled(enum feature feature) { return !(disabled & (uint32_t)feature); }
