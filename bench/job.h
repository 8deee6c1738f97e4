/* A kernel that runs long enough for its own speed to show, with its data on a device. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include "bench.h"

enum { JOB_MAX_ARGS = 4 };

/* A problem at one size, with its data on a device. It points into itself, so it can't be copied. */
struct job {
  const struct problem *problem;
  interop_queue *queue;
  size_t size;     /* in floats, bodies or bytes */
  size_t launches; /* in a round */
  size_t arg_count, buffer_count;
  interop_arg args[JOB_MAX_ARGS];        /* buffers come before values */
  interop_buffer *buffers[JOB_MAX_ARGS]; /* the first is the output */
  uint32_t values[JOB_MAX_ARGS];
};

struct problem {
  const char *kernel;
  bool wants_fast_math;
  size_t gpu_size, cpu_size, quick_size;
  void (*add_args)(struct job *job);
  interop_range (*range)(size_t size, size_t group);
  /* Fails the row unless one launch on a zeroed output gives this. */
  void (*check)(size_t size, const void *output);
};

void job_open(struct job *job, const struct problem *problem, interop_device *device);
void job_close(const struct job *job);

/* Builds the text for the job's context, and creates one of its kernels. */
interop_kernel *job_build(const struct job *job, interop_format format, const char *text, const char *flags,
                          const char *name);

/* Launches through the library `launches` times, and waits. */
void job_run(const struct job *job, interop_kernel *kernel, const interop_range *range);

/* Zeroes the output, runs a round of one launch, and gives the output, for free(). */
void *job_output_of(struct job *job, round_function *round, void *state);

#endif
