/* Memory that is imported by descriptor. */
#include "descriptor.h"
#include "driver.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { OFFSET_ALIGNMENT = 256 };

struct external_memory {
  struct object object;
  int descriptor;
  size_t size;
};

static void external_memory_free(struct object *object) { close(((struct external_memory *)object)->descriptor); }

CUresult cuImportExternalMemory(CUexternalMemory *handle, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *description) {
  ENTER(NEEDS_CONTEXT | UNSAFE);
  REQUIRE(handle && description && description->type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD);
  REQUIRE(description->size && description->flags <= CUDA_EXTERNAL_MEMORY_DEDICATED && IS_ZERO(description->reserved));
  TRY(context_current()->fault);
  const int given = description->handle.fd;
  if (fcntl(given, F_GETFD) < 0) return CUDA_ERROR_OPERATING_SYSTEM;
  const size_t allocation_size = descriptor_memory_size(given, context_current()->device);
  if (!allocation_size) return CUDA_ERROR_INVALID_HANDLE;
  REQUIRE(description->size <= allocation_size);
  /* The real driver closes the descriptor at once, so that its number is free for the next file. */
  const int kept = fcntl(given, F_DUPFD_CLOEXEC, 0);
  if (kept < 0) return CUDA_ERROR_OPERATING_SYSTEM;
  close(given);

  struct external_memory *external = object_new(sizeof *external, context_current());
  external->object.on_free = external_memory_free;
  external->descriptor = kept;
  external->size = description->size;
  *handle = object_publish(&external->object, CUDA_DOUBLE_EXTERNAL_MEMORY);
  return CUDA_SUCCESS;
}

static size_t offset_in_page(size_t position) { return position % (size_t)sysconf(_SC_PAGESIZE); }

static void mapping_free(struct object *object) {
  const size_t lead = offset_in_page(object->handle);
  munmap(as_pointer(object->handle - lead), lead + object->extent);
  object_release(((struct memory *)object)->physical);
}

CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr *address, CUexternalMemory handle,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *buffer) {
  ENTER(NEEDS_CONTEXT | UNSAFE);
  struct external_memory *external;
  FIND(external, EXTERNAL_MEMORY, handle);
  struct context *context = external->object.context;
  TRY(context_require(context));
  REQUIRE(address && buffer && buffer->flags == 0 && IS_ZERO(buffer->reserved));
  REQUIRE(buffer->offset % OFFSET_ALIGNMENT == 0 && buffer->offset < external->size);
  REQUIRE(buffer->size && buffer->size <= external->size - buffer->offset);
  const size_t lead = offset_in_page(buffer->offset);
  char *pages = mmap(NULL, lead + buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED, external->descriptor,
                     (off_t)(buffer->offset - lead));
  if (pages == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;

  struct memory *memory = memory_new(SORT_IMPORTED, context, context->device, pages + lead, buffer->size);
  memory->object.on_free = mapping_free;
  memory->physical = object_retain(&external->object);
  *address = memory->object.handle;
  return CUDA_SUCCESS;
}

/* Its mappings may be freed afterwards, but no longer used. */
CUresult cuDestroyExternalMemory(CUexternalMemory handle) {
  ENTER(NEVER_FAILS | UNSAFE);
  struct object *external;
  FIND(external, EXTERNAL_MEMORY, handle);
  for (const struct object *object = live_objects; object; object = object->next)
    if (object->kind == CUDA_DOUBLE_MEMORY && ((const struct memory *)object)->physical == external &&
        object->pending && !external->context->fault)
      return violation(CUDA_ERROR_ILLEGAL_STATE, "%zu commands still use its mapping", object->pending);
  object_destroy(external);
  return CUDA_SUCCESS;
}
