/* The cases of `sharing`. CMakeLists.txt reads the names too, and makes a test of each. */
#ifndef E2E_VULKAN_CASES_H
#define E2E_VULKAN_CASES_H

#include "scene.h"

enum { WIDTH = 1280, HEIGHT = 720, PIXELS = WIDTH * HEIGHT, FRAME_SIZE = PIXELS * sizeof(uint32_t) };

/* clang-format off */
#define CASES(X) \
  /* memory_cases.c */ \
  X(plain_allocation) X(dedicated_allocation) X(offset_in_allocation) X(exported_buffer) X(exported_region) \
  X(stale_host_copy) X(written_on_host) X(read_by_other_backend) X(written_by_other_backend) \
  /* order_cases.c */ \
  X(wait_before_signal) X(signal_behind_host_task) X(early_release) X(early_release_in_backlog) \
  /* descriptor_cases.c */ \
  X(repeated_memory_imports) X(repeated_semaphore_imports) X(repeated_exports) \
  X(closed_memory) X(closed_semaphore) X(dev_null_as_memory) X(dev_null_as_semaphore) \
  X(semaphore_as_memory) X(memory_as_semaphore) X(memory_with_wrong_uuid) X(semaphore_with_wrong_uuid) \
  X(overstated_allocation) X(wrong_semaphore_kind)
/* clang-format on */

#define DECLARE_CASE(name) void name(struct scene *scene);
CASES(DECLARE_CASE)

#endif
