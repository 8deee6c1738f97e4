/* Allocations. Device memory has addresses that the host can't follow. */
#include "driver.h"

#include <string.h>

static const uintptr_t first_device_address = UINT64_C(0xff00000000000000);

size_t bytes_allocated[ZE_MEMORY_TYPE_SHARED + 1];

static ze_result_t create(ze_context_handle_t handle, ze_memory_type_t type, int device, size_t size, size_t alignment,
                          void **address) {
  enum { PAGE = 4096, POISONED_BYTES = 1 << 16 };
  static uintptr_t next_device_offset;
  struct object *context = object_get(TEST_ZE_CONTEXT, handle);
  if (size == 0 || size > MAX_ALLOCATION) return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  if (alignment > PAGE || alignment & (alignment - 1)) return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
  void *bytes = NULL;
  if (posix_memalign(&bytes, alignment < 128 ? 128 : alignment, size) != 0) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  memset(bytes, 0xcd, size < POISONED_BYTES ? size : POISONED_BYTES);

  uintptr_t start = (uintptr_t)bytes;
  if (type == ZE_MEMORY_TYPE_DEVICE) {
    start = first_device_address + next_device_offset;
    next_device_offset += (size / PAGE + 2) * PAGE;
  }
  struct allocation *allocation = object_create(TEST_ZE_MEMORY, sizeof *allocation, context, start, size);
  bytes_allocated[type] += size;
  allocation->type = type;
  allocation->device = device;
  allocation->bytes = bytes;
  *address = (void *)start;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeMemAllocDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *on_device,
                                         size_t size, size_t alignment, ze_device_handle_t device, void **address) {
  BEGIN_CALL;
  RULE(on_device->stype == ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, "wrong stype");
  return create(context, ZE_MEMORY_TYPE_DEVICE, device_index(device), size, alignment, address);
}

static ze_result_t test_zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *on_host,
                                       size_t size, size_t alignment, void **address) {
  BEGIN_CALL;
  RULE(on_host->stype == ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, "wrong stype");
  return create(context, ZE_MEMORY_TYPE_HOST, -1, size, alignment, address);
}

static ze_result_t test_zeMemAllocShared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *on_device,
                                         const ze_host_mem_alloc_desc_t *on_host, size_t size, size_t alignment,
                                         ze_device_handle_t device, void **address) {
  BEGIN_CALL;
  RULE(on_device->stype == ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC &&
           on_host->stype == ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
       "wrong stype");
  return create(context, ZE_MEMORY_TYPE_SHARED, device ? device_index(device) : -1, size, alignment, address);
}

static ze_result_t test_zeMemFree(ze_context_handle_t context, void *address) {
  BEGIN_DESTRUCTOR;
  struct allocation *allocation = object_get(TEST_ZE_MEMORY, address);
  RULE(allocation->object.context == object_get(TEST_ZE_CONTEXT, context), "the allocation is of another context");
  char *bytes = allocation->bytes;
  object_destroy(&allocation->object);
  free(bytes);
  return ZE_RESULT_SUCCESS;
}

struct allocation *allocation_at(const void *address) {
  struct object *object = object_at(address);
  return object && object->kind == TEST_ZE_MEMORY ? (struct allocation *)object : NULL;
}

static const struct allocation *allocation_in(ze_context_handle_t handle, const void *address) {
  const struct object *context = object_get(TEST_ZE_CONTEXT, handle);
  const struct allocation *allocation = allocation_at(address);
  return allocation && allocation->object.context == context ? allocation : NULL;
}

static ze_result_t test_zeMemGetAllocProperties(ze_context_handle_t context, const void *address,
                                                ze_memory_allocation_properties_t *properties,
                                                ze_device_handle_t *device) {
  BEGIN_CALL;
  RULE(properties->stype == ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES, "wrong stype");
  const struct allocation *allocation = allocation_in(context, address);
  properties->type = allocation ? allocation->type : ZE_MEMORY_TYPE_UNKNOWN;
  if (allocation && device) *device = allocation->device < 0 ? NULL : device_handle(allocation->device);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeMemGetAddressRange(ze_context_handle_t context, const void *address, void **base,
                                             size_t *size) {
  BEGIN_CALL;
  const struct allocation *allocation = allocation_in(context, address);
  if (!allocation) return ZE_RESULT_ERROR_UNKNOWN;
  if (base) *base = (void *)allocation->object.handle;
  if (size) *size = allocation->object.extent;
  return ZE_RESULT_SUCCESS;
}

char *memory_resolve(struct command *command, const struct object *context, int device, const void *address,
                     size_t size, bool may_be_system) {
  const struct allocation *allocation = allocation_at(address);
  if (!allocation) {
    RULE(may_be_system && (uintptr_t)address < first_device_address, "%p is in no live allocation", address);
    return (char *)address;
  }
  const size_t offset = (uintptr_t)address - allocation->object.handle;
  RULE(size <= allocation->object.extent - offset, "%zu bytes at %p run past their allocation", size, address);
  /* To a copy, another context's host or shared memory is system memory like any other. */
  if (!may_be_system || allocation->type == ZE_MEMORY_TYPE_DEVICE) {
    RULE(allocation->object.context == context, "%p is memory of another context", address);
    RULE(allocation->device < 0 || devices_are_peers(device, allocation->device), "device %d can't reach device %d",
         device, allocation->device);
  }
  command_use(command, &allocation->object);
  return allocation->bytes + offset;
}

TABLE(Mem, mem, ENTRY(Mem, AllocDevice), ENTRY(Mem, AllocHost), ENTRY(Mem, AllocShared), ENTRY(Mem, Free),
      ENTRY(Mem, GetAllocProperties), ENTRY(Mem, GetAddressRange))
