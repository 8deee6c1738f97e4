#include "core/timeline/launchers.h"

void launchers_init(struct launchers *launchers) {
  launchers->lock = (struct lock)LOCK_OF_RANK(RANK_QUEUE_SET);
  point_set_init(&launchers->queues);
}

static interop_status add(struct launchers *launchers, interop_queue *queue) {
  const bool is_new_borrower = !queue->stream.owned && !point_set_find(&launchers->queues, queue);
  if (is_new_borrower && launchers->borrowers_left > 0 && --launchers->borrowers_left == 0)
    atomic_store(&launchers->outlives_release, true);
  return point_set_add(&launchers->queues, (struct point){queue, SEQUENCE_OPEN});
}

interop_status launchers_add_slowly(struct launchers *launchers, interop_queue *queue) {
  TRY(UNDER_LOCK(&launchers->lock, add(launchers, queue)));
  atomic_store_explicit(&launchers->recent[queue->id % RECENT_QUEUES], queue->id, memory_order_relaxed);
  return INTEROP_OK;
}

void launchers_close(struct launchers *launchers) {
  for (size_t i = 0; i < launchers->queues.count; i++)
    launchers->queues.items[i].sequence = atomic_load(&launchers->queues.items[i].queue->timeline.last_launch);
}
