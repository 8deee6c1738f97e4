/* Contexts, queues and events. Each holds one reference to its handle, whether borrowed or owned. */
#include "backends/opencl/pointer.h"
#include "base/handle_lock.h"

#include <stdlib.h>
#include <unistd.h>

interop_status opencl_context_create(struct place *places, size_t count) {
  if (places->native) return INTEROP_OK;
  cl_device_id *devices = calloc(count, sizeof(cl_device_id));
  if (!devices) return FAIL_NO_MEMORY();
  for (size_t i = 0; i < count; i++) devices[i] = places[i].device->native;
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              (cl_context_properties)places->device->platform->native, 0};
  cl_int code;
  cl_context context = cl.CreateContext(properties, (cl_uint)count, devices, NULL, NULL, &code);
  free(devices);
  TRY(opencl_check("clCreateContext", code));
  for (size_t i = 0; i < count; i++) places[i].native = context;
  return INTEROP_OK;
}

void opencl_context_destroy(struct place *places, size_t count, bool owned) {
  (void)owned;
  for (size_t i = 0; i < count; i++) copier_destroy(&places[i]);
  cl.ReleaseContext(places->native);
}

interop_status opencl_require_owner(const struct place *place, cl_context owner) {
  if (place->native == owner) return INTEROP_OK;
  return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, INTEROP_BACKEND_OPENCL, 0, "native belongs to another cl_context");
}

interop_status opencl_stream_create(struct stream *stream) {
  const struct place *place = stream->place;
  const cl_command_queue_properties profiling = stream->flags & INTEROP_QUEUE_PROFILING ? CL_QUEUE_PROFILING_ENABLE : 0;
  const cl_queue_properties urgent[] = {CL_QUEUE_PROPERTIES, profiling, CL_QUEUE_PRIORITY_KHR,
                                        CL_QUEUE_PRIORITY_HIGH_KHR, 0};
  cl_int code;
  if (stream->flags & INTEROP_QUEUE_HIGH_PRIORITY && opencl_device_of(place)->has_priorities)
    stream->native = cl.CreateCommandQueueWithProperties(place->native, place->device->native, urgent, &code);
  else
    stream->native = cl.CreateCommandQueue(place->native, place->device->native, profiling, &code);
  return opencl_check("clCreateCommandQueue", code);
}

