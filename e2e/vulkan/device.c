#include "device.h"

#include "../vendor_test.h"

#include <err.h>
#include <string.h>

enum { MOST_LISTED = 32 };

struct vulkan vulkan;

void vulkan_check(VkResult result, const char *call) {
  if (result != VK_SUCCESS) errx(EXIT_FAILURE, "FAILED: %s gave VkResult %d", call, result);
}

static void create_instance(void) {
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  const VkResult result = vkCreateInstance(&info, NULL, &vulkan.instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) errx(EXIT_SKIPPED, "skipped: there is no Vulkan driver");
  vulkan_check(result, "vkCreateInstance");
}

static VkPhysicalDevice find_physical_device(const interop_device_info *wanted) {
  VkPhysicalDevice devices[MOST_LISTED];
  uint32_t count = MOST_LISTED;
  /* With drivers but none of their hardware, the loader gives an error instead of an empty list. */
  if (vkEnumeratePhysicalDevices(vulkan.instance, &count, devices) < 0) count = 0;
  for (uint32_t i = 0; i < count; i++) {
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &ids};
    vkGetPhysicalDeviceProperties2(devices[i], &all);
    if (all.properties.apiVersion < VK_API_VERSION_1_2 || memcmp(ids.deviceUUID, wanted->uuid, VK_UUID_SIZE) != 0)
      continue;
    printf("Vulkan: %s\n", all.properties.deviceName);
    memcpy(vulkan.uuid, ids.deviceUUID, VK_UUID_SIZE);
    return devices[i];
  }
  errx(EXIT_SKIPPED, "skipped: of %u Vulkan devices, none has version 1.2 and the UUID of %s", count, wanted->selector);
}

static uint32_t find_queue_family(void) {
  VkQueueFamilyProperties families[MOST_LISTED];
  uint32_t count = MOST_LISTED;
  vkGetPhysicalDeviceQueueFamilyProperties(vulkan.physical, &count, families);
  for (uint32_t i = 0; i < count; i++)
    if (families[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) return i;
  errx(EXIT_SKIPPED, "skipped: the Vulkan device has no graphics or compute queue");
}

static void create_device(void) {
  static const char *const extensions[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                           VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = vulkan.family,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkPhysicalDeviceVulkan12Features features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                     .timelineSemaphore = VK_TRUE};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = 2,
                                   .ppEnabledExtensionNames = extensions};
  const VkResult result = vkCreateDevice(vulkan.physical, &info, NULL, &vulkan.device);
  if (result == VK_ERROR_EXTENSION_NOT_PRESENT)
    errx(EXIT_SKIPPED, "skipped: the Vulkan device lacks %s or %s", extensions[0], extensions[1]);
  vulkan_check(result, "vkCreateDevice");
}

void vulkan_open(const interop_queue *queue) {
  create_instance();
  vulkan.physical = find_physical_device(interop_device_get_info(interop_queue_get_device(queue)));
  vulkan.family = find_queue_family();
  create_device();
  vkGetDeviceQueue(vulkan.device, vulkan.family, 0, &vulkan.queue);
  const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = vulkan.family};
  VULKAN(vkCreateCommandPool, vulkan.device, &pool, NULL, &vulkan.pool);
}

void vulkan_close(void) {
  vkDestroyCommandPool(vulkan.device, vulkan.pool, NULL);
  vkDestroyDevice(vulkan.device, NULL);
  vkDestroyInstance(vulkan.instance, NULL);
}

static uint32_t find_memory_type(uint32_t allowed, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(vulkan.physical, &memory);
  for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
    if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & properties) == properties) return i;
  errx(EXIT_FAILURE, "FAILED: none of Vulkan's memory types %#x has the properties %#x", allowed, properties);
}

VkDeviceMemory vulkan_allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags properties, const void *next) {
  const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .pNext = next,
                                     .allocationSize = needs.size,
                                     .memoryTypeIndex = find_memory_type(needs.memoryTypeBits, properties)};
  VkDeviceMemory memory;
  const VkResult result = vkAllocateMemory(vulkan.device, &info, NULL, &memory);
  if (result != VK_SUCCESS)
    errx(EXIT_FAILURE, "FAILED: vkAllocateMemory gave VkResult %d for %zu %s bytes of type %u", result,
         (size_t)needs.size, next ? "shared" : "private", info.memoryTypeIndex);
  return memory;
}

VkCommandBuffer vulkan_begin_commands(void) {
  const VkCommandBufferAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = vulkan.pool, .commandBufferCount = 1};
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                          .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  VkCommandBuffer commands;
  VULKAN(vkAllocateCommandBuffers, vulkan.device, &info, &commands);
  VULKAN(vkBeginCommandBuffer, commands, &begin);
  return commands;
}

void vulkan_submit(VkSemaphore wait, VkCommandBuffer commands, VkSemaphore signal, uint64_t value) {
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                .waitSemaphoreValueCount = 1,
                                                .pWaitSemaphoreValues = &value,
                                                .signalSemaphoreValueCount = 1,
                                                .pSignalSemaphoreValues = &value};
  const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .pNext = &values,
                             .waitSemaphoreCount = 1,
                             .pWaitSemaphores = &wait,
                             .pWaitDstStageMask = &stage,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &commands,
                             .signalSemaphoreCount = 1,
                             .pSignalSemaphores = &signal};
  VULKAN(vkQueueSubmit, vulkan.queue, 1, &info, VK_NULL_HANDLE);
}

void vulkan_finish(void) { VULKAN(vkQueueWaitIdle, vulkan.queue); }
