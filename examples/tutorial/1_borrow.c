/* Step 1: libinterop launches the program's own kernels, on its own queue and memory. */
#include "tutorial/job.h"

int main(void) {
  struct plain *plain = plain_open();
  const struct job job = borrow(plain);

  submit_brighten(job.queue, job.brighten, job.pixels);
  plain_clear(plain); /* still a raw call */
  submit_count(&job);
  CHECK(interop_queue_wait(job.queue));

  give_back(&job);
  plain_check_and_close(plain);
}
