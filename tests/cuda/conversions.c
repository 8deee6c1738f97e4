/* What is particular to CUDA's conversions. ownership.c has the rules that they all share. */
#include "suite.h"

CUDA_SUITE(conversions);

Test(conversions, every_ordinal_round_trips_and_belongs_to_the_one_platform) {
  interop_platform *platform = interop_device_get_platform(test_device()), *found = NULL;
  CUdevice natives[64], native = -1;
  size_t total = 0;
  int count = 0;
  ASSERT_OK(interop_cuda_platform_get_native(platform, COUNT_OF(natives), natives, &total));
  CU(cuDeviceGetCount(&count));
  CHECK_EQUAL(total, count);
  CHECK(cuda_device(0) == test_device());
  for (int ordinal = 0; ordinal < count; ordinal++) {
    CHECK_EQUAL(natives[ordinal], ordinal);
    ASSERT_OK(interop_cuda_device_get_native(cuda_device(ordinal), &native));
    CHECK_EQUAL(native, ordinal);
  }
  ASSERT_OK(interop_cuda_platform_make_from_native(total, natives, &found));
  CHECK(found == platform);

  interop_device *none = NULL;
  const CUdevice strangers[] = {count, -1};
  for (size_t i = 0; i < COUNT_OF(strangers); i++) {
    ASSERT_ERROR(INVALID_ARGUMENT, "device", interop_cuda_device_make_from_native(strangers[i], &none));
    ASSERT_ERROR(INVALID_ARGUMENT, "device", interop_cuda_platform_make_from_native(1, &strangers[i], &found));
  }
  CHECK(!none);
}

Test(conversions, a_blocking_stream_round_trips_and_reports_its_backend_and_device) {
  CUstream stream = NULL;
  enter_primary();
  CU(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  interop_queue *queue = borrow_stream(stream);
  CHECK(stream_of(queue) == stream);
  CHECK_EQUAL(interop_queue_get_backend(queue), INTEROP_BACKEND_CUDA);
  CHECK(interop_queue_get_device(queue) == test_device() && interop_queue_get_context(queue) == test_context());
  interop_queue_release(queue);
  CU(cuStreamDestroy(stream));
}

Test(conversions, the_per_thread_stream_is_refused_with_the_reason) {
  interop_queue *queue = NULL;
  ASSERT_ERROR(UNSUPPORTED, "thread",
               interop_cuda_queue_make_from_native(NULL, test_device(), CU_STREAM_PER_THREAD, INTEROP_BORROW, &queue));
}

Test(conversions, an_event_that_was_never_recorded_round_trips_and_counts_as_finished) {
  CUevent native = NULL, same = NULL;
  interop_event *event = NULL;
  interop_queue *queue = test_queue();
  enter_primary();
  CU(cuEventCreate(&native, CU_EVENT_DEFAULT));
  ASSERT_OK(interop_cuda_event_make_from_native(test_context(), native, INTEROP_TRANSFER, &event));
  ASSERT_OK(interop_cuda_event_get_native(event, &same));
  CHECK(same == native && has_finished(event));
  ASSERT_OK(interop_queue_depend_on(queue, event));
  ASSERT_OK(interop_queue_wait(queue));
  interop_event_release(event);
  interop_queue_release(queue);
}

struct particle {
  float position[3];
  char charge;
};

/* Writes one element through the typed pointer of a library buffer, and reads it through a wrap of that pointer. */
#define CHECK_TYPED(type)                                                                                              \
  do {                                                                                                                 \
    interop_buffer *buffer = NULL, *wrapped = NULL;                                                                    \
    type *elements = NULL; /* NOLINT(bugprone-macro-parentheses): a type */                                            \
    ASSERT_OK(interop_buffer_create(queue, 8, sizeof(type), 0, &buffer));                                              \
    ASSERT_OK(interop_cuda_buffer_get_native(buffer, queue, INTEROP_WRITE, &elements));                                \
    CU(cuMemsetD8Async((CUdeviceptr)(elements + 5), 1, sizeof(type), stream_of(queue)));                               \
    ASSERT_OK(interop_cuda_buffer_make_from_native(queue, elements + 5, 1, INTEROP_READ, INTEROP_BORROW, &wrapped));   \
    check_element(queue, buffer, wrapped, sizeof(type));                                                               \
  } while (0)

static void check_element(interop_queue *queue, interop_buffer *buffer, interop_buffer *wrapped, size_t size) {
  unsigned char direct[sizeof(struct particle)] = {0}, through_wrap[sizeof direct] = {0};
  CHECK(interop_buffer_get_element_size(wrapped) == size && interop_buffer_get_size(wrapped) == size);
  ASSERT_OK(interop_queue_read(queue, buffer, 5 * size, size, direct));
  ASSERT_OK(interop_queue_read(queue, wrapped, 0, size, through_wrap));
  ASSERT_OK(interop_queue_wait(queue));
  for (size_t i = 0; i < size; i++) CHECK(direct[i] == 1 && through_wrap[i] == 1);
  interop_buffer_release(wrapped);
  interop_buffer_release(buffer);
}

Test(conversions, pointers_are_typed_for_every_scalar_and_a_struct) {
  interop_queue *queue = test_queue();
  enter_primary();
  CHECK_TYPED(bool);
  CHECK_TYPED(char);
  CHECK_TYPED(signed char);
  CHECK_TYPED(unsigned char);
  CHECK_TYPED(short);
  CHECK_TYPED(unsigned short);
  CHECK_TYPED(int);
  CHECK_TYPED(unsigned);
  CHECK_TYPED(long);
  CHECK_TYPED(unsigned long);
  CHECK_TYPED(long long);
  CHECK_TYPED(unsigned long long);
  CHECK_TYPED(float);
  CHECK_TYPED(double);
  CHECK_TYPED(struct particle);
  interop_queue_release(queue);
}

Test(conversions, a_pointer_of_another_element_size_is_refused_and_a_view_adds_its_offset) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 0), *view = test_view(buffer, 4, 8);
  double *doubles = NULL;
  ASSERT_ERROR(INVALID_ARGUMENT, "element", interop_cuda_buffer_get_native(buffer, queue, INTEROP_READ, &doubles));
  CHECK(!doubles);
  interop_buffer *bytes = NULL;
  ASSERT_OK(interop_buffer_create(queue, SIZE, 1, 0, &bytes));
  ASSERT_OK(interop_cuda_buffer_get_native(bytes, queue, INTEROP_WRITE, &doubles));
  CHECK_EQUAL(doubles, address_of(bytes, queue, INTEROP_WRITE));
  interop_buffer_release(bytes);
  CHECK_EQUAL(address_of(view, queue, INTEROP_READ), address_of(buffer, queue, INTEROP_READ) + 4);
  interop_buffer_release(view);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

