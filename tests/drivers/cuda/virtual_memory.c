/* Memory that can be exported. It is a memfd, so whoever maps the descriptor really shares it. */
#include "descriptor.h"
#include "driver.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GRANULARITY = 2 << 20 };

struct physical {
  struct object object;
  CUdevice device;
  size_t size;
  int descriptor;
  bool exportable;
};

static CUresult check_properties(const CUmemAllocationProp *properties) {
  REQUIRE(properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
  REQUIRE(properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  return device_check(properties->location.id);
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option) {
  ENTER(0);
  (void)option;
  TRY(check_properties(properties));
  *granularity = GRANULARITY;
  return CUDA_SUCCESS;
}

static void physical_free(struct object *object) {
  const struct physical *physical = (struct physical *)object;
  machine.memory_used[physical->device] -= physical->size;
  close(physical->descriptor);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
  ENTER(UNSAFE);
  TRY(check_properties(properties));
  REQUIRE(size && size % GRANULARITY == 0 && flags == 0);
  TRY(device_take_memory(properties->location.id, size));
  struct physical *physical = object_new(sizeof *physical, NULL);
  physical->object.on_free = physical_free;
  physical->device = properties->location.id;
  physical->size = size;
  physical->exportable = properties->requestedHandleTypes == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  physical->descriptor = descriptor_new_memory(physical->device, size);
  if (physical->descriptor < 0) {
    object_release(&physical->object);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  *handle = (uintptr_t)object_publish(&physical->object, CUDA_DOUBLE_PHYSICAL_MEMORY);
  return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  ENTER(NEVER_FAILS | UNSAFE);
  struct object *physical;
  FIND(physical, PHYSICAL_MEMORY, handle);
  object_destroy(physical);
  return CUDA_SUCCESS;
}

CUresult cuMemExportToShareableHandle(void *descriptor, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  ENTER(0);
  struct physical *physical;
  FIND(physical, PHYSICAL_MEMORY, handle);
  REQUIRE(physical->exportable && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && flags == 0);
  *(int *)descriptor = fcntl(physical->descriptor, F_DUPFD_CLOEXEC, 0);
  return *(int *)descriptor < 0 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
  ENTER(UNSAFE);
  (void)hint;
  REQUIRE(size && size % GRANULARITY == 0 && (alignment & (alignment - 1)) == 0 && flags == 0);
  void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  struct object *range = object_new(sizeof *range, NULL);
  *address = range->handle = (uintptr_t)start;
  range->extent = size;
  object_publish(range, CUDA_DOUBLE_ADDRESS_RANGE);
  return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  ENTER(NEVER_FAILS | UNSAFE);
  struct object *range;
  FIND(range, ADDRESS_RANGE, address);
  if (range->handle != address || range->extent != size || object_lookup(CUDA_DOUBLE_MEMORY, address, size))
    return violation(CUDA_ERROR_INVALID_VALUE, "the range isn't the one reserved, or is still mapped");
  munmap(as_pointer(address), size);
  object_destroy(range);
  return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  ENTER(UNSAFE);
  struct object *range;
  struct physical *physical;
  FIND(range, ADDRESS_RANGE, address);
  FIND(physical, PHYSICAL_MEMORY, handle);
  REQUIRE(offset == 0 && flags == 0 && size == physical->size && address + size <= range->handle + range->extent);
  REQUIRE(!object_lookup(CUDA_DOUBLE_MEMORY, address, size));
  if (mmap(as_pointer(address), size, PROT_NONE, MAP_SHARED | MAP_FIXED, physical->descriptor, 0) == MAP_FAILED)
    return CUDA_ERROR_OUT_OF_MEMORY;
  memory_new(SORT_MAPPED, NULL, physical->device, as_pointer(address), size)->physical =
      object_retain(&physical->object);
  return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *descriptions, size_t count) {
  ENTER(UNSAFE);
  struct memory *memory;
  TRY(memory_find_start(address, 1 << SORT_MAPPED, &memory));
  REQUIRE(size == memory->object.extent);
  TRY(access_update(memory->access, descriptions, count));
  return mprotect(as_pointer(address), size, PROT_READ | PROT_WRITE) ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  ENTER(NEVER_FAILS | UNSAFE);
  struct memory *memory;
  TRY(memory_find_start(address, 1 << SORT_MAPPED, &memory));
  if (size != memory->object.extent) return violation(CUDA_ERROR_INVALID_VALUE, "the size isn't the one mapped");
  struct object *physical = memory->physical;
  TRY(object_destroy_idle(&memory->object));
  object_release(physical);
  return mprotect(as_pointer(address), size, PROT_NONE) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}
