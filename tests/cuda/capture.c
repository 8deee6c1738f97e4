/* An adopted stream that its owner is capturing, in the strictest mode. */
#include "suite.h"

#include <pthread.h>
#include <unistd.h>

static CUstream stream;
static interop_queue *queue, *outside;
static interop_kernel *add;
static interop_buffer *buffer;

static void start(void) {
  suite_start();
  enter_primary();
  stream = new_stream();
  queue = borrow_stream(stream);
  outside = test_queue();
  add = test_kernel(test_context(), "add");
  buffer = test_buffer(queue, COUNT, 0);
}

static void finish(void) {
  /* A destructor that the driver calls once the process is exiting frees nothing, which would look like a leak. */
  while (fake && fake->live(CUDA_DOUBLE_USER_OBJECT) && !fake->live(CUDA_DOUBLE_GRAPH) &&
         !fake->live(CUDA_DOUBLE_GRAPH_EXEC))
    usleep(100);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(outside);
  interop_queue_release(queue);
  if (fake) CHECK_EQUAL(fake->legacy_stream_uses(), 0);
}

TestSuite(capture, .init = start, .fini = finish);

static void begin_capture(void) { CU(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL)); }

/* Fails if anything has spoiled the capture, or has added to it. */
static CUgraphExec end_capture(size_t expected_nodes) {
  CUgraph graph = NULL;
  CUgraphExec executable = NULL;
  size_t nodes = 0;
  CU(cuStreamEndCapture(stream, &graph));
  CU(cuGraphGetNodes(graph, NULL, &nodes));
  CHECK_EQUAL(nodes, expected_nodes);
  CU(cuGraphInstantiateWithFlags(&executable, graph, 0));
  CU(cuGraphDestroy(graph));
  return executable;
}

static void replay_three_times(CUgraphExec executable) {
  for (int i = 0; i < 3; i++) CU(cuGraphLaunch(executable, stream));
  CU(cuStreamSynchronize(stream));
  CU(cuGraphExecDestroy(executable));
}

Test(capture, of_the_very_first_launch_has_one_effect_for_each_replay) {
  begin_capture();
  ASSERT_OK(test_launch(queue, add, buffer, 5));
  replay_three_times(end_capture(1));
  ASSERT_FILLED(outside, buffer, 15);
}

Test(capture, allows_wrapping_memory_that_it_has_allocated) {
  const CUdeviceptr result = new_words(stream, 0);
  CUdeviceptr first = 0, second = 0;
  interop_buffer *wrapped = NULL;
  uint32_t on_host = 0;
  begin_capture();
  CU(cuMemAllocAsync(&first, 2 * SIZE, stream));
  CU(cuMemAllocAsync(&second, SIZE, stream));
  uint32_t *half = (uint32_t *)(first + SIZE);
  ASSERT_ERROR(INVALID_ARGUMENT, "out of range",
               interop_cuda_buffer_make_from_native(queue, half, COUNT + 1, INTEROP_READ, INTEROP_BORROW, &wrapped));
  ASSERT_ERROR(
      INVALID_ARGUMENT, "its graph owns it",
      interop_cuda_buffer_make_from_native(queue, (uint32_t *)second, COUNT, INTEROP_READ, INTEROP_TRANSFER, &wrapped));
  ASSERT_ERROR(INVALID_ARGUMENT, "not memory that CUDA knows",
               interop_cuda_buffer_make_from_native(queue, &on_host, 1, INTEROP_READ, INTEROP_BORROW, &wrapped));
  wrapped = wrap_words(queue, (CUdeviceptr)half, INTEROP_BORROW);
  test_fill(queue, wrapped, 40);
  ASSERT_OK(test_launch(queue, add, wrapped, 2));
  interop_buffer_release(wrapped);
  CU(cuMemcpyDtoDAsync(result, (CUdeviceptr)half, SIZE, stream));
  CU(cuMemFreeAsync(first, stream));
  CU(cuMemFreeAsync(second, stream));
  replay_three_times(end_capture(7));
  ASSERT_RAW_FILLED(stream, result, 42);
}

Test(capture, allows_wrapping_the_stream_and_a_pointer_for_one_call) {
  const CUdeviceptr address = new_words(stream, 0);
  begin_capture();
  interop_queue *wrapped = borrow_stream(stream);
  interop_buffer *tensor = wrap_words(wrapped, address, INTEROP_BORROW);
  ASSERT_OK(test_launch(wrapped, add, tensor, 5));
  interop_buffer_release(tensor);
  interop_queue_release(wrapped);
  replay_three_times(end_capture(1));
  ASSERT_RAW_FILLED(stream, address, 15);
}

