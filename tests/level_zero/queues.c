/* Immediate lists and command queues, neither of which keeps order by itself. */
#include "fixture.h"

#include <string.h>

enum { COUNT = 64 };

ZE_TEST(queues, a_borrowed_one_of_either_kind_comes_back_as_it_was_given) {
  FOR_EACH_KIND(kind) {
    const interop_level_zero_queue native = ze_queue_create(the.place, kind, true);
    interop_queue *queue = wrap_queue(&native, INTEROP_BORROW);
    interop_level_zero_queue lent;
    ASSERT_OK(interop_level_zero_queue_get_native(queue, &lent));
    cr_assert(lent.kind == kind && lent.ordinal == native.ordinal && lent.list == native.list &&
              lent.queue == native.queue);

    /* The buffer's work is unfinished at the release, and the handle is gone when it is read. */
    interop_buffer *buffer = test_buffer(queue, COUNT, kind);
    interop_queue_release(queue);
    destroy_native_queue(&native);
    queue = new_queue(0);
    ASSERT_FILLED(queue, buffer, kind);
    interop_buffer_release(buffer);
    interop_queue_release(queue);
  }
}

ZE_TEST(queues, a_transferred_one_is_destroyed_after_its_work_without_a_wait) {
  NEEDS_TEST_DRIVER();
  FOR_EACH_KIND(kind) {
    const interop_level_zero_queue native = ze_queue_create(the.place, kind, true);
    interop_queue *queue = wrap_queue(&native, INTEROP_TRANSFER);
    the.control->hold(true);
    interop_buffer *buffer = test_buffer(queue, COUNT, 7);
    interop_event *event = test_event(queue);
    interop_buffer_release(buffer);
    interop_queue_release(queue);
    cr_assert(the.control->is_live(handle_of(&native)) && !has_finished(event));

    the.control->hold(false);
    the.control->settle();
    ASSERT_OK(interop_event_wait(event));
    interop_event_release(event);
    interop_queue_release(new_queue(0));
    cr_assert_not(the.control->is_live(handle_of(&native)));
  }
}

ZE_TEST(queues, a_failed_wrap_leaves_the_handle_with_the_caller) {
  FOR_EACH_KIND(kind) {
    const interop_level_zero_queue good = ze_queue_create(the.place, kind, true);
    void *handle = handle_of(&good);
    const struct {
      interop_level_zero_queue native;
      interop_ownership ownership;
      const char *words;
    } cases[] = {{{0, good.ordinal, good.list, good.queue}, INTEROP_TRANSFER, "kind is 0"},
                 {{3 - kind, good.ordinal, good.list, good.queue}, INTEROP_TRANSFER, "is NULL"},
                 {{kind, good.ordinal, handle, handle}, INTEROP_TRANSFER, "both"},
                 {{kind, 99, good.list, good.queue}, INTEROP_TRANSFER, "ordinal is 99"},
                 {good, 7, "ownership"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
      interop_queue *queue = NULL;
      ASSERT_ERROR(INVALID_ARGUMENT, cases[i].words,
                   interop_level_zero_queue_make_from_native(the.context, the.device, &cases[i].native,
                                                             cases[i].ownership, &queue));
      cr_assert_null(queue);
    }
    destroy_native_queue(&good);
  }
}

/* Enqueues a copy with no barrier on either side. A command queue's list is left for the caller to destroy. */
static ze_command_list_handle_t raw_copy(const interop_level_zero_queue *native, void *to, const void *from) {
  const ze_command_list_desc_t description = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, NULL, native->ordinal, 0};
  ze_command_list_handle_t list = native->list;
  if (!list) CHECK_ZE(zeCommandListCreate(the.place.context, ze_device(the.device), &description, &list));
  CHECK_ZE(zeCommandListAppendMemoryCopy(list, to, from, COUNT * sizeof(uint32_t), NULL, 0, NULL));
  if (native->list) return NULL;
  CHECK_ZE(zeCommandListClose(list));
  CHECK_ZE(zeCommandQueueExecuteCommandLists(native->queue, 1, &list, NULL));
  return list;
}

ZE_TEST(queues, a_transferred_one_outlives_raw_work_that_the_library_never_saw) {
  NEEDS_TEST_DRIVER();
  FOR_EACH_KIND(kind) {
    uint32_t from[COUNT] = {kind}, to[COUNT] = {0};
    const interop_level_zero_queue native = ze_queue_create(the.place, kind, true);
    interop_queue *queue = wrap_queue(&native, INTEROP_TRANSFER);
    the.control->hold(true);
    ze_command_list_handle_t list = raw_copy(&native, to, from);
    interop_queue_release(queue);
    cr_assert(the.control->is_live(handle_of(&native)));
    the.control->hold(false);
    the.control->settle();
    cr_assert_eq(to[0], kind);
    if (list) CHECK_ZE(zeCommandListDestroy(list));
  }
}

