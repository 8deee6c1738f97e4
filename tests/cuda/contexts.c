/* Which CUDA context the library uses, and that it leaves the thread's alone. */
#include "suite.h"

#include <pthread.h>
#include <stdlib.h>

CUDA_SUITE(contexts);

static CUcontext foreign;

static int switch_context(interop_queue *queue, void *closure) {
  (void)closure;
  CHECK(current_context() == raw_queue_of(queue).place.context);
  return cuCtxSetCurrent(foreign);
}

static int clear_context(interop_queue *queue, void *closure) {
  (void)queue, (void)closure;
  return cuCtxSetCurrent(NULL);
}

#define KEEPS(statement) ((statement), CHECK(current_context() == expected))
#define STEP(call) KEEPS(ASSERT_OK(call))

static void use_buffer(interop_queue *queue, interop_kernel *add, uint32_t flags, CUcontext expected) {
  interop_buffer *buffer = NULL;
  uint32_t words[COUNT] = {0};
  const interop_callback switching = {.run = switch_context}, clearing = {.run = clear_context};
  STEP(interop_buffer_create(queue, COUNT, sizeof *words, flags, &buffer));
  STEP(interop_queue_write(queue, buffer, 0, SIZE, words));
  STEP(interop_queue_native_command(queue, &switching, 0, NULL));
  KEEPS(test_fill(queue, buffer, 1));
  STEP(interop_queue_native_command(queue, &clearing, 0, NULL));
  STEP(test_launch(queue, add, buffer, 2));
  STEP(interop_queue_host_task(queue, &switching, 0, NULL));
  STEP(interop_queue_copy(queue, buffer, 0, buffer, SIZE / 2, SIZE / 2));
  KEEPS(address_of(buffer, queue, INTEROP_READ));
  KEEPS(ASSERT_FILLED(queue, buffer, 3));
  KEEPS(interop_buffer_release(buffer));
}

static void use_everything(CUcontext expected) {
  interop_device *device = test_device();
  interop_context *context = NULL;
  interop_queue *queue = NULL;
  interop_kernel *add = NULL;
  interop_event *event = NULL;
  interop_graph *graph = NULL;
  interop_buffer *buffer = NULL;
  int64_t nanoseconds = 0;
  STEP(interop_context_create(1, &device, &context));
  STEP(interop_queue_create(context, device, INTEROP_QUEUE_PROFILING, &queue));
  KEEPS(add = test_kernel(context, "add"));
  for (uint32_t flags = 0; flags <= INTEROP_BUFFER_SHAREABLE; flags = flags ? flags * 2 : 1)
    use_buffer(queue, add, flags, expected);

  KEEPS(buffer = test_buffer(queue, COUNT, 0));
  STEP(interop_queue_begin_recording(queue));
  STEP(test_launch(queue, add, buffer, 2));
  STEP(interop_queue_end_recording(queue, &graph));
  STEP(interop_queue_replay(queue, graph));
  KEEPS(event = test_event(queue));
  KEEPS(has_finished(event));
  STEP(interop_event_wait(event));
  STEP(interop_event_get_elapsed(event, event, &nanoseconds));
  KEEPS(interop_event_release(event));
  KEEPS(interop_graph_release(graph));
  KEEPS(interop_buffer_release(buffer));
  KEEPS(interop_kernel_release(add));
  KEEPS(interop_queue_release(queue));
  KEEPS(interop_context_release(context));
}

Test(contexts, a_private_one_stays_current_even_if_a_callback_changes_it) {
  CUcontext own = new_context();
  foreign = new_context();
  CU(cuCtxPushCurrent(own));
  use_everything(own);
}

Test(contexts, those_below_the_current_one_stay_on_the_stack) {
  CUcontext below = enter_primary(), own = new_context();
  foreign = new_context();
  CU(cuCtxPushCurrent(own));
  interop_queue *queue = test_queue();
  ASSERT_OK(interop_queue_native_command(queue, &(interop_callback){.run = switch_context}, 0, NULL));
  interop_buffer_release(test_buffer(queue, COUNT, 0));
  interop_queue_release(queue);
  CU(cuCtxPopCurrent(&own));
  CHECK(current_context() == below);
}

Test(contexts, the_queues_own_stays_current_even_if_a_callback_changes_it) {
  foreign = new_context();
  use_everything(enter_primary());
}

Test(contexts, a_thread_with_none_still_has_none) {
  foreign = new_context();
  use_everything(NULL);
}

Test(contexts, nothing_is_left_in_the_driver_after_the_last_release) {
  require_double();
  foreign = new_context();
  use_everything(NULL);
  static const enum cuda_double_kind kinds[] = {
      CUDA_DOUBLE_STREAM,        CUDA_DOUBLE_EVENT,  CUDA_DOUBLE_MEMORY, CUDA_DOUBLE_PHYSICAL_MEMORY,
      CUDA_DOUBLE_ADDRESS_RANGE, CUDA_DOUBLE_MODULE, CUDA_DOUBLE_GRAPH,  CUDA_DOUBLE_GRAPH_EXEC};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) cr_expect_eq(fake->live(kinds[i]), 0, "kind %d", kinds[i]);
  CHECK_EQUAL(fake->primary_retains(0), 0);
  CHECK_EQUAL(fake->abandoned(), 0);
  CHECK_EQUAL(fake->legacy_stream_uses(), 0);
}

Test(contexts, the_default_one_is_the_primary_one) {
  CUcontext natives[2] = {0};
  size_t total = 0;
  ASSERT_OK(interop_cuda_context_get_native(test_context(), COUNT_OF(natives), natives, &total));
  CHECK_EQUAL(total, 1);
  CHECK(natives[0] == enter_primary());
}

