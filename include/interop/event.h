/** @file
 *  Events: points in a queue's work, to wait for, depend on or time. */
#ifndef INTEROP_EVENT_H
#define INTEROP_EVENT_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

/** Makes an event that finishes after everything submitted to the queue so far, raw work included.
 *  On a failed queue it gives a failed event. */
interop_status interop_queue_record_event(interop_queue *queue, interop_event **event);

/** Orders the queue's later commands after an event of any backend. Never blocks. A failed event fails the queue. */
interop_status interop_queue_depend_on(interop_queue *queue, interop_event *event);

/** Tells whether the event has finished, without blocking. Returns the error of a failed event. */
interop_status interop_event_query(interop_event *event, bool *finished);

/** Blocks until the event has finished. Returns the error of a failed event, once the work before it has ended. */
interop_status interop_event_wait(interop_event *event);

/** Like interop_event_wait(), but gives up after `nanoseconds`, with INTEROP_OK and `finished` false. Since 1.1.
 *
 *  Drivers have no such wait, so it polls. After the first millisecond it sleeps in between, and may notice the end up
 *  to 3% of the time waited, or a millisecond at most, later than interop_event_wait() would. */
interop_status interop_event_wait_for(interop_event *event, uint64_t nanoseconds, bool *finished);

/** Waits for two events of INTEROP_QUEUE_PROFILING queues on one context and device, and gives the device's time from
 *  `start` to `end`. It is negative if `end` finished first. */
interop_status interop_event_get_elapsed(interop_event *start, interop_event *end, int64_t *nanoseconds);

/** Adds a reference and returns `event`. Accepts NULL. */
interop_event *interop_event_retain(interop_event *event);

/** Drops a reference. Accepts NULL. The last release of a borrowed CUDA or Level Zero event waits until the queues
 *  that depend on it have no more use for the handle. */
void interop_event_release(interop_event *event);

/** The event's backend; INTEROP_BACKEND_NONE for NULL. */
interop_backend interop_event_get_backend(const interop_event *event);

/** Lends the event's context; NULL for NULL. */
interop_context *interop_event_get_context(const interop_event *event);

INTEROP_DETAIL_END

#endif
