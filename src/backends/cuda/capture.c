/* Streams that their owner is capturing. */
#include "backends/cuda/driver.h"

#include <stdlib.h>

static inline bool is_captured(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  (void)cu.StreamIsCapturing(stream, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

__attribute__((noinline)) static bool is_capturing_slowly(const struct stream *stream) {
  if (!cuda_is_legacy(stream->native)) return !cuda_place_is_lost(stream->place) && is_captured(stream->native);
  /* The legacy stream can't be captured, but using it would end the capture of any blocking stream. */
  CUstreamCaptureStatus status;
  CUDA_STREAM_SCOPE(stream, false);
  return scope.result == CUDA_SUCCESS &&
         cu.StreamIsCapturing(stream->native, &status) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

HOT bool cuda_stream_is_capturing(const struct stream *stream) {
  if (UNLIKELY(cuda_needs_context(stream))) return is_capturing_slowly(stream);
  return is_captured(stream->native);
}

COLD interop_status cuda_capture_get(const struct stream *stream, CUgraph *graph, const CUgraphNode **ends,
                                     size_t *count) {
  if (!cu.reads_captures)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0,
                       "the stream is being captured, and the driver lacks functions such as cuGraphRetainUserObject");
  CUstreamCaptureStatus state;
  TRY(CUDA(StreamGetCaptureInfo, stream->native, &state, NULL, graph, ends, count));
  if (state == CU_STREAM_CAPTURE_STATUS_ACTIVE) return INTEROP_OK;
  return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0, "the stream's capture has been invalidated");
}

/* A capture takes no launch of a graph. */
COLD interop_status cuda_graph_add_to_capture(struct stream *stream, void *graph) {
  CUDA_ENTER(stream->place);
  CUgraph captured;
  const CUgraphNode *ends;
  size_t count;
  CUgraphNode child;
  TRY(cuda_capture_get(stream, &captured, &ends, &count));
  TRY(CUDA(GraphAddChildGraphNode, &child, captured, ends, count, ((const struct cuda_graph *)graph)->graph));
  return CUDA(StreamUpdateCaptureDependencies, stream->native, &child, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
}

/* Once `object` exists, its destructor is the driver's to call. */
static interop_status attach_to_capture(struct stream *stream, void (*release)(void *data), void *data,
                                        CUuserObject *object) {
  CUDA_ENTER(stream->place);
  CUgraph graph;
  TRY(cuda_capture_get(stream, &graph, NULL, NULL));
  TRY(CUDA(UserObjectCreate, object, data, release, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  const interop_status status = CUDA(GraphRetainUserObject, graph, *object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  if (status != INTEROP_OK) cu.UserObjectRelease(*object, 1);
  return status;
}

COLD interop_status cuda_capture_hold(struct stream *stream, void (*release)(void *data), void *data) {
  CUuserObject object = NULL;
  const interop_status status = attach_to_capture(stream, release, data, &object);
  if (status != INTEROP_OK && !object) release(data);
  return status;
}

/* Searches from the newest, which is the likeliest. */
static interop_status find_among(const CUgraphNode *nodes, size_t count, CUdeviceptr address,
                                 CUDA_MEM_ALLOC_NODE_PARAMS *allocation) {
  while (count-- > 0) {
    CUgraphNodeType type;
    CUDA_MEM_ALLOC_NODE_PARAMS found;
    TRY(CUDA(GraphNodeGetType, nodes[count], &type));
    if (type != CU_GRAPH_NODE_TYPE_MEM_ALLOC) continue;
    TRY(CUDA(GraphMemAllocNodeGetParams, nodes[count], &found));
    if (address - found.dptr >= found.bytesize) continue;
    *allocation = found;
    break;
  }
  return INTEROP_OK;
}

COLD interop_status cuda_capture_find_allocation(const struct stream *stream, CUdeviceptr address,
                                                 CUDA_MEM_ALLOC_NODE_PARAMS *allocation) {
  if (!cu.reads_captures || cuda_is_legacy(stream->native)) return INTEROP_OK;
  CUstreamCaptureStatus state;
  CUgraph graph = NULL;
  size_t count = 0;
  TRY(CUDA(StreamGetCaptureInfo, stream->native, &state, NULL, &graph, NULL, NULL));
  if (state == CU_STREAM_CAPTURE_STATUS_ACTIVE) TRY(CUDA(GraphGetNodes, graph, NULL, &count));
  if (count == 0) return INTEROP_OK;
  CUgraphNode *nodes = malloc(count * sizeof(CUgraphNode));
  if (!nodes) return FAIL_NO_MEMORY();
  interop_status status = CUDA(GraphGetNodes, graph, nodes, &count);
  if (status == INTEROP_OK) status = find_among(nodes, count, address, allocation);
  free(nodes);
  return status;
}
