/* Copies on one queue what another has yet to fill, so that the trace must show a dependency whatever the timing.
 * Usage: gated_copy PRODUCER CONSUMER */
#include "../support/standalone.h"

#include <err.h>
#include <semaphore.h>
#include <stdlib.h>

enum { SIZE = 1000 };

static int hold(interop_queue *queue, void *gate) {
  (void)queue;
  return sem_wait(gate);
}

int main(int argc, char **argv) {
  if (argc != 3) errx(EXIT_FAILURE, "two selectors are needed");
  interop_queue *queues[2];
  interop_buffer *buffers[2];
  for (int i = 0; i < 2; i++) {
    queues[i] = queue_on(argv[1 + i]);
    CHECK(interop_buffer_create(queues[i], SIZE, 1, 0, &buffers[i]));
  }

  sem_t gate;
  sem_init(&gate, 0, 0);
  const interop_callback task = {.run = hold, .closure = &gate};
  CHECK(interop_queue_host_task(queues[0], &task, 0, NULL));
  CHECK(interop_queue_fill(queues[0], buffers[0], "x", 1));
  CHECK(interop_queue_copy(queues[1], buffers[1], 0, buffers[0], 0, SIZE));
  const interop_arg on_host = interop_arg_buffer(buffers[1], INTEROP_READ | INTEROP_ON_HOST);
  CHECK(interop_queue_host_task(queues[1], &task, 1, &on_host));
  for (int i = 0; i < 2; i++) sem_post(&gate);
  CHECK(interop_queue_wait(queues[1]));

  for (int i = 0; i < 2; i++) {
    interop_buffer_release(buffers[i]);
    interop_queue_release(queues[i]);
  }
  return EXIT_SUCCESS;
}
