#include "options.h"
#include "run.h"

#include <inttypes.h>
#include <stdlib.h>
#if INTEROP_HAS_CUDA
#include <cuda_double.h>
#endif

enum { REPORT_SECONDS = 5, MAX_TOGETHER = 16 };

struct campaign {
  struct world world;
  struct shape shape;
  uint64_t seed, count, repeat, seconds;
  double start;
  atomic_uint_fast64_t taken, done, step_total, reports;
};

static void *run_programs(void *data) {
  struct campaign *campaign = data;
  struct program *program = allocate_zeroed(1, sizeof *program);
  for (uint64_t number; (number = campaign->taken++) < campaign->count;) {
    program_generate(&campaign->world, &campaign->shape, campaign->seed + number, program);
    for (uint64_t i = 0; i < campaign->repeat; i++) run_program(program);
    campaign->step_total += (uint64_t)program->step_count;
    const uint64_t done = ++campaign->done, elapsed = (uint64_t)(seconds_now() - campaign->start);
    if (campaign->seconds && elapsed >= campaign->seconds) break;
    if (atomic_exchange(&campaign->reports, elapsed / REPORT_SECONDS) < elapsed / REPORT_SECONDS)
      printf("%" PRIu64 " programs after %" PRIu64 " s\n", done, elapsed);
  }
  free(program);
  return NULL;
}

/* Returns the size of a large buffer: two don't fit, and one leaves room for all the small ones. */
static uint32_t limit_memory(uint64_t kib) {
  bool is_limited = false;
#if INTEROP_HAS_CUDA
  const struct cuda_double *driver = cuda_double_find();
  if ((is_limited = driver)) driver->set_memory_size(kib << 10);
#endif
  if (!is_limited) {
    fprintf(stderr, "--memory needs the CUDA double in LD_LIBRARY_PATH\n");
    exit(2);
  }
  return (uint32_t)((kib << 10) / 8 * 5 / sizeof(uint32_t));
}

int main(int argc, char **argv) {
  uint64_t seed = 1, count = 1000, repeat = 1, threads = 4, steps = 40, scale = 1, contexts = 100, seconds = 0;
  uint64_t delegate = 1, together = 1, stalls = 0, memory = 0;
  const struct number_option options[] = {
      {"seed", "the first program's seed; the next has the next", &seed, 0, UINT64_MAX},
      {"count", "programs", &count, 1, UINT64_MAX},
      {"seconds", "stop after this long, even short of the count; 0 for no limit", &seconds, 0, UINT32_MAX},
      {"hang", "seconds after which a program counts as stuck", &run_hang_seconds, 1, UINT32_MAX},
      {"repeat", "runs of each program, to catch a race again", &repeat, 1, UINT64_MAX},
      {"threads", "the most threads in a program", &threads, 1, MAX_THREADS},
      {"steps", "about the most steps in a program, besides set-up and clean-up", &steps, 1, MAX_STEPS},
      {"scale", "multiplies the size of buffers, which is under 1 KiB", &scale, 1, 1 << 20},
      {"contexts", "one queue in so many gets a new context; 0 for none", &contexts, 0, UINT32_MAX},
      {"delegate", "1 has tasks and deleters submit and release, and adds attachments", &delegate, 0, 1},
      {"together", "programs that run at once", &together, 1, MAX_TOGETHER},
      {"stalls", "one program in so many has a deleter that takes over a second; 0 for none", &stalls, 0, UINT32_MAX},
      {"memory", "KiB on each device of the CUDA double, 256 to 1024; 0 for plenty", &memory, 0, 1024},
  };
  const int first = options_parse(argc, argv, "Checks that random programs give the result of serial execution.",
                                  COUNT_OF(options), options);
  if (memory && (memory < 256 || together > 1 || scale > 1)) {
    fprintf(stderr, "--memory takes at least 256, and goes with neither --together nor --scale\n");
    return 2;
  }
  static struct campaign campaign;
  campaign = (struct campaign){.seed = seed, .count = count, .repeat = repeat, .seconds = seconds};
  campaign.shape = (struct shape){(unsigned)threads,
                                  (unsigned)steps,
                                  (uint32_t)scale,
                                  (unsigned)contexts,
                                  8,
                                  delegate,
                                  stalls,
                                  memory ? limit_memory(memory) : 0,
                                  .has_long_graphs = true};
  struct world *world = &campaign.world;
  setvbuf(stdout, NULL, _IOLBF, 0);
  const double opening = seconds_now();
  world_open((size_t)(argc - first), argv + first, false, world);
  run_watch();
  for (size_t i = 0; i < world->site_count; i++) {
    const interop_device_info *info = interop_device_get_info(world->sites[i].device);
    printf("site %zu: %s, %s\n", i, info->selector, info->name);
  }
  campaign.start = seconds_now();
  printf("contexts and kernels took %.1f s\n", campaign.start - opening);

  pthread_t others[MAX_TOGETHER];
  for (size_t i = 1; i < together; i++)
    if (pthread_create(&others[i], NULL, run_programs, &campaign) != 0) die("the test can't start a thread");
  run_programs(&campaign);
  for (size_t i = 1; i < together; i++) pthread_join(others[i], NULL);
  printf("%" PRIu64 " programs of %" PRIu64 " steps in all, from seed %" PRIu64 ", equal serial execution (%.1f s)\n",
         (uint64_t)campaign.done, (uint64_t)campaign.step_total, seed, seconds_now() - campaign.start);
  world_close(world);
  return 0;
}
