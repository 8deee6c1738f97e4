#include "conformance.h"

#include <malloc.h>

SUITE(events);

TEST(events, are_pending_until_the_work_before_them_has_finished) {
  OWNED(queue) queue = test_queue();
  OWNED(event) before = test_event(queue);
  struct gate *gate = gate_close(queue, NULL);
  OWNED(event) after = test_event(queue);
  CHECK_EQUAL(interop_event_get_backend(after), test_backend());
  CHECK(interop_event_get_context(after) == test_context());
  ASSERT_OK(interop_event_wait(before));
  gate_wait_until_reached(gate);
  CHECK(has_finished(before) && !has_finished(after));
  gate_open(gate);
  ASSERT_OK(interop_event_wait(after));
  CHECK(has_finished(after));
}

TEST(events, a_timed_wait_gives_up_and_then_ends_as_a_wait_does) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  atomic_int deleted = 0;
  ASSERT_OK(interop_buffer_add_deleter(x, count_call, &deleted));
  struct gate *gate = gate_close(queue, x);
  OWNED(event) after = test_event(queue);
  drop_buffer(&x);
  bool finished = true;
  ASSERT_OK(interop_event_wait_for(after, 0, &finished));
  CHECK(!finished);
  ASSERT_OK(interop_event_wait_for(after, 5000000, &finished));
  CHECK(!finished && deleted == 0);
  INVALID("finished is NULL", interop_event_wait_for(after, 0, NULL));
  const pthread_t opener = open_soon(gate);
  ASSERT_OK(interop_event_wait_for(after, UINT64_MAX, &finished));
  CHECK(finished && deleted == 1);
  join_thread(opener);
}

TEST(events, a_timed_wait_gives_the_error_of_a_failed_event) {
  OWNED(queue) queue = test_queue();
  struct gate *gate = gate_close(queue, NULL);
  OWNED(event) after = test_event(queue);
  gate_fail(gate, 42);
  bool finished = false;
  REFUSED(CALLBACK, "returned 42", interop_event_wait_for(after, UINT64_MAX, &finished));
  CHECK(!finished);
}

TEST(events, cover_raw_work_and_outlive_their_queue) {
  OWNED(queue) observer = test_queue();
  OWNED(queue) queue = test_queue();
  const struct raw_queue native = raw_queue_of(queue);
  const struct raw_span memory = {raw()->memory_create(native.place, BYTES), 0};
  raw()->fill(native, memory, BYTES, 1);
  raw()->launch(native, native_kernel_for(queue, "slow_add"), memory.handle, WORDS, 2);
  OWNED(event) done = test_event(queue);
  drop_queue(&queue);
  poll_until_finished(done);
  ASSERT_RAW_FILLED(raw_queue_of(observer), memory, 3);
  raw()->destroy(native.place, RAW_MEMORY, memory.handle);
}

TEST(events, give_a_native_handle_only_once_it_stands_for_their_work) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  const struct raw_span span = span_of(x, queue, INTEROP_READ);
  kernel_for(queue, "slow_add");
  const pthread_t opener = open_soon(gate_close(queue, NULL));
  run_kernel(queue, "slow_add", x, 1);
  OWNED(event) done = test_event(queue);
  void *native = NULL;
  ASSERT_OK(raw()->get_native(RAW_EVENT, done, test_device(), &native));
  OWNED(queue) observer = test_queue();
  raw()->event_wait(raw_queue_of(observer).place, native);
  ASSERT_RAW_FILLED(raw_queue_of(observer), span, 2);
  join_thread(opener);
}