struct hop {
  interop_buffer *to, *from;
  ze_command_list_handle_t list;
};

static int copy_natively(interop_queue *queue, void *closure) {
  struct hop *hop = closure;
  interop_level_zero_queue native;
  void *to = NULL, *from = NULL;
  ASSERT_OK(interop_level_zero_queue_get_native(queue, &native));
  ASSERT_OK(interop_level_zero_buffer_get_native(hop->to, queue, INTEROP_WRITE, &to));
  ASSERT_OK(interop_level_zero_buffer_get_native(hop->from, queue, INTEROP_READ, &from));
  hop->list = raw_copy(&native, to, from);
  return 0;
}

/* A value goes round three buffers: by a launch, a raw copy on a handle taken long ago, and two native commands. */
static void check_program_order(interop_queue *queue) {
  enum { ROUNDS = 40 };
  interop_kernel *kernel = test_kernel(the.context, "mix_in");
  interop_buffer *buffers[3];
  void *addresses[3];
  interop_level_zero_queue native;
  ASSERT_OK(interop_level_zero_queue_get_native(queue, &native));
  for (size_t i = 0; i < 3; i++) {
    buffers[i] = test_buffer(queue, COUNT, 1);
    ASSERT_OK(interop_level_zero_buffer_get_native(buffers[i], queue, INTEROP_READ_WRITE, &addresses[i]));
  }

  struct hop hops[ROUNDS][4];
  uint32_t expected = 1;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    ASSERT_OK(test_launch(queue, kernel, buffers[0], round));
    hops[round][0].list = raw_copy(&native, addresses[1], addresses[0]);
    test_fill(queue, buffers[0], 0);
    for (size_t i = 1; i < 3; i++) {
      struct hop *hop = &hops[round][i];
      *hop = (struct hop){buffers[(i + 1) % 3], buffers[i], NULL};
      const interop_arg uses[] = {interop_arg_buffer(hop->to, INTEROP_WRITE),
                                  interop_arg_buffer(hop->from, INTEROP_READ)};
      ASSERT_OK(
          interop_queue_native_command(queue, &(interop_callback){.run = copy_natively, .closure = hop}, 2, uses));
    }
    hops[round][3].list = raw_copy(&native, addresses[1], addresses[0]);
    expected = mixed(expected, round);
  }
  for (size_t i = 0; i < 3; i++) {
    ASSERT_FILLED(queue, buffers[i], expected);
    interop_buffer_release(buffers[i]);
  }
  for (size_t round = 0; native.queue && round < ROUNDS; round++)
    for (size_t i = 0; i < 4; i++) CHECK_ZE(zeCommandListDestroy(hops[round][i].list));
  interop_kernel_release(kernel);
  interop_queue_release(queue);
}

ZE_TEST(queues, raw_work_without_barriers_runs_in_program_order) {
  check_program_order(new_queue(INTEROP_QUEUE_HIGH_PRIORITY));
  FOR_EACH_KIND(kind) check_program_order(queue_of_kind(kind, true));
}

ZE_TEST(queues, a_launch_costs_one_barrier_and_no_event) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0);
  interop_kernel *kernel = test_kernel(the.context, "add");
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  const long barriers = the.control->calls("zeCommandListAppendBarrier"), events = the.control->calls("zeEventCreate");
  for (int i = 0; i < 1000; i++) ASSERT_OK(test_launch(queue, kernel, buffer, 1));
  cr_assert_eq(the.control->calls("zeCommandListAppendBarrier") - barriers, 1000);
  cr_assert_eq(the.control->calls("zeEventCreate"), events);
  cr_assert_eq(the.control->calls("zeEventHostReset") + the.control->calls("zeEventHostSynchronize"), 0);
  ASSERT_FILLED(queue, buffer, 1000);
  interop_buffer_release(buffer);
  interop_kernel_release(kernel);
  interop_queue_release(queue);
}

ZE_TEST(queues, a_command_also_starts_with_a_barrier_once_the_handle_is_out) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0);
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  for (long is_out = 0; is_out < 2; is_out++) {
    if (is_out) raw_queue_of(queue);
    const long barriers = the.control->calls("zeCommandListAppendBarrier");
    ASSERT_OK(interop_queue_copy(queue, buffer, 0, buffer, 4, 4));
    CHECK_EQUAL(the.control->calls("zeCommandListAppendBarrier") - barriers, 1 + is_out);
  }
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

