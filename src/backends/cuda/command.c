#include "backends/cuda/driver.h"

#include <string.h>

enum { INLINE_TRANSFER = 64 << 10, SEED_REPEATS = 1024, LOCAL_ALIGNMENT = 16 };

static CUdeviceptr address_of(struct span span) { return cuda_address(span.memory->native) + span.offset; }

interop_status cuda_write(struct stream *stream, struct span to, const void *from, size_t size) {
  CUDA_ENTER(stream->place->native);
  return CUDA(MemcpyAsync, address_of(to), cuda_address(from), size, stream->native);
}

interop_status cuda_read(struct stream *stream, void *to, struct span from, size_t size) {
  CUDA_ENTER(stream->place->native);
  return CUDA(MemcpyAsync, cuda_address(to), address_of(from), size, stream->native);
}

/* With pageable memory the driver returns only when the stream has got to the copy, unless it is a small write. */
bool cuda_transfer_blocks(const struct stream *stream, const void *host, size_t size, bool reading) {
  if (!reading && size <= INLINE_TRANSFER) return false;
  CUDA_SCOPE(stream->place->native, true);
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void *value = &type;
  if (cu.PointerGetAttributes(1, &attribute, &value, cuda_address(host)) == CUDA_SUCCESS && type != 0) return false;
  /* A small read from an idle stream is over sooner than another thread would wake. */
  return size > INLINE_TRANSFER || cu.StreamQuery(stream->native) != CUDA_SUCCESS;
}

/* Without access the copy still works, through the host, so failures and repeats don't matter. */
static void open_peer(const struct memory *from, const struct place *to) {
  const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, cuda_device_of(to)->ordinal},
                                  CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  if (from->stream_ordered)
    cu.MemPoolSetAccess(atomic_load(&cuda_device_of(from->place)->pool), &access, 1);
  else
    cu.CtxEnablePeerAccess(from->place->native, 0);
}

interop_status cuda_copy(struct stream *stream, struct span to, struct span from, size_t size) {
  const struct place *source = from.memory->place, *place = stream->place;
  CUDA_ENTER(place->native);
  if (source->native == place->native || from.memory->kind == MEMORY_PINNED || to.memory->kind == MEMORY_PINNED)
    return CUDA(MemcpyAsync, address_of(to), address_of(from), size, stream->native);
  if (source->device != place->device) open_peer(from.memory, place);
  return CUDA(MemcpyPeerAsync, address_of(to), place->native, address_of(from), source->native, size, stream->native);
}

/* Sets `count` units of 1, 2 or 4 bytes, `pitch` bytes apart. */
static interop_status set_units(CUstream stream, CUdeviceptr to, const char *bytes, size_t unit, size_t pitch,
                                size_t count) {
  union {
    unsigned char byte;
    unsigned short half;
    unsigned word;
  } value = {.word = 0};
  memcpy(&value, bytes, unit);
  if (unit == 4)
    return pitch == 4 ? CUDA(MemsetD32Async, to, value.word, count, stream)
                      : CUDA(MemsetD2D32Async, to, pitch, value.word, 1, count, stream);
  if (unit == 2)
    return pitch == 2 ? CUDA(MemsetD16Async, to, value.half, count, stream)
                      : CUDA(MemsetD2D16Async, to, pitch, value.half, 1, count, stream);
  return pitch == 1 ? CUDA(MemsetD8Async, to, value.byte, count, stream)
                    : CUDA(MemsetD2D8Async, to, pitch, value.byte, 1, count, stream);
}

interop_status cuda_fill(struct stream *stream, struct span to, size_t size, const void *pattern, size_t pattern_size) {
  CUDA_ENTER(stream->place->native);
  const CUdeviceptr start = address_of(to);
  const char *bytes = pattern;
  size_t unit = 4;
  while ((start | pattern_size) % unit != 0) unit /= 2;
  /* A double's zeros, for one, are a shorter pattern repeated. */
  if (memcmp(bytes, bytes + unit, pattern_size - unit) == 0)
    return set_units(stream->native, start, bytes, unit, unit, size / unit);

  /* Strided sets are slow, so they make only the first repeats, and copies double those. */
  size_t filled = size / pattern_size < SEED_REPEATS ? size : SEED_REPEATS * pattern_size;
  for (size_t at = 0; at < pattern_size; at += unit)
    TRY(set_units(stream->native, start + at, bytes + at, unit, pattern_size, filled / pattern_size));
  for (; filled < size; filled *= 2)
    TRY(CUDA(MemcpyAsync, start + filled, start, filled < size - filled ? filled : size - filled, stream->native));
  return INTEROP_OK;
}

