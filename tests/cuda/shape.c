#include "shape.h"

enum { MOST_NODES = 256, MOST_EDGES = 4 * MOST_NODES };

struct layout {
  size_t node_count, edge_count;
  CUgraphNode nodes[MOST_NODES], from[MOST_EDGES], to[MOST_EDGES];
  uint64_t data[MOST_EDGES]; /* each a CUgraphEdgeData, which the oldest headers lack */
  bool leads_to[MOST_NODES][MOST_NODES];
};

/* The first version of cuGraphGetEdges refuses edges that carry data. */
static void read_layout(CUgraph graph, struct layout *layout) {
  CUresult (*get_edges)(CUgraph, CUgraphNode *, CUgraphNode *, void *, size_t *) = NULL;
  int version = 0;
  CU(cuDriverGetVersion(&version));
  if (version < 12030 || CUDA_VERSION < 12030) cr_skip_test("needs CUDA 12.3 to read a graph's edges");
  raw_find_symbol("libcuda.so.1", "cuGraphGetEdges_v2", (void *)&get_edges);
  *layout = (struct layout){.node_count = MOST_NODES, .edge_count = MOST_EDGES};
  CU(cuGraphGetNodes(graph, layout->nodes, &layout->node_count));
  CU(get_edges(graph, layout->from, layout->to, layout->data, &layout->edge_count));
  CHECK(layout->node_count < MOST_NODES && layout->edge_count < MOST_EDGES);
}

static size_t index_of(const struct layout *layout, CUgraphNode node) {
  size_t index = 0;
  while (index < layout->node_count && layout->nodes[index] != node) index++;
  CHECK(index < layout->node_count);
  return index;
}

static void find_paths(struct layout *layout) {
  for (size_t i = 0; i < layout->edge_count; i++)
    layout->leads_to[index_of(layout, layout->from[i])][index_of(layout, layout->to[i])] = true;
  for (size_t via = 0; via < layout->node_count; via++)
    for (size_t from = 0; from < layout->node_count; from++)
      for (size_t to = 0; layout->leads_to[from][via] && to < layout->node_count; to++)
        layout->leads_to[from][to] |= layout->leads_to[via][to];
}

static bool is_implied(const struct layout *layout, size_t edge) {
  const size_t from = index_of(layout, layout->from[edge]), to = index_of(layout, layout->to[edge]);
  for (size_t via = 0; via < layout->node_count; via++)
    if (layout->leads_to[from][via] && layout->leads_to[via][to]) return true;
  return false;
}

static bool is_work(CUgraphNode node) {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  CU(cuGraphNodeGetType(node, &type));
  return type != CU_GRAPH_NODE_TYPE_EMPTY;
}

struct shape shape_of(CUgraph graph) {
  static struct layout layout;
  read_layout(graph, &layout);
  find_paths(&layout);
  struct shape shape = {.edges = layout.edge_count};
  CU(cuGraphGetRootNodes(graph, NULL, &shape.roots));
  for (size_t i = 0; i < layout.edge_count; i++) {
    shape.early_edges += layout.data[i] != 0;
    shape.implied_edges += is_implied(&layout, i);
  }
  for (size_t from = 0; from < layout.node_count; from++) {
    if (!is_work(layout.nodes[from])) continue;
    shape.work++;
    for (size_t to = 0; to < layout.node_count; to++)
      shape.ordered_pairs += layout.leads_to[from][to] && is_work(layout.nodes[to]);
  }
  return shape;
}

struct shape shape_of_recording(interop_graph *graph) {
  CUgraph native = NULL;
  ASSERT_OK(interop_cuda_graph_get_native(graph, &native));
  return shape_of(native);
}
