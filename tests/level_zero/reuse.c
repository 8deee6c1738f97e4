/* The memory that the library keeps: its pool of freed buffers, and pinned staging. */
#include "fixture.h"

#include <sched.h>
#include <unistd.h>

enum { MEBIBYTE = 1 << 20, MOST_KEPT = 64 };

static interop_buffer *create(interop_queue *queue, size_t size) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_create(queue, size, 1, 0, &buffer));
  return buffer;
}

static long count_kept(interop_queue *queue, size_t count, size_t size) {
  interop_buffer *buffers[2 * MOST_KEPT];
  for (size_t i = 0; i < count; i++) buffers[i] = create(queue, size);
  for (size_t i = 0; i < count; i++) interop_buffer_release(buffers[i]);
  return the.control->live_objects(TEST_ZE_MEMORY);
}

ZE_TEST(reuse, keeps_64_buffers_and_256_mebibytes_in_the_process) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0), *elsewhere = test_queue_elsewhere();
  CHECK_EQUAL(count_kept(queue, MOST_KEPT + 1, 16), MOST_KEPT);
  CHECK_EQUAL(count_kept(elsewhere, MOST_KEPT, 16), MOST_KEPT);
  CHECK_EQUAL(count_kept(queue, 5, (size_t)64 * MEBIBYTE), 4);
  CHECK_EQUAL(count_kept(queue, 1, (size_t)256 * MEBIBYTE + 1), 4);
  interop_queue_release(elsewhere);
  interop_queue_release(queue);
}

ZE_TEST(reuse, is_for_the_same_size_and_takes_regions_windows_too) {
  enum { SIZE = 4096 };
  NEEDS_TEST_DRIVER();
  static char array[2 * SIZE];
  interop_queue *queue = new_queue(0);
  interop_buffer *wrapped = NULL;
  ASSERT_OK(interop_buffer_make_from_host(array, sizeof array, 1, INTEROP_READ_WRITE, &wrapped));
  for (size_t offset = 0; offset < sizeof array; offset += SIZE) {
    interop_buffer *region = test_region(wrapped, offset, SIZE);
    test_fill(queue, region, 1);
    interop_buffer_release(region);
    ASSERT_OK(interop_queue_wait(queue));
  }
  interop_buffer_release(create(queue, SIZE));
  CHECK_EQUAL(the.control->calls("zeMemAllocDevice"), 1);
  interop_buffer_release(create(queue, SIZE - 1));
  CHECK_EQUAL(the.control->calls("zeMemAllocDevice"), 2);
  interop_buffer_release(wrapped);
  interop_queue_release(queue);
}

ZE_TEST(reuse, ends_when_memory_runs_out) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0);
  CHECK_EQUAL(count_kept(queue, 3, 16), 3);
  the.control->fail_call(1, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  interop_buffer *buffer = create(queue, 32);
  cr_assert_str_eq(the.control->failed_call(), "zeMemAllocDevice");
  CHECK_EQUAL(the.control->live_objects(TEST_ZE_MEMORY), 1);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

static size_t pinned_bytes(void) { return the.control->allocated_bytes(ZE_MEMORY_TYPE_HOST); }

ZE_TEST(reuse, staging_is_32_mebibytes_at_most_and_serves_the_next_move) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0), *elsewhere = test_queue_elsewhere();
  interop_buffer *buffer = create(queue, (size_t)33 * MEBIBYTE);
  void *unused = NULL;
  ASSERT_OK(interop_queue_write(queue, buffer, 0, 1, "x"));
  ASSERT_OK(interop_level_zero_buffer_get_native(buffer, queue, INTEROP_READ_WRITE, &unused));
  ASSERT_OK(interop_level_zero_buffer_get_native(buffer, elsewhere, INTEROP_READ_WRITE, &unused));
  ASSERT_OK(interop_queue_wait(elsewhere));
  CHECK_EQUAL(pinned_bytes(), 32 * MEBIBYTE);
  ASSERT_OK(interop_level_zero_buffer_get_native(buffer, queue, INTEROP_READ, &unused));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(pinned_bytes(), 32 * MEBIBYTE);
  interop_buffer_release(buffer);
  interop_queue_release(elsewhere);
  CHECK_EQUAL(the.control->live_objects(TEST_ZE_MEMORY), 1); /* the buffer's home, in the pool */
  interop_queue_release(queue);
}

