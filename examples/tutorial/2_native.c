/* Step 2: the raw call becomes a native command. */
#include "tutorial/job.h"

int main(void) {
  struct plain *plain = plain_open();
  const struct job job = borrow(plain);

  submit_brighten(job.queue, job.brighten, job.pixels);
  submit_clear(&job);
  submit_count(&job);
  CHECK(interop_queue_wait(job.queue));

  give_back(&job);
  plain_check_and_close(plain);
}
