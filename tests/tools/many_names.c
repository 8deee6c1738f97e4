/* Submits one command on a buffer for each argument after the selector, which is that buffer's name. */
#include <interop/interop.h>
#include <stdio.h>

static int do_nothing(interop_queue *queue, void *closure) {
  (void)queue, (void)closure;
  return 0;
}

int main(int argc, char **argv) {
  interop_device *device = NULL;
  interop_queue *queue = NULL;
  interop_buffer *buffers[INTEROP_MAX_ARGS] = {NULL};
  interop_arg args[INTEROP_MAX_ARGS];
  size_t count = 0;
  bool failed = argc < 2 || argc - 2 > (int)INTEROP_MAX_ARGS || interop_device_select(argv[1], &device) ||
                interop_queue_create(NULL, device, 0, &queue);
  for (; !failed && argv[count + 2]; count++) {
    failed = interop_buffer_create(queue, 1, 1, 0, &buffers[count]) ||
             interop_buffer_set_name(buffers[count], argv[count + 2]);
    args[count] = interop_arg_buffer(buffers[count], INTEROP_WRITE);
  }
  failed = failed || interop_queue_native_command(queue, &(interop_callback){.run = do_nothing}, count, args) ||
           interop_queue_wait(queue);
  if (failed) (void)fprintf(stderr, "%s\n", interop_last_error()->message);
  for (size_t i = 0; i < count; i++) interop_buffer_release(buffers[i]);
  interop_queue_release(queue);
  return failed;
}
