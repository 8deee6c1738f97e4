#include "job.h"

#include <string.h>

void job_open(struct job *job, const struct problem *problem, interop_device *device) {
  const bool is_gpu = interop_device_get_info(device)->kind == INTEROP_DEVICE_GPU;
  *job = (struct job){.problem = problem,
                      .size = full_or_quick(is_gpu ? problem->gpu_size : problem->cpu_size, problem->quick_size),
                      .launches = full_or_quick(is_gpu ? 8 : 2, 1)};
  CHECK(interop_queue_create(NULL, device, 0, &job->queue));
  problem->add_args(job);
}

void job_close(const struct job *job) {
  for (size_t i = 0; i < job->buffer_count; i++) interop_buffer_release(job->buffers[i]);
  interop_queue_release(job->queue);
}

interop_kernel *job_build(const struct job *job, interop_format format, const char *text, const char *flags,
                          const char *name) {
  interop_program *program;
  interop_kernel *kernel;
  CHECK(interop_program_create(interop_queue_get_context(job->queue), format, text, strlen(text), flags, &program));
  CHECK(interop_kernel_create(program, name, &kernel));
  interop_program_release(program);
  return kernel;
}

void job_run(const struct job *job, interop_kernel *kernel, const interop_range *range) {
  for (size_t i = 0; i < job->launches; i++)
    CHECK(interop_queue_launch(job->queue, kernel, range, job->arg_count, job->args));
  CHECK(interop_queue_wait(job->queue));
}

void *job_output_of(struct job *job, round_function *round, void *state) {
  const uint32_t zero = 0;
  CHECK(interop_queue_fill(job->queue, job->buffers[0], &zero, sizeof zero));
  CHECK(interop_queue_wait(job->queue));
  const size_t launches = job->launches, size = interop_buffer_get_size(job->buffers[0]);
  job->launches = 1;
  round(state);
  job->launches = launches;
  void *output = allocate(size, 1);
  CHECK(interop_queue_read(job->queue, job->buffers[0], 0, size, output));
  CHECK(interop_queue_wait(job->queue));
  return output;
}
