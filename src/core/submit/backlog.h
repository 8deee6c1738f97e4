/* Commands that can't go to the driver yet, such as a kernel that needs a host task's result, and the thread of their
 * queue that issues them in order.
 *
 * A driver only gets work that can finish by itself. Holding a stream back inside the driver blocks unrelated calls,
 * such as frees and module loads, and is no faster. */
#ifndef CORE_SUBMIT_BACKLOG_H
#define CORE_SUBMIT_BACKLOG_H

#include "core/submit/command.h"

/* Needs the queue's lock. */
interop_status backlog_add(interop_queue *queue, struct command *command, const struct plan *plan);

/* Drains the queue and drops its last reference. Says whether the caller is to close it: not if a callback has retained
 * it meanwhile, nor if the caller can't wait, in which case the queue's thread closes it. */
bool backlog_stop(interop_queue *queue);

#endif
