/* Streams of green contexts, with the primary context's memory and kernels. */
#include "suite.h"

#include <string.h>

#if CUDA_VERSION >= 12040

enum { SHARE = 16 }; /* of the GPU's multiprocessors */

static CUcontext primary, green_as_context;
static CUgreenCtx green;
static CUstream stream;
static interop_queue *outside;
static interop_kernel *mix_in;

static void start(void) {
  CUdevResource whole, part;
  CUdevResourceDesc description = NULL;
  unsigned parts = 1;
  suite_start();
  primary = enter_primary();
  CU(cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
  CU(cuDevSmResourceSplitByCount(&part, &parts, &whole, NULL, 0, SHARE));
  CU(cuDevResourceGenerateDesc(&description, &part, 1));
  CU(cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  CU(cuCtxFromGreenCtx(&green_as_context, green));
  CU(cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, 0));
  outside = test_queue();
  mix_in = test_kernel(test_context(), "mix_in");
}

static void finish(void) {
  interop_kernel_release(mix_in);
  interop_queue_release(outside);
}

TestSuite(green, .init = start, .fini = finish);

static void destroy_green(void) {
  CU(cuStreamDestroy(stream));
  CU(cuGreenCtxDestroy(green));
}

static int set_to_five(interop_queue *queue, void *buffer) {
  CUgreenCtx owner = NULL;
  CU(cuStreamGetGreenCtx(stream_of(queue), &owner));
  CHECK(owner == green);
  return cuMemsetD32Async(address_of(buffer, queue, INTEROP_WRITE), 5, COUNT, stream_of(queue));
}

/* Releases the queue, and then the green context, before it looks at the last result. */
static void check_everything_works_on(interop_queue *queue) {
  interop_buffer *buffer = test_buffer(queue, COUNT, 1);
  ASSERT_OK(test_launch(outside, mix_in, buffer, 2));
  ASSERT_OK(test_launch(queue, mix_in, buffer, 3));
  ASSERT_FILLED(queue, buffer, mixed(mixed(1, 2), 3));

  for (int has_callback = 0; has_callback < 2; has_callback++) {
    interop_graph *graph = NULL;
    test_fill(outside, buffer, 4);
    ASSERT_OK(interop_queue_begin_recording(queue));
    if (has_callback) run_native(queue, set_to_five, buffer);
    ASSERT_OK(test_launch(queue, mix_in, buffer, 6));
    ASSERT_OK(interop_queue_end_recording(queue, &graph));
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_FILLED(outside, buffer, mixed(4 + (uint32_t)has_callback, 6));
    interop_graph_release(graph);
  }

  interop_buffer_release(test_buffer(queue, COUNT, 0));
  run_native(queue, set_to_five, buffer);
  interop_event *event = test_event(queue);
  ASSERT_OK(interop_event_wait(event));
  ASSERT_OK(test_launch(queue, mix_in, buffer, 7));
  ASSERT_OK(interop_queue_wait(queue));
  interop_queue_release(queue);
  destroy_green();
  ASSERT_OK(interop_queue_depend_on(outside, event));
  ASSERT_FILLED(outside, buffer, mixed(5, 7));
  interop_event_release(event);
  interop_buffer_release(buffer);
  CHECK(current_context() == primary);
}

static interop_queue *borrow_default_stream(void) {
  CU(cuCtxSetCurrent(green_as_context));
  interop_queue *queue = borrow_stream(NULL);
  CU(cuCtxSetCurrent(primary));
  return queue;
}

Test(green, a_stream_takes_every_command) { check_everything_works_on(borrow_stream(stream)); }

Test(green, so_does_the_default_stream) { check_everything_works_on(borrow_default_stream()); }

Test(green, the_default_stream_is_the_one_that_raw_work_has_used) {
  const CUdeviceptr address = new_words(NULL, 0);
  interop_queue *queue = borrow_default_stream();
  interop_buffer *buffer = wrap_words(queue, address, INTEROP_BORROW);
  CU(cuCtxSynchronize());
  ASSERT_OK(test_launch(queue, mix_in, buffer, 0));
  ASSERT_OK(interop_queue_wait(queue));

  CU(cuCtxSetCurrent(green_as_context));
  struct hold *hold = hold_stream(NULL);
  CU(cuMemsetD32Async(address, 5, COUNT, NULL));
  ASSERT_OK(test_launch(queue, mix_in, buffer, 1));
  interop_event *event = test_event(queue);
  CU(cuCtxSetCurrent(primary));
  CU(cuStreamSynchronize(NULL));
  CHECK(!has_finished(event));
  let_go(hold);
  ASSERT_FILLED(queue, buffer, mixed(5, 1));
  interop_event_release(event);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(green, a_wrapped_context_takes_the_primary_ones_memory) {
  interop_context *context = NULL;
  ASSERT_OK(interop_cuda_context_make_from_native(green_as_context, INTEROP_BORROW, &context));
  interop_queue *queue = queue_on(context, test_device());
  interop_buffer *buffer = wrap_words(queue, new_words(stream_of(queue), 9), INTEROP_BORROW);
  ASSERT_FILLED(queue, buffer, 9);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  interop_context_release(context);
}

Test(green, a_stream_is_refused_in_a_context_that_is_not_the_primary_one) {
  interop_context *context = NULL;
  interop_queue *queue = NULL;
  ASSERT_OK(interop_cuda_context_make_from_native(new_context(), INTEROP_TRANSFER, &context));
  ASSERT_ERROR(CONTEXT_MISMATCH, "another CUcontext",
               interop_cuda_queue_make_from_native(context, test_device(), stream, INTEROP_BORROW, &queue));
  interop_context_release(context);
}

static uint32_t count_marks(interop_queue *queue, interop_buffer *seen) {
  uint32_t words[COUNT], used = 0;
  ASSERT_OK(interop_queue_read(queue, seen, 0, SIZE, words));
  ASSERT_OK(interop_queue_wait(queue));
  for (size_t i = 0; i < COUNT; i++) used += words[i];
  return used;
}

Test(green, launches_and_replays_stay_on_its_multiprocessors) {
  static const char source[] = "extern \"C\" __global__ void mark(unsigned *seen) {"
                               "  unsigned id; asm(\"mov.u32 %0, %%smid;\" : \"=r\"(id)); seen[id] = 1; }";
  if (fake) cr_skip_test("needs a GPU");
  interop_queue *queue = borrow_stream(stream);
  interop_kernel *mark = kernel_from(INTEROP_FORMAT_CUDA_C, source, strlen(source), "mark");
  interop_buffer *seen = test_buffer(queue, COUNT, 0);
  const interop_arg arg = interop_arg_buffer(seen, INTEROP_READ_WRITE);
  const interop_range range = {1, {1 << 22}, {256}};
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_launch(queue, mark, &range, 1, &arg));
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(interop_queue_launch(queue, mark, &range, 1, &arg));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  CHECK_EQUAL(count_marks(queue, seen), SHARE);
  test_fill(outside, seen, 0);
  ASSERT_OK(interop_queue_replay(outside, graph));
  CHECK_EQUAL(count_marks(outside, seen), SHARE);
  interop_graph_release(graph);
  interop_buffer_release(seen);
  interop_kernel_release(mark);
  interop_queue_release(queue);
}

#endif
