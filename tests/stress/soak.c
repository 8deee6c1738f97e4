/* Threads run random programs side by side, in rounds. Between rounds nothing is alive but the shared contexts, so what
 * the process holds then must not grow. */
#include "native.h"
#include "options.h"
#include "run.h"

#include <dirent.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 12, MAX_WORKERS = 64, POOL_FILLERS = 128 };
enum gauge { HEAP, RESIDENT, THREADS, DESCRIPTORS, GAUGE_COUNT };

/* The slack is for pools and the drivers' caches, which are bounded but fill slowly. */
static const struct {
  const char *name;
  long slack;
} gauges[GAUGE_COUNT] = {{"heap KiB", 1024}, {"resident KiB", 32768}, {"threads", 2}, {"descriptors", 2}};

struct soak {
  struct world world;
  atomic_uint_fast64_t next_seed;
  double round_end;
};

static long count_entries(const char *path) {
  DIR *folder = opendir(path);
  if (!folder) die("can't list %s", path);
  long count = 0;
  for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) count += *entry->d_name != '.';
  closedir(folder);
  return count;
}

static long resident_kib(void) {
  char line[128], *rest = NULL;
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(line, sizeof line, file)) die("can't read /proc/self/statm");
  fclose(file);
  (void)strtol(line, &rest, 10);
  return strtol(rest, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static void measure(long *sample) {
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  sample[HEAP] = (long)((heap.uordblks + heap.hblkhd) / 1024);
  sample[RESIDENT] = resident_kib();
  sample[THREADS] = count_entries("/proc/self/task");
  sample[DESCRIPTORS] = count_entries("/proc/self/fd");
}

static void *run_round(void *data) {
  /* It builds no programs: the compilers inside drivers keep memory for each. */
  static const struct shape shape = {
      .max_threads = 2, .max_steps = 40, .scale = 1, .context_odds = 100, .delegates = true};
  struct soak *soak = data;
  struct program *program = allocate_zeroed(1, sizeof *program);
  do {
    program_generate(&soak->world, &shape, soak->next_seed++, program);
    run_program(program);
  } while (seconds_now() < soak->round_end);
  free(program);
  return NULL;
}

/* The pool of shared memory holds descriptors, and would otherwise creep towards its bound at each new peak of use. */
static void fill_pools(const struct world *world) {
  for (size_t site = 0; site < world->site_count; site++) {
    interop_queue *queue = NULL;
    interop_buffer *buffers[POOL_FILLERS];
    MUST(interop_queue_create(world->sites[site].context, world->sites[site].device, 0, &queue));
    for (size_t i = 0; i < POOL_FILLERS; i++)
      MUST(interop_buffer_create(queue, 1, 1, INTEROP_BUFFER_SHAREABLE, &buffers[i]));
    for (size_t i = 0; i < POOL_FILLERS; i++) interop_buffer_release(buffers[i]);
    MUST(interop_queue_wait(queue));
    interop_queue_release(queue);
  }
}

/* On NVIDIA's OpenCL the programs' own clSVMAlloc would race with the library's, which corrupts the driver. */
static void avoid_racing_for_svm(struct world *world) {
  for (struct site *site = world->sites; site != world->sites + world->site_count; site++)
    site->avoids_raw_svm = strstr(interop_device_get_info(site->device)->name, "NVIDIA");
}

/* The first third warms up. A leak lifts the lower of the last two samples over the higher of the next two. */
static bool is_flat(long samples[ROUNDS][GAUGE_COUNT], enum gauge gauge) {
  long before = 0, after = samples[ROUNDS - 1][gauge];
  for (int i = ROUNDS / 3; i < ROUNDS / 2; i++) before = samples[i][gauge] > before ? samples[i][gauge] : before;
  for (int i = ROUNDS * 5 / 6; i < ROUNDS; i++) after = samples[i][gauge] < after ? samples[i][gauge] : after;
  const bool flat = after <= before + gauges[gauge].slack;
  printf("%s: from %ld to %ld, %s\n", gauges[gauge].name, before, after, flat ? "flat" : "GROWING");
  return flat;
}

int main(int argc, char **argv) {
  uint64_t seconds = 300, workers = 8, seed = 1;
  const struct number_option options[] = {
      {"seconds", "how long to run", &seconds, 1, UINT32_MAX},
      {"threads", "programs that run at once", &workers, 1, MAX_WORKERS},
      {"seed", "the first program's seed", &seed, 0, UINT64_MAX},
  };
  const int first = options_parse(argc, argv, "Checks that memory, threads and file descriptors stay flat under load.",
                                  COUNT_OF(options), options);
  static struct soak soak;
  world_open((size_t)(argc - first), argv + first, false, &soak.world);
  avoid_racing_for_svm(&soak.world);
  fill_pools(&soak.world);
  soak.next_seed = seed;
  run_watch();

  long samples[ROUNDS][GAUGE_COUNT];
  for (int round = 0; round < ROUNDS; round++) {
    pthread_t threads[MAX_WORKERS];
    soak.round_end = seconds_now() + (double)seconds / ROUNDS;
    for (size_t i = 0; i < workers; i++)
      if (pthread_create(&threads[i], NULL, run_round, &soak) != 0) die("the test can't start a thread");
    for (size_t i = 0; i < workers; i++) pthread_join(threads[i], NULL);
    measure(samples[round]);
    printf("%8" PRIu64 " programs", (uint64_t)soak.next_seed - seed);
    for (int i = 0; i < GAUGE_COUNT; i++) printf(", %ld %s", samples[round][i], gauges[i].name);
    printf("\n");
    fflush(stdout);
  }
  bool flat = true;
  for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) flat &= is_flat(samples, gauge);
  world_close(&soak.world);
  return flat ? 0 : 1;
}
