/* The whole contract between the core and a backend.
 *
 * The core validates arguments, orders queues and owns every struct here except markers. A backend makes driver calls.
 * An operation that fails records the error and leaves nothing to clean up. Destructors can't fail and record nothing.
 * No operation may leave the thread's current context changed, and only those that say so may wait for the device. */
#ifndef BACKEND_H
#define BACKEND_H

#include "base/backends.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/loss.h"

#include <interop/external.h>
#include <stdatomic.h>

struct backend;

enum { DEVICE_NAME_CAPACITY = 256 };

struct interop_platform {
  const struct backend *backend; /* set by the core */
  void *native;
  char name[DEVICE_NAME_CAPACITY];
};

struct interop_device {
  /* Set by discover. The core completes `info`: its strings, backend and index. */
  interop_platform *platform;
  void *native;
  void *state;
  interop_device_info info;
  char name[DEVICE_NAME_CAPACITY], pci_address[16];
  char vendor[DEVICE_NAME_CAPACITY], driver_version[DEVICE_NAME_CAPACITY];
  size_t max_group_count[3];           /* of a launch, in each dimension; SIZE_MAX where the driver has no limit */
  bool exports_memory, imports_memory; /* MEMORY_SHAREABLE, and memory_import */
  atomic_size_t sharing_unit;          /* shareable memory is a multiple of it; 0 until there is some */
  bool shares_host_memory;             /* as in `info`, but steers copies and placement; never set on CUDA */
  bool stacks_slices;                  /* an allocation's slices must be destroyed newest first */
  uint8_t address_kind;                /* of the memory that INTEROP_BUFFER_POINTER gets; 0 if there is none */
  bool confines_addresses;             /* that memory `is_confined` */

  interop_device *whole; /* the enumerated device that it is, or is a sub-device of */
  unsigned part_count;   /* of its sub-devices that have been named */
  char selector[32];
  _Atomic(interop_context *) default_context;
  size_t leaving_bytes; /* core/memory/room.c's */
};

/* One device of one context. A context is an array of these. */
struct place {
  const struct backend *backend;
  interop_device *device;
  interop_context *context;
  void *native; /* the native context; the same in every place where one spans several devices */
  void *state;
  uint64_t generation; /* tells apart native contexts that have had the same handle; 0 unless the backend sets it */
};

/* A native queue. The core serializes the calls on one stream, except stream_finish and stream_flush. */
struct stream {
  struct place *place;
  void *native;
  void *state;
  void *doubts;   /* the backend's, for stream_recover; starts as NULL */
  uint32_t flags; /* INTEROP_QUEUE_*, and the backend's own from STREAM_BACKEND_FLAG up */
  bool owned;
  bool waits_by_marker;           /* the backend sets it while stream_finish won't do */
  const _Atomic uint64_t *issued; /* the number of the queue's last command; the next one's is 2 more */
};
enum { STREAM_BACKEND_FLAG = 1 << 16 };

/* A native event. The backend allocates it, with one reference, and may make it the first member of its own struct. */
struct marker {
  atomic_size_t references;
  struct place *place;
  void *native;
  bool timed;     /* marker_elapsed can use it */
  bool host_only; /* it may need the host to finish, so no stream may wait for it */
};

enum memory_kind {
  MEMORY_DEVICE,
  MEMORY_PINNED,    /* INTEROP_BUFFER_PINNED_HOST */
  MEMORY_MANAGED,   /* INTEROP_BUFFER_MANAGED */
  MEMORY_SHAREABLE, /* device memory that memory_export takes */
  MEMORY_IMPORTED,  /* made by memory_import */
  MEMORY_STAGING    /* pinned, and used only through `host`, as the host side of transfers */
};

struct memory {
  struct place *place;
  size_t size; /* never 0 when a backend sees it */
  enum memory_kind kind;
  bool owned;
  bool stays_acquired; /* an import that needs no more memory_hand_over; the backend sets it atomically */
  bool stream_ordered; /* from the driver's pool, so memory_free can take a stream */
  bool is_confined;    /* to its device, even where `memory_spans_context` */
  uint8_t
      address_kind;   /* where `memory_is_handle`: 0, or the backend's number for memory that has an address instead */
  void *native;       /* an address, or a handle where `memory_is_handle` */
  void *host;         /* where the host can read and write it between commands, or NULL */
  uint64_t detail;    /* the backend's */
  const void *source; /* of imported memory: the `native` of what it maps */
  struct place *pinner; /* the core's: the place of another backend that has pinned `backing`, or NULL */
  void *backing;        /* the host memory that memory_allocate_on_host took */
};

