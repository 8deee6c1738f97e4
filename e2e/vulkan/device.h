/* The program's one Vulkan device and queue, with no window. A failure ends the program and names the call. */
#ifndef E2E_VULKAN_DEVICE_H
#define E2E_VULKAN_DEVICE_H

#include <interop/interop.h>
#include <vulkan/vulkan.h>

extern struct vulkan {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkDevice device;
  uint32_t family;
  VkQueue queue;
  VkCommandPool pool;
  uint8_t uuid[VK_UUID_SIZE];
} vulkan;

void vulkan_check(VkResult result, const char *call);
#define VULKAN(function, ...) vulkan_check(function(__VA_ARGS__), #function)

/* Opens the hardware that `queue` runs on, or skips the program if Vulkan can't share with it. */
void vulkan_open(const interop_queue *queue);
void vulkan_close(void);

/* `next` is the pNext of the VkMemoryAllocateInfo. */
VkDeviceMemory vulkan_allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags properties, const void *next);

/* Starts a command buffer that can be submitted many times, and lasts until vulkan_close(). */
VkCommandBuffer vulkan_begin_commands(void);

/* Runs `commands` between a wait and a signal. Binary semaphores ignore `value`. */
void vulkan_submit(VkSemaphore wait, VkCommandBuffer commands, VkSemaphore signal, uint64_t value);

/* Blocks until all that was submitted has finished. */
void vulkan_finish(void);

#endif
