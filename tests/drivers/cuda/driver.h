/* What the parts of the double share. */
#ifndef DRIVER_H
#define DRIVER_H

#include "cuda_double.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(hidden)

enum { DEVICE_LIMIT = 2, MAX_BLOCK_SIZE = 1024, DEFAULT_SHARED_SIZE = 48 << 10 };

/* Guards everything in the double. Dropped only to wait, to run a stream's work and to load an image. */
extern pthread_mutex_t driver_lock;

/* entry.c: what every call goes through. */

enum call_flags {
  BEFORE_INIT = 1,
  NEVER_FAILS = 2,   /* left out when failing the nth call of any name */
  NEEDS_CONTEXT = 4, /* some context must be current */
  UNSAFE = 8         /* "potentially unsafe" during capture, so the thread's capture mode decides */
};
struct call_site {
  const char *function;
  char name[48];
  size_t count;
  struct call_site *next;
};
extern _Thread_local bool on_driver_thread;
CUresult call_begin(struct call_site *site, unsigned flags);
void call_end(const CUresult *unused);
__attribute__((format(printf, 2, 3))) CUresult violation(CUresult error, const char *format, ...);
size_t count_calls(const char *name);
void fail_call(const char *name, size_t nth, CUresult error);
const char *failed_call(void);
void hide_symbol(const char *name);

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    const CUresult tried = (call);                                                                                     \
    if (tried) return tried;                                                                                           \
  } while (0)
#define REQUIRE(condition) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE)
/* For reserved fields, and the like. */
#define IS_ZERO(field) (memcmp(&(field), (const char[sizeof(field)]){0}, sizeof(field)) == 0)
#define APPEND(array, count, item)                                                                                     \
  do {                                                                                                                 \
    (array) = checked(realloc((void *)(array), ((count) + 1) * sizeof *(array)));                                      \
    (array)[(count)++] = (item);                                                                                       \
  } while (0)
/* Holds the lock until the function returns. */
#define ENTER(flags)                                                                                                   \
  static struct call_site site = {.function = __func__};                                                               \
  __attribute__((cleanup(call_end))) const CUresult entered = call_begin(&site, flags);                                \
  if (entered) return entered
#define LOCK_SCOPE() __attribute__((cleanup(call_end), unused)) const CUresult locked = pthread_mutex_lock(&driver_lock)

struct tally {
  size_t live[CUDA_DOUBLE_KINDS], abandoned, legacy_stream_uses, timed_event_records, early_launches, violations;
  bool tolerant, initialized, spoils_captures, unloading_waits;
};
extern struct tally tally;

/* object.c: handles are never reused, so a stale one is always noticed. */

struct object {
  enum cuda_double_kind kind;
  uintptr_t handle; /* for memory, its address */
  size_t extent;    /* for memory, its size; otherwise 1 */
  size_t references;
  size_t pending; /* unfinished work that uses it */
  bool destroyed, unready;
  struct context *context; /* NULL if it outlives contexts */
  void (*on_destroy)(struct object *);
  void (*on_free)(struct object *);
  struct object *previous, *next;
};
extern struct object *live_objects;
void *checked(void *allocation);
/* Starts with one reference, which object_destroy drops if it is published. */
void *object_new(size_t size, struct context *context);
void *object_publish(struct object *object, enum cuda_double_kind kind);
void *object_lookup(enum cuda_double_kind kind, uintptr_t handle, size_t extent);
void *object_find(enum cuda_double_kind kind, uintptr_t handle);
void object_destroy(struct object *object);
CUresult object_destroy_idle(struct object *object);
void *object_retain(struct object *object);
void object_release(struct object *object);

