/* A release has no status, so a write-back that the driver refuses must show elsewhere. */
#include "other_side.h"

#include <string.h>

CUDA_SUITE(write_backs);

static uint32_t words[COUNT];

static interop_buffer *wrap_and_fill(interop_queue *queue, uint32_t value) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_make_from_host(words, COUNT, sizeof *words, INTEROP_WRITE | INTEROP_DISCARD, &buffer));
  test_fill(queue, buffer, value);
  return buffer;
}

static void refuse_copies(size_t nth) { fake->fail_call("cuMemcpyAsync", nth, CUDA_ERROR_UNKNOWN); }

Test(write_backs, one_refusal_costs_only_a_second_try) {
  require_double();
  interop_queue *queue = test_queue();
  interop_buffer *buffer = wrap_and_fill(queue, 7);
  refuse_copies(1);
  interop_buffer_release(buffer);
  CHECK(fake->failed_call() && interop_last_error()->status == INTEROP_OK);
  ASSERT_WORDS(words, COUNT, 7);
  ASSERT_OK(interop_queue_wait(queue));
  interop_queue_release(queue);
}

Test(write_backs, a_lasting_refusal_is_the_threads_error_and_fails_the_last_writer_alone) {
  require_double();
  interop_queue *earlier = test_queue(), *last = test_queue();
  interop_buffer *buffer = wrap_and_fill(earlier, 7);
  test_fill(last, buffer, 8);
  refuse_copies(CUDA_DOUBLE_EVERY_CALL);
  interop_buffer_release(buffer);
  refuse_copies(0);
  CHECK(interop_last_error()->status == INTEROP_ERROR_DRIVER &&
        interop_last_error()->native_code == CUDA_ERROR_UNKNOWN);
  CHECK(strstr(interop_last_error()->message, "written back"));
  ASSERT_OK(interop_queue_wait(earlier));
  ASSERT_ERROR(DRIVER, "written back", interop_queue_wait(last));
  ASSERT_OK(interop_queue_clear_error(last));
  ASSERT_OK(interop_queue_wait(last));
  interop_queue_release(earlier);
  interop_queue_release(last);
}

static int release_buffer(interop_queue *queue, void *buffer) {
  (void)queue;
  interop_buffer_release(buffer);
  return 0;
}

Test(write_backs, that_was_put_off_is_reported_by_the_wait_that_makes_it) {
  require_double();
  interop_queue *writer = test_queue(), *releaser = test_queue();
  struct gate *gate = gate_close(writer, NULL);
  interop_buffer *buffer = wrap_and_fill(writer, 7);
  ASSERT_OK(interop_queue_host_task(releaser, &(interop_callback){.run = release_buffer, .closure = buffer}, 0, NULL));
  ASSERT_OK(interop_queue_wait(releaser));
  refuse_copies(CUDA_DOUBLE_EVERY_CALL);
  gate_open(gate);
  ASSERT_ERROR(DRIVER, "written back", interop_queue_wait(writer));
  refuse_copies(0);
  ASSERT_OK(interop_queue_wait(releaser));
  interop_queue_release(writer);
  interop_queue_release(releaser);
}

Test(write_backs, an_event_wait_that_makes_one_reports_it_too) {
  require_double();
  interop_queue *writer = test_queue(), *releaser = test_queue();
  struct gate *gate = gate_close(writer, NULL);
  interop_buffer *buffer = wrap_and_fill(writer, 7);
  interop_event *written = test_event(writer);
  ASSERT_OK(interop_queue_host_task(releaser, &(interop_callback){.run = release_buffer, .closure = buffer}, 0, NULL));
  ASSERT_OK(interop_queue_wait(releaser));
  refuse_copies(CUDA_DOUBLE_EVERY_CALL);
  gate_open(gate);
  ASSERT_ERROR(DRIVER, "written back", interop_event_wait(written));
  refuse_copies(0);
  interop_event_release(written);
  interop_queue_release(writer);
  interop_queue_release(releaser);
}

Test(write_backs, of_a_buffer_that_had_failed_fail_nothing) {
  require_double();
  interop_queue *queue = test_queue();
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_make_from_host(words, COUNT, sizeof *words, INTEROP_READ_WRITE, &buffer));
  test_fill(queue, buffer, 7);
  gate_fail(gate_close(queue, buffer), 42);
  ASSERT_ERROR(CALLBACK, "42", interop_queue_wait(queue));
  ASSERT_OK(interop_queue_clear_error(queue));
  refuse_copies(CUDA_DOUBLE_EVERY_CALL);
  interop_buffer_release(buffer);
  CHECK(fake->failed_call() && interop_last_error()->status == INTEROP_ERROR_CALLBACK);
  refuse_copies(0);
  ASSERT_OK(interop_queue_wait(queue));
  interop_queue_release(queue);
}

Test(write_backs, of_a_region_get_a_second_try_too) {
  require_double();
  interop_queue *queue = test_queue();
  interop_buffer *whole = NULL;
  ASSERT_OK(interop_buffer_make_from_host(words, COUNT, sizeof *words, INTEROP_READ_WRITE, &whole));
  interop_buffer *region = test_region(whole, 0, SIZE / 2);
  test_fill(queue, region, 7);
  ASSERT_OK(interop_queue_wait(queue));
  refuse_copies(1);
  interop_buffer_release(region);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(fake->failed_call());
  ASSERT_WORDS(words, COUNT / 2, 7);
  interop_buffer_release(whole);
  interop_queue_release(queue);
}

TEST_ON_BOTH(write_backs, reach_exported_and_imported_memory_before_the_release_returns) {
  interop_queue *away = test_queue_elsewhere();
  for (enum origin origin = 0; origin < ORIGINS; origin++) {
    struct other_side other;
    interop_buffer *buffer = share(queue, origin, SIZE, &other);
    test_fill(away, buffer, 5);
    interop_buffer_release(buffer);
    ASSERT_OTHER_SIDE_SEES(other, 0, 5);
    ASSERT_OK(interop_queue_wait(away));
    other_side_close(other);
  }
  interop_queue_release(away);
}
