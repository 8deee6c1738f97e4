/* Vulkan's side of every program here: shared pixels, two semaphores, and an image in place of a window.
 *
 * Vulkan works in turns, counted from 1. Each waits for `to_vulkan` and signals `from_vulkan`, with the turn's number
 * if they are timelines. The functions that take a turn submit it and return at once. */
#ifndef E2E_VULKAN_SCREEN_H
#define E2E_VULKAN_SCREEN_H

#include "objects.h"

/* A `delay` for the draw kernel, of several milliseconds on any device. */
enum { LONG_DELAY = 1 << 21 };

struct screen {
  uint32_t width, height, turns;
  struct vulkan_buffer pixels;
  struct vulkan_semaphore to_vulkan, from_vulkan;
  VkImage image;
  VkDeviceMemory image_memory;
  VkCommandBuffer copy_to_image;
  struct vulkan_buffer snapshots; /* a picture on the host for each of the latest turns */
};

/* Takes `pixels` over. Their size gives the height. The latest `kept` turns can be checked. */
struct screen screen_open(struct vulkan_buffer pixels, uint32_t width, interop_semaphore_kind kind, uint32_t kept);
void screen_close(const struct screen *screen);

/* A turn that copies the pixels into the image. */
void screen_show(struct screen *screen);

/* The same, and then it reads the image back. A slow turn goes on reading the pixels for milliseconds, so whoever
 * fails to wait for it spoils the picture. */
void screen_show_and_keep(struct screen *screen, bool is_slow);

/* A slow turn that writes a frame into the pixels. */
void screen_paint(struct screen *screen, uint32_t frame);

/* Blocks until Vulkan has finished, and gives the picture that a turn kept. */
const uint32_t *screen_get_picture(const struct screen *screen, uint32_t turn);

/* What the draw kernel does, on the host. */
void draw_on_host(const struct screen *screen, uint32_t *pixels, uint32_t frame);

/* Fails unless every pixel is that of `frame`. `whose` starts the message. */
void expect_frame(const struct screen *screen, const uint32_t *pixels, uint32_t frame, const char *whose);

#endif
