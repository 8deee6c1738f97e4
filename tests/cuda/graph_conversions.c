/* A recording as a CUgraph, and a CUgraph as a graph of the library's. */
#include "other_side.h"

#include <stdlib.h>
#include <unistd.h>

static interop_queue *queue;
static interop_kernel *mix_in;
static interop_buffer *source, *target;

/* Apart from the suite's start, so that a test can first shape the double or the environment. */
static void make_objects(void) {
  enter_primary();
  queue = test_queue();
  mix_in = test_kernel(test_context(), "mix_in");
  source = test_buffer(queue, COUNT, 1);
  target = test_buffer(queue, COUNT, 0);
  ASSERT_OK(test_launch(queue, mix_in, target, 0));
  ASSERT_OK(interop_queue_wait(queue));
}

static void release_objects(void) {
  interop_buffer_release(target);
  interop_buffer_release(source);
  interop_kernel_release(mix_in);
  interop_queue_release(queue);
}

TestSuite(graph_conversions, .init = suite_start, .fini = release_objects);
TestSuite(provoking_graph_conversions, .init = suite_start, .fini = release_objects);

static CUgraphNode add_fill(CUgraph graph, CUdeviceptr to, uint32_t value, const CUgraphNode *after) {
  const CUDA_MEMSET_NODE_PARAMS fill = {.dst = to, .value = value, .elementSize = 4, .width = COUNT, .height = 1};
  CUgraphNode node = NULL;
  CU(cuGraphAddMemsetNode(&node, graph, after, after != NULL, &fill, current_context()));
  return node;
}

/* Destroys the graph. */
static void launch_raw(CUgraph graph, CUstream stream, int times) {
  CUgraphExec executable = NULL;
  CU(cuGraphInstantiateWithFlags(&executable, graph, 0));
  CU(cuGraphDestroy(graph));
  while (times--) CU(cuGraphLaunch(executable, stream));
  CU(cuStreamSynchronize(stream));
  CU(cuGraphExecDestroy(executable));
}

static int copy_source(interop_queue *own, void *unused) {
  (void)unused;
  return cuMemcpyDtoDAsync(address_of(target, own, INTEROP_WRITE), address_of(source, own, INTEROP_READ), SIZE,
                           stream_of(own));
}

/* Sets `target` to recorded(source). */
static interop_graph *record(interop_queue *on, bool with_callback) {
  const interop_arg uses[] = {interop_arg_buffer(source, INTEROP_READ), interop_arg_buffer(target, INTEROP_WRITE)};
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(on));
  if (with_callback)
    ASSERT_OK(interop_queue_native_command(on, &(interop_callback){.run = copy_source}, 2, uses));
  else
    ASSERT_OK(interop_queue_copy(on, target, 0, source, 0, SIZE));
  for (uint32_t step = 2; step <= 3; step++) ASSERT_OK(test_launch(on, mix_in, target, step));
  ASSERT_OK(interop_queue_end_recording(on, &graph));
  return graph;
}

static uint32_t recorded(uint32_t value) { return mixed(mixed(value, 2), 3); }

static CUgraph native_of(interop_graph *graph) {
  CUgraph native = NULL;
  ASSERT_OK(interop_cuda_graph_get_native(graph, &native));
  return native;
}

Test(graph_conversions, a_recording_runs_as_a_child_of_the_users_graph_and_still_replays) {
  make_objects();
  for (uint32_t with_callback = 0; with_callback < 2; with_callback++) {
    interop_graph *graph = record(queue, with_callback);
    CUgraph parent = NULL;
    CUgraphNode child = NULL;
    size_t nodes = 0;
    CHECK(native_of(graph) == native_of(graph));
    CU(cuGraphGetNodes(native_of(graph), NULL, &nodes));
    CHECK_EQUAL(nodes, 3);
    const CUdeviceptr input = address_of(source, queue, INTEROP_READ_WRITE);
    address_of(target, queue, INTEROP_WRITE);
    CU(cuGraphCreate(&parent, 0));
    CUgraphNode before = add_fill(parent, input, 10 + with_callback, NULL);
    CU(cuGraphAddChildGraphNode(&child, parent, &before, 1, native_of(graph)));
    add_fill(parent, input, 20, &child);
    launch_raw(parent, stream_of(queue), 3);
    ASSERT_FILLED(queue, target, recorded(10 + with_callback));
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_FILLED(queue, target, recorded(20));
    interop_graph_release(graph);
  }
  ASSERT_OK(interop_queue_wait(queue));
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_GRAPH) + fake->live(CUDA_DOUBLE_GRAPH_EXEC), 0);
}

