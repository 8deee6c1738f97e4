/* The OpenCL conversions of buffers, to and from a cl_mem or a pointer. */
#include "backends/opencl/pointer.h"
#include "base/process.h"
#include "core/api/native.h"

#include <interop/opencl.h>

static const interop_backend backend = INTEROP_BACKEND_OPENCL;

static interop_status get_buffer(interop_buffer *buffer, interop_queue *queue, uint32_t access, cl_mem *native,
                                 size_t *offset) {
  REQUIRE_NOT_NULL(native);
  if (buffer_has_pointer_on(buffer, queue))
    return FAIL(INTEROP_ERROR_UNSUPPORTED, "the buffer has an address and no cl_mem; use "
                                           "interop_opencl_buffer_get_pointer, or copy it into an ordinary buffer");
  struct span span;
  void *slice = NULL;
  TRY(buffer_lend(buffer, queue, backend, access, 1, &span, offset ? NULL : &slice));
  *native = offset ? span.memory->native : slice;
  if (offset) *offset = span.offset;
  return INTEROP_OK;
}

interop_status interop_opencl_buffer_get_native(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                                cl_mem *native, size_t *offset) {
  return PUBLIC_CALL(get_buffer(buffer, queue, access, native, offset));
}

static interop_status make_buffer(interop_queue *queue, cl_mem native, uint32_t access, interop_ownership ownership,
                                  interop_buffer **buffer) {
  const struct stream *stream;
  struct adoption adoption = {.element_size = 1, .access = access, .ownership = ownership};
  TRY(queue_get_stream(queue, backend, &stream));
  TRY(opencl_memory_describe(stream, native, 0, &adoption.memory));
  TRY(buffer_adopt(queue, &adoption, buffer));
  if (ownership == INTEROP_BORROW) opencl_memory_retain(native);
  return INTEROP_OK;
}

interop_status interop_opencl_buffer_make_from_native(interop_queue *queue, cl_mem native, uint32_t access,
                                                      interop_ownership ownership, interop_buffer **buffer) {
  return PUBLIC_CALL(make_buffer(queue, native, access, ownership, buffer));
}

static interop_status get_pointer(interop_buffer *buffer, interop_queue *queue, uint32_t access, void **pointer) {
  REQUIRE_NOT_NULL(buffer);
  REQUIRE_NOT_NULL(pointer);
  const struct stream *stream;
  TRY(queue_get_stream(queue, backend, &stream));
  if (!stream->place->device->address_kind) return place_refuse_addresses(stream->place);
  if (!buffer_has_pointer_on(buffer, queue))
    return FAIL(INTEROP_ERROR_UNSUPPORTED,
                "the buffer has a cl_mem and no address; create it with INTEROP_BUFFER_POINTER to get one");
  struct span span;
  return buffer_lend(buffer, queue, backend, access, 1, &span, pointer);
}

interop_status interop_opencl_buffer_get_pointer(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                                 void **pointer) {
  return PUBLIC_CALL(get_pointer(buffer, queue, access, pointer));
}

static interop_status make_from_pointer(interop_queue *queue, const void *pointer, size_t size, uint32_t access,
                                        interop_ownership ownership, interop_buffer **buffer) {
  const struct stream *stream;
  struct adoption adoption = {
      .element_size = 1, .access = access, .flags = INTEROP_BUFFER_POINTER, .ownership = ownership};
  TRY(queue_get_stream(queue, backend, &stream));
  TRY(opencl_address_describe(stream, pointer, size, &adoption.memory));
  if (ownership == INTEROP_TRANSFER && pointer) {
    REQUIRE(size > 0, "size is 0, and an empty buffer can't take over an allocation");
    REQUIRE(!adoption.memory.detail,
            "pointer is not the start of an allocation of this context, so it can't be transferred");
  }
  return buffer_adopt(queue, &adoption, buffer);
}

interop_status interop_opencl_buffer_make_from_pointer(interop_queue *queue, void *pointer, size_t size,
                                                       uint32_t access, interop_ownership ownership,
                                                       interop_buffer **buffer) {
  return PUBLIC_CALL(make_from_pointer(queue, pointer, size, access, ownership, buffer));
}

bool interop_opencl_buffer_has_pointer(const interop_buffer *buffer, const interop_queue *queue) {
  return buffer_has_pointer_on(buffer, queue);
}
