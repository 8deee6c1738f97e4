#include "files.h"

#include "support.h"

#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char scratch[] = "/tmp/interop-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
  (void)status, (void)kind, (void)position;
  return remove(path);
}

static void remove_scratch(void) { (void)nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

const char *enter_scratch_folder(void) {
  CHECK(mkdtemp(scratch) && chdir(scratch) == 0 && atexit(remove_scratch) == 0);
  return scratch;
}

void write_text_file(const char *path, const char *text) {
  for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
    mkdir(folder, 0700);
  }
  FILE *file = fopen(path, "we");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

const char *only_match(const char *pattern) {
  static char path[PATH_MAX];
  glob_t found;
  (void)glob(pattern, 0, NULL, &found);
  if (found.gl_pathc != 1) fail_test(__FILE__, __LINE__, "%zu files match %s", found.gl_pathc, pattern);
  snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
  globfree(&found);
  return path;
}