/* An address kind also stands for a buffer in a launch, so it can't be an interop_arg_kind. */
enum { FIRST_ADDRESS_KIND = 16 };

static inline uint32_t memory_argument_kind(const struct memory *memory) {
  return memory->address_kind ? memory->address_kind : (uint32_t)INTEROP_ARG_BUFFER;
}

struct semaphore {
  struct place *place;
  void *native;
  bool is_timeline;
};

/* What shareable memory really takes. Sizes that give the same can stand in for each other. */
static inline size_t memory_shared_size(const struct memory *memory) {
  const size_t unit = atomic_load(&memory->place->device->sharing_unit);
  return unit ? (memory->size + unit - 1) / unit * unit : memory->size;
}

/* Some bytes of an allocation. */
struct span {
  const struct memory *memory;
  size_t offset;
};

/* The bytes from the start of one row to that of the next, and likewise for slices. */
struct pitches {
  size_t row, slice;
};

/* A copy of `slices` times `rows` runs of `width` bytes. */
struct box {
  size_t width, rows, slices;
  struct pitches to, from;
};

/* A write, a read or a copy. A side that is NULL is the user's plain memory at `host`. */
struct transfer {
  const struct memory *to, *from;
  const void *host;
  size_t size;
};

enum precision {
  PRECISION_USUAL, /* the compiler's own, except that portable code gives the host's answers */
  PRECISION_FUSED, /* -ffp-contract=fast */
  PRECISION_FAST   /* -ffast-math, which includes that */
};

struct source {
  interop_format format; /* text is clean and ends in a NUL, and portable text starts with the dialect */
  const void *code;      /* followed by a NUL in any format, and aligned for any type */
  size_t size;
  const char *options;       /* never NULL, and without those that `precision` stands for */
  const char *users_options; /* the same, less the folder of the library's own headers, whose name varies */
  enum precision precision;
  bool has_designators; /* portable text has an initializer such as {.x = 1}, which C++ has only had since C++20 */
  size_t added_lines, added_bytes; /* before the user's first; those bytes change whenever the library's headers do */
};

/* A program. natives[i] is its handle in places[i], or NULL if it wasn't built there. */
struct module {
  struct place *places;
  size_t place_count;
  void **natives;
  bool owned;
  char *log;                  /* from malloc, or NULL; the core frees it, also after a failed build */
  void *state;                /* the backend's; starts as NULL */
  atomic_bool may_be_running; /* at its end; only where `unloads_in_flight` */
};

struct parameter {
  uint32_t kinds;  /* bit 1 << kind is set for each interop_arg_kind that it takes */
  uint32_t size;   /* of a value; 0 if unknown */
  uint32_t offset; /* in the block, if the function has `packed_size` */
};
enum { PARAMETER_ANY = 1 << INTEROP_ARG_BUFFER | 1 << INTEROP_ARG_VALUE | 1 << INTEROP_ARG_LOCAL };

/* A kernel, with natives parallel to its module's. */
struct function {
  const struct module *module;
  char *name;
  void **natives;
  bool owned;
  void *state; /* the backend's; starts as NULL */

  /* Set by function_describe. */
  struct lock *handle_lock; /* guards arguments that are kept in the handle, among all its wrappers */
  bool described;           /* whether the next two are known */
  size_t parameter_count;
  struct parameter *parameters; /* from malloc; the core frees it */
  size_t max_group_size;
  size_t required_group[3]; /* zeros if any group will do */
  size_t static_local_size;
  size_t packed_size;      /* of its arguments, if the backend passes them as one block; else 0 */
  bool awaits_predecessor; /* its code waits for the kernel before it, so it may be started before that has ended */
};

/* Like interop_arg, but a buffer's `kind` is memory_argument_kind's, and its `data` is its address, or its handle or
 * slice; NULL for an empty buffer. */
