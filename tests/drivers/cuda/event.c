/* Events. Each stands for its latest record, in a stream or in a capture. */
#include "driver.h"

struct event {
  struct object object;
  bool timed;
  struct work *record;
  struct capture *capture;
  struct node_set captured_nodes;
};

static void forget_record(struct object *object) {
  struct event *event = (struct event *)object;
  object_release((struct object *)event->record);
  object_release((struct object *)event->capture);
  node_set_clear(&event->captured_nodes);
  *event = (struct event){.object = event->object, .timed = event->timed};
}

CUresult cuEventCreate(CUevent *handle, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  TRY(context_current()->fault);
  struct event *event = object_new(sizeof *event, context_current());
  event->object.on_destroy = forget_record;
  event->timed = !(flags & CU_EVENT_DISABLE_TIMING);
  *handle = object_publish(&event->object, CUDA_DOUBLE_EVENT);
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent handle) {
  ENTER(NEVER_FAILS);
  struct event *event;
  FIND(event, EVENT, handle);
  object_destroy(&event->object);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent handle, CUstream stream_handle) {
  ENTER(0);
  struct event *event;
  struct stream *stream;
  FIND(event, EVENT, handle);
  TRY(stream_find(stream_handle, &stream));
  if (event->object.context != stream->object.context)
    return violation(CUDA_ERROR_INVALID_HANDLE, "the event and the stream belong to different contexts");
  tally.timed_event_records += event->timed;
  forget_record(&event->object);
  if (stream->capture) {
    event->capture = object_retain(&stream->capture->object);
    node_set_add(&event->captured_nodes, stream->dependencies.handles, stream->dependencies.count);
    return stream->capture->invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
  }
  event->record = work_new(NULL, NULL, 0);
  const CUresult result = stream_submit(stream, object_retain(&event->record->object));
  if (result) forget_record(&event->object);
  return result;
}

static CUresult join_capture(struct stream *stream, const struct event *event) {
  if (!event->capture->origin) return CUDA_ERROR_CAPTURED_EVENT;
  if (stream == stream->object.context->legacy)
    return capture_invalidate(event->capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  if (stream->capture && stream->capture != event->capture)
    return capture_invalidate(stream->capture, CUDA_ERROR_STREAM_CAPTURE_MERGE);
  stream->capture = event->capture;
  node_set_add(&stream->dependencies, event->captured_nodes.handles, event->captured_nodes.count);
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
  ENTER(0);
  struct event *event;
  struct stream *stream;
  REQUIRE(flags == 0);
  FIND(event, EVENT, handle);
  TRY(stream_find(stream_handle, &stream));
  TRY(stream->object.context->fault);
  if (event->capture) return join_capture(stream, event);
  if (stream->capture && event->record) return capture_invalidate(stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
  stream_push_wait(stream, event->record);
  return CUDA_SUCCESS;
}

static CUresult find_to_observe(CUevent handle, struct event **event) {
  FIND(*event, EVENT, handle);
  return (*event)->capture ? capture_invalidate((*event)->capture, CUDA_ERROR_CAPTURED_EVENT) : CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent handle) {
  ENTER(UNSAFE);
  struct event *event;
  TRY(find_to_observe(handle, &event));
  return event->record && !event->record->done ? CUDA_ERROR_NOT_READY : event->object.context->fault;
}

CUresult cuEventSynchronize(CUevent handle) {
  ENTER(UNSAFE);
  struct event *event;
  TRY(find_to_observe(handle, &event));
  if (event->record) work_wait(event->record);
  FIND(event, EVENT, handle); /* nobody may have destroyed it meanwhile */
  return event->object.context->fault;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start_handle, CUevent end_handle) {
  ENTER(0);
  struct event *start, *end;
  TRY(find_to_observe(start_handle, &start));
  TRY(find_to_observe(end_handle, &end));
  if (!start->timed || !end->timed || !start->record || !end->record || start->object.context != end->object.context)
    return CUDA_ERROR_INVALID_HANDLE;
  if (!start->record->done || !end->record->done) return CUDA_ERROR_NOT_READY;
  *milliseconds = (float)(end->record->finished_ms - start->record->finished_ms);
  return CUDA_SUCCESS;
}
