/* Regions of arrays that the device has no room for. */
#include "suite.h"

#include <unistd.h>

CUDA_SUITE(streaming);

enum { MEMORY = 1 << 20, TOTAL = 4 * MEMORY, TOTAL_WORDS = TOTAL / sizeof(uint32_t) };

static uint32_t words[TOTAL_WORDS];
static interop_buffer *array;
static interop_kernel *add;
static interop_queue *queues[3];

static void open_small_device(void) {
  require_double();
  fake->set_memory_size(MEMORY);
  ASSERT_OK(interop_buffer_make_from_host(words, TOTAL_WORDS, sizeof *words, INTEROP_READ_WRITE, &array));
  add = test_kernel(test_context(), "add");
  for (size_t i = 0; i < COUNT_OF(queues); i++) queues[i] = test_queue();
}

static void close_device(void) {
  interop_buffer_release(array);
  interop_kernel_release(add);
  for (size_t i = 0; i < COUNT_OF(queues); i++) interop_queue_release(queues[i]);
}

static void add_to_region(interop_queue *queue, size_t offset, size_t size, uint32_t value) {
  interop_buffer *region = test_region(array, offset, size);
  ASSERT_OK(test_launch(queue, add, region, value));
  interop_buffer_release(region);
}

Test(streaming, passes_four_times_the_memory_through_any_number_of_queues) {
  open_small_device();
  static const size_t chunks[] = {MEMORY / 16, MEMORY / 4, MEMORY / 2};
  uint32_t passes = 0;
  for (size_t used = 1; used <= COUNT_OF(queues); used += 2) {
    for (size_t i = 0; i < COUNT_OF(chunks); i++, passes++)
      for (size_t at = 0; at < TOTAL; at += chunks[i]) add_to_region(queues[at / chunks[i] % used], at, chunks[i], 1);
    for (size_t i = 0; i < used; i++) ASSERT_OK(interop_queue_wait(queues[i]));
    ASSERT_WORDS(words, TOTAL_WORDS, passes);
  }
  close_device();
}

Test(streaming, waits_for_room_in_the_backlog) {
  enum { MOST = MEMORY / 4 * 3 };
  open_small_device();
  interop_buffer *first = test_region(array, 0, MOST);
  ASSERT_OK(test_launch(queues[0], add, first, 1));
  struct hold *hold = hold_queue(queues[0]);
  ASSERT_OK(test_launch(queues[0], add, first, 1));
  interop_buffer_release(first);
  add_to_region(queues[1], MOST, MOST, 2);
  add_to_region(queues[2], 2 * MOST, MOST, 2);
  interop_event *event = test_event(queues[1]);
  CHECK(!has_finished(event));
  let_go(hold);
  for (size_t i = 0; i < COUNT_OF(queues); i++) ASSERT_OK(interop_queue_wait(queues[i]));
  ASSERT_WORDS(words, 3 * MOST / sizeof *words, 2);
  interop_event_release(event);
  close_device();
}

Test(streaming, a_producer_leaves_room_for_a_late_consumer) {
  enum { CHUNK = MEMORY / 32 * 7, STEPS = 8 };
  open_small_device();
  struct gate *gate = gate_close(queues[1], NULL);
  for (size_t at = 0; at < STEPS * CHUNK; at += CHUNK) {
    interop_buffer *from = test_region(array, at, CHUNK), *to = test_region(array, STEPS * CHUNK + at, CHUNK);
    test_fill(queues[0], from, 3);
    ASSERT_OK(interop_queue_copy(queues[1], to, 0, from, 0, CHUNK));
    interop_buffer_release(from);
    interop_buffer_release(to);
  }
  usleep(100000); /* for the producer to take all that it will */
  gate_open(gate);
  for (size_t i = 0; i < 2; i++) ASSERT_OK(interop_queue_wait(queues[i]));
  ASSERT_WORDS(words, 2 * STEPS * CHUNK / sizeof *words, 3);
  close_device();
}

