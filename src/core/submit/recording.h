/* A queue that keeps its commands instead of running them. */
#ifndef CORE_SUBMIT_RECORDING_H
#define CORE_SUBMIT_RECORDING_H

#include "core/submit/graph.h"

/* These need the queue's lock. The last gives the commands, which retain their buffers and kernels. */
interop_status recording_begin(interop_queue *queue, bool by_buffers);
interop_status recording_add(interop_queue *queue, struct command *command, const struct plan *plan);
struct command_list recording_end(interop_queue *queue);

/* Adds a clone to the list, and retains what that uses. */
interop_status recording_keep(struct command_list *commands, struct command *command, const struct plan *plan);

/* These two run user code, so call them with no lock held. */
void recording_discard(struct command_list *commands);
/* Drops a weak reference, which a backlog has. Once the driver has a replay, its buffers and kernels keep themselves.
 */
void graph_drop(interop_graph *graph);

#endif
