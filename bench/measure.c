/* Timing and statistics for the row that this process is running. */
#include "bench.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MIN_SAMPLES = 5, MAX_SAMPLES = 20000 };

static struct {
  const struct row *row;
  struct result *result;
  jmp_buf leave;
  double round_start, round_end;
  double figures[MAX_SAMPLES], library_ns[MAX_SAMPLES], baseline_ns[MAX_SAMPLES];
} current;

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void run_row(const struct row *row, struct result *result) {
  current.row = row;
  current.result = result;
  if (setjmp(current.leave) != 0) return;
  if (row->run == NULL) skip("this build lacks a backend that the row needs");
  const double start = now_ns();
  row->run();
  result->seconds = (now_ns() - start) / 1e9;
  result->outcome = MEASURED;
}

#define CONCLUDE(how, format)                                                                                          \
  va_list values;                                                                                                      \
  va_start(values, format);                                                                                            \
  vsnprintf(current.result->reason, sizeof current.result->reason, format, values);                                    \
  va_end(values);                                                                                                      \
  current.result->outcome = how

void fail(const char *format, ...) {
  CONCLUDE(FAILED, format);
  _exit(EXIT_FAILURE);
}

void skip(const char *format, ...) {
  CONCLUDE(SKIPPED, format);
  longjmp(current.leave, 1);
}

interop_device *need_device(const char *selector) {
  interop_device *device;
  const interop_status status = interop_device_select(selector, &device);
  if (status == INTEROP_ERROR_UNAVAILABLE) skip("%s", interop_last_error()->message);
  CHECK(status);
  const interop_device_info *info = interop_device_get_info(device);
  char *devices = current.result->devices;
  const size_t used = strlen(devices);
  snprintf(devices + used, sizeof current.result->devices - used, "%s%s (%s)", used > 0 ? " and " : "", info->selector,
           info->name);
  return device;
}

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (memory == NULL) fail("out of host memory");
  return memory;
}

void restart_clock(void) { current.round_start = now_ns(); }

void stop_clock(void) { current.round_end = now_ns(); }

double ns_per_operation(round_function *round, void *state) {
  restart_clock();
  const size_t operations = round(state);
  if (current.round_end <= current.round_start) stop_clock();
  return (current.round_end - current.round_start) / (double)operations;
}

static int ascending(const void *first, const void *second) {
  return (*(const double *)first > *(const double *)second) - (*(const double *)first < *(const double *)second);
}

static double quantile(const double *sorted, size_t count, double fraction) {
  const double rank = fmin(fmax(fraction, 0), 1) * (double)(count - 1);
  const double below = sorted[(size_t)floor(rank)], above = sorted[(size_t)ceil(rank)];
  return below + (above - below) * (rank - floor(rank));
}

static double sort_for_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
  return quantile(values, count, 0.5);
}

static void summarize(size_t count) {
  struct result *result = current.result;
  result->samples = count;
  result->median = sort_for_median(current.figures, count);
  result->quartiles[0] = quantile(current.figures, count, 0.25);
  result->quartiles[1] = quantile(current.figures, count, 0.75);
}

struct result combine_results(const struct result *results, size_t count) {
  struct result all = results[0];
  double medians[MAX_PROCESSES], quartiles[2][MAX_PROCESSES], library_ns[MAX_PROCESSES], baseline_ns[MAX_PROCESSES];
  all.processes = count;
  all.samples = 0;
  all.seconds = 0;
  for (size_t i = 0; i < count; i++) {
    all.samples += results[i].samples;
    all.seconds += results[i].seconds;
    medians[i] = results[i].median;
    library_ns[i] = results[i].library_ns;
    baseline_ns[i] = results[i].baseline_ns;
    for (size_t side = 0; side < 2; side++) quartiles[side][i] = results[i].quartiles[side];
  }
  all.median = sort_for_median(medians, count);
  all.library_ns = sort_for_median(library_ns, count);
  all.baseline_ns = sort_for_median(baseline_ns, count);
  for (size_t side = 0; side < 2; side++) {
    all.extremes[side] = quantile(medians, count, (double)side);
    all.quartiles[side] = sort_for_median(quartiles[side], count);
  }
  return all;
}

/* A sample is two adjacent pairs of rounds in opposite orders, which cancels drift and any gain from going second. */
void compare_rounds(round_function *library, round_function *baseline, void *state) {
  baseline(state);
  library(state);
  const size_t processes = processes_of(current.row), fewest = full_or_quick(MIN_SAMPLES / processes, 1);
  const double end = now_ns() + (options.is_quick ? 0 : options.seconds * 1e9 / (double)processes);
  size_t count = 0;
  for (; count == 0 || count < fewest || (count < MAX_SAMPLES && now_ns() < end); count++) {
    double ours = ns_per_operation(library, state);
    double theirs = ns_per_operation(baseline, state);
    theirs += ns_per_operation(baseline, state);
    ours += ns_per_operation(library, state);
    current.library_ns[count] = ours / 2;
    current.baseline_ns[count] = theirs / 2;
    current.figures[count] = current.row->unit == TIMES_THE_RATE ? theirs / ours : ours / theirs;
  }
  summarize(count);
  current.result->library_ns = sort_for_median(current.library_ns, count);
  current.result->baseline_ns = sort_for_median(current.baseline_ns, count);
}

struct sizes {
  sized_round_function *round;
  void *state;
  size_t small, large;
};

static size_t large_round(void *state) {
  const struct sizes *sizes = state;
  return sizes->round(sizes->state, sizes->large);
}

static size_t small_round(void *state) {
  const struct sizes *sizes = state;
  return sizes->round(sizes->state, sizes->small);
}

void compare_sizes(sized_round_function *round, void *state, size_t base, size_t factor) {
  struct sizes sizes = {round, state, full_or_quick(base, 1), full_or_quick(base * factor, 3)};
  compare_rounds(large_round, small_round, &sizes);
}

static double in_row_unit(double ns) {
  return ns / (current.row->unit == MILLISECONDS ? 1e6 : current.row->unit == MICROSECONDS ? 1e3 : 1);
}

void time_rounds(round_function *library, void *state, size_t samples) {
  const size_t count = full_or_quick(samples, 2);
  for (size_t i = 0; i < count; i++) current.figures[i] = in_row_unit(ns_per_operation(library, state));
  summarize(count);
}

void report_times(const double *ns, size_t count) {
  for (size_t i = 0; i < count; i++) current.figures[i] = in_row_unit(ns[i]);
  summarize(count);
}

double resident_bytes(void) {
  char line[128];
  FILE *file = fopen("/proc/self/statm", "r");
  if (file == NULL || fgets(line, sizeof line, file) == NULL) fail("can't read /proc/self/statm");
  fclose(file);
  const char *second_field = line + strcspn(line, " ");
  return strtod(second_field, NULL) * (double)sysconf(_SC_PAGESIZE);
}

void report_bytes(double bytes) {
  current.figures[0] = bytes / 1024;
  summarize(1);
}