__attribute__((cold)) static interop_status refuse_grid(const struct place *place, const size_t *grid) {
  const size_t *limit = cuda_device_of(place)->max_grid;
  return FAIL_NATIVE(INTEROP_ERROR_INVALID_ARGUMENT, INTEROP_BACKEND_CUDA, 0,
                     "range has %zu x %zu x %zu groups, past the device's limit of %zu x %zu x %zu", grid[0], grid[1],
                     grid[2], limit[0], limit[1], limit[2]);
}

static size_t divide(size_t global, size_t group) {
  return __builtin_expect((group & (group - 1)) != 0, 0) ? global / group : global >> __builtin_ctzl(group);
}

static inline interop_status count_groups(const struct place *place, const struct launch *launch, size_t *grid) {
  const size_t *limit = cuda_device_of(place)->max_grid;
  const bool is_row = launch->dimensions == 1;
  grid[0] = divide(launch->global[0], launch->group[0]);
  grid[1] = is_row ? 1 : divide(launch->global[1], launch->group[1]);
  grid[2] = is_row ? 1 : divide(launch->global[2], launch->group[2]);
  return grid[0] <= limit[0] && grid[1] <= limit[1] && grid[2] <= limit[2] ? INTEROP_OK : refuse_grid(place, grid);
}

interop_status cuda_launch_check(const struct place *place, const struct launch *launch) {
  size_t grid[3];
  return count_groups(place, launch, grid);
}

static interop_status launch_with(struct stream *stream, const struct launch *launch, void **parameters,
                                  size_t local_size) {
  size_t grid[3];
  TRY(count_groups(stream->place, launch, grid));
  CUDA_ENTER(stream->place->native);
  return CUDA(LaunchKernel, launch->native, (unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2],
              (unsigned)launch->group[0], (unsigned)launch->group[1], (unsigned)launch->group[2], (unsigned)local_size,
              stream->native, parameters, NULL);
}

/* Always the most there is, so that threads that share the kernel can't lower it for each other. */
static interop_status allow_large_locals(const struct place *place, const struct launch *launch) {
  CUDA_ENTER(place->native);
  return CUDA(FuncSetAttribute, launch->native, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              (int)(place->device->info.local_memory_size - launch->function->static_local_size));
}

/* Out of line, as its frame is large. */
__attribute__((noinline)) static interop_status gather_and_launch(struct stream *stream, const struct launch *launch) {
  const struct function *function = launch->function;
  /* A local argument's parameter, if it has one, is its offset in the one dynamic block. */
  const bool passes_locals = !function->described || function->parameter_count == launch->count;
  unsigned local_offsets[INTEROP_MAX_ARGS];
  void *parameters[INTEROP_MAX_ARGS];
  size_t count = 0, local_size = 0;
  for (size_t i = 0; i < launch->count; i++) {
    const interop_arg *arg = &launch->args[i];
    if (arg->kind != INTEROP_ARG_LOCAL) {
      parameters[count++] = arg->kind == INTEROP_ARG_BUFFER ? (void *)&arg->data : (void *)arg->data;
      continue;
    }
    local_offsets[i] = (unsigned)((local_size + LOCAL_ALIGNMENT - 1) / LOCAL_ALIGNMENT * LOCAL_ALIGNMENT);
    local_size = local_offsets[i] + arg->size;
    if (passes_locals) parameters[count++] = &local_offsets[i];
  }
  if (local_size > 0 && local_size + function->static_local_size > cuda_device_of(stream->place)->default_local_size)
    TRY(allow_large_locals(stream->place, launch));
  return launch_with(stream, launch, parameters, local_size);
}

interop_status cuda_launch(struct stream *stream, const struct launch *launch) {
  return launch->values ? launch_with(stream, launch, launch->values, 0) : gather_and_launch(stream, launch);
}
