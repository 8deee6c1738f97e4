/* Step 4: each of the two queues brightens half of the image. */
#include "tutorial/job.h"

int main(int argc, char **argv) {
  struct plain *plain = plain_open();
  const struct job job = borrow(plain);
  const struct other other = other_open(argc > 1 ? argv[1] : NULL);

  interop_buffer *top, *bottom;
  CHECK(interop_buffer_region(job.pixels, 0, PIXELS / 2, &top));
  CHECK(interop_buffer_region(job.pixels, PIXELS / 2, PIXELS / 2, &bottom));
  submit_brighten(other.queue, other.brighten, bottom);
  submit_brighten(job.queue, job.brighten, top);
  submit_clear(&job);
  submit_count(&job);
  CHECK(interop_queue_wait(job.queue));
  interop_buffer_release(top);
  interop_buffer_release(bottom);

  other_close(&other);
  give_back(&job);
  plain_check_and_close(plain);
}
