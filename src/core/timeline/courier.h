/* A thread that runs errands as soon as their work has finished, since they take too long for a release or a backlog,
 * and others may be waiting for them. It ends soon after the last errand that was announced. */
#ifndef CORE_TIMELINE_COURIER_H
#define CORE_TIMELINE_COURIER_H

#include "core/timeline/point_set.h"

struct errand {
  struct point_set points;            /* to wait for; the courier empties it */
  void (*run)(struct errand *errand); /* runs no user code, and waits for no queue */
  struct heap_node node;
};

/* Each announcement that succeeds is followed by one courier_send, which then can't fail. */
interop_status courier_announce(void);
void courier_send(struct errand *errand);

/* Waits for the errands whose work on the queue is known to have finished. With NULL it asks every queue's driver. */
void courier_see_out(const interop_queue *queue);

#endif
