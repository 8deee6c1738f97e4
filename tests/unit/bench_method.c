/* The benchmark's method, on a clock that only the rounds move. */
#include "../../bench/bench.h"

#include <criterion/criterion.h>
#include <string.h>
#include <time.h>

struct options options;

static long now;
static char order[256];
static size_t rounds;

int __wrap_clock_gettime(clockid_t clock, struct timespec *time);  /* NOLINT(bugprone-reserved-identifier) */
int __wrap_clock_gettime(clockid_t clock, struct timespec *time) { /* NOLINT(bugprone-reserved-identifier) */
  (void)clock;
  *time = (struct timespec){now / 1000000000, now % 1000000000};
  return 0;
}

/* A round of ten operations. */
static size_t take(char side, long milliseconds) {
  cr_assert(rounds < sizeof order - 1);
  order[rounds++] = side;
  now += milliseconds * 1000000;
  return 10;
}

/* The first sample is disturbed. */
static size_t library(void *state) {
  (void)state;
  return take('L', rounds == 2 ? 50 : 20);
}

static size_t baseline(void *state) {
  (void)state;
  return take('b', 10);
}

static void compare(void) { compare_rounds(library, baseline, NULL); }

static struct result result_of(enum unit unit, double seconds) {
  struct result result = {0};
  options.seconds = seconds;
  run_row(&(struct row){.run = compare, .unit = unit, .processes = USUAL}, &result);
  return result;
}

Test(bench_method, takes_the_median_of_mirrored_samples_in_a_fifth_of_the_time) {
  const struct result result = result_of(TIMES_THE_TIME, 1);
  cr_assert_str_eq(order, "bL"
                          "LbbL"
                          "LbbL"
                          "LbbL");
  cr_assert(result.samples == 3 && result.median == 2);
  cr_assert(result.quartiles[0] == 2 && result.quartiles[1] == 2.75);
  cr_assert(result.library_ns == 2e6 && result.baseline_ns == 1e6);
}

Test(bench_method, gives_a_ratio_of_rates_where_the_target_is_one) {
  cr_assert(result_of(TIMES_THE_RATE, 1).median == 0.5);
}

Test(bench_method, takes_one_sample_however_little_time_there_is) {
  const struct result result = result_of(TIMES_THE_TIME, 1e-12);
  cr_assert(result.samples == 1 && result.median == 3.5);
}

Test(bench_method, takes_each_figure_as_the_median_over_processes) {
  const struct result results[] = {{.samples = 1, .median = 9, .quartiles = {2, 10}, .library_ns = 30, .seconds = 1},
                                   {.samples = 2, .median = 1, .quartiles = {0, 6}, .library_ns = 90, .seconds = 1},
                                   {.samples = 4, .median = 4, .quartiles = {3, 5}, .library_ns = 10, .seconds = 1}};
  const struct result all = combine_results(results, COUNT_OF(results));
  cr_assert(all.median == 4 && all.extremes[0] == 1 && all.extremes[1] == 9);
  cr_assert(all.quartiles[0] == 2 && all.quartiles[1] == 6 && all.library_ns == 30);
  cr_assert(all.processes == 3 && all.samples == 7 && all.seconds == 3);
}
