/* Runs the examples of docs/kernels.md and docs/dialect.md. test_pages.py links it with them. */
#include <err.h>
#include <interop/interop.h>
#include <stdio.h>
#include <string.h>

void double_all(interop_queue *queue, interop_buffer *x, size_t count);
interop_status add_squares(interop_queue *queue, interop_kernel *kernel, interop_buffer *sum, interop_buffer *x);
extern const char dialect_examples[];

enum { COUNT = 100, GROUP = 50 };

static void check(interop_status status) {
  if (status != INTEROP_OK) errx(1, "%s", interop_last_error()->message);
}

static interop_buffer *filled(interop_queue *queue, size_t count, float value) {
  interop_buffer *buffer;
  check(interop_buffer_create(queue, count, sizeof value, 0, &buffer));
  check(interop_queue_fill(queue, buffer, &value, sizeof value));
  return buffer;
}

static void print_and_release(interop_queue *queue, interop_buffer *sum) {
  float value = 0;
  check(interop_queue_read(queue, sum, 0, sizeof value, &value));
  check(interop_queue_wait(queue));
  printf("%g\n", value);
  interop_buffer_release(sum);
}

int main(void) {
  interop_device *device;
  interop_queue *queue;
  interop_program *program;
  interop_kernel *sum_squares, *total;
  check(interop_device_select(NULL, &device));
  check(interop_queue_create(NULL, device, 0, &queue));
  check(interop_program_create(interop_queue_get_context(queue), INTEROP_FORMAT_PORTABLE, dialect_examples,
                               strlen(dialect_examples), NULL, &program));
  check(interop_kernel_create(program, "sum_squares", &sum_squares));
  check(interop_kernel_create(program, "total", &total));

  interop_buffer *x = filled(queue, COUNT, 1.5F), *squares = filled(queue, 1, 0), *sum = filled(queue, 1, 0);
  double_all(queue, x, COUNT);
  check(add_squares(queue, sum_squares, squares, x));
  const interop_arg args[] = {interop_arg_buffer(sum, INTEROP_READ_WRITE), interop_arg_buffer(x, INTEROP_READ),
                              interop_arg_local(GROUP * sizeof(float))};
  check(interop_queue_launch(queue, total, &(interop_range){1, {COUNT}, {GROUP}}, 3, args));
  print_and_release(queue, squares);
  print_and_release(queue, sum);

  interop_buffer_release(x);
  interop_kernel_release(total);
  interop_kernel_release(sum_squares);
  interop_program_release(program);
  interop_queue_release(queue);
  return 0;
}