Test(graph_conversions, a_recording_holds_the_memory_and_kernels_for_raw_launches) {
  make_objects();
  interop_graph *graph = record(queue, false);
  CUgraphExec executable = NULL;
  address_of(source, queue, INTEROP_READ);
  address_of(target, queue, INTEROP_WRITE);
  interop_buffer_release(source);
  interop_kernel_release(mix_in);
  source = NULL, mix_in = NULL;
  ASSERT_OK(interop_queue_wait(queue));
  CU(cuGraphInstantiateWithFlags(&executable, native_of(graph), 0));
  CU(cuGraphLaunch(executable, stream_of(queue)));
  ASSERT_FILLED(queue, target, recorded(1));
  CU(cuGraphExecDestroy(executable));
  interop_graph_release(graph);
}

Test(graph_conversions, a_recording_of_a_region_away_from_home_uses_the_memory_that_get_native_gives) {
  static uint32_t array[2 * COUNT];
  interop_buffer *whole = NULL;
  CUgraphExec executable = NULL;
  make_objects();
  interop_buffer_release(source);
  ASSERT_OK(interop_buffer_make_from_host(array, 2 * COUNT, sizeof *array, INTEROP_READ_WRITE, &whole));
  source = test_region(whole, SIZE, SIZE);
  interop_buffer_release(whole);
  interop_graph *graph = record(queue, false);
  CU(cuGraphInstantiateWithFlags(&executable, native_of(graph), 0));
  for (uint32_t value = 5; value < 7; value++) {
    fill_on_host(source, value);
    address_of(source, queue, INTEROP_READ);
    address_of(target, queue, INTEROP_WRITE);
    CU(cuGraphLaunch(executable, stream_of(queue)));
    ASSERT_FILLED(queue, target, recorded(value));
  }
  CU(cuGraphExecDestroy(executable));
  interop_graph_release(graph);
}

static void check_is_a_list(interop_graph *graph) {
  CUgraph native = NULL;
  CHECK(!interop_graph_is_native(graph));
  ASSERT_ERROR(UNSUPPORTED, "list", interop_cuda_graph_get_native(graph, &native));
  interop_graph_release(graph);
}

Test(graph_conversions, an_empty_recording_is_a_graph_with_no_nodes) {
  make_objects();
  for (uint32_t flags = 0; flags <= INTEROP_RECORD_BY_BUFFERS; flags++) {
    interop_graph *graph = NULL;
    size_t count = 1;
    ASSERT_OK(interop_queue_begin_recording_with(queue, flags));
    ASSERT_OK(interop_queue_end_recording(queue, &graph));
    CU(cuGraphGetNodes(native_of(graph), NULL, &count));
    CHECK_EQUAL(count, 0);
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_OK(interop_queue_wait(queue));
    interop_graph_release(graph);
  }
}

Test(graph_conversions, a_list_has_no_native_graph) {
  setenv("INTEROP_DISABLE", "graphs", 1);
  make_objects();
  check_is_a_list(record(queue, false));
}

Test(graph_conversions, a_recording_on_the_legacy_stream_is_such_a_list) {
  make_objects();
  interop_queue *legacy = borrow_stream(NULL);
  check_is_a_list(record(legacy, true));
  interop_queue_release(legacy);
}

Test(graph_conversions, refuse_the_objects_of_another_backend) {
  interop_queue *opencl = opencl_twin_queue();
  interop_graph *graph = NULL, *wrapped = NULL;
  CUgraph native = NULL;
  make_objects();
  ASSERT_OK(interop_queue_begin_recording(opencl));
  test_fill(opencl, target, 1);
  ASSERT_OK(interop_queue_end_recording(opencl, &graph));
  ASSERT_ERROR(BACKEND_MISMATCH, "", interop_cuda_graph_get_native(graph, &native));
  CU(cuGraphCreate(&native, 0));
  ASSERT_ERROR(BACKEND_MISMATCH, "",
               interop_cuda_graph_make_from_native(NULL, interop_queue_get_device(opencl), native, 0, NULL,
                                                   INTEROP_BORROW, &wrapped));
  CU(cuGraphDestroy(native));
  interop_graph_release(graph);
  interop_queue_release(opencl);
}

enum { ADDED = 5 };

