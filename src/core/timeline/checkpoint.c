#include "core/timeline/checkpoint.h"

#include "base/trace.h"

#include <string.h>

/* With a backlog, raw work that comes later gets a higher number, so the odd one after the last command is covered. */
static uint64_t covered_so_far(const interop_queue *queue) {
  assert(lock_is_held(&queue->lock));
  return atomic_load_explicit(&queue->timeline.issued, memory_order_relaxed) + (queue->backlog.commands.first != NULL);
}

uint64_t queue_cover(interop_queue *queue) {
  return queue->backlog.commands.first ? covered_so_far(queue) : queue_spend_sequence(queue, false);
}

static struct checkpoint *checkpoint_of_age(interop_queue *queue, unsigned age) {
  return &queue->timeline.checkpoints[(queue->timeline.next_checkpoint - age) % CHECKPOINT_HISTORY];
}

static bool can_renew(const interop_queue *queue, const struct marker *marker, size_t references) {
  return marker && queue_backend(queue)->marker_renew &&
         atomic_load_explicit(&marker->references, memory_order_acquire) == references;
}

/* Records a marker behind the command that was issued last. The queue keeps it, and lends it to `checkpoint`. */
HOT static interop_status queue_record_checkpoint(interop_queue *queue, bool timed, struct checkpoint *checkpoint) {
  struct checkpoint *oldest = checkpoint_of_age(queue, CHECKPOINT_HISTORY);
  if (LIKELY(can_renew(queue, oldest->marker, 1) && oldest->marker->timed == timed)) {
    TRY(queue_backend(queue)->marker_renew(&queue->stream, oldest->marker));
  } else {
    struct marker *marker;
    TRY(queue_backend(queue)->marker_record(&queue->stream, timed, &marker));
    marker_release(oldest->marker);
    oldest->marker = marker;
  }
  oldest->sequence = covered_so_far(queue);
  queue->timeline.next_checkpoint++;
  *checkpoint = *oldest;
  return INTEROP_OK;
}

interop_status queue_renew_checkpoint(interop_queue *queue, bool timed, struct checkpoint *checkpoint) {
  struct checkpoint *newest = checkpoint_of_age(queue, 1);
  if (LIKELY(newest->marker == checkpoint->marker && can_renew(queue, newest->marker, 2))) {
    TRY(queue_backend(queue)->marker_renew(&queue->stream, newest->marker));
    newest->sequence = checkpoint->sequence = covered_so_far(queue);
    return INTEROP_OK;
  }
  marker_release(checkpoint->marker);
  checkpoint->marker = NULL;
  TRY(queue_record_checkpoint(queue, timed, checkpoint));
  marker_retain(checkpoint->marker);
  return INTEROP_OK;
}

struct checkpoint queue_checkpoint_ahead(interop_queue *queue) {
  struct checkpoint checkpoint = {0};
  (void)QUIETLY(queue_record_checkpoint(queue, false, &checkpoint));
  return checkpoint;
}

static const struct checkpoint *oldest_covering(interop_queue *queue, uint64_t sequence) {
  const struct checkpoint *found = NULL;
  for (unsigned age = 1; age <= CHECKPOINT_HISTORY; age++) {
    const struct checkpoint *checkpoint = checkpoint_of_age(queue, age);
    if (checkpoint->sequence < sequence || !checkpoint->marker) break;
    found = checkpoint;
  }
  return found;
}

void queue_forget_checkpoints(interop_queue *queue) {
  for (size_t i = 0; i < CHECKPOINT_HISTORY; i++) marker_release(queue->timeline.checkpoints[i].marker);
  memset(queue->timeline.checkpoints, 0, sizeof queue->timeline.checkpoints);
}

void queue_seal(interop_queue *queue) {
  struct timeline *timeline = &queue->timeline;
  const bool capturing = queue_is_capturing(queue), raw = !capturing && atomic_load(&timeline->has_raw_points);
  const struct point work = {queue, raw ? atomic_load(&timeline->submitted) + 1 : timeline->last_work};
  bool finished = point_is_known_finished(work);
  if (!finished && !capturing && !oldest_covering(queue, work.sequence)) {
    (void)queue_cover(queue);
    for (int tries = 0; tries < 2 && !oldest_covering(queue, work.sequence); tries++) queue_checkpoint_ahead(queue);
    /* With no marker, the only way to let the stream go is to see its work out. */
    finished = !oldest_covering(queue, work.sequence);
    if (finished && queue_backend(queue)->stream_finish)
      (void)QUIETLY(queue_backend(queue)->stream_finish(&queue->stream));
  }
  const struct checkpoint *last = finished ? NULL : oldest_covering(queue, work.sequence);
  struct marker *kept = last ? marker_retain(last->marker) : NULL;
  queue_forget_checkpoints(queue);
  timeline->checkpoints[0] = (struct checkpoint){kept, SEQUENCE_OPEN};
  timeline->next_checkpoint = 1;
  if (finished) queue_note_finished(queue, SEQUENCE_OPEN);
  atomic_store(&timeline->is_sealed, true);
  atomic_store(&queue->is_capturing, NULL);
}

