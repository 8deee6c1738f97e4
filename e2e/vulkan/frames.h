#ifndef E2E_VULKAN_FRAMES_H
#define E2E_VULKAN_FRAMES_H

#include "screen.h"

/* Draws frames 1 to `count` on `queue`, and has a new screen show and keep each. */
void draw_frames(interop_queue *queue, struct screen *screen, uint32_t count);

#endif