/* The user's own graph, which sets `target` to `source` + ADDED. */
static CUgraph capture_raw(void) {
  const struct raw_queue own = {raw_place_of(test_context(), test_device()), new_stream()};
  const CUdeviceptr from = address_of(source, queue, INTEROP_READ), to = address_of(target, queue, INTEROP_WRITE);
  void *add = raw()->kernel_create(own.place, raw()->program_create(own.place));
  CUgraph native = NULL;
  CU(cuStreamBeginCapture(own.handle, CU_STREAM_CAPTURE_MODE_GLOBAL));
  CU(cuMemcpyDtoDAsync(to, from, SIZE, own.handle));
  raw()->launch(own, add, (void *)to, COUNT, ADDED);
  CU(cuStreamEndCapture(own.handle, &native));
  CU(cuStreamDestroy(own.handle));
  return native;
}

static interop_status try_to_wrap(CUgraph native, interop_ownership ownership, interop_graph **graph) {
  const interop_arg uses[] = {interop_arg_buffer(source, INTEROP_READ), interop_arg_buffer(target, INTEROP_WRITE)};
  return interop_cuda_graph_make_from_native(NULL, test_device(), native, 2, uses, ownership, graph);
}

static interop_graph *wrap(CUgraph native, interop_ownership ownership) {
  interop_graph *graph = NULL;
  ASSERT_OK(try_to_wrap(native, ownership, &graph));
  CHECK(interop_graph_is_native(graph) && native_of(graph) == native);
  return graph;
}

/* The write of the input is held back, so a replay that didn't follow it would read the old value. The write after the
 * replay must not reach it either. */
static void check_ordered_against(interop_queue *other, interop_queue *replayer) {
  interop_graph *graph = wrap(capture_raw(), INTEROP_TRANSFER);
  for (uint32_t value = 10; value < 40; value += 10) {
    struct gate *gate = gate_close(other, NULL);
    test_fill(other, source, value);
    ASSERT_OK(interop_queue_replay(replayer, graph));
    test_fill(other, source, 0);
    gate_open(gate);
    ASSERT_FILLED(other, target, value + ADDED);
  }
  interop_graph_release(graph);
  interop_queue_release(other);
}

Test(graph_conversions, the_users_graph_is_ordered_against_another_queue_and_context) {
  make_objects();
  check_ordered_against(test_queue(), queue);
  check_ordered_against(test_queue_elsewhere(), queue);
}

Test(graph_conversions, the_users_graph_is_ordered_against_opencl) {
  make_objects();
  check_ordered_against(opencl_twin_queue(), queue);
}

Test(graph_conversions, the_users_graph_is_ordered_against_another_gpu) {
  make_objects();
  check_ordered_against(queue_on(NULL, cuda_device(1)), queue);
}

Test(graph_conversions, the_users_graph_replays_on_the_legacy_stream) {
  make_objects();
  interop_queue *legacy = borrow_stream(NULL);
  check_ordered_against(test_queue(), legacy);
  interop_queue_release(legacy);
}

Test(graph_conversions, the_users_graph_replays_even_if_recordings_are_lists) {
  setenv("INTEROP_DISABLE", "graphs", 1);
  make_objects();
  check_ordered_against(test_queue(), queue);
}

Test(graph_conversions, a_write_on_another_queue_follows_a_replay_that_reads) {
  make_objects();
  interop_queue *other = test_queue();
  interop_graph *graph = wrap(capture_raw(), INTEROP_TRANSFER);
  ASSERT_OK(interop_queue_replay(queue, graph));
  struct hold *hold = hold_queue(queue);
  ASSERT_OK(interop_queue_replay(queue, graph));
  test_fill(other, source, 100);
  interop_event *event = test_event(other);
  CHECK(!has_finished(event));
  let_go(hold);
  ASSERT_FILLED(other, target, 1 + ADDED);
  interop_event_release(event);
  interop_graph_release(graph);
  interop_queue_release(other);
}

static void cut_into_regions(interop_buffer *whole, size_t offset) {
  interop_buffer_release(source);
  interop_buffer_release(target);
  source = test_region(whole, offset, SIZE);
  target = test_region(whole, offset + SIZE, SIZE);
}

