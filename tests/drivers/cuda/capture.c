/* Stream capture. As on a GPU, a call that breaks its rules fails and leaves the capture invalid. */
#include "driver.h"

/* CUDA 13's header gives this name to the second version. */
#undef cuStreamUpdateCaptureDependencies

static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
static size_t open_captures;

CUresult capture_invalidate(struct capture *capture, CUresult error) {
  capture->invalidated = true;
  return error;
}

static bool forbids_unsafe_calls(const struct capture *capture) {
  if (pthread_equal(capture->thread, pthread_self())) return capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED;
  return thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL && capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
}

CUresult capture_check_unsafe_call(void) {
  CUresult result = CUDA_SUCCESS;
  if (!open_captures || thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return result;
  for (const struct stream *stream = open_streams; stream; stream = stream->next_open)
    if (stream->capture && forbids_unsafe_calls(stream->capture))
      result = capture_invalidate(stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  return result;
}

static bool is_captured_in(const struct stream *stream, const struct context *context, bool blocking_only) {
  return stream->capture && !stream->green && stream->object.context == context &&
         (!blocking_only || stream->flags == CU_STREAM_DEFAULT);
}

/* No mode allows waiting for a whole context, or for its blocking streams, while one of them is captured. */
CUresult capture_check_context(const struct context *context, bool blocking_only) {
  const CUresult error = blocking_only ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  CUresult result = CUDA_SUCCESS;
  for (const struct stream *stream = open_streams; stream; stream = stream->next_open)
    if (is_captured_in(stream, context, blocking_only)) result = capture_invalidate(stream->capture, error);
  return result;
}

static bool node_set_has(const struct node_set *set, CUgraphNode handle) {
  for (size_t i = 0; i < set->count; i++)
    if (set->handles[i] == handle) return true;
  return false;
}

void node_set_add(struct node_set *set, const CUgraphNode *handles, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!node_set_has(set, handles[i])) APPEND(set->handles, set->count, handles[i]);
}

void node_set_clear(struct node_set *set) {
  free((void *)set->handles);
  *set = (struct node_set){0};
}

CUresult capture_add(struct stream *stream, struct work *work) {
  static const struct edge_data plain, early = {.from_port = PORT_PROGRAMMATIC, .type = EDGE_PROGRAMMATIC};
  struct node *node = graph_add(stream->capture->graph, work);
  for (size_t i = 0; i < stream->dependencies.count; i++) {
    struct node *from = node_at(stream->dependencies.handles[i]);
    node_follow(node, from, work->starts_early && from->work->type == CU_GRAPH_NODE_TYPE_KERNEL ? early : plain);
  }
  node->must_join = true;
  node_set_clear(&stream->dependencies);
  node_set_add(&stream->dependencies, (CUgraphNode[]){node_handle(node)}, 1);
  return stream->capture->invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

static bool has_unjoined_work(const struct capture *capture) {
  for (size_t i = 0; i < capture->graph->node_count; i++) {
    struct node *node = capture->graph->nodes[i];
    if (node->must_join && !node->follower_count && !node_set_has(&capture->origin->dependencies, node_handle(node)))
      return true;
  }
  return false;
}

static void stop_capturing(struct stream *stream) {
  stream->capture = NULL;
  node_set_clear(&stream->dependencies);
}

/* Gives the graph, or destroys it if `result` or unjoined work is an error. */
static CUresult capture_end(struct capture *capture, CUresult result, CUgraph *graph) {
  if (!result && has_unjoined_work(capture)) result = CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
  for (struct stream *stream = open_streams; stream; stream = stream->next_open)
    if (stream->capture == capture) stop_capturing(stream);
  capture->graph->is_lent = false;
  if (graph) *graph = result ? NULL : graph_handle(capture->graph);
  if (result) object_destroy(&capture->graph->object);
  capture->origin = NULL;
  open_captures--;
  object_release(&capture->object);
  return result;
}

void capture_leave(struct stream *stream) {
  if (stream->capture->origin == stream) capture_end(stream->capture, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, NULL);
  stop_capturing(stream);
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
  ENTER(0);
  static cuuint64_t last_id;
  struct stream *stream;
  TRY(stream_find_current(handle, &stream));
  if (stream == stream->object.context->legacy) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (stream->capture) return CUDA_ERROR_ILLEGAL_STATE;
  struct capture *capture = object_new(sizeof *capture, NULL);
  capture->graph = graph_new();
  capture->graph->is_lent = true;
  object_publish(&capture->graph->object, CUDA_DOUBLE_GRAPH);
  capture->origin = stream;
  capture->mode = mode;
  capture->thread = pthread_self();
  capture->id = ++last_id;
  capture->invalidated = tally.spoils_captures;
  stream->capture = capture;
  open_captures++;
  return CUDA_SUCCESS;
}

/* A real one that fails still ends the capture, which a planted failure wouldn't. */
CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
  ENTER(NEVER_FAILS);
  struct stream *stream;
  TRY(stream_find(handle, &stream));
  struct capture *capture = stream->capture;
  if (!capture) return CUDA_ERROR_ILLEGAL_STATE;
  if (capture->origin != stream) return capture_invalidate(capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
    return capture_end(capture, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, graph);
  return capture_end(capture, capture->invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS, graph);
}

static CUresult find_capture(CUstream handle, CUstreamCaptureStatus *status, const struct stream **found) {
  struct stream *stream;
  TRY(stream_find(handle, &stream));
  const struct context *context = stream->object.context;
  if (stream == context->legacy)
    for (const struct stream *other = open_streams; other; other = other->next_open)
      if (is_captured_in(other, context, true)) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  *found = stream;
  *status = !stream->capture               ? CU_STREAM_CAPTURE_STATUS_NONE
            : stream->capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                           : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
  ENTER(NEVER_FAILS);
  const struct stream *stream;
  return find_capture(handle, status, &stream);
}

CUresult cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, size_t *dependency_count) {
  ENTER(0);
  const struct stream *stream;
  TRY(find_capture(handle, status, &stream));
  if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return CUDA_SUCCESS;
  if (id) *id = stream->capture->id;
  if (graph) *graph = graph_handle(stream->capture->graph);
  if (dependencies) *dependencies = stream->dependencies.handles;
  if (dependency_count) *dependency_count = stream->dependencies.count;
  return CUDA_SUCCESS;
}

CUresult cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode *dependencies, size_t count, unsigned flags) {
  ENTER(0);
  struct stream *stream;
  struct node *node;
  TRY(stream_find(handle, &stream));
  if (!stream->capture) return CUDA_ERROR_ILLEGAL_STATE;
  if (stream->capture->invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  REQUIRE(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES && (dependencies || count == 0));
  for (size_t i = 0; i < count; i++) TRY(graph_find_node(stream->capture->graph, dependencies[i], &node));
  struct node_set updated = {0};
  if (flags == CU_STREAM_ADD_CAPTURE_DEPENDENCIES)
    node_set_add(&updated, stream->dependencies.handles, stream->dependencies.count);
  node_set_add(&updated, dependencies, count);
  for (size_t i = 0; i < stream->dependencies.count; i++)
    if (!node_set_has(&updated, stream->dependencies.handles[i]))
      node_at(stream->dependencies.handles[i])->must_join = false;
  node_set_clear(&stream->dependencies);
  stream->dependencies = updated;
  return CUDA_SUCCESS;
}

/* A stream's dependencies have no edge data in the double. */
#if CUDA_VERSION >= 12030
CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, const CUgraphEdgeData **data,
                                   size_t *dependency_count) {
  if (data) return CUDA_ERROR_NOT_SUPPORTED;
  return cuStreamGetCaptureInfo_v2(handle, status, id, graph, dependencies, dependency_count);
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream handle, CUgraphNode *dependencies, const CUgraphEdgeData *data,
                                              size_t count, unsigned flags) {
  return data ? CUDA_ERROR_NOT_SUPPORTED : cuStreamUpdateCaptureDependencies(handle, dependencies, count, flags);
}
#endif

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  ENTER(NEVER_FAILS);
  const CUstreamCaptureMode previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return CUDA_SUCCESS;
}
