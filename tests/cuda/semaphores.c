/* Semaphores, with the double's controls as Vulkan. The double aborts if either side breaks one of Vulkan's rules. */
#include "other_side.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void start(void) {
  suite_start();
  if (!fake) cr_skip_test("needs the driver double to play Vulkan");
}

TestSuite(semaphores, .init = start);

/* Vulkan's descriptor, and the library's import of it. */
struct pair {
  int vulkan;
  interop_semaphore *semaphore;
};

static interop_external_semaphore describe_new(interop_semaphore_kind kind) {
  return (interop_external_semaphore){.descriptor = fake->new_semaphore(kind == INTEROP_SEMAPHORE_TIMELINE),
                                      .kind = kind};
}

/* The descriptor that the library sees is closed at once. */
static struct pair pair_new(interop_queue *queue, interop_semaphore_kind kind) {
  const interop_external_semaphore external = describe_new(kind);
  struct pair pair = {.vulkan = dup(external.descriptor)};
  ASSERT_OK(interop_semaphore_import(queue, &external, &pair.semaphore));
  CHECK_EQUAL(close(external.descriptor), 0);
  return pair;
}

static void pair_free(struct pair pair) {
  interop_semaphore_release(pair.semaphore);
  CHECK_EQUAL(close(pair.vulkan), 0);
}

static void await_binary_signal(interop_queue *queue, struct pair pair) {
  ASSERT_OK(interop_queue_flush(queue));
  fake->await_semaphore(pair.vulkan, 0);
}

static void pass_back_and_forth(interop_queue *queue, enum origin origin) {
  struct other_side other;
  const struct pair ready = pair_new(queue, INTEROP_SEMAPHORE_BINARY), done = pair_new(queue, INTEROP_SEMAPHORE_BINARY);
  interop_kernel *add = test_kernel(interop_queue_get_context(queue), "slow_add");
  interop_buffer *buffer = share(queue, origin, SIZE, &other);
  for (uint32_t round = 0; round < 50; round += 10) {
    ASSERT_OK(interop_queue_signal_semaphore(queue, ready.semaphore, 0, ONE_BUFFER(buffer, INTEROP_READ_WRITE)));
    await_binary_signal(queue, ready);
    ASSERT_OTHER_SIDE_SEES(other, 0, round + 1);
    fake->submit_signal(done.vulkan);
    ASSERT_OK(interop_queue_wait_semaphore(queue, done.semaphore, 0, ONE_BUFFER(buffer, INTEROP_READ_WRITE)));
    ASSERT_OK(test_launch(queue, add, buffer, 1));
    other_side_fill(other, 0, round + 10);
    fake->finish_signal(done.vulkan, 0);
  }
  ASSERT_FILLED(queue, buffer, 51);
  CHECK_EQUAL(fake->semaphore_value(ready.vulkan) + fake->semaphore_value(done.vulkan), 0);
  stop_sharing(buffer, other);
  interop_kernel_release(add);
  pair_free(ready);
  pair_free(done);
}

TEST_ON_BOTH(semaphores, of_the_binary_kind_pass_a_buffer_back_and_forth) {
  for (enum origin origin = 0; origin < ORIGINS; origin++) pass_back_and_forth(queue, origin);
}

