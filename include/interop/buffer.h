/** @file
 *  Buffers: memory that follows its users from queue to queue and backend to backend. */
#ifndef INTEROP_BUFFER_H
#define INTEROP_BUFFER_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

#define INTEROP_MAX_NAME_LENGTH 127u /**< The most bytes in a buffer's name. */

/** The flags of interop_buffer_create(). Give at most one. */
enum interop_buffer_flags {
  INTEROP_BUFFER_PINNED_HOST = 1, /**< Page-locked host memory that the device reaches directly. */
  INTEROP_BUFFER_MANAGED = 2,     /**< Memory that the driver moves between host and device on demand. */
  INTEROP_BUFFER_SHAREABLE = 4,   /**< CUDA and OpenCL on one GPU use it with no copy. Elsewhere it is ordinary. */
  INTEROP_BUFFER_POINTER = 8 /**< On OpenCL it has an address, not a cl_mem. Elsewhere it is ordinary. Since 1.1. */
};

/** Allocates `count` elements on the queue's device, with undefined contents. `count` may be 0.
 *  Any queue of any backend can use the buffer, and it may outlive `queue`. */
interop_status interop_buffer_create(interop_queue *queue, size_t count, size_t element_size, uint32_t flags,
                                     interop_buffer **buffer);

/** Wraps host memory. `access` says what commands may do with it; with INTEROP_DISCARD it starts out undefined.
 *
 *  Leave the memory alone, outside host tasks and maps, until the last release of the buffer and its parts. That
 *  release waits for the buffer's commands and leaves the newest contents in `data`. */
interop_status interop_buffer_make_from_host(const void *data, size_t count, size_t element_size, uint32_t access,
                                             interop_buffer **buffer);

/** Makes a buffer of `size` bytes of `buffer`, from byte `offset`. It shares the memory and keeps it alive, and is
 *  ordered as its parent is. It keeps the element size if it spans whole elements, and otherwise holds plain bytes. */
interop_status interop_buffer_view(interop_buffer *buffer, size_t offset, size_t size, interop_buffer **view);

/** Like interop_buffer_view(), but ordered, moved and allocated by its own bytes, so that commands on disjoint regions
 *  run side by side. Commands must touch nothing outside it. A view of a region counts as that region.
 *
 *  Away from the buffer's home it takes memory only for itself. Its last release doesn't wait for that: once its
 *  commands have finished, what they wrote is sent home and the memory is freed. */
interop_status interop_buffer_region(interop_buffer *buffer, size_t offset, size_t size, interop_buffer **region);

/** Waits for the commands that conflict with `access`, and gives the newest contents on the host until the unmap.
 *  For wrapped host memory that is the array itself. A map holds the buffer, and a view is mapped as its whole parent.
 *
 *  Maps that only read may overlap each other, and commands that only read. Any other command or map on those bytes,
 *  and a map in a callback, get INTEROP_ERROR_INVALID_STATE. */
interop_status interop_buffer_map(interop_buffer *buffer, uint32_t access, void **data);

/** Ends one map. `buffer` and `data` are those of interop_buffer_map(). What was written moves when a command needs it.
 *  Returns INTEROP_ERROR_INVALID_STATE if the buffer isn't mapped. */
interop_status interop_buffer_unmap(interop_buffer *buffer, void *data);

/** Gives the buffer a name for the trace and for error messages. It is copied; NULL or "" takes it away. A view with
 *  no name shows that of the region that it is in, and a view or region otherwise that of the whole buffer. */
interop_status interop_buffer_set_name(interop_buffer *buffer, const char *name);

/** Adds a reference and returns `buffer`. Accepts NULL. */
interop_buffer *interop_buffer_retain(interop_buffer *buffer);

/** Drops a reference. Accepts NULL. Commands already submitted are unaffected.
 *
 *  Memory the library owns is freed after its last use, with no wait unless that ends a context. The last release of
 *  borrowed, exported or imported memory waits for its commands to reach the driver and for migrated contents to come
 *  home, and orders the queue it was wrapped on after its uses on other queues. If the contents can't come home, that
 *  fails the queue that last wrote them. */
void interop_buffer_release(interop_buffer *buffer);

/** The buffer's size in bytes; 0 for NULL. */
size_t interop_buffer_get_size(const interop_buffer *buffer);

/** The size of one element, where 1 means plain bytes; 0 for NULL. */
size_t interop_buffer_get_element_size(const interop_buffer *buffer);

/** What commands may do with the buffer: INTEROP_READ, INTEROP_WRITE or both; 0 for NULL. */
uint32_t interop_buffer_get_access(const interop_buffer *buffer);

/** In a host task of `queue` that declared the buffer with INTEROP_ON_HOST, gives its contents until the task returns.
 *  Returns INTEROP_ERROR_INVALID_STATE anywhere else. */
interop_status interop_buffer_get_host(interop_buffer *buffer, interop_queue *queue, void **data);

/** Has `deleter(data)` called once the buffer and all its views and regions are released and their work has finished.
 *
 *  It runs during the last release if the work is done, else by the time a wait that covers the work returns; with no
 *  library lock held and never on a driver's thread. The deleter added last runs first. It must
 *  return, and not throw. */
interop_status interop_buffer_add_deleter(interop_buffer *buffer, void (*deleter)(void *data), void *data);

INTEROP_DETAIL_END

#endif
