/* A region away from home has one address for the user's launches. A graph that has it at another would lose writes. */
#include "suite.h"

static interop_queue *queue;
static interop_buffer *whole, *region, *neighbour;
static interop_graph *graph;

/* The two regions share their middle third. */
static void cut_regions(void) {
  interop_buffer_release(region);
  interop_buffer_release(neighbour);
  region = test_region(whole, 0, (size_t)2 * SIZE);
  neighbour = test_region(whole, SIZE, (size_t)2 * SIZE);
}

static void set_up(void) {
  queue = test_queue();
  interop_queue *home = test_queue_elsewhere();
  whole = test_buffer(home, (size_t)3 * COUNT, 1);
  ASSERT_OK(interop_queue_wait(home));
  interop_queue_release(home);
  cut_regions();
}

static void tear_down(void) {
  interop_graph_release(graph);
  interop_buffer_release(neighbour);
  interop_buffer_release(region);
  interop_buffer_release(whole);
  interop_queue_release(queue);
}

TestSuite(lent_regions, .init = suite_start, .fini = tear_down);

/* The copy stays in the last third of the array, so it touches no byte of the region. */
static void record_beside(interop_buffer *other) {
  const size_t end = interop_buffer_get_size(other);
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, region, 7);
  if (other) ASSERT_OK(interop_queue_copy(queue, other, end - 8, other, end - 4, 4));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
}

Test(lent_regions, keep_a_write_beside_an_overlapping_region_whose_copy_touches_other_bytes) {
  CUgraph native = NULL;
  CUgraphExec executable = NULL;
  set_up();
  enter_primary();
  record_beside(neighbour);
  ASSERT_OK(interop_cuda_graph_get_native(graph, &native));
  CU(cuGraphInstantiateWithFlags(&executable, native, 0));
  (void)address_of(region, queue, INTEROP_READ_WRITE);
  (void)address_of(neighbour, queue, INTEROP_READ_WRITE);
  CU(cuGraphLaunch(executable, stream_of(queue)));
  ASSERT_FILLED(queue, region, 7);
  CU(cuGraphExecDestroy(executable));
}

static void check_only_replays(void) {
  ASSERT_ERROR(INVALID_ARGUMENT, "cut new regions", interop_cuda_graph_get_native(graph, &(CUgraph){NULL}));
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, region, 7);
}

Test(lent_regions, are_refused_beside_the_whole_buffer_once_they_have_given_out_a_window) {
  set_up();
  (void)address_of(region, queue, INTEROP_READ_WRITE);
  record_beside(whole);
  check_only_replays();

  interop_graph_release(graph);
  cut_regions();
  record_beside(whole);
  ASSERT_OK(interop_cuda_graph_get_native(graph, &(CUgraph){NULL}));
}

Test(lent_regions, are_refused_in_a_window_once_they_have_given_out_the_whole_buffers_memory) {
  set_up();
  record_beside(NULL);
  const CUdeviceptr start = address_of(whole, queue, INTEROP_READ);
  CHECK_EQUAL(address_of(region, queue, INTEROP_READ), start);
  check_only_replays();
}

Test(lent_regions, that_overlap_share_the_copy_of_a_buffer_that_was_used_there_first) {
  char byte;
  set_up();
  ASSERT_OK(interop_queue_read(queue, whole, 0, 1, &byte));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(address_of(neighbour, queue, INTEROP_READ_WRITE), address_of(region, queue, INTEROP_READ_WRITE) + SIZE);
}

static void begin_capture(void) { CU(cuStreamBeginCapture(stream_of(queue), CU_STREAM_CAPTURE_MODE_GLOBAL)); }

static CUgraphExec end_capture(CUstream stream) {
  CUgraph native = NULL;
  CUgraphExec executable = NULL;
  CU(cuStreamEndCapture(stream, &native));
  CU(cuGraphInstantiateWithFlags(&executable, native, 0));
  CU(cuGraphDestroy(native));
  return executable;
}

static interop_status copy_from_neighbour(void) { return interop_queue_copy(queue, region, 0, neighbour, SIZE, SIZE); }

Test(lent_regions, are_refused_by_a_capture_that_needs_them_elsewhere_until_they_are_cut_anew) {
  set_up();
  enter_primary();
  CUstream stream = stream_of(queue);
  (void)address_of(region, queue, INTEROP_READ);
  (void)address_of(whole, queue, INTEROP_READ_WRITE);
  record_beside(neighbour);
  begin_capture();
  ASSERT_ERROR(INVALID_ARGUMENT, "cut new regions", copy_from_neighbour());
  ASSERT_ERROR(INVALID_ARGUMENT, "cut new regions", interop_queue_replay(queue, graph));
  ASSERT_ERROR(UNSUPPORTED, "cut new regions", interop_queue_fill(queue, region, "x", 1));
  cut_regions();
  test_fill(queue, neighbour, 5);
  ASSERT_OK(copy_from_neighbour());
  CUgraphExec executable = end_capture(stream);
  (void)address_of(neighbour, queue, INTEROP_READ_WRITE);
  (void)address_of(region, queue, INTEROP_READ_WRITE);
  CU(cuGraphLaunch(executable, stream));
  ASSERT_FILLED(queue, whole, 5);
  CU(cuGraphExecDestroy(executable));
}

Test(lent_regions, in_windows_that_overlap_can_not_be_written_by_a_capture) {
  set_up();
  enter_primary();
  CUstream stream = stream_of(queue);
  (void)address_of(region, queue, INTEROP_READ);
  (void)address_of(neighbour, queue, INTEROP_READ);
  begin_capture();
  ASSERT_ERROR(UNSUPPORTED, "other memory", interop_queue_fill(queue, region, "x", 1));
  CU(cuGraphExecDestroy(end_capture(stream)));
}

Test(lent_regions, a_buffer_keeps_its_contents_if_it_was_asked_for_before_a_capture_that_never_runs) {
  set_up();
  enter_primary();
  CUstream stream = stream_of(queue);
  (void)address_of(whole, queue, INTEROP_READ);
  begin_capture();
  test_fill(queue, whole, 9);
  CU(cuGraphExecDestroy(end_capture(stream)));
  ASSERT_FILLED(queue, whole, 1);
}

Test(lent_regions, go_home_to_a_peer_during_a_global_capture) {
  set_up();
  interop_queue *peer = queue_on(NULL, cuda_device(1));
  enter_primary();
  CUstream stream = stream_of(queue);
  test_fill(peer, region, 3);
  ASSERT_OK(interop_queue_wait(peer));
  begin_capture();
  cut_regions();
  ASSERT_OK(interop_queue_wait(peer));
  CU(cuGraphExecDestroy(end_capture(stream)));
  ASSERT_FILLED(peer, region, 3);
  interop_queue_release(peer);
}
