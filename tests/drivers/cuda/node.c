/* Nodes and edges that are added by hand. */
#include "driver.h"

/* CUDA 13's header gives this name to the second version. */
#undef cuGraphAddDependencies

/* Where a new node goes. */
static CUresult find_place(CUgraph handle, const CUgraphNode *dependencies, size_t count, struct graph **graph) {
  struct node *node;
  FIND(*graph, GRAPH, handle);
  REQUIRE(dependencies || count == 0);
  for (size_t i = 0; i < count; i++) {
    TRY(graph_find_node(*graph, dependencies[i], &node));
    for (size_t j = 0; j < i; j++) REQUIRE(dependencies[j] != dependencies[i]);
  }
  return CUDA_SUCCESS;
}

static CUresult add(struct graph *graph, struct work *work, const CUgraphNode *dependencies, size_t count,
                    CUgraphNode *handle) {
  struct node *node = graph_add(graph, work);
  for (size_t i = 0; i < count; i++) node_follow(node, node_at(dependencies[i]), (struct edge_data){0});
  *handle = node_handle(node);
  return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS *kernel) {
  ENTER(NEEDS_CONTEXT);
  struct graph *graph;
  struct work *work;
  TRY(find_place(handle, dependencies, count, &graph));
  const CUlaunchConfig config = {kernel->gridDimX,
                                 kernel->gridDimY,
                                 kernel->gridDimZ,
                                 kernel->blockDimX,
                                 kernel->blockDimY,
                                 kernel->blockDimZ,
                                 kernel->sharedMemBytes,
                                 NULL,
                                 NULL,
                                 0};
  TRY(launch_new(context_current(), &config, kernel->func, kernel->kernelParams, kernel->extra, &work));
  return add(graph, work, dependencies, count, node);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies, size_t count,
                              const CUDA_MEMCPY3D *copy, CUcontext context) {
  ENTER(NEEDS_CONTEXT);
  struct graph *graph;
  struct work *work;
  TRY(find_place(handle, dependencies, count, &graph));
  REQUIRE(context);
  TRY(box_new(copy, &work));
  return add(graph, work, dependencies, count, node);
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS *set, CUcontext context) {
  ENTER(NEEDS_CONTEXT);
  struct graph *graph;
  struct work *work;
  TRY(find_place(handle, dependencies, count, &graph));
  REQUIRE(context && set->width && set->height);
  TRY(fill_new(context_current(),
               (struct fill){set->dst, set->pitch, set->elementSize, set->width, set->height, set->value}, &work));
  return add(graph, work, dependencies, count, node);
}

CUresult cuGraphAddHostNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies, size_t count,
                            const CUDA_HOST_NODE_PARAMS *call) {
  ENTER(0);
  struct graph *graph;
  TRY(find_place(handle, dependencies, count, &graph));
  REQUIRE(call && call->fn);
  return add(graph, work_calling(call->fn, call->userData), dependencies, count, node);
}

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies, size_t count) {
  ENTER(0);
  struct graph *graph;
  TRY(find_place(handle, dependencies, count, &graph));
  return add(graph, work_new(NULL, NULL, 0), dependencies, count, node);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies, size_t count,
                                  CUgraph child_handle) {
  ENTER(0);
  struct graph *graph, *original;
  TRY(find_place(handle, dependencies, count, &graph));
  FIND(original, GRAPH, child_handle);
  REQUIRE(original != graph);
  TRY(graph_check_clonable(original));
  struct work *work = work_new(NULL, NULL, 0);
  work->type = CU_GRAPH_NODE_TYPE_GRAPH;
  TRY(add(graph, work, dependencies, count, node));
  node_at(*node)->child = graph_clone(original);
  return CUDA_SUCCESS;
}

/* Only kernels have ports, and the programmatic port goes with the programmatic type. */
static CUresult check_edge(const struct node *from, const struct node *to, struct edge_data data) {
  REQUIRE(from != to && data.to_port == 0 && IS_ZERO(data.reserved));
  REQUIRE(data.from_port <= PORT_LAUNCH_ORDER && data.type <= EDGE_PROGRAMMATIC);
  REQUIRE(data.from_port != PORT_PROGRAMMATIC || data.type == EDGE_PROGRAMMATIC);
  REQUIRE(IS_ZERO(data) || from->work->type == CU_GRAPH_NODE_TYPE_KERNEL);
  REQUIRE(data.type != EDGE_PROGRAMMATIC || to->work->type == CU_GRAPH_NODE_TYPE_KERNEL);
  for (size_t i = 0; i < to->edge_count; i++) REQUIRE(to->edges[i].from != from);
  return CUDA_SUCCESS;
}

static CUresult add_edges(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to, const struct edge_data *data,
                          size_t count) {
  const struct graph *graph;
  FIND(graph, GRAPH, handle);
  REQUIRE(count == 0 || (from && to));
  for (size_t i = 0; i < count; i++) {
    struct node *first, *second;
    const struct edge_data edge = data ? data[i] : (struct edge_data){0};
    TRY(graph_find_node(graph, from[i], &first));
    TRY(graph_find_node(graph, to[i], &second));
    TRY(check_edge(first, second, edge));
    node_follow(second, first, edge);
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphAddDependencies(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to, size_t count) {
  ENTER(0);
  return add_edges(handle, from, to, NULL, count);
}

#if CUDA_VERSION >= 12030
CUresult cuGraphAddDependencies_v2(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *data, size_t count) {
  ENTER(0);
  return add_edges(handle, from, to, (const struct edge_data *)data, count);
}
#endif