Test(streaming, holds_up_no_other_queue_while_there_is_room) {
  enum { CHUNK = MEMORY / 8 };
  open_small_device();
  add_to_region(queues[0], 0, CHUNK, 0);
  struct hold *hold = hold_queue(queues[0]);
  for (size_t i = 0; i < 4; i++) {
    interop_buffer *region = test_region(array, i * CHUNK, CHUNK);
    test_fill(queues[0], region, 1);
    interop_buffer_release(region);
  }
  ASSERT_OK(interop_queue_flush(queues[0]));
  add_to_region(queues[1], MEMORY, SIZE, 2);
  ASSERT_OK(interop_queue_wait(queues[1]));
  ASSERT_WORDS(words + MEMORY / sizeof *words, COUNT, 2);
  let_go(hold);
  close_device();
}

Test(streaming, fails_if_no_earlier_work_will_free_room) {
  enum { MOST = MEMORY / 4 * 3 };
  open_small_device();
  interop_buffer *kept = test_region(array, 0, MOST), *huge = test_region(array, 0, 2 * MEMORY);
  ASSERT_ERROR(OUT_OF_MEMORY, "is past the", test_launch(queues[0], add, huge, 1));
  ASSERT_OK(test_launch(queues[0], add, kept, 1));
  ASSERT_OK(interop_queue_wait(queues[0]));
  add_to_region(queues[1], MOST, MOST, 1);
  ASSERT_ERROR(OUT_OF_MEMORY, "no room for a region", interop_queue_wait(queues[1]));
  ASSERT_OK(interop_queue_clear_error(queues[1]));
  interop_buffer_release(kept);
  interop_buffer_release(huge);
  add_to_region(queues[1], 0, MOST, 1);
  ASSERT_OK(interop_queue_wait(queues[1]));
  ASSERT_WORDS(words, MOST / sizeof *words, 2);
  close_device();
}

Test(streaming, bytes_that_cannot_come_home_fail_their_writer_and_are_spoiled) {
  open_small_device();
  interop_buffer *lost = test_region(array, 0, SIZE), *other = test_region(array, SIZE, SIZE);
  void *data = NULL;
  ASSERT_OK(test_launch(queues[0], add, lost, 1));
  ASSERT_OK(interop_queue_wait(queues[0]));
  fake->fail_call("cuMemcpyAsync", CUDA_DOUBLE_EVERY_CALL, CUDA_ERROR_UNKNOWN);
  interop_buffer_release(lost);
  ASSERT_ERROR(DRIVER, "couldn't be sent home", interop_queue_wait(queues[0]));
  fake->fail_call("cuMemcpyAsync", 0, CUDA_SUCCESS);
  ASSERT_ERROR(DRIVER, "couldn't be sent home", interop_buffer_map(array, INTEROP_READ, &data));
  ASSERT_FILLED(queues[1], other, 0);
  interop_buffer_release(other);
  close_device();
}

static int count_issued(interop_queue *queue, void *counter) {
  (void)queue;
  count_call(counter);
  return 0;
}

Test(streaming, a_queue_keeps_released_windows_for_at_most_four_commands) {
  enum { CHUNK = MEMORY / 64, COMMANDS = 12 };
  open_small_device();
  add_to_region(queues[0], 0, CHUNK, 0);
  struct hold *hold = hold_queue(queues[0]);
  atomic_int issued = 0;
  for (size_t i = 0; i < COMMANDS; i++) {
    interop_buffer *region = test_region(array, i * CHUNK, CHUNK);
    const interop_arg arg = interop_arg_buffer(region, INTEROP_WRITE | INTEROP_DISCARD);
    const interop_callback count = {.run = count_issued, .closure = &issued};
    ASSERT_OK(interop_queue_native_command(queues[0], &count, 1, &arg));
    interop_buffer_release(region);
  }
  while (issued < 4) usleep(1000);
  usleep(50000); /* for the queue to take all that it will */
  CHECK_EQUAL(issued, 4);
  let_go(hold);
  ASSERT_OK(interop_queue_wait(queues[0]));
  CHECK_EQUAL(issued, COMMANDS);
  close_device();
}