static interop_status try_wrap(interop_queue *queue, CUdeviceptr address, size_t size, interop_ownership ownership) {
  interop_buffer *buffer = NULL;
  return interop_cuda_buffer_make_from_native(queue, (char *)address, size, INTEROP_READ, ownership, &buffer);
}

Test(conversions, memory_that_cannot_be_used_or_freed_is_refused) {
  static _Alignas(4096) char host[4096];
  interop_queue *queue = test_queue();
  enter_primary();
  const CUdeviceptr address = new_words(stream_of(queue), 0);
  ASSERT_ERROR(INVALID_ARGUMENT, "allocation", try_wrap(queue, address, (size_t)1 << 30, INTEROP_BORROW));
  ASSERT_ERROR(INVALID_ARGUMENT, "start", try_wrap(queue, address + 256, 4, INTEROP_TRANSFER));
  ASSERT_ERROR(INVALID_ARGUMENT, "memory", try_wrap(queue, (CUdeviceptr)host, sizeof host, INTEROP_BORROW));
  ASSERT_RAW_FILLED(stream_of(queue), address, 0);
  CU(cuMemFree(address));
  interop_queue_release(queue);
}

struct expectation {
  interop_buffer *buffer;
  CUstream stream;
  CUcontext context;
};

static int set_to_13(interop_queue *queue, void *closure) {
  const struct expectation *expected = closure;
  CUdevice device = -1, current_device = -2;
  ASSERT_OK(interop_cuda_device_get_native(interop_queue_get_device(queue), &device));
  CU(cuCtxGetDevice(&current_device));
  CHECK(stream_of(queue) == expected->stream && current_context() == expected->context && device == current_device);
  CU(cuMemsetD32(address_of(expected->buffer, queue, INTEROP_WRITE), 13, COUNT));
  return cuStreamSynchronize(NULL);
}

Test(conversions, a_host_task_has_the_queues_handles_and_its_memset_is_read_back) {
  interop_queue *queue = test_queue();
  struct expectation expected = {test_buffer(queue, COUNT, 1), stream_of(queue), raw_queue_of(queue).place.context};
  const interop_arg use = interop_arg_buffer(expected.buffer, INTEROP_WRITE);
  ASSERT_OK(interop_queue_host_task(queue, &(interop_callback){.run = set_to_13, .closure = &expected}, 1, &use));
  ASSERT_FILLED(queue, expected.buffer, 13);
  interop_buffer_release(expected.buffer);
  interop_queue_release(queue);
}

