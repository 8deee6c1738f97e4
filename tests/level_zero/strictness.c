/* The test driver proves something only if it catches these. */
#include "fixture.h"

#include <signal.h>

static struct raw_queue start_held(void) {
  fixture_start();
  the.control->hold(true);
  return (struct raw_queue){the.place, raw_level_zero.queue_create(the.place)};
}

static void *fill_in_flight(struct raw_queue queue) {
  void *memory = raw_level_zero.memory_create(the.place, 4);
  raw_level_zero.fill(queue, (struct raw_span){memory, 0}, 4, 1);
  return memory;
}

Test(strictness, a_free_in_flight_aborts, .signal = SIGABRT) {
  void *memory = fill_in_flight(start_held());
  ze.zeMemFree(the.place.context, memory);
}

Test(strictness, destroying_a_list_in_flight_aborts, .signal = SIGABRT) {
  const struct raw_queue queue = start_held();
  fill_in_flight(queue);
  ze.zeCommandListDestroy(queue.handle);
}

Test(strictness, a_double_destroy_aborts, .signal = SIGABRT) {
  const struct raw_queue queue = start_held();
  CHECK_ZE(zeCommandListDestroy(queue.handle));
  ze.zeCommandListDestroy(queue.handle);
}

Test(strictness, a_leak_aborts, .signal = SIGABRT) {
  start_held();
  ze.zeContextDestroy(the.place.context);
}

Test(strictness, resetting_an_event_before_its_waiter_has_passed_aborts, .signal = SIGABRT) {
  const struct raw_queue queue = start_held();
  ze_event_handle_t event = ze_event_create(the.place.context);
  CHECK_ZE(zeCommandListAppendBarrier(queue.handle, NULL, 1, &event));
  CHECK_ZE(zeEventHostSignal(event));
  ze.zeEventHostReset(event);
}

Test(strictness, commands_without_a_barrier_overtake_each_other) {
  const struct raw_queue queue = start_held();
  uint32_t chain[33] = {1};
  for (size_t i = 1; i < COUNT_OF(chain); i++)
    CHECK_ZE(zeCommandListAppendMemoryCopy(queue.handle, &chain[i], &chain[i - 1], sizeof *chain, NULL, 0, NULL));
  the.control->hold(false);
  raw_level_zero.finish(queue);
  cr_assert(chain[1] == 1 && chain[COUNT_OF(chain) - 1] == 0);
}

Test(strictness, the_loaders_validation_layer_is_on) {
  fixture_start();
  cr_assert_eq(ze.zeContextDestroy(NULL), ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
}
