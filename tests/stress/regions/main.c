/* A trace is complete only after its process has ended, so programs run in a child, and the parent adds up its trace.
 */
#include "../options.h"
#include "scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROGRAMS_PER_CHILD = 2500, SECONDS_UNTIL_HUNG = 120, NAME_SIZE = 32 };

/* Shared with the child. */
struct batch {
  uint64_t seed, count, running;
  char locations[LOCATIONS][NAME_SIZE];
  size_t counts_as[LOCATIONS];
  bool are_apart[LOCATIONS][LOCATIONS]; /* no device copy can join them */
  struct allowance allowed[PROGRAMS_PER_CHILD][ARRAYS], moved[PROGRAMS_PER_CHILD][ARRAYS];
};

/* The trace names devices, not contexts. Memory of an OpenCL context goes by any of that context's devices. */
static bool look_alike(interop_device *a, interop_device *b) {
  return a == b || (interop_device_get_info(a)->backend == INTEROP_BACKEND_OPENCL &&
                    interop_device_get_platform(a) == interop_device_get_platform(b));
}

static void run_batch(struct batch *batch, size_t steps, size_t selector_count, char *const *selectors) {
  struct world world;
  interop_kernel *kernels[MAX_SITES];
  world_open(selector_count, selectors, false, &world);
  snprintf(batch->locations[HOST], NAME_SIZE, "host");
  batch->counts_as[HOST] = HOST;
  for (size_t i = 0; i < world.site_count; i++) {
    kernels[i] = command_build_kernel(world.sites[i].context);
    snprintf(batch->locations[i], NAME_SIZE, "%s", interop_device_get_info(world.sites[i].device)->selector);
    while (!look_alike(world.sites[batch->counts_as[i]].device, world.sites[i].device)) batch->counts_as[i]++;
    for (size_t j = 0; j < world.site_count; j++)
      batch->are_apart[i][j] = !look_alike(world.sites[i].device, world.sites[j].device) &&
                               !interop_device_is_same_hardware(world.sites[i].device, world.sites[j].device);
    if (scene_prints_steps) printf("site %zu: %s\n", i, batch->locations[i]);
  }
  for (size_t i = 0; i < batch->count; i++) {
    alarm(SECONDS_UNTIL_HUNG);
    scene_run(&world, kernels, batch->running = batch->seed + i, steps, batch->allowed[i]);
  }
  for (size_t i = 0; i < world.site_count; i++) interop_kernel_release(kernels[i]);
  world_close(&world);
}

static size_t find_location(const struct batch *batch, const char *name) {
  const size_t length = strcspn(name, "\"");
  for (size_t i = 0; i < LOCATIONS; i++)
    if (strlen(batch->locations[i]) == length && memcmp(batch->locations[i], name, length) == 0)
      return batch->counts_as[i];
  die("the trace names an unknown device: %s", name);
}

static char *value_after(char *line, const char *key) {
  char *found = strstr(line, key);
  if (!found) die("a migration lacks %s: %s", key, line);
  return found + strlen(key);
}

static void add_up_trace(struct batch *batch, FILE *trace) {
  char line[4096];
  while (fgets(line, sizeof line, trace)) {
    if (!strstr(line, "\"route\":")) continue;
    if (scene_prints_steps) fputs(value_after(line, "\"args\":"), stdout);
    char *name = value_after(line, "\"buffer\":\"");
    const size_t to = find_location(batch, value_after(line, "\"to\":\""));
    if (strstr(line, "device_copy") && batch->are_apart[find_location(batch, value_after(line, "\"from\":\""))][to])
      die("a device copy joins two devices: %s", line);
    const uint64_t program = strtoull(name, &name, 10) - batch->seed, array = strtoull(name, NULL, 10);
    batch->moved[program][array].bytes[to] += (uint32_t)strtoul(value_after(line, "\"bytes\":"), NULL, 10);
  }
}

static void check_bytes(const struct batch *batch, uint64_t *all_moved, uint64_t *all_allowed) {
  for (size_t i = 0; i < batch->count * ARRAYS; i++) {
    const uint32_t *moved = batch->moved[i / ARRAYS][i % ARRAYS].bytes;
    uint32_t allowed[LOCATIONS] = {0};
    for (size_t at = 0; at < LOCATIONS; at++)
      allowed[batch->counts_as[at]] += batch->allowed[i / ARRAYS][i % ARRAYS].bytes[at];
    for (size_t at = 0; at < LOCATIONS; at++) {
      if (moved[at] > allowed[at])
        die("seed %" PRIu64 ": %u bytes of array %zu moved to %s, where %u were stale and needed",
            batch->seed + i / ARRAYS, moved[at], i % ARRAYS, batch->locations[at], allowed[at]);
      *all_moved += moved[at], *all_allowed += allowed[at];
    }
  }
}

int main(int argc, char **argv) {
  uint64_t seed = 1, count = 1000, steps = 60, print = 0, moved = 0, allowed = 0;
  const struct number_option options[] = {
      {"seed", "the first program's seed; the next has the next", &seed, 0, UINT64_MAX / 2},
      {"count", "programs", &count, 1, UINT64_MAX / 2},
      {"steps", "the most steps in a program", &steps, 1, MOST_STEPS},
      {"print", "1 prints each step and migration", &print, 0, 1},
  };
  const int first = options_parse(argc, argv, "Checks the contents and the bytes moved of random programs on regions.",
                                  COUNT_OF(options), options);
  scene_prints_steps = print;
  setvbuf(stdout, NULL, _IONBF, 0);
  struct batch *batch = mmap(NULL, sizeof *batch, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (batch == MAP_FAILED) die("the test is out of memory");
  char path[64];
  snprintf(path, sizeof path, P_tmpdir "/interop-regions-%d", getpid());
  setenv("INTEROP_TRACE", path, 1);
  for (uint64_t done = 0; done < count; done += batch->count) {
    memset(batch, 0, sizeof *batch);
    batch->seed = seed + done;
    batch->count = count - done < PROGRAMS_PER_CHILD ? count - done : PROGRAMS_PER_CHILD;
    const pid_t child = fork();
    if (child == 0) {
      run_batch(batch, steps, (size_t)(argc - first), argv + first);
      return 0;
    }
    int status = -1;
    if (child > 0) waitpid(child, &status, 0);
    snprintf(path, sizeof path, "%s.pid%d", getenv("INTEROP_TRACE"), child);
    FILE *trace = fopen(path, "r");
    unlink(path);
    if (trace && WIFEXITED(status)) add_up_trace(batch, trace);
    if (status != 0 || !trace) die("the programs ended with wait status %d, at seed %" PRIu64, status, batch->running);
    fclose(trace);
    check_bytes(batch, &moved, &allowed);
  }
  printf("%" PRIu64 " programs from seed %" PRIu64 " equal serial execution, and moved %" PRIu64
         " bytes of the %" PRIu64 " allowed\n",
         count, seed, moved, allowed);
  if (count >= 100 && moved == 0) die("the trace shows no migration");
  return 0;
}
