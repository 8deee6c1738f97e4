/* Which commands go to the backlog, and which go straight to the driver. */
#include "../drivers/level_zero/control.h"
#include "pending.h"
#include "probe.h"

SUITE(backlog);

static bool share_a_context(interop_queue *first, interop_queue *second) {
  return interop_queue_get_context(first) == interop_queue_get_context(second);
}

static void check_device_work(interop_queue *home, interop_queue *peer) {
  const bool are_both_cuda = interop_queue_get_backend(home) == INTEROP_BACKEND_CUDA &&
                             interop_queue_get_backend(peer) == INTEROP_BACKEND_CUDA;
  struct device_gate *gate = device_gate_close(home);
  OWNED(event) event = test_event(home);
  ASSERT_OK(interop_queue_depend_on(peer, event));
  CHECK_EQUAL(runs_at_once(peer, NULL, 0), are_both_cuda || share_a_context(home, peer));
  device_gate_open(gate);
  ASSERT_OK(interop_queue_wait(peer));

  ASSERT_OK(interop_queue_depend_on(peer, event));
  CHECK(runs_at_once(peer, NULL, 0));
}

TEST(backlog, takes_a_dependency_on_unfinished_work_only_if_the_driver_can_not_wait_for_it) {
  require_device_gates();
  for_each_peer(check_device_work);
}

TEST(backlog, takes_a_dependency_on_another_level_zero_context_or_a_wrapped_event) {
  if (test_backend() != INTEROP_BACKEND_LEVEL_ZERO || !test_ze_control()) skip_test("it needs the Level Zero double");
  OWNED(queue) source = test_queue();
  OWNED(queue) near = test_queue();
  OWNED(queue) far = queue_elsewhere();
  test_ze_control()->hold(true);
  OWNED(buffer) x = test_buffer(source, WORDS, 1);
  OWNED(event) recorded = test_event(source);
  OWNED(event) wrapped = adopt_on(source, RAW_EVENT, raw()->event_record(raw_queue_of(source)), INTEROP_TRANSFER);
  ASSERT_OK(interop_queue_depend_on(near, recorded));
  ASSERT_OK(interop_queue_depend_on(far, recorded));
  CHECK(runs_at_once(near, NULL, 0) && !runs_at_once(far, NULL, 0));
  ASSERT_OK(interop_queue_depend_on(near, wrapped));
  CHECK(!runs_at_once(near, NULL, 0));
  test_ze_control()->hold(false);
  ASSERT_OK(interop_queue_wait(far));
  ASSERT_FILLED(near, x, 1);
}

TEST(backlog, does_not_take_a_small_transfer_on_an_idle_queue) {
  if (test_backend() == INTEROP_BACKEND_OPENCL) skip_test("an OpenCL queue can't say that it is idle");
  static uint32_t words[(64 << 10) / sizeof(uint32_t)];
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, COUNT_OF(words), 5);
  for (int writes = 0; writes < 2; writes++) {
    ASSERT_OK(interop_queue_wait(queue));
    ASSERT_OK((writes ? interop_queue_write(queue, x, 0, sizeof words, words)
                      : interop_queue_read(queue, x, 0, sizeof words, words)));
    CHECK(runs_at_once(queue, NULL, 0));
  }
  ASSERT_FILLED(queue, x, 5);
}

static void check_other_backlog(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) x = test_buffer(home, 2 * WORDS, 1);
  OWNED(buffer) low = test_view(x, 0, BYTES);
  OWNED(buffer) high = test_view(x, BYTES, BYTES);
  ASSERT_FILLED(peer, x, 1);
  struct gate *gate = gate_close(home, low);
  gate_wait_until_reached(gate);
  CHECK(runs_at_once(peer, NULL, 0));
  CHECK(!runs_at_once(peer, high, INTEROP_READ));
  CHECK(!runs_at_once(peer, NULL, 0));
  gate_open(gate);
}

TEST(backlog, takes_what_follows_another_backlog_even_through_views_that_are_disjoint) {
  for_each_peer(check_other_backlog);
}

/* The waits leave the reason under test as the only one. */
static bool runs_at_once_when_idle(interop_queue *queue, interop_buffer *buffer, uint32_t access) {
  const bool at_once = runs_at_once(queue, buffer, access);
  ASSERT_OK(interop_queue_wait(queue));
  return at_once;
}

