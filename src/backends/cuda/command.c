/* Transfers and fills. */
#include "backends/cuda/driver.h"

#include <string.h>

enum { INLINE_TRANSFER = 64 << 10, SEED_REPEATS = 1024 };

static CUdeviceptr address_of(struct span span) { return cuda_address(span.memory->native) + span.offset; }

static CUDA_MEMCPY3D describe_box(CUdeviceptr to, CUdeviceptr from, const struct box *box) {
  return (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .srcDevice = from,
                         .srcPitch = box->from.row,
                         .srcHeight = box->slices > 1 ? box->from.slice / box->from.row : box->rows,
                         .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .dstDevice = to,
                         .dstPitch = box->to.row,
                         .dstHeight = box->slices > 1 ? box->to.slice / box->to.row : box->rows,
                         .WidthInBytes = box->width,
                         .Height = box->rows,
                         .Depth = box->slices};
}

static interop_status copy_bytes(struct stream *stream, CUdeviceptr to, CUdeviceptr from, size_t size) {
  if (!cuda_stream_is_building(stream)) return CUDA(MemcpyAsync, to, from, size, stream->native);
  CUDA_MEMCPY3D copy = describe_box(to, from, &(struct box){.width = size, .rows = 1, .slices = 1});
  copy.srcHeight = copy.dstHeight = 0;
  return cuda_graph_add_copy(stream, &copy);
}

/* What the driver knows of the user's side of a transfer. */
struct host_range {
  unsigned type, is_managed; /* a CUmemorytype, or 0 for pageable memory */
  size_t length;             /* from the address to the end of its allocation or registration */
};

static struct host_range describe_host(CUdeviceptr address) {
  struct host_range range = {0};
  CUdeviceptr start = 0;
  size_t size = 0;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void *values[] = {&range.type, &range.is_managed, &start, &size};
  if (cu.PointerGetAttributes(sizeof values / sizeof *values, attributes, values, address) != CUDA_SUCCESS)
    return (struct host_range){0};
  range.length = address - start < size ? size - (address - start) : SIZE_MAX;
  return range;
}

/* The driver refuses a range that starts in registered memory and runs past its end. Other code, such as MPI, registers
 * parts of arrays, so such a range is copied in pieces. */
static interop_status copy_with_host(struct stream *stream, CUdeviceptr memory, CUdeviceptr host, size_t size,
                                     bool is_write) {
  CUDA_ENTER_STREAM(stream, false);
  for (size_t done = 0, piece; done < size; done += piece) {
    const CUdeviceptr to = (is_write ? memory : host) + done, from = (is_write ? host : memory) + done;
    const CUresult code = cu.MemcpyAsync(to, from, size - done, stream->native);
    if (code != CUDA_ERROR_INVALID_VALUE) return cuda_check("cuMemcpyAsync", code);
    const struct host_range range = describe_host(host + done);
    if (range.type != CU_MEMORYTYPE_HOST || range.length >= size - done) return cuda_fail("cuMemcpyAsync", code);
    piece = range.length;
    TRY(CUDA(MemcpyAsync, to, from, piece, stream->native));
  }
  return INTEROP_OK;
}

interop_status cuda_write(struct stream *stream, struct span to, const void *from, size_t size) {
  return copy_with_host(stream, address_of(to), cuda_address(from), size, true);
}

interop_status cuda_read(struct stream *stream, void *to, struct span from, size_t size) {
  return copy_with_host(stream, address_of(from), cuda_address(to), size, false);
}

bool cuda_host_is_pageable(const struct place *place, const void *host, size_t size) {
  CUDA_SCOPE(place, true);
  if (scope.result != CUDA_SUCCESS) return false;
  const struct host_range range = describe_host(cuda_address(host));
  return range.type == 0 || (range.type == CU_MEMORYTYPE_HOST && range.length < size);
}

/* The driver returns only when the stream has got to a copy from host to host, or to one with pageable memory other
 * than a small write. */
bool cuda_transfer_blocks(const struct stream *stream, const struct transfer *transfer) {
  if (!transfer->host) return transfer->to->kind == MEMORY_PINNED && transfer->from->kind == MEMORY_PINNED;
  const bool is_pinned = (transfer->to ? transfer->to : transfer->from)->kind == MEMORY_PINNED;
  const bool is_small = transfer->size <= INLINE_TRANSFER;
  if (transfer->to && is_small && !is_pinned) return false;
  CUDA_STREAM_SCOPE(stream, true);
  if (scope.result != CUDA_SUCCESS) return false;
  const struct host_range range = describe_host(cuda_address(transfer->host));
  const bool is_pageable = range.type == 0 || range.length < transfer->size;
  if (!is_pageable && !(is_pinned && range.type == CU_MEMORYTYPE_HOST && !range.is_managed)) return false;
  /* On an idle stream a small one is over sooner than another thread would wake. */
  return !is_small || cu.StreamQuery(stream->native) != CUDA_SUCCESS;
}

