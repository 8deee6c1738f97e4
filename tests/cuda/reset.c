/* Other code resets the primary context, as cudaDeviceReset does. */
#include "suite.h"

#include <stdlib.h>

CUDA_SUITE(provoking_reset);

#define ASSERT_LOST(call) ASSERT_ERROR(INVALID_STATE, "has been reset", call)

static int fail_if_run(interop_queue *queue, void *closure) {
  (void)queue, (void)closure;
  fail_test(__FILE__, __LINE__, "a callback ran on an object from before the reset");
}

static int set_to_seven(interop_queue *queue, void *buffer) {
  void *data = NULL;
  ASSERT_OK(interop_buffer_get_host(buffer, queue, &data));
  for (size_t i = 0; i < COUNT; i++) ((uint32_t *)data)[i] = 7;
  return 0;
}

static interop_status task_on(interop_queue *queue, int (*run)(interop_queue *, void *), interop_buffer *buffer) {
  const interop_arg arg = interop_arg_buffer(buffer, INTEROP_READ_WRITE | INTEROP_ON_HOST);
  return interop_queue_host_task(queue, &(interop_callback){.run = run, .closure = buffer}, 1, &arg);
}

/* Uses all that the library keeps between calls: the default context, pools, spare events and migrations' streams. */
static void run_a_job(void) {
  interop_queue *queues[] = {test_queue(), test_queue(), NULL};
  interop_device *other = NULL;
  const size_t count = interop_device_select("opencl", &other) == INTEROP_OK ? 3 : 2;
  if (other) queues[2] = queue_on(NULL, other);
  interop_kernel *mix_in = test_kernel(test_context(), "mix_in");
  for (uint32_t flags = 0; flags <= INTEROP_BUFFER_SHAREABLE; flags = flags ? flags * 2 : 1) {
    interop_buffer *buffer = buffer_of_kind(queues[0], COUNT, flags, 1);
    ASSERT_OK(task_on(queues[0], set_to_seven, buffer));
    ASSERT_OK(test_launch(queues[1], mix_in, buffer, 2));
    for (size_t i = 0; i < count; i++) ASSERT_FILLED(queues[i], buffer, mixed(7, 2));
    interop_buffer_release(buffer);
  }
  interop_kernel_release(mix_in);
  for (size_t i = 0; i < count; i++) interop_queue_release(queues[i]);
}

Test(provoking_reset, new_work_runs_whoever_starts_the_context_again) {
  run_a_job();
  CU(cuDevicePrimaryCtxReset(0));
  run_a_job();
  CU(cuDevicePrimaryCtxReset(0));
  enter_primary();
  run_a_job();
}

Test(provoking_reset, a_buffer_that_was_only_read_there_is_unharmed) {
  static uint32_t array[COUNT];
  for (size_t i = 0; i < COUNT; i++) array[i] = 7;
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_make_from_host(array, COUNT, sizeof *array, INTEROP_READ, &buffer));
  for (int round = 0; round < 3; round++) {
    interop_queue *queue = test_queue();
    ASSERT_FILLED(queue, buffer, 7);
    interop_queue_release(queue);
    CU(cuDevicePrimaryCtxReset(0));
  }
  interop_buffer_release(buffer);
}

Test(provoking_reset, leaves_no_staging_memory_or_stream_behind) {
  require_double();
  setenv("INTEROP_DISABLE", "peer", 1);
  interop_queue *other = queue_on(NULL, cuda_device(1));
  size_t objects[4];
  for (size_t round = 0; round < COUNT_OF(objects); round++) {
    interop_queue *queue = queue_on(NULL, cuda_device(0));
    interop_buffer *buffer = test_buffer(other, COUNT, 1);
    ASSERT_FILLED(queue, buffer, 1);
    interop_buffer_release(buffer);
    interop_queue_release(queue);
    ASSERT_OK(interop_queue_wait(other));
    objects[round] = fake->live(CUDA_DOUBLE_MEMORY) + fake->live(CUDA_DOUBLE_STREAM);
    CU(cuDevicePrimaryCtxReset(0));
  }
  CHECK_EQUAL(objects[3], objects[1]);
  interop_queue_release(other);
}

struct objects {
  interop_context *context;
  interop_queue *queue, *borrowed;
  interop_program *program;
  interop_kernel *add;
  interop_buffer *buffers[4], *wrapped;
  interop_event *event;
  interop_graph *graph;
  uint32_t array[COUNT];
};

