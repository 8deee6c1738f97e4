/* A buffer is some bytes of a storage. Where memory is a handle, a slice is a handle to just those: a sub-buffer. */
#ifndef CORE_MEMORY_BUFFER_H
#define CORE_MEMORY_BUFFER_H

#include "core/memory/allocation.h"

struct slice {
  struct slice *next;
  const struct replica *replica;
  void *native;
  const struct backend *backend; /* the replica may be gone when the slice goes */
  struct slice *stacked;         /* the storage's slice that this one of a buffer stands for, or NULL */
  size_t offset, size;
  atomic_size_t buffer_count; /* of a storage's */
};

struct interop_buffer {
  struct lifetime lifetime; /* backlogs hold it, and the storage stays until their work has finished */
  struct storage *storage;
  struct scope *scope;
  bool allows[INTEROP_ON_HOST]; /* whether a command may declare that access */
  bool is_view, is_in_region;
  size_t offset, size, element_size;
  _Atomic(struct slice *) slices; /* of whole replicas */
  struct mapping *mappings;       /* api/map.c, under the storage's lock */
  char *name;                     /* a view's own; memory/name.c */
};

/* A region's scope serves its commands only while some buffer of it is live. */
static inline struct scope *buffer_live_scope(const interop_buffer *buffer) {
  return !buffer->is_in_region || atomic_load(&buffer->scope->live_buffers) > 0 ? buffer->scope : NULL;
}

/* Drops a weak reference. Runs no user code. */
void buffer_drop(interop_buffer *buffer);

/* A callback may take a reference to a buffer that it declared, even if the last one has gone since. */
static inline void buffer_retain(interop_buffer *buffer) {
  if (atomic_fetch_add(&buffer->lifetime.strong, 1) > 0) return;
  count_up(&buffer->lifetime.weak);
  count_up(&buffer->storage->lifetime.strong);
  if (buffer->is_in_region) count_up(&buffer->scope->live_buffers);
}

/* Whether a slice of a replica with that base can start where the buffer does. */
interop_status buffer_check_alignment(const interop_buffer *buffer, const struct place *place, size_t base);
/* Made once, and kept at least as long as the buffer, or the window that it is in. */
interop_status buffer_get_slice(interop_buffer *buffer, struct replica *replica, void **slice);

/* Destroys slices from the top, down to the first that a buffer has. At a storage's or window's end that is all. */
void slice_stack_trim(struct slice_stack *stack);

/* As a number, since an empty buffer's memory is NULL. */
static inline void *buffer_address(const interop_buffer *buffer, const struct replica *replica) {
  return (void *)(replica->origin + buffer->offset);
}

static inline void *buffer_host_address(const interop_buffer *buffer, const struct replica *replica) {
  return replica->memory.host ? (char *)replica->memory.host + (buffer->offset - replica->base) : NULL;
}

/* What a kernel takes for the buffer: an address, or a handle that starts where the buffer does. */
static inline interop_status buffer_get_argument(interop_buffer *buffer, struct replica *replica, void **argument) {
  if (LIKELY(!(buffer->offset & replica->slice_mask))) {
    *argument = buffer_address(buffer, replica);
    return INTEROP_OK;
  }
  const struct slice *newest = atomic_load_explicit(&buffer->slices, memory_order_acquire);
  if (UNLIKELY(!newest || newest->replica != replica)) return buffer_get_slice(buffer, replica, argument);
  *argument = newest->native;
  return INTEROP_OK;
}

#endif
