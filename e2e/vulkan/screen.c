#include "screen.h"

#include "kernels.h"

#include <err.h>
#include <stdlib.h>

enum { SLOW_REPEATS = 500, TRANSFERS = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT };

static void create_image(struct screen *screen) {
  const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .imageType = VK_IMAGE_TYPE_2D,
                                  .format = VK_FORMAT_R8G8B8A8_UNORM,
                                  .extent = {screen->width, screen->height, 1},
                                  .mipLevels = 1,
                                  .arrayLayers = 1,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .tiling = VK_IMAGE_TILING_OPTIMAL,
                                  .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VULKAN(vkCreateImage, vulkan.device, &info, NULL, &screen->image);
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(vulkan.device, screen->image, &needs);
  screen->image_memory = vulkan_allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, NULL);
  VULKAN(vkBindImageMemory, vulkan.device, screen->image, screen->image_memory, 0);
}

/* Between turns the pixels belong to the other API, which Vulkan treats as a queue family. */
static void pass_pixels(const struct screen *screen, VkCommandBuffer commands, uint32_t from, uint32_t to) {
  const VkBufferMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                         .srcAccessMask = TRANSFERS,
                                         .dstAccessMask = TRANSFERS,
                                         .srcQueueFamilyIndex = from,
                                         .dstQueueFamilyIndex = to,
                                         .buffer = screen->pixels.buffer,
                                         .size = VK_WHOLE_SIZE};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 1,
                       &barrier, 0, NULL);
}

static VkCommandBuffer begin_turn(const struct screen *screen) {
  VkCommandBuffer commands = vulkan_begin_commands();
  pass_pixels(screen, commands, VK_QUEUE_FAMILY_EXTERNAL, vulkan.family);
  return commands;
}

static VkCommandBuffer end_turn(const struct screen *screen, VkCommandBuffer commands) {
  pass_pixels(screen, commands, vulkan.family, VK_QUEUE_FAMILY_EXTERNAL);
  VULKAN(vkEndCommandBuffer, commands);
  return commands;
}

static void submit_turn(struct screen *screen, VkCommandBuffer commands) {
  vulkan_submit(screen->to_vulkan.semaphore, commands, screen->from_vulkan.semaphore, ++screen->turns);
}

static void finish_writes(VkCommandBuffer commands, VkPipelineStageFlags before_stage, VkAccessFlags before_access) {
  const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                   .dstAccessMask = before_access};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, before_stage, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static void change_layout(const struct screen *screen, VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) {
  const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                        .dstAccessMask = TRANSFERS,
                                        .oldLayout = from,
                                        .newLayout = to,
                                        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .image = screen->image,
                                        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1,
                       &barrier);
}

static VkBufferImageCopy whole_image(const struct screen *screen, size_t buffer_offset) {
  return (VkBufferImageCopy){.bufferOffset = buffer_offset,
                             .imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
                             .imageExtent = {screen->width, screen->height, 1}};
}

static void copy_to_image(const struct screen *screen, VkCommandBuffer commands) {
  const VkBufferImageCopy region = whole_image(screen, screen->pixels.offset);
  change_layout(screen, commands, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
  vkCmdCopyBufferToImage(commands, screen->pixels.buffer, screen->image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1,
                         &region);
}

static size_t snapshot_offset(const struct screen *screen, uint32_t turn) {
  return turn * screen->pixels.size % screen->snapshots.size;
}

static uint32_t *snapshot_of(const struct screen *screen, uint32_t turn) {
  return (uint32_t *)screen->snapshots.host + snapshot_offset(screen, turn) / sizeof(uint32_t);
}

struct screen screen_open(struct vulkan_buffer pixels, uint32_t width, interop_semaphore_kind kind, uint32_t kept) {
  struct screen screen = {.width = width,
                          .height = (uint32_t)(pixels.size / sizeof(uint32_t) / width),
                          .pixels = pixels,
                          .to_vulkan = vulkan_semaphore_exportable(kind),
                          .from_vulkan = vulkan_semaphore_exportable(kind),
                          .snapshots = vulkan_buffer_on_host(kept * pixels.size)};
  create_image(&screen);
  screen.copy_to_image = begin_turn(&screen);
  copy_to_image(&screen, screen.copy_to_image);
  end_turn(&screen, screen.copy_to_image);
  return screen;
}

void screen_close(const struct screen *screen) {
  vulkan_finish();
  vulkan_buffer_destroy(&screen->snapshots);
  vkDestroyImage(vulkan.device, screen->image, NULL);
  vkFreeMemory(vulkan.device, screen->image_memory, NULL);
  vulkan_semaphore_destroy(&screen->from_vulkan);
  vulkan_semaphore_destroy(&screen->to_vulkan);
  vulkan_buffer_destroy(&screen->pixels);
}

void screen_show(struct screen *screen) { submit_turn(screen, screen->copy_to_image); }

void screen_show_and_keep(struct screen *screen, bool is_slow) {
  VkCommandBuffer commands = begin_turn(screen);
  for (int i = 0; i < (is_slow ? SLOW_REPEATS : 1); i++) copy_to_image(screen, commands);
  const VkBufferImageCopy region = whole_image(screen, snapshot_offset(screen, screen->turns + 1));
  change_layout(screen, commands, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  vkCmdCopyImageToBuffer(commands, screen->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, screen->snapshots.buffer, 1,
                         &region);
  finish_writes(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  submit_turn(screen, end_turn(screen, commands));
}

void screen_paint(struct screen *screen, uint32_t frame) {
  const struct vulkan_buffer *pixels = &screen->pixels;
  draw_on_host(screen, snapshot_of(screen, screen->turns + 1), frame);
  VkCommandBuffer commands = begin_turn(screen);
  for (int i = 0; i < SLOW_REPEATS; i++) {
    vkCmdFillBuffer(commands, pixels->buffer, pixels->offset, pixels->size, 0);
    finish_writes(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
  }
  const VkBufferCopy region = {snapshot_offset(screen, screen->turns + 1), pixels->offset, pixels->size};
  vkCmdCopyBuffer(commands, screen->snapshots.buffer, pixels->buffer, 1, &region);
  submit_turn(screen, end_turn(screen, commands));
}

const uint32_t *screen_get_picture(const struct screen *screen, uint32_t turn) {
  vulkan_finish();
  return snapshot_of(screen, turn);
}

void draw_on_host(const struct screen *screen, uint32_t *pixels, uint32_t frame) {
  for (uint32_t y = 0; y < screen->height; y++)
    for (uint32_t x = 0; x < screen->width; x++) *pixels++ = colour_at(x, y, frame);
}

void expect_frame(const struct screen *screen, const uint32_t *pixels, uint32_t frame, const char *whose) {
  const uint32_t count = screen->width * screen->height;
  uint32_t wrong = 0, first = 0;
  for (uint32_t i = 0; i < count; i++)
    if (pixels[i] != colour_at(i % screen->width, i / screen->width, frame) && wrong++ == 0) first = i;
  if (wrong == 0) return;
  const uint32_t x = first % screen->width, y = first / screen->width;
  errx(EXIT_FAILURE,
       "FAILED: %s of frame %u has %u of %u pixels wrong. (%u, %u) is %#x, not %#x; the frame before has %#x there, "
       "and the next %#x",
       whose, frame, wrong, count, x, y, pixels[first], colour_at(x, y, frame), colour_at(x, y, frame - 1),
       colour_at(x, y, frame + 1));
}
