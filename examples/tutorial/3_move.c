/* Step 3: the first stage runs on the device that the argument selects, or on the best one. */
#include "tutorial/job.h"

int main(int argc, char **argv) {
  struct plain *plain = plain_open();
  const struct job job = borrow(plain);
  const struct other other = other_open(argc > 1 ? argv[1] : NULL);

  submit_brighten(other.queue, other.brighten, job.pixels);
  submit_clear(&job);
  submit_count(&job);
  CHECK(interop_queue_wait(job.queue));

  other_close(&other);
  give_back(&job);
  plain_check_and_close(plain);
}
