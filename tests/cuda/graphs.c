/* Recordings as CUDA graphs. The conformance suite has what holds on every backend. */
#include "suite.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

CUDA_SUITE(graphs);
CUDA_SUITE(provoking_graphs);

enum { STEPS = 100, REPLAYS = 3 };

static int callback_runs;

static int count_run(interop_queue *queue, void *buffer) {
  callback_runs++;
  return cuMemsetD32Async(address_of(buffer, queue, INTEROP_WRITE), 1, COUNT, stream_of(queue));
}

/* Everything is released while the replays are still held. Returns whether the graph was the driver's. */
static bool record_and_replay(interop_queue *queue) {
  interop_kernel *add = test_kernel(test_context(), "add");
  interop_buffer *scratch = test_buffer(queue, COUNT, 0), *result = test_buffer(queue, COUNT, 0);
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  run_native(queue, count_run, scratch);
  ASSERT_OK(interop_queue_copy(queue, result, 0, scratch, 0, SIZE));
  for (int i = 0; i < STEPS; i++) ASSERT_OK(test_launch(queue, add, result, 2));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_FILLED(queue, result, 0);
  const bool native = interop_graph_is_native(graph);
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, result, 1 + 2 * STEPS);

  test_fill(queue, result, 0);
  struct gate *gate = gate_close(queue, NULL);
  for (int i = 1; i < REPLAYS; i++) ASSERT_OK(interop_queue_replay(queue, graph));
  interop_graph_release(graph);
  interop_buffer_release(scratch);
  interop_kernel_release(add);
  gate_open(gate);
  ASSERT_FILLED(queue, result, 1 + 2 * STEPS);
  interop_buffer_release(result);
  interop_queue_release(queue);
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_GRAPH) + fake->live(CUDA_DOUBLE_GRAPH_EXEC), 0);
  return native;
}

Test(graphs, a_replay_is_one_launch_of_a_cuda_graph) {
  CHECK(record_and_replay(test_queue()));
  CHECK_EQUAL(callback_runs, 1);
  if (fake) CHECK(fake->calls("cuGraphLaunch") == REPLAYS && fake->calls("cuLaunchKernelEx") == STEPS);
}

Test(graphs, give_the_same_results_when_disabled) {
  setenv("INTEROP_DISABLE", "graphs", 1);
  CHECK(!record_and_replay(test_queue()));
  CHECK_EQUAL(callback_runs, REPLAYS);
  if (fake) CHECK_EQUAL(fake->calls("cuStreamBeginCapture"), 0);
}

Test(graphs, can_be_recorded_on_the_legacy_stream_which_cuda_cannot_capture) { record_and_replay(borrow_stream(NULL)); }

Test(graphs, fall_back_to_a_list_on_a_driver_without_them) {
  require_double();
  fake->hide_symbol("cuGraphInstantiateWithFlags");
  CHECK(!record_and_replay(test_queue()));
}

Test(graphs, without_callbacks_are_built_with_no_capture_for_another_thread_to_spoil) {
  enum { WORDS = 6000 };
  const uint32_t pattern[] = {1, 2, 3};
  static uint32_t words[WORDS];
  interop_queue *queue = test_queue();
  interop_kernel *mix_in = test_kernel(test_context(), "mix_in");
  for (uint32_t flags = 0; flags <= INTEROP_BUFFER_SHAREABLE; flags = flags ? flags * 2 : 1) {
    interop_buffer *from = buffer_of_kind(queue, WORDS, flags, 0), *to = test_buffer(queue, WORDS, 0);
    interop_graph *graph = NULL;
    ASSERT_OK(interop_queue_begin_recording(queue));
    ASSERT_OK(interop_queue_fill(queue, from, pattern, sizeof pattern));
    for (uint32_t step = 4; step <= 5; step++) ASSERT_OK(test_launch(queue, mix_in, from, step));
    ASSERT_OK(interop_queue_fill(queue, to, "\7", 1));
    ASSERT_OK(interop_queue_copy(queue, to, 0, from, 0, sizeof words - sizeof *words));
    ASSERT_OK(interop_queue_end_recording(queue, &graph));
    CHECK(interop_graph_is_native(graph));
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_OK(interop_queue_read(queue, to, 0, sizeof words, words));
    ASSERT_OK(interop_queue_wait(queue));
    for (size_t i = 0; i < WORDS; i++)
      CHECK_EQUAL(words[i], i == WORDS - 1 ? 0x07070707 : mixed(mixed(pattern[i % 3], 4), 5));
    interop_graph_release(graph);
    interop_buffer_release(to);
    interop_buffer_release(from);
  }
  if (fake) CHECK_EQUAL(fake->calls("cuStreamBeginCapture"), 0);
  interop_kernel_release(mix_in);
  interop_queue_release(queue);
}