TEST(backlog, takes_a_command_that_needs_a_migration_or_memory_for_a_region) {
  OWNED(queue) home = test_queue();
  OWNED(queue) away = queue_elsewhere();
  OWNED(buffer) x = test_buffer(home, WORDS, 1);
  OWNED(buffer) y = test_buffer(home, 2 * WORDS, 1);
  OWNED(buffer) region = test_region(y, BYTES, BYTES);
  ASSERT_OK(interop_queue_wait(home));
  CHECK(!runs_at_once_when_idle(away, x, INTEROP_READ));
  CHECK(runs_at_once_when_idle(away, x, INTEROP_READ));
  CHECK(!runs_at_once_when_idle(away, region, WRITE_ANEW));
  CHECK(runs_at_once_when_idle(away, region, WRITE_ANEW));
}

TEST(backlog, takes_a_command_that_overwrites_bytes_on_their_way_home) {
  skip_unless_thread_safe();
  OWNED(queue) home = test_queue();
  OWNED(queue) away = queue_elsewhere();
  OWNED(buffer) x = test_buffer(home, 4 * WORDS, 1);
  OWNED(buffer) leaving = test_region(x, 0, 2 * BYTES);
  OWNED(buffer) low = test_region(x, 0, BYTES);
  OWNED(buffer) high = test_region(leaving, BYTES, BYTES);
  test_fill(away, leaving, 2);
  ASSERT_OK(interop_queue_wait(away));
  /* The gate keeps the whole region from getting home, and has no conflict with its lower half. */
  struct gate *gate = gate_close(away, high);
  drop_buffer(&high);
  drop_buffer(&leaving);
  CHECK(!runs_at_once(home, low, WRITE_ANEW));
  test_fill(home, low, 3);
  gate_open(gate);
  ASSERT_OK(interop_queue_wait(away));
  ASSERT_FILLED(home, low, 3);
}

struct lingerer {
  interop_queue *queue;
  interop_buffer *buffer;
  struct latch latch;
  atomic_int later_submissions;
};

static int linger_and_fill(interop_queue *queue, void *closure) {
  struct lingerer *lingerer = closure;
  pass_latch(&lingerer->latch);
  CHECK_EQUAL(lingerer->later_submissions, 0);
  raw_fill(queue, lingerer->buffer, INTEROP_WRITE, 2);
  return 0;
}

static void *submit_lingerer(void *closure) {
  struct lingerer *own = closure;
  ASSERT_OK(submit(interop_queue_native_command, own->queue, linger_and_fill, own, own->buffer, INTEROP_WRITE));
  return NULL;
}

static void *submit_later(void *closure) {
  struct lingerer *lingerer = closure;
  CHECK(runs_at_once(lingerer->queue, NULL, 0));
  lingerer->later_submissions++;
  return NULL;
}

TEST(backlog, takes_commands_on_the_buffers_of_a_running_native_command_whose_own_queue_is_held_up) {
  skip_unless_thread_safe();
  OWNED(queue) queue = test_queue();
  OWNED(queue) other = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(buffer) copy = test_buffer(other, WORDS, 0);
  struct lingerer lingerer = {.queue = queue, .buffer = x};
  const pthread_t first = start_thread(submit_lingerer, &lingerer);
  AWAIT(&lingerer.latch.reached, NULL);
  const pthread_t second = start_thread(submit_later, &lingerer);
  RETURNS(copy_all(other, copy, x));
  CHECK(!runs_at_once(other, NULL, 0));
  pause_for_others();
  lingerer.latch.open = 1;
  join_thread(first);
  join_thread(second);
  ASSERT_FILLED(other, copy, 2);
}

TEST(backlog, is_overtaken_by_raw_work_and_not_waited_for_by_clearing_a_healthy_queue) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  const struct raw_span span = span_of(x, queue, INTEROP_READ);
  const struct raw_queue native = raw_queue_of(queue);
  struct gate *gate = gate_close(queue, NULL);
  gate_wait_until_reached(gate);
  test_fill(queue, x, 2);
  RETURNS(ASSERT_OK(interop_queue_clear_error(queue)));
  ASSERT_RAW_FILLED(native, span, 1);
  gate_open(gate);
  ASSERT_FILLED(queue, x, 2);
}
