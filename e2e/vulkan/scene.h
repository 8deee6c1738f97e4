/* What the cases and the benchmark start from: a queue, a screen, and the library's handles for the screen's objects.
 */
#ifndef E2E_VULKAN_SCENE_H
#define E2E_VULKAN_SCENE_H

#include "../vendor_test.h"
#include "screen.h"

#include <err.h>

struct scene {
  interop_queue *queue;
  interop_kernel *draw;
  interop_semaphore_kind kind;
  uint32_t width;
  size_t size; /* bytes in a frame */

  /* scene_share() or scene_import() sets these. */
  struct screen screen;
  interop_buffer *pixels;
  interop_semaphore *to_vulkan, *from_vulkan;
  uint32_t signals;
};

/* Opens the queue and Vulkan, or skips the program. */
void scene_open(struct scene *scene, const char *selector, interop_semaphore_kind kind, uint32_t width,
                uint32_t height);
void scene_close(struct scene *scene);

/* Opens the screen and imports its semaphores. Takes over the two buffers, which are the same memory. */
void scene_share(struct scene *scene, struct vulkan_buffer vulkans, interop_buffer *ours);

/* The same for memory that Vulkan allocates. */
void scene_import(struct scene *scene, size_t offset, bool is_dedicated);

void scene_release_handles(struct scene *scene);

/* Launches `draw`, which is slow, over the pixels. */
void scene_draw(const struct scene *scene, interop_queue *queue, interop_kernel *draw, uint32_t frame);

/* The library's calls before and after one of Vulkan's turns. `access` is what Vulkan does. */
void scene_signal(struct scene *scene, uint32_t access);
void scene_wait(const struct scene *scene, uint32_t access);

/* Both give Vulkan a turn between those calls. The first waits for it, and checks that it saw `frame`. */
void scene_expect_shown(struct scene *scene, uint32_t frame);
void scene_paint(struct scene *scene, uint32_t frame);

/* Reads a buffer on `queue`, and checks that it holds `frame`. */
void scene_expect_read(const struct scene *scene, interop_queue *queue, interop_buffer *buffer, uint32_t frame);

/* Sends a frame to Vulkan and another back, and checks both. */
void scene_round_trip(struct scene *scene);

#endif