Test(semaphores, a_timeline_takes_all_rounds_ahead_of_their_signals_with_no_wait_of_the_host) {
  enum { ROUNDS = 5 };
  const uint64_t base = (uint64_t)1 << 40;
  struct other_side other;
  interop_queue *queue = test_queue();
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_TIMELINE);
  interop_kernel *add = test_kernel(test_context(), "add");
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  const size_t waits = host_waits();
  for (uint32_t round = 0; round < ROUNDS; round++) {
    ASSERT_OK(interop_queue_wait_semaphore(queue, pair.semaphore, base + 2 * round, ONE_BUFFER(buffer, INTEROP_WRITE)));
    ASSERT_OK(test_launch(queue, add, buffer, 100));
    ASSERT_OK(interop_queue_signal_semaphore(queue, pair.semaphore, base + 2 * round + 1,
                                             ONE_BUFFER(buffer, INTEROP_READ_WRITE)));
  }
  ASSERT_OK(interop_queue_flush(queue));
  CHECK(host_waits() == waits && fake->calls("cuWaitExternalSemaphoresAsync") == ROUNDS);
  for (uint32_t round = 0; round < ROUNDS; round++) {
    other_side_fill(other, 0, round);
    fake->signal_semaphore(pair.vulkan, base + 2 * round);
    fake->await_semaphore(pair.vulkan, base + 2 * round + 1);
    ASSERT_OTHER_SIDE_SEES(other, 0, round + 100);
    CHECK_EQUAL(fake->semaphore_value(pair.vulkan), base + 2 * round + 1);
  }
  stop_sharing(buffer, other);
  interop_kernel_release(add);
  pair_free(pair);
  interop_queue_release(queue);
}

TEST_ON_BOTH(semaphores, are_signalled_after_the_newest_contents_have_arrived) {
  struct other_side other;
  interop_queue *writers[] = {sibling_of(queue), test_queue(), queue_on(NULL, cuda_device(1))};
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_BINARY);
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  for (uint32_t i = 0; i < COUNT_OF(writers); i++) {
    struct gate *gate = gate_close(writers[i], NULL);
    test_fill(writers[i], buffer, 10 + i);
    ASSERT_OK(interop_queue_signal_semaphore(queue, pair.semaphore, 0, ONE_BUFFER(buffer, INTEROP_READ)));
    gate_wait_until_reached(gate);
    CHECK_EQUAL(fake->semaphore_value(pair.vulkan), 0);
    gate_open(gate);
    await_binary_signal(queue, pair);
    ASSERT_OTHER_SIDE_SEES(other, 0, 10 + i);
    interop_queue_release(writers[i]);
  }
  fill_on_host(buffer, 20);
  ASSERT_OK(interop_queue_signal_semaphore(queue, pair.semaphore, 0, ONE_BUFFER(buffer, INTEROP_READ)));
  await_binary_signal(queue, pair);
  ASSERT_OTHER_SIDE_SEES(other, 0, 20);
  stop_sharing(buffer, other);
  pair_free(pair);
}

TEST_ON_BOTH(semaphores, hold_back_later_uses_on_every_queue) {
  static uint32_t words[3][COUNT];
  struct other_side other;
  interop_queue *readers[] = {sibling_of(queue), test_queue(), queue_on(NULL, cuda_device(1))};
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_BINARY);
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  for (size_t i = 0; i < COUNT_OF(readers); i++) ASSERT_FILLED(readers[i], buffer, 1);
  fake->submit_signal(pair.vulkan);
  ASSERT_OK(interop_queue_wait_semaphore(queue, pair.semaphore, 0, ONE_BUFFER(buffer, INTEROP_WRITE)));
  for (size_t i = 0; i < COUNT_OF(readers); i++) ASSERT_OK(interop_queue_read(readers[i], buffer, 0, SIZE, words[i]));
  other_side_fill(other, 0, 2);
  fake->finish_signal(pair.vulkan, 0);
  for (size_t i = 0; i < COUNT_OF(readers); i++) {
    ASSERT_OK(interop_queue_wait(readers[i]));
    ASSERT_WORDS(words[i], COUNT, 2);
    interop_queue_release(readers[i]);
  }
  stop_sharing(buffer, other);
  pair_free(pair);
}