Test(streaming, a_recording_does_not_wait_for_room) {
  enum { MOST = MEMORY / 4 * 3 };
  open_small_device();
  interop_graph *graph = NULL;
  interop_buffer *first = test_region(array, 0, MOST);
  ASSERT_OK(test_launch(queues[0], add, first, 1));
  struct hold *hold = hold_queue(queues[0]);
  ASSERT_OK(test_launch(queues[0], add, first, 1));
  interop_buffer_release(first);
  ASSERT_OK(interop_queue_begin_recording(queues[1]));
  add_to_region(queues[1], MOST, MOST, 1);
  ASSERT_ERROR(OUT_OF_MEMORY, "memory", interop_queue_end_recording(queues[1], &graph));
  let_go(hold);
  close_device();
}

Test(streaming, a_released_window_is_freed_with_no_wait_by_a_thread_that_ends_with_it) {
  open_small_device();
  interop_buffer *region = test_region(array, 0, SIZE);
  ASSERT_FILLED(queues[0], region, 0);
  test_fill(queues[0], region, 1);
  struct hold *hold = hold_queue(queues[0]);
  test_fill(queues[0], region, 2);
  const size_t threads = count_threads(), frees = fake->calls("cuMemFreeAsync");
  interop_buffer_release(region);
  CHECK_EQUAL(fake->calls("cuMemFreeAsync"), frees);
  let_go(hold);
  while (fake->calls("cuMemFreeAsync") == frees) usleep(100);
  ASSERT_WORDS(words, COUNT, 2);
  while (count_threads() >= threads) usleep(100);
  close_device();
}

static atomic_int turns;

static int take_turn(interop_queue *queue, void *turn) {
  (void)queue;
  *(int *)turn = ++turns;
  return 0;
}

static void declare_region(interop_queue *queue, size_t offset, size_t size, interop_callback callback) {
  interop_buffer *region = test_region(array, offset, size);
  const interop_arg arg = interop_arg_buffer(region, INTEROP_WRITE | INTEROP_DISCARD);
  ASSERT_OK(interop_queue_native_command(queue, &callback, 1, &arg));
  interop_buffer_release(region);
}

/* Leaves a released window of `size` bytes behind the hold that it returns. */
static struct hold *occupy(interop_queue *queue, size_t size) {
  interop_buffer *region = test_region(array, 0, size);
  test_fill(queue, region, 1);
  struct hold *hold = hold_queue(queue);
  test_fill(queue, region, 1);
  interop_buffer_release(region);
  return hold;
}

/* The later command comes first to wait, and the earlier one joins the line when its gate opens. */
Test(streaming, commands_that_wait_get_memory_in_the_order_of_submission) {
  enum { MOST = MEMORY / 4 * 3 };
  int earlier = 0, later = 0;
  open_small_device();
  struct hold *hold = occupy(queues[0], MOST);
  struct gate *gate = gate_close(queues[1], NULL);
  size_t tries = fake->calls("cuMemPoolTrimTo");
  declare_region(queues[1], MOST, MOST, (interop_callback){.run = take_turn, .closure = &earlier});
  declare_region(queues[2], 2 * MOST, MOST, (interop_callback){.run = take_turn, .closure = &later});
  while (fake->calls("cuMemPoolTrimTo") == tries) usleep(100);
  tries = fake->calls("cuMemPoolTrimTo");
  gate_open(gate);
  while (fake->calls("cuMemPoolTrimTo") == tries) usleep(100);
  let_go(hold);
  for (size_t i = 0; i < COUNT_OF(queues); i++) ASSERT_OK(interop_queue_wait(queues[i]));
  CHECK(earlier == 1 && later == 2);
  close_device();
}