static int set_to_ten(interop_queue *own, void *target) {
  return cuMemsetD32Async(address_of(target, own, INTEROP_WRITE), 10, COUNT, stream_of(own));
}

Test(capture, takes_fills_copies_native_commands_and_buffers_made_meanwhile) {
  begin_capture();
  interop_buffer *scratch = test_buffer(queue, COUNT, 1);
  run_native(queue, set_to_ten, scratch);
  ASSERT_OK(test_launch(queue, add, scratch, 5));
  ASSERT_OK(interop_queue_copy(queue, buffer, 0, scratch, 0, SIZE));
  interop_buffer_release(scratch);
  replay_three_times(end_capture(4));
  ASSERT_FILLED(queue, buffer, 15);
}

static void *create_and_release_everything(void *unused) {
  interop_queue *own = test_queue();
  interop_kernel *kernel = test_kernel(test_context(), "add");
  for (uint32_t flags = 0; flags <= INTEROP_BUFFER_SHAREABLE; flags = flags ? flags * 2 : 1) {
    interop_buffer *other = buffer_of_kind(own, COUNT, flags, 1);
    ASSERT_OK(test_launch(own, kernel, other, 1));
    interop_event *event = test_event(own);
    poll_until_finished(event);
    ASSERT_OK(interop_event_wait(event));
    ASSERT_FILLED(own, other, 2);
    interop_event_release(event);
    interop_buffer_release(other);
  }
  interop_kernel_release(kernel);
  interop_queue_release(own);
  return unused;
}

Test(capture, survives_objects_being_made_used_and_released_on_any_thread) {
  pthread_t thread;
  begin_capture();
  ASSERT_OK(test_launch(queue, add, buffer, 5));
  create_and_release_everything(NULL);
  CHECK_EQUAL(pthread_create(&thread, NULL, create_and_release_everything, NULL), 0);
  pthread_join(thread, NULL);
  replay_three_times(end_capture(1));
  ASSERT_FILLED(queue, buffer, 15);
}

Test(capture, keeps_released_buffers_and_kernels_for_as_long_as_the_graph) {
  atomic_int deleted = 0;
  interop_buffer *scratch = test_buffer(queue, COUNT, 0);
  ASSERT_OK(interop_buffer_add_deleter(scratch, count_call, &deleted));
  begin_capture();
  ASSERT_OK(test_launch(queue, add, scratch, 5));
  ASSERT_OK(interop_queue_copy(queue, buffer, 0, scratch, 0, SIZE));
  interop_buffer_release(scratch);
  interop_kernel_release(add);
  add = NULL;
  CUgraphExec executable = end_capture(2);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(deleted, 0);
  replay_three_times(executable);
  ASSERT_FILLED(queue, buffer, 15);

  /* The driver reports the graph's end in its own time. */
  for (int tries = 0; !deleted && tries < 20000; tries++) {
    usleep(1000);
    ASSERT_OK(interop_queue_wait(queue));
  }
  CHECK_EQUAL(deleted, 1);
}

Test(capture, can_use_what_another_queue_has_finished_writing) {
  test_fill(outside, buffer, 100);
  ASSERT_OK(interop_queue_wait(outside));
  begin_capture();
  ASSERT_OK(test_launch(queue, add, buffer, 5));
  replay_three_times(end_capture(1));
  ASSERT_FILLED(queue, buffer, 115);
}

static int never_runs(interop_queue *own, void *closure) {
  (void)own, (void)closure;
  CHECK(false);
}

Test(capture, refuses_what_needs_the_host_or_unfinished_work_and_stays_valid) {
  static uint32_t host[COUNT];
  interop_buffer *on_host = NULL, *unfinished = test_buffer(outside, COUNT, 0);
  ASSERT_OK(interop_buffer_make_from_host(host, COUNT, sizeof *host, INTEROP_READ_WRITE, &on_host));
  ASSERT_OK(test_launch(queue, add, buffer, 0));
  struct hold *hold = hold_stream(stream_of(outside));
  test_fill(outside, unfinished, 1);
  interop_event *pending = test_event(outside);

  begin_capture();
  ASSERT_ERROR(UNSUPPORTED, "captur", interop_queue_host_task(queue, &(interop_callback){.run = never_runs}, 0, NULL));
  ASSERT_ERROR(UNSUPPORTED, "captur", interop_queue_depend_on(queue, pending));
  ASSERT_ERROR(UNSUPPORTED, "captur", test_launch(queue, add, unfinished, 1));
  let_go(hold);
  ASSERT_ERROR(UNSUPPORTED, "captur", test_launch(queue, add, on_host, 1));
  ASSERT_OK(test_launch(queue, add, buffer, 5));
  replay_three_times(end_capture(1));
  ASSERT_FILLED(queue, buffer, 15);
  ASSERT_FILLED(queue, unfinished, 1);
  interop_event_release(pending);
  interop_buffer_release(unfinished);
  interop_buffer_release(on_host);
}