static void check_regions_of(interop_buffer *whole, size_t offset) {
  interop_buffer *rest = test_region(whole, 3 * SIZE, SIZE);
  interop_queue *other = test_queue();
  cut_into_regions(whole, offset);
  interop_graph *graph = wrap(capture_raw(), INTEROP_TRANSFER);
  for (uint32_t value = 10; value < 40; value += 10) {
    fill_on_host(whole, value);
    struct gate *gate = gate_close(other, NULL);
    test_fill(other, rest, 0);
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_FILLED(queue, target, value + ADDED);
    gate_open(gate);
    CHECK(first_word_on_host(target) == value + ADDED && first_word_on_host(whole) == value);
  }
  interop_graph_release(graph);
  interop_queue_release(other);
  interop_buffer_release(rest);
  interop_buffer_release(whole);
}

Test(graph_conversions, the_users_graph_is_ordered_only_by_the_bytes_of_its_regions) {
  make_objects();
  check_regions_of(test_buffer(queue, 4 * COUNT, 0), 256);
  check_regions_of(test_buffer(queue, 4 * COUNT, 0), 4);
}

Test(graph_conversions, the_users_graph_keeps_the_addresses_of_regions_away_from_home) {
  static uint32_t array[4 * COUNT];
  interop_buffer *whole = NULL;
  make_objects();
  ASSERT_OK(interop_buffer_make_from_host(array, COUNT_OF(array), sizeof *array, INTEROP_READ_WRITE, &whole));
  cut_into_regions(whole, 256);
  interop_graph *graph = wrap(capture_raw(), INTEROP_TRANSFER);
  for (uint32_t value = 10; value < 40; value += 10) {
    if (value == 10)
      fill_on_host(whole, value);
    else
      test_fill(queue, whole, value); /* makes a copy of the whole beside the regions' own memory */
    ASSERT_OK(interop_queue_replay(queue, graph));
    CHECK(first_word_on_host(target) == value + ADDED && first_word_on_host(whole) == value);
  }
  interop_graph_release(graph);
  interop_buffer_release(whole);
}

Test(graph_conversions, the_users_graph_holds_its_buffers_and_can_be_released_right_after_a_replay) {
  atomic_int deleted = 0;
  make_objects();
  CUgraph native = capture_raw();
  interop_graph *graph = wrap(native, INTEROP_TRANSFER);
  ASSERT_OK(interop_buffer_add_deleter(source, count_call, &deleted));
  interop_buffer_release(source);
  source = NULL;
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_OK(interop_queue_replay(queue, graph));
  test_fill(queue, target, 0);
  struct hold *hold = hold_queue(queue);
  ASSERT_OK(interop_queue_replay(queue, graph));
  interop_graph_release(graph);
  CHECK_EQUAL(deleted, 0);
  let_go(hold);
  ASSERT_FILLED(queue, target, 1 + ADDED);
  CHECK_EQUAL(deleted, 1);
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_GRAPH) + fake->live(CUDA_DOUBLE_GRAPH_EXEC), 0);
}

Test(graph_conversions, a_borrowed_graph_stays_the_users_and_may_be_destroyed_after_the_release) {
  make_objects();
  CUgraph native = capture_raw();
  interop_graph *graph = wrap(native, INTEROP_BORROW);
  ASSERT_OK(interop_queue_replay(queue, graph));
  interop_graph_release(graph);
  ASSERT_FILLED(queue, target, 1 + ADDED);
  if (fake) CHECK(fake->is_live(CUDA_DOUBLE_GRAPH, native) && !fake->live(CUDA_DOUBLE_GRAPH_EXEC));

  graph = wrap(native, INTEROP_BORROW);
  test_fill(queue, source, 2);
  ASSERT_OK(interop_queue_replay(queue, graph));
  interop_graph_release(graph);
  CU(cuGraphDestroy(native));
  ASSERT_FILLED(queue, target, 2 + ADDED);
}

Test(graph_conversions, a_recording_can_be_wrapped_again) {
  make_objects();
  interop_graph *recording = record(queue, false), *graph = wrap(native_of(recording), INTEROP_BORROW);
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, target, recorded(1));
  interop_graph_release(graph);
  interop_graph_release(recording);
}

