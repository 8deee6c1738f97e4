/* Devices and contexts. */
#include "backends/cuda/driver.h"

#include "base/process.h"
#include "base/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_STACK = 64, WARP_SIZE = 32, FIRST_WITH_HALF_ARITHMETIC = 53 };

COLD static interop_status describe(interop_device *device, int index) {
  struct cuda_device *state = device->state;
  interop_device_info *info = &device->info;
  TRY(CUDA(DeviceGet, &state->ordinal, index));
  size_t units, major, minor, pools, exports, managed, integrated, memory_size;
  const struct {
    CUdevice_attribute attribute;
    size_t *value;
  } attributes[] = {{CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &units},
                    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
                    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
                    {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, &pools},
                    {CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, &exports},
                    {CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, &managed},
                    {CU_DEVICE_ATTRIBUTE_INTEGRATED, &integrated},
                    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &state->default_local_size},
                    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &info->local_memory_size},
                    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &info->max_group_size},
                    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &info->max_group_shape[0]},
                    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &info->max_group_shape[1]},
                    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &info->max_group_shape[2]},
                    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &state->max_grid[0]},
                    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &state->max_grid[1]},
                    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &state->max_grid[2]}};
  for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++) {
    int value;
    TRY(CUDA(DeviceGetAttribute, &value, attributes[i].attribute, state->ordinal));
    *attributes[i].value = (size_t)value;
  }
  CUuuid uuid;
  TRY(CUDA(DeviceGetName, device->name, (int)sizeof device->name, state->ordinal));
  TRY(CUDA(DeviceGetUuid, &uuid, state->ordinal));
  TRY(CUDA(DeviceTotalMem, &memory_size, state->ordinal));
  TRY(CUDA(DeviceGetPCIBusId, device->pci_address, (int)sizeof device->pci_address, state->ordinal));
  for (char *at = device->pci_address; *at; at++) *at = (char)tolower((unsigned char)*at);

  memcpy(info->uuid, uuid.bytes, sizeof info->uuid);
  memcpy(device->max_group_count, state->max_grid, sizeof device->max_group_count);
  (void)snprintf(device->vendor, sizeof device->vendor, "NVIDIA");
  (void)snprintf(device->driver_version, sizeof device->driver_version, "%d.%d", cu.version / 1000,
                 cu.version % 1000 / 10);
  info->kind = INTEROP_DEVICE_GPU;
  info->compute_units = (uint32_t)units;
  info->memory_size = info->max_buffer_size = memory_size;
  info->view_alignment = 1;
  if (info->local_memory_size < state->default_local_size) info->local_memory_size = state->default_local_size;
  state->architecture = (int)(major * 10 + minor);
  info->subgroup_size = WARP_SIZE;
  info->has_fp64 = true;
  info->has_fp16 = state->architecture >= FIRST_WITH_HALF_ARITHMETIC;
  info->shares_host_memory = integrated;
  state->has_pools = pools && cu.has_pools && feature_is_enabled(FEATURE_POOLS);
  state->shares_managed = managed;
  device->exports_memory = exports && cu.has_sharing;
  device->native = cuda_device_handle(state->ordinal);
  return INTEROP_OK;
}

COLD interop_status cuda_discover(interop_device **devices, size_t *count) {
  static interop_platform platform = {.name = "NVIDIA CUDA"};
  TRY(cuda_load());
  TRY(CUDA(Init, 0));
  process_watch();
  int total;
  TRY(CUDA(DeviceGetCount, &total));
  if (total <= 0) return FAIL(INTEROP_ERROR_UNAVAILABLE, "the driver has no device");

  interop_device *found = calloc((size_t)total, sizeof *found + sizeof(struct cuda_device));
  if (!found) return FAIL_NO_MEMORY();
  struct cuda_device *states = (void *)(found + total);
  for (int i = 0; i < total; i++) {
    found[i].platform = &platform;
    found[i].state = &states[i];
    const interop_status status = describe(&found[i], i);
    if (status == INTEROP_OK) continue;
    free(found);
    return status;
  }
  *devices = found;
  *count = (size_t)total;
  return INTEROP_OK;
}

/* Asking for the primary context would start it, so that is done only if it is active. */
static interop_status check_primary(CUdevice device, CUcontext context, bool *is_primary) {
  unsigned flags;
  int active;
  CUcontext primary = NULL;
  TRY(CUDA(DevicePrimaryCtxGetState, device, &flags, &active));
  if (active) TRY(CUDA(DevicePrimaryCtxRetain, &primary, device));
  if (active) cu.DevicePrimaryCtxRelease(device);
  *is_primary = primary == context;
  return INTEROP_OK;
}

