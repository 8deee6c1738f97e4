/* The fastest hand-written CUDA that draws into a screen, as the benchmark's baseline. */
#ifndef E2E_VULKAN_RAW_FRAMES_H
#define E2E_VULKAN_RAW_FRAMES_H

#include "screen.h"

#include <interop/cuda.h>

struct raw_frames {
  CUstream stream;
  CUfunction function;
  CUlaunchConfig launch;
  CUexternalMemory memory;
  CUdeviceptr pixels;
  CUexternalSemaphore drawn, copied;
};

/* Uses the kernel's own function over `range`, and leaves its context current, as a CUDA program has it. */
struct raw_frames raw_frames_open(const struct screen *screen, interop_kernel *draw, interop_device *device,
                                  const interop_range *range);
void raw_frames_close(const struct raw_frames *raw);

/* Waits for Vulkan's turn before `frame`, draws, and signals the next. */
void raw_frames_submit(const struct raw_frames *raw, uint32_t frame);

#endif
