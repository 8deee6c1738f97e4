#include "backends/cuda/driver.h"

#include <stdlib.h>

enum { MOST_KEPT = 1 << 30, SHARE_OF_DEVICE = 16 };

static CUmemLocation location_of(const struct place *place) {
  return (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, cuda_device_of(place)->ordinal};
}

/* A pool of our own, since its settings would otherwise be everybody's. */
static interop_status create_pool(const struct place *place) {
  const CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = location_of(place)};
  CUmemoryPool pool;
  TRY(CUDA(MemPoolCreate, &pool, &properties));
  atomic_store(&cuda_device_of(place)->pool, pool);
  const uint64_t share = place->device->info.memory_size / SHARE_OF_DEVICE;
  cuuint64_t kept = share < MOST_KEPT ? share : MOST_KEPT;
  int may_wait_for_other_streams = 0;
  TRY(CUDA(MemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &may_wait_for_other_streams));
  return CUDA(MemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
}

/* A reset frees all memory but mappings and what a pool holds. Freeing the latter needs the context to have been
 * started again, so until then it waits in a list of its device. */
struct orphan {
  struct orphan *next;
  CUdeviceptr address;
};

static void free_orphans(const struct place *place) {
  for (struct orphan *orphan = atomic_exchange(&cuda_device_of(place)->orphans, NULL), *next; orphan; orphan = next) {
    next = orphan->next;
    cu.MemFree(orphan->address);
    free(orphan);
  }
}

static void free_orphan(const struct place *place, CUdeviceptr address) {
  struct orphan *orphan = malloc(sizeof *orphan);
  if (!orphan) return;
  *orphan = (struct orphan){.address = address};
  while (!atomic_compare_exchange_weak(&cuda_device_of(place)->orphans, &orphan->next, orphan)) continue;
  unsigned long long id;
  if (cu.CtxGetId(place->native, &id) == CUDA_SUCCESS) free_orphans(place);
}

static interop_status prepare_pool(const struct place *place) {
  /* Guards the creation of pools and service streams. Nothing is locked under it. */
  static struct lock lock = LOCK_OF_RANK(RANK_BACKEND);
  struct cuda_place *state = place->state;
  if (atomic_load_explicit(&state->service, memory_order_acquire)) return INTEROP_OK;
  free_orphans(place);
  lock_take(&lock);
  interop_status status = atomic_load(&cuda_device_of(place)->pool) ? INTEROP_OK : create_pool(place);
  CUstream service = atomic_load(&state->service);
  if (status == INTEROP_OK && !service &&
      (status = CUDA(StreamCreateWithPriority, &service, CU_STREAM_NON_BLOCKING, 0)) == INTEROP_OK)
    atomic_store(&state->service, service);
  lock_drop(&lock);
  return status;
}

static CUstream service_of(const struct place *place) {
  return atomic_load(&((struct cuda_place *)place->state)->service);
}

/* Also without a stream, because freeing anything else waits for the whole device. */
static interop_status allocate_from_pool(struct memory *memory, const struct stream *stream, CUdeviceptr *address) {
  TRY(prepare_pool(memory->place));
  const struct stream service = {.place = memory->place, .native = service_of(memory->place)};
  CUDA_ENTER_STREAM(stream ? stream : &service, true);
  CUstream order = stream ? stream->native : service.native;
  TRY(CUDA(MemAllocFromPoolAsync, address, memory->size, atomic_load(&cuda_device_of(memory->place)->pool), order));
  const interop_status status = stream ? INTEROP_OK : CUDA(StreamSynchronize, order);
  if (status != INTEROP_OK) cu.MemFreeAsync(*address, order);
  memory->stream_ordered = status == INTEROP_OK;
  return status;
}

static CUmemAllocationProp shareable_properties(const struct place *place) {
  return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                               .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                               .location = location_of(place)};
}

