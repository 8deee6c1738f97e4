#include "core/timeline/event.h"

#include "base/trace.h"
#include "core/timeline/await.h"

#include <stdlib.h>

void event_drop(interop_event *event) {
  if (!count_down(&event->lifetime.weak)) return;
  interop_context *context = event->place->context;
  marker_release(event->checkpoint.marker);
  if (event->failure) failure_release(event->failure);
  queue_drop(event->point.queue);
  free(event);
  context_drop(context);
}

HOT interop_status event_issue(interop_event *event, bool captured) {
  interop_queue *queue = event->point.queue;
  interop_status status = INTEROP_OK;
  event->captured = captured;
  if (UNLIKELY(queue_failure(queue))) {
    event->failure = failure_retain(queue_failure(queue));
  } else if (UNLIKELY(captured)) {
    /* It is a node of the graph, which says nothing about work that runs, so the queue doesn't keep it. */
    marker_release(event->checkpoint.marker);
    event->checkpoint = (struct checkpoint){0};
    status = queue_backend(queue)->marker_record(&queue->stream, false, &event->checkpoint.marker);
  } else {
    status = queue_renew_checkpoint(queue, queue->stream.flags & INTEROP_QUEUE_PROFILING, &event->checkpoint);
  }
  if (UNLIKELY(status != INTEROP_OK)) event->failure = failure_from_last_error();
  atomic_store_explicit(&event->issued, true, memory_order_release);
  return status;
}

interop_status event_await_issue(const interop_event *event) {
  if (event_is_issued(event)) return INTEROP_OK;
  TRY(point_flush(event->point)); /* which stays awake for a while */
  interop_queue *queue = event->point.queue;
  return UNDER_LOCK(&queue->lock,
                    event_is_issued(event) ? INTEROP_OK : queue_sleep(queue, event->point.sequence, NULL));
}

interop_status event_check_finished(const interop_event *event, bool *finished) {
  if (event->failure) return failure_raise(event->failure);
  if (event->captured)
    return FAIL(INTEROP_ERROR_UNSUPPORTED, "the event was recorded in a stream capture, so it never finishes");
  const struct backend *backend = event->place->backend;
  bool done = true;
  /* The driver is asked even if the queue is known to be past it, as only the driver knows whether the work failed. */
  TRY(finished ? backend->marker_query(event->checkpoint.marker, &done)
               : backend->marker_wait(event->checkpoint.marker));
  if (done && event->point.queue) queue_note_finished(event->point.queue, event->checkpoint.sequence);
  if (finished) *finished = done;
  return INTEROP_OK;
}

static bool device_can_wait(const interop_queue *queue, const interop_event *event) {
  return !event->checkpoint.marker->host_only && place_can_wait_for(queue->stream.place, event->place);
}

static void trace_wait(const interop_queue *queue, const interop_event *event, bool on_host, uint64_t start) {
  trace_dependency(queue->id, event->point.queue ? event->point.queue->id : 0, event->point.sequence, on_host, start);
}

static interop_status wait_on_device(interop_queue *queue, const interop_event *event) {
  /* An adopted event may fail, and so then would a later marker, also for the work before this wait. */
  if (!event->point.queue && queue_backend(queue)->stream_recover &&
      !point_is_known_finished((struct point){queue, queue->timeline.last_work}))
    (void)queue_checkpoint_ahead(queue);
  return queue_backend(queue)->stream_wait(&queue->stream, event->checkpoint.marker);
}

interop_status event_try_depend(interop_queue *queue, const interop_event *event, bool capturing, bool *met) {
  *met = event_is_issued(event);
  if (!*met || event->failure || (event->point.queue == queue && event->captured == capturing)) return INTEROP_OK;
  if (device_can_wait(queue, event) && (!capturing || event->captured)) {
    if (trace_is_on) trace_wait(queue, event, false, clock_now());
    const interop_status status = wait_on_device(queue, event);
    *met = status == INTEROP_OK;
    return *met || marker_has_failed(event->checkpoint.marker) ? INTEROP_OK : status;
  }
  /* An adopted event may be part of the capture, which asking about it would end. */
  *met = false;
  if (capturing && !event->point.queue && device_can_wait(queue, event)) return INTEROP_OK;
  if (QUIETLY(event_check_finished(event, met)) != INTEROP_OK) *met = false;
  return INTEROP_OK;
}

interop_status event_note_dependent(interop_event *event, interop_queue *queue) {
  struct dependents *dependents = event->dependents;
  const struct point next = {queue, queue_next_sequence(queue)};
  return dependents ? UNDER_LOCK(&dependents->lock, point_set_add(&dependents->points, next)) : INTEROP_OK;
}

interop_status event_depend(interop_queue *queue, const interop_event *event) {
  const uint64_t start = trace_is_on ? clock_now() : 0;
  TRY(event_await_issue(event));
  const bool on_host = event->failure || event->captured || !device_can_wait(queue, event);
  interop_status status;
  if (on_host) {
    status = event_check_finished(event, NULL);
  } else {
    status = UNDER_LOCK(&queue->lock, wait_on_device(queue, event));
  }
  if (trace_is_on) trace_wait(queue, event, on_host, start);
  return status;
}
