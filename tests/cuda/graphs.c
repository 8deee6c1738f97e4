/* Recordings as CUDA graphs. The conformance suite has what holds on every backend. */
#include "suite.h"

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

static int synchronize(interop_queue *queue, void *buffer) {
  (void)buffer;
  return cuStreamSynchronize(stream_of(queue));
}

Test(provoking_graphs, a_callback_that_spoils_the_capture_fails_the_recording_and_not_the_queue) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 1);
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, buffer, 2);
  run_native(queue, synchronize, buffer);
  ASSERT_ERROR(CALLBACK, "", interop_queue_end_recording(queue, &graph));
  CHECK(!graph && interop_last_error()->native_code == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}