Test(capture, stays_valid_when_the_queue_is_asked_to_wait_or_another_queue_wants_its_buffer) {
  begin_capture();
  ASSERT_OK(test_launch(queue, add, buffer, 5));
  ASSERT_OK(interop_queue_flush(queue));
  ASSERT_ERROR(UNSUPPORTED, "captur", interop_queue_wait(queue));
  interop_event *event = test_event(queue);
  ASSERT_ERROR(UNSUPPORTED, "captur", interop_event_wait(event));
  interop_event_release(event);
  ASSERT_ERROR(UNSUPPORTED, "captur", test_launch(outside, add, buffer, 1));
  replay_three_times(end_capture(1));
  ASSERT_FILLED(outside, buffer, 15);
}

Test(capture, forks_to_another_adopted_stream_and_joins_through_events) {
  interop_queue *side = borrow_stream(new_stream());
  interop_buffer *other = test_buffer(side, COUNT, 0);
  ASSERT_OK(interop_queue_wait(side)); /* the graph will run on the other stream */
  begin_capture();
  interop_event *fork = test_event(queue);
  ASSERT_OK(interop_queue_depend_on(side, fork));
  ASSERT_OK(test_launch(side, add, other, 2));
  ASSERT_OK(test_launch(queue, add, buffer, 5));
  interop_event *join = test_event(side);
  ASSERT_OK(interop_queue_depend_on(queue, join));
  ASSERT_OK(interop_queue_flush(queue));
  replay_three_times(end_capture(2));
  ASSERT_FILLED(side, other, 6);
  ASSERT_FILLED(queue, buffer, 15);
  interop_event_release(fork);
  interop_event_release(join);
  interop_buffer_release(other);
  interop_queue_release(side);
}

Test(capture, takes_a_box_and_a_region_that_is_on_the_device_already) {
  interop_queue *elsewhere = queue_on(NULL, cuda_device(1));
  interop_buffer *array = test_buffer(elsewhere, 2 * COUNT, 0);
  interop_buffer *absent = test_region(array, 0, SIZE), *present = test_region(array, SIZE, SIZE);
  ASSERT_OK(test_launch(queue, add, present, 1));
  ASSERT_OK(interop_queue_wait(queue));
  begin_capture();
  ASSERT_ERROR(UNSUPPORTED, "captur", test_launch(queue, add, absent, 1));
  ASSERT_OK(test_launch(queue, add, present, 1));
  ASSERT_OK(interop_queue_copy_box(queue, buffer, &(interop_box){0, 8, 0}, present, &(interop_box){0},
                                   (size_t[]){4, COUNT / 2, 1}));
  CUgraphExec executable = end_capture(2);
  interop_buffer_release(absent);
  CU(cuGraphLaunch(executable, stream));
  CU(cuGraphLaunch(executable, stream));
  uint32_t copied[COUNT];
  ASSERT_OK(interop_queue_read(queue, buffer, 0, SIZE, copied));
  ASSERT_OK(interop_queue_wait(queue));
  for (size_t i = 0; i < COUNT; i++) CHECK_EQUAL(copied[i], i % 2 ? 0 : 3);
  CU(cuGraphExecDestroy(executable));
  interop_buffer_release(present);
  interop_buffer_release(array);
  interop_queue_release(elsewhere);
}

Test(capture, refuses_a_recording_and_a_query_of_its_own_event) {
  bool finished = false;
  begin_capture();
  ASSERT_OK(test_launch(queue, add, buffer, 5));
  ASSERT_ERROR(UNSUPPORTED, "captur", interop_queue_begin_recording(queue));
  interop_event *event = test_event(queue);
  ASSERT_ERROR(UNSUPPORTED, "captur", interop_event_query(event, &finished));
  interop_event_release(event);
  replay_three_times(end_capture(1));
  ASSERT_FILLED(queue, buffer, 15);
}

