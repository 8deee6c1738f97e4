/* Streams and events. */
#include "backends/cuda/driver.h"

#include <stdlib.h>

enum { MAX_SPARE_MARKERS = 256 };

COLD interop_status cuda_stream_create(struct stream *stream) {
  CUDA_ENTER(stream->place);
  int least, priority = 0;
  if (stream->flags & INTEROP_QUEUE_HIGH_PRIORITY) TRY(CUDA(CtxGetStreamPriorityRange, &least, &priority));
  CUstream native;
  TRY(CUDA(StreamCreateWithPriority, &native, CU_STREAM_NON_BLOCKING, priority));
  stream->native = native;
  return INTEROP_OK;
}

HOT interop_status cuda_stream_describe(struct stream *stream) {
  if (stream->native == CU_STREAM_PER_THREAD)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0,
                       "native is the per-thread stream, which is a different stream on each thread, and a queue is "
                       "used from several; create a stream instead");
  TRY(cuda_require_place(stream->place));
  const bool is_legacy = cuda_is_legacy(stream->native);
  CUcontext owner;
  TRY(is_legacy ? CUDA(CtxGetCurrent, &owner) : CUDA(StreamGetCtx, stream->native, &owner));
  if (!owner || owner == stream->place->native) return INTEROP_OK;
  bool is_green;
  TRY(cuda_context_is_green_of(owner, stream->place->native, &is_green));
  if (is_green && is_legacy) stream->state = owner;
  if (is_green || is_legacy) return INTEROP_OK;
  return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, INTEROP_BACKEND_CUDA, 0,
                     "native is a stream of another CUcontext than the context's on %s",
                     stream->place->device->selector);
}

void cuda_stream_destroy(struct stream *stream) {
  if (!stream->owned || cuda_is_legacy(stream->native)) return;
  CUDA_SCOPE(stream->place, true);
  if (scope.result == CUDA_SUCCESS) cu.StreamDestroy(stream->native);
}

HOT interop_status cuda_stream_finish(struct stream *stream) {
  CUDA_ENTER_STREAM(stream, true);
  return CUDA(StreamSynchronize, stream->native);
}

bool cuda_stream_is_idle(struct stream *stream) {
  CUDA_STREAM_SCOPE(stream, true);
  return scope.result == CUDA_SUCCESS && cu.StreamQuery(stream->native) == CUDA_SUCCESS;
}

__attribute__((noinline)) static interop_status wait_in_context(struct stream *stream, struct marker *marker) {
  if (marker->place != stream->place) TRY(cuda_require_place(marker->place));
  CUDA_ENTER_STREAM(stream, false);
  return CUDA(StreamWaitEvent, stream->native, marker->native, CU_EVENT_WAIT_DEFAULT);
}

HOT interop_status cuda_stream_wait(struct stream *stream, struct marker *marker) {
  CUDA_TRY_DIRECTLY(stream, StreamWaitEvent, stream->native, marker->native, CU_EVENT_WAIT_DEFAULT);
  return wait_in_context(stream, marker);
}

/* In the place's own context, also for a green one's stream, because the event may outlive that. */
static interop_status create_event(const struct place *place, bool timed, CUevent *event) {
  CUDA_ENTER(place);
  return CUDA(EventCreate, event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
}

static interop_status obtain_marker(struct place *place, bool timed, struct cuda_marker **marker) {
  struct cuda_place *state = place->state;
  lock_take(&state->lock);
  struct cuda_marker *spare = state->spare_markers[timed];
  if (spare) {
    state->spare_markers[timed] = spare->next;
    state->spare_count--;
  }
  lock_drop(&state->lock);
  CUevent event = spare ? spare->marker.native : NULL;
  if (!spare) {
    if (!(spare = malloc(sizeof *spare))) return FAIL_NO_MEMORY();
    const interop_status status = create_event(place, timed, &event);
    if (status != INTEROP_OK) {
      free(spare);
      return status;
    }
  }
  *spare =
      (struct cuda_marker){.marker = {.references = 1, .place = place, .native = event, .timed = timed}, .owned = true};
  *marker = spare;
  return INTEROP_OK;
}

interop_status cuda_marker_record(struct stream *stream, bool timed, struct marker **marker) {
  struct cuda_marker *made;
  TRY(obtain_marker(stream->place, timed, &made));
  const interop_status status = cuda_marker_renew(stream, &made->marker);
  if (status == INTEROP_OK)
    *marker = &made->marker;
  else
    cuda_marker_destroy(&made->marker);
  return status;
}

__attribute__((noinline)) static interop_status record_in_context(struct stream *stream, struct marker *marker) {
  CUDA_ENTER_STREAM(stream, false);
  return CUDA(EventRecord, marker->native, stream->native);
}

HOT interop_status cuda_marker_renew(struct stream *stream, struct marker *marker) {
  CUDA_TRY_DIRECTLY(stream, EventRecord, marker->native, stream->native);
  return record_in_context(stream, marker);
}

interop_status cuda_marker_query(struct marker *marker, bool *finished) {
  CUDA_ENTER(marker->place);
  const CUresult code = cu.EventQuery(marker->native);
  if (code != CUDA_ERROR_NOT_READY) TRY(cuda_check("cuEventQuery", code));
  *finished = code == CUDA_SUCCESS;
  return INTEROP_OK;
}

interop_status cuda_marker_wait(struct marker *marker) {
  CUDA_ENTER(marker->place);
  return CUDA(EventSynchronize, marker->native);
}

COLD interop_status cuda_marker_elapsed(struct marker *start, struct marker *end, int64_t *nanoseconds) {
  CUDA_ENTER(start->place);
  TRY(cuda_require_place(end->place));
  float milliseconds;
  TRY(CUDA(EventElapsedTime, &milliseconds, start->native, end->native));
  *nanoseconds = (int64_t)((double)milliseconds * 1e6);
  return INTEROP_OK;
}

/* A wait keeps the recording that it saw, so an event can be recorded again at once. */
static bool keep_spare(struct cuda_marker *marker) {
  struct cuda_place *state = marker->marker.place->state;
  lock_take(&state->lock);
  const bool has_room = state->spare_count < MAX_SPARE_MARKERS;
  if (has_room) {
    marker->next = state->spare_markers[marker->marker.timed];
    state->spare_markers[marker->marker.timed] = marker;
    state->spare_count++;
  }
  lock_drop(&state->lock);
  return has_room;
}

void cuda_marker_destroy(struct marker *marker) {
  struct cuda_marker *own = (struct cuda_marker *)marker;
  if (!own->adopted && keep_spare(own)) return;
  if (own->owned) {
    CUDA_SCOPE(marker->place, false);
    if (scope.result == CUDA_SUCCESS) cu.EventDestroy(marker->native);
  }
  free(own);
}
