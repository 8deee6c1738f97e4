#include "base/settings.h"

#include "base/backends.h"
#include "base/error.h"
#include "base/text.h"
#include "base/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  enum feature feature;
} names[] = {{"graphs", FEATURE_GRAPHS}, {"sharing", FEATURE_SHARING}, {"peer", FEATURE_PEER},
             {"pools", FEATURE_POOLS},   {"overlap", FEATURE_OVERLAP}, {"staging", FEATURE_STAGING},
             {"cache", FEATURE_CACHE}};

static uint32_t feature_named(const char *text, size_t length) {
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (text_is_word(text, length, names[i].name)) return names[i].feature;
  const struct backend_entry *backend = backend_entry_named(text, length);
  return backend ? 1U << backend->id : 0;
}

interop_status settings_parse_disabled(const char *text, uint32_t *features) {
  static const char separators[] = ",;" TEXT_SPACES;
  uint32_t found = 0;
  for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
    const size_t length = strcspn(text, separators);
    const uint32_t feature = feature_named(text, length);
    REQUIRE(feature,
            "INTEROP_DISABLE names \"%.*s\"; it takes %s, graphs, sharing, peer, pools, overlap, staging and cache",
            text_quoted_length(length), text, BACKEND_NAMES);
    found |= feature;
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
