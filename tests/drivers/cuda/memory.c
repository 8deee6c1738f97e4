/* Allocations, and what the driver knows about a pointer. */
#include "driver.h"

enum { ALIGNMENT = 256, POISONED_SIZE = 1 << 20, POISON = 0xCD };

static void memory_uncharge(struct object *object) {
  const struct memory *memory = (struct memory *)object;
  if (memory->charged) machine.memory_used[memory->device] -= object->extent;
}

static void memory_free(struct object *object) {
  object_release((struct object *)((struct memory *)object)->pool);
  free(as_pointer(object->handle));
}

struct memory *memory_new(enum memory_sort sort, struct context *context, CUdevice device, void *address, size_t size) {
  struct memory *memory = object_new(sizeof *memory, context);
  if (!address) {
    if (posix_memalign(&address, ALIGNMENT, size)) checked(NULL);
    /* Fresh memory must not look like zeros, or like what the last owner wrote. */
    memset(address, POISON, size < POISONED_SIZE ? size : POISONED_SIZE);
    memory->object.on_free = memory_free;
  }
  memory->object.on_destroy = memory_uncharge;
  memory->object.handle = (uintptr_t)address;
  memory->object.extent = size;
  memory->sort = sort;
  memory->device = device;
  object_publish(&memory->object, CUDA_DOUBLE_MEMORY);
  return memory;
}

struct memory *memory_at(uintptr_t address) {
  return object_lookup(CUDA_DOUBLE_MEMORY, address, 1);
}

CUresult memory_find_start(uintptr_t address, unsigned sorts, struct memory **memory) {
  FIND(*memory, MEMORY, address);
  if ((*memory)->object.handle == address && (sorts >> (*memory)->sort & 1)) return CUDA_SUCCESS;
  return violation(CUDA_ERROR_INVALID_VALUE, "%p isn't the start of memory that this call frees", as_pointer(address));
}

static CUresult check_import(const struct memory *memory) {
  if (memory->sort != SORT_IMPORTED || !memory->physical->destroyed) return CUDA_SUCCESS;
  return violation(CUDA_ERROR_ILLEGAL_ADDRESS, "memory %p is used after its import was destroyed",
                   as_pointer(memory->object.handle));
}

CUresult memory_find_range(uintptr_t address, size_t size, struct memory **memory) {
  FIND(*memory, MEMORY, address);
  TRY(check_import(*memory));
  if (size <= (*memory)->object.handle + (*memory)->object.extent - address) return CUDA_SUCCESS;
  return violation(CUDA_ERROR_INVALID_VALUE, "%zu bytes at %p run past their allocation", size, as_pointer(address));
}

CUresult memory_check_reach(const struct memory *memory, const struct context *context) {
  TRY(check_import(memory));
  if (memory->sort == SORT_DEVICE || memory->sort == SORT_IMPORTED ? context_reaches(context, memory->object.context)
      : memory->sort == SORT_POOLED                                ? memory->pool->access[context->device]
      : memory->sort == SORT_MAPPED                                ? memory->access[context->device]
                                                                   : true)
    return CUDA_SUCCESS;
  return violation(CUDA_ERROR_ILLEGAL_ADDRESS, "memory %p of device %d isn't mapped in this context of device %d",
                   as_pointer(memory->object.handle), memory->device, context->device);
}

CUresult access_update(bool *access, const CUmemAccessDesc *descriptions, size_t count) {
  for (size_t i = 0; i < count; i++) {
    REQUIRE(descriptions[i].location.type == CU_MEM_LOCATION_TYPE_DEVICE);
    TRY(device_check(descriptions[i].location.id));
    access[descriptions[i].location.id] = descriptions[i].flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  }
  return CUDA_SUCCESS;
}

static CUresult allocate(enum memory_sort sort, size_t size, void *address) {
  struct context *context = context_current();
  REQUIRE(size);
  TRY(context->fault);
  if (size > machine.memory_size) return CUDA_ERROR_OUT_OF_MEMORY;
  if (sort == SORT_DEVICE) TRY(device_take_memory(context->device, size));
  struct memory *memory = memory_new(sort, context, context->device, NULL, size);
  memory->charged = sort == SORT_DEVICE;
  memcpy(address, &memory->object.handle, sizeof memory->object.handle);
  return CUDA_SUCCESS;
}