struct launch {
  struct function *function;
  void *native; /* the function's handle for the stream's place */
  uint32_t dimensions;
  size_t global[3], group[3]; /* 1 past `dimensions`; no 0, except all of `group` where `chooses_groups` */
  size_t count;
  const interop_arg *args;
  size_t local_count;  /* of INTEROP_ARG_LOCAL arguments */
  bool is_empty;       /* it has no work-items, and so never reaches a backend */
  bool is_uncaptured;  /* the stream is known not to be in a capture */
  bool follows_launch; /* in a graph that is being made, it follows launches and nothing else */
};

enum { MOST_BRANCHES = 32 }; /* a GPU has no more channels to run them on */

/* The earlier commands that one must follow, by their numbers. */
struct graph_step {
  uint32_t count, after[MOST_BRANCHES];
};

/* Commands to make a graph of. `issue` gives one to the stream, which runs none; it may be asked for each again. */
struct recording {
  size_t count;
  const struct graph_step *steps; /* one more than the commands: the last follows them all */
  interop_status (*issue)(void *data, size_t number);
  void *data;
  bool has_branches;
  bool has_callbacks;
  bool may_capture; /* no other thread is waiting for the stream in the driver */
};

typedef int user_function(interop_queue *queue, void *closure);

struct backend {
  interop_backend id;
  bool memory_spans_context;   /* all devices of a context use one allocation */
  bool markers_cross_contexts; /* a stream can wait for a marker of any context */
  bool counts_references;      /* the driver keeps a handle alive while work or the library uses it */
  bool chooses_groups;         /* launch takes an all-zero group */
  bool local_is_implicit;      /* local arguments may come without parameters */
  bool has_pool;               /* the driver reuses freed memory, so the core needn't; needs memory_trim */
  bool unloads_in_flight;      /* module_destroy takes a module that `may_be_running` */
  bool memory_is_handle;       /* rather than an address; needs memory_slice and slice_destroy */

  /* Loads the driver and lists its devices, each platform's together, in memory that is never freed. Called once.
   * Creates no context. Having no device is an error. */
  interop_status (*discover)(interop_device **devices, size_t *count);

  /* Sets `native` and `state` of each place. If `native` is set already the context is adopted, and only
   * context_destroy's `owned` tells whether to destroy it. */
  interop_status (*context_create)(struct place *places, size_t count);
  void (*context_destroy)(struct place *places, size_t count, bool owned);
  /* Optional: runs user code with the stream's context current, and puts back what was current. Without a queue, only
   * the stream's place is set. With one, it gives a result other than 0 instead if the place is lost. */
  int (*context_run)(const struct stream *stream, user_function *run, interop_queue *queue, void *closure);
  /* Optional: whether other code has destroyed what the place holds. Then every operation that needs the place fails,
   * and destructors free what is left. Without `asks_driver`, it may go by what the backend has noticed. */
  bool (*place_is_lost)(const struct place *place, bool asks_driver);

  /* Streams run in order. stream_destroy doesn't wait for the device, nor use a stream that isn't owned. */
  interop_status (*stream_create)(struct stream *stream);
  void (*stream_destroy)(struct stream *stream);
  /* Optional, for DLPack's stream numbers: checks that the user's `native` can be the stream of a queue in `place`. */
  interop_status (*stream_describe)(struct stream *stream);
  /* Optional: starts the work that the driver is holding back. */
  interop_status (*stream_flush)(struct stream *stream);
  /* Optional, else a marker is used: waits for the stream's work. */
  interop_status (*stream_finish)(struct stream *stream);
  /* Optional: whether all its work is known to have finished. */
  bool (*stream_is_idle)(struct stream *stream);
  /* Optional: called before and after user code enqueues on the stream, for a driver that doesn't keep order itself. */
  interop_status (*stream_fence)(struct stream *stream);
  /* Optional: called after a wait by marker, so that the driver can free what the finished work used. */
  void (*stream_tidy)(struct stream *stream);
  /* The marker can be released as soon as this returns. If it fails later, so does every marker behind the wait, on
   * this stream and on those that wait for it. */
  interop_status (*stream_wait)(struct stream *stream, struct marker *marker);
  /* Optional, where a stream outlives such a failure: lets new markers succeed again, and adds what was lost to the
   * front of the list. */
  interop_status (*stream_recover)(struct stream *stream, struct loss **losses);

