/* The C side of python_launch.py: the same launch on the same objects, with no Python in the loop. */
#include <interop/interop.h>

interop_status launch_loop(interop_queue *queue, interop_kernel *kernel, size_t size, interop_buffer *x,
                           interop_buffer *y, size_t count);

interop_status launch_loop(interop_queue *queue, interop_kernel *kernel, size_t size, interop_buffer *x,
                           interop_buffer *y, size_t count) {
  interop_status status = INTEROP_OK;
  for (size_t i = 0; status == INTEROP_OK && i < count; i++) {
    const float a = 2;
    const interop_arg args[] = {interop_arg_value(&a, sizeof a), interop_arg_buffer(x, INTEROP_READ),
                                interop_arg_buffer(y, INTEROP_READ_WRITE)};
    status = interop_queue_launch(queue, kernel, &(interop_range){.dimensions = 1, .global = {size}}, 3, args);
  }
  return status;
}
