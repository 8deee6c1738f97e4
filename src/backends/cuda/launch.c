#include "backends/cuda/driver.h"

#include <string.h>

enum { LOCAL_ALIGNMENT = 16 };

__attribute__((cold)) static interop_status refuse_grid(const struct place *place, size_t x, size_t y, size_t z) {
  const size_t *limit = cuda_device_of(place)->max_grid;
  return FAIL_NATIVE(INTEROP_ERROR_INVALID_ARGUMENT, INTEROP_BACKEND_CUDA, 0,
                     "range has %zu x %zu x %zu groups, past the device's limit of %zu x %zu x %zu", x, y, z, limit[0],
                     limit[1], limit[2]);
}

static size_t divide(size_t global, size_t group) {
  return UNLIKELY((group & (group - 1)) != 0) ? global / group : global >> __builtin_ctzl(group);
}

static inline interop_status count_groups(const struct place *place, const struct launch *launch, size_t *grid) {
  grid[0] = divide(launch->global[0], launch->group[0]);
  grid[1] = grid[2] = 1;
  /* Every GPU of CUDA 12 takes that many in a row, and looking the limit up would be four loads. */
  if (LIKELY(launch->dimensions == 1 && grid[0] <= INT32_MAX)) return INTEROP_OK;
  const size_t *limit = cuda_device_of(place)->max_grid;
  grid[1] = divide(launch->global[1], launch->group[1]);
  grid[2] = divide(launch->global[2], launch->group[2]);
  return grid[0] <= limit[0] && grid[1] <= limit[1] && grid[2] <= limit[2]
             ? INTEROP_OK
             : refuse_grid(place, grid[0], grid[1], grid[2]);
}

/* A local argument may have a parameter or none. If that isn't known, only one at the end can't shift the others. */
static interop_status check_locals(const struct launch *launch) {
  if (launch->function->described) return INTEROP_OK;
  for (size_t i = 0; i + launch->local_count < launch->count; i++)
    if (launch->args[i].kind == INTEROP_ARG_LOCAL)
      return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0,
                         "args[%zu] is local memory, and a driver older than CUDA 12.4 doesn't say whether a kernel "
                         "from a fatbin or a native handle has a parameter for it; put local arguments last",
                         i);
  return INTEROP_OK;
}

interop_status cuda_launch_check(const struct place *place, const struct launch *launch) {
  size_t grid[3];
  TRY(check_locals(launch));
  return count_groups(place, launch, grid);
}

__attribute__((noinline)) static interop_status launch_in_context(struct stream *stream, const CUlaunchConfig *config,
                                                                  CUfunction function, void **parameters,
                                                                  void **extra) {
  CUDA_ENTER_STREAM(stream, false);
  if (cuda_stream_is_building(stream)) return cuda_graph_add_launch(stream, config, function, parameters, extra);
  return CUDA(LaunchKernelEx, config, function, parameters, extra);
}

static inline __attribute__((always_inline)) interop_status
launch_with(struct stream *stream, const struct launch *launch, void **parameters, void **extra, size_t local_size) {
  size_t grid[3];
  TRY(count_groups(stream->place, launch, grid));
  /* Never in a user's capture, where it would change the graph's edges. */
  static CUlaunchAttribute start_early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                          .value.programmaticStreamSerializationAllowed = 1};
  const CUlaunchConfig config = {.gridDimX = (unsigned)grid[0],
                                 .gridDimY = (unsigned)grid[1],
                                 .gridDimZ = (unsigned)grid[2],
                                 .blockDimX = (unsigned)launch->group[0],
                                 .blockDimY = (unsigned)launch->group[1],
                                 .blockDimZ = (unsigned)launch->group[2],
                                 .sharedMemBytes = (unsigned)local_size,
                                 .hStream = stream->native,
                                 .attrs = &start_early,
                                 .numAttrs = (launch->is_uncaptured | launch->follows_launch) &
                                             launch->function->awaits_predecessor};
  /* A launch that is refused would spoil a capture. */
  if (LIKELY(launch->is_uncaptured))
    CUDA_TRY_DIRECTLY(stream, LaunchKernelEx, &config, launch->native, parameters, extra);
  return launch_in_context(stream, &config, launch->native, parameters, extra);
}

/* Always the most there is, so that threads that share the kernel can't lower it for each other. */
static interop_status allow_large_locals(const struct place *place, const struct launch *launch) {
  CUDA_ENTER(place);
  return CUDA(FuncSetAttribute, launch->native, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              (int)(place->device->info.local_memory_size - launch->function->static_local_size));
}

/* Out of line, as its frame is large. */
__attribute__((noinline)) static interop_status gather_and_launch(struct stream *stream, const struct launch *launch) {
  const struct function *function = launch->function;
  TRY(check_locals(launch));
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
  return launch_with(stream, launch, parameters, NULL, local_size);
}

/* Most values are a word or two, and a call to memcpy would make every launch save its registers. */
static inline void copy_value(char *to, const char *from, size_t size) {
  for (; size >= sizeof(uint32_t); size -= sizeof(uint32_t))
    memcpy(to + size - sizeof(uint32_t), from + size - sizeof(uint32_t), sizeof(uint32_t));
  if (size > 0) to[0] = from[0];
  if (size > 1) to[1] = from[1];
  if (size > 2) to[2] = from[2];
}

/* cuLaunchKernelEx with one block of arguments is the driver's shortest path. */
HOT interop_status cuda_launch(struct stream *stream, const struct launch *launch) {
  size_t size = launch->function->packed_size;
  if (UNLIKELY(size == 0 || launch->local_count > 0)) return gather_and_launch(stream, launch);
  alignas(max_align_t) char block[CUDA_PACKED_BYTES];
  const struct parameter *parameter = launch->function->parameters;
  for (const interop_arg *arg = launch->args, *end = arg + launch->count; arg != end; arg++, parameter++) {
    if (LIKELY(arg->kind == INTEROP_ARG_BUFFER))
      memcpy(block + parameter->offset, &arg->data, sizeof arg->data);
    else
      copy_value(block + parameter->offset, arg->data, arg->size);
  }
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, block, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  return launch_with(stream, launch, NULL, extra, 0);
}
