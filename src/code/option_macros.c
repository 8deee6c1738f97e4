#include "code/option_macros.h"

#include "base/text.h"
#include "code/headers.h"
#include "code/token.h"

#include <stdio.h>
#include <stdlib.h>

static bool steers_headers(const char *name) {
  static const char *const starts[] = {"_", "INTEROP_", "CUDA_", "CL_", "cl_", "NDEBUG"};
  for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
    if (strncmp(name, starts[i], strlen(starts[i])) == 0) return true;
  return false;
}

/* Gives the end of what it wrote. The empty line keeps a final backslash from joining two directives. */
static char *write_directives(char *to, char *option) {
  char *name = option + 2, *equals = strchr(name, '=');
  for (char *at = name; (at = strpbrk(at, "\r\n"));) *at = ' ';
  to += sprintf(to, "#undef %.*s\n", (int)token_word_length(name), name);
  if (equals) *equals = ' ';
  return option[1] == 'D' ? to + sprintf(to, "#define %s%s\n\n", name, equals ? "" : " 1") : to;
}

/* Such a file comes before any directive of the source. */
static bool brings_files(const char *options, char *option) {
  while (*options) {
    headers_read_option(&options, option);
    if (headers_option_brings_files(option)) return true;
  }
  return false;
}

static void split(const char *options, bool has_dialect, char *option, struct option_macros *macros) {
  const bool keeps_all = brings_files(options, option);
  char *early = macros->early, *late = macros->late, *left = macros->options;
  while (*options) {
    const char *start = options + (left == macros->options ? strspn(options, TEXT_SPACES) : 0);
    headers_read_option(&options, option);
    const bool defines = strncmp(option, "-D", 2) == 0, undefines = strncmp(option, "-U", 2) == 0;
    const bool is_late = (defines || undefines) && has_dialect && !steers_headers(option + 2);
    if (is_late)
      late = write_directives(late, option);
    else if (defines || undefines)
      early = write_directives(early, option);
    macros->undefines |= undefines;
    if (!undefines && (!is_late || keeps_all)) left = mempcpy(left, start, (size_t)(options - start));
  }
}

interop_status option_macros_split(const char *options, bool has_dialect, struct option_macros *macros) {
  const size_t length = strlen(options), size = (length / 2 + 1) * sizeof "#undef \n#define  1\n\n" + 2 * length;
  *macros = (struct option_macros){calloc(size, 1), calloc(size, 1), calloc(length + 1, 1), false};
  char *option = malloc(length + 1);
  const bool has_memory = macros->early && macros->late && macros->options && option;
  if (has_memory) split(options, has_dialect, option, macros);
  free(option);
  return has_memory ? INTEROP_OK : FAIL_NO_MEMORY();
}

void option_macros_free(struct option_macros *macros) {
  free(macros->early);
  free(macros->late);
  free(macros->options);
}