ZE_TEST(queues, a_command_queue_reuses_its_lists) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = queue_of_kind(INTEROP_LEVEL_ZERO_COMMAND_QUEUE, true);
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  for (uint32_t i = 0; i < 200; i++) {
    test_fill(queue, buffer, i);
    ASSERT_FILLED(queue, buffer, i);
  }
  cr_assert_leq(the.control->calls("zeCommandListCreate"), 8);
  cr_assert_geq(the.control->calls("zeCommandQueueExecuteCommandLists"), 2 * 200, "each command takes a list");
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

static void check_fill(interop_queue *queue, size_t offset, size_t pattern_size, size_t period, size_t repeats) {
  enum { SIZE = 2048 };
  uint8_t pattern[INTEROP_MAX_PATTERN_SIZE], expected[SIZE] = {0}, got[SIZE];
  for (size_t i = 0; i < pattern_size; i++) pattern[i] = (uint8_t)(1 + i % period);
  for (size_t i = 0; i < repeats; i++) memcpy(expected + offset + i * pattern_size, pattern, pattern_size);

  interop_buffer *buffer = test_buffer(queue, SIZE / sizeof(uint32_t), 0);
  interop_buffer *view = test_view(buffer, offset, pattern_size * repeats);
  ASSERT_OK(interop_queue_fill(queue, view, pattern, pattern_size));
  memset(pattern, 0xff, sizeof pattern);
  ASSERT_OK(interop_queue_read(queue, buffer, 0, SIZE, got));
  ASSERT_OK(interop_queue_wait(queue));
  cr_assert_arr_eq(got, expected, SIZE, "%zu times %zu bytes at %zu", repeats, pattern_size, offset);
  interop_buffer_release(view);
  interop_buffer_release(buffer);
}

ZE_TEST(queues, a_fill_takes_any_pattern_at_any_offset) {
  FOR_EACH_KIND(kind) {
    interop_queue *queue = queue_of_kind(kind, true);
    for (size_t size = 1; size <= INTEROP_MAX_PATTERN_SIZE; size++) {
      check_fill(queue, 0, size, size, 1 + size % 11);
      check_fill(queue, size % 7, size, 1 + size % 8, 8);
    }
    interop_queue_release(queue);
  }
}

ZE_TEST(queues, a_pattern_that_repeats_itself_needs_no_copies) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0);
  check_fill(queue, 4, 12, 4, 100);
  cr_assert_eq(the.control->calls("zeCommandListAppendMemoryCopy"), 1, "only the read may copy");
  interop_queue_release(queue);
}

/* Gives the copies that a fill of 1024 bytes took, which is 0 if the driver filled. */
static long count_fill_copies(interop_queue *queue, size_t offset, size_t pattern_size) {
  const long copies = the.control->calls("zeCommandListAppendMemoryCopy");
  check_fill(queue, offset, pattern_size, pattern_size, 1024 / pattern_size);
  return the.control->calls("zeCommandListAppendMemoryCopy") - copies - 1; /* one is the read */
}

static void check_pattern_limit(uint32_t kind, size_t limit) {
  NEEDS_TEST_DRIVER();
  fixture_start();
  interop_queue *queue = queue_of_kind(kind, true);
  CHECK_EQUAL(count_fill_copies(queue, 0, limit), 0);
  /* The first copy brings 128 bytes, and three more double them. */
  CHECK_EQUAL(count_fill_copies(queue, 0, 2 * limit), 4);
  if (limit > 1) CHECK_EQUAL(count_fill_copies(queue, 1, 2), 4);
  interop_queue_release(queue);
  fixture_end();
}

Test(queues, an_immediate_list_fills_with_aligned_patterns_of_four_bytes) {
  check_pattern_limit(INTEROP_LEVEL_ZERO_IMMEDIATE_LIST, 4);
}

Test(queues, an_old_drivers_immediate_list_fills_with_single_bytes) {
  setenv("TEST_ZE_API_1_0", "1", 1);
  check_pattern_limit(INTEROP_LEVEL_ZERO_IMMEDIATE_LIST, 1);
}

Test(queues, a_command_queue_fills_up_to_its_groups_limit) {
  check_pattern_limit(INTEROP_LEVEL_ZERO_COMMAND_QUEUE, 16);
}

static void check_fills_leave_nothing(void) {
  NEEDS_TEST_DRIVER();
  fixture_start();
  interop_queue *queue = new_queue(0);
  const uint8_t pattern[16] = {1, 2, 3};
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  for (size_t size = 1; size <= sizeof pattern; size *= 2) ASSERT_OK(interop_queue_fill(queue, buffer, pattern, size));
  cr_assert_eq(the.control->kept_patterns(raw_queue_of(queue).handle), 0);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  fixture_end();
}

Test(queues, fills_leave_no_allocations_in_an_immediate_list) { check_fills_leave_nothing(); }

Test(queues, fills_leave_none_on_an_old_driver_either) {
  setenv("TEST_ZE_API_1_0", "1", 1);
  check_fills_leave_nothing();
}

