/* A kernel draws frames straight into Vulkan's memory. Two semaphores keep the two sides in step on the device, and
 * the host waits only at the end. */
#include "frames.h"

#include "common/example.h"

#include <interop/external.h>
#include <unistd.h>

static interop_buffer *import_pixels(interop_queue *queue, interop_external_memory memory) {
  interop_buffer *pixels;
  CHECK(interop_buffer_import(queue, &memory, sizeof(uint32_t), INTEROP_READ_WRITE, &pixels));
  close(memory.descriptor); /* it is still ours, and the buffer doesn't need it */
  return pixels;
}

static interop_semaphore *import_semaphore(interop_queue *queue, interop_external_semaphore external) {
  interop_semaphore *semaphore;
  CHECK(interop_semaphore_import(queue, &external, &semaphore));
  close(external.descriptor);
  return semaphore;
}

void draw_frames(interop_queue *queue, struct screen *screen, uint32_t count) {
  interop_buffer *pixels = import_pixels(queue, vulkan_buffer_export(&screen->pixels));
  interop_semaphore *drawn = import_semaphore(queue, vulkan_semaphore_export(&screen->to_vulkan));
  interop_semaphore *copied = import_semaphore(queue, vulkan_semaphore_export(&screen->from_vulkan));
  interop_kernel *draw = create_kernel(queue, "draw");
  const interop_range range = {.dimensions = 2, .global = {screen->width, screen->height}};
  const interop_arg vulkan_reads = interop_arg_buffer(pixels, INTEROP_READ);

  for (uint32_t frame = 1; frame <= count; frame++) {
    /* Each side is slow in some frames, so that a missing wait of the other would spoil the picture. */
    const uint32_t delay = frame % 3 == 1 ? LONG_DELAY : 0;
    const bool is_vulkan_slow = frame % 3 == 2;
    const uint64_t value = screen->to_vulkan.kind == INTEROP_SEMAPHORE_TIMELINE ? frame : 0;

    const interop_arg args[] = {interop_arg_buffer(pixels, INTEROP_WRITE | INTEROP_DISCARD),
                                interop_arg_value(&frame, sizeof frame), interop_arg_value(&delay, sizeof delay)};
    CHECK(interop_queue_launch(queue, draw, &range, 3, args));
    CHECK(interop_queue_signal_semaphore(queue, drawn, value, 1, &vulkan_reads));
    CHECK(interop_queue_flush(queue)); /* a binary semaphore's signal must reach the driver before its wait does */
    screen_show_and_keep(screen, is_vulkan_slow); /* vkQueueSubmit: wait for `drawn`, copy, signal `copied` */
    CHECK(interop_queue_wait_semaphore(queue, copied, value, 1, &vulkan_reads));
  }
  CHECK(interop_queue_wait(queue));

  interop_kernel_release(draw);
  interop_semaphore_release(copied);
  interop_semaphore_release(drawn);
  interop_buffer_release(pixels);
}