Test(streaming, a_command_waits_for_its_own_queue_to_free_a_released_buffer) {
  enum { MOST = MEMORY / 4 * 3 };
  atomic_int deleted = 0;
  open_small_device();
  interop_buffer *scratch = test_buffer(queues[0], MOST / sizeof *words, 0);
  ASSERT_OK(interop_buffer_add_deleter(scratch, count_call, &deleted));
  struct hold *hold = hold_queue(queues[0]);
  test_fill(queues[0], scratch, 1);
  interop_buffer_release(scratch);
  const size_t tries = fake->calls("cuMemPoolTrimTo");
  add_to_region(queues[0], 0, MOST, 2);
  while (fake->calls("cuMemPoolTrimTo") == tries) usleep(100);
  let_go(hold);
  ASSERT_OK(interop_queue_wait(queues[0]));
  ASSERT_WORDS(words, MOST / sizeof *words, 2);
  CHECK_EQUAL(deleted, 1);
  close_device();
}

Test(streaming, a_new_buffer_takes_the_room_that_an_earlier_command_needs) {
  enum { MOST = MEMORY / 4 * 3 };
  open_small_device();
  struct gate *gate = gate_close(queues[0], NULL);
  add_to_region(queues[0], 0, MOST, 1);
  interop_buffer *scratch = test_buffer(queues[1], MOST / sizeof *words, 0);
  gate_open(gate);
  ASSERT_ERROR(OUT_OF_MEMORY, "no room for a region", interop_queue_wait(queues[0]));
  interop_buffer_release(scratch);
  close_device();
}

/* The consumer is held on the device, so its commands have all that they need. Gives how far the producer gets. */
static int run_ahead_of_consumer(size_t chunk, int steps, int expected) {
  atomic_int produced = 0, consumed = 0;
  open_small_device();
  struct hold *hold = hold_queue(queues[1]);
  for (int i = 0; i < steps; i++) {
    interop_buffer *region = test_region(array, (size_t)i * chunk, chunk);
    const interop_arg writes = interop_arg_buffer(region, INTEROP_WRITE | INTEROP_DISCARD);
    const interop_arg reads = interop_arg_buffer(region, INTEROP_READ);
    ASSERT_OK(
        interop_queue_native_command(queues[0], &(interop_callback){count_issued, &produced, 0, NULL}, 1, &writes));
    ASSERT_OK(
        interop_queue_native_command(queues[1], &(interop_callback){count_issued, &consumed, 0, NULL}, 1, &reads));
    interop_buffer_release(region);
  }
  while (produced < expected) usleep(100);
  if (expected < steps) usleep(30000); /* for the producer to take all that it will */
  const int ahead = produced;
  let_go(hold);
  for (size_t i = 0; i < 2; i++) ASSERT_OK(interop_queue_wait(queues[i]));
  CHECK(produced == steps && consumed == steps);
  close_device();
  return ahead;
}

Test(streaming, a_producer_stops_four_commands_ahead) { CHECK_EQUAL(run_ahead_of_consumer(MEMORY / 8, 8, 4), 4); }

Test(streaming, a_producer_of_small_windows_stops_at_a_quarter_of_the_device) {
  CHECK_EQUAL(run_ahead_of_consumer(MEMORY / 32, 16, 32 / 4 + 1), 32 / 4 + 1);
}

Test(streaming, regions_that_overlap_in_a_command_are_refused_as_one) {
  enum { MOST = MEMORY / 4 * 3 };
  open_small_device();
  interop_buffer *first = test_region(array, 0, MOST), *second = test_region(array, MEMORY / 2, MOST);
  const interop_arg uses[] = {interop_arg_buffer(first, INTEROP_WRITE), interop_arg_buffer(second, INTEROP_READ)};
  ASSERT_ERROR(OUT_OF_MEMORY, "a region of 1310720 bytes",
               interop_queue_native_command(queues[0], &(interop_callback){count_issued, &turns, 0, NULL}, 2, uses));
  interop_buffer_release(first);
  interop_buffer_release(second);
  close_device();
}
