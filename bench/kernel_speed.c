/* Portable kernels against their twins in CUDA C and OpenCL C, and against themselves with other options. */
#include "kernels/shapes.h"
#include "lanes.h"
#include "problems.h"
#include "rows.h"

#include <math.h>
#include <stdlib.h>

enum { SMALLEST_GROUP = 64, TUNING_PASSES = 3 };

static const unsigned char portable_text[] = {
#include "portable.h.inc"
};

/* One side of a comparison. */
struct side {
  interop_kernel *kernel;
  interop_range range;
};

struct contest {
  struct job job;
  struct side library, baseline;
  /* Only if the baseline is launched by hand. */
  const struct raw_driver *driver;
  struct raw_lane lane;
  void *memories[JOB_MAX_ARGS];
  interop_arg raw_args[JOB_MAX_ARGS];
};

static size_t library_round(void *state) {
  const struct contest *on = state;
  job_run(&on->job, on->library.kernel, &on->library.range);
  return on->job.launches;
}

static size_t rival_round(void *state) {
  const struct contest *on = state;
  job_run(&on->job, on->baseline.kernel, &on->baseline.range);
  return on->job.launches;
}

/* The groups take turns, so that one busy moment can't rule out the best. */
static void choose_group(struct contest *on, struct side *side, round_function *round) {
  const struct job *job = &on->job;
  const size_t limit = interop_device_get_info(interop_queue_get_device(job->queue))->max_group_size;
  interop_range best = job->problem->range(job->size, SMALLEST_GROUP);
  double best_time = INFINITY;
  for (size_t pass = 0; pass < full_or_quick(TUNING_PASSES, 0); pass++) {
    for (size_t group = SMALLEST_GROUP; group <= LARGEST_GROUP && group <= limit; group *= 2) {
      side->range = job->problem->range(job->size, group);
      round(on); /* a driver may compile for each size of group */
      const double time = ns_per_operation(round, on);
      if (time >= best_time) continue;
      best_time = time;
      best = side->range;
    }
  }
  side->range = best;
}

static void check_side(struct contest *on, round_function *round) {
  void *output = job_output_of(&on->job, round, on);
  on->job.problem->check(on->job.size, output);
  free(output);
}

static void compare_sides(struct contest *on, round_function *baseline_round) {
  choose_group(on, &on->library, library_round);
  choose_group(on, &on->baseline, baseline_round);
  compare_rounds(library_round, baseline_round, on);
  check_side(on, library_round);
  check_side(on, baseline_round);
}

static void close_contest(const struct contest *on) {
  interop_kernel_release(on->baseline.kernel);
  interop_kernel_release(on->library.kernel);
  job_close(&on->job);
}

static interop_kernel *build_portable(const struct job *job, const char *flags) {
  return job_build(job, INTEROP_FORMAT_PORTABLE, (const char *)portable_text, flags, job->problem->kernel);
}

static void compare_exact_with(const char *flags) {
  struct contest on = {0};
  job_open(&on.job, &nbody_problem, need_device(NULL));
  on.library.kernel = build_portable(&on.job, NULL);
  on.baseline.kernel = build_portable(&on.job, flags);
  compare_sides(&on, rival_round);
  close_contest(&on);
}

void row_exact_to_fused(void) { compare_exact_with("-ffp-contract=fast"); }

void row_exact_to_fast(void) { compare_exact_with("-ffast-math"); }

#if INTEROP_HAS_CUDA || INTEROP_HAS_OPENCL
struct language {
  const struct raw_driver *driver;
  interop_format format;
  const unsigned char *text;
  const char *fast_math;
};

static size_t raw_round(void *state) {
  const struct contest *on = state;
  for (size_t i = 0; i < on->job.launches; i++)
    on->driver->launch(&on->lane, &on->baseline.range, on->job.arg_count, on->raw_args);
  on->driver->finish(&on->lane);
  return on->job.launches;
}

/* Both languages fuse multiplies and adds unless they are told not to. */
static void compare_with_twin(const struct problem *problem, const struct language *language) {
  struct contest on = {.driver = language->driver};
  const struct job *job = &on.job;
  job_open(&on.job, problem, need_device(on.driver->selector));
  on.library.kernel = build_portable(job, problem->wants_fast_math ? "-ffast-math" : "-ffp-contract=fast");
  on.baseline.kernel = job_build(job, language->format, (const char *)language->text,
                                 problem->wants_fast_math ? language->fast_math : NULL, problem->kernel);
  on.lane = on.driver->open(job->queue, on.baseline.kernel);
  for (size_t i = 0; i < job->arg_count; i++) on.raw_args[i] = job->args[i];
  for (size_t i = 0; i < job->buffer_count; i++) {
    on.memories[i] = on.driver->memory_of(job->buffers[i], job->queue);
    on.raw_args[i] = interop_arg_value(&on.memories[i], sizeof on.memories[i]);
  }
  compare_sides(&on, raw_round);
  on.driver->close(&on.lane);
  close_contest(&on);
}
#endif

#if INTEROP_HAS_CUDA
static const unsigned char cuda_text[] = {
#include "tuned.cu.inc"
};
static const struct language cuda_c = {&cuda_driver, INTEROP_FORMAT_CUDA_C, cuda_text, "--use_fast_math"};

void row_kernel_triad(void) { compare_with_twin(&triad_problem, &cuda_c); }
void row_kernel_dot(void) { compare_with_twin(&dot_problem, &cuda_c); }
void row_kernel_stencil(void) { compare_with_twin(&stencil_problem, &cuda_c); }
void row_kernel_nbody(void) { compare_with_twin(&nbody_problem, &cuda_c); }
void row_kernel_histogram(void) { compare_with_twin(&histogram_problem, &cuda_c); }
#endif

#if INTEROP_HAS_OPENCL
static const unsigned char opencl_text[] = {
#include "tuned.cl.inc"
};
static const struct language opencl_c = {&opencl_cpu_driver, INTEROP_FORMAT_OPENCL_C, opencl_text,
                                         "-cl-fast-relaxed-math"};

void row_opencl_cpu_triad(void) { compare_with_twin(&triad_problem, &opencl_c); }
void row_opencl_cpu_dot(void) { compare_with_twin(&dot_problem, &opencl_c); }
void row_opencl_cpu_stencil(void) { compare_with_twin(&stencil_problem, &opencl_c); }
void row_opencl_cpu_nbody(void) { compare_with_twin(&nbody_problem, &opencl_c); }
void row_opencl_cpu_histogram(void) { compare_with_twin(&histogram_problem, &opencl_c); }
#endif
