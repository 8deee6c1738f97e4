/* Triad with no group given, over a range that has no good divisor, against a power of two. */
#include "problems.h"
#include "rows.h"

#include <stdlib.h>

/* The two sides differ in size, so an operation is this many work-items. */
enum { ITEMS_PER_OPERATION = 10000 };

static const unsigned char text[] = {
#include "unchecked.h.inc"
};

/* A width and a height for each of the triad's three sizes, and a little smaller than it. */
struct shape {
  size_t gpu[2], cpu[2], quick[2];
};

static const struct shape odd = {{100000001, 1}, {8000003, 1}, {10001, 1}};
static const struct shape prime = {{100000007, 1}, {8000009, 1}, {10007, 1}};
static const struct shape two_primes = {{10007, 9973}, {2833, 2819}, {103, 101}};

struct ranges {
  struct job job;
  interop_kernel *kernel;
  interop_range awkward, even;
};

static size_t items_of(const interop_range *range) { return range->global[0] * range->global[1]; }

static size_t run_over(const struct ranges *on, const interop_range *range) {
  job_run(&on->job, on->kernel, range);
  return on->job.launches * items_of(range) / ITEMS_PER_OPERATION;
}

static size_t awkward_round(void *state) { return run_over(state, &((const struct ranges *)state)->awkward); }

static size_t even_round(void *state) { return run_over(state, &((const struct ranges *)state)->even); }

static void check_range(struct ranges *on, round_function *round, const interop_range *range) {
  float *output = job_output_of(&on->job, round, on);
  triad_problem.check(items_of(range), output);
  for (size_t i = items_of(range); i < on->job.size; i++)
    if (output[i] != 0) fail("wrong result: element %zu is outside the range, and was written", i);
  free(output);
}

static void compare_with_power_of_two(const char *selector, const struct shape *shape) {
  struct ranges on;
  job_open(&on.job, &triad_problem, need_device(selector));
  const size_t size = on.job.size;
  const size_t *sides = options.is_quick ? shape->quick : size == triad_problem.gpu_size ? shape->gpu : shape->cpu;
  const uint32_t dimensions = sides[1] > 1 ? 2 : 1;
  const size_t even_height = dimensions == 2 ? (size_t)1 << __builtin_ctzl(size) / 2 : 1;
  on.awkward = (interop_range){.dimensions = dimensions, .global = {sides[0], sides[1]}};
  on.even = (interop_range){.dimensions = dimensions, .global = {size / even_height, even_height}};
  on.kernel =
      job_build(&on.job, INTEROP_FORMAT_PORTABLE, (const char *)text, NULL, dimensions == 2 ? "triad_2d" : "triad_1d");

  compare_rounds(awkward_round, even_round, &on);
  check_range(&on, awkward_round, &on.awkward);
  check_range(&on, even_round, &on.even);
  interop_kernel_release(on.kernel);
  job_close(&on.job);
}

void row_range_odd(void) { compare_with_power_of_two("cuda", &odd); }
void row_range_prime(void) { compare_with_power_of_two("cuda", &prime); }
void row_range_2d(void) { compare_with_power_of_two("cuda", &two_primes); }

void row_opencl_gpu_odd(void) { compare_with_power_of_two("opencl:gpu", &odd); }
void row_opencl_gpu_prime(void) { compare_with_power_of_two("opencl:gpu", &prime); }
void row_opencl_gpu_2d(void) { compare_with_power_of_two("opencl:gpu", &two_primes); }

void row_opencl_cpu_odd(void) { compare_with_power_of_two("opencl:cpu", &odd); }
void row_opencl_cpu_prime(void) { compare_with_power_of_two("opencl:cpu", &prime); }
void row_opencl_cpu_2d(void) { compare_with_power_of_two("opencl:cpu", &two_primes); }
