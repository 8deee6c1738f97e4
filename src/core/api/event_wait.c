/* Waiting for an event, on the host or in a queue. */
#include "base/clock.h"
#include "core/api/native.h"
#include "core/submit/submit.h"
#include "core/timeline/await.h"

#include <sched.h>

static interop_status depend_on(interop_queue *queue, interop_event *event) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(event);
  return command_submit(queue, &(struct command){.kind = COMMAND_DEPEND, .args = no_args, .event = event});
}

interop_status interop_queue_depend_on(interop_queue *queue, interop_event *event) {
  return PUBLIC_CALL(depend_on(queue, event));
}

static interop_status query(interop_event *event, bool *finished) {
  REQUIRE_NOT_NULL(event);
  REQUIRE_NOT_NULL(finished);
  if (event_is_issued(event)) return event_check_finished(event, finished);
  *finished = false;
  return INTEROP_OK;
}

interop_status interop_event_query(interop_event *event, bool *finished) { return PUBLIC_CALL(query(event, finished)); }

static interop_status wait(interop_event *event) {
  REQUIRE_NOT_NULL(event);
  TRY(require_may_wait());
  HOLD_OFF_CANCELLATION();
  TRY(event_await_issue(event));
  if (event->failure) {
    /* Work from before the failure may still be using host memory that the caller frees next. */
    (void)QUIETLY(point_wait(event->point));
  } else {
    TRY(event_check_finished(event, NULL));
  }
  (void)pending_collect_all(event->point.queue);
  if (event->failure) return failure_raise(event->failure);
  const uint64_t lost = event->point.queue ? atomic_load(&event->point.queue->timeline.lost_write) : 0;
  return lost && lost <= event->point.sequence ? queue_raise_failure(event->point.queue) : INTEROP_OK;
}

interop_status interop_event_wait(interop_event *event) { return PUBLIC_CALL(wait(event)); }

/* Whether a wait would return at once, with or without an error. `checkpoint` is as for point_is_over. */
static bool is_over(const interop_event *event, struct checkpoint *checkpoint) {
  if (!event_is_issued(event)) return false;
  if (event->failure) return point_is_over(event->point, checkpoint);
  bool finished;
  return QUIETLY(event_check_finished(event, &finished)) != INTEROP_OK || finished;
}

static void pause_after(uint64_t waited, uint64_t left) {
  enum { MILLISECOND = 1000000, SHARE = 32 };
  const uint64_t share = waited / SHARE < MILLISECOND ? waited / SHARE : MILLISECOND;
  if (waited < MILLISECOND)
    sched_yield();
  else
    nanosleep(&(struct timespec){.tv_nsec = (long)(share < left ? share : left)}, NULL);
}

static interop_status wait_for(interop_event *event, uint64_t nanoseconds, bool *finished) {
  REQUIRE_NOT_NULL(event);
  REQUIRE_NOT_NULL(finished);
  TRY(require_may_wait());
  HOLD_OFF_CANCELLATION();
  struct checkpoint checkpoint = {0};
  bool has_ended;
  for (uint64_t start = clock_now(), waited;
       !(has_ended = is_over(event, &checkpoint)) && (waited = clock_now() - start) < nanoseconds;) {
    pause_after(waited, nanoseconds - waited);
    if (!process_is_usable()) return process_refuse();
  }
  marker_release(checkpoint.marker);
  if (has_ended) TRY(wait(event));
  *finished = has_ended;
  return INTEROP_OK;
}

interop_status interop_event_wait_for(interop_event *event, uint64_t nanoseconds, bool *finished) {
  return PUBLIC_CALL(wait_for(event, nanoseconds, finished));
}

static interop_status get_elapsed(interop_event *start, interop_event *end, int64_t *nanoseconds) {
  REQUIRE_NOT_NULL(start);
  REQUIRE_NOT_NULL(end);
  REQUIRE_NOT_NULL(nanoseconds);
  TRY(require_backend("end", end->place->backend->id, start->place->backend->id));
  if (start->place->native != end->place->native ||
      (start->point.queue && end->point.queue && start->place->device != end->place->device))
    return FAIL(INTEROP_ERROR_CONTEXT_MISMATCH,
                "start and end are from different contexts or devices, whose clocks differ");
  TRY(wait(start));
  TRY(wait(end));
  REQUIRE(start->checkpoint.marker->timed && end->checkpoint.marker->timed,
          "%s has no time: its queue needs INTEROP_QUEUE_PROFILING", start->checkpoint.marker->timed ? "end" : "start");
  return start->place->backend->marker_elapsed(start->checkpoint.marker, end->checkpoint.marker, nanoseconds);
}

interop_status interop_event_get_elapsed(interop_event *start, interop_event *end, int64_t *nanoseconds) {
  return PUBLIC_CALL(get_elapsed(start, end, nanoseconds));
}

interop_status event_lend(interop_event *event, interop_backend backend, const struct marker **marker) {
  REQUIRE_NOT_NULL(event);
  TRY(require_backend("event", event->place->backend->id, backend));
  if (!event_is_issued(event)) TRY(require_may_wait());
  HOLD_OFF_CANCELLATION();
  TRY(event_await_issue(event));
  if (event->failure) return failure_raise(event->failure);
  *marker = event->checkpoint.marker;
  return INTEROP_OK;
}