Test(capture, refuses_borrowed_memory_from_elsewhere_even_if_its_copy_is_current) {
  static uint32_t host[COUNT];
  interop_buffer *on_host = NULL;
  ASSERT_OK(interop_buffer_make_from_host(host, COUNT, sizeof *host, INTEROP_READ_WRITE, &on_host));
  ASSERT_OK(test_launch(queue, add, on_host, 1));
  ASSERT_OK(interop_queue_wait(queue));
  begin_capture();
  ASSERT_ERROR(UNSUPPORTED, "captur", test_launch(queue, add, on_host, 1));
  ASSERT_OK(test_launch(queue, add, buffer, 5));
  replay_three_times(end_capture(1));
  interop_buffer_release(on_host);
  ASSERT_WORDS(host, COUNT, 1);
}

Test(capture, gets_no_sync_and_no_event_from_the_library) {
  require_double();
  ASSERT_FILLED(outside, buffer, 0); /* a buffer that has changed queues gets events after its uses */
  ASSERT_OK(test_launch(queue, add, buffer, 0));
  ASSERT_OK(interop_queue_wait(queue));
  begin_capture();
  const size_t before = host_waits() + fake->calls("cuEventRecord");
  for (int i = 0; i < 200; i++) ASSERT_OK(test_launch(queue, add, buffer, 1));
  CHECK_EQUAL(host_waits() + fake->calls("cuEventRecord"), before);
  replay_three_times(end_capture(200));
  ASSERT_FILLED(queue, buffer, 600);
}

static int look_at_stream(interop_queue *own, void *unused) {
  (void)unused;
  return stream_of(own) == NULL;
}

static bool looks_for_capture(interop_queue *on) {
  interop_buffer *own = test_buffer(on, COUNT, 0);
  const size_t before = fake->calls("cuStreamIsCapturing");
  ASSERT_OK(test_launch(on, add, own, 1));
  const bool has_looked = fake->calls("cuStreamIsCapturing") > before;
  interop_buffer_release(own);
  return has_looked;
}

Test(capture, is_looked_for_only_on_a_stream_that_the_user_holds) {
  require_double();
  CHECK(looks_for_capture(queue) && !looks_for_capture(outside));
  run_native(outside, look_at_stream, buffer);
  CHECK(!looks_for_capture(outside));
  stream_of(outside);
  CHECK(looks_for_capture(outside));
}

Test(capture, holds_no_borrowed_memory) {
  atomic_int deleted = 0;
  const CUdeviceptr address = new_words(stream, 0);
  interop_buffer *borrowed = wrap_words(queue, address, INTEROP_BORROW);
  ASSERT_OK(interop_buffer_add_deleter(borrowed, count_call, &deleted));
  begin_capture();
  ASSERT_OK(test_launch(queue, add, borrowed, 5));
  CUgraphExec executable = end_capture(1);
  interop_buffer_release(borrowed);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(deleted, 1);
  replay_three_times(executable);
  ASSERT_RAW_FILLED(stream, address, 15);
}

Test(capture, leaves_memory_that_can_be_borrowed_once_its_graph_has_been_launched) {
  CUdeviceptr address = 0;
  begin_capture();
  CU(cuMemAllocAsync(&address, SIZE, stream));
  CU(cuMemsetD32Async(address, 40, COUNT, stream));
  CUgraphExec executable = end_capture(2);
  CU(cuGraphLaunch(executable, stream));
  interop_buffer *wrapped = wrap_words(queue, address, INTEROP_BORROW);
  ASSERT_OK(test_launch(queue, add, wrapped, 2));
  ASSERT_FILLED(queue, wrapped, 42);
  interop_buffer_release(wrapped);
  CU(cuMemFreeAsync(address, stream));
  CU(cuStreamSynchronize(stream));
  CU(cuGraphExecDestroy(executable));
}

Test(capture, refuses_a_buffer_of_the_librarys_whose_contents_are_elsewhere) {
  void *data = NULL;
  ASSERT_OK(interop_buffer_map(buffer, INTEROP_READ_WRITE, &data));
  ASSERT_OK(interop_buffer_unmap(buffer, data));
  begin_capture();
  ASSERT_ERROR(UNSUPPORTED, "migration", test_launch(queue, add, buffer, 1));
  test_fill(queue, buffer, 2);
  replay_three_times(end_capture(1));
  ASSERT_FILLED(queue, buffer, 2);
}