/* Its neighbours on the stream come before and after it, and the library's objects are gone before the launch. */
static void check_replay_in_capture(interop_graph *graph, uint32_t expected) {
  CUstream stream = new_stream();
  CUgraph captured = NULL;
  interop_queue *borrowed = borrow_stream(stream);
  const CUdeviceptr input = address_of(source, borrowed, INTEROP_READ_WRITE);
  const CUdeviceptr output = address_of(target, borrowed, INTEROP_READ_WRITE), result = new_words(stream, 0);
  ASSERT_OK(interop_queue_wait(borrowed));
  ASSERT_OK(interop_queue_wait(queue));
  CU(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  CU(cuMemsetD32Async(input, 10, COUNT, stream));
  ASSERT_OK(interop_queue_replay(borrowed, graph));
  CU(cuMemcpyDtoDAsync(result, output, SIZE, stream));
  interop_graph_release(graph);
  CU(cuStreamEndCapture(stream, &captured));
  interop_buffer_release(source);
  interop_buffer_release(target);
  source = target = NULL;
  ASSERT_OK(interop_queue_wait(borrowed));
  ASSERT_RAW_FILLED(stream, result, 0);
  launch_raw(captured, stream, 1);
  ASSERT_RAW_FILLED(stream, result, expected);
  /* A destructor that the driver calls once the process is exiting frees nothing, which would look like a leak. */
  while (fake && fake->live(CUDA_DOUBLE_USER_OBJECT)) usleep(100);
  interop_queue_release(borrowed);
}

Test(graph_conversions, the_users_graph_replays_inside_the_users_capture) {
  make_objects();
  check_replay_in_capture(wrap(capture_raw(), INTEROP_TRANSFER), 10 + ADDED);
}

Test(graph_conversions, a_recording_replays_inside_the_users_capture) {
  make_objects();
  check_replay_in_capture(record(queue, true), recorded(10));
}

Test(graph_conversions, the_users_graph_may_be_empty_and_declare_nothing) {
  interop_graph *graph = NULL;
  CUgraph native = NULL;
  make_objects();
  CU(cuGraphCreate(&native, 0));
  CU(cuCtxSetCurrent(NULL));
  ASSERT_OK(
      interop_cuda_graph_make_from_native(test_context(), test_device(), native, 0, NULL, INTEROP_TRANSFER, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_OK(interop_queue_wait(queue));
  interop_graph_release(graph);
  CHECK(!current_context());
}

Test(graph_conversions, the_users_graph_is_refused_by_another_context_and_skipped_by_a_failed_queue) {
  make_objects();
  interop_queue *elsewhere = test_queue_elsewhere(), *failing = test_queue();
  interop_graph *graph = wrap(capture_raw(), INTEROP_TRANSFER);
  ASSERT_ERROR(CONTEXT_MISMATCH, "", interop_queue_replay(elsewhere, graph));
  struct gate *gate = gate_close(failing, NULL);
  ASSERT_OK(interop_queue_replay(failing, graph));
  gate_fail(gate, 42);
  ASSERT_ERROR(CALLBACK, "42", interop_queue_wait(failing));
  ASSERT_FILLED(queue, source, 1);
  void *data = NULL;
  ASSERT_ERROR(CALLBACK, "42", interop_buffer_map(target, INTEROP_READ, &data));
  if (fake) CHECK_EQUAL(fake->calls("cuGraphLaunch"), 0);
  interop_graph_release(graph);
  interop_queue_release(failing);
  interop_queue_release(elsewhere);
}

#define ASSERT_REFUSED(...) ASSERT_ERROR(INVALID_ARGUMENT, "", interop_cuda_graph_make_from_native(NULL, __VA_ARGS__))

Test(graph_conversions, refuse_bad_arguments_and_then_leave_the_graph_to_the_user) {
  make_objects();
  interop_device *device = test_device();
  interop_graph *graph = NULL;
  CUgraph native = capture_raw();
  const interop_arg value = interop_arg_value(&device, sizeof device);
  ASSERT_REFUSED(NULL, native, 0, NULL, INTEROP_TRANSFER, &graph);
  ASSERT_REFUSED(device, NULL, 0, NULL, INTEROP_TRANSFER, &graph);
  ASSERT_REFUSED(device, native, 1, NULL, INTEROP_TRANSFER, &graph);
  ASSERT_REFUSED(device, native, 1, &value, INTEROP_TRANSFER, &graph);
  ASSERT_REFUSED(device, native, ONE_BUFFER(NULL, INTEROP_READ), INTEROP_TRANSFER, &graph);
  ASSERT_REFUSED(device, native, ONE_BUFFER(source, 0), INTEROP_TRANSFER, &graph);
  ASSERT_REFUSED(device, native, ONE_BUFFER(source, INTEROP_READ | INTEROP_ON_HOST), INTEROP_TRANSFER, &graph);
  ASSERT_REFUSED(device, native, 0, NULL, (interop_ownership)7, &graph);
  ASSERT_REFUSED(device, native, 0, NULL, INTEROP_TRANSFER, NULL);
  if (fake) {
    fake->fail_call("cuGraphInstantiateWithFlags", 1, CUDA_ERROR_OUT_OF_MEMORY);
    ASSERT_ERROR(OUT_OF_MEMORY, "cuGraphInstantiate", try_to_wrap(native, INTEROP_TRANSFER, &graph));
  }
  CHECK(!graph);
  graph = wrap(native, INTEROP_TRANSFER);
  ASSERT_ERROR(INVALID_ARGUMENT, "graph", interop_cuda_graph_get_native(NULL, &native));
  ASSERT_ERROR(INVALID_ARGUMENT, "", interop_cuda_graph_get_native(graph, NULL));
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, target, 1 + ADDED);
  interop_graph_release(graph);
}

Test(graph_conversions, wrapping_is_unsupported_on_a_driver_without_graphs) {
  require_double();
  fake->hide_symbol("cuGraphInstantiateWithFlags");
  make_objects();
  interop_graph *graph = NULL;
  CUgraph native = capture_raw();
  ASSERT_ERROR(UNSUPPORTED, "", try_to_wrap(native, INTEROP_TRANSFER, &graph));
  CU(cuGraphDestroy(native));
}

Test(provoking_graph_conversions, give_an_error_after_a_reset_and_can_be_released) {
  make_objects();
  interop_graph *graphs[] = {record(queue, false), wrap(capture_raw(), INTEROP_TRANSFER)};
  CUgraph native = NULL;
  for (size_t i = 0; i < COUNT_OF(graphs); i++) ASSERT_OK(interop_queue_replay(queue, graphs[i]));
  CU(cuDevicePrimaryCtxReset(0));
  interop_queue *fresh = test_queue();
  for (size_t i = 0; i < COUNT_OF(graphs); i++) {
    ASSERT_ERROR(INVALID_STATE, "has been reset", interop_cuda_graph_get_native(graphs[i], &native));
    ASSERT_ERROR(INVALID_STATE, "has been reset", interop_queue_replay(fresh, graphs[i]));
    interop_graph_release(graphs[i]);
  }
  interop_queue_release(fresh);
}

Test(graph_conversions, releasing_a_transferred_graph_does_not_wait_for_the_backlog) {
  make_objects();
  interop_graph *graph = wrap(capture_raw(), INTEROP_TRANSFER);
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(interop_queue_replay(queue, graph));
  interop_graph_release(graph);
  gate_open(gate);
  ASSERT_FILLED(queue, target, 1 + ADDED);
}

/* The whole buffer gets a copy on the device later, which the region would otherwise move to. */
Test(graph_conversions, a_regions_get_native_brings_its_contents_to_where_the_users_nodes_have_it) {
  enum { LENT, CAPTURED, REPLAYED_IN_CAPTURE };
  make_objects();
  interop_queue *elsewhere = test_queue_elsewhere();
  for (int way = LENT; way <= REPLAYED_IN_CAPTURE; way++) {
    interop_buffer *whole = test_buffer(elsewhere, (size_t)2 * COUNT, 0);
    interop_buffer *region = test_region(whole, 0, SIZE);
    interop_graph *graph = NULL;
    CUgraph native = NULL, lent = NULL;
    ASSERT_OK(interop_queue_begin_recording(queue));
    ASSERT_OK(test_launch(queue, mix_in, region, 2));
    ASSERT_OK(interop_queue_end_recording(queue, &graph));
    ASSERT_OK(test_launch(queue, mix_in, region, 0));
    ASSERT_OK(interop_queue_wait(queue));
    if (way != LENT) {
      CU(cuStreamBeginCapture(stream_of(queue), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
      ASSERT_OK(way == CAPTURED ? test_launch(queue, mix_in, region, 2) : interop_queue_replay(queue, graph));
      CU(cuStreamEndCapture(stream_of(queue), &native));
    }
    ASSERT_OK(test_launch(queue, mix_in, whole, 1));
    if (way == LENT) ASSERT_OK(interop_cuda_graph_get_native(graph, &lent));
    if (way == LENT) CU(cuGraphClone(&native, lent));
    (void)address_of(region, queue, INTEROP_READ_WRITE);
    launch_raw(native, stream_of(queue), 1);
    ASSERT_FILLED(queue, region, mixed(1, 2));
    interop_graph_release(graph);
    interop_buffer_release(region);
    interop_buffer_release(whole);
  }
  interop_queue_release(elsewhere);
}
