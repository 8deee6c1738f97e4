/* Pooled events, users' events and timestamps. */
#include "fixture.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

static interop_event *wrap_event(ze_event_handle_t native, interop_ownership ownership) {
  interop_event *event = NULL;
  ASSERT_OK(interop_level_zero_event_make_from_native(the.context, native, ownership, &event));
  return event;
}

static ze_event_handle_t native_of(interop_event *event) {
  ze_event_handle_t native = NULL;
  ASSERT_OK(interop_level_zero_event_get_native(event, &native));
  return native;
}

/* Holds a queue in the driver until the host signals the event. */
static ze_event_handle_t block(interop_queue *queue) {
  interop_level_zero_queue native;
  ze_event_handle_t gate = ze_event_create(the.place.context);
  ASSERT_OK(interop_level_zero_queue_get_native(queue, &native));
  CHECK_ZE(zeCommandListAppendBarrier(native.list, NULL, 1, &gate));
  return gate;
}

ZE_TEST(events, one_is_reused_only_after_its_waiters_have_passed) {
  NEEDS_TEST_DRIVER();
  interop_queue *producer = new_queue(0), *consumer = new_queue(0);
  ze_event_handle_t producer_gate = block(producer), consumer_gate = block(consumer);
  interop_event *event = test_event(producer);
  ze_event_handle_t awaited = native_of(event);
  ASSERT_OK(interop_queue_depend_on(consumer, event));
  ASSERT_OK(interop_queue_flush(consumer));
  CHECK_ZE(zeEventHostSignal(producer_gate));
  ASSERT_OK(interop_event_wait(event));
  interop_event_release(event);

  for (int i = 0; i < 200; i++) {
    event = test_event(producer);
    cr_assert_neq(native_of(event), awaited);
    ASSERT_OK(interop_event_wait(event));
    interop_event_release(event);
  }
  cr_assert_leq(the.control->calls("zeEventCreate"), 32, "the others must be reused");
  CHECK_ZE(zeEventHostSignal(consumer_gate));
  ASSERT_OK(interop_queue_wait(consumer));
  CHECK_ZE(zeEventDestroy(producer_gate));
  CHECK_ZE(zeEventDestroy(consumer_gate));
  interop_queue_release(producer);
  interop_queue_release(consumer);
}

ZE_TEST(events, a_second_wrap_of_the_context_can_end_before_its_dependents) {
  ze_device_handle_t device = ze_device(the.device);
  interop_context *again = NULL;
  interop_queue *producer = NULL, *consumer = new_queue(0);
  ASSERT_OK(interop_level_zero_context_make_from_native(the.place.context, 1, &device, INTEROP_BORROW, &again));
  ASSERT_OK(interop_queue_create(again, the.device, 0, &producer));
  ze_event_handle_t producer_gate = block(producer), consumer_gate = block(consumer);
  interop_event *event = test_event(producer);
  ASSERT_OK(interop_queue_depend_on(consumer, event));
  CHECK_ZE(zeEventHostSignal(producer_gate));
  ASSERT_OK(interop_queue_flush(consumer));
  interop_event_release(event);
  interop_queue_release(producer);
  interop_context_release(again);

  CHECK_ZE(zeEventHostSignal(consumer_gate));
  ASSERT_OK(interop_queue_wait(consumer));
  CHECK_ZE(zeEventDestroy(producer_gate));
  CHECK_ZE(zeEventDestroy(consumer_gate));
  interop_queue_release(consumer);
}

ZE_TEST(events, more_than_a_pool_can_be_unfinished_and_released) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0);
  long after_first_round = 0;
  for (int round = 0; round < 3; round++) {
    the.control->hold(true);
    for (int i = 0; i < 300; i++) interop_event_release(test_event(queue));
    the.control->hold(false);
    ASSERT_OK(interop_queue_wait(queue));
    if (round == 0) after_first_round = the.control->live_objects(TEST_ZE_POOL);
  }
  cr_assert_gt(after_first_round, 1);
  cr_assert_eq(the.control->live_objects(TEST_ZE_POOL), after_first_round);
  interop_queue_release(queue);
}

ZE_TEST(events, one_that_the_host_signals_holds_its_dependents_back) {
  interop_queue *queue = new_queue(0);
  ze_event_handle_t native = ze_event_create(the.place.context);
  interop_event *event = NULL;
  ASSERT_ERROR(INVALID_ARGUMENT, "ownership",
               interop_level_zero_event_make_from_native(the.context, native, 9, &event));
  ASSERT_ERROR(INVALID_ARGUMENT, "context",
               interop_level_zero_event_make_from_native(NULL, native, INTEROP_TRANSFER, &event));
  event = wrap_event(native, INTEROP_BORROW);
  cr_assert_eq(native_of(event), native);

  ASSERT_OK(interop_queue_depend_on(queue, event));
  interop_event *after = test_event(queue);
  cr_assert(!has_finished(event) && !has_finished(after));
  CHECK_ZE(zeEventHostSignal(native));
  ASSERT_OK(interop_event_wait(after));
  interop_event_release(event);
  CHECK_ZE(zeEventDestroy(native));
  CHECK_ZE(zeEventHostSynchronize(native_of(after), 0));
  interop_event_release(after);
  interop_queue_release(queue);
}

