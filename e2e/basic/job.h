/* A buffer of numbers on a device, a kernel that changes them, and the host's copy of what they should be. */
#ifndef JOB_H
#define JOB_H

#include "check.h"

#include <interop/interop.h>
#include <string.h>

enum { COUNT = 1024, HALF = COUNT / 2 };

typedef struct job {
  interop_queue *queue;
  interop_kernel *kernel;
  interop_buffer *numbers;
  uint32_t expected[COUNT];
} job;

static inline void job_start(job *job, const char *selector) {
  static const char source[] = "INTEROP_KERNEL void triple_and_add_one(INTEROP_GLOBAL uint32_t *numbers) {\n"
                               "  numbers[interop_global_id(0)] = 3 * numbers[interop_global_id(0)] + 1;\n"
                               "}\n";
  EXPECT(interop_version() == INTEROP_VERSION);

  interop_device *device;
  interop_program *program;
  CHECK(interop_device_select(selector, &device));
  printf("%s: %s\n", interop_device_get_info(device)->selector, interop_device_get_info(device)->name);
  CHECK(interop_queue_create(NULL, device, 0, &job->queue));
  CHECK(interop_program_create(interop_queue_get_context(job->queue), INTEROP_FORMAT_PORTABLE, source, strlen(source),
                               NULL, &program));
  CHECK(interop_kernel_create(program, "triple_and_add_one", &job->kernel));
  interop_program_release(program);

  for (uint32_t i = 0; i < COUNT; i++) job->expected[i] = i;
  CHECK(interop_buffer_create(job->queue, COUNT, sizeof(uint32_t), 0, &job->numbers));
  CHECK(interop_queue_write(job->queue, job->numbers, 0, sizeof job->expected, job->expected));
  CHECK(interop_queue_wait(job->queue));
}

static inline void job_launch(job *job) {
  const interop_range range = {1, {COUNT, 0, 0}, {0, 0, 0}};
  const interop_arg numbers = interop_arg_buffer(job->numbers, INTEROP_READ_WRITE);
  CHECK(interop_queue_launch(job->queue, job->kernel, &range, 1, &numbers));
  for (size_t i = 0; i < COUNT; i++) job->expected[i] = 3 * job->expected[i] + 1;
}

/* `copy` gets the buffer as its closure, and enqueues a raw copy of the lower half over the upper one. */
static inline void job_copy_natively(job *job, int (*copy)(interop_queue *, void *)) {
  const interop_callback callback = {copy, job->numbers, 0, NULL};
  const interop_arg numbers = interop_arg_buffer(job->numbers, INTEROP_READ_WRITE);
  CHECK(interop_queue_native_command(job->queue, &callback, 1, &numbers));
  memcpy(job->expected + HALF, job->expected, sizeof job->expected / 2);
}

static inline void job_finish(job *job) {
  uint32_t actual[COUNT];
  CHECK(interop_queue_read(job->queue, job->numbers, 0, sizeof actual, actual));
  CHECK(interop_queue_wait(job->queue));
  EXPECT(memcmp(actual, job->expected, sizeof actual) == 0);
  printf("all %d numbers are right\n", COUNT);
  interop_buffer_release(job->numbers);
  interop_kernel_release(job->kernel);
  interop_queue_release(job->queue);
}

#endif
