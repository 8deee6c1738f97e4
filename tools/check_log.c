#include "check_log.h"

#include <err.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* PoCL writes `error: FILE:1:2 <Spelling=...>: text`, NVRTC `FILE(1): error: text`, and the others as we do. */
static const char place_pattern[] = "^((fatal )?error: |warning: |note: )?([^ :][^:]*)"
                                    "(:([0-9]+(:[0-9]+)?)( <Spelling=[^>]*>)?|\\(([0-9]+)\\)): (.*)$";
enum { KIND = 1, PATH = 3, LINE_AND_COLUMN = 5, LINE_ALONE = 8, TEXT = 9, PARTS };

static bool is_the_source(const char *path) {
  static const char *const names[] = {"source", "source.cl", "[0-9]", "<kernel>", "input.cl", "*/tempfile[-_]*.cl"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (fnmatch(names[i], path, 0) == 0) return true;
  return false;
}

static void print_part(FILE *to, const char *line, regmatch_t part) {
  if (part.rm_so >= 0) fprintf(to, "%.*s", (int)(part.rm_eo - part.rm_so), line + part.rm_so);
}

static void print_message(FILE *to, char *line, const regmatch_t *parts, const char *file) {
  line[parts[PATH].rm_eo] = '\0';
  const char *path = line + parts[PATH].rm_so;
  fprintf(to, "%s:", is_the_source(path) ? file : path);
  print_part(to, line, parts[LINE_AND_COLUMN]);
  print_part(to, line, parts[LINE_ALONE]);
  fputs(": ", to);
  print_part(to, line, parts[KIND]);
  fprintf(to, "%s\n", line + parts[TEXT].rm_so);
}

void print_log(FILE *to, const char *log, const char *file) {
  regex_t place;
  char *lines = strdup(log), *rest = lines;
  if (!lines || regcomp(&place, place_pattern, REG_EXTENDED) != 0) errx(2, "out of memory");
  bool has_error = false;
  for (char *line; (line = strsep(&rest, "\n"));) {
    regmatch_t parts[PARTS];
    /* The lines between are excerpts, which show the source as the library has rewritten it. */
    if (regexec(&place, line, PARTS, parts, 0) != 0 || strncmp(line, "In file included from", 21) == 0) continue;
    has_error |= strstr(line, "error") != NULL;
    print_message(to, line, parts, file);
  }
  if (!has_error) fprintf(to, "%s\n", log);
  regfree(&place);
  free(lines);
}