  /* A marker covers all earlier work, raw work too, finishes with no flush, and outlives its stream. `timed` is asked
   * only of a profiling stream. It may be destroyed unfinished. The rest are thread-safe. */
  interop_status (*marker_record)(struct stream *stream, bool timed, struct marker **marker);
  interop_status (*marker_query)(struct marker *marker, bool *finished);
  interop_status (*marker_wait)(struct marker *marker);
  interop_status (*marker_elapsed)(struct marker *start, struct marker *end, int64_t *nanoseconds);
  void (*marker_destroy)(struct marker *marker);
  /* Optional: records a marker again that nothing else refers to. */
  interop_status (*marker_renew)(struct stream *stream, struct marker *marker);

  /* The core sets place, size, kind and owned. With a stream, the backend may allocate in its order and set
   * `stream_ordered`; otherwise the memory is ready on return. Without a stream, memory_free is called only after the
   * last use, or where `counts_references` after the last use was issued. It is called for borrowed memory too. */
  interop_status (*memory_allocate)(struct memory *memory, struct stream *stream);
  void (*memory_free)(struct memory *memory, struct stream *stream);
  /* Checks that the user's address, with `size` bytes, or handle is memory for the stream, and fills in kind, native,
   * host and size. A handle has a size of its own. Where `counts_references`, memory_retain keeps a borrowed one alive.
   */
  interop_status (*memory_describe)(const struct stream *stream, const void *native, size_t size,
                                    struct memory *memory);
  void (*memory_retain)(void *native);
  /* Optional, where `memory_is_handle`: the same for an address. Nothing counts references to such memory. */
  interop_status (*address_describe)(const struct stream *stream, const void *address, size_t size,
                                     struct memory *memory);
  /* Gives the driver's pool back. */
  void (*memory_trim)(struct place *place);
  /* Where memory is a handle: makes one for a part of it, at a multiple of view_alignment. */
  interop_status (*memory_slice)(struct span span, size_t size, void **slice);
  void (*slice_destroy)(void *slice);
  /* Optional: sharing. An import that succeeds takes the descriptor over, and maps the whole allocation.
   * memory_hand_over brackets each use of imported memory.
   * memory_is_retained says whether anybody else may hold an import or a slice of one, once its work has finished. */
  interop_status (*memory_export)(const struct memory *memory, int *descriptor, size_t *exported_size);
  interop_status (*memory_import)(struct memory *memory, const interop_external_memory *external);
  interop_status (*memory_hand_over)(struct stream *stream, const struct memory *memory, bool acquire);
  bool (*memory_is_retained)(void *native);
  /* Optional, all or none. A signal starts with no flush. A semaphore is destroyed after its work has finished. */
  interop_status (*semaphore_import)(struct semaphore *semaphore, int descriptor);
  interop_status (*semaphore_enqueue)(struct stream *stream, const struct semaphore *semaphore, uint64_t value,
                                      bool signals);
  void (*semaphore_destroy)(struct semaphore *semaphore);
  /* Optional, both or neither, where `memory->host` is NULL: lets the host at some bytes, for INTEROP_READ,
   * INTEROP_WRITE or both, where writing alone must replace them all. Both calls wait for the stream. */
  interop_status (*memory_map)(struct stream *stream, struct span span, size_t size, uint32_t access, void **host);
  interop_status (*memory_unmap)(struct stream *stream, const struct memory *memory, void *host);
  /* Optional, for a device that `shares_host_memory`: like memory_allocate, but in whole pages, and sets `backing`. */
  interop_status (*memory_allocate_on_host)(struct memory *memory);
  /* Optional: whether the driver would have to stage these bytes of the user's itself, on one thread. */
  bool (*host_is_pageable)(const struct place *place, const void *host, size_t size);
  /* Optional: pins, or unpins, host memory that the library has allocated through another backend. */
  bool (*host_pin)(struct place *place, void *host, size_t size, bool pin);
  /* Optional: whether `copy` can take a source in `from` on a stream in `to`. */
  bool (*reaches_peer)(const struct place *from, const struct place *to);

