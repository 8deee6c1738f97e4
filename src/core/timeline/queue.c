/* The end of a queue's struct, and its sticky failure. */
#include "core/timeline/queue.h"

#include <stdlib.h>

HOT __attribute__((noinline)) static void free_queue(interop_queue *queue) {
  for (size_t i = 0; i < CHECKPOINT_HISTORY && i < queue->timeline.next_checkpoint; i++)
    marker_release(queue->timeline.checkpoints[i].marker);
  if (queue_failure(queue)) failure_release(queue_failure(queue));
  losses_free(queue_losses(queue));
  context_drop(queue->stream.place->context);
  free(queue);
}

void queue_drop(interop_queue *queue) {
  if (queue && count_down(&queue->lifetime.weak)) free_queue(queue);
}

void queue_fail(interop_queue *queue, struct failure *failure) {
  struct failure *none = NULL;
  if (!atomic_compare_exchange_strong(&queue->timeline.failure, &none, failure)) failure_release(failure);
}

void queue_fail_write_back(struct point write, struct failure *failure) {
  uint64_t none = 0;
  queue_fail(write.queue, failure);
  atomic_compare_exchange_strong(&write.queue->timeline.lost_write, &none, write.sequence + !write.sequence);
}

interop_status queue_raise_failure(interop_queue *queue) {
  if (!queue_failure(queue)) return INTEROP_OK;
  return UNDER_LOCK(&queue->lock, queue_failure(queue) ? failure_raise(queue_failure(queue)) : INTEROP_OK);
}
