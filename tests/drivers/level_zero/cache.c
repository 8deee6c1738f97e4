#include "cache.h"

#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

uint64_t cache_mix(uint64_t key, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) key = (key ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
  return key;
}

void cache_path(uint64_t key, const char *extension, char path[PATH_MAX]) {
  const char *folder = getenv("POCL_CACHE_DIR");
  if (!folder) folder = "pocl-cache";
  mkdir(folder, 0700);
  snprintf(path, PATH_MAX, "%s/level-zero-%016" PRIx64 ".%s", folder, key, extension);
}

void *cache_read(const char *path, size_t *size) {
  struct stat status;
  FILE *file = fopen(path, "rbe");
  if (!file) return NULL;
  void *bytes = fstat(fileno(file), &status) == 0 ? malloc((size_t)status.st_size + 1) : NULL;
  if (bytes) *size = fread(bytes, 1, (size_t)status.st_size, file);
  fclose(file);
  return bytes;
}

void cache_write(const char *path, const void *bytes, size_t size) {
  char draft[PATH_MAX + 8];
  snprintf(draft, sizeof draft, "%s.XXXXXX", path);
  const int file = mkstemp(draft);
  if (file < 0 || write(file, bytes, size) != (ssize_t)size || close(file) != 0 || rename(draft, path) != 0) {
    perror(path);
    abort();
  }
}

bool cache_run(const char *const *command) {
  pid_t child = 0;
  int status = 0;
  if (!*command || posix_spawn(&child, *command, NULL, NULL, (char *const *)command, environ) != 0) {
    fprintf(stderr, "can't run %s\n", *command ? *command : "a compiler that the environment doesn't name");
    abort();
  }
  return waitpid(child, &status, 0) == child && status == 0;
}