TEST_ON_BOTH(semaphores, with_no_buffers_order_the_queues_own_work_on_any_queue_of_the_context) {
  interop_queue *importer = sibling_of(queue);
  const struct pair first = pair_new(importer, INTEROP_SEMAPHORE_BINARY),
                    second = pair_new(importer, INTEROP_SEMAPHORE_BINARY);
  interop_queue_release(importer);
  fake->submit_signal(first.vulkan);
  ASSERT_OK(interop_queue_wait_semaphore(queue, first.semaphore, 0, 0, NULL));
  interop_event *event = test_event(queue);
  ASSERT_OK(interop_queue_signal_semaphore(queue, second.semaphore, 0, 0, NULL));
  ASSERT_OK(interop_queue_flush(queue));
  CHECK(!has_finished(event) && fake->semaphore_value(second.vulkan) == 0);
  fake->finish_signal(first.vulkan, 0);
  fake->await_semaphore(second.vulkan, 0);
  ASSERT_OK(interop_event_wait(event));
  interop_event_release(event);
  pair_free(first);
  pair_free(second);
}

static void check_release_after_submitting(interop_queue *queue, bool in_backlog) {
  const struct pair first = pair_new(queue, INTEROP_SEMAPHORE_BINARY),
                    second = pair_new(queue, INTEROP_SEMAPHORE_BINARY);
  struct gate *gate = in_backlog ? gate_close(queue, NULL) : NULL;
  fake->submit_signal(first.vulkan);
  ASSERT_OK(interop_queue_wait_semaphore(queue, first.semaphore, 0, 0, NULL));
  ASSERT_OK(interop_queue_signal_semaphore(queue, second.semaphore, 0, 0, NULL));
  interop_semaphore_release(first.semaphore);
  interop_semaphore_release(second.semaphore);
  if (gate) gate_open(gate);
  ASSERT_OK(interop_queue_flush(queue));
  fake->finish_signal(first.vulkan, 0);
  fake->await_semaphore(second.vulkan, 0);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(fake->live(CUDA_DOUBLE_SEMAPHORE), 0);
  close(first.vulkan);
  close(second.vulkan);
}

TEST_ON_BOTH(semaphores, can_be_released_right_after_submitting) {
  check_release_after_submitting(queue, false);
  check_release_after_submitting(queue, true);
}

Test(semaphores, outlive_the_queues_that_still_wait_for_them) {
  interop_queue *queues[] = {test_queue(), test_queue()};
  const struct pair pair = pair_new(queues[0], INTEROP_SEMAPHORE_TIMELINE);
  for (uint64_t i = 0; i < COUNT_OF(queues); i++) {
    ASSERT_OK(interop_queue_wait_semaphore(queues[i], pair.semaphore, 3 - 2 * i, 0, NULL));
    ASSERT_OK(interop_queue_signal_semaphore(queues[i], pair.semaphore, 4 - 2 * i, 0, NULL));
  }
  interop_semaphore_release(pair.semaphore);
  interop_queue_release(queues[0]);
  fake->signal_semaphore(pair.vulkan, 1);
  ASSERT_OK(interop_queue_wait(queues[1]));
  CHECK_EQUAL(fake->live(CUDA_DOUBLE_SEMAPHORE), 1);
  fake->signal_semaphore(pair.vulkan, 3);
  fake->await_semaphore(pair.vulkan, 4);
  interop_queue_release(queues[1]);
  close(pair.vulkan);
}

Test(semaphores, are_counted) {
  interop_queue *queue = test_queue();
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_TIMELINE);
  CHECK(interop_semaphore_retain(pair.semaphore) == pair.semaphore && !interop_semaphore_retain(NULL));
  interop_semaphore_release(NULL);
  interop_semaphore_release(pair.semaphore);
  CHECK_EQUAL(fake->live(CUDA_DOUBLE_SEMAPHORE), 1);
  pair_free(pair);
  CHECK_EQUAL(fake->live(CUDA_DOUBLE_SEMAPHORE), 0);
  interop_queue_release(queue);
}