/* What another thread does over and over while this one records. */
struct rival {
  void (*act)(interop_queue *queue);
  interop_queue *queue;
  atomic_size_t turns;
  atomic_bool must_stop;
};

static void *keep_acting(void *data) {
  struct rival *rival = data;
  enter_primary();
  for (; !rival->must_stop; rival->turns++) rival->act(rival->queue);
  return NULL;
}

static void record_beside(void (*act)(interop_queue *), bool has_callback) {
  enum { ROUNDS = 300, LAUNCHES = 10 };
  interop_queue *queue = test_queue();
  interop_kernel *add = test_kernel(test_context(), "add");
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  struct rival rival = {.act = act, .queue = queue};
  pthread_t thread;
  CHECK_EQUAL(pthread_create(&thread, NULL, keep_acting, &rival), 0);
  for (uint32_t round = 0; round < ROUNDS; round++) {
    for (const size_t turns = rival.turns; rival.turns == turns;) sched_yield();
    interop_graph *graph = NULL;
    ASSERT_OK(interop_queue_begin_recording(queue));
    test_fill(queue, buffer, 0);
    if (has_callback) run_native(queue, count_run, buffer);
    for (int i = 0; i < LAUNCHES; i++) ASSERT_OK(test_launch(queue, add, buffer, round));
    ASSERT_OK(interop_queue_end_recording(queue, &graph));
    CHECK(has_callback || interop_graph_is_native(graph));
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_FILLED(queue, buffer, has_callback + LAUNCHES * round);
    interop_graph_release(graph);
  }
  rival.must_stop = true;
  pthread_join(thread, NULL);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queue);
}

static void wait_unless_recording(interop_queue *queue) {
  const interop_status status = interop_queue_wait(queue);
  if (status != INTEROP_OK) ASSERT_ERROR(INVALID_STATE, "is recording", status);
}

static void synchronize_context(interop_queue *queue) {
  (void)queue;
  CU(cuCtxSynchronize());
}

Test(graphs, are_recorded_while_another_thread_keeps_waiting_for_the_queue) {
  record_beside(wait_unless_recording, false);
  record_beside(wait_unless_recording, true);
}

Test(graphs, without_callbacks_are_recorded_while_another_thread_keeps_synchronizing) {
  record_beside(synchronize_context, false);
}

static void *wait_once(void *queue) {
  ASSERT_OK(interop_queue_wait(queue));
  return NULL;
}

/* The race above, held still: the wait has passed its checks and is in the driver when the recording ends. */
Test(graphs, never_capture_a_stream_that_another_thread_is_waiting_for) {
  require_double();
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  struct hold *hold = hold_queue(queue);
  const size_t waits = host_waits();
  pthread_t thread;
  CHECK_EQUAL(pthread_create(&thread, NULL, wait_once, queue), 0);
  while (host_waits() == waits) sched_yield();

  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  run_native(queue, count_run, buffer);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  CHECK_EQUAL(fake->calls("cuStreamBeginCapture"), 0);
  let_go(hold);
  pthread_join(thread, NULL);
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, buffer, 1);
  interop_graph_release(graph);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

/* Records a fill and a native command that sets the buffer to 1, and replays them if that succeeds. */
static interop_status record_with(int (*run)(interop_queue *, void *), bool *is_native) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 3);
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, buffer, 2);
  run_native(queue, run, buffer);
  const interop_status status = interop_queue_end_recording(queue, &graph);
  *is_native = interop_graph_is_native(graph);
  if (graph) ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, buffer, graph ? 1 : 3);
  interop_graph_release(graph);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  return status;
}