interop_status opencl_stream_wrap(struct stream *stream) {
  cl_command_queue_properties properties;
  TRY(OPENCL_GET(CommandQueue, stream->native, CL_QUEUE_PROPERTIES, properties));
  if (properties & CL_QUEUE_PROFILING_ENABLE) stream->flags |= INTEROP_QUEUE_PROFILING;
  if (!(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) return INTEROP_OK;
  struct lock *lock = NULL;
  TRY(handle_lock_join(stream->native, RANK_BACKEND, &lock));
  stream->flags |= OPENCL_OUT_OF_ORDER;
  stream->waits_by_marker = true;
  stream->state = lock;
  return INTEROP_OK;
}

void opencl_stream_unwrap(const struct stream *stream) {
  if (stream->state) handle_lock_leave(stream->native, stream->state);
}

interop_status opencl_stream_flush(struct stream *stream) { return OPENCL(Flush, stream->native); }

interop_status opencl_stream_finish(struct stream *stream) { return OPENCL(Finish, stream->native); }

/* clEnqueueBarrierWithWaitList or clEnqueueMarkerWithWaitList. `awaited` and `made` may be NULL. */
static cl_int enqueue_order(struct stream *stream, __typeof__(cl.EnqueueMarkerWithWaitList) enqueue, cl_event awaited,
                            cl_event *made) {
  if (stream->state) lock_take(stream->state);
  const cl_int code = enqueue(stream->native, awaited != NULL, awaited ? &awaited : NULL, made);
  if (stream->state) lock_drop(stream->state);
  return code;
}

static interop_status enqueue_barrier(struct stream *stream, cl_event awaited) {
  return opencl_check("clEnqueueBarrierWithWaitList",
                      enqueue_order(stream, cl.EnqueueBarrierWithWaitList, awaited, NULL));
}

void opencl_stream_destroy(struct stream *stream) {
  cl_event end = NULL;
  if (opencl_is_fragile(stream->place, stream->flags & OPENCL_OUT_OF_ORDER) &&
      enqueue_order(stream, cl.EnqueueMarkerWithWaitList, NULL, &end) == CL_SUCCESS)
    (void)cl.Flush(stream->native);
  opencl_stream_unwrap(stream);
  doubts_release(stream->doubts);
  if (end)
    opencl_linger(stream->native, end);
  else
    cl.ReleaseCommandQueue(stream->native);
}

interop_status opencl_stream_fence(struct stream *stream) {
  return stream->flags & OPENCL_OUT_OF_ORDER ? enqueue_barrier(stream, NULL) : INTEROP_OK;
}

/* Only a marker reports a doubt that has come true. */
static void set_doubts(struct stream *stream, struct doubts *doubts) {
  stream->doubts = doubts;
  stream->waits_by_marker = doubts || stream->flags & OPENCL_OUT_OF_ORDER;
}

interop_status opencl_stream_wait(struct stream *stream, struct marker *marker) {
  /* Some drivers hang on a dependency that has already failed. */
  bool finished;
  TRY(opencl_marker_query(marker, &finished));
  if (finished) return INTEROP_OK;
  struct doubts *doubts = doubts_retain(stream->doubts);
  const uint64_t position = atomic_load(stream->issued) + 2;
  interop_status status = doubts_add(&doubts, ((const struct opencl_marker *)marker)->doubts, position);
  if (status == INTEROP_OK) status = enqueue_barrier(stream, marker->native);
  doubts_release(status == INTEROP_OK ? stream->doubts : doubts);
  if (status == INTEROP_OK) set_doubts(stream, doubts);
  return status;
}

interop_status opencl_stream_recover(struct stream *stream, struct loss **losses) {
  if (!stream->doubts) return INTEROP_OK;
  struct loss *loss = malloc(sizeof *loss);
  if (!loss) return FAIL_NO_MEMORY();
  *loss = (struct loss){.next = *losses, .last = atomic_load(stream->issued) + 1};
  struct doubts *doubts = stream->doubts;
  const interop_status status = doubts_remove_failed(&doubts, loss);
  set_doubts(stream, doubts);
  if (loss->failure)
    *losses = loss;
  else
    free(loss);
  return status;
}

interop_status opencl_marker_record(struct stream *stream, bool timed, struct marker **marker) {
  struct opencl_marker *made = malloc(sizeof *made);
  if (!made) return FAIL_NO_MEMORY();
  cl_event event = NULL;
  interop_status status =
      opencl_check("clEnqueueMarkerWithWaitList", enqueue_order(stream, cl.EnqueueMarkerWithWaitList, NULL, &event));
  /* Nothing obliges a driver to start the work until then, and whoever waits may not have the queue. */
  if (status == INTEROP_OK && (status = opencl_stream_flush(stream)) != INTEROP_OK) cl.ReleaseEvent(event);
  if (status != INTEROP_OK) {
    free(made);
    return status;
  }
  struct doubts *doubts = stream->doubts;
  if (doubts) {
    doubts_settle(&doubts);
    set_doubts(stream, doubts);
  }
  *made = (struct opencl_marker){.marker = {.references = 1, .place = stream->place, .native = event, .timed = timed},
                                 .doubts = doubts_retain(doubts),
                                 .is_polled = opencl_is_fragile(stream->place, stream->flags & OPENCL_OUT_OF_ORDER)};
  *marker = &made->marker;
  return INTEROP_OK;
}

cl_int opencl_adopted_event_state(cl_event event, cl_int *state) {
  cl_int code = cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state, NULL);
  if (code != CL_SUCCESS || *state != CL_COMPLETE) return code;
  /* Intel's CPU runtime calls a failed command complete. Only a wait tells, and by now that returns at once. */
  if ((code = cl.WaitForEvents(1, &event)) != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return code;
  *state = code;
  return CL_SUCCESS;
}

interop_status opencl_marker_query(struct marker *marker, bool *finished) {
  const struct opencl_marker *own = (const struct opencl_marker *)marker;
  cl_int state;
  TRY(own->is_adopted ? opencl_check("clGetEventInfo", opencl_adopted_event_state(marker->native, &state))
                      : OPENCL_GET(Event, marker->native, CL_EVENT_COMMAND_EXECUTION_STATUS, state));
  if (state < 0)
    return FAIL_NATIVE(INTEROP_ERROR_DRIVER, INTEROP_BACKEND_OPENCL, state, "the event failed with status %d", state);
  /* Where markers are polled, one behind a failure may never finish. */
  if (state == CL_COMPLETE || own->is_polled) TRY(doubts_check(own->doubts));
  *finished = state == CL_COMPLETE;
  return INTEROP_OK;
}

static interop_status poll_marker(struct marker *marker) {
  enum { LONGEST_PAUSE_US = 200 };
  for (useconds_t pause = 0;; pause += pause < LONGEST_PAUSE_US) {
    bool finished;
    TRY(opencl_marker_query(marker, &finished));
    if (finished) return INTEROP_OK;
    usleep(pause);
  }
}

interop_status opencl_marker_wait(struct marker *marker) {
  if (((const struct opencl_marker *)marker)->is_polled) return poll_marker(marker);
  cl_event event = marker->native;
  const cl_int code = cl.WaitForEvents(1, &event);
  /* The event's own status says more than the wait's. */
  bool finished;
  TRY(opencl_marker_query(marker, &finished));
  return opencl_check("clWaitForEvents", code);
}

interop_status opencl_marker_elapsed(struct marker *start, struct marker *end, int64_t *nanoseconds) {
  cl_ulong first, second;
  TRY(OPENCL_GET(EventProfiling, start->native, CL_PROFILING_COMMAND_END, first));
  TRY(OPENCL_GET(EventProfiling, end->native, CL_PROFILING_COMMAND_END, second));
  *nanoseconds = (int64_t)(second - first);
  return INTEROP_OK;
}

void opencl_marker_destroy(struct marker *marker) {
  doubts_release(((struct opencl_marker *)marker)->doubts);
  cl.ReleaseEvent(marker->native);
  free(marker);
}
