/* A command that fails after it was accepted. */
#include "conformance.h"

#include <interop/external.h>

SUITE(failure);

#define FAILED(call) (ASSERT_ERROR(CALLBACK, "42", call), CHECK_EQUAL(interop_last_error()->native_code, 42))

static void *wait_for_failure(void *queue) {
  FAILED(interop_queue_wait(queue));
  return NULL;
}

/* A reader's failure shows at submission if the writer is known to have failed, and otherwise in the wait. */
static void check_unreadable(interop_queue *queue, interop_buffer *buffer) {
  uint32_t word = 77;
  const interop_status status = interop_queue_read(queue, buffer, 0, sizeof word, &word);
  FAILED(status == INTEROP_OK ? interop_queue_wait(queue) : status);
  CHECK_EQUAL(word, 77);
  ASSERT_OK(interop_queue_clear_error(queue));
}

TEST(failure, of_a_callback_sticks_to_its_queue_until_it_is_cleared) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) other = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(buffer) y = test_buffer(queue, WORDS, 2);
  OWNED(buffer) released = test_buffer(queue, WORDS, 3);
  OWNED(event) before = test_event(queue);
  interop_kernel *add = kernel_for(queue, "add");
  OWNED(graph) graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, x, 5);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  FAILED(native_fill(queue, released, INTEROP_WRITE, 4, 42));
  drop_buffer(&released);

  uint32_t word = 9;
  atomic_int runs = 0;
  void *native = NULL;
  struct raw_span span;
  FAILED(interop_queue_write(queue, x, 0, sizeof word, &word));
  FAILED(interop_queue_read(queue, x, 0, sizeof word, &word));
  FAILED(interop_queue_copy(queue, x, 0, y, 0, BYTES));
  FAILED(interop_queue_fill(queue, x, &word, sizeof word));
  FAILED(test_launch(queue, add, x, 1));
  FAILED(interop_queue_copy_box(queue, x, &(interop_box){0}, y, &(interop_box){0}, (size_t[]){4, 2, 2}));
  FAILED(interop_queue_replay(queue, graph));
  FAILED(interop_queue_signal_semaphore(queue, NULL, 0, 0, NULL));
  FAILED(interop_queue_wait_semaphore(queue, NULL, 0, 0, NULL));
  for (size_t i = 0; i < COUNT_OF(callback_kinds); i++) {
    const interop_callback callback = {count_run, &runs, 0, count_call};
    FAILED(callback_kinds[i](queue, &callback, 0, NULL));
  }
  FAILED(interop_queue_depend_on(queue, before));
  FAILED(interop_queue_flush(queue));
  FAILED(raw()->get_native(RAW_QUEUE, queue, test_device(), &native));
  FAILED(raw()->buffer_get_native(x, queue, INTEROP_READ, &span));
  wait_for_failure(queue);
  join_thread(start_thread(wait_for_failure, queue));
  OWNED(event) after = test_event(queue);
  CHECK(word == 9 && runs == 0 && !native);
  ASSERT_FILLED(other, x, 1);

  ASSERT_OK(interop_queue_clear_error(queue));
  run_kernel(queue, "add", x, 1);
  ASSERT_FILLED(queue, x, 2);
  bool finished = false;
  FAILED(interop_event_wait(after));
  FAILED(interop_event_query(after, &finished));
  FAILED(raw()->get_native(RAW_EVENT, after, test_device(), &native));
  ASSERT_OK(interop_event_wait(before));
  CHECK(has_finished(before));
}

TEST(failure, skips_the_commands_behind_it_and_wakes_every_waiter) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) only_read = test_buffer(queue, WORDS, 1);
  OWNED(buffer) written = test_buffer(queue, WORDS, 2);
  atomic_int calls[2] = {0, 0};
  struct gate *gate = gate_close(queue, NULL);
  copy_all(queue, written, only_read);
  for (size_t i = 0; i < COUNT_OF(callback_kinds); i++) {
    const interop_callback callback = {count_run, &calls[i], 0, count_call};
    ASSERT_OK(callback_kinds[i](queue, &callback, 0, NULL));
  }
  OWNED(event) behind = test_event(queue);
  const pthread_t waiters[] = {start_thread(wait_for_failure, queue), start_thread(wait_for_failure, queue)};
  gate_fail(gate, 42);
  FAILED(interop_event_wait(behind));
  for (size_t i = 0; i < COUNT_OF(waiters); i++) join_thread(waiters[i]);
  ASSERT_OK(interop_queue_clear_error(queue));
  CHECK(calls[0] == 1 && calls[1] == 1); /* destroyed, and never run */
  ASSERT_FILLED(queue, only_read, 1);
  check_unreadable(queue, written);
}

static void check_dependents(interop_queue *home, interop_queue *peer) {
  for (int by_event = 0; by_event < 2; by_event++) {
    OWNED(buffer) x = test_buffer(home, WORDS, 1);
    OWNED(buffer) derived = test_buffer(peer, WORDS, 2);
    struct gate *gate = gate_close(home, x);
    OWNED(event) event = test_event(home);
    if (by_event) {
      ASSERT_OK(interop_queue_depend_on(peer, event));
      test_fill(peer, derived, 3);
    } else {
      copy_all(peer, derived, x);
    }
    gate_fail(gate, 42);
    FAILED(interop_queue_wait(peer));
    FAILED(interop_queue_wait(home));
    ASSERT_OK(interop_queue_clear_error(home));
    FAILED(interop_queue_wait(peer));
    ASSERT_OK(interop_queue_clear_error(peer));
    check_unreadable(home, derived);

    (void)interop_queue_depend_on(peer, event);
    FAILED(interop_queue_wait(peer));
    ASSERT_OK(interop_queue_clear_error(peer));
  }
}

