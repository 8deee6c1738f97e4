/* Order on streams, and what it costs in driver calls. */
#include "suite.h"

#include <stdlib.h>
#include <string.h>

CUDA_SUITE(streams);

Test(streams, of_the_library_are_non_blocking_and_have_the_priority_asked_for) {
  interop_queue *plain = test_queue(), *urgent = NULL;
  unsigned flags = 0;
  int priority = 1, least = 0, greatest = 0;
  enter_primary();
  ASSERT_OK(interop_queue_create(NULL, test_device(), INTEROP_QUEUE_HIGH_PRIORITY, &urgent));
  CU(cuStreamGetFlags(stream_of(plain), &flags));
  CHECK_EQUAL(flags, CU_STREAM_NON_BLOCKING);
  CU(cuCtxGetStreamPriorityRange(&least, &greatest));
  CU(cuStreamGetPriority(stream_of(urgent), &priority));
  CHECK_EQUAL(priority, greatest);
  interop_queue_release(urgent);
  interop_queue_release(plain);
}

static void check_legacy(CUstream handle, interop_ownership ownership) {
  CUstream blocking = NULL;
  interop_queue *queue = NULL;
  CUcontext primary = enter_primary();
  CU(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
  const CUdeviceptr address = new_words(NULL, 0);
  ASSERT_OK(interop_cuda_queue_make_from_native(NULL, test_device(), handle, ownership, &queue));
  CHECK(stream_of(queue) == handle);
  interop_buffer *buffer = wrap_words(queue, address, INTEROP_BORROW);
  interop_kernel *mix_in = test_kernel(test_context(), "mix_in");
  ASSERT_OK(test_launch(queue, mix_in, buffer, 0));
  ASSERT_FILLED(queue, buffer, 0);

  struct hold *hold = hold_stream(blocking);
  CU(cuMemsetD32Async(address, 5, COUNT, blocking));
  /* The handle means the current context's legacy stream, so the library must not rely on the caller's. */
  CU(cuCtxSetCurrent(NULL));
  ASSERT_OK(test_launch(queue, mix_in, buffer, 7));
  interop_event *event = test_event(queue);
  CHECK(!has_finished(event));
  let_go(hold);
  ASSERT_OK(interop_queue_wait(queue));
  interop_event_release(event);
  interop_kernel_release(mix_in);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  CU(cuCtxSetCurrent(primary));
  ASSERT_RAW_FILLED(NULL, address, mixed(5, 7));
  CU(cuStreamDestroy(blocking));
  CU(cuMemFree(address));
}

Test(streams, the_legacy_one_orders_work_and_is_never_destroyed) {
  check_legacy(NULL, INTEROP_BORROW);
  check_legacy(NULL, INTEROP_TRANSFER);
  check_legacy(CU_STREAM_LEGACY, INTEROP_TRANSFER);
}

Test(streams, the_native_event_of_a_gated_command_is_never_an_unrecorded_one) {
  interop_queue *queue = test_queue();
  struct hold *hold = NULL;
  CUevent native = NULL;
  enter_primary();
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(
      interop_queue_native_command(queue, &(interop_callback){.run = hold_from_inside, .closure = &hold}, 0, NULL));
  interop_event *event = test_event(queue);
  gate_open(gate);
  ASSERT_OK(interop_cuda_event_get_native(event, &native));
  CHECK_EQUAL(cuEventQuery(native), CUDA_ERROR_NOT_READY);
  let_go(hold);
  CU(cuEventSynchronize(native));
  CHECK(has_finished(event));
  interop_event_release(event);
  interop_queue_release(queue);
}

Test(streams, a_large_pageable_write_precedes_the_checksum_after_it) {
  static const char source[] =
      "extern \"C\" __global__ void checksum(unsigned *sum, const unsigned *x, unsigned count) {"
      "  unsigned part = 0;"
      "  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) part += x[i];"
      "  atomicAdd(sum, part); }";
  const uint32_t count = fake ? 20001 : 1000001;
  uint32_t *words = malloc(count * sizeof *words);
  interop_queue *queue = test_queue();
  interop_buffer *data = test_buffer(queue, count, 0), *sum = test_buffer(queue, 1, 0);
  interop_kernel *checksum = kernel_from(INTEROP_FORMAT_CUDA_C, source, sizeof source - 1, "checksum");
  const interop_arg args[] = {interop_arg_buffer(sum, INTEROP_READ_WRITE), interop_arg_buffer(data, INTEROP_READ),
                              interop_arg_value(&count, sizeof count)};
  CHECK(words);
  for (uint32_t round = 1, total = 0; round <= 1000; round++) {
    memset(words, (int)(round % 251), count * sizeof *words);
    total += count * words[0];
    ASSERT_OK(interop_queue_write(queue, data, 0, count * sizeof *words, words));
    ASSERT_OK(interop_queue_launch(queue, checksum, &(interop_range){1, {COUNT}, {COUNT}}, COUNT_OF(args), args));
    ASSERT_FILLED(queue, sum, total);
  }
  free(words);
  interop_kernel_release(checksum);
  interop_buffer_release(sum);
  interop_buffer_release(data);
  interop_queue_release(queue);
}

Test(streams, pageable_transfers_block_no_submitter_until_the_stream_is_lent_and_then_precede_raw_work) {
  enum { LARGE = 1 << 20 };
  static uint32_t in[LARGE], out[LARGE], small[COUNT];
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, LARGE, 3);
  for (size_t i = 0; i < LARGE; i++) in[i] = 4;

  struct hold *hold = NULL;
  const interop_callback holding = {.run = hold_from_inside, .closure = &hold};
  ASSERT_OK(interop_queue_native_command(queue, &holding, 0, NULL));
  ASSERT_OK(interop_queue_read(queue, buffer, 0, SIZE, small));
  let_go(hold);
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_OK(interop_queue_native_command(queue, &holding, 0, NULL));
  ASSERT_OK(interop_queue_write(queue, buffer, 0, sizeof in, in));
  ASSERT_OK(interop_queue_read(queue, buffer, 0, sizeof out, out));
  let_go(hold);
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_WORDS(small, COUNT, 3);
  ASSERT_WORDS(out, LARGE, 4);

  enter_primary();
  test_fill(queue, buffer, 5);
  CUstream stream = stream_of(queue);
  const CUdeviceptr address = address_of(buffer, queue, INTEROP_READ);
  ASSERT_OK(interop_queue_write(queue, buffer, 0, sizeof in, in));
  ASSERT_RAW_FILLED(stream, address + sizeof in - SIZE, 4);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

static size_t calls_but_for_context_checks(void) { return fake->calls(NULL) - fake->calls("cuCtxGetCurrent"); }

static int ask_for_address(interop_queue *queue, void *buffer) { return !address_of(buffer, queue, INTEROP_WRITE); }

Test(streams, work_on_one_queue_makes_no_extra_driver_call_and_one_event_is_one_untimed_record) {
  require_double();
  enum { LAUNCHES = 10000 };
  enter_primary();
  interop_queue *queue = test_queue();
  interop_kernel *add = test_kernel(test_context(), "add");
  interop_buffer *buffer = test_buffer(queue, 1, 0), *copy = test_buffer(queue, 1, 0);
  const size_t before = calls_but_for_context_checks();
  for (int i = 0; i < LAUNCHES; i++) ASSERT_OK(test_launch(queue, add, buffer, 1));
  test_fill(queue, copy, 0);
  ASSERT_OK(interop_queue_copy(queue, copy, 0, buffer, 0, sizeof(uint32_t)));
  run_native(queue, ask_for_address, buffer);
  CHECK_EQUAL(calls_but_for_context_checks() - before, LAUNCHES + 2);

  interop_event *event = test_event(queue);
  ASSERT_OK(interop_event_wait(event));
  CHECK_EQUAL(fake->calls("cuEventRecord"), 1);
  CHECK_EQUAL(fake->timed_event_records(), 0);
  ASSERT_FILLED(queue, copy, LAUNCHES);
  interop_event_release(event);
  interop_buffer_release(copy);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queue);
}

