/* Executable graphs. A launch runs one node at a time, in an order that is as far from the order of creation as the
 * edges allow. Later launches vary it. So a graph that lacks an edge gives wrong results. */
#include "driver.h"

struct executable {
  struct object object;
  struct graph *graph; /* a clone, which unfinished launches hold too */
  unsigned launches;
};

/* With no seed, always the node that was made first. */
static size_t choose_last_to_run(struct node *const *candidates, size_t count, unsigned *seed) {
  if (seed && rand_r(seed) % 3 == 0) return (size_t)rand_r(seed) % count;
  size_t earliest = 0;
  for (size_t i = 1; i < count; i++)
    if (candidates[i]->index < candidates[earliest]->index) earliest = i;
  return earliest;
}

/* Fills the order from its end, with nodes whose followers all have a place. Gives NULL if the edges form a cycle. */
static struct node **choose_order(const struct graph *graph, unsigned *seed) {
  size_t unplaced = graph->node_count, candidate_count = 0;
  struct node **order = (struct node **)checked(calloc(unplaced + 1, sizeof(void *)));
  struct node **candidates = (struct node **)checked(calloc(unplaced + 1, sizeof(void *)));
  size_t *placed_followers = checked(calloc(unplaced + 1, sizeof(size_t)));
  for (size_t i = 0; i < graph->node_count; i++)
    if (!graph->nodes[i]->follower_count) candidates[candidate_count++] = graph->nodes[i];
  while (candidate_count) {
    const size_t chosen = choose_last_to_run(candidates, candidate_count, seed);
    const struct node *node = order[--unplaced] = candidates[chosen];
    candidates[chosen] = candidates[--candidate_count];
    for (size_t i = 0; i < node->edge_count; i++) {
      struct node *from = node->edges[i].from;
      if (++placed_followers[from->index] == from->follower_count) candidates[candidate_count++] = from;
    }
  }
  free(placed_followers);
  free((void *)candidates);
  if (!unplaced) return order;
  free((void *)order);
  return NULL;
}

static bool has_cycle(const struct graph *graph) {
  struct node **order = choose_order(graph, NULL);
  bool found = !order;
  free((void *)order);
  for (size_t i = 0; i < graph->node_count && !found; i++)
    found = graph->nodes[i]->child && has_cycle(graph->nodes[i]->child);
  return found;
}

static void executable_free(struct object *object) { object_release(&((struct executable *)object)->graph->object); }

CUresult cuGraphInstantiateWithFlags(CUgraphExec *handle, CUgraph original, unsigned long long flags) {
  ENTER(NEEDS_CONTEXT | UNSAFE);
  (void)flags;
  const struct graph *graph;
  FIND(graph, GRAPH, original);
  REQUIRE(!has_cycle(graph));
  struct executable *executable = object_new(sizeof *executable, context_current());
  executable->object.on_free = executable_free;
  executable->graph = graph_clone(graph);
  *handle = object_publish(&executable->object, CUDA_DOUBLE_GRAPH_EXEC);
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
  ENTER(NEVER_FAILS | UNSAFE);
  struct object *executable;
  FIND(executable, GRAPH_EXEC, handle);
  object_destroy(executable);
  return CUDA_SUCCESS;
}

struct launch {
  struct stream *stream;
  struct graph *root;
  unsigned *seed;
  bool blocks;
};

static CUresult submit_copy_of(const struct work *original, struct launch *launch) {
  launch->blocks |= original->blocks;
  if (original->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) ((struct memory *)original->uses[0])->unmapped = false;
  for (size_t i = 0; i < original->use_count; i++)
    if (original->uses[i]->destroyed)
      return violation(CUDA_ERROR_ILLEGAL_ADDRESS, "the graph uses memory or a module that is gone");
  struct work *work = work_new(original->run, NULL, 0);
  work->data = original->data;
  work->borrows_data = true;
  for (size_t i = 0; i < original->use_count; i++) work_use(work, original->uses[i]);
  work_use(work, &launch->root->object);
  return stream_submit(launch->stream, work);
}

static CUresult submit_nodes(const struct graph *graph, struct launch *launch) {
  struct node **order = choose_order(graph, launch->seed);
  CUresult result = CUDA_SUCCESS;
  for (size_t i = 0; i < graph->node_count && !result; i++)
    result = order[i]->child ? submit_nodes(order[i]->child, launch) : submit_copy_of(order[i]->work, launch);
  free((void *)order);
  return result;
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream_handle) {
  ENTER(0);
  struct executable *executable;
  struct stream *stream;
  FIND(executable, GRAPH_EXEC, handle);
  TRY(stream_find_current(stream_handle, &stream));
  if (stream->capture) return capture_invalidate(stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  unsigned seed = executable->launches++;
  struct launch launch = {stream, executable->graph, seed ? &seed : NULL, false};
  TRY(submit_nodes(executable->graph, &launch));
  return launch.blocks ? stream_drain(stream) : CUDA_SUCCESS;
}
