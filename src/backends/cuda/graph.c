/* Recorded commands as a CUDA graph.
 *
 * A capture is open to every thread. Another one's cuCtxSynchronize fails, spoils the capture and can even crash the
 * driver, and its work on the same stream ends up in the graph. So the graph is built node by node where possible. Only
 * a callback's work, and the share of the GPU that a green context's stream has, need a capture. */
#include "backends/cuda/driver.h"

#include "base/clock.h"

#include <stdlib.h>

enum { ATTEMPTS = 3, SHORTEST_WATCH = 2000000, LONGEST_WATCH = 100000000 }; /* the last two in nanoseconds */

/* A stream's `state` while its commands become nodes. */
struct builder {
  CUgraph graph;
  CUgraphNode last[MOST_BRANCHES]; /* what the next node follows */
  size_t count;
  CUgraphNode *ends; /* of each command so far: a node that is after all its work, or NULL */
};

static interop_status note_last(struct builder *builder, CUgraphNode node) {
  builder->last[0] = node;
  builder->count = 1;
  return INTEROP_OK;
}

/* Commands with no work of their own pass on the node before them, so one may come up twice. */
static void begin_step(struct builder *builder, const struct graph_step *step) {
  builder->count = 0;
  for (size_t i = 0; i < step->count; i++) {
    CUgraphNode end = builder->ends[step->after[i]];
    for (size_t j = 0; j < builder->count; j++)
      if (builder->last[j] == end) end = NULL;
    if (end) builder->last[builder->count++] = end;
  }
}

static interop_status end_step(struct builder *builder, size_t number, const CUgraphNode *last, size_t count) {
  if (count > 1) return CUDA(GraphAddEmptyNode, &builder->ends[number], builder->graph, last, count);
  builder->ends[number] = count ? *last : NULL;
  return INTEROP_OK;
}

interop_status cuda_graph_add_launch(struct stream *stream, const CUlaunchConfig *config, CUfunction function,
                                     void **parameters, void **extra) {
  /* As a CUgraphEdgeData, which the oldest headers lack: from the programmatic port, and of the programmatic type. */
  static const unsigned char starts_early[8] = {1, 0, 1};
  struct builder *builder = stream->state;
  const CUDA_KERNEL_NODE_PARAMS kernel = {.func = function,
                                          .gridDimX = config->gridDimX,
                                          .gridDimY = config->gridDimY,
                                          .gridDimZ = config->gridDimZ,
                                          .blockDimX = config->blockDimX,
                                          .blockDimY = config->blockDimY,
                                          .blockDimZ = config->blockDimZ,
                                          .sharedMemBytes = config->sharedMemBytes,
                                          .kernelParams = parameters,
                                          .extra = extra};
  const bool is_early = config->numAttrs > 0;
  CUgraphNode node;
  TRY(CUDA(GraphAddKernelNode, &node, builder->graph, builder->last, is_early ? 0 : builder->count, &kernel));
  for (size_t i = 0; is_early && i < builder->count; i++)
    TRY(CUDA(GraphAddDependencies, builder->graph, &builder->last[i], &node, starts_early, 1));
  return note_last(builder, node);
}

interop_status cuda_graph_add_copy(struct stream *stream, const CUDA_MEMCPY3D *copy) {
  struct builder *builder = stream->state;
  CUgraphNode node;
  TRY(CUDA(GraphAddMemcpyNode, &node, builder->graph, builder->last, builder->count, copy, stream->place->native));
  return note_last(builder, node);
}

interop_status cuda_graph_add_set(struct stream *stream, const CUDA_MEMSET_NODE_PARAMS *set) {
  struct builder *builder = stream->state;
  CUgraphNode node;
  TRY(CUDA(GraphAddMemsetNode, &node, builder->graph, builder->last, builder->count, set, stream->place->native));
  return note_last(builder, node);
}

static interop_status add_nodes(const struct recording *recording, struct builder *builder) {
  for (size_t i = 0; i < recording->count; i++) {
    begin_step(builder, &recording->steps[i]);
    TRY(recording->issue(recording->data, i));
    TRY(end_step(builder, i, builder->last, builder->count));
  }
  return INTEROP_OK;
}

static interop_status build(struct stream *stream, const struct recording *recording, struct builder *builder,
                            CUgraph *graph) {
  TRY(CUDA(GraphCreate, graph, 0));
  builder->graph = *graph;
  stream->state = builder;
  const interop_status status = add_nodes(recording, builder);
  stream->state = NULL;
  return status;
}

static interop_status capture_after(struct stream *stream, struct builder *builder, const struct graph_step *step) {
  begin_step(builder, step);
  return CUDA(StreamUpdateCaptureDependencies, stream->native, builder->last, builder->count,
              CU_STREAM_SET_CAPTURE_DEPENDENCIES);
}

