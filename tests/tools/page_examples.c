/* Runs the examples of docs/kernels.md and docs/dialect.md. test_pages.py links it with them. */
#include "../support/standalone.h"

#include <stdio.h>
#include <string.h>

void double_all(interop_queue *queue, interop_buffer *x, size_t count);
interop_status add_squares(interop_queue *queue, interop_kernel *kernel, interop_buffer *sum, interop_buffer *x);
extern const char dialect_examples[];

enum { COUNT = 100, GROUP = 50 };

static interop_buffer *filled(interop_queue *queue, size_t count, float value) {
  interop_buffer *buffer;
  CHECK(interop_buffer_create(queue, count, sizeof value, 0, &buffer));
  CHECK(interop_queue_fill(queue, buffer, &value, sizeof value));
  return buffer;
}

static void print_and_release(interop_queue *queue, interop_buffer *sum) {
  float value = 0;
  CHECK(interop_queue_read(queue, sum, 0, sizeof value, &value));
  CHECK(interop_queue_wait(queue));
  printf("%g\n", value);
  interop_buffer_release(sum);
}

int main(void) {
  interop_queue *queue = queue_on(NULL);
  interop_program *program;
  interop_kernel *sum_squares, *total;
  CHECK(interop_program_create(interop_queue_get_context(queue), INTEROP_FORMAT_PORTABLE, dialect_examples,
                               strlen(dialect_examples), NULL, &program));
  CHECK(interop_kernel_create(program, "sum_squares", &sum_squares));
  CHECK(interop_kernel_create(program, "total", &total));

  interop_buffer *x = filled(queue, COUNT, 1.5F), *squares = filled(queue, 1, 0), *sum = filled(queue, 1, 0);
  double_all(queue, x, COUNT);
  CHECK(add_squares(queue, sum_squares, squares, x));
  const interop_arg args[] = {interop_arg_buffer(sum, INTEROP_READ_WRITE), interop_arg_buffer(x, INTEROP_READ),
                              interop_arg_local(GROUP * sizeof(float))};
  CHECK(interop_queue_launch(queue, total, &(interop_range){1, {COUNT}, {GROUP}}, 3, args));
  print_and_release(queue, squares);
  print_and_release(queue, sum);

  interop_buffer_release(x);
  interop_kernel_release(total);
  interop_kernel_release(sum_squares);
  interop_program_release(program);
  interop_queue_release(queue);
  return 0;
}