TEST(failure, reaches_dependents_on_any_backend) { for_each_peer(check_dependents); }

static void check_overwriting(interop_queue *home, interop_queue *peer) {
  static const uint32_t zeros[WORDS];
  OWNED(buffer) good = test_buffer(home, WORDS, 0);
  for (int way = 0; way < 4; way++) {
    OWNED(buffer) x = test_buffer(home, WORDS, 1);
    OWNED(buffer) half = test_view(x, 0, BYTES / 2);
    FAILED(native_fill(home, x, INTEROP_WRITE, 2, 42));
    ASSERT_OK(interop_queue_clear_error(home));
    check_unreadable(home, x);
    check_unreadable(peer, half);
    (void)interop_queue_fill(peer, half, zeros, sizeof *zeros);
    ASSERT_OK(interop_queue_clear_error(peer));
    check_unreadable(peer, x);

    if (way == 0) test_fill(peer, x, 0);
    if (way == 1) ASSERT_OK(interop_queue_write(peer, x, 0, BYTES, zeros));
    if (way == 2) copy_all(peer, x, good);
    if (way == 3) ASSERT_OK(native_fill(peer, x, WRITE_ANEW, 0, 0));
    ASSERT_FILLED(home, x, 0);
  }
}

TEST(failure, spoils_a_buffer_until_it_is_overwritten_whole) { for_each_peer(check_overwriting); }

TEST(failure, of_a_reader_spoils_neither_the_buffer_nor_its_next_writer) {
  OWNED(queue) reader = test_queue();
  OWNED(queue) writer = test_queue();
  OWNED(buffer) x = test_buffer(writer, WORDS, 1);
  uint32_t words[WORDS];
  struct gate *gate = gate_close(reader, NULL);
  ASSERT_OK(interop_queue_read(reader, x, 0, BYTES, words));
  host_mix(writer, x, 2);
  gate_fail(gate, 42);
  ASSERT_FILLED(writer, x, mixed(1, 2));
  FAILED(interop_queue_wait(reader));
}

TEST(failure, does_not_hang_a_release) {
  OWNED(queue) queue = test_queue_elsewhere();
  uint32_t words[WORDS] = {0};
  atomic_int deletions = 0;
  OWNED(buffer) x = wrap_words(words, WORDS, INTEROP_READ_WRITE);
  ASSERT_OK(interop_buffer_add_deleter(x, count_call, &deletions));
  struct gate *gate = gate_close(queue, NULL);
  test_fill(queue, x, 1);
  OWNED(event) event = test_event(queue);
  gate_fail(gate, 42);
  drop_buffer(&x);
  drop_queue(&queue);
  FAILED(interop_event_wait(event));
  CHECK_EQUAL(deletions, 1);
  ASSERT_WORDS(words, WORDS, 0);
}

TEST(failure, is_not_needed_to_clear_an_error) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  ASSERT_OK(interop_queue_clear_error(queue));
  ASSERT_FILLED(queue, x, 1);
}

TEST(failure, reaches_launches_on_a_queue_that_has_been_sharing_the_buffer) {
  OWNED(queue) writer = test_queue();
  OWNED(queue) reader = test_queue();
  OWNED(buffer) x = test_buffer(writer, WORDS, 1);
  interop_kernel *add = kernel_for(reader, "add");
  for (int i = 0; i < 4; i++) ASSERT_OK(test_launch(i % 2 ? writer : reader, add, x, 1));
  FAILED(native_fill(writer, x, INTEROP_WRITE, 4, 42));
  const interop_status status = test_launch(reader, add, x, 1);
  FAILED(status == INTEROP_OK ? interop_queue_wait(reader) : status);
  ASSERT_OK(interop_queue_clear_error(reader));
  test_fill(reader, x, 7);
  ASSERT_OK(test_launch(reader, add, x, 1));
  ASSERT_FILLED(reader, x, 8);
}

TEST(failure, that_no_call_has_reported_is_cleared_too_and_its_buffer_stays_spoiled) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) observer = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  gate_fail(gate_close(queue, x), 42);
  check_unreadable(observer, x);
  ASSERT_OK(interop_queue_clear_error(queue));
  ASSERT_OK(interop_queue_wait(queue));
  check_unreadable(queue, x);
}

TEST(failure, is_mended_by_discarding_a_region_but_not_a_view) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) region = test_region(x, 0, BYTES);
  OWNED(buffer) view = test_view(x, 0, BYTES);
  FAILED(native_fill(queue, region, INTEROP_WRITE, 2, 42));
  ASSERT_OK(interop_queue_clear_error(queue));
  const interop_status status = native_fill(queue, view, WRITE_ANEW, 3, 0);
  if (status == INTEROP_OK) (void)interop_queue_wait(queue);
  ASSERT_OK(interop_queue_clear_error(queue));
  check_unreadable(queue, region);
  ASSERT_OK(native_fill(queue, region, WRITE_ANEW, 4, 0));
  ASSERT_FILLED(queue, region, 4);
}

static void check_named(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) x = test_buffer(home, WORDS, 1);
  OWNED(buffer) copy = test_buffer(peer, WORDS, 1);
  ASSERT_OK(interop_buffer_set_name(x, "pressure"));
  FAILED(native_fill(home, x, INTEROP_WRITE, 2, 42));
  ASSERT_OK(interop_queue_clear_error(home));
  (void)interop_queue_copy(peer, copy, 0, x, 0, BYTES);
  FAILED(interop_queue_wait(peer));
  CHECK(strstr(interop_last_error()->message, "\"pressure\""));
  ASSERT_OK(interop_queue_clear_error(peer));
}

TEST(failure, of_a_reader_names_the_spoiled_buffer) { for_each_peer(check_named); }
