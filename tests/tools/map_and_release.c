/* Moves 1000 bytes to the host with a map, and 500 with a release. Neither belongs to a queue. */
#include <interop/interop.h>
#include <stdio.h>

int main(int argc, char **argv) {
  interop_device *device = NULL;
  interop_queue *queue = NULL;
  interop_buffer *mapped = NULL, *wrapped = NULL;
  const char one = 1;
  char array[500] = {0};
  void *contents = NULL;
  const bool failed = argc != 2 || interop_device_select(argv[1], &device) ||
                      interop_queue_create(NULL, device, 0, &queue) ||
                      interop_buffer_create(queue, 1000, 1, 0, &mapped) || interop_queue_fill(queue, mapped, &one, 1) ||
                      interop_buffer_map(mapped, INTEROP_READ, &contents) || interop_buffer_unmap(mapped, contents) ||
                      interop_buffer_make_from_host(array, sizeof array, 1, INTEROP_READ_WRITE, &wrapped) ||
                      interop_queue_fill(queue, wrapped, &one, 1);
  if (failed) (void)fprintf(stderr, "%s\n", interop_last_error()->message);
  interop_buffer_release(wrapped);
  interop_buffer_release(mapped);
  interop_queue_release(queue);
  return failed || array[0] != one;
}
