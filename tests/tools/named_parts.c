/* Fills a named and an unnamed region of a named host array, for the names in the trace. */
#include <interop/interop.h>
#include <stdio.h>

enum { HALF = 256 };

static bool fill_region(interop_queue *queue, interop_buffer *array, size_t offset, const char *name) {
  interop_buffer *region = NULL;
  const bool failed = interop_buffer_region(array, offset, HALF, &region) || interop_buffer_set_name(region, name) ||
                      interop_queue_fill(queue, region, "x", 1);
  interop_buffer_release(region);
  return !failed && interop_queue_wait(queue) == INTEROP_OK;
}

int main(int argc, char **argv) {
  static char bytes[2 * HALF];
  interop_device *device = NULL;
  interop_queue *queue = NULL;
  interop_buffer *array = NULL;
  const bool failed = argc != 2 || interop_device_select(argv[1], &device) ||
                      interop_queue_create(NULL, device, 0, &queue) ||
                      interop_buffer_make_from_host(bytes, sizeof bytes, 1, INTEROP_READ_WRITE, &array) ||
                      interop_buffer_set_name(array, "grid") || !fill_region(queue, array, 0, "halo") ||
                      !fill_region(queue, array, HALF, NULL);
  if (failed) (void)fprintf(stderr, "%s\n", interop_last_error()->message);
  interop_buffer_release(array);
  interop_queue_release(queue);
  return failed;
}
