/* Usage: run_ocloc LIBOCLOC SOURCE_FILE SOURCE_NAME ANSWER_FILE ARGUMENT...
 * A process of its own, because libocloc opens libraries with RTLD_DEEPBIND, which ends a sanitized one. */
#include "cache.h"
#include "ocloc.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, const char **argv) {
  enum { LIBRARY = 1, SOURCE_FILE, SOURCE_NAME, ANSWER_FILE, ARGUMENTS };
  void *library = argc > ARGUMENTS ? dlopen(argv[LIBRARY], RTLD_NOW) : NULL;
  __typeof__(oclocInvoke) *invoke = library ? dlsym(library, "oclocInvoke") : NULL;
  if (!invoke) return 2;
  size_t size = 0;
  const uint8_t *source = cache_read(argv[SOURCE_FILE], &size);
  const uint64_t source_size = size;

  uint32_t count = 0;
  uint8_t **contents = NULL;
  uint64_t *sizes = NULL;
  char **names = NULL, *file = NULL;
  struct answer answer = {0};
  answer.code = invoke((unsigned)(argc - ARGUMENTS), argv + ARGUMENTS, 1, &source, &source_size, &argv[SOURCE_NAME], 0,
                       NULL, NULL, NULL, &count, &contents, &sizes, &names);
  for (; answer.count < count && answer.count < sizeof answer.outputs / sizeof *answer.outputs; answer.count++) {
    snprintf(answer.outputs[answer.count].name, sizeof answer.outputs->name, "%s", names[answer.count]);
    answer.outputs[answer.count].size = sizes[answer.count];
  }
  FILE *stream = open_memstream(&file, &size);
  fwrite(&answer, sizeof answer, 1, stream);
  for (size_t i = 0; i < answer.count; i++) fwrite(contents[i], 1, sizes[i], stream);
  fclose(stream);
  cache_write(argv[ANSWER_FILE], file, size);
  return 0;
}