COLD interop_status cuda_context_get_device(CUcontext context, CUdevice *device) {
  CUDA_SCOPE_FROM(cuda_scope_open(context, false));
  TRY(cuda_check("cuCtxSetCurrent", scope.result));
  return CUDA(CtxGetDevice, device);
}

COLD interop_status cuda_context_is_green_of(CUcontext context, CUcontext primary, bool *is_green) {
  CUDA_SCOPE_FROM(cuda_scope_open(context, false));
  *is_green = scope.result == CUDA_SUCCESS && cuda_stream_is_green(CU_STREAM_LEGACY);
  if (!*is_green) return INTEROP_OK;
  CUdevice device;
  TRY(CUDA(CtxGetDevice, &device));
  return check_primary(device, primary, is_green);
}

static interop_status open_place(struct place *place) {
  struct cuda_place *state = malloc(sizeof *state);
  if (!state) return FAIL_NO_MEMORY();
  *state = (struct cuda_place){.is_primary = true, .lock = LOCK_OF_RANK(RANK_BACKEND)};
  CUcontext context = place->native;
  const CUdevice device = cuda_device_of(place)->ordinal;
  const bool is_adopted = context != NULL;
  interop_status status =
      is_adopted ? check_primary(device, context, &state->is_primary) : CUDA(DevicePrimaryCtxRetain, &context, device);
  place->native = context;
  place->state = state;
  if (status == INTEROP_OK && (status = cuda_place_watch(place)) != INTEROP_OK && !is_adopted)
    cu.DevicePrimaryCtxRelease(device);
  if (status != INTEROP_OK) free(state);
  return status;
}

COLD interop_status cuda_context_create(struct place *places, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const interop_status status = open_place(&places[i]);
    if (status == INTEROP_OK) continue;
    cuda_context_destroy(places, i, true);
    return status;
  }
  return INTEROP_OK;
}

static void empty_place(const struct place *place) {
  struct cuda_place *state = place->state;
  if (!state->service && state->spare_count == 0) return;
  CUDA_SCOPE(place, true);
  const bool is_alive = scope.result == CUDA_SUCCESS;
  if (is_alive && state->service) cu.StreamDestroy(state->service);
  for (size_t timed = 0; timed < 2; timed++) {
    for (struct cuda_marker *marker = state->spare_markers[timed], *next; marker; marker = next) {
      next = marker->next;
      if (is_alive) cu.EventDestroy(marker->marker.native);
      free(marker);
    }
  }
}

COLD void cuda_context_destroy(struct place *places, size_t count, bool owned) {
  for (size_t i = 0; i < count; i++) {
    struct cuda_place *state = places[i].state;
    cuda_unload_retired(&places[i]);
    empty_place(&places[i]);
    if (owned && state->is_primary) cu.DevicePrimaryCtxRelease(cuda_device_of(&places[i])->ordinal);
    if (owned && !state->is_primary) cu.CtxDestroy(places[i].native);
    free(state);
  }
}

static inline bool is_current(CUcontext context) {
  CUcontext current;
  return LIKELY(cu.CtxGetCurrent(&current) == CUDA_SUCCESS) && LIKELY(current == context);
}

/* Setting none pops one, so what a callback has pushed takes more than one go. */
__attribute__((noinline)) static void put_back(CUcontext previous) {
  for (int i = 0; i < DEEPEST_STACK; i++) {
    cu.CtxSetCurrent(previous);
    if (is_current(previous)) return;
  }
}

__attribute__((noinline)) static int switch_and_run(const struct stream *stream, user_function *run,
                                                    interop_queue *queue, void *closure) {
  if (cuda_place_is_lost(stream->place) && queue) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  CUcontext previous = cuda_scope_open(cuda_context_of(stream), false).previous;
  const int result = run(queue, closure);
  if (UNLIKELY(!is_current(previous))) put_back(previous);
  return result;
}

HOT int cuda_context_run(const struct stream *stream, user_function *run, interop_queue *queue, void *closure) {
  CUcontext context = stream->place->native;
  if (UNLIKELY(cuda_needs_context(stream)) || UNLIKELY(!is_current(context)))
    return switch_and_run(stream, run, queue, closure);
  const int result = run(queue, closure);
  if (UNLIKELY(!is_current(context))) put_back(context);
  return result;
}

COLD interop_status cuda_place_finish(struct place *place) {
  CUDA_ENTER(place);
  return cuda_check("cuCtxSynchronize", cu.CtxSynchronize());
}

bool cuda_reaches_peer(const struct place *from, const struct place *to) {
  int reaches = 0;
  return from->device == to->device || (cu.DeviceCanAccessPeer(&reaches, cuda_device_of(to)->ordinal,
                                                               cuda_device_of(from)->ordinal) == CUDA_SUCCESS &&
                                        reaches);
}