static void check_unflushed(interop_queue *home, interop_queue *peer) {
  const struct raw_place place = raw_queue_of(home).place;
  const struct raw_queue source = {place, raw()->queue_create(place)};
  const struct raw_span memory = {raw()->memory_create(place, BYTES), 0};
  for (uint32_t way = 0; way < 3; way++) {
    raw()->fill(source, memory, BYTES, way);
    OWNED(event) done = adopt_on(home, RAW_EVENT, raw()->event_record(source), INTEROP_TRANSFER);
    if (way == 0) poll_until_finished(done);
    if (way == 1) ASSERT_OK(interop_event_wait(done));
    if (way == 2) ASSERT_OK(interop_queue_depend_on(peer, done));
    if (way == 2) ASSERT_OK(interop_queue_wait(peer));
    CHECK(has_finished(done));
    ASSERT_RAW_FILLED(raw_queue_of(home), memory, way);
  }
  raw()->destroy(place, RAW_MEMORY, memory.handle);
  raw()->destroy(place, RAW_QUEUE, source.handle);
}

TEST(events, that_are_adopted_finish_with_no_flush_by_their_owner) { for_each_peer(check_unflushed); }

TEST(events, can_be_depended_on_by_their_own_queue_and_after_they_have_finished) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) other = queue_elsewhere();
  struct gate *gate = gate_close(queue, NULL);
  OWNED(buffer) x = test_buffer(queue, WORDS, 6);
  OWNED(event) filled = test_event(queue);
  ASSERT_OK(interop_queue_depend_on(queue, filled));
  gate_open(gate);
  ASSERT_FILLED(queue, x, 6);
  ASSERT_OK(interop_queue_depend_on(queue, filled));
  ASSERT_OK(interop_queue_depend_on(other, filled));
  ASSERT_FILLED(other, x, 6);
}

TEST(events, of_profiling_queues_give_the_time_between_them) {
  OWNED(queue) queue = NULL;
  ASSERT_OK(interop_queue_create(NULL, test_device(), INTEROP_QUEUE_PROFILING | INTEROP_QUEUE_HIGH_PRIORITY, &queue));
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  kernel_for(queue, "slow_add");
  const pthread_t opener = open_soon(gate_close(queue, NULL));
  OWNED(event) start = test_event(queue);
  run_kernel(queue, "slow_add", x, 1);
  OWNED(event) end = test_event(queue);
  int64_t forward = 0, backward = 0, none = 1;
  ASSERT_OK(interop_event_get_elapsed(start, end, &forward));
  ASSERT_OK(interop_event_get_elapsed(end, start, &backward));
  ASSERT_OK(interop_event_get_elapsed(end, end, &none));
  CHECK(forward > 0 && backward < 0 && none == 0);
  CHECK(has_finished(end));
  join_thread(opener);

  OWNED(queue) plain = test_queue();
  OWNED(event) untimed = test_event(plain);
  INVALID("INTEROP_QUEUE_PROFILING", interop_event_get_elapsed(start, untimed, &none));
  INVALID("INTEROP_QUEUE_PROFILING", interop_event_get_elapsed(untimed, end, &none));
  OWNED(queue) elsewhere = queue_elsewhere();
  OWNED(queue) distant = NULL;
  ASSERT_OK(
      interop_queue_create(interop_queue_get_context(elsewhere), test_device(), INTEROP_QUEUE_PROFILING, &distant));
  OWNED(event) foreign = test_event(distant);
  REFUSED(CONTEXT_MISMATCH, "context", interop_event_get_elapsed(start, foreign, &none));
  CHECK_EQUAL(none, 0);
}

TEST(events, that_are_transferred_and_released_leave_memory_flat) {
  enum { BATCH = 1000, BATCHES = 100, WARM_UP = 5 };
  OWNED(queue) queue = test_queue();
  const struct raw_queue native = raw_queue_of(queue);
  const struct raw *driver = raw();
  size_t settled = 0;
  for (int batch = 0; batch < BATCHES; batch++) {
    for (int i = 0; i < BATCH; i++)
      interop_event_release(adopt_on(queue, RAW_EVENT, driver->event_record(native), INTEROP_TRANSFER));
    ASSERT_OK(interop_queue_wait(queue));
    if (batch == WARM_UP) settled = mallinfo2().uordblks;
    /* A sanitizer's allocator reports nothing here, and finds leaks itself. */
    if (batch == WARM_UP && settled == 0) return;
  }
  CHECK(mallinfo2().uordblks < settled + 16 * BATCH * BATCHES);
}