TEST_ON_BOTH(semaphores, are_not_signalled_by_a_failed_queue) {
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_BINARY);
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(interop_queue_signal_semaphore(queue, pair.semaphore, 0, 0, NULL));
  gate_fail(gate, 42);
  ASSERT_ERROR(CALLBACK, "42", interop_queue_flush(queue));
  ASSERT_ERROR(CALLBACK, "42", interop_queue_signal_semaphore(queue, pair.semaphore, 0, 0, NULL));
  ASSERT_ERROR(CALLBACK, "42", interop_queue_wait_semaphore(queue, pair.semaphore, 0, 0, NULL));
  ASSERT_OK(interop_queue_clear_error(queue));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(fake->semaphore_value(pair.vulkan), 0);
  ASSERT_OK(interop_queue_signal_semaphore(queue, pair.semaphore, 0, 0, NULL));
  await_binary_signal(queue, pair);
  pair_free(pair);
}

TEST_ON_BOTH(semaphores, are_not_signalled_for_a_buffer_that_another_queue_has_spoiled) {
  struct other_side other;
  interop_queue *writer = sibling_of(queue);
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_BINARY);
  interop_buffer *buffer = share(queue, IMPORTED, SIZE, &other);
  struct gate *gate = gate_close(writer, buffer);
  ASSERT_OK(interop_queue_signal_semaphore(queue, pair.semaphore, 0, ONE_BUFFER(buffer, INTEROP_READ)));
  gate_fail(gate, 42);
  ASSERT_ERROR(CALLBACK, "42", interop_queue_wait(queue));
  CHECK_EQUAL(fake->semaphore_value(pair.vulkan), 0);
  interop_buffer_release(buffer);
  interop_queue_release(writer);
  other_side_close(other);
  pair_free(pair);
}

static void check_both_are_unsupported(interop_queue *queue, struct pair pair, const char *words) {
  ASSERT_ERROR(UNSUPPORTED, words, interop_queue_signal_semaphore(queue, pair.semaphore, 0, 0, NULL));
  ASSERT_ERROR(UNSUPPORTED, words, interop_queue_wait_semaphore(queue, pair.semaphore, 0, 0, NULL));
}

TEST_ON_BOTH(semaphores, are_refused_in_a_recording_which_goes_on) {
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_BINARY);
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  check_both_are_unsupported(queue, pair, "record");
  test_fill(queue, buffer, 1);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, buffer, 1);
  CHECK_EQUAL(fake->semaphore_value(pair.vulkan), 0);
  interop_graph_release(graph);
  interop_buffer_release(buffer);
  pair_free(pair);
}

Test(semaphores, are_refused_in_a_capture_which_survives_their_import_and_release_too) {
  enter_primary();
  CUstream stream = new_stream();
  CUgraph graph = NULL;
  interop_queue *queue = borrow_stream(stream);
  CU(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_BINARY);
  check_both_are_unsupported(queue, pair, "captur");
  pair_free(pair);
  CU(cuStreamEndCapture(stream, &graph));
  CU(cuGraphDestroy(graph));
  interop_queue_release(queue);
}

Test(semaphores, are_in_one_order_with_raw_work_on_the_legacy_stream) {
  enter_primary();
  interop_queue *queue = borrow_stream(NULL);
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_TIMELINE);
  CU(cuCtxSetCurrent(NULL));
  ASSERT_OK(interop_queue_wait_semaphore(queue, pair.semaphore, 1, 0, NULL));
  ASSERT_OK(interop_queue_signal_semaphore(queue, pair.semaphore, 2, 0, NULL));
  CHECK(!current_context());
  enter_primary();
  CHECK_EQUAL(cuStreamQuery(NULL), CUDA_ERROR_NOT_READY);
  fake->signal_semaphore(pair.vulkan, 1);
  CU(cuStreamSynchronize(NULL));
  CHECK_EQUAL(fake->semaphore_value(pair.vulkan), 2);
  pair_free(pair);
  interop_queue_release(queue);
}

