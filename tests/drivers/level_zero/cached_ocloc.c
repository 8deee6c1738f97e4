/* A libocloc.so that remembers what Intel's, at $TEST_ZE_OCLOC, answered. A compilation takes half a second, and most
 * tests ask for the same one. */
#include "cache.h"
#include "ocloc.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int oclocFreeOutput(uint32_t *count, uint8_t ***contents, uint64_t **sizes, char ***names) {
  for (size_t i = 0; i < *count; i++) {
    free((*contents)[i]);
    free((*names)[i]);
  }
  free((void *)*contents);
  free(*sizes);
  free((void *)*names);
  return 0;
}

int oclocInvoke(unsigned argument_count, const char **arguments, uint32_t source_count, const uint8_t **sources,
                const uint64_t *source_sizes, const char **source_names, uint32_t header_count, const uint8_t **headers,
                const uint64_t *header_sizes, const char **header_names, uint32_t *count, uint8_t ***contents,
                uint64_t **sizes, char ***names) {
  enum { MOST_ARGUMENTS = 32 };
  (void)headers, (void)header_sizes, (void)header_names;
  const char *real_path = getenv("TEST_ZE_OCLOC");
  struct stat real_file;
  if (!real_path || stat(real_path, &real_file) != 0) abort();
  if (source_count != 1 || header_count != 0 || argument_count > MOST_ARGUMENTS) abort();

  char source_path[PATH_MAX], path[PATH_MAX];
  const char *command[MOST_ARGUMENTS + 6] = {getenv("TEST_ZE_RUN_OCLOC"), real_path, source_path, *source_names, path};
  uint64_t key = cache_mix(CACHE_KEY_START, &real_file.st_mtime, sizeof real_file.st_mtime);
  static const char own_folder[] = "-I/proc/self/";
  char options[PATH_MAX];
  bool reads_files = strstr((const char *)*sources, "interop/copy-");
  for (size_t i = 0; i < argument_count; i++) {
    command[5 + i] = arguments[i];
    key = cache_mix(key, arguments[i], strlen(arguments[i]) + 1);
    /* The library's own folder comes last, and a source changes with it. The compiler is another process. */
    const char *own = strstr(arguments[i], own_folder);
    reads_files |= strstr(arguments[i], "-I") != own;
    if (!own) continue;
    snprintf(options, sizeof options, "%.*s-I/proc/%d/%s", (int)(own - arguments[i]), arguments[i], getpid(),
             own + strlen(own_folder));
    command[5 + i] = options;
  }
  key = cache_mix(key, *sources, *source_sizes);
  cache_path(key, "cl", source_path);
  cache_path(key, "ocloc", path);
  if (reads_files || access(path, R_OK) != 0) {
    cache_write(source_path, *sources, *source_sizes);
    if (!cache_run(command)) abort();
  }

  size_t size = 0;
  char *file = cache_read(path, &size);
  struct answer answer;
  if (!file) abort();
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