Test(streams, are_ordered_by_a_buffer_on_the_device_and_not_by_the_host) {
  interop_queue *queues[] = {test_queue(), test_queue()};
  interop_kernel *mix_in = test_kernel(test_context(), "mix_in");
  interop_buffer *buffer = test_buffer(queues[0], COUNT, 0);
  uint32_t expected = 0;
  ASSERT_OK(test_launch(queues[0], mix_in, buffer, 0));
  struct hold *hold = hold_stream(stream_of(queues[0]));
  for (uint32_t step = 0; step < 20; step++) {
    ASSERT_OK(test_launch(queues[step % 2], mix_in, buffer, step));
    ASSERT_OK(interop_queue_flush(queues[step % 2]));
    expected = mixed(expected, step);
  }
  if (fake) CHECK(host_waits() == 0 && fake->calls("cuStreamWaitEvent") == 19);
  let_go(hold);
  ASSERT_FILLED(queues[0], buffer, expected);
  interop_buffer_release(buffer);
  interop_kernel_release(mix_in);
  interop_queue_release(queues[0]);
  interop_queue_release(queues[1]);
}

Test(streams, wrapping_one_and_a_pointer_for_one_call_costs_no_sync) {
  enter_primary();
  CUstream stream = new_stream();
  const CUdeviceptr address = new_words(stream, 0);
  interop_kernel *add = test_kernel(test_context(), "add");
  struct hold *hold = NULL;
  for (int call = 0; call < 10; call++) {
    interop_queue *queue = borrow_stream(stream);
    interop_buffer *buffer = wrap_words(queue, address, INTEROP_BORROW);
    ASSERT_OK(test_launch(queue, add, buffer, 1));
    interop_buffer_release(buffer);
    interop_queue_release(queue);
    if (!hold) hold = hold_stream(stream);
  }
  if (fake) CHECK_EQUAL(host_waits(), 0);
  let_go(hold);
  ASSERT_RAW_FILLED(stream, address, 10);
  interop_kernel_release(add);
}

