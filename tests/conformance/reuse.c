/* Released memory serves later buffers. */
#include "conformance.h"

SUITE(reuse);

/* The old buffer's last write is still to come, or running, when its successor is made and filled on another queue. */
static void check_no_early_reuse(void) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) other = test_queue();
  for (uint32_t round = 0; round < 8; round++) {
    interop_queue *user = round & 1 ? other : queue, *successor = round & 2 ? other : queue;
    uint32_t seen[WORDS] = {0};
    OWNED(buffer) old = test_buffer(queue, WORDS, 1);
    kernel_for(user, "slow_add");
    struct gate *gate = round & 4 ? gate_close(user, NULL) : NULL;
    run_kernel(user, "slow_add", old, 1);
    ASSERT_OK(interop_queue_read(user, old, 0, BYTES, seen));
    drop_buffer(&old);
    OWNED(buffer) fresh = test_buffer(successor, WORDS, 50);
    if (gate) gate_open(gate);
    ASSERT_OK(interop_queue_wait(user));
    ASSERT_WORDS(seen, WORDS, 2);
    ASSERT_FILLED(successor, fresh, 50);
  }
}

TEST(reuse, never_hands_out_memory_that_is_still_in_use) { check_no_early_reuse(); }

/* How many of `count` released buffers still hold their native context, where the driver counts that. */
static long count_kept(size_t count, size_t size) {
  if (!raw()->retain) skip_test("only a reference count shows what the pool keeps");
  OWNED(queue) queue = test_queue_elsewhere();
  const struct raw_place place = raw_queue_of(queue).place;
  const long before = raw()->references(place, RAW_CONTEXT, place.context);
  interop_buffer *buffers[1000];
  for (size_t i = 0; i < count; i++) buffers[i] = new_buffer(queue, size, 0);
  const long live = raw()->references(place, RAW_CONTEXT, place.context) - before;
  for (size_t i = 0; i < count; i++) interop_buffer_release(buffers[i]);
  const long kept = raw()->references(place, RAW_CONTEXT, place.context) - before;
  drop_queue(&queue);
  if (live != (long)count) skip_test("the driver's buffers don't hold their context");
  return kept;
}

TEST(reuse, is_bounded_in_number_and_in_bytes) {
  const long small = count_kept(1000, BYTES), large = count_kept(32, 16 << 20);
  CHECK(small >= 1 && small <= 64);
  CHECK(large >= 1 && large <= 16);
}

TEST_ALONE(reuse, that_is_disabled_gives_the_same_answers_and_keeps_nothing) {
  setenv("INTEROP_DISABLE", "pools", 1);
  check_no_early_reuse();
  CHECK_EQUAL(count_kept(10, BYTES), 0);
}

TEST(reuse, gives_released_memory_to_the_next_buffer_of_its_size) {
  if (test_backend() == INTEROP_BACKEND_CUDA) skip_test("the driver's pool decides");
  OWNED(queue) queue = test_queue();
  OWNED(buffer) first = test_buffer(queue, WORDS, 0xc0ffee);
  ASSERT_OK(interop_queue_wait(queue));
  drop_buffer(&first);
  /* Had the driver got the memory back, it would hand it out here. */
  OWNED(buffer)
  decoy = adopt_on(queue, RAW_MEMORY, raw()->memory_create(raw_queue_of(queue).place, BYTES), INTEROP_TRANSFER);
  test_fill(queue, decoy, 0);
  OWNED(buffer) second = new_buffer(queue, BYTES, 0);
  ASSERT_FILLED(queue, second, 0xc0ffee);
}

TEST(reuse, keeps_live_buffers_of_many_sizes_apart) {
  enum { SLOTS = 16 };
  OWNED(queue) queue = test_queue();
  interop_buffer *live[SLOTS] = {NULL};
  uint32_t values[SLOTS] = {0}, state = 1;
  for (uint32_t round = 0; round < 400 + SLOTS; round++) {
    state = state * 1664525 + 1013904223;
    const size_t slot = round < 400 ? state >> 28 : round - 400;
    if (live[slot]) ASSERT_FILLED(queue, live[slot], values[slot]);
    drop_buffer(&live[slot]);
    values[slot] = round;
    if (round < 400) live[slot] = test_buffer(queue, 1 + (state >> 8 & 7) * 1000, round);
  }
}

TEST(reuse, an_allocation_past_the_devices_memory_fails_and_harms_nothing) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  interop_buffer_release(test_buffer(queue, WORDS, 2));
  interop_buffer *huge = NULL;
  const uint64_t size = interop_device_get_info(test_device())->memory_size + (1 << 20);
  REFUSED(OUT_OF_MEMORY, "bytes", interop_buffer_create(queue, size, 1, 0, &huge));
  CHECK(!huge);
  ASSERT_FILLED(queue, x, 1);
}
