/* Released memory on a device that has little, and what pending releases cost in driver calls. */
#include "suite.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Two large buffers don't fit. */
enum { MEMORY = 8 << 20, LARGE = MEMORY / 8 * 5 / sizeof(uint32_t) };

static void start_with_little_memory(void) {
  suite_start();
  if (fake) fake->set_memory_size(MEMORY);
}

TestSuite(pending_releases, .init = start_with_little_memory);

/* Unlike a wait, this collects no release. It gives the event that it polled, as even a release might collect. */
static interop_event *poll_until_idle(interop_queue *queue) {
  interop_event *event = test_event(queue);
  poll_until_finished(event);
  return event;
}

/* Releases a large buffer whose work is behind the gate that this returns. `deletions` may be NULL. */
static struct gate *release_large_buffer(interop_queue *queue, atomic_int *deletions) {
  interop_buffer *buffer = test_buffer(queue, LARGE, 1);
  if (deletions) ASSERT_OK(interop_buffer_add_deleter(buffer, count_call, deletions));
  struct gate *gate = gate_close(queue, NULL);
  test_fill(queue, buffer, 2);
  interop_buffer_release(buffer);
  return gate;
}

static interop_buffer *wrap_large_array(void) {
  static uint32_t words[LARGE];
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_make_from_host(words, LARGE, sizeof *words, INTEROP_READ_WRITE, &buffer));
  return buffer;
}

static int fill_buffer(interop_queue *queue, void *buffer) {
  test_fill(queue, *(interop_buffer **)buffer, 3);
  return 0;
}

static int create_buffer(interop_queue *queue, void *buffer) {
  *(interop_buffer **)buffer = test_buffer(queue, LARGE, 3);
  return 0;
}

/* The first four are the first use of wrapped memory. */
enum allocator { SUBMISSION, SUBMISSION_TO_A_BACKLOG, RECORDING, SUBMISSION_IN_A_TASK, CREATE_IN_A_TASK, ALLOCATORS };

/* Gives a large buffer of threes, and makes no call that may run deleters. */
static interop_buffer *allocate(interop_queue *queue, enum allocator allocator, interop_graph **graph,
                                interop_event **done) {
  interop_buffer *buffer = allocator == CREATE_IN_A_TASK ? NULL : wrap_large_array();
  struct gate *gate = allocator == SUBMISSION_TO_A_BACKLOG ? gate_close(queue, NULL) : NULL;
  if (allocator == RECORDING) ASSERT_OK(interop_queue_begin_recording(queue));
  const interop_callback task = {.run = buffer ? fill_buffer : create_buffer, .closure = (void *)&buffer};
  if (allocator >= SUBMISSION_IN_A_TASK)
    ASSERT_OK(interop_queue_host_task(queue, &task, 0, NULL));
  else
    test_fill(queue, buffer, 3);
  if (allocator == RECORDING) {
    ASSERT_OK(interop_queue_end_recording(queue, graph));
    ASSERT_OK(interop_queue_replay(queue, *graph));
  }
  if (gate) gate_open(gate);
  *done = poll_until_idle(queue);
  return buffer;
}

static void check_finished_releases_are_reclaimed(bool with_deleter) {
  require_double();
  for (int way = 0; way < 2 * ALLOCATORS; way++) {
    interop_queue *releaser = test_queue(), *queue = way % 2 ? test_queue() : interop_queue_retain(releaser);
    atomic_int deletions = 0;
    gate_open(release_large_buffer(releaser, with_deleter ? &deletions : NULL));
    interop_event *released = poll_until_idle(releaser), *allocated = NULL;
    interop_graph *graph = NULL;
    interop_buffer *buffer = allocate(queue, (enum allocator)(way / 2), &graph, &allocated);
    CHECK_EQUAL(deletions, 0);
    ASSERT_FILLED(queue, buffer, 3);
    CHECK_EQUAL(deletions, with_deleter);
    interop_event_release(released);
    interop_event_release(allocated);
    interop_graph_release(graph);
    interop_buffer_release(buffer);
    ASSERT_OK(interop_queue_wait(queue));
    interop_queue_release(queue);
    interop_queue_release(releaser);
  }
}

Test(pending_releases, any_allocation_reclaims_released_memory_whose_work_has_finished) {
  check_finished_releases_are_reclaimed(false);
}

Test(pending_releases, any_allocation_reclaims_memory_that_has_a_deleter_and_leaves_the_deleter_to_a_wait) {
  check_finished_releases_are_reclaimed(true);
}