/* A real free hides a mistake by waiting for the device. */
static CUresult release(uintptr_t address, unsigned sorts) {
  struct memory *memory;
  if (!address) return CUDA_SUCCESS;
  TRY(memory_find_start(address, sorts, &memory));
  return object_destroy_idle(&memory->object);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  ENTER(NEEDS_CONTEXT | UNSAFE);
  return allocate(SORT_DEVICE, size, address);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT | UNSAFE);
  REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
  if (!machine.attributes[CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY]) return CUDA_ERROR_NOT_SUPPORTED;
  return allocate(SORT_MANAGED, size, address);
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT | UNSAFE);
  (void)flags;
  return allocate(SORT_PINNED, size, (void *)address);
}

CUresult cuMemAllocHost(void **address, size_t size) { return cuMemHostAlloc(address, size, 0); }

CUresult cuMemFree(CUdeviceptr address) {
  ENTER(NEVER_FAILS | NEEDS_CONTEXT | UNSAFE);
  return release(address, 1 << SORT_DEVICE | 1 << SORT_MANAGED | 1 << SORT_POOLED | 1 << SORT_IMPORTED);
}

CUresult cuMemFreeHost(void *address) {
  ENTER(NEVER_FAILS | NEEDS_CONTEXT | UNSAFE);
  return release((uintptr_t)address, 1 << SORT_PINNED);
}

CUresult cuMemHostRegister(void *address, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT | UNSAFE);
  (void)flags;
  REQUIRE(address && size);
  if (object_lookup(CUDA_DOUBLE_MEMORY, (uintptr_t)address, size)) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  memory_new(SORT_REGISTERED, context_current(), context_current()->device, address, size);
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *address) {
  ENTER(NEVER_FAILS | NEEDS_CONTEXT | UNSAFE);
  return release((uintptr_t)address, 1 << SORT_REGISTERED);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *device_address, void *address, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  REQUIRE(flags == 0 && memory_at((uintptr_t)address));
  *device_address = (uintptr_t)address;
  return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *size, CUdeviceptr address) {
  ENTER(NEEDS_CONTEXT);
  const struct memory *memory = memory_at(address);
  if (!memory) return CUDA_ERROR_NOT_FOUND;
  if (start) *start = memory->object.handle;
  if (size) *size = memory->object.extent;
  return CUDA_SUCCESS;
}

/* Memory that the driver doesn't know has zeros for everything. Pooled and mapped memory have no context. */
static CUresult describe(uintptr_t address, CUpointer_attribute attribute, void *value) {
  static const struct memory unknown = {.device = CU_DEVICE_INVALID};
  const struct memory *found = memory_at(address);
  if (found && found->unmapped) found = NULL;
  const struct memory *memory = found ? found : &unknown;
  const bool on_host = memory->sort == SORT_PINNED || memory->sort == SORT_REGISTERED;
  const bool managed = memory->sort == SORT_MANAGED;
  const struct context *context = memory->object.context;
  uint64_t wide = 0;
  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    *(unsigned *)value = !found ? 0 : on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    return CUDA_SUCCESS;
  case CU_POINTER_ATTRIBUTE_IS_MANAGED: *(unsigned *)value = managed; return CUDA_SUCCESS;
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)value = memory->device; return CUDA_SUCCESS;
  case CU_POINTER_ATTRIBUTE_CONTEXT: wide = context ? context->object.handle : 0; break;
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: wide = found ? address : 0; break;
  case CU_POINTER_ATTRIBUTE_HOST_POINTER: wide = on_host || managed ? address : 0; break;
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: wide = memory->object.handle; break;
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE: wide = memory->object.extent; break;
  case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: wide = memory->pool ? memory->pool->object.handle : 0; break;
  default: return violation(CUDA_ERROR_INVALID_VALUE, "the double lacks pointer attribute %d", attribute);
  }
  memcpy(value, &wide, sizeof wide);
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  ENTER(0);
  REQUIRE(memory_at(address));
  return describe(address, attribute, value);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address) {
  ENTER(0);
  for (unsigned i = 0; i < count; i++) TRY(describe(address, attributes[i], values[i]));
  return CUDA_SUCCESS;
}
