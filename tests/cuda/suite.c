#include "suite.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

const struct cuda_double *fake;

void suite_start(void) {
  setenv("INTEROP_DEVICE", "cuda:0", 1);
  fake = cuda_double_find();
}

void require_double(void) {
  if (!fake) cr_skip_test("needs the controls of the driver double");
}

/* Once it is loaded, it is what dlopen finds under its name. */
void use_real_nvrtc(void) {
  const char *path = getenv("INTEROP_TEST_REAL_NVRTC");
  if (fake && !(path && dlopen(path, RTLD_NOW))) cr_skip_test("needs NVRTC 13's path in INTEROP_TEST_REAL_NVRTC");
}

interop_device *cuda_device(int ordinal) {
  interop_device *device = NULL;
  int count = 0;
  ASSERT_OK(interop_backend_check(INTEROP_BACKEND_CUDA));
  CU(cuDeviceGetCount(&count));
  if (ordinal >= count) cr_skip_test("needs %d GPUs", ordinal + 1);
  ASSERT_OK(interop_cuda_device_make_from_native(ordinal, &device));
  return device;
}

interop_queue *queue_on(interop_context *context, interop_device *device) {
  interop_queue *queue = NULL;
  ASSERT_OK(interop_queue_create(context, device, 0, &queue));
  return queue;
}

interop_queue *borrow_stream(CUstream stream) {
  interop_queue *queue = NULL;
  ASSERT_OK(interop_cuda_queue_make_from_native(NULL, test_device(), stream, INTEROP_BORROW, &queue));
  return queue;
}

interop_buffer *buffer_of_kind(interop_queue *queue, size_t count, uint32_t flags, uint32_t value) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_create(queue, count, sizeof value, flags, &buffer));
  test_fill(queue, buffer, value);
  return buffer;
}

interop_buffer *wrap_words(interop_queue *queue, CUdeviceptr address, interop_ownership ownership) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(
      interop_cuda_buffer_make_from_native(queue, (uint32_t *)address, COUNT, INTEROP_READ_WRITE, ownership, &buffer));
  return buffer;
}

interop_kernel *kernel_from(interop_format format, const void *code, size_t size, const char *name) {
  interop_program *program = NULL;
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_program_create(test_context(), format, code, size, NULL, &program));
  ASSERT_OK(interop_kernel_create(program, name, &kernel));
  interop_program_release(program);
  return kernel;
}

CUstream stream_of(interop_queue *queue) {
  CUstream stream = NULL;
  ASSERT_OK(interop_cuda_queue_get_native(queue, &stream));
  return stream;
}

CUdeviceptr address_of(interop_buffer *buffer, interop_queue *queue, uint32_t access) {
  char *bytes = NULL;
  ASSERT_OK(interop_cuda_buffer_get_native(buffer, queue, access, &bytes));
  return (CUdeviceptr)bytes;
}

/* The callback gets the buffer as its closure. */
void run_native(interop_queue *queue, int (*run)(interop_queue *, void *), interop_buffer *buffer) {
  const interop_arg use = interop_arg_buffer(buffer, INTEROP_READ_WRITE);
  ASSERT_OK(interop_queue_native_command(queue, &(interop_callback){.run = run, .closure = buffer}, 1, &use));
}

CUcontext current_context(void) {
  CUcontext context = NULL;
  CU(cuCtxGetCurrent(&context));
  return context;
}

CUcontext enter_primary(void) {
  CUcontext context = NULL;
  CU(cuInit(0));
  CU(cuDevicePrimaryCtxRetain(&context, 0));
  CU(cuCtxSetCurrent(context));
  return context;
}

CUcontext new_context(void) { return raw()->context_create(test_device()); }

CUstream new_stream(void) {
  CUstream stream = NULL;
  CU(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

CUdeviceptr new_words(CUstream stream, uint32_t value) {
  CUdeviceptr address = 0;
  CU(cuMemAlloc(&address, SIZE));
  CU(cuMemsetD32Async(address, value, COUNT, stream));
  return address;
}

void check_raw_filled(CUstream stream, CUdeviceptr address, uint32_t value, const char *file, int line) {
  uint32_t words[COUNT] = {~value};
  CU(cuMemcpyDtoHAsync(words, address, SIZE, stream));
  CU(cuStreamSynchronize(stream));
  check_words(words, COUNT, value, file, line);
}

struct hold {
  sem_t released;
};

static void wait_for_release(void *argument) {
  struct hold *hold = argument;
  const struct timespec deadline = {.tv_sec = time(NULL) + (fake ? 90 : 15)};
  while (sem_timedwait(&hold->released, &deadline))
    if (errno != EINTR) fail_test(__FILE__, __LINE__, "the host waits for a stream that is held");
}

struct hold *hold_stream(CUstream stream) {
  static struct hold holds[16];
  static size_t used;
  CUcontext context = NULL;
  CHECK(used < COUNT_OF(holds));
  struct hold *hold = &holds[used++];
  sem_init(&hold->released, 0, 0);
  CU(cuStreamGetCtx(stream, &context));
  CU(cuCtxPushCurrent(context));
  CU(cuLaunchHostFunc(stream, wait_for_release, hold));
  CU(cuCtxPopCurrent(&context));
  return hold;
}

int hold_from_inside(interop_queue *queue, void *slot) {
  *(struct hold **)slot = hold_stream(stream_of(queue));
  return 0;
}

struct hold *hold_queue(interop_queue *queue) {
  struct hold *hold = NULL;
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_OK(
      interop_queue_native_command(queue, &(interop_callback){.run = hold_from_inside, .closure = &hold}, 0, NULL));
  return hold;
}

void let_go(struct hold *hold) { sem_post(&hold->released); }

size_t host_waits(void) {
  return fake->calls("cuStreamSynchronize") + fake->calls("cuEventSynchronize") + fake->calls("cuCtxSynchronize");
}

size_t calls_since(const char *name, size_t *before) {
  const size_t now = fake->calls(name), count = now - *before;
  *before = now;
  return count;
}