ZE_TEST(events, a_transferred_one_is_destroyed_once_signalled_or_with_its_context) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0);
  the.control->hold(true);
  ze_event_handle_t pending = raw_level_zero.event_record(raw_queue_of(queue));
  interop_event_release(wrap_event(pending, INTEROP_TRANSFER));
  /* Nothing signals these, and they mustn't keep the one behind them alive for good. */
  for (int i = 0; i < 20; i++) interop_event_release(wrap_event(ze_event_create(the.place.context), INTEROP_TRANSFER));
  cr_assert(the.control->is_live(pending));

  the.control->hold(false);
  for (int i = 0; i < 3; i++) {
    ASSERT_OK(interop_queue_wait(queue));
    interop_queue_release(new_queue(0));
  }
  cr_assert_not(the.control->is_live(pending));
  interop_queue_release(queue);
}

ZE_TEST(events, a_wrapped_one_is_waited_for_on_the_host) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0);
  ze_event_handle_t native = ze_event_create(the.place.context);
  interop_event *event = wrap_event(native, INTEROP_TRANSFER);
  ASSERT_OK(interop_queue_depend_on(queue, event));
  interop_buffer *buffer = test_buffer(queue, 1, 1);
  while (the.control->calls("zeEventHostSynchronize") + the.control->calls("zeEventQueryStatus") < 2) sched_yield();
  CHECK_EQUAL(the.control->calls("zeCommandListAppendBarrier"), 0);
  CHECK_ZE(zeEventHostSignal(native));
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
  interop_event_release(event);
  interop_queue_release(queue);
}

static void *let_go_soon(void *unused) {
  usleep(20000);
  the.control->hold(false);
  return unused;
}

ZE_TEST(events, the_end_of_a_context_waits_for_its_queues_but_not_for_a_transferred_one) {
  NEEDS_TEST_DRIVER();
  ze_device_handle_t device = ze_device(the.device);
  interop_context *context = NULL;
  interop_queue *queue = NULL;
  interop_event *event = NULL;
  uint32_t word = 0;
  const uint32_t one = 1;
  pthread_t thread;
  ze_event_handle_t never = ze_event_create(the.place.context);
  ASSERT_OK(interop_level_zero_context_make_from_native(the.place.context, 1, &device, INTEROP_BORROW, &context));
  ASSERT_OK(interop_level_zero_event_make_from_native(context, never, INTEROP_TRANSFER, &event));
  ASSERT_OK(interop_queue_create(context, the.device, 0, &queue));
  void *list = raw_queue_of(queue).handle;
  the.control->hold(true);
  CHECK_ZE(zeCommandListAppendMemoryCopy(list, &word, &one, sizeof one, NULL, 0, NULL));
  interop_event_release(event);
  interop_queue_release(queue);
  CHECK(the.control->is_live(never) && the.control->is_live(list));
  CHECK_EQUAL(pthread_create(&thread, NULL, let_go_soon, NULL), 0);
  interop_context_release(context);
  CHECK(word == 1 && !the.control->is_live(never) && !the.control->is_live(list));
  pthread_join(thread, NULL);
}

ZE_TEST(events, a_wait_destroys_a_transferred_list_whose_work_has_finished) {
  NEEDS_TEST_DRIVER();
  interop_queue *released = queue_of_kind(INTEROP_LEVEL_ZERO_IMMEDIATE_LIST, true), *other = new_queue(0);
  void *list = raw_queue_of(released).handle;
  the.control->hold(true);
  interop_queue_release(released);
  interop_buffer *buffer = test_buffer(other, 1, 1);
  CHECK(the.control->is_live(list));
  the.control->hold(false);
  the.control->settle();
  ASSERT_OK(interop_queue_wait(other));
  CHECK(!the.control->is_live(list));
  interop_buffer_release(buffer);
  interop_queue_release(other);
}

static void check_elapsed(uint32_t from_tick, uint32_t ticks, int64_t expected) {
  interop_queue *queue = new_queue(INTEROP_QUEUE_PROFILING);
  interop_event *events[2];
  for (uint32_t i = 0; i < 2; i++) {
    the.control->set_clock(from_tick + i * ticks);
    events[i] = test_event(queue);
    ASSERT_OK(interop_event_wait(events[i]));
  }
  int64_t forward = 0, backward = 0;
  ASSERT_OK(interop_event_get_elapsed(events[0], events[1], &forward));
  ASSERT_OK(interop_event_get_elapsed(events[1], events[0], &backward));
  cr_assert(llabs(forward - expected) <= 1 && backward == -forward, "%ld and %ld", (long)forward, (long)backward);
  interop_event_release(events[0]);
  interop_event_release(events[1]);
  interop_queue_release(queue);
}

ZE_TEST(events, times_are_right_across_the_counters_wrap) {
  NEEDS_TEST_DRIVER();
  check_elapsed(5, 12000, 1000000);
  check_elapsed(UINT32_MAX - 5, 12000, 1000000);
  check_elapsed(UINT32_MAX / 4 * 3, 1200000000, 100000000000);
  check_elapsed(7, INT32_MAX, (int64_t)INT32_MAX * 1000 / 12);
}

Test(events, a_first_version_driver_gives_its_period_in_nanoseconds) {
  NEEDS_TEST_DRIVER();
  setenv("TEST_ZE_API_1_0", "1", 1);
  fixture_start();
  check_elapsed(5, 1000, 83000);
  cr_assert_str_empty(interop_device_get_info(the.device)->pci_address);
  fixture_end();
}
