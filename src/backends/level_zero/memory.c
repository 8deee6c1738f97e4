#include "backends/level_zero/objects.h"

/* That of the widest OpenCL C type, and so of the longest fill pattern. */
enum { ALIGNMENT = 128 };

interop_status level_zero_memory_allocate(struct memory *memory, struct stream *stream) {
  (void)stream;
  const ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  const ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  ze_context_handle_t context = memory->place->native;
  ze_device_handle_t device = memory->place->device->native;
  void *address = NULL;
  switch (memory->kind) {
  case MEMORY_PINNED:
  case MEMORY_STAGING:
    TRY(ZE(zeMemAllocHost, context, &on_host, memory->size, ALIGNMENT, &address));
    memory->host = address;
    break;
  case MEMORY_MANAGED:
    TRY(ZE(zeMemAllocShared, context, &on_device, &on_host, memory->size, ALIGNMENT, device, &address));
    memory->host = address;
    break;
  default: TRY(ZE(zeMemAllocDevice, context, &on_device, memory->size, ALIGNMENT, device, &address));
  }
  memory->native = address;
  return INTEROP_OK;
}

void level_zero_memory_free(struct memory *memory, struct stream *stream) {
  (void)stream;
  if (memory->owned) level_zero.zeMemFree(memory->place->native, memory->native);
}