TEST_ON_BOTH(semaphores, refuse_a_queue_of_another_context_and_a_value_for_the_binary_kind) {
  const struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_BINARY);
  interop_queue *others[] = {test_queue_elsewhere(), queue_on(NULL, cuda_device(1))};
  const interop_status mismatch = interop_queue_get_backend(queue) == INTEROP_BACKEND_CUDA
                                      ? INTEROP_ERROR_CONTEXT_MISMATCH
                                      : INTEROP_ERROR_BACKEND_MISMATCH;
  for (size_t i = 0; i < COUNT_OF(others); i++) {
    CHECK_EQUAL(interop_queue_signal_semaphore(others[i], pair.semaphore, 0, 0, NULL), mismatch);
    CHECK_EQUAL(interop_queue_wait_semaphore(others[i], pair.semaphore, 0, 0, NULL), mismatch);
    interop_queue_release(others[i]);
  }
  ASSERT_ERROR(INVALID_ARGUMENT, "value", interop_queue_signal_semaphore(queue, pair.semaphore, 1, 0, NULL));
  ASSERT_ERROR(INVALID_ARGUMENT, "value", interop_queue_wait_semaphore(queue, pair.semaphore, 1, 0, NULL));
  ASSERT_OK(interop_queue_wait(queue));
  pair_free(pair);
}

static void import_well_and_badly(interop_queue *queue) {
  interop_external_semaphore external = describe_new(INTEROP_SEMAPHORE_BINARY);
  interop_semaphore *semaphore = NULL;
  const int refused[] = {-1, closed_descriptor(), STDERR_FILENO, fake->new_semaphore(true)};
  for (size_t i = 0; i < COUNT_OF(refused); i++)
    ASSERT_ERROR(INVALID_ARGUMENT, "",
                 interop_semaphore_import(queue, &(interop_external_semaphore){.descriptor = refused[i]}, &semaphore));
  CHECK(is_open(STDERR_FILENO) && close(refused[3]) == 0);
  ASSERT_ERROR(INVALID_ARGUMENT, "queue", interop_semaphore_import(NULL, &external, &semaphore));
  ASSERT_ERROR(INVALID_ARGUMENT, "external", interop_semaphore_import(queue, NULL, &semaphore));
  ASSERT_ERROR(INVALID_ARGUMENT, "", interop_semaphore_import(queue, &external, NULL));
  external.kind = (interop_semaphore_kind)2;
  ASSERT_ERROR(INVALID_ARGUMENT, "kind", interop_semaphore_import(queue, &external, &semaphore));
  external.kind = INTEROP_SEMAPHORE_BINARY;

  CUuuid uuid;
  for (int device = 1; device >= 0; device--) {
    CU(cuDeviceGetUuid(&uuid, device));
    memcpy(external.device_uuid, uuid.bytes, sizeof uuid.bytes);
    CHECK(!semaphore);
    CHECK_EQUAL(interop_semaphore_import(queue, &external, &semaphore),
                device ? INTEROP_ERROR_CONTEXT_MISMATCH : INTEROP_OK);
  }
  ASSERT_OK(interop_queue_signal_semaphore(queue, semaphore, 0, 0, NULL));
  interop_semaphore_release(semaphore);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(fake->semaphore_value(external.descriptor), 1);
  CHECK_EQUAL(close(external.descriptor), 0);
}

TEST_ON_BOTH(semaphores, refuse_bad_imports_and_neither_leak_nor_close_a_descriptor) {
  check_leaks_no_descriptor(import_well_and_badly, queue);
}

static void check_import_is_unsupported(interop_queue *queue, interop_semaphore_kind kind) {
  const interop_external_semaphore external = describe_new(kind);
  interop_semaphore *semaphore = NULL;
  ASSERT_ERROR(UNSUPPORTED, "", interop_semaphore_import(queue, &external, &semaphore));
  CHECK_EQUAL(close(external.descriptor), 0);
  interop_queue_release(queue);
}

Test(semaphores, of_the_timeline_kind_are_unsupported_on_opencl) {
  check_import_is_unsupported(opencl_twin_queue(), INTEROP_SEMAPHORE_TIMELINE);
}

Test(semaphores, are_unsupported_on_a_cuda_driver_without_them) {
  fake->hide_symbol("cuImportExternalSemaphore");
  check_import_is_unsupported(test_queue(), INTEROP_SEMAPHORE_BINARY);
}

