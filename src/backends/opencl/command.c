/* Transfers and fills. */
#include "backends/opencl/enqueue.h"
#include "backends/opencl/pointer.h"

#include <string.h>

enum { SEED_SIZE = 4096, INLINE_WRITE = 64 << 10, RELAY_SIZE = 32 << 20 };

interop_status opencl_open_command(struct stream *stream) {
  lock_take(stream->state);
  const interop_status status = OPENCL(EnqueueBarrierWithWaitList, stream->native, 0, NULL, NULL);
  if (status != INTEROP_OK) lock_drop(stream->state);
  return status;
}

/* The command runs whatever becomes of its barrier. If that is refused twice, only a wait keeps raw work behind it. */
interop_status opencl_close_command(struct stream *stream, interop_status status) {
  cl_int code = status == INTEROP_OK ? cl.EnqueueBarrierWithWaitList(stream->native, 0, NULL, NULL) : CL_SUCCESS;
  if (code != CL_SUCCESS) code = cl.EnqueueBarrierWithWaitList(stream->native, 0, NULL, NULL);
  if (code != CL_SUCCESS) code = cl.Finish(stream->native);
  lock_drop(stream->state);
  /* Never as a lack of memory, after which the core would issue the command again. */
  return code == CL_SUCCESS ? status
                            : FAIL_NATIVE(INTEROP_ERROR_DRIVER, INTEROP_BACKEND_OPENCL, code,
                                          "the driver took the command, but no barrier behind it (%d)", code);
}

static interop_status write_directly(struct stream *stream, struct span to, const void *from, size_t size) {
  if (to.memory->address_kind) return pointer_copy(stream, to.memory->address_kind, pointer_of(to), from, size);
  return ENQUEUE(stream, WriteBuffer, to.memory->native, CL_FALSE, to.offset, size, from);
}

static interop_status read_directly(struct stream *stream, void *to, struct span from, size_t size) {
  if (from.memory->address_kind) return pointer_copy(stream, from.memory->address_kind, to, pointer_of(from), size);
  return ENQUEUE(stream, ReadBuffer, from.memory->native, CL_FALSE, from.offset, size, to);
}

interop_status opencl_copy(struct stream *stream, struct span to, struct span from, size_t size) {
  const uint32_t kind = to.memory->address_kind;
  if (UNLIKELY(kind != from.memory->address_kind))
    return copier_copy(stream, to, from, &(struct box){.width = size, .rows = 1, .slices = 1});
  if (kind) return pointer_copy(stream, kind, pointer_of(to), pointer_of(from), size);
  return ENQUEUE(stream, CopyBuffer, from.memory->native, to.memory->native, from.offset, to.offset, size);
}

/* A place in a buffer, as clEnqueueCopyBufferRect takes it. */
struct corner {
  cl_mem native;
  size_t origin[3];
};

static interop_status find_corner(const struct stream *stream, struct span span, struct corner *corner) {
  cl_mem parent = NULL;
  size_t start = 0;
  if (opencl_device_of(stream->place)->lacks_rows_in_sub_buffers)
    TRY(OPENCL_GET(MemObject, span.memory->native, CL_MEM_ASSOCIATED_MEMOBJECT, parent));
  if (parent) TRY(OPENCL_GET(MemObject, span.memory->native, CL_MEM_OFFSET, start));
  *corner = (struct corner){parent ? parent : span.memory->native, {start + span.offset}};
  return INTEROP_OK;
}

/* NVIDIA's driver wants a whole pitch behind the start of each slice and row, which the last may not have. */
static interop_status copy_box_directly(struct stream *stream, struct span to, struct span from,
                                        const struct box *box) {
  struct corner target, source;
  TRY(find_corner(stream, to, &target));
  TRY(find_corner(stream, from, &source));
  const size_t slices[] = {box->width, box->rows, box->slices - 1}, rows[] = {box->width, box->rows - 1, 1};
  if (box->slices > 1)
    TRY(ENQUEUE(stream, CopyBufferRect, source.native, target.native, source.origin, target.origin, slices,
                box->from.row, box->from.slice, box->to.row, box->to.slice));
  target.origin[0] += slices[2] * box->to.slice;
  source.origin[0] += slices[2] * box->from.slice;
  TRY(ENQUEUE(stream, CopyBufferRect, source.native, target.native, source.origin, target.origin, rows, box->from.row,
              0, box->to.row, 0));
  return ENQUEUE(stream, CopyBuffer, source.native, target.native, source.origin[0] + rows[1] * box->from.row,
                 target.origin[0] + rows[1] * box->to.row, box->width);
}

