/* What the files of this folder, and the conversions in src/native, need from each other.
 *
 * The *_lend functions check for NULL and for the backend. The *_adopt functions check `ownership`, `access` and the
 * output, and take the handle only if they succeed: do what can fail first, and retain afterwards. */
#ifndef CORE_API_NATIVE_H
#define CORE_API_NATIVE_H

#include "core/device/device.h"
#include "core/memory/buffer.h"
#include "core/resource/kernel.h"

/* Waits for the backlog so far, and gives the queue's failure. */
interop_status queue_flush_for_user(interop_queue *queue);
/* With no flush, and not for the user. */
interop_status queue_get_stream(interop_queue *queue, interop_backend backend, const struct stream **stream);
/* Flushes, except in the queue's own callbacks. */
interop_status queue_lend(interop_queue *queue, interop_backend backend, const struct stream **stream);
/* Whether queue_lend would have nothing to do. */
static inline bool queue_handle_is_ready(const interop_queue *queue, const struct backend *backend) {
  if (UNLIKELY(!queue || queue_backend(queue) != backend)) return false;
  const bool is_kept = atomic_load_explicit(&queue->user_has_stream, memory_order_acquire),
             is_up_to_date = queue_is_up_to_date(queue), is_calling_back = queue_is_calling_back(queue);
  return LIKELY((is_kept & is_up_to_date) | is_calling_back);
}
/* Copies the stream and sets its `owned`. */
interop_status queue_adopt(const struct stream *stream, interop_ownership ownership, interop_queue **queue);

interop_status event_lend(interop_event *event, interop_backend backend, const struct marker **marker);
/* Takes over the marker's reference. */
interop_status event_adopt(struct marker *marker, interop_ownership ownership, interop_event **event);
/* Ends the event that a released queue kept for reuse, and has it keep no other. */
void event_end_spare(interop_queue *queue);

/* `native` is what the backend's graph_launch takes. */
interop_status graph_lend(interop_graph *graph, interop_backend backend, void **native);
interop_status graph_adopt(struct place *place, void *native, size_t count, const interop_arg *buffers,
                           interop_ownership ownership, interop_graph **graph);

/* Counts as a use on the queue; in a callback, looks the buffer up among those declared. `element_size` must be the
 * buffer's unless either is 1. For an empty allocation `span->memory->native` is NULL. Unless `slice` is NULL, it gets
 * the address of the buffer's first byte, or a handle to exactly its bytes, which lives as long as the buffer. */
interop_status buffer_lend(interop_buffer *buffer, interop_queue *queue, interop_backend backend, uint32_t access,
                           size_t element_size, struct span *span, void **slice);

/* Whether buffer_lend would give an address, on a backend whose memory is otherwise a handle. False for NULL. */
bool buffer_has_pointer_on(const interop_buffer *buffer, const interop_queue *queue);

/* Where memory is an address: the buffer's, if the running native command asks for just what it declared; else NULL. */
static inline void *buffer_find_declared(const interop_buffer *buffer, const interop_queue *queue,
                                         const struct backend *backend, uint32_t access, size_t element_size) {
  if (UNLIKELY(!queue || !queue_is_calling_back(queue) || queue_backend(queue) != backend)) return NULL;
  /* Callbacks tend to ask for their buffers in the order that they declared them. */
  struct frame *frame = queue->callback.frame;
  const interop_arg *arg = frame->next_asked, *end = frame->buffers_end;
  if (UNLIKELY(arg == end) || UNLIKELY(arg->data != buffer)) {
    for (arg = frame->buffers; arg != end && arg->data != buffer;) arg++;
    if (arg == end) return NULL;
  }
  frame->next_asked = arg + 1;
  if (UNLIKELY(arg->access != access) || UNLIKELY(buffer->element_size != element_size)) return NULL;
  return buffer_address(buffer, frame->replicas[arg - frame->buffers]);
}

/* With a NULL queue it wraps the plain host memory at `memory.host`. */
interop_status buffer_adopt(interop_queue *queue, const struct adoption *adoption, interop_buffer **buffer);
void storage_end(void *object); /* a storage's `lifetime.end` */
interop_status buffer_check_range(const char *name, const interop_buffer *buffer, size_t offset, size_t size);
/* Checks an element size and that count * element_size fits. */
interop_status buffer_compute_size(size_t count, size_t element_size, size_t *size);
/* Waits for the buffer's uses that conflict with `access`, brings its newest contents to the host, and gives their
 * address, which lives as long as the buffer. It counts as a use on the host that lasts until the buffer's next use. */
interop_status buffer_lend_host(interop_buffer *buffer, uint32_t access, void **data);

#endif
