#include "core/submit/close.h"

#include "core/submit/recording.h"
#include "core/timeline/checkpoint.h"

static bool next_is_last_work(struct pending_release *release, struct point *point) {
  interop_queue *queue = CONTAINER_OF(release, interop_queue, release);
  *point = point->queue ? (struct point){0} : (struct point){queue_hold(queue), queue->timeline.last_work};
  return true;
}

static void finish_queue(struct pending_release *release) {
  interop_queue *queue = CONTAINER_OF(release, interop_queue, release);
  attachments_destroy(&queue->attachments, queue->stream.place);
  if (queue->stream.owned) queue_backend(queue)->stream_destroy(&queue->stream);
  pending_unclaim(&queue->claim);
  queue_drop(queue);
}

HOT void queue_close(interop_queue *queue) {
  interop_context *context = queue->stream.place->context;
  if (queue->recording.is_on) recording_discard(&queue->recording.commands);
  /* An attachment, such as an FFT plan, may be in use until the work has finished. */
  const bool has_attachments =
      attachments_exist(&queue->attachments) || (!context->is_default && attachments_exist(&context->attachments));
  if (has_attachments || atomic_load(&queue->lifetime.weak) > 1) {
    lock_take(&queue->lock);
    queue_seal(queue);
    lock_drop(&queue->lock);
  }
  if (!has_attachments || !queue->stream.owned) queue_backend(queue)->stream_destroy(&queue->stream);
  if (has_attachments) {
    static const struct release_steps steps = {.next_point = next_is_last_work, .finish = finish_queue};
    queue->release =
        (struct pending_release){.steps = &steps, .runs_user_code = attachments_exist(&queue->attachments)};
    pending_claim(&queue->claim, context, &queue->release);
    pending_submit(&queue->release);
  } else {
    queue_drop(queue);
  }
  context_leave(context);
  pending_collect_some();
}
