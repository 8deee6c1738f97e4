/* For test programs that run without Criterion. Like the examples, they end at the first error. */
#ifndef TESTS_STANDALONE_H
#define TESTS_STANDALONE_H

#include "../../examples/common/example.h"

#include <string.h>
#include <time.h>

static inline interop_queue *queue_on(const char *selector) {
  interop_device *device;
  interop_queue *queue;
  CHECK(interop_device_select(selector, &device));
  CHECK(interop_queue_create(NULL, device, 0, &queue));
  return queue;
}

static inline interop_kernel *portable_kernel(interop_queue *queue, const char *source, const char *name) {
  interop_program *program;
  interop_kernel *kernel;
  CHECK(interop_program_create(interop_queue_get_context(queue), INTEROP_FORMAT_PORTABLE, source, strlen(source), NULL,
                               &program));
  CHECK(interop_kernel_create(program, name, &kernel));
  interop_program_release(program);
  return kernel;
}

/* On the trace's clock. */
static inline double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

#endif