Test(pending_releases, any_allocation_reclaims_without_pools_too) {
  setenv("INTEROP_DISABLE", "pools", 1);
  check_finished_releases_are_reclaimed(true);
}

Test(pending_releases, any_allocation_reclaims_the_memory_of_a_graph_that_was_released_in_a_backlog) {
  require_double();
  interop_queue *queue = test_queue();
  interop_buffer *recorded = test_buffer(queue, LARGE, 1);
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, recorded, 2);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(interop_queue_replay(queue, graph));
  interop_buffer_release(recorded);
  interop_graph_release(graph);
  gate_open(gate);
  interop_event *idle = poll_until_idle(queue);
  interop_buffer *wrapped = wrap_large_array();
  test_fill(queue, wrapped, 3);
  ASSERT_FILLED(queue, wrapped, 3);
  interop_event_release(idle);
  interop_buffer_release(wrapped);
  interop_queue_release(queue);
}

/* The driver takes memory of its own in `call`, and has none the first time. */
static void check_driver_gets_room(const char *call, void (*act)(interop_queue *queue, interop_buffer *ones)) {
  require_double();
  setenv("INTEROP_DISABLE", "pools", 1);
  interop_queue *releaser = test_queue(), *queue = test_queue();
  interop_buffer *ones = test_buffer(queue, COUNT, 1);
  gate_open(release_large_buffer(releaser, NULL));
  interop_event *released = poll_until_idle(releaser);
  CHECK_EQUAL(fake->calls("cuMemFree"), 0);
  fake->fail_call(call, 1, CUDA_ERROR_OUT_OF_MEMORY);
  act(queue, ones);
  CHECK(fake->failed_call());
  interop_event_release(released);
  interop_buffer_release(ones);
  interop_queue_release(queue);
  interop_queue_release(releaser);
}

/* Each of these looks before its own releases and waits, which would free that memory too. */
static void build_program(interop_queue *queue, interop_buffer *ones) {
  (void)ones;
  interop_program *program = test_program(interop_queue_get_context(queue));
  CHECK_EQUAL(fake->calls("cuMemFree"), 1);
  interop_program_release(program);
}

static void fill_from_backlog(interop_queue *queue, interop_buffer *ones) {
  struct gate *gate = gate_close(queue, NULL);
  test_fill(queue, ones, 2);
  gate_open(gate);
  ASSERT_OK(interop_queue_flush(queue));
  CHECK_EQUAL(fake->calls("cuMemFree"), 1);
  ASSERT_FILLED(queue, ones, 2);
}

static void move_to_host(interop_queue *queue, interop_buffer *ones) {
  (void)queue;
  void *data = NULL;
  ASSERT_OK(interop_buffer_map(ones, INTEROP_READ, &data));
  CHECK_EQUAL(fake->calls("cuMemFree"), 1);
  ASSERT_WORDS(data, COUNT, 1);
  ASSERT_OK(interop_buffer_unmap(ones, data));
}

Test(pending_releases, a_build_that_runs_out_reclaims_too) {
  check_driver_gets_room("cuModuleLoadDataEx", build_program);
}

Test(pending_releases, a_command_that_runs_out_in_a_backlog_reclaims_too) {
  check_driver_gets_room("cuMemsetD32Async", fill_from_backlog);
}

Test(pending_releases, a_migration_that_runs_out_reclaims_too) {
  check_driver_gets_room("cuMemcpyAsync", move_to_host);
}

Test(pending_releases, a_submission_that_runs_out_of_memory_fails_without_waiting_and_works_later) {
  require_double();
  interop_queue *queue = test_queue();
  interop_buffer *wrapped = wrap_large_array();
  struct gate *gate = release_large_buffer(queue, NULL);
  ASSERT_ERROR(OUT_OF_MEMORY, "memory", interop_queue_fill(queue, wrapped, "x", 1));
  gate_open(gate);
  ASSERT_OK(interop_queue_wait(queue));
  test_fill(queue, wrapped, 3);
  ASSERT_FILLED(queue, wrapped, 3);
  interop_buffer_release(wrapped);
  interop_queue_release(queue);
}

static void *open_soon(void *gate) {
  usleep(20000);
  gate_open(gate);
  return NULL;
}

