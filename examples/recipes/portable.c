/* The recipes that work on every backend. */
#include "recipes/support.h"

#include <stdio.h>

enum { COUNT = 1 << 16 };

static const char source[] = "INTEROP_KERNEL void twice(INTEROP_GLOBAL float *x, INTEROP_GLOBAL const float *bias) {\n"
                             "  const size_t i = interop_global_id(0);\n"
                             "  x[i] = 2 * x[i] + (bias ? bias[i] : 0);\n"
                             "}\n";

/* `bias` may be NULL. */
static void submit_twice(interop_queue *queue, interop_kernel *twice, interop_buffer *x, interop_buffer *bias) {
  interop_buffer *empty = NULL;
  if (bias == NULL) CHECK(interop_buffer_create(queue, 0, sizeof(float), 0, &empty));
  const interop_arg args[] = {interop_arg_buffer(x, INTEROP_READ_WRITE),
                              interop_arg_buffer(bias != NULL ? bias : empty, INTEROP_READ)};
  CHECK(interop_queue_launch(queue, twice, &(interop_range){.dimensions = 1, .global = {COUNT}}, 2, args));
  interop_buffer_release(empty);
}

/* The queue was created with INTEROP_QUEUE_PROFILING. */
static int64_t time_twice(interop_queue *queue, interop_kernel *twice, interop_buffer *x, interop_buffer *bias) {
  interop_event *start, *end;
  int64_t nanoseconds;
  CHECK(interop_queue_record_event(queue, &start));
  submit_twice(queue, twice, x, bias);
  CHECK(interop_queue_record_event(queue, &end));
  CHECK(interop_event_get_elapsed(start, end, &nanoseconds)); /* waits for both */
  interop_event_release(start);
  interop_event_release(end);
  return nanoseconds;
}

int main(int argc, char **argv) {
  interop_queue *queue = open_queue(argc, argv, NULL, INTEROP_QUEUE_PROFILING);
  interop_kernel *twice = build_kernel(queue, INTEROP_FORMAT_PORTABLE, source, "twice");
  interop_buffer *x = make_ramp(queue, COUNT, 1), *bias = make_ramp(queue, COUNT, 5);

  const int64_t first = time_twice(queue, twice, x, bias);
  const int64_t second = time_twice(queue, twice, x, bias);
  printf("The first launch took %.1f us, and the second %.1f us.\n", (double)first / 1e3, (double)second / 1e3);
  if (first <= 0 || second <= 0) errx(EXIT_FAILURE, "a launch took no time");
  expect_ramp("timed launches", x, 19, 7);

  submit_twice(queue, twice, x, NULL);
  expect_ramp("optional buffer", x, 38, 14);

  interop_buffer_release(x);
  interop_buffer_release(bias);
  interop_kernel_release(twice);
  interop_queue_release(queue);
}