Test(conversions, a_library_kernel_can_be_launched_by_hand_and_is_in_its_programs_module) {
  interop_queue *queue = test_queue();
  interop_program *program = test_program(test_context());
  interop_buffer *buffer = test_buffer(queue, COUNT, 40);
  interop_kernel *add = NULL;
  CUmodule module = NULL;
  CUfunction function = NULL, looked_up = NULL;
  enter_primary();
  ASSERT_OK(interop_kernel_create(program, "add", &add));
  ASSERT_OK(interop_cuda_program_get_native(program, test_device(), &module));
  ASSERT_OK(interop_cuda_kernel_get_native(add, test_device(), &function));
  CU(cuModuleGetFunction(&looked_up, module, "add"));
  CHECK(looked_up == function);
  raw()->launch(raw_queue_of(queue), function, (void *)address_of(buffer, queue, INTEROP_READ_WRITE), COUNT, 2);
  ASSERT_FILLED(queue, buffer, 42);
  interop_kernel_release(add);
  interop_program_release(program);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(conversions, any_part_of_device_managed_or_pinned_memory_can_be_borrowed) {
  enter_primary();
  interop_queue *queue = test_queue();
  CUstream stream = stream_of(queue);
  CUdeviceptr addresses[3] = {0};
  void *pinned = NULL;
  CU(cuMemAlloc(&addresses[0], 3 * SIZE));
  CU(cuMemAllocManaged(&addresses[1], 3 * SIZE, CU_MEM_ATTACH_GLOBAL));
  CU(cuMemHostAlloc(&pinned, 3 * SIZE, CU_MEMHOSTALLOC_DEVICEMAP));
  addresses[2] = (CUdeviceptr)pinned;
  for (size_t i = 0; i < COUNT_OF(addresses); i++) {
    CU(cuMemsetD32Async(addresses[i], 1, 3 * COUNT, stream));
    interop_buffer *middle = wrap_words(queue, addresses[i] + SIZE, INTEROP_BORROW);
    test_fill(queue, middle, 2);
    interop_buffer_release(middle);
    for (size_t part = 0; part < 3; part++) ASSERT_RAW_FILLED(stream, addresses[i] + part * SIZE, part == 1 ? 2 : 1);
  }
  CU(cuMemFree(addresses[0]));
  CU(cuMemFree(addresses[1]));
  CU(cuMemFreeHost(pinned));
  interop_queue_release(queue);
}

Test(conversions, a_wrapped_event_can_be_recorded_again_once_its_dependents_are_flushed) {
  enter_primary();
  interop_queue *queue = test_queue();
  CUstream source = new_stream();
  CUevent native = NULL;
  interop_event *event = NULL;
  CU(cuEventCreate(&native, CU_EVENT_DISABLE_TIMING));
  CU(cuEventRecord(native, source));
  ASSERT_OK(interop_cuda_event_make_from_native(test_context(), native, INTEROP_TRANSFER, &event));
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(interop_queue_depend_on(queue, event));
  gate_open(gate);
  ASSERT_OK(interop_queue_flush(queue));
  struct hold *hold = hold_stream(source);
  CU(cuEventRecord(native, source));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(!has_finished(event));
  let_go(hold);
  ASSERT_OK(interop_event_wait(event));
  interop_event_release(event);
  interop_queue_release(queue);
}

Test(conversions, a_launch_with_48_kib_of_local_memory_changes_no_attribute) {
  require_double();
  interop_queue *queue = test_queue();
  const struct raw_place place = raw_queue_of(queue).place;
  interop_kernel *add = NULL;
  ASSERT_OK(interop_cuda_kernel_make_from_native(
      NULL, place.device, raw()->kernel_create(place, raw()->program_create(place)), INTEROP_BORROW, &add));
  interop_buffer *buffer = test_buffer(queue, COUNT, 1);
  const uint32_t one = 1;
  for (size_t excess = 0; excess < 2; excess++) {
    const interop_arg args[] = {interop_arg_buffer(buffer, INTEROP_READ_WRITE), interop_arg_value(&one, sizeof one),
                                interop_arg_local((48 << 10) + excess)};
    ASSERT_OK(interop_queue_launch(queue, add, &(interop_range){1, {COUNT}, {COUNT}}, COUNT_OF(args), args));
    CHECK_EQUAL(fake->calls("cuFuncSetAttribute"), excess);
  }
  ASSERT_FILLED(queue, buffer, 3);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queue);
}