Test(pending_releases, create_waits_for_its_queue_behind_a_backlog) {
  require_double();
  static const uint32_t flags[] = {0, INTEROP_BUFFER_SHAREABLE};
  interop_queue *queue = test_queue();
  for (int way = 0; way < 4; way++) {
    atomic_int deletions = 0;
    pthread_t opener;
    CHECK_EQUAL(pthread_create(&opener, NULL, open_soon, release_large_buffer(queue, way % 2 ? &deletions : NULL)), 0);
    interop_buffer *buffer = buffer_of_kind(queue, LARGE, flags[way / 2], 3);
    CHECK_EQUAL(deletions, way % 2);
    ASSERT_FILLED(queue, buffer, 3);
    interop_buffer_release(buffer);
    CHECK_EQUAL(pthread_join(opener, NULL), 0);
  }
  interop_queue_release(queue);
}

Test(pending_releases, a_loop_of_create_pageable_write_and_release_never_runs_out) {
  require_double();
  enum { FRAME = 48 << 20, ROUNDS = 12 };
  fake->set_memory_size(256 << 20);
  interop_queue *queue = test_queue();
  void *pageable = calloc(FRAME, 1);
  CHECK(pageable);
  for (int round = 0; round < ROUNDS; round++) {
    interop_buffer *frame = NULL;
    ASSERT_OK(interop_buffer_create(queue, FRAME, 1, 0, &frame));
    ASSERT_OK(interop_queue_write(queue, frame, 0, FRAME, pageable));
    interop_buffer_release(frame);
  }
  ASSERT_OK(interop_queue_wait(queue));
  free(pageable);
  interop_queue_release(queue);
}

/* The driver calls of a wait for an idle queue, while so many releases are pending on another. */
static size_t count_calls_of_a_wait(int pending) {
  interop_queue *busy = test_queue(), *idle = test_queue();
  atomic_int deletions = 0;
  struct hold *hold = hold_stream(stream_of(busy));
  for (int i = 0; i < pending; i++) {
    interop_buffer *buffer = test_buffer(busy, 1, 0);
    ASSERT_OK(interop_buffer_add_deleter(buffer, count_call, &deletions));
    interop_buffer_release(buffer);
  }
  const size_t before = fake->calls(NULL);
  ASSERT_OK(interop_queue_wait(idle));
  const size_t calls = fake->calls(NULL) - before;
  CHECK_EQUAL(deletions, 0);
  let_go(hold);
  ASSERT_OK(interop_queue_wait(busy));
  CHECK_EQUAL(deletions, pending);
  interop_queue_release(idle);
  interop_queue_release(busy);
  return calls;
}

Test(pending_releases, a_wait_does_not_ask_the_driver_about_each_unfinished_release) {
  require_double();
  const size_t among_few = count_calls_of_a_wait(10), among_many = count_calls_of_a_wait(500);
  if (among_many > 2 * among_few)
    fail_test(__FILE__, __LINE__, "a wait makes %zu calls among 10 releases, and %zu among 500", among_few, among_many);
}

static void launch_wrapped(CUstream stream, interop_kernel *kernel, CUdeviceptr words) {
  interop_queue *queue = borrow_stream(stream);
  interop_buffer *buffer = wrap_words(queue, words, INTEROP_BORROW);
  ASSERT_OK(test_launch(queue, kernel, buffer, 1));
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(pending_releases, a_kernel_that_many_wrappers_launch_costs_no_event_and_still_outlives_its_work) {
  enum { FOLLOWED = 64, LAUNCHES = FOLLOWED + 10 };
  if (fake) fake->let_unloading_wait();
  enter_primary();
  CUstream stream = new_stream();
  const CUdeviceptr words = new_words(stream, 0);
  interop_program *program = test_program(test_context());
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_kernel_create(program, "slow_add", &kernel));
  interop_program_release(program);
  for (int i = 0; i < FOLLOWED; i++) launch_wrapped(stream, kernel, words);
  const size_t records = fake ? fake->calls("cuEventRecord") : 0;
  if (fake) CHECK_EQUAL(records, FOLLOWED);
  for (int i = FOLLOWED; i < LAUNCHES; i++) launch_wrapped(stream, kernel, words);
  if (fake) CHECK_EQUAL(fake->calls("cuEventRecord"), records);
  const size_t modules = fake ? fake->live(CUDA_DOUBLE_MODULE) : 0;
  struct hold *hold = hold_stream(stream);
  launch_wrapped(stream, kernel, words);
  interop_kernel_release(kernel);
  let_go(hold);
  interop_program *next = test_program(test_context());
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_MODULE), modules); /* its load has unloaded the other */
  interop_program_release(next);
  ASSERT_RAW_FILLED(stream, words, LAUNCHES + 1);
}
