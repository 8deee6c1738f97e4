/* A library on the old CUDA interop and one on the new take turns on one buffer and one queue. */
#include "../basic/job.h"
#include "neighbours.h"

int main(int argc, char **argv) {
  job job;
  job_start(&job, argc > 1 ? argv[1] : "cuda");

  for (uint32_t round = 1; round <= 10; round++) {
    job_launch(&job);
#if INTEROP_HAS_OLD_CUDA_INTEROP
    const handles from_old = old_set(job.queue, job.numbers, 100 / round, round);
    for (size_t i = 0; i < 100 / round; i++) job.expected[i] = round;
#endif
    const size_t count = 200, to = 200 + 50 * round;
    const handles from_new = new_copy(job.queue, job.numbers, count, to);
    memcpy(job.expected + to, job.expected, count * sizeof *job.expected);
    EXPECT(from_new.address != 0);
#if INTEROP_HAS_OLD_CUDA_INTEROP
    EXPECT(from_old.context == from_new.context);
    EXPECT(from_old.stream == from_new.stream);
    EXPECT(from_old.address == from_new.address);
#endif
  }

  job_finish(&job);
  return 0;
}
