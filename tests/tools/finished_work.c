/* Runs a host task that prints when it begins and ends, and a fill. Then waits, and fills on a second queue. */
#include "../support/standalone.h"

#include <stdio.h>

static int print_times(interop_queue *queue, void *unused) {
  (void)queue, (void)unused;
  return printf("%.3f\n", microseconds()) < 0 || fflush(stdout) != 0 || printf("%.3f\n", microseconds()) < 0;
}

int main(int argc, char **argv) {
  interop_device *device = NULL;
  interop_queue *a = NULL, *b = NULL;
  interop_buffer *x = NULL;
  bool failed = argc != 2 || interop_device_select(argv[1], &device) || interop_queue_create(NULL, device, 0, &a) ||
                interop_queue_create(NULL, device, 0, &b) || interop_buffer_create(a, 4, 1, 0, &x);
  failed = failed || interop_queue_host_task(a, &(interop_callback){.run = print_times}, 0, NULL) ||
           interop_queue_fill(a, x, "a", 1) || interop_queue_wait(a) || interop_queue_fill(b, x, "b", 1) ||
           interop_queue_wait(b);
  if (failed) (void)fprintf(stderr, "%s\n", interop_last_error()->message);
  interop_buffer_release(x);
  interop_queue_release(a);
  interop_queue_release(b);
  return failed;
}