Test(semaphores, and_memory_are_unsupported_on_an_opencl_driver_without_them) {
  interop_device *device = NULL;
  interop_external_memory memory;
  interop_buffer *buffer = NULL;
  unsetenv("OPENCL_LAYERS");
  if (interop_device_select("opencl:cpu", &device) != INTEROP_OK) cr_skip_test("needs an OpenCL device");
  interop_queue *queue = queue_on(NULL, device);
  other_side_close(other_side_allocate(SIZE, 1, &memory));
  memset(memory.device_uuid, 0, sizeof memory.device_uuid);
  ASSERT_ERROR(UNSUPPORTED, "", interop_buffer_import(queue, &memory, 1, INTEROP_READ, &buffer));
  CHECK_EQUAL(close(memory.descriptor), 0);
  check_import_is_unsupported(queue, INTEROP_SEMAPHORE_BINARY);
}

Test(semaphores, give_an_error_after_a_reset_and_can_be_released) {
  interop_queue *queue = test_queue();
  struct pair pair = pair_new(queue, INTEROP_SEMAPHORE_TIMELINE);
  const interop_external_semaphore external = {.descriptor = pair.vulkan, .kind = INTEROP_SEMAPHORE_TIMELINE};
  interop_semaphore *refused = NULL;
  ASSERT_OK(interop_queue_signal_semaphore(queue, pair.semaphore, 1, 0, NULL));
  CU(cuDevicePrimaryCtxReset(0));
  ASSERT_ERROR(INVALID_STATE, "has been reset", interop_queue_signal_semaphore(queue, pair.semaphore, 2, 0, NULL));
  ASSERT_ERROR(INVALID_STATE, "has been reset", interop_semaphore_import(queue, &external, &refused));
  interop_queue *fresh = test_queue();
  ASSERT_ERROR(INVALID_STATE, "has been reset", interop_queue_wait_semaphore(fresh, pair.semaphore, 1, 0, NULL));
  interop_semaphore_release(pair.semaphore);
  interop_queue_release(queue);

  ASSERT_OK(interop_semaphore_import(fresh, &external, &pair.semaphore));
  ASSERT_OK(interop_queue_signal_semaphore(fresh, pair.semaphore, 2, 0, NULL));
  ASSERT_OK(interop_queue_wait(fresh));
  CHECK_EQUAL(fake->semaphore_value(pair.vulkan), 2);
  pair_free(pair);
  interop_queue_release(fresh);
}

Test(semaphores, a_wait_does_not_hold_up_a_write_that_follows_the_work_before_it) {
  interop_queue *reader = test_queue(), *writer = test_queue();
  const struct pair never = pair_new(reader, INTEROP_SEMAPHORE_TIMELINE);
  interop_buffer *table = test_buffer(writer, COUNT, 1), *copy = test_buffer(reader, COUNT, 0);
  for (uint64_t round = 1; round <= 2; round++) {
    struct gate *gate = round == 2 ? gate_close(reader, NULL) : NULL;
    for (int i = 0; i < 200; i++) ASSERT_OK(interop_queue_copy(reader, copy, 0, table, 0, SIZE));
    ASSERT_OK(interop_queue_wait_semaphore(reader, never.semaphore, round, 0, NULL));
    if (gate) gate_open(gate);
    ASSERT_OK(interop_queue_flush(reader));
    test_fill(writer, table, 2);
    ASSERT_FILLED(writer, table, 2);
    fake->signal_semaphore(never.vulkan, round);
    ASSERT_FILLED(reader, copy, (uint32_t)round);
  }
  ASSERT_ERROR(INVALID_ARGUMENT, "value", interop_queue_signal_semaphore(reader, NULL, 3, 0, NULL));
  pair_free(never);
  interop_buffer_release(copy);
  interop_buffer_release(table);
  interop_queue_release(writer);
  interop_queue_release(reader);
}
