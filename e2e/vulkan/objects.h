/* Vulkan's buffers and semaphores, and the descriptors that stand for them. */
#ifndef E2E_VULKAN_OBJECTS_H
#define E2E_VULKAN_OBJECTS_H

#include "device.h"

#include <interop/external.h>

/* `buffer` starts where `memory` does, and the bytes in use are the `size` from `offset`. */
struct vulkan_buffer {
  VkBuffer buffer;
  VkDeviceMemory memory;
  size_t allocation_size, offset, size;
  bool is_dedicated;
  void *host; /* NULL in device memory */
};

struct vulkan_buffer vulkan_buffer_on_host(size_t size);
struct vulkan_buffer vulkan_buffer_exportable(size_t offset, size_t size, bool is_dedicated);
/* Takes the descriptor over. */
struct vulkan_buffer vulkan_buffer_import(const interop_external_memory *memory);
void vulkan_buffer_destroy(const struct vulkan_buffer *buffer);

struct vulkan_semaphore {
  VkSemaphore semaphore;
  interop_semaphore_kind kind;
};

struct vulkan_semaphore vulkan_semaphore_exportable(interop_semaphore_kind kind);
void vulkan_semaphore_destroy(const struct vulkan_semaphore *semaphore);

/* Each call gives a new descriptor, for the caller to close. */
interop_external_memory vulkan_buffer_export(const struct vulkan_buffer *buffer);
interop_external_semaphore vulkan_semaphore_export(const struct vulkan_semaphore *semaphore);

#endif
