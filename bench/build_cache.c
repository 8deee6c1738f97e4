/* The time of a build in a new process, with an empty cache and with one that has the build. */
#include "bench.h"
#include "rows.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_SAMPLES = 3, CACHED_SAMPLES = 7, OPEN_FOLDERS = 8 };

struct cache {
  char path[sizeof P_tmpdir "/interop-bench-XXXXXX"];
};

/* The rows have a process of their own, so the variable reaches only their children. */
static struct cache open_cache(void) {
  struct cache cache = {P_tmpdir "/interop-bench-XXXXXX"};
  if (mkdtemp(cache.path) == NULL) fail("%s: %s", cache.path, strerror(errno));
  setenv("INTEROP_CACHE", cache.path, 1);
  return cache;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_cache(const struct cache *cache) {
  nftw(cache->path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* Runs build_once.c, which is beside this program. Gives whether it succeeded, and the start of what it printed. */
static bool run_builder(char *output, size_t capacity) {
  char own_path[PATH_MAX], path[PATH_MAX + sizeof "-build"];
  FILE *log = tmpfile();
  if (log == NULL || realpath("/proc/self/exe", own_path) == NULL) fail("starting a build: %s", strerror(errno));
  snprintf(path, sizeof path, "%s-build", own_path);
  char *const command[] = {path, options.is_quick ? "-DWITHOUT_CUB" : NULL, NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(log), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
  pid_t child;
  int status = 0;
  const int error = posix_spawn(&child, path, &actions, NULL, command, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fprintf(log, "%s: %s", path, strerror(error));
  if (error == 0) waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) fprintf(log, "the build's process ended: %s", strsignal(WTERMSIG(status)));
  rewind(log);
  output[fread(output, 1, capacity - 1, log)] = '\0';
  fclose(log);
  return error == 0 && status == 0;
}

static double time_build(const struct cache *cache) {
  char output[1024];
  const double ns = run_builder(output, sizeof output) ? strtod(output, NULL) : 0;
  if (ns > 0) return ns;
  remove_cache(cache);
  /* NVRTC's words, and then those of the compiler behind the test double. */
  if (strstr(output, "open source file \"cub/") || strstr(output, "block_reduce.cuh: No such file"))
    skip("the compiler doesn't find CUB; install the CUDA toolkit's headers");
  fail("%s", output);
}

void row_build_first(void) {
  need_device("cuda");
  double times[FIRST_SAMPLES];
  const size_t count = full_or_quick(FIRST_SAMPLES, 1);
  for (size_t i = 0; i < count; i++) {
    const struct cache cache = open_cache();
    times[i] = time_build(&cache);
    remove_cache(&cache);
  }
  report_times(times, count);
}

void row_build_cached(void) {
  need_device("cuda");
  const struct cache cache = open_cache();
  time_build(&cache);
  double times[CACHED_SAMPLES];
  const size_t count = full_or_quick(CACHED_SAMPLES, 1);
  for (size_t i = 0; i < count; i++) times[i] = time_build(&cache);
  remove_cache(&cache);
  report_times(times, count);
}