  /* Commands only enqueue. Sizes aren't 0. A fill's pattern has any size up to INTEROP_MAX_PATTERN_SIZE that divides
   * `size`, at any offset, and is valid only during the call; so are a launch's values. A fill that takes several
   * driver calls sets `in_parts` first, as a failure may then leave it half done. */
  interop_status (*write)(struct stream *stream, struct span to, const void *from, size_t size);
  interop_status (*read)(struct stream *stream, void *to, struct span from, size_t size);
  interop_status (*copy)(struct stream *stream, struct span to, struct span from, size_t size);
  /* The box has at least two rows, and no number over 2^30. If it has several slices, each side's slice pitch is a
   * multiple of its row pitch. The two sides share no bytes. */
  interop_status (*copy_box)(struct stream *stream, struct span to, struct span from, const struct box *box);
  interop_status (*fill)(struct stream *stream, struct span to, size_t size, const void *pattern, size_t pattern_size,
                         bool *in_parts);
  interop_status (*launch)(struct stream *stream, const struct launch *launch);
  /* Optional: refuses now what `launch` would refuse later. */
  interop_status (*launch_check)(const struct place *place, const struct launch *launch);
  /* Optional: whether the transfer would block the caller. */
  bool (*transfer_blocks)(const struct stream *stream, const struct transfer *transfer);

  /* module_build fills `natives` and `log`. module_destroy and function_destroy are called for borrowed ones too. */
  interop_status (*module_build)(struct module *module, const struct source *source);
  void (*module_destroy)(struct module *module);
  /* The code in places[index], which has a handle, as INTEROP_FORMAT_NATIVE takes it. `bytes` is from malloc. */
  interop_status (*module_get_binary)(const struct module *module, size_t index, void **bytes, size_t *size);
  /* Optional, where the compiler needs no driver: builds text and drops the result. `discover` may not have run. */
  interop_status (*source_check)(const struct source *source);
  interop_status (*function_create)(struct function *function, const char *name);
  interop_status (*function_describe)(struct function *function);
  void (*function_destroy)(struct function *function); /* NULL where a function is only a name in its module */

  /* Optional, all or none: stream capture. graph_record leaves `graph` NULL where a list must do.
   * capture_hold has `release(data)` called, on a driver's thread, when the graph being captured is gone, or
   * at once if it fails. place_finish waits for all work of the place. */
  bool (*stream_is_capturing)(const struct stream *stream);
  interop_status (*capture_hold)(struct stream *stream, void (*release)(void *data), void *data);
  interop_status (*place_finish)(struct place *place);
  interop_status (*graph_record)(struct stream *stream, const struct recording *recording, void **graph);
  interop_status (*graph_launch)(struct stream *stream, void *graph);
  interop_status (*graph_add_to_capture)(struct stream *stream, void *graph);
  void (*graph_destroy)(struct place *place, void *graph);
};

/* The backend, or NULL if it wasn't built. */
const struct backend *registry_find(interop_backend id);

__attribute__((cold)) static inline interop_status place_refuse_lost(const struct place *place) {
  return FAIL_NATIVE(INTEROP_ERROR_INVALID_STATE, place->backend->id, 0,
                     "the native context of %s has been reset, and an object from before that can only be released",
                     place->device->selector);
}

__attribute__((cold)) static inline interop_status place_refuse_addresses(const struct place *place) {
  return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, place->backend->id, 0,
                     "the driver of %s has neither SVM nor USM, so its memory has no addresses",
                     place->device->selector);
}

static inline struct marker *marker_retain(struct marker *marker) {
  atomic_fetch_add_explicit(&marker->references, 1, memory_order_relaxed);
  return marker;
}

static inline void marker_release(struct marker *marker) {
  if (marker && atomic_fetch_sub_explicit(&marker->references, 1, memory_order_acq_rel) == 1)
    marker->place->backend->marker_destroy(marker);
}

/* After stream_wait has refused the marker: whether that is because its work has failed. */
static inline bool marker_has_failed(struct marker *marker) {
  const struct backend *backend = marker->place->backend;
  bool finished;
  error_mute();
  const bool has_failed = backend->stream_recover && backend->marker_query(marker, &finished) != INTEROP_OK;
  error_unmute();
  return has_failed;
}

#endif
