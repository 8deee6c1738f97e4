/* Learns of points through markers, and never blocks. No marker is recorded for a point until somebody needs one. */
#ifndef CORE_TIMELINE_CHECKPOINT_H
#define CORE_TIMELINE_CHECKPOINT_H

#include "core/timeline/queue.h"

interop_status point_poll_once(struct point point, bool *finished);
/* Polls with no error: whether the point has finished, or never will. `checkpoint` starts empty and keeps the marker
 * between polls, so that newer work can't keep the answer moving away. */
bool point_is_over(struct point point, struct checkpoint *checkpoint);

/* The rest need the queue's lock. */

enum progress {
  POINT_FINISHED,
  POINT_COVERED, /* the driver has it, and the checkpoint covers it; the caller releases that marker */
  POINT_PENDING, /* it is in a backlog, or its queue is busy */
  POINT_CAPTURED /* it needs a marker, and its stream is being captured or was released that way */
};
interop_status point_find_checkpoint(struct point point, enum progress *progress, struct checkpoint *checkpoint);

/* The sequence number that a marker or a wait made now would cover, raw work included. */
uint64_t queue_cover(interop_queue *queue);
/* Records a marker behind the last command issued, reusing the caller's if it can. The caller keeps a reference. */
interop_status queue_renew_checkpoint(interop_queue *queue, bool timed, struct checkpoint *checkpoint);
/* Records a marker ahead of need. A failure is harmless, and gives none: the waiter then records its own. */
struct checkpoint queue_checkpoint_ahead(interop_queue *queue);
void queue_forget_checkpoints(interop_queue *queue);
/* Has the stream wait for a point of another queue, if it isn't finished. Not `met` if only the host can wait. */
interop_status queue_try_follow(interop_queue *queue, struct point point, bool *met);
/* Leaves one marker, unless the work is known to have finished, so that the stream can go. */
void queue_seal(interop_queue *queue);

#endif