static inline void *as_pointer(uintptr_t address) { return (void *)address; }
#define FIND(variable, kind, handle)                                                                                   \
  if (!((variable) = object_find(CUDA_DOUBLE_##kind, (uintptr_t)(handle)))) return CUDA_ERROR_INVALID_HANDLE

/* device.c and context.c */

struct machine {
  int driver_version, device_count;
  bool peer_access;
  size_t memory_size, memory_used[DEVICE_LIMIT];
  int attributes[CU_DEVICE_ATTRIBUTE_MAX];
};
extern struct machine machine;
CUresult device_check(CUdevice device);
CUresult device_take_memory(CUdevice device, size_t size);

struct context {
  struct object object;
  CUdevice device;
  bool primary, active;
  size_t retains;
  unsigned long long id;  /* new each time that it starts */
  struct context *parent; /* of a green context, the primary one */
  bool has_callback_thread;
  pthread_t callback_thread;
  CUresult fault; /* sticks once a kernel has trapped */
  struct stream *legacy;
  uintptr_t peers[8];
  size_t peer_count;
};
struct context *context_new(CUdevice device);
void context_close_legacy(struct context *context);
/* For a green context, this gives its primary one and the next gives itself. */
struct context *context_current(void);
struct context *context_current_green(void);
CUresult context_require_any(void);
CUresult context_require(const struct context *context);
bool context_reaches(const struct context *context, const struct context *owner);
size_t primary_retains(CUdevice device);

/* work.c and stream.c */

/* What the next captured node will follow. */
struct node_set {
  CUgraphNode *handles;
  size_t count;
};
struct work {
  struct object object;
  struct work *next, *after;
  CUresult (*run)(void *data);       /* without the lock */
  void (*retire)(struct work *work); /* with it, once its uses have ended */
  void *data;
  bool borrows_data, done;
  bool blocks;       /* whoever submits it waits for it */
  bool starts_early; /* a launch with programmatic stream serialization */
  CUgraphNodeType type;
  double finished_ms;
  struct object **uses;
  size_t use_count;
};
struct stream {
  struct object object;
  struct work *head, *tail;
  pthread_cond_t has_work;
  bool has_thread;
  bool calls_back; /* its thread is the context's `callback_thread` */
  pthread_t thread;
  unsigned flags;
  int priority;
  unsigned long long id;
  uintptr_t green; /* the handle of its green context, or 0 */
  struct capture *capture;
  struct node_set dependencies;
  struct stream *next_open;
};
extern struct stream *open_streams;
/* `data` is copied. */
struct work *work_new(CUresult (*run)(void *data), const void *data, size_t size);
struct work *work_calling(CUhostFn function, void *argument);
void work_use(struct work *work, struct object *object);
void work_wait(struct work *work);
void work_finish(struct work *work);
void work_join_callback_thread(struct context *context);
/* Both take over the caller's reference. Pushing ignores capture and the legacy stream. */
void stream_push(struct stream *stream, struct work *work);
CUresult stream_submit(struct stream *stream, struct work *work);
void stream_push_wait(struct stream *stream, struct work *after);
struct stream *stream_new(struct context *context, unsigned flags);
void stream_close(struct object *stream);
CUresult stream_find(CUstream handle, struct stream **stream);
/* The same, for commands, which need the stream's context to be current. */
CUresult stream_find_current(CUstream handle, struct stream **stream);
CUresult stream_drain(struct stream *stream);
void context_drain(struct context *context);

/* capture.c and graph.c */

/* CUgraphEdgeData and its constants, which the oldest headers lack. */
enum { PORT_PROGRAMMATIC = 1, PORT_LAUNCH_ORDER = 2, EDGE_PROGRAMMATIC = 1, LOSSY_QUERY = 402 };
struct edge_data {
  unsigned char from_port, to_port, type, reserved[5];
};
struct edge {
  struct node *from;
  struct edge_data data;
};
struct node {
  struct object object;
  size_t index; /* in its graph */
  struct work *work;
  struct graph *child;
  struct edge *edges; /* from the nodes that it follows */
  size_t edge_count, follower_count;
  bool must_join; /* its capture may end only behind it */
};
struct graph {
  struct object object;
  struct node **nodes; /* in the order of their creation */
  struct user_object **user_objects;
  size_t node_count, user_object_count;
  bool is_lent; /* by a capture that is still open, or by its parent's node */
};
struct capture {
  struct object object;
  struct graph *graph;
  struct stream *origin; /* NULL once it has ended */
  CUstreamCaptureMode mode;
  pthread_t thread;
  cuuint64_t id;
  bool invalidated;
};
CUresult capture_invalidate(struct capture *capture, CUresult error);
CUresult capture_check_unsafe_call(void);
CUresult capture_check_context(const struct context *context, bool blocking_only);
CUresult capture_add(struct stream *stream, struct work *work);
void capture_leave(struct stream *stream);
void node_set_add(struct node_set *set, const CUgraphNode *handles, size_t count);
void node_set_clear(struct node_set *set);
struct graph *graph_new(void);
struct graph *graph_clone(const struct graph *original);
CUresult graph_check_clonable(const struct graph *graph);
/* These two publish the object on first use. */
CUgraph graph_handle(struct graph *graph);
CUgraphNode node_handle(struct node *node);
CUresult graph_find_node(const struct graph *graph, CUgraphNode handle, struct node **node);
/* Takes over the caller's reference to `work`. */
struct node *graph_add(struct graph *graph, struct work *work);
void node_follow(struct node *node, struct node *from, struct edge_data data);

/* For a handle that has been checked. */
static inline struct node *node_at(CUgraphNode handle) {
  return object_lookup(CUDA_DOUBLE_GRAPH_NODE, (uintptr_t)handle, 1);
}

/* module.c and transfer.c: commands, for a stream or a graph. */

struct fill {
  uintptr_t to;
  size_t pitch, element_size, width, height;
  uint32_t value;
};
CUresult launch_new(const struct context *context, const CUlaunchConfig *config, CUfunction handle, void **values,
                    void **extra, struct work **work);
CUresult box_new(const CUDA_MEMCPY3D *box, struct work **work);
CUresult copy_new(uintptr_t to, uintptr_t from, size_t size, unsigned flags, struct work **work);
CUresult fill_new(const struct context *context, struct fill fill, struct work **work);

/* memory.c */

enum memory_sort { SORT_DEVICE, SORT_MANAGED, SORT_PINNED, SORT_REGISTERED, SORT_POOLED, SORT_MAPPED, SORT_IMPORTED };
struct memory {
  struct object object;
  enum memory_sort sort;
  CUdevice device;
  struct pool *pool;
  struct object *physical;   /* what a mapping or an import maps */
  struct object *module;     /* of a __constant__ or __device__ variable */
  bool access[DEVICE_LIMIT]; /* of a mapping */
  bool charged;              /* against the device's memory */
  bool of_graph, unmapped;   /* allocated in a capture; and so unknown until that graph is launched */
};
struct pool {
  struct object object;
  CUdevice device;
  bool access[DEVICE_LIMIT];
  size_t cached, threshold;
};
/* A NULL address allocates. */
struct memory *memory_new(enum memory_sort sort, struct context *context, CUdevice device, void *address, size_t size);
struct memory *memory_at(uintptr_t address);
CUresult memory_find_start(uintptr_t address, unsigned sorts, struct memory **memory);
CUresult memory_find_range(uintptr_t address, size_t size, struct memory **memory);
CUresult memory_check_reach(const struct memory *memory, const struct context *context);
CUresult access_update(bool *access, const CUmemAccessDesc *descriptions, size_t count);

/* vulkan.c */

void vulkan_submit_signal(int descriptor);
void vulkan_finish_signal(int descriptor, uint64_t value);
void vulkan_signal(int descriptor, uint64_t value);
void vulkan_await(int descriptor, uint64_t value);
uint64_t vulkan_value(int descriptor);

#pragma GCC visibility pop

#endif
