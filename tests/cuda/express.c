/* The short ways to the driver: what they save, and that they change no result. */
#include "suite.h"

#include <string.h>

CUDA_SUITE(express);

enum { ROUNDS = 100 };

Test(express, an_event_that_is_recorded_and_released_over_and_over_is_one_native_event) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  CUevent first = NULL, native = NULL;
  for (int round = 0; round < 8; round++) {
    struct hold *hold = hold_stream(stream_of(queue));
    test_fill(queue, buffer, 1);
    interop_event *event = test_event(queue);
    CHECK(!has_finished(event));
    let_go(hold);
    ASSERT_OK(interop_event_wait(event));
    ASSERT_OK(interop_cuda_event_get_native(event, round == 0 ? &first : &native));
    CHECK(round == 0 || native == first);
    interop_event_release(event);
  }
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(express, an_event_that_is_kept_stays_where_it_was_recorded) {
  interop_queue *queue = test_queue();
  interop_event_release(test_event(queue));
  interop_event *kept = test_event(queue);
  ASSERT_OK(interop_event_wait(kept));
  struct hold *hold = hold_stream(stream_of(queue));
  for (int round = 0; round < 20; round++) {
    interop_event *later = test_event(queue);
    CHECK(has_finished(kept) && !has_finished(later));
    interop_event_release(later);
  }
  let_go(hold);
  interop_queue_release(queue);
  CHECK(has_finished(kept));
  interop_event_release(kept);
}

static void launch_sum(interop_queue *queue, interop_kernel *sum, interop_buffer *to, interop_buffer *a,
                       interop_buffer *b) {
  const interop_arg args[] = {interop_arg_buffer(to, INTEROP_READ_WRITE), interop_arg_buffer(a, INTEROP_READ),
                              interop_arg_buffer(b, INTEROP_READ)};
  ASSERT_OK(
      interop_queue_launch(queue, sum, &(interop_range){.dimensions = 1, .global = {COUNT}}, COUNT_OF(args), args));
}

Test(express, a_hop_is_one_wait_and_one_record_however_many_buffers_order_it) {
  interop_queue *queues[] = {test_queue(), test_queue()};
  interop_kernel *sum = test_kernel(test_context(), "sum");
  interop_buffer *words[] = {test_buffer(queues[0], COUNT, 1), test_buffer(queues[0], COUNT, 1)},
                 *ones = test_buffer(queues[0], COUNT, 1);
  for (int i = 0; i < 2; i++) launch_sum(queues[i], sum, words[i], words[!i], ones);
  const size_t waits = fake ? fake->calls("cuStreamWaitEvent") : 0, records = fake ? fake->calls("cuEventRecord") : 0;

  struct hold *hold = hold_stream(stream_of(queues[0]));
  for (int i = 0; i < ROUNDS; i++) launch_sum(queues[i % 2], sum, words[i % 2], words[!(i % 2)], ones);
  if (fake) {
    CHECK_EQUAL(fake->calls("cuStreamWaitEvent") - waits, ROUNDS);
    CHECK_EQUAL(fake->calls("cuEventRecord") - records, ROUNDS);
  }
  /* The last read of it is behind the hold, and this must not overtake it. */
  test_fill(queues[0], ones, 1000);
  let_go(hold);
  ASSERT_FILLED(queues[0], words[1], 3 + ROUNDS);
  for (int i = 0; i < 2; i++) {
    interop_buffer_release(words[i]);
    interop_queue_release(queues[i]);
  }
  interop_buffer_release(ones);
  interop_kernel_release(sum);
}

Test(express, a_driver_that_wants_the_context_current_refuses_once_and_then_always_has_it) {
  require_double();
  interop_queue *queue = test_queue();
  interop_kernel *add = test_kernel(test_context(), "add");
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  ASSERT_OK(test_launch(queue, add, buffer, 1));
  const size_t switches = fake->calls("cuCtxSetCurrent");
  ASSERT_OK(test_launch(queue, add, buffer, 1));
  CHECK_EQUAL(fake->calls("cuCtxSetCurrent"), switches);

  fake->fail_call("cuLaunchKernelEx", 1, CUDA_ERROR_INVALID_CONTEXT);
  for (int i = 0; i < 2; i++) ASSERT_OK(test_launch(queue, add, buffer, 1));
  CHECK(fake->failed_call() && !current_context());
  CHECK_EQUAL(fake->calls("cuCtxSetCurrent"), switches + 4);
  ASSERT_FILLED(queue, buffer, 4);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queue);
}

Test(express, arguments_of_every_alignment_arrive_whether_or_not_they_fit_one_block) {
  static const char source[] =
      "struct wide { long long words[3]; };\n"
      "extern \"C\" __global__ void narrow(char a, unsigned *x, short b, long long c, char d) {\n"
      "  *x = a + b + c + d;\n"
      "}\n"
      "extern \"C\" __global__ void broad(char a, unsigned *x, short b, wide c, char d) {\n"
      "  *x = a + b + c.words[0] + c.words[2] + d;\n"
      "}\n";
  const char a = 1, d = 2;
  const short b = 300;
  const long long c[] = {40000, 0, 5000000};
  interop_queue *queue = test_queue();
  interop_buffer *x = test_buffer(queue, 1, 0);
  for (int is_broad = 0; is_broad < 2; is_broad++) {
    interop_kernel *kernel = kernel_from(INTEROP_FORMAT_CUDA_C, source, strlen(source), is_broad ? "broad" : "narrow");
    const interop_arg args[] = {interop_arg_value(&a, 1), interop_arg_buffer(x, INTEROP_WRITE),
                                interop_arg_value(&b, sizeof b), interop_arg_value(c, is_broad ? sizeof c : sizeof *c),
                                interop_arg_value(&d, 1)};
    for (int launch = 0; launch < 2; launch++) {
      test_fill(queue, x, 0);
      ASSERT_OK(
          interop_queue_launch(queue, kernel, &(interop_range){.dimensions = 1, .global = {1}}, COUNT_OF(args), args));
      ASSERT_FILLED(queue, x, is_broad ? 5040303 : 40303);
    }
    interop_kernel_release(kernel);
  }
  interop_buffer_release(x);
  interop_queue_release(queue);
}

Test(express, recording_again_does_not_put_off_a_deleter_that_waits_for_the_same_marker) {
  interop_queue *queue = test_queue(), *other = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  atomic_int deleted = 0;
  ASSERT_OK(interop_buffer_add_deleter(buffer, count_call, &deleted));
  struct hold *hold = hold_stream(stream_of(queue));
  test_fill(queue, buffer, 1);
  interop_event_release(test_event(queue));
  interop_buffer_release(buffer);
  let_go(hold);
  enter_primary();
  CU(cuStreamSynchronize(stream_of(queue)));

  hold = hold_stream(stream_of(queue));
  interop_event_release(test_event(queue));
  CHECK_EQUAL(deleted, 0);
  ASSERT_OK(interop_queue_wait(other));
  CHECK_EQUAL(deleted, 1);
  let_go(hold);
  interop_queue_release(other);
  interop_queue_release(queue);
}