ZE_TEST(queues, a_wait_lets_the_driver_free_what_raw_fills_took) {
  NEEDS_TEST_DRIVER();
  const bool can_synchronize = dlsym(dlopen("libze_loader.so.1", RTLD_NOW), "zeCommandListHostSynchronize");
  const uint64_t pattern = 1;
  interop_queue *queue = new_queue(0);
  void *list = raw_queue_of(queue).handle, *memory = raw_level_zero.memory_create(the.place, sizeof pattern);
  CHECK_ZE(zeCommandListAppendMemoryFill(list, memory, &pattern, sizeof pattern, sizeof pattern, NULL, 0, NULL));
  cr_assert_eq(the.control->kept_patterns(list), 1);
  ASSERT_OK(interop_queue_wait(queue));
  cr_assert_eq(the.control->kept_patterns(list), can_synchronize ? 0 : 1);
  CHECK_ZE(zeMemFree(the.place.context, memory));
  interop_queue_release(queue);
}

Test(queues, many_fills_on_a_busy_discrete_gpu_return_at_once_and_keep_their_patterns, .timeout = SECONDS_UNTIL_HUNG) {
  enum { FILLS = 600, WORDS = 6 };
  NEEDS_TEST_DRIVER();
  interop_queue *queue = NULL;
  ASSERT_OK(interop_queue_create(NULL, device_number(1), 0, &queue));
  test_ze_control()->hold(true);
  interop_buffer *buffer = test_buffer(queue, (size_t)FILLS * WORDS, 0);
  uint32_t words[FILLS][WORDS];
  for (uint32_t i = 0; i < FILLS; i++) {
    interop_buffer *view = test_view(buffer, i * sizeof *words, sizeof *words);
    ASSERT_OK(interop_queue_fill(queue, view, (uint32_t[]){i, i + 1, i + 2}, 3 * sizeof i));
    interop_buffer_release(view);
  }
  test_ze_control()->hold(false);
  ASSERT_OK(interop_queue_read(queue, buffer, 0, sizeof words, words));
  ASSERT_OK(interop_queue_wait(queue));
  for (uint32_t i = 0; i < FILLS * WORDS; i++) CHECK_EQUAL(words[i / WORDS][i % WORDS], i / WORDS + i % 3);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(queues, transfers_of_malloc_memory_on_a_busy_discrete_gpu_return_at_once, .timeout = SECONDS_UNTIL_HUNG) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = NULL;
  ASSERT_OK(interop_queue_create(NULL, device_number(1), 0, &queue));
  for (int reading = 0; reading < 2; reading++) {
    uint32_t words[COUNT] = {0};
    test_ze_control()->hold(true);
    interop_buffer *buffer = test_buffer(queue, COUNT, 7);
    ASSERT_OK(reading ? interop_queue_read(queue, buffer, 0, sizeof words, words)
                      : interop_queue_write(queue, buffer, 0, sizeof words, words));
    test_ze_control()->hold(false);
    ASSERT_FILLED(queue, buffer, reading ? 7 : 0);
    ASSERT_WORDS(words, COUNT, reading ? 7 : 0);
    interop_buffer_release(buffer);
  }
  interop_queue_release(queue);
}

Test(queues, such_a_transfer_stays_ahead_of_raw_work_on_a_list_that_the_user_holds) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = NULL;
  uint32_t words[COUNT] = {0};
  ASSERT_OK(interop_queue_create(NULL, device_number(1), 0, &queue));
  const struct raw *raw = raw_for(INTEROP_BACKEND_LEVEL_ZERO);
  const struct raw_queue native = raw_queue_of(queue);
  interop_buffer *buffer = test_buffer(queue, COUNT, 7);
  struct raw_span span;
  ASSERT_OK(raw->buffer_get_native(buffer, queue, INTEROP_READ_WRITE, &span));
  ASSERT_OK(interop_queue_read(queue, buffer, 0, sizeof words, words));
  raw->fill(native, span, sizeof words, 8);
  raw->finish(native);
  ASSERT_WORDS(words, COUNT, 7);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

ZE_TEST(queues, a_copy_group_fills_and_copies_and_refuses_launches) {
  NEEDS_TEST_DRIVER();
  interop_kernel *kernel = test_kernel(the.context, "add");
  FOR_EACH_KIND(kind) {
    interop_queue *queue = queue_of_kind(kind, false);
    check_fill(queue, 0, 4, 4, 100);
    interop_buffer *buffer = test_buffer(queue, COUNT, 5);
    ASSERT_ERROR(UNSUPPORTED, "only copies", test_launch(queue, kernel, buffer, 1));
    interop_buffer_release(buffer);
    interop_queue_release(queue);
  }
  interop_kernel_release(kernel);
}
