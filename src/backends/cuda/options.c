#include "backends/cuda/options.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { OWN_OPTIONS = 8 };

/* Splits as OpenCL compilers do: at spaces outside double quotes, with "-D name" as one option. */
static int split(const char *from, char *to, const char **options) {
  int count = 0;
  for (from += strspn(from, TEXT_SPACES); *from; from += strspn(from, TEXT_SPACES)) {
    const char *option = options[count++] = to;
    for (bool quoted = false; *from; from++) {
      const bool awaits_value = to - option == 2 && option[0] == '-' && strchr("DIU", option[1]);
      if (*from == '"')
        quoted = !quoted;
      else if (quoted || !strchr(TEXT_SPACES, *from))
        *to++ = *from;
      else if (!awaits_value)
        break;
    }
    *to++ = '\0';
  }
  return count;
}

static bool is_named(const char *option, const char *name) {
  const size_t length = strcspn(option, "=");
  return strlen(name) == length && memcmp(option, name, length) == 0;
}

static bool is_given(const char *const *options, int count, const char *long_name, const char *short_name) {
  for (int i = 0; i < count; i++) {
    if (is_named(options[i], long_name) || is_named(options[i], short_name)) return true;
    /* The word after these is an option of the assembler. */
    if (strcmp(options[i], "--ptxas-options") == 0 || strcmp(options[i], "-Xptxas") == 0) i++;
  }
  return false;
}

const char **options_for_nvrtc(const char *users, struct options_wanted wanted, int *count) {
  size_t folder_count = 0, folder_bytes = 0;
  while (wanted.folders && wanted.folders[folder_count])
    folder_bytes += sizeof "-I" + strlen(wanted.folders[folder_count++]);
  const size_t size = strlen(users) + 1, capacity = size / 2 + OWN_OPTIONS + folder_count + 1;
  const char **options = malloc(capacity * sizeof *options + size + folder_bytes);
  if (!options) return NULL;
  const int given = split(users, (char *)(options + capacity), options);
  const char **next = options + given;
  if (!is_given(options, given, "--gpu-architecture", "-arch")) *next++ = wanted.target;
  /* NVRTC's cache ignores options such as --use_fast_math, so it hands a build the code of another. */
  if (wanted.has_cache) *next++ = "--no-cache";
  if (wanted.precision == PRECISION_FAST && !is_given(options, given, "--use_fast_math", "-use_fast_math"))
    *next++ = "--use_fast_math";
  if (wanted.has_designators && !is_given(options, given, "--std", "-std")) *next++ = "--std=c++20";
  if (wanted.has_waits) *next++ = "-DINTEROP_DETAIL_OVERLAPS";
  if (wanted.is_portable) {
    /* The host doesn't fuse multiplies and adds, and a function must give the same answer on both sides. */
    if (wanted.precision == PRECISION_USUAL && !is_given(options, given, "--fmad", "-fmad")) *next++ = "--fmad=false";
    if (!is_given(options, given, "--device-as-default-execution-space", "-default-device"))
      *next++ = "--device-as-default-execution-space";
    *next++ = "-Drestrict=__restrict__";
  }
  char *text = (char *)(options + capacity) + size;
  for (size_t i = 0; i < folder_count; i++) {
    *next++ = text;
    text = stpcpy(stpcpy(text, "-I"), wanted.folders[i]) + 1;
  }
  *next = NULL;
  *count = (int)(next - options);
  return options;
}
