#include "options.h"
#include "run.h"

#include <inttypes.h>

enum { REPORT_SECONDS = 5 };

int main(int argc, char **argv) {
  uint64_t seed = 1, count = 1000, repeat = 1, threads = 4, steps = 40, scale = 1, contexts = 100, seconds = 0;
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
  };
  const int first = options_parse(argc, argv, "Checks that random programs give the result of serial execution.",
                                  COUNT_OF(options), options);
  const struct shape shape = {(unsigned)threads, (unsigned)steps, (uint32_t)scale, (unsigned)contexts, 8};
  static struct world world;
  static struct program program;
  setvbuf(stdout, NULL, _IOLBF, 0);
  const double opening = seconds_now();
  world_open((size_t)(argc - first), argv + first, false, &world);
  run_watch();
  for (size_t i = 0; i < world.site_count; i++) {
    const interop_device_info *info = interop_device_get_info(world.sites[i].device);
    printf("site %zu: %s, %s\n", i, info->selector, info->name);
  }
  const double start = seconds_now();
  printf("contexts and kernels took %.1f s\n", start - opening);

  uint64_t done = 0, step_total = 0;
  double elapsed = 0, next_report = REPORT_SECONDS;
  while (done < count && (seconds == 0 || elapsed < (double)seconds)) {
    program_generate(&world, &shape, seed + done++, &program);
    for (uint64_t j = 0; j < repeat; j++) run_program(&program);
    step_total += (uint64_t)program.step_count;
    elapsed = seconds_now() - start;
    if (elapsed < next_report) continue;
    printf("%" PRIu64 " programs after %.0f s\n", done, elapsed);
    next_report = elapsed + REPORT_SECONDS;
  }
  printf("%" PRIu64 " programs of %" PRIu64 " steps in all, from seed %" PRIu64 ", equal serial execution (%.1f s)\n",
         done, step_total, seed, elapsed);
  world_close(&world);
  return 0;
}
