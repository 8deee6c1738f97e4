/* Runs the examples of docs/memory.md, docs/regions.md and docs/graphs.md. test_c_examples.py links it with them. */
#include "../support/standalone.h"

#include <stdio.h>

const char *route_between(const interop_queue *from, const interop_queue *to);
interop_status stream_through(interop_queue *queue, interop_kernel *kernel, interop_buffer *array, size_t chunk);
interop_status wrap_around(interop_queue *queue, interop_buffer *grid, size_t width, size_t height);
interop_status first_value(interop_buffer *buffer, float *value);
interop_status repeat(interop_queue *queue, interop_kernel *step, const interop_range *range, const interop_arg *arg);

enum { WIDTH = 5, HEIGHT = 3, COUNT = WIDTH * HEIGHT, CHUNK = 4 * sizeof(float) };

static const char source[] = "INTEROP_KERNEL void count(INTEROP_GLOBAL float *x) { x[interop_global_id(0)] += 1; }";

static void print_first_value(interop_buffer *buffer) {
  float value = 0;
  CHECK(first_value(buffer, &value));
  printf("%g\n", value);
}

/* With an argument it also replays, which takes 100,000 launches. */
int main(int argc, char **argv) {
  float values[COUNT];
  interop_buffer *grid, *corner;
  (void)argv;
  for (int i = 0; i < COUNT; i++) values[i] = (float)i;
  interop_queue *queue = queue_on(NULL);
  interop_kernel *kernel = portable_kernel(queue, source, "count");
  CHECK(interop_buffer_make_from_host(values, COUNT, sizeof *values, INTEROP_READ_WRITE, &grid));
  CHECK(interop_buffer_region(grid, 0, sizeof *values, &corner));
  CHECK(interop_buffer_set_name(corner, "corner"));

  puts(route_between(queue, queue));
  CHECK(stream_through(queue, kernel, grid, CHUNK));
  CHECK(wrap_around(queue, grid, WIDTH, HEIGHT));
  print_first_value(corner);
  const interop_arg arg = interop_arg_buffer(corner, INTEROP_READ_WRITE);
  if (argc > 1) CHECK(repeat(queue, kernel, &(interop_range){.dimensions = 1, .global = {1}}, &arg));

  interop_buffer_release(corner);
  interop_buffer_release(grid);
  for (int i = 0; i < COUNT; i++) printf("%g\n", values[i]);
  interop_kernel_release(kernel);
  interop_queue_release(queue);
  return 0;
}