/* Within one buffer, OpenCL takes only equal pitches, and drivers see overlaps where there are none. */
interop_status opencl_copy_box(struct stream *stream, struct span to, struct span from, const struct box *box) {
  if (to.memory->address_kind || from.memory->address_kind) return copier_copy(stream, to, from, box);
  if (to.memory != from.memory) return copy_box_directly(stream, to, from, box);
  const bool is_alike = box->to.row == box->from.row && (box->slices == 1 || box->to.slice == box->from.slice);
  if (is_alike && QUIETLY(copy_box_directly(stream, to, from, box)) == INTEROP_OK) return INTEROP_OK;
  struct box in = *box, out = *box;
  in.to = out.from = (struct pitches){box->width, box->width * box->rows};
  struct memory relay;
  TRY(opencl_buffer_create(stream->place, CL_MEM_READ_WRITE, in.to.slice * box->slices, NULL, &relay));
  interop_status status = copy_box_directly(stream, (struct span){&relay, 0}, from, &in);
  if (status == INTEROP_OK) status = copy_box_directly(stream, to, (struct span){&relay, 0}, &out);
  cl.ReleaseMemObject(relay.native);
  return status;
}

/* For a cl_mem whose flags keep the host out. Copies on the device are still allowed, so the bytes pass through an
 * ordinary buffer, a chunk at a time. */
static interop_status transfer_indirectly(struct stream *stream, struct span span, char *host, size_t size,
                                          bool reading) {
  struct memory relay;
  TRY(opencl_buffer_create(stream->place, CL_MEM_READ_WRITE, size < RELAY_SIZE ? size : RELAY_SIZE, NULL, &relay));
  const struct span between = {&relay, 0};
  interop_status status = INTEROP_OK;
  for (size_t done = 0; status == INTEROP_OK && done < size; done += relay.size) {
    const struct span part = {span.memory, span.offset + done};
    const size_t length = size - done < relay.size ? size - done : relay.size;
    status =
        reading ? opencl_copy(stream, between, part, length) : write_directly(stream, between, host + done, length);
    if (status != INTEROP_OK) break;
    status = reading ? read_directly(stream, host + done, between, length) : opencl_copy(stream, part, between, length);
  }
  /* After a refusal the caller may free the host memory, which the commands before it still use. */
  if (status != INTEROP_OK) (void)cl.Finish(stream->native);
  cl.ReleaseMemObject(relay.native);
  return status;
}

interop_status opencl_write(struct stream *stream, struct span to, const void *from, size_t size) {
  return opencl_memory_has_flag(to.memory, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
             ? transfer_indirectly(stream, to, (char *)from, size, false)
             : write_directly(stream, to, from, size);
}

interop_status opencl_read(struct stream *stream, void *to, struct span from, size_t size) {
  return opencl_memory_has_flag(from.memory, CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
             ? transfer_indirectly(stream, from, to, size, true)
             : read_directly(stream, to, from, size);
}

bool opencl_transfer_blocks(const struct stream *stream, const struct transfer *transfer) {
  /* OpenCL can't tell whether an address is pinned. */
  return opencl_device_of(stream->place)->blocks_on_pageable && transfer->host &&
         (transfer->from || transfer->size > INLINE_WRITE);
}

/* Copies the first repeats from a buffer of their own, which the driver keeps until then, and doubles them. */
static interop_status fill_by_copies(struct stream *stream, struct span to, size_t size, const void *pattern,
                                     size_t pattern_size) {
  char repeats[SEED_SIZE];
  size_t filled = 0;
  for (; filled < size && filled + pattern_size <= sizeof repeats; filled += pattern_size)
    memcpy(repeats + filled, pattern, pattern_size);
  struct memory seed;
  TRY(opencl_buffer_create(stream->place, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, filled, repeats, &seed));
  const interop_status status = opencl_copy(stream, to, (struct span){&seed, 0}, filled);
  cl.ReleaseMemObject(seed.native);
  TRY(status);
  for (; filled < size; filled *= 2)
    TRY(opencl_copy(stream, (struct span){to.memory, to.offset + filled}, to,
                    filled < size - filled ? filled : size - filled));
  return INTEROP_OK;
}

interop_status opencl_fill(struct stream *stream, struct span to, size_t size, const void *pattern, size_t pattern_size,
                           bool *in_parts) {
  const uintptr_t start = to.memory->address_kind ? (uintptr_t)pointer_of(to) : to.offset;
  *in_parts = pattern_size & (pattern_size - 1) || start % pattern_size != 0 ||
              (to.memory->address_kind && opencl_device_of(stream->place)->leaks_on_svm_fill);
  if (*in_parts) return fill_by_copies(stream, to, size, pattern, pattern_size);
  if (to.memory->address_kind) return pointer_fill(stream, to, size, pattern, pattern_size);
  return ENQUEUE(stream, FillBuffer, to.memory->native, pattern, pattern_size, to.offset, size);
}