static void make_objects(struct objects *made, interop_context *context) {
  static const uint32_t kinds[] = {0, INTEROP_BUFFER_PINNED_HOST, INTEROP_BUFFER_MANAGED, INTEROP_BUFFER_SHAREABLE};
  *made = (struct objects){.context = context, .queue = queue_on(context, test_device())};
  made->program = test_program(context);
  ASSERT_OK(interop_kernel_create(made->program, "add", &made->add));
  ASSERT_OK(interop_cuda_queue_make_from_native(context, test_device(), new_stream(), INTEROP_BORROW, &made->borrowed));
  for (size_t i = 0; i < COUNT_OF(kinds); i++) made->buffers[i] = buffer_of_kind(made->queue, COUNT, kinds[i], 1);
  ASSERT_OK(interop_buffer_make_from_host(made->array, COUNT, sizeof(uint32_t), INTEROP_READ_WRITE, &made->wrapped));
  test_fill(made->borrowed, made->wrapped, 1);
  ASSERT_OK(interop_queue_flush(made->borrowed));
  ASSERT_OK(interop_queue_begin_recording(made->queue));
  ASSERT_OK(test_launch(made->queue, made->add, made->buffers[0], 1));
  ASSERT_OK(interop_queue_end_recording(made->queue, &made->graph));
  ASSERT_OK(interop_queue_replay(made->queue, made->graph));
  for (int i = 0; i < 2; i++) ASSERT_OK(test_launch(made->queue, made->add, made->buffers[0], 1));
  made->event = test_event(made->queue);
}

static void release_objects(struct objects *objects) {
  interop_graph_release(objects->graph);
  interop_event_release(objects->event);
  interop_buffer_release(objects->wrapped);
  for (size_t i = 0; i < COUNT_OF(objects->buffers); i++) interop_buffer_release(objects->buffers[i]);
  interop_kernel_release(objects->add);
  interop_program_release(objects->program);
  interop_queue_release(objects->borrowed);
  interop_queue_release(objects->queue);
  interop_context_release(objects->context);
}

static void check_alone(const struct objects *old) {
  CUstream stream = NULL;
  CUevent event = NULL;
  CUfunction function = NULL;
  interop_queue *queue = NULL;
  interop_kernel *kernel = NULL;
  interop_buffer *buffer = NULL;
  interop_program *program = NULL;
  ASSERT_LOST(test_launch(old->queue, old->add, old->buffers[0], 1));
  ASSERT_LOST(test_launch(old->borrowed, old->add, old->buffers[0], 1));
  ASSERT_LOST(interop_queue_replay(old->queue, old->graph));
  ASSERT_LOST(interop_queue_wait(old->queue));
  ASSERT_LOST(interop_event_wait(old->event));
  ASSERT_LOST(interop_cuda_queue_get_native(old->borrowed, &stream));
  ASSERT_LOST(interop_cuda_event_get_native(old->event, &event));
  ASSERT_LOST(interop_cuda_kernel_get_native(old->add, test_device(), &function));
  ASSERT_LOST(interop_kernel_create(old->program, "add", &kernel));
  ASSERT_LOST(interop_buffer_create(old->queue, COUNT, 1, 0, &buffer));
  ASSERT_LOST(interop_queue_create(old->context, test_device(), 0, &queue));
  ASSERT_LOST(interop_program_create(old->context, INTEROP_FORMAT_NATIVE, ".version", 8, NULL, &program));
  ASSERT_LOST(interop_queue_native_command(old->borrowed, &(interop_callback){.run = fail_if_run}, 0, NULL));
}

static void check_with_new_ones(const struct objects *old) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 3);
  ASSERT_LOST(test_launch(queue, old->add, buffer, 1));
  ASSERT_LOST(interop_queue_replay(queue, old->graph));
  ASSERT_LOST(interop_queue_depend_on(queue, old->event));
  ASSERT_LOST(interop_queue_copy(old->queue, buffer, 0, old->buffers[0], 0, SIZE));
  ASSERT_LOST(interop_queue_copy(queue, buffer, 0, old->buffers[0], 0, SIZE));
  ASSERT_LOST(interop_queue_copy(queue, buffer, 0, old->wrapped, 0, SIZE));
  ASSERT_LOST(task_on(queue, fail_if_run, old->buffers[1]));
  ASSERT_FILLED(queue, buffer, 3);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

