/* What the user's own graph nodes rely on: the addresses of regions, and a wrapped graph in a capture. */
#include "suite.h"

CUDA_SUITE(graph_nodes);

static uint32_t array[3 * COUNT];

static interop_status wrap_empty_graph(size_t count, const interop_arg *uses, interop_graph **graph) {
  CUgraph native = NULL;
  CU(cuGraphCreate(&native, 0));
  const interop_status status =
      interop_cuda_graph_make_from_native(NULL, test_device(), native, count, uses, INTEROP_TRANSFER, graph);
  if (status != INTEROP_OK) CU(cuGraphDestroy(native));
  return status;
}

static interop_status lend_recording(interop_queue *queue, const interop_arg uses[2], interop_graph **graph) {
  CUgraph native = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  for (uint32_t i = 0; i < 2; i++) test_fill(queue, (interop_buffer *)uses[i].data, i);
  ASSERT_OK(interop_queue_end_recording(queue, graph));
  return interop_cuda_graph_get_native(*graph, &native);
}

Test(graph_nodes, refuse_a_region_that_overlaps_another_buffer_once_it_has_an_address_of_its_own) {
  interop_queue *queue = test_queue();
  enter_primary();
  for (unsigned way = 0; way < 8; way++) {
    const bool is_recording = way & 1, meets_the_whole = way & 2, has_address = way & 4;
    interop_buffer *whole = NULL;
    interop_graph *graph = NULL;
    ASSERT_OK(interop_buffer_make_from_host(array, COUNT_OF(array), sizeof *array, INTEROP_READ_WRITE, &whole));
    interop_buffer *region = test_region(whole, 0, 2 * SIZE);
    interop_buffer *other = meets_the_whole ? interop_buffer_retain(whole) : test_region(whole, SIZE, 2 * SIZE);
    if (has_address) address_of(region, queue, INTEROP_READ);
    const interop_arg uses[] = {interop_arg_buffer(region, INTEROP_WRITE), interop_arg_buffer(other, INTEROP_WRITE)};
    const interop_status status =
        is_recording ? lend_recording(queue, uses, &graph) : wrap_empty_graph(2, uses, &graph);
    if (has_address) {
      ASSERT_ERROR(INVALID_ARGUMENT, "cut new regions", status);
    } else {
      ASSERT_OK(status);
      const CUdeviceptr start = address_of(region, queue, INTEROP_READ);
      CHECK_EQUAL(address_of(other, queue, INTEROP_READ) - start, meets_the_whole ? 0 : SIZE);
    }
    interop_graph_release(graph);
    interop_buffer_release(other);
    interop_buffer_release(region);
    interop_buffer_release(whole);
  }
  ASSERT_OK(interop_queue_wait(queue));
  interop_queue_release(queue);
}

Test(graph_nodes, a_wrapped_graph_is_one_child_node_of_a_capture) {
  interop_queue *queue = test_queue();
  interop_graph *graph = NULL;
  CUgraph captured = NULL;
  CUgraphNode nodes[2];
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  size_t count = COUNT_OF(nodes);
  enter_primary();
  ASSERT_OK(wrap_empty_graph(0, NULL, &graph));
  CU(cuStreamBeginCapture(stream_of(queue), CU_STREAM_CAPTURE_MODE_GLOBAL));
  ASSERT_OK(interop_queue_replay(queue, graph));
  CU(cuStreamEndCapture(stream_of(queue), &captured));
  CU(cuGraphGetNodes(captured, nodes, &count));
  CHECK_EQUAL(count, 1);
  CU(cuGraphNodeGetType(nodes[0], &type));
  CHECK_EQUAL(type, CU_GRAPH_NODE_TYPE_GRAPH);
  CU(cuGraphDestroy(captured));
  interop_graph_release(graph);
  interop_queue_release(queue);
}
