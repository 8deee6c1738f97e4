/* What the time between two events includes. */
#include "conformance.h"

SUITE(elapsed);

TEST(elapsed, includes_the_wait_for_another_queue) {
  enum { HELD_MICROSECONDS = 10000 };
  OWNED(queue) queue = NULL;
  ASSERT_OK(interop_queue_create(NULL, test_device(), INTEROP_QUEUE_PROFILING, &queue));
  OWNED(queue) other = test_queue();
  OWNED(buffer) x = test_buffer(other, WORDS, 0);
  struct gate *gate = gate_close(other, x);
  OWNED(event) start = test_event(queue);
  test_fill(queue, x, 1);
  OWNED(event) end = test_event(queue);
  ASSERT_OK(interop_event_wait(start));
  usleep(HELD_MICROSECONDS);
  gate_open(gate);
  int64_t nanoseconds = 0;
  ASSERT_OK(interop_event_get_elapsed(start, end, &nanoseconds));
  CHECK(nanoseconds / 1000 > HELD_MICROSECONDS / 2); /* a device's clock need not keep the host's pace exactly */
}
