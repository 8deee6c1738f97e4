/* Stream capture: the user's, and our own for recorded commands. */
#include "backends/cuda/driver.h"

/* The legacy stream can't be captured, but using it would end the capture of any blocking stream. */
__attribute__((noinline)) static bool would_end_a_capture(const struct stream *legacy) {
  CUstreamCaptureStatus status;
  CUDA_SCOPE(legacy->place->native, false);
  return cu.StreamIsCapturing(legacy->native, &status) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

HOT bool cuda_stream_is_capturing(const struct stream *stream) {
  if (UNLIKELY(cuda_is_legacy(stream->native))) return would_end_a_capture(stream);
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  (void)cu.StreamIsCapturing(stream->native, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/* Once `object` exists, its destructor is the driver's to call. */
static interop_status attach_to_capture(struct stream *stream, void (*release)(void *data), void *data,
                                        CUuserObject *object) {
  if (!cu.has_user_objects)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0,
                       "the stream is being captured, and the driver lacks cuGraphRetainUserObject");
  CUDA_ENTER_RELAXED(stream->place->native);
  CUstreamCaptureStatus state;
  CUgraph graph = NULL;
  TRY(CUDA(StreamGetCaptureInfo, stream->native, &state, NULL, &graph, NULL, NULL));
  if (state != CU_STREAM_CAPTURE_STATUS_ACTIVE)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0, "the stream's capture has been invalidated");
  TRY(CUDA(UserObjectCreate, object, data, release, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  const interop_status status = CUDA(GraphRetainUserObject, graph, *object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  if (status != INTEROP_OK) cu.UserObjectRelease(*object, 1);
  return status;
}

interop_status cuda_capture_hold(struct stream *stream, void (*release)(void *data), void *data) {
  CUuserObject object = NULL;
  const interop_status status = attach_to_capture(stream, release, data, &object);
  if (status != INTEROP_OK && !object) release(data);
  return status;
}

interop_status cuda_graph_begin(struct stream *stream) {
  if (!cu.has_graphs || cuda_is_legacy(stream->native))
    return FAIL(INTEROP_ERROR_UNSUPPORTED, "the stream can't be captured");
  CUDA_ENTER(stream->place->native);
  /* Relaxed, so that a callback can set up its vendor handle and other threads aren't affected. */
  return CUDA(StreamBeginCapture, stream->native, CU_STREAM_CAPTURE_MODE_RELAXED);
}

interop_status cuda_graph_end(struct stream *stream, void **graph) {
  CUDA_SCOPE(stream->place->native, true);
  CUgraph captured = NULL;
  const CUresult code = cu.StreamEndCapture(stream->native, &captured);
  if (code == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED || code == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, code,
                       "a native command made a call that can't be recorded, such as a wait");
  TRY(cuda_check("cuStreamEndCapture", code));
  CUgraphExec executable;
  const interop_status status = CUDA(GraphInstantiateWithFlags, &executable, captured, 0);
  cu.GraphDestroy(captured);
  if (status == INTEROP_OK) *graph = executable;
  return status;
}

interop_status cuda_graph_launch(struct stream *stream, void *graph) {
  CUDA_ENTER(stream->place->native);
  return CUDA(GraphLaunch, graph, stream->native);
}

void cuda_graph_destroy(struct place *place, void *graph) {
  CUDA_SCOPE(place->native, true);
  cu.GraphExecDestroy(graph);
}