static int synchronize_stream(interop_queue *queue, void *buffer) {
  (void)buffer;
  return cuStreamSynchronize(stream_of(queue));
}

static int synchronize_context_and_carry_on(interop_queue *queue, void *buffer) {
  (void)queue, (void)buffer;
  cuCtxSynchronize();
  return 0;
}

static int give_up(interop_queue *queue, void *buffer) {
  (void)queue, (void)buffer;
  return ++callback_runs;
}

Test(provoking_graphs, a_callback_that_spoils_the_capture_fails_the_recording_and_not_the_queue) {
  bool is_native = false;
  ASSERT_ERROR(CALLBACK, "", record_with(synchronize_stream, &is_native));
  CHECK_EQUAL(interop_last_error()->native_code, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  ASSERT_ERROR(UNSUPPORTED, "can't be recorded", record_with(synchronize_context_and_carry_on, &is_native));
  ASSERT_ERROR(CALLBACK, "returned 1", record_with(give_up, &is_native));
}

static void *synchronize_primary(void *unused) {
  enter_primary();
  cuCtxSynchronize();
  return unused;
}

static int spoiled_attempts;

static int meet_another_threads_sync(interop_queue *queue, void *buffer) {
  pthread_t thread;
  if (callback_runs < spoiled_attempts) {
    CHECK_EQUAL(pthread_create(&thread, NULL, synchronize_primary, NULL), 0);
    pthread_join(thread, NULL);
  }
  return count_run(queue, buffer);
}

Test(provoking_graphs, each_sync_of_another_thread_costs_one_of_three_attempts) {
  for (spoiled_attempts = 1; spoiled_attempts <= 2; spoiled_attempts++) {
    bool is_native = false;
    callback_runs = 0;
    ASSERT_OK(record_with(meet_another_threads_sync, &is_native));
    CHECK(is_native && callback_runs == spoiled_attempts + 1);
  }
}

/* Nothing tells this from a callback that synchronizes by itself. */
Test(provoking_graphs, syncs_that_meet_three_attempts_and_no_empty_capture_fail_the_recording) {
  bool is_native = false;
  spoiled_attempts = 3;
  ASSERT_ERROR(CALLBACK, "", record_with(meet_another_threads_sync, &is_native));
  CHECK_EQUAL(interop_last_error()->native_code, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  CHECK_EQUAL(callback_runs, 3);
}

Test(provoking_graphs, a_thread_that_keeps_synchronizing_leaves_a_list) {
  require_double();
  bool is_native = true;
  fake->spoil_captures();
  ASSERT_OK(record_with(count_run, &is_native));
  CHECK(!is_native);
  CHECK_EQUAL(fake->calls("cuStreamBeginCapture"), 3); /* two attempts, and the empty one */
}

Test(graphs, that_the_driver_fails_to_launch_spoil_what_they_write) {
  require_double();
  interop_queue *queue = test_queue();
  interop_buffer *from = test_buffer(queue, COUNT, 1), *to = test_buffer(queue, COUNT, 0);
  interop_graph *graph = NULL;
  void *data = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(interop_queue_copy(queue, to, 0, from, 0, SIZE));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  for (int in_backlog = 0; in_backlog < 2; in_backlog++) {
    struct gate *gate = in_backlog ? gate_close(queue, NULL) : NULL;
    fake->fail_call("cuGraphLaunch", 1, CUDA_ERROR_UNKNOWN);
    const interop_status submitted = interop_queue_replay(queue, graph);
    if (gate) gate_open(gate);
    ASSERT_ERROR(DRIVER, "cuGraphLaunch", submitted ? submitted : interop_queue_wait(queue));
    ASSERT_OK(interop_queue_clear_error(queue));
    ASSERT_ERROR(DRIVER, "spoiled", interop_buffer_map(to, INTEROP_READ, &data));
    ASSERT_FILLED(queue, from, 1);
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_FILLED(queue, to, 1);
  }
  interop_graph_release(graph);
  interop_buffer_release(to);
  interop_buffer_release(from);
  interop_queue_release(queue);
}