Test(streams, a_buffer_that_has_changed_queues_once_does_not_wait_for_later_work) {
  interop_queue *producer = test_queue(), *consumer = test_queue();
  interop_buffer *handed = test_buffer(producer, COUNT, 1), *other = test_buffer(producer, COUNT, 0);
  ASSERT_FILLED(consumer, handed, 1);
  struct hold *hold = NULL;
  test_fill(producer, handed, 2);
  ASSERT_OK(
      interop_queue_native_command(producer, &(interop_callback){.run = hold_from_inside, .closure = &hold}, 0, NULL));
  test_fill(producer, other, 3);
  ASSERT_FILLED(consumer, handed, 2);
  let_go(hold);
  interop_buffer_release(other);
  interop_buffer_release(handed);
  interop_queue_release(consumer);
  interop_queue_release(producer);
}

Test(streams, a_buffers_first_change_of_queue_waits_for_later_work_and_its_next_64_uses_get_events) {
  interop_queue *first = test_queue(), *second = test_queue();
  interop_buffer *buffer = test_buffer(first, COUNT, 1);
  struct hold *hold = NULL;
  ASSERT_OK(
      interop_queue_native_command(first, &(interop_callback){.run = hold_from_inside, .closure = &hold}, 0, NULL));
  if (fake) CHECK_EQUAL(fake->calls("cuEventRecord"), 0);
  test_fill(second, buffer, 2);
  if (fake) CHECK_EQUAL(fake->calls("cuEventRecord"), 2); /* the late one, and that of the first of the 64 */
  for (int use = 2; use <= 100; use++) test_fill(second, buffer, 2);
  if (fake) CHECK_EQUAL(fake->calls("cuEventRecord"), 1 + 64);
  interop_event *event = test_event(second);
  CHECK(!has_finished(event));
  let_go(hold);
  ASSERT_FILLED(second, buffer, 2);

  for (int use = 0; fake && use < 200; use++) {
    const size_t before = fake->calls("cuEventRecord");
    test_fill(use % 2 ? second : first, buffer, 3);
    CHECK(fake->calls("cuEventRecord") > before);
  }
  interop_event_release(event);
  interop_buffer_release(buffer);
  interop_queue_release(first);
  interop_queue_release(second);
}

Test(streams, a_flush_with_no_backlog_calls_no_driver_and_a_release_records_only_for_what_depends_on_it) {
  require_double();
  enter_primary();
  CUstream stream = new_stream();
  const CUdeviceptr address = new_words(stream, 0);
  for (size_t outlives_queue = 0; outlives_queue < 2; outlives_queue++) {
    interop_queue *queue = borrow_stream(stream);
    interop_buffer *buffer = wrap_words(queue, address, INTEROP_BORROW);
    struct hold *hold = hold_stream(stream);
    test_fill(queue, buffer, 1);
    const size_t before = fake->calls(NULL);
    ASSERT_OK(interop_queue_flush(queue));
    CHECK(stream_of(queue) == stream && fake->calls(NULL) == before);
    if (!outlives_queue) interop_buffer_release(buffer);
    interop_queue_release(queue);
    CHECK_EQUAL(fake->calls("cuEventRecord"), outlives_queue);
    let_go(hold);
    if (outlives_queue) interop_buffer_release(buffer);
  }
}
