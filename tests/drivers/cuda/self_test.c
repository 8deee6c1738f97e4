/* Shows that the double catches what it claims to, so that a suite which passes on it means something. */
#include "cuda_double.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

enum { COUNT = 256, SIZE = COUNT * sizeof(unsigned) };

#define OK(call) cr_assert_eq(call, CUDA_SUCCESS)
#define VIOLATES(call)                                                                                                 \
  do {                                                                                                                 \
    driver->tolerate_violations();                                                                                     \
    const size_t before = driver->violations();                                                                        \
    cr_assert_neq(call, CUDA_SUCCESS);                                                                                 \
    cr_assert_eq(driver->violations(), before + 1);                                                                    \
  } while (0)

static const struct cuda_double *driver;
static CUcontext context;
static CUstream stream, other_stream;
static CUdeviceptr memory;

static void start(void) {
  driver = cuda_double_find();
  cr_assert_not_null(driver);
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  OK(cuCtxSetCurrent(context));
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  OK(cuStreamCreate(&other_stream, CU_STREAM_NON_BLOCKING));
  OK(cuMemAlloc(&memory, SIZE));
}

TestSuite(cuda_double, .init = start, .timeout = 120);

static unsigned first_word(CUstream through) {
  unsigned word = 0;
  OK(cuMemcpyDtoHAsync(&word, memory, sizeof word, through));
  return word;
}

Test(cuda_double, a_missing_dependency_gives_old_data) {
  CUevent event;
  OK(cuEventCreate(&event, 0));
  OK(cuMemsetD32Async(memory, 1, COUNT, other_stream));
  struct cuda_double_gate *gate = driver->hold_stream(stream);
  OK(cuMemsetD32Async(memory, 2, COUNT, stream));
  OK(cuEventRecord(event, stream));
  cr_assert_eq(first_word(other_stream), 1);
  OK(cuStreamWaitEvent(other_stream, event, 0));
  cr_assert_eq(cuStreamQuery(other_stream), CUDA_ERROR_NOT_READY);
  driver->open_gate(gate);
  cr_assert_eq(first_word(other_stream), 2);
}

Test(cuda_double, kernels_run_with_shared_memory_barriers_and_atomics) {
  static const char ptx[] = ".version 8.0\n// CUDA C: extern \"C\" __global__ void total(char unit, unsigned *sum) {"
                            "  extern __shared__ unsigned ids[]; __shared__ unsigned last;"
                            "  ids[threadIdx.x] = threadIdx.x * unit; __syncthreads();"
                            "  if (threadIdx.x == 0) last = ids[blockDim.x - 1];"
                            "  __syncthreads(); atomicAdd(sum, last); }\n";
  CUmodule module;
  CUfunction total;
  char unit = 2;
  OK(cuModuleLoadData(&module, ptx));
  OK(cuModuleGetFunction(&total, module, "total"));
  OK(cuMemsetD32Async(memory, 0, 1, stream));
  struct cuda_double_gate *gate = driver->hold_stream(stream);
  OK(cuLaunchKernel(total, 3, 2, 1, COUNT, 1, 1, SIZE, stream, (void *[]){&unit, &memory}, NULL));
  VIOLATES(cuModuleUnload(module));
  driver->open_gate(gate);
  cr_assert_eq(first_word(stream), 6 * COUNT * (COUNT - 1) * 2);
}

Test(cuda_double, a_violation_ends_the_process, .signal = SIGABRT) {
  cr_assert_not_null(freopen("/dev/null", "w", stderr));
  cuStreamDestroy(stream);
  cuStreamDestroy(stream);
}

Test(cuda_double, stale_handles_and_frees_in_flight_are_violations) {
  struct cuda_double_gate *gate = driver->hold_stream(stream);
  OK(cuMemsetD32Async(memory, 2, COUNT, stream));
  VIOLATES(cuMemFree(memory));
  VIOLATES(cuMemsetD32Async(memory, 2, COUNT + 1, stream));
  driver->open_gate(gate);
  OK(cuStreamSynchronize(stream));
  OK(cuMemFree(memory));
  VIOLATES(cuMemFree(memory));
  VIOLATES(cuMemsetD32Async(memory, 2, COUNT, stream));
  OK(cuStreamDestroy(stream));
  VIOLATES(cuStreamQuery(stream));
}

Test(cuda_double, a_stream_ordered_free_must_follow_uses_in_other_streams) {
  driver->tolerate_violations();
  OK(cuMemAllocAsync(&memory, SIZE, stream));
  struct cuda_double_gate *gate = driver->hold_stream(other_stream);
  OK(cuMemsetD32Async(memory, 2, COUNT, other_stream));
  OK(cuMemFreeAsync(memory, stream));
  OK(cuStreamSynchronize(stream));
  cr_assert_eq(driver->violations(), 1);
  driver->open_gate(gate);
}

Test(cuda_double, a_wrong_or_missing_context_is_a_violation) {
  CUcontext second;
  OK(cuCtxSetCurrent(NULL));
  VIOLATES(cuMemsetD32Async(memory, 2, COUNT, stream));
  OK(cuDevicePrimaryCtxRetain(&second, 1));
  OK(cuCtxSetCurrent(second));
  VIOLATES(cuMemsetD32Async(memory, 2, COUNT, stream));
  VIOLATES(cuMemsetD32(memory, 2, COUNT));
  OK(cuCtxEnablePeerAccess(context, 0));
  OK(cuMemsetD32(memory, 2, COUNT));
}

static void *query_other_stream(void *mode) {
  cuThreadExchangeStreamCaptureMode(mode);
  cuStreamQuery(other_stream);
  return NULL;
}

static CUresult capture_beside(CUstreamCaptureMode capture_mode, CUstreamCaptureMode thread_mode) {
  pthread_t thread;
  CUgraph graph;
  OK(cuStreamBeginCapture(stream, capture_mode));
  cr_assert_eq(pthread_create(&thread, NULL, query_other_stream, &thread_mode), 0);
  pthread_join(thread, NULL);
  return cuStreamEndCapture(stream, &graph);
}

Test(cuda_double, an_unsafe_call_on_another_thread_spoils_a_global_capture) {
  OK(capture_beside(CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_RELAXED));
  OK(capture_beside(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, CU_STREAM_CAPTURE_MODE_GLOBAL));
  cr_assert_eq(capture_beside(CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_GLOBAL),
               CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

Test(cuda_double, the_nth_call_fails_once) {
  driver->fail_call(NULL, 2, CUDA_ERROR_UNKNOWN);
  OK(cuStreamSynchronize(stream));
  cr_assert_eq(cuMemsetD32Async(memory, 2, COUNT, stream), CUDA_ERROR_UNKNOWN);
  OK(cuStreamSynchronize(stream));
  cr_assert_str_eq(driver->failed_call(), "cuMemsetD32Async");
  cr_assert_eq(driver->calls("cuStreamSynchronize"), 2);
}
