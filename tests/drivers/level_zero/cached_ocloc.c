/* A libocloc.so that remembers what Intel's, at $TEST_ZE_OCLOC, answered. A compilation takes half a second, and most
 * tests ask for the same one. */
#include "cache.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define EXPORT __attribute__((visibility("default")))

/* A file of the cache, followed by the outputs' contents. */
struct answer {
  int code;
  uint32_t count;
  struct {
    char name[128];
    uint64_t size;
  } outputs[8];
};

EXPORT int oclocFreeOutput(uint32_t *count, uint8_t ***contents, uint64_t **sizes, char ***names) {
  for (size_t i = 0; i < *count; i++) {
    free((*contents)[i]);
    free((*names)[i]);
  }
  free((void *)*contents);
  free(*sizes);
  free((void *)*names);
  return 0;
}

EXPORT int oclocInvoke(unsigned argument_count, const char **arguments, uint32_t source_count, const uint8_t **sources,
                       const uint64_t *source_sizes, const char **source_names, uint32_t header_count,
                       const uint8_t **headers, const uint64_t *header_sizes, const char **header_names,
                       uint32_t *count, uint8_t ***contents, uint64_t **sizes, char ***names) {
  const char *real_path = getenv("TEST_ZE_OCLOC");
  struct stat real_file;
  if (!real_path || stat(real_path, &real_file) != 0 || source_count != 1 || header_count != 0) abort();
  uint64_t key = cache_mix(CACHE_KEY_START, &real_file.st_mtime, sizeof real_file.st_mtime);
  bool reads_files = false;
  for (size_t i = 0; i < argument_count; i++) {
    key = cache_mix(key, arguments[i], strlen(arguments[i]) + 1);
    reads_files |= strstr(arguments[i], "-I") != NULL;
  }
  char path[PATH_MAX];
  cache_path(cache_mix(key, *sources, *source_sizes), "ocloc", path);

  size_t size = 0;
  char *file = reads_files ? NULL : cache_read(path, &size);
  struct answer answer = {0};
  if (!file) {
    void *real = dlopen(real_path, RTLD_NOW);
    __typeof__(oclocInvoke) *invoke = real ? dlsym(real, "oclocInvoke") : NULL;
    __typeof__(oclocFreeOutput) *free_output = real ? dlsym(real, "oclocFreeOutput") : NULL;
    FILE *stream = open_memstream(&file, &size);
    if (!invoke || !free_output || !stream) abort();
    answer.code = invoke(argument_count, arguments, source_count, sources, source_sizes, source_names, header_count,
                         headers, header_sizes, header_names, count, contents, sizes, names);
    for (; answer.count < *count && answer.count < sizeof answer.outputs / sizeof *answer.outputs; answer.count++) {
      snprintf(answer.outputs[answer.count].name, sizeof answer.outputs->name, "%s", (*names)[answer.count]);
      answer.outputs[answer.count].size = (*sizes)[answer.count];
    }
    fwrite(&answer, sizeof answer, 1, stream);
    for (size_t i = 0; i < answer.count; i++) fwrite((*contents)[i], 1, (*sizes)[i], stream);
    fclose(stream);
    free_output(count, contents, sizes, names);
    cache_write(path, file, size);
  }

  memcpy(&answer, file, sizeof answer);
  *count = answer.count;
  *contents = (uint8_t **)calloc(answer.count + 1, sizeof **contents);
  *sizes = calloc(answer.count + 1, sizeof **sizes);
  *names = (char **)calloc(answer.count + 1, sizeof **names);
  const char *next = file + sizeof answer;
  for (size_t i = 0; i < answer.count; next += (*sizes)[i++]) {
    (*sizes)[i] = answer.outputs[i].size;
    (*names)[i] = strdup(answer.outputs[i].name);
    (*contents)[i] = memcpy(malloc((*sizes)[i] ? (*sizes)[i] : 1), next, (*sizes)[i]);
  }
  free(file);
  return answer.code;
}