/* One stream captures all the branches, as callbacks' vendor handles are bound to it. */
static interop_status capture_branches(struct stream *stream, const struct recording *recording,
                                       struct builder *builder) {
  for (size_t i = 0; i < recording->count; i++) {
    TRY(capture_after(stream, builder, &recording->steps[i]));
    TRY(recording->issue(recording->data, i));
    const CUgraphNode *last;
    size_t count;
    TRY(cuda_capture_get(stream, &builder->graph, &last, &count));
    TRY(end_step(builder, i, last, count));
  }
  return capture_after(stream, builder, &recording->steps[recording->count]);
}

static interop_status capture_commands(struct stream *stream, const struct recording *recording,
                                       struct builder *builder) {
  if (recording->has_branches && cu.reads_captures) return capture_branches(stream, recording, builder);
  for (size_t i = 0; i < recording->count; i++) TRY(recording->issue(recording->data, i));
  return INTEROP_OK;
}

/* Relaxed, so that a callback can set up its vendor handle and other threads can allocate. */
static bool begin_capture(const struct stream *stream) {
  return cu.StreamBeginCapture(stream->native, CU_STREAM_CAPTURE_MODE_RELAXED) == CUDA_SUCCESS;
}

/* Whether a capture in which this thread does nothing gets spoiled as well. */
static bool others_spoil_captures(const struct stream *stream, uint64_t nanoseconds) {
  if (nanoseconds < SHORTEST_WATCH) nanoseconds = SHORTEST_WATCH;
  if (nanoseconds > LONGEST_WATCH) nanoseconds = LONGEST_WATCH;
  if (!begin_capture(stream)) return true;
  nanosleep(&(struct timespec){.tv_nsec = (long)nanoseconds}, NULL);
  CUgraph empty = NULL;
  if (cu.StreamEndCapture(stream->native, &empty) != CUDA_SUCCESS) return true;
  cu.GraphDestroy(empty);
  return false;
}

/* The driver doesn't say who spoiled a capture. A callback does it every time, and never to a capture that it isn't
 * part of, so it is blamed only after both have been seen. If other threads are at fault, there is no graph. */
static interop_status capture(struct stream *stream, const struct recording *recording, struct builder *builder,
                              CUgraph *graph) {
  for (int attempt = 1; begin_capture(stream); attempt++) {
    const uint64_t start = clock_now();
    const interop_status status = capture_commands(stream, recording, builder);
    const CUresult code = cu.StreamEndCapture(stream->native, graph);
    if (code == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) {
      if (attempt > 1 && (!recording->has_callbacks || others_spoil_captures(stream, 4 * (clock_now() - start)))) break;
      if (attempt < ATTEMPTS) continue;
    }
    TRY(status);
    if (code == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED || code == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)
      return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, code,
                         "a native command made a call that can't be recorded, such as a wait");
    return cuda_check("cuStreamEndCapture", code);
  }
  return INTEROP_OK;
}

interop_status cuda_graph_instantiate(const struct place *place, CUgraph graph, bool owned, struct cuda_graph **made) {
  if (!cu.has_graphs)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0,
                       "the driver lacks functions such as cuGraphLaunch");
  CUDA_ENTER(place);
  struct cuda_graph *own = malloc(sizeof *own);
  if (!own) return FAIL_NO_MEMORY();
  *own = (struct cuda_graph){.graph = graph, .owned = owned};
  TRY_ELSE(CUDA(GraphInstantiateWithFlags, &own->executable, graph, 0), free(own));
  *made = own;
  return INTEROP_OK;
}

interop_status cuda_graph_record(struct stream *stream, const struct recording *recording, void **graph) {
  if (!cu.has_graphs || cuda_is_legacy(stream->native)) return INTEROP_OK;
  CUDA_ENTER_STREAM(stream, false);
  const bool needs_capture = recording->has_callbacks || cuda_stream_is_green(stream->native);
  if (needs_capture && !recording->may_capture) return INTEROP_OK;
  struct builder builder = {.ends = calloc(recording->count + 1, sizeof(CUgraphNode))};
  if (!builder.ends) return FAIL_NO_MEMORY();
  CUgraph made = NULL;
  interop_status status = (needs_capture ? capture : build)(stream, recording, &builder, &made);
  free(builder.ends);
  struct cuda_graph *own = NULL;
  if (status == INTEROP_OK && made) status = cuda_graph_instantiate(stream->place, made, true, &own);
  if (made && !own) cu.GraphDestroy(made);
  *graph = own;
  return status;
}

interop_status cuda_graph_launch(struct stream *stream, void *graph) {
  CUDA_ENTER_STREAM(stream, false);
  return CUDA(GraphLaunch, ((const struct cuda_graph *)graph)->executable, stream->native);
}

void cuda_graph_destroy(struct place *place, void *graph) {
  struct cuda_graph *own = graph;
  CUDA_SCOPE(place, true);
  if (scope.result == CUDA_SUCCESS) cu.GraphExecDestroy(own->executable);
  if (scope.result == CUDA_SUCCESS && own->owned) cu.GraphDestroy(own->graph);
  free(own);
}
