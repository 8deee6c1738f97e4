/* Reading a graph's nodes and edges back. */
#include "driver.h"

/* CUDA 13's header gives these names to the second versions. */
#undef cuGraphGetEdges
#undef cuGraphNodeGetDependencies

/* The caller's arrays, any of which may be NULL. With none, the entries are only counted. */
struct listing {
  CUgraphNode *from, *to;
  struct edge_data *data;
  size_t *capacity, count;
  bool is_lossy;
};

static void list_add(struct listing *list, struct node *from, struct node *to, struct edge_data data) {
  if (list->from && list->count == *list->capacity) return;
  if (list->from) list->from[list->count] = node_handle(from);
  if (list->to) list->to[list->count] = node_handle(to);
  if (list->data) list->data[list->count] = data;
  list->is_lossy |= list->from && !list->data && !IS_ZERO(data);
  list->count++;
}

static CUresult list_end(const struct listing *list) {
  for (size_t i = list->count; list->from && i < *list->capacity; i++) {
    list->from[i] = NULL;
    if (list->to) list->to[i] = NULL;
  }
  *list->capacity = list->count;
  return list->is_lossy ? (CUresult)LOSSY_QUERY : CUDA_SUCCESS;
}

static CUresult list_nodes(CUgraph handle, bool only_roots, struct listing list) {
  const struct graph *graph;
  FIND(graph, GRAPH, handle);
  REQUIRE(list.capacity);
  for (size_t i = 0; i < graph->node_count; i++)
    if (!only_roots || !graph->nodes[i]->edge_count) list_add(&list, graph->nodes[i], NULL, (struct edge_data){0});
  return list_end(&list);
}

CUresult cuGraphGetNodes(CUgraph handle, CUgraphNode *nodes, size_t *count) {
  ENTER(0);
  return list_nodes(handle, false, (struct listing){.from = nodes, .capacity = count});
}

CUresult cuGraphGetRootNodes(CUgraph handle, CUgraphNode *nodes, size_t *count) {
  ENTER(0);
  return list_nodes(handle, true, (struct listing){.from = nodes, .capacity = count});
}

static void list_edges_into(struct listing *list, struct node *node) {
  for (size_t i = 0; i < node->edge_count; i++) list_add(list, node->edges[i].from, node, node->edges[i].data);
}

static CUresult list_edges(CUgraph handle, struct listing list) {
  const struct graph *graph;
  FIND(graph, GRAPH, handle);
  REQUIRE(list.capacity && !list.from == !list.to && (list.from || !list.data));
  for (size_t i = 0; i < graph->node_count; i++) list_edges_into(&list, graph->nodes[i]);
  return list_end(&list);
}

static CUresult list_dependencies(CUgraphNode handle, struct listing list) {
  struct node *node;
  FIND(node, GRAPH_NODE, handle);
  REQUIRE(list.capacity && (list.from || !list.data));
  list_edges_into(&list, node);
  return list_end(&list);
}

CUresult cuGraphGetEdges(CUgraph handle, CUgraphNode *from, CUgraphNode *to, size_t *count) {
  ENTER(0);
  return list_edges(handle, (struct listing){.from = from, .to = to, .capacity = count});
}

CUresult cuGraphNodeGetDependencies(CUgraphNode handle, CUgraphNode *nodes, size_t *count) {
  ENTER(0);
  return list_dependencies(handle, (struct listing){.from = nodes, .capacity = count});
}

#if CUDA_VERSION >= 12030
CUresult cuGraphGetEdges_v2(CUgraph handle, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *data, size_t *count) {
  ENTER(0);
  return list_edges(handle, (struct listing){.from = from, .to = to, .data = (void *)data, .capacity = count});
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode handle, CUgraphNode *nodes, CUgraphEdgeData *data, size_t *count) {
  ENTER(0);
  return list_dependencies(handle, (struct listing){.from = nodes, .data = (void *)data, .capacity = count});
}
#endif

CUresult cuGraphNodeGetType(CUgraphNode handle, CUgraphNodeType *type) {
  ENTER(0);
  const struct node *node;
  FIND(node, GRAPH_NODE, handle);
  *type = node->work->type;
  return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode handle, CUgraph *graph) {
  ENTER(0);
  const struct node *node;
  FIND(node, GRAPH_NODE, handle);
  REQUIRE(node->child);
  node->child->is_lent = true;
  *graph = graph_handle(node->child);
  return CUDA_SUCCESS;
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode handle, CUDA_MEM_ALLOC_NODE_PARAMS *allocation) {
  ENTER(0);
  const struct node *node;
  FIND(node, GRAPH_NODE, handle);
  REQUIRE(node->work->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC);
  const struct memory *memory = (struct memory *)node->work->uses[0];
  *allocation = (CUDA_MEM_ALLOC_NODE_PARAMS){.poolProps.location = {CU_MEM_LOCATION_TYPE_DEVICE, memory->device},
                                             .bytesize = memory->object.extent,
                                             .dptr = memory->object.handle};
  return CUDA_SUCCESS;
}
