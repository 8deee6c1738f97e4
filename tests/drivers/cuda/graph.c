/* Graphs, and the user objects that they hold. A clone shares the work of its nodes, which never changes. */
#include "driver.h"

struct user_object {
  struct object object;
  CUhostFn destroy;
  void *data;
  size_t count, caller_count;
};

static void user_object_end(struct work *work) { object_destroy(work->uses[0]); }

/* The destructor runs later, on a driver's thread, where it may make no driver call. The object is live till then. */
static void user_object_drop(struct user_object *user, size_t count) {
  static struct stream *destructors;
  user->count -= count;
  if (user->count) return;
  if (!destructors) destructors = stream_new(NULL, CU_STREAM_NON_BLOCKING);
  struct work *work = work_calling(user->destroy, user->data);
  work->retire = user_object_end;
  work_use(work, &user->object);
  stream_push(destructors, work);
}

static void hold_user_object(struct graph *graph, struct user_object *user) {
  APPEND(graph->user_objects, graph->user_object_count, user);
}

/* The nodes and children of a clone get handles only if somebody asks for them. */
static void discard(struct object *object) {
  if (object->handle)
    object_destroy(object);
  else
    object_release(object);
}

static void node_free(struct object *object) {
  struct node *node = (struct node *)object;
  struct work *work = node->work;
  if (work->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC && work->object.references == 1) object_destroy(work->uses[0]);
  object_release(&work->object);
  if (node->child) discard(&node->child->object);
  free(node->edges);
}

static void graph_free(struct object *object) {
  struct graph *graph = (struct graph *)object;
  for (size_t i = 0; i < graph->node_count; i++) discard(&graph->nodes[i]->object);
  for (size_t i = 0; i < graph->user_object_count; i++) user_object_drop(graph->user_objects[i], 1);
  free((void *)graph->nodes);
  free((void *)graph->user_objects);
}

struct graph *graph_new(void) {
  struct graph *graph = object_new(sizeof *graph, NULL);
  graph->object.on_free = graph_free;
  return graph;
}

CUgraph graph_handle(struct graph *graph) {
  return graph->object.handle ? as_pointer(graph->object.handle) : object_publish(&graph->object, CUDA_DOUBLE_GRAPH);
}

CUgraphNode node_handle(struct node *node) {
  return node->object.handle ? as_pointer(node->object.handle) : object_publish(&node->object, CUDA_DOUBLE_GRAPH_NODE);
}

CUresult graph_find_node(const struct graph *graph, CUgraphNode handle, struct node **node) {
  REQUIRE(handle);
  FIND(*node, GRAPH_NODE, handle);
  REQUIRE((*node)->index < graph->node_count && graph->nodes[(*node)->index] == *node);
  return CUDA_SUCCESS;
}

struct node *graph_add(struct graph *graph, struct work *work) {
  struct node *node = object_new(sizeof *node, NULL);
  node->object.on_free = node_free;
  node->work = work;
  node->index = graph->node_count;
  APPEND(graph->nodes, graph->node_count, node);
  return node;
}

void node_follow(struct node *node, struct node *from, struct edge_data data) {
  APPEND(node->edges, node->edge_count, ((struct edge){from, data}));
  from->follower_count++;
}

struct graph *graph_clone(const struct graph *original) {
  struct graph *clone = graph_new();
  for (size_t i = 0; i < original->node_count; i++) {
    const struct node *node = original->nodes[i];
    graph_add(clone, object_retain(&node->work->object))->child = node->child ? graph_clone(node->child) : NULL;
  }
  for (size_t i = 0; i < original->node_count; i++) {
    const struct node *node = original->nodes[i];
    for (size_t j = 0; j < node->edge_count; j++)
      node_follow(clone->nodes[i], clone->nodes[node->edges[j].from->index], node->edges[j].data);
  }
  for (size_t i = 0; i < original->user_object_count; i++) {
    original->user_objects[i]->count++;
    hold_user_object(clone, original->user_objects[i]);
  }
  return clone;
}

CUresult graph_check_clonable(const struct graph *graph) {
  for (size_t i = 0; i < graph->node_count; i++)
    if (graph->nodes[i]->work->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) return CUDA_ERROR_NOT_SUPPORTED;
  return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *handle, unsigned flags) {
  ENTER(0);
  REQUIRE(flags == 0);
  *handle = graph_handle(graph_new());
  return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph handle) {
  ENTER(0);
  const struct graph *graph;
  FIND(graph, GRAPH, handle);
  TRY(graph_check_clonable(graph));
  *clone = graph_handle(graph_clone(graph));
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph handle) {
  ENTER(NEVER_FAILS);
  struct graph *graph;
  FIND(graph, GRAPH, handle);
  if (graph->is_lent) return violation(CUDA_ERROR_INVALID_VALUE, "the graph belongs to a capture or to a node");
  object_destroy(&graph->object);
  return CUDA_SUCCESS;
}

CUresult cuUserObjectCreate(CUuserObject *handle, void *data, CUhostFn destroy, unsigned count, unsigned flags) {
  ENTER(0);
  REQUIRE(destroy && count && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  struct user_object *user = object_new(sizeof *user, NULL);
  user->destroy = destroy;
  user->data = data;
  user->count = user->caller_count = count;
  *handle = object_publish(&user->object, CUDA_DOUBLE_USER_OBJECT);
  return CUDA_SUCCESS;
}

static CUresult take_from_caller(struct user_object *user, unsigned count) {
  if (count > user->caller_count) return violation(CUDA_ERROR_INVALID_VALUE, "the caller has no such reference");
  user->caller_count -= count;
  return CUDA_SUCCESS;
}

CUresult cuUserObjectRelease(CUuserObject handle, unsigned count) {
  ENTER(NEVER_FAILS);
  struct user_object *user;
  FIND(user, USER_OBJECT, handle);
  TRY(take_from_caller(user, count));
  user_object_drop(user, count);
  return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph holder, CUuserObject handle, unsigned count, unsigned flags) {
  ENTER(0);
  struct graph *graph;
  struct user_object *user;
  FIND(graph, GRAPH, holder);
  FIND(user, USER_OBJECT, handle);
  REQUIRE(count);
  if (flags & CU_GRAPH_USER_OBJECT_MOVE)
    TRY(take_from_caller(user, count));
  else
    user->count += count;
  while (count--) hold_user_object(graph, user);
  return CUDA_SUCCESS;
}
