#include "objects.h"

#include "../vendor_test.h"

#include <string.h>

#define MEMORY_HANDLE VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT
#define SEMAPHORE_HANDLE VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT

/* The loader has no symbols for the functions of these extensions. */
#define EXTENSION(function, ...)                                                                                       \
  vulkan_check(((PFN_##function)vkGetDeviceProcAddr(vulkan.device, #function))(__VA_ARGS__), #function)

static VkMemoryRequirements create_buffer(struct vulkan_buffer *buffer, bool is_shared) {
  const VkExternalMemoryBufferCreateInfo external = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                     .handleTypes = MEMORY_HANDLE};
  const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .pNext = is_shared ? &external : NULL,
                                   .size = buffer->offset + buffer->size,
                                   .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VULKAN(vkCreateBuffer, vulkan.device, &info, NULL, &buffer->buffer);
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(vulkan.device, buffer->buffer, &needs);
  return needs;
}

static void bind_memory(struct vulkan_buffer *buffer, VkMemoryRequirements needs, VkMemoryPropertyFlags properties,
                        const void *next) {
  buffer->memory = vulkan_allocate(needs, properties, next);
  buffer->allocation_size = needs.size;
  VULKAN(vkBindBufferMemory, vulkan.device, buffer->buffer, buffer->memory, 0);
}

struct vulkan_buffer vulkan_buffer_on_host(size_t size) {
  const VkMemoryPropertyFlags properties =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  struct vulkan_buffer buffer = {.size = size};
  bind_memory(&buffer, create_buffer(&buffer, false), properties, NULL);
  VULKAN(vkMapMemory, vulkan.device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.host);
  return buffer;
}

struct vulkan_buffer vulkan_buffer_exportable(size_t offset, size_t size, bool is_dedicated) {
  struct vulkan_buffer buffer = {.offset = offset, .size = size, .is_dedicated = is_dedicated};
  const VkMemoryRequirements needs = create_buffer(&buffer, true);
  const VkMemoryDedicatedAllocateInfo dedicated = {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                   .buffer = buffer.buffer};
  const VkExportMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                           .pNext = is_dedicated ? &dedicated : NULL,
                                           .handleTypes = MEMORY_HANDLE};
  bind_memory(&buffer, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &info);
  return buffer;
}

struct vulkan_buffer vulkan_buffer_import(const interop_external_memory *memory) {
  expect(memcmp(memory->device_uuid, vulkan.uuid, VK_UUID_SIZE) == 0, "the memory's UUID isn't Vulkan's");
  struct vulkan_buffer buffer = {.offset = memory->offset, .size = memory->size};
  VkMemoryRequirements needs = create_buffer(&buffer, true);
  expect(needs.size <= memory->allocation_size, "the allocation is too small for Vulkan's buffer");
  needs.size = memory->allocation_size;
  const VkImportMemoryFdInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, .handleType = MEMORY_HANDLE, .fd = memory->descriptor};
  bind_memory(&buffer, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &info);
  return buffer;
}

void vulkan_buffer_destroy(const struct vulkan_buffer *buffer) {
  vkDestroyBuffer(vulkan.device, buffer->buffer, NULL);
  vkFreeMemory(vulkan.device, buffer->memory, NULL);
}

interop_external_memory vulkan_buffer_export(const struct vulkan_buffer *buffer) {
  interop_external_memory external = {.flags = buffer->is_dedicated ? INTEROP_EXTERNAL_DEDICATED : 0,
                                      .allocation_size = buffer->allocation_size,
                                      .offset = buffer->offset,
                                      .size = buffer->size};
  memcpy(external.device_uuid, vulkan.uuid, VK_UUID_SIZE);
  const VkMemoryGetFdInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, .memory = buffer->memory, .handleType = MEMORY_HANDLE};
  EXTENSION(vkGetMemoryFdKHR, vulkan.device, &info, &external.descriptor);
  return external;
}

struct vulkan_semaphore vulkan_semaphore_exportable(interop_semaphore_kind kind) {
  const VkSemaphoreTypeCreateInfo timeline = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                              .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  const VkExportSemaphoreCreateInfo external = {.sType = VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                                .pNext = kind == INTEROP_SEMAPHORE_TIMELINE ? &timeline : NULL,
                                                .handleTypes = SEMAPHORE_HANDLE};
  const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &external};
  struct vulkan_semaphore semaphore = {.kind = kind};
  VULKAN(vkCreateSemaphore, vulkan.device, &info, NULL, &semaphore.semaphore);
  return semaphore;
}

void vulkan_semaphore_destroy(const struct vulkan_semaphore *semaphore) {
  vkDestroySemaphore(vulkan.device, semaphore->semaphore, NULL);
}

interop_external_semaphore vulkan_semaphore_export(const struct vulkan_semaphore *semaphore) {
  interop_external_semaphore external = {.kind = semaphore->kind};
  memcpy(external.device_uuid, vulkan.uuid, VK_UUID_SIZE);
  const VkSemaphoreGetFdInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR,
                                        .semaphore = semaphore->semaphore,
                                        .handleType = SEMAPHORE_HANDLE};
  EXTENSION(vkGetSemaphoreFdKHR, vulkan.device, &info, &external.descriptor);
  return external;
}