/* Asking whether the stream is idle spares a poll a marker that wouldn't have finished yet. */
static ALWAYS_INLINE interop_status find_checkpoint(struct point point, bool ask_if_idle, enum progress *progress,
                                                    struct checkpoint *checkpoint) {
  interop_queue *queue = point.queue;
  assert(lock_is_held(&queue->lock));
  *progress = POINT_FINISHED;
  if (point_is_known_finished(point)) return INTEROP_OK;

  const struct checkpoint *found = oldest_covering(queue, point.sequence);
  if (found) {
    *checkpoint = *found;
  } else if (!point_is_issued(point) || queue->timeline.thread_has_stream) {
    *progress = POINT_PENDING;
    return INTEROP_OK;
  } else if (atomic_load(&queue->timeline.is_sealed) || queue_is_capturing(queue)) {
    *progress = POINT_CAPTURED;
    return INTEROP_OK;
  } else {
    (void)queue_cover(queue);
    if (ask_if_idle && queue_backend(queue)->stream_is_idle && queue_backend(queue)->stream_is_idle(&queue->stream)) {
      queue_note_finished(queue, point.sequence);
      return INTEROP_OK;
    }
    TRY(queue_record_checkpoint(queue, false, checkpoint));
  }
  marker_retain(checkpoint->marker);
  *progress = POINT_COVERED;
  return INTEROP_OK;
}

interop_status point_find_checkpoint(struct point point, enum progress *progress, struct checkpoint *checkpoint) {
  return find_checkpoint(point, false, progress, checkpoint);
}

/* A point that is neither issued nor in a backlog is on its way to the driver, and is issued once the lock is free. */
static ALWAYS_INLINE interop_status try_to_find(struct point point, bool ask_if_idle, enum progress *progress,
                                                struct checkpoint *checkpoint) {
  *progress = point_is_known_finished(point) ? POINT_FINISHED : POINT_PENDING;
  if (*progress == POINT_FINISHED || (queue_has_backlog(point.queue) && !point_is_issued(point))) return INTEROP_OK;
  if (UNLIKELY(!lock_try(&point.queue->lock)) && !lock_try_briefly(&point.queue->lock)) return INTEROP_OK;
  const interop_status status = find_checkpoint(point, ask_if_idle, progress, checkpoint);
  lock_drop(&point.queue->lock);
  return status;
}

__attribute__((noinline)) static interop_status point_poll(struct point point, struct checkpoint *checkpoint,
                                                           bool *finished) {
  enum progress progress = point_is_known_finished(point) ? POINT_FINISHED : POINT_COVERED;
  if (progress == POINT_COVERED && !checkpoint->marker) TRY(try_to_find(point, true, &progress, checkpoint));
  *finished = progress == POINT_FINISHED;
  if (progress != POINT_COVERED) return INTEROP_OK;
  TRY(queue_backend(point.queue)->marker_query(checkpoint->marker, finished));
  if (*finished) queue_note_finished(point.queue, checkpoint->sequence);
  return INTEROP_OK;
}

/* One error may be a passing one. A second means that the device is lost, and with it the work. */
bool point_is_over(struct point point, struct checkpoint *checkpoint) {
  bool finished = false;
  interop_status status = QUIETLY(point_poll(point, checkpoint, &finished));
  if (status != INTEROP_OK) status = QUIETLY(point_poll(point, checkpoint, &finished));
  return status == INTEROP_OK ? finished : status != INTEROP_ERROR_UNSUPPORTED;
}

interop_status point_poll_once(struct point point, bool *finished) {
  struct checkpoint checkpoint = {0};
  const interop_status status = point_poll(point, &checkpoint, finished);
  marker_release(checkpoint.marker);
  return status;
}

HOT interop_status queue_try_follow(interop_queue *queue, struct point point, bool *met) {
  assert(lock_is_held(&queue->lock));
  *met = queue->timeline.followed.queue_id == point.queue->id && queue->timeline.followed.sequence >= point.sequence;
  if (*met) return INTEROP_OK;
  enum progress progress;
  struct checkpoint checkpoint;
  TRY(try_to_find(point, false, &progress, &checkpoint));
  if (UNLIKELY(progress == POINT_CAPTURED) && !atomic_load(&point.queue->timeline.is_sealed))
    return FAIL(INTEROP_ERROR_UNSUPPORTED,
                "a buffer was last used on a stream that is being captured, so nothing can be ordered after that use");
  *met = progress == POINT_FINISHED;
  if (UNLIKELY(progress != POINT_COVERED)) return INTEROP_OK;

  interop_status status = INTEROP_OK;
  if (UNLIKELY(!place_can_wait_for(queue->stream.place, checkpoint.marker->place))) {
    /* The other driver's trouble is for the backlog to judge. */
    if (QUIETLY(point_poll(point, &checkpoint, met)) != INTEROP_OK) *met = false;
  } else if (LIKELY((status = queue_backend(queue)->stream_wait(&queue->stream, checkpoint.marker)) == INTEROP_OK)) {
    *met = true;
    queue->timeline.followed.queue_id = point.queue->id;
    queue->timeline.followed.sequence = checkpoint.sequence;
    if (UNLIKELY(trace_is_on)) trace_dependency(queue->id, point.queue->id, point.sequence, false, clock_now());
  } else if (marker_has_failed(checkpoint.marker)) {
    status = INTEROP_OK; /* what that spoils is for the backlog to judge */
  }
  marker_release(checkpoint.marker);
  return status;
}
