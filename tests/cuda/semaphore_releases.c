/* Released semaphores in a program that never waits through the library. */
#include "other_side.h"

#include <unistd.h>

CUDA_SUITE(semaphore_releases);

Test(semaphore_releases, that_were_pending_are_completed_by_later_ones) {
  enum { ROUNDS = 24, MOST_LEFT = 4 };
  require_double();
  enter_primary();
  interop_queue *queue = test_queue();
  CUstream stream = stream_of(queue);
  const int vulkan = fake->new_semaphore(true);
  const interop_external_semaphore external = {.descriptor = vulkan, .kind = INTEROP_SEMAPHORE_TIMELINE};
  for (uint64_t value = 1; value <= ROUNDS; value++) {
    interop_semaphore *semaphore = NULL;
    ASSERT_OK(interop_semaphore_import(queue, &external, &semaphore));
    ASSERT_OK(interop_queue_wait_semaphore(queue, semaphore, value, 0, NULL));
    interop_semaphore_release(semaphore);
    const size_t left = fake->live(CUDA_DOUBLE_SEMAPHORE);
    CHECK(left >= 1 && left <= MOST_LEFT);
    fake->signal_semaphore(vulkan, value);
    CU(cuStreamSynchronize(stream));
  }
  interop_queue_release(queue);
  close(vulkan);
}