static interop_status map_shareable(const struct place *place, CUmemGenericAllocationHandle handle, size_t size,
                                    CUdeviceptr *address) {
  const CUmemAccessDesc access = {location_of(place), CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  TRY(CUDA(MemAddressReserve, address, size, 0, 0, 0));
  interop_status status = CUDA(MemMap, *address, size, 0, handle, 0);
  if (status == INTEROP_OK && (status = CUDA(MemSetAccess, *address, size, &access, 1)) != INTEROP_OK)
    cu.MemUnmap(*address, size);
  if (status != INTEROP_OK) cu.MemAddressFree(*address, size);
  return status;
}

static interop_status allocate_shareable(struct memory *memory, CUdeviceptr *address) {
  const CUmemAllocationProp properties = shareable_properties(memory->place);
  size_t granularity;
  TRY(CUDA(MemGetAllocationGranularity, &granularity, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  atomic_store(&memory->place->device->sharing_unit, granularity);
  CUmemGenericAllocationHandle handle;
  TRY(CUDA(MemCreate, &handle, memory_shared_size(memory), &properties, 0));
  const interop_status status = map_shareable(memory->place, handle, memory_shared_size(memory), address);
  if (status != INTEROP_OK) cu.MemRelease(handle);
  memory->detail = handle;
  return status;
}

static interop_status allocate(struct memory *memory, const struct stream *stream) {
  CUDA_ENTER(memory->place);
  CUdeviceptr address = 0;
  switch (memory->kind) {
  case MEMORY_PINNED:
  case MEMORY_STAGING:
    TRY(CUDA(MemHostAlloc, &memory->host, memory->size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
    address = cuda_address(memory->host);
    break;
  case MEMORY_MANAGED:
    TRY(CUDA(MemAllocManaged, &address, memory->size, CU_MEM_ATTACH_GLOBAL));
    if (cuda_device_of(memory->place)->shares_managed) memory->host = cuda_pointer(address);
    break;
  case MEMORY_SHAREABLE: TRY(allocate_shareable(memory, &address)); break;
  default:
    /* The pool would try to grow until the device is full before it gave up on a size that can never fit. */
    if (cuda_device_of(memory->place)->has_pools && memory->size <= memory->place->device->info.memory_size)
      TRY(allocate_from_pool(memory, stream, &address));
    else
      TRY(CUDA(MemAlloc, &address, memory->size));
  }
  memory->native = cuda_pointer(address);
  return INTEROP_OK;
}

interop_status cuda_memory_allocate(struct memory *memory, struct stream *stream) {
  const interop_status status = allocate(memory, stream);
  if (status == INTEROP_OK) return INTEROP_OK;
  return FAIL_NATIVE(status, INTEROP_BACKEND_CUDA, interop_last_error()->native_code,
                     "can't allocate %zu bytes on %s: %s", memory->size, memory->place->device->selector,
                     interop_last_error()->message);
}

void cuda_memory_free(struct memory *memory, struct stream *stream) {
  if (!memory->owned) return;
  CUDA_SCOPE_FROM(cuda_scope_open(stream ? cuda_context_of(stream) : memory->place->native, true));
  const CUdeviceptr address = cuda_address(memory->native);
  if (memory->kind != MEMORY_SHAREABLE && cuda_place_is_lost(memory->place)) {
    if (memory->stream_ordered) free_orphan(memory->place, address);
  } else if (memory->stream_ordered) {
    cu.MemFreeAsync(address, stream ? stream->native : service_of(memory->place));
  } else if (memory->kind == MEMORY_PINNED || memory->kind == MEMORY_STAGING) {
    cu.MemFreeHost(memory->host);
  } else if (memory->kind == MEMORY_SHAREABLE) {
    cu.MemUnmap(address, memory_shared_size(memory));
    cu.MemAddressFree(address, memory_shared_size(memory));
    cu.MemRelease(memory->detail);
  } else {
    cu.MemFree(address);
    if (memory->kind == MEMORY_IMPORTED) cu.DestroyExternalMemory(cuda_pointer(memory->detail));
  }
}

void cuda_memory_trim(struct place *place) {
  CUmemoryPool pool = atomic_load(&cuda_device_of(place)->pool);
  if (!pool) return;
  CUDA_SCOPE(place, true);
  if (scope.result == CUDA_SUCCESS && service_of(place)) cu.StreamSynchronize(service_of(place));
  cu.MemPoolTrimTo(pool, 0);
}

interop_status cuda_memory_export(const struct memory *memory, int *descriptor, size_t *exported_size) {
  CUDA_ENTER(memory->place);
  *exported_size = memory_shared_size(memory);
  return CUDA(MemExportToShareableHandle, descriptor, memory->detail, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
}

bool cuda_host_pin(struct place *place, void *host, size_t size, bool pin) {
  CUDA_SCOPE(place, true);
  return scope.result == CUDA_SUCCESS &&
         (pin ? cu.MemHostRegister(host, size, 0) : cu.MemHostUnregister(host)) == CUDA_SUCCESS;
}
