/* An event's life: recorded or adopted, and released. */
#include "core/api/native.h"
#include "core/submit/submit.h"

#include <stdlib.h>

static interop_event no_room; /* a released queue's spare */

static void end_event(void *object) {
  interop_event *event = object;
  HOLD_OFF_CANCELLATION();
  if (event->dependents) {
    if (thread_may_wait() && point_set_flush(&event->dependents->points) != INTEROP_OK) return; /* at exit */
    point_set_destroy(&event->dependents->points);
    free(event->dependents);
  }
  context_leave(event->place->context);
  event_drop(event);
}

/* `is_borrowed` says that its handle, or its context's, may be destroyed as soon as the last release returns. */
static interop_status new_event(struct place *place, interop_queue *queue, bool is_borrowed, interop_event **event) {
  interop_event *made = malloc(sizeof *made);
  struct dependents *dependents = made && is_borrowed ? malloc(sizeof *dependents) : NULL;
  if (!made || (is_borrowed && !dependents)) {
    free(made);
    return FAIL_NO_MEMORY();
  }
  *made = (interop_event){.lifetime = LIFETIME_ENDING_IN(end_event),
                          .place = place,
                          .point.queue = queue_hold(queue),
                          .dependents = dependents};
  if (dependents) {
    dependents->lock = (struct lock)LOCK_OF_RANK(RANK_QUEUE_SET);
    point_set_init(&dependents->points);
  }
  context_join(place->context);
  *event = made;
  return INTEROP_OK;
}

interop_status event_adopt(struct marker *marker, interop_ownership ownership, interop_event **event) {
  REQUIRE_NOT_NULL(event);
  TRY(require_ownership(ownership));
  const bool is_borrowed = ownership == INTEROP_BORROW && !marker->place->backend->counts_references;
  TRY(new_event(marker->place, NULL, is_borrowed || context_is_borrowed(marker->place->context), event));
  (*event)->checkpoint.marker = marker;
  atomic_init(&(*event)->issued, true);
  return INTEROP_OK;
}

/* An event that is recorded and released over and over stays one object and one marker, as it would in raw code. */
static interop_status obtain_event(interop_queue *queue, interop_event **event) {
  assert(lock_is_held(&queue->lock));
  interop_event *spare = atomic_load_explicit(&queue->spare_event, memory_order_acquire);
  if (UNLIKELY(!spare || spare == &no_room))
    return new_event(queue->stream.place, queue, context_is_borrowed(queue->stream.place->context), event);
  atomic_store_explicit(&queue->spare_event, NULL, memory_order_relaxed);
  *event = spare;
  return INTEROP_OK;
}

static interop_status record(interop_queue *queue, interop_event **event) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(event);
  struct command command;
  command_start(&command, COMMAND_RECORD_EVENT, 0, no_args);
  struct submission submission;
  TRY(submission_begin(&submission, queue, COMMAND_RECORD_EVENT));
  interop_status status = obtain_event(queue, &command.event);
  if (UNLIKELY(status != INTEROP_OK)) return submission_abandon(&submission, status);
  status = submission_end(&submission, &command, COMMAND_RECORD_EVENT);
  if (LIKELY(status == INTEROP_OK))
    *event = command.event;
  else
    object_release(command.event);
  return status;
}

HOT interop_status interop_queue_record_event(interop_queue *queue, interop_event **event) {
  return PUBLIC_CALL(record(queue, event));
}

interop_event *interop_event_retain(interop_event *event) { return object_retain(event); }

static bool keep_as_spare(interop_event *event) {
  interop_event *none = NULL;
  return event->point.queue && atomic_load_explicit(&event->lifetime.weak, memory_order_acquire) == 1 &&
         !event->failure && !event->captured && (!event->dependents || event->dependents->points.count == 0) &&
         atomic_compare_exchange_strong(&event->point.queue->spare_event, &none, event);
}

void event_end_spare(interop_queue *queue) {
  interop_event *spare = atomic_exchange(&queue->spare_event, &no_room);
  if (spare && spare != &no_room) end_event(spare);
}

HOT void interop_event_release(interop_event *event) {
  if (LIKELY(event && process_is_usable() && !count_down_unless_last(&event->lifetime.strong)) &&
      UNLIKELY(!keep_as_spare(event)))
    object_release_last(&event->lifetime);
}

interop_backend interop_event_get_backend(const interop_event *event) {
  if (!event) return INTEROP_BACKEND_NONE;
  return event->place->backend->id;
}

interop_context *interop_event_get_context(const interop_event *event) { return event ? event->place->context : NULL; }