/* Without access the copy still works, so failures and repeats don't matter. This doesn't open the pool, and nothing
 * does: after cuMemPoolSetAccess, some drivers are reported to drop the data of a peer copy into it. */
static void open_peer(const struct place *place, const struct place *peer) {
  CUDA_SCOPE(place, true);
  if (scope.result == CUDA_SUCCESS) cu.CtxEnablePeerAccess(peer->native, 0);
}

interop_status cuda_copy(struct stream *stream, struct span to, struct span from, size_t size) {
  const struct place *source = from.memory->place, *place = stream->place;
  TRY(cuda_require_place(source));
  CUDA_ENTER_STREAM(stream, false);
  if (source->native == place->native || from.memory->kind == MEMORY_PINNED || to.memory->kind == MEMORY_PINNED)
    return copy_bytes(stream, address_of(to), address_of(from), size);
  if (source->device != place->device) open_peer(place, source);
  return CUDA(MemcpyPeerAsync, address_of(to), place->native, address_of(from), source->native, size, stream->native);
}

interop_status cuda_copy_box(struct stream *stream, struct span to, struct span from, const struct box *box) {
  CUDA_ENTER_STREAM(stream, false);
  const CUDA_MEMCPY3D copy = describe_box(address_of(to), address_of(from), box);
  return cuda_stream_is_building(stream) ? cuda_graph_add_copy(stream, &copy)
                                         : CUDA(Memcpy3DAsync, &copy, stream->native);
}

/* Sets `count` units of 1, 2 or 4 bytes, `pitch` bytes apart. */
static interop_status set_units(struct stream *target, CUdeviceptr to, const char *bytes, size_t unit, size_t pitch,
                                size_t count) {
  union {
    unsigned char byte;
    unsigned short half;
    unsigned word;
  } value = {.word = 0};
  memcpy(&value, bytes, unit);
  if (cuda_stream_is_building(target))
    return cuda_graph_add_set(target, &(CUDA_MEMSET_NODE_PARAMS){.dst = to,
                                                                 .pitch = pitch == unit ? unit * count : pitch,
                                                                 .value = value.word,
                                                                 .elementSize = (unsigned)unit,
                                                                 .width = pitch == unit ? count : 1,
                                                                 .height = pitch == unit ? 1 : count});
  CUstream stream = target->native;
  if (unit == 4)
    return pitch == 4 ? CUDA(MemsetD32Async, to, value.word, count, stream)
                      : CUDA(MemsetD2D32Async, to, pitch, value.word, 1, count, stream);
  if (unit == 2)
    return pitch == 2 ? CUDA(MemsetD16Async, to, value.half, count, stream)
                      : CUDA(MemsetD2D16Async, to, pitch, value.half, 1, count, stream);
  return pitch == 1 ? CUDA(MemsetD8Async, to, value.byte, count, stream)
                    : CUDA(MemsetD2D8Async, to, pitch, value.byte, 1, count, stream);
}

interop_status cuda_fill(struct stream *stream, struct span to, size_t size, const void *pattern, size_t pattern_size,
                         bool *in_parts) {
  CUDA_ENTER_STREAM(stream, false);
  const CUdeviceptr start = address_of(to);
  const char *bytes = pattern;
  size_t unit = 4;
  while ((start | pattern_size) % unit != 0) unit /= 2;
  /* A double's zeros, for one, are a shorter pattern repeated. */
  if (memcmp(bytes, bytes + unit, pattern_size - unit) == 0)
    return set_units(stream, start, bytes, unit, unit, size / unit);

  /* Strided sets are slow, so they make only the first repeats, and copies double those. But in pinned
   * memory a copy would block the caller. */
  *in_parts = true;
  size_t filled =
      size / pattern_size < SEED_REPEATS || to.memory->kind == MEMORY_PINNED ? size : SEED_REPEATS * pattern_size;
  for (size_t at = 0; at < pattern_size; at += unit)
    TRY(set_units(stream, start + at, bytes + at, unit, pattern_size, filled / pattern_size));
  for (; filled < size; filled *= 2)
    TRY(copy_bytes(stream, start + filled, start, filled < size - filled ? filled : size - filled));
  return INTEROP_OK;
}
