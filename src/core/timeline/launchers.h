#ifndef CORE_TIMELINE_LAUNCHERS_H
#define CORE_TIMELINE_LAUNCHERS_H

#include "core/timeline/point_set.h"

enum { RECENT_QUEUES = 16 };

/* The queues that have launched something. Its work is over when their last launches are, so a launch only has to find
 * its queue here, which takes no lock and no write. */
struct launchers {
  _Atomic uint64_t recent[RECENT_QUEUES]; /* ids of queues that are in the set, each in its own slot */
  atomic_bool outlives_release; /* what the driver has been given needs no waiting for, so only backlogs count */
  size_t borrowers_left;        /* until that becomes so, if it isn't 0; see kernel.c */
  struct lock lock;             /* guards the set */
  struct point_set queues;
};

void launchers_init(struct launchers *launchers);
interop_status launchers_add_slowly(struct launchers *launchers, interop_queue *queue);
/* Turns the set into the points to wait for. */
void launchers_close(struct launchers *launchers);

/* `is_direct` says that the command is about to go to the driver, and not to a backlog. */
static inline interop_status launchers_add(struct launchers *launchers, interop_queue *queue, bool is_direct) {
  const uint64_t recent = atomic_load_explicit(&launchers->recent[queue->id % RECENT_QUEUES], memory_order_relaxed);
  if (LIKELY(recent == queue->id)) return INTEROP_OK;
  return is_direct && atomic_load_explicit(&launchers->outlives_release, memory_order_relaxed)
             ? INTEROP_OK
             : launchers_add_slowly(launchers, queue);
}

#endif
