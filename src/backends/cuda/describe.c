/* Checks the user's memory before it is wrapped. */
#include "backends/cuda/driver.h"

/* Memory from a pool or a mapping belongs to its device, and has no context. That of a green context has the primary.
 */
static interop_status check_owner(const struct place *place, int ordinal, CUcontext owner) {
  if (ordinal != cuda_device_of(place)->ordinal)
    return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, INTEROP_BACKEND_CUDA, 0,
                       "the memory is on CUDA device %d, and the queue's context on %s", ordinal,
                       place->device->selector);
  bool is_shared = !owner || owner == place->native;
  if (!is_shared) TRY(cuda_context_is_green_of(place->native, owner, &is_shared));
  return is_shared ? INTEROP_OK
                   : FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, INTEROP_BACKEND_CUDA, 0,
                                 "the memory belongs to another CUcontext than the queue's");
}

struct pointer {
  CUcontext owner;
  unsigned type, managed;
  int ordinal;
  CUdeviceptr start, on_device;
  size_t length;
};

/* Only `on_device` depends on the current context. */
static CUresult ask(const void *address, bool is_in_context, struct pointer *known) {
  static const CUpointer_attribute attributes[] = {
      CU_POINTER_ATTRIBUTE_CONTEXT,        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
      CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
  void *values[] = {&known->owner, &known->type,   &known->managed,  &known->ordinal,
                    &known->start, &known->length, &known->on_device};
  return cu.PointerGetAttributes(sizeof values / sizeof *values - !is_in_context, (CUpointer_attribute *)attributes,
                                 values, cuda_address(address));
}

COLD __attribute__((noinline)) static interop_status ask_in_context(const struct stream *stream, const void *address,
                                                                    struct pointer *known) {
  CUDA_ENTER(stream->place);
  TRY(cuda_check("cuPointerGetAttributes", ask(address, true, known)));
  if (known->type != 0) return INTEROP_OK;
  /* What a capture allocates is unknown to the driver until the graph runs. */
  CUDA_MEM_ALLOC_NODE_PARAMS allocation = {.dptr = 0};
  TRY(cuda_capture_find_allocation(stream, cuda_address(address), &allocation));
  REQUIRE(allocation.dptr,
          "the address is not memory that CUDA knows; for plain host memory use "
          "interop_buffer_make_from_host, and wrap a graph's memory in its capture or after its launch");
  known->start = allocation.dptr;
  known->length = allocation.bytesize;
  known->ordinal = allocation.poolProps.location.id;
  return INTEROP_OK;
}

/* `detail` gets the start of the allocation, or 0 if a graph owns that. */
HOT interop_status cuda_memory_describe(const struct stream *stream, const void *address, size_t size,
                                        struct memory *memory) {
  const struct place *place = stream->place;
  *memory = (struct memory){.size = size, .native = (void *)address};
  if (size == 0) return INTEROP_OK;
  REQUIRE(address, "native is NULL");
  struct pointer known = {0};
  if (UNLIKELY(cuda_is_careful() || ask(address, false, &known) != CUDA_SUCCESS || known.type != CU_MEMORYTYPE_DEVICE))
    TRY(ask_in_context(stream, address, &known));
  if (known.type != 0) memory->detail = known.start;
  const size_t offset = (size_t)(cuda_address(address) - known.start);
  REQUIRE(offset >= known.length || size <= known.length - offset,
          "%zu bytes are out of range: the allocation ends %zu bytes after the address", size, known.length - offset);
  memory->kind = known.managed ? MEMORY_MANAGED : known.type == CU_MEMORYTYPE_HOST ? MEMORY_PINNED : MEMORY_DEVICE;
  if (memory->kind == MEMORY_PINNED || (known.managed && cuda_device_of(place)->shares_managed))
    memory->host = (void *)address;
  if (memory->kind == MEMORY_PINNED && known.on_device) memory->native = cuda_pointer(known.on_device);
  return memory->kind == MEMORY_DEVICE ? check_owner(place, known.ordinal, known.owner) : INTEROP_OK;
}
