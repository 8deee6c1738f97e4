/* Lends a buffer's memory to the user, inside and outside callbacks. */
#include "core/api/native.h"
#include "core/memory/name.h"
#include "core/submit/submit.h"

/* What the running callback declared, on one side, for buffers that contain this one. If they are in several replicas,
 * they are only read, and any will do. */
static uint32_t find_declared(const struct frame *frame, const interop_buffer *buffer, uint32_t side,
                              struct replica **replica) {
  uint32_t access = 0;
  for (const interop_arg *arg = frame->buffers; arg != frame->buffers_end; arg++) {
    const interop_buffer *declared = arg->data;
    if (declared->storage != buffer->storage || (arg->access & INTEROP_ON_HOST) != side ||
        buffer->offset < declared->offset || buffer->offset + buffer->size > declared->offset + declared->size)
      continue;
    if (!access || declared == buffer) *replica = frame->replicas[arg - frame->buffers];
    access |= arg->access & INTEROP_READ_WRITE;
  }
  return access;
}

static interop_status check_declared(const struct frame *frame, const interop_buffer *buffer,
                                     const interop_queue *queue, uint32_t access, struct replica **replica) {
  if (frame->queue != queue)
    return FAIL(INTEROP_ERROR_INVALID_STATE, "queue is not the running callback's, and using another could wait");
  const uint32_t declared = find_declared(frame, buffer, 0, replica);
  REQUIRE(declared, "buffer%s was not declared to this callback for use on the device",
          name_in_brackets(buffer->storage, buffer).text);
  REQUIRE(!(access & INTEROP_READ_WRITE & ~declared), "access is %s, but the callback declared the buffer%s %s",
          access_name(access), name_in_brackets(buffer->storage, buffer).text, access_name(declared));
  return INTEROP_OK;
}

static interop_status get_exact(interop_buffer *buffer, struct replica *replica, void **slice) {
  return replica->slice_mask ? buffer_get_slice(buffer, replica, slice) : buffer_get_argument(buffer, replica, slice);
}

interop_status buffer_lend(interop_buffer *buffer, interop_queue *queue, interop_backend backend, uint32_t access,
                           size_t element_size, struct span *span, void **slice) {
  REQUIRE_NOT_NULL(buffer);
  const struct stream *stream;
  TRY(queue_get_stream(queue, backend, &stream));
  if (!access_is_valid(access, 0)) return require_access("access", access, 0);
  REQUIRE(element_size > 0 && (element_size == buffer->element_size || element_size == 1 || buffer->element_size == 1),
          "element_size is %zu, but the buffer's element size is %zu", element_size, buffer->element_size);

  const struct frame *frame = this_thread.frame;
  struct replica *replica = NULL;
  if (frame) {
    TRY(check_declared(frame, buffer, queue, access, &replica));
  } else {
    TRY(require_may_wait());
    const interop_arg arg = interop_arg_buffer(buffer, access);
    struct command command = {
        .kind = COMMAND_GET_NATIVE, .arg_count = 1, .args = &arg, .replicas = &replica, .needs_slice = slice != NULL};
    TRY(command_check_buffer(&command, COMMAND_GET_NATIVE, &arg, "buffer"));
    TRY(command_submit(queue, &command));
    /* The raw work goes on the queue, which may be captured next. */
    TRY(queue_lend(queue, backend, &stream));
    if (window_of(replica)) TRY(window_fill(window_of(replica))); /* in case another thread has cleared a failure */
  }
  if (slice) TRY(get_exact(buffer, replica, slice));
  atomic_store_explicit(&replica->handle_given_out, true, memory_order_relaxed);
  *span = (struct span){&replica->memory, buffer->offset - replica->base};
  return INTEROP_OK;
}

bool buffer_has_pointer_on(const interop_buffer *buffer, const interop_queue *queue) {
  return buffer && queue && storage_has_pointers_in(buffer->storage, queue->stream.place);
}

static interop_status get_host(interop_buffer *buffer, interop_queue *queue, void **data) {
  REQUIRE_NOT_NULL(buffer);
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(data);
  const struct frame *frame = this_thread.frame;
  if (!frame || frame->queue != queue || !frame->is_host_task)
    return FAIL(INTEROP_ERROR_INVALID_STATE, "this is not a host task of that queue");
  struct replica *replica = NULL;
  if (!find_declared(frame, buffer, INTEROP_ON_HOST, &replica))
    return FAIL(INTEROP_ERROR_INVALID_STATE, "buffer%s was not declared to this host task with INTEROP_ON_HOST",
                name_in_brackets(buffer->storage, buffer).text);
  *data = buffer_host_address(buffer, replica);
  return INTEROP_OK;
}

interop_status interop_buffer_get_host(interop_buffer *buffer, interop_queue *queue, void **data) {
  return PUBLIC_CALL(get_host(buffer, queue, data));
}