static void check_old_objects(interop_context *context) {
  struct objects old;
  enter_primary();
  make_objects(&old, context);
  CU(cuDevicePrimaryCtxReset(0));
  check_alone(&old);
  enter_primary();
  check_with_new_ones(&old);
  release_objects(&old);
  ASSERT_WORDS(old.array, COUNT, 0);
  run_a_job();
}

Test(provoking_reset, objects_of_the_default_context_give_an_error_and_can_be_released) {
  check_old_objects(test_context());
}

Test(provoking_reset, so_do_those_of_a_created_context_on_a_driver_of_cuda_12) {
  interop_context *context = NULL;
  if (fake) fake->set_driver_version(12080);
  if (fake) setenv("CUDA_HOME", NVRTC_12_DOUBLE_DIR "/..", 1);
  ASSERT_OK(interop_context_create(1, (interop_device *[]){test_device()}, &context));
  check_old_objects(context);
}

Test(provoking_reset, objects_can_be_released_before_anything_starts_the_context_again) {
  struct objects old;
  enter_primary();
  make_objects(&old, test_context());
  const CUdeviceptr pooled = address_of(old.buffers[0], old.queue, INTEROP_READ);
  CU(cuDevicePrimaryCtxReset(0));
  release_objects(&old);
  interop_queue *queue = test_queue();
  interop_buffer *larger = test_buffer(queue, 100 * COUNT, 0);
  if (fake) CHECK(!fake->is_live(CUDA_DOUBLE_MEMORY, (void *)pooled));
  interop_buffer_release(larger);
  interop_queue_release(queue);
  run_a_job();
}

Test(provoking_reset, is_no_way_back_from_a_kernel_that_trapped_and_the_error_says_why) {
  static const char source[] = "extern \"C\" __global__ void trap(unsigned *, unsigned) { __trap(); }";
  interop_context *context = test_context();
  interop_queue *queue = test_queue();
  interop_kernel *trap = kernel_from(INTEROP_FORMAT_CUDA_C, source, sizeof source, "trap");
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  ASSERT_OK(test_launch(queue, trap, buffer, 0));
  ASSERT_ERROR(DRIVER, "LAUNCH_FAILED", interop_queue_wait(queue));
  CHECK(test_context() == context);
  CU(cuDevicePrimaryCtxReset(0));
  CUcontext primary = NULL;
  interop_queue *another = NULL;
  CHECK_EQUAL(cuDevicePrimaryCtxRetain(&primary, 0), CUDA_ERROR_LAUNCH_FAILED);
  ASSERT_ERROR(DRIVER, "LAUNCH_FAILED", interop_queue_create(NULL, test_device(), 0, &another));
  interop_buffer_release(buffer);
  interop_kernel_release(trap);
  interop_queue_release(queue);
}

Test(provoking_reset, of_one_gpu_leaves_the_others_objects_working) {
  interop_queue *first = queue_on(NULL, cuda_device(0)), *second = queue_on(NULL, cuda_device(1));
  interop_buffer *buffer = test_buffer(first, COUNT, 1);
  test_fill(second, buffer, 2);
  ASSERT_OK(interop_queue_wait(second));
  CU(cuDevicePrimaryCtxReset(0));
  ASSERT_FILLED(second, buffer, 2);
  interop_buffer_release(buffer);
  interop_queue_release(second);
  interop_queue_release(first);
}

Test(provoking_reset, a_buffer_that_was_written_there_is_mended_by_overwriting_it) {
  static uint32_t array[COUNT];
  interop_queue *queue = test_queue();
  interop_buffer *wrapped = NULL, *shareable = buffer_of_kind(queue, COUNT, INTEROP_BUFFER_SHAREABLE, 1);
  ASSERT_OK(interop_buffer_make_from_host(array, COUNT, sizeof *array, INTEROP_READ_WRITE, &wrapped));
  test_fill(queue, wrapped, 1);
  ASSERT_OK(interop_queue_wait(queue));
  interop_queue_release(queue);
  CU(cuDevicePrimaryCtxReset(0));

  queue = test_queue();
  uint32_t word = 0;
  ASSERT_LOST(interop_queue_read(queue, wrapped, 0, sizeof word, &word));
  interop_buffer *const lost[] = {wrapped, shareable};
  for (size_t i = 0; i < COUNT_OF(lost); i++) {
    test_fill(queue, lost[i], 2);
    ASSERT_FILLED(queue, lost[i], 2);
    interop_buffer_release(lost[i]);
  }
  ASSERT_WORDS(array, COUNT, 2);
  interop_queue_release(queue);
}