ZE_TEST(reuse, staging_is_for_four_moves_at_once) {
  enum { MOVES = 6, AT_ONCE = 4 };
  NEEDS_TEST_DRIVER();
  interop_queue *home = new_queue(0), *elsewhere = test_queue_elsewhere(), *queues[MOVES];
  interop_buffer *buffers[MOVES];
  uint32_t words[MOVES];
  for (uint32_t i = 0; i < MOVES; i++) {
    buffers[i] = test_buffer(home, 1, i);
    ASSERT_OK(interop_queue_create(interop_queue_get_context(elsewhere), the.device, 0, &queues[i]));
  }
  ASSERT_OK(interop_queue_wait(home));
  const long before = the.control->calls("zeMemAllocHost");
  the.control->hold(true);
  for (size_t i = 0; i < MOVES; i++) ASSERT_OK(interop_queue_read(queues[i], buffers[i], 0, sizeof *words, &words[i]));
  while (the.control->calls("zeMemAllocHost") < before + AT_ONCE) usleep(100);
  the.control->hold(false);
  for (uint32_t i = 0; i < MOVES; i++) {
    ASSERT_OK(interop_queue_wait(queues[i]));
    CHECK_EQUAL(words[i], i);
    interop_buffer_release(buffers[i]);
    interop_queue_release(queues[i]);
  }
  CHECK_EQUAL(the.control->calls("zeMemAllocHost"), before + AT_ONCE);
  interop_queue_release(elsewhere);
  interop_queue_release(home);
}

ZE_TEST(reuse, peers_need_no_staging_and_only_a_discrete_gpu_stages_large_transfers) {
  enum { FIRST, DISCRETE, INTEGRATED, DEVICES };
  NEEDS_TEST_DRIVER();
  static char bytes[16 * MEBIBYTE];
  cpu_set_t allowed;
  CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  interop_device *devices[] = {the.device, device_number(DISCRETE), device_number(INTEGRATED)};
  interop_context *context = NULL;
  interop_queue *queues[DEVICES];
  ASSERT_OK(interop_context_create(DEVICES, devices, &context));
  for (size_t i = 0; i < DEVICES; i++) ASSERT_OK(interop_queue_create(context, devices[i], 0, &queues[i]));
  interop_buffer *alone = create(queues[INTEGRATED], sizeof bytes), *passed = create(queues[FIRST], sizeof bytes);
  ASSERT_OK(interop_queue_write(queues[INTEGRATED], alone, 0, sizeof bytes, bytes));
  ASSERT_OK(interop_queue_wait(queues[INTEGRATED]));
  ASSERT_OK(interop_queue_write(queues[FIRST], passed, 0, sizeof bytes - 1, bytes));
  ASSERT_OK(interop_queue_read(queues[DISCRETE], passed, 0, sizeof bytes - 1, bytes));
  ASSERT_OK(interop_queue_wait(queues[DISCRETE]));
  CHECK_EQUAL(pinned_bytes(), 0);
  ASSERT_OK(interop_queue_read(queues[DISCRETE], passed, 0, sizeof bytes, bytes));
  ASSERT_OK(interop_queue_wait(queues[DISCRETE]));
  CHECK_EQUAL(pinned_bytes() > 0, CPU_COUNT(&allowed) > 1);
  interop_buffer_release(passed);
  interop_buffer_release(alone);
  for (size_t i = 0; i < DEVICES; i++) interop_queue_release(queues[i]);
  interop_context_release(context);
}