static void check_kernels_reach(CUdeviceptr address) {
  interop_queue *queue = test_queue();
  interop_kernel *add = test_kernel(test_context(), "add");
  interop_buffer *buffer = wrap_words(queue, address, INTEROP_BORROW);
  test_fill(queue, buffer, 40);
  ASSERT_OK(test_launch(queue, add, buffer, 2));
  interop_buffer_release(buffer);
  ASSERT_RAW_FILLED(stream_of(queue), address, 42);
  interop_kernel_release(add);
  interop_queue_release(queue);
}

Test(contexts, memory_of_the_primary_one_works_in_kernels) {
  CUdeviceptr address = 0;
  enter_primary();
  CU(cuMemAlloc(&address, SIZE));
  check_kernels_reach(address);
  CU(cuMemFree(address));
}

Test(contexts, memory_of_the_runtime_api_works_in_kernels) {
  void *runtime = fake ? NULL : dlopen("libcudart.so.13", RTLD_NOW), *memory = NULL;
  if (!runtime) cr_skip_test("needs a GPU and libcudart.so.13");
  int (*allocate)(void **, size_t) = NULL;
  raw_find_symbol("libcudart.so.13", "cudaMalloc", (void *)&allocate);
  CHECK_EQUAL(allocate(&memory, SIZE), 0);
  check_kernels_reach((CUdeviceptr)memory);
}

struct handed_over {
  interop_queue *queue;
  interop_kernel *add;
  interop_buffer *from, *to;
};

static void *finish_and_free(void *argument) {
  const struct handed_over *work = argument;
  ASSERT_OK(test_launch(work->queue, work->add, work->from, 2));
  ASSERT_OK(interop_queue_copy(work->queue, work->to, 0, work->from, 0, SIZE));
  ASSERT_FILLED(work->queue, work->to, 7);
  interop_buffer_release(work->from);
  interop_buffer_release(work->to);
  interop_kernel_release(work->add);
  interop_queue_release(work->queue);
  CHECK(!current_context());
  return NULL;
}

Test(contexts, a_thread_that_never_touched_cuda_can_launch_copy_and_free) {
  interop_queue *queue = test_queue();
  struct handed_over work = {queue, test_kernel(test_context(), "add"), test_buffer(queue, COUNT, 5),
                             buffer_of_kind(queue, COUNT, INTEROP_BUFFER_PINNED_HOST, 0)};
  pthread_t thread;
  CHECK_EQUAL(pthread_create(&thread, NULL, finish_and_free, &work), 0);
  pthread_join(thread, NULL);
}

Test(contexts, none_becomes_active_when_devices_are_listed) {
  size_t total = 0;
  int count = 0;
  setenv("INTEROP_DISABLE", "opencl", 1); /* NVIDIA's OpenCL is the same driver, and its contexts are its own affair */
  ASSERT_OK(interop_device_list(0, NULL, &total));
  CHECK(interop_device_get_info(test_device())->memory_size > 0);
  CU(cuDeviceGetCount(&count));
  CHECK(count > 0 && total >= (size_t)count);
  for (CUdevice device = 0; device < count; device++) {
    unsigned flags = 0;
    int active = 1;
    CU(cuDevicePrimaryCtxGetState(device, &flags, &active));
    CHECK(!active);
  }
  CHECK(!current_context());
}

Test(contexts, one_that_is_not_current_round_trips_and_runs_kernels) {
  CUcontext native = new_context(), of_stream = NULL;
  interop_context *context = NULL;
  ASSERT_OK(interop_cuda_context_make_from_native(native, INTEROP_TRANSFER, &context));
  CHECK(raw_place_of(context, test_device()).context == native);
  interop_queue *queue = queue_on(context, test_device());
  CU(cuStreamGetCtx(stream_of(queue), &of_stream));
  CHECK(of_stream == native);
  interop_kernel *add = test_kernel(context, "add");
  use_buffer(queue, add, 0, NULL);
  interop_kernel_release(add);
  interop_queue_release(queue);
  interop_context_release(context);
  CHECK(!current_context());
  if (fake) CHECK_EQUAL(fake->primary_retains(0) + fake->abandoned(), 0);
}

Test(contexts, transferring_a_primary_one_hands_over_one_retain) {
  require_double();
  CUcontext primary = enter_primary();
  for (interop_ownership ownership = INTEROP_BORROW; ownership <= INTEROP_TRANSFER; ownership++) {
    interop_context *context = NULL;
    ASSERT_OK(interop_cuda_context_make_from_native(primary, ownership, &context));
    interop_context_release(context);
    CHECK_EQUAL(fake->primary_retains(0), ownership == INTEROP_BORROW);
  }
}

static void note_current_context(void *slot) { *(CUcontext *)slot = current_context(); }

Test(contexts, attachments_are_destroyed_with_theirs_current) {
  CUcontext native = new_context(), seen[2] = {0};
  interop_context *context = NULL;
  ASSERT_OK(interop_cuda_context_make_from_native(native, INTEROP_TRANSFER, &context));
  interop_queue *queue = queue_on(context, test_device());
  ASSERT_OK(interop_queue_set_attachment(queue, seen, &seen[0], note_current_context));
  ASSERT_OK(interop_context_set_attachment(context, seen, &seen[1], note_current_context));
  interop_queue_release(queue);
  interop_context_release(context);
  CHECK(seen[0] == native && seen[1] == native && !current_context());
}
