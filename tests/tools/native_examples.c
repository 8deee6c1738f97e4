/* Runs the examples of the README and of the pages on order, errors, conversions and ownership, on CUDA and an OpenCL
 * CPU. test_c_examples.py links it with them. Each step prints the first of four floats. */
#include "../support/standalone.h"

#include <err.h>
#include <interop/cuda.h>
#include <stdio.h>

void update(interop_device *gpu, CUstream stream, float *data, size_t count, interop_queue *opencl,
            interop_kernel *step);
interop_status launch_on(interop_device *gpu, CUstream stream, float *data, size_t count, interop_kernel *kernel);
interop_status clear(interop_queue *queue, interop_buffer *buffer);
void hand_over(interop_queue *cuda, interop_queue *opencl, interop_buffer *buffer, float *result);
interop_status print_later(interop_queue *queue, interop_buffer *buffer);
void report(void);
interop_status recover(interop_queue *queue, interop_buffer *spoiled);

enum { COUNT = 4 };

static void check_cuda(CUresult code) {
  if (code != CUDA_SUCCESS) errx(1, "CUDA gave %d", (int)code);
}

static interop_kernel *add_one_on(interop_queue *queue) {
  static const char source[] = "INTEROP_KERNEL void count(INTEROP_GLOBAL float *x) { x[interop_global_id(0)] += 1; }";
  return portable_kernel(queue, source, "count");
}

static void print_raw(CUstream stream, float *data) {
  float first = -1;
  check_cuda(cuMemcpyDtoHAsync(&first, (CUdeviceptr)data, sizeof first, stream));
  check_cuda(cuStreamSynchronize(stream));
  printf("%g\n", first);
}

static void join_a_cuda_program(interop_queue *cuda, interop_queue *opencl) {
  CUstream stream;
  float *data;
  check_cuda(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  check_cuda(cuMemAlloc((CUdeviceptr *)&data, COUNT * sizeof *data));
  check_cuda(cuMemsetD32Async((CUdeviceptr)data, 0, COUNT, stream));
  CHECK(launch_on(interop_queue_get_device(cuda), stream, data, COUNT, add_one_on(cuda)));
  print_raw(stream, data);
  update(interop_queue_get_device(cuda), stream, data, COUNT, opencl, add_one_on(opencl));
  print_raw(stream, data);
}

static void print_and_wait(interop_queue *queue, interop_buffer *buffer) {
  CHECK(print_later(queue, buffer));
  CHECK(interop_queue_wait(queue));
}

static int fail(interop_queue *queue, void *closure) {
  (void)queue, (void)closure;
  return 42;
}

int main(void) {
  interop_queue *cuda = queue_on("cuda"), *opencl = queue_on("opencl:cpu");
  interop_buffer *buffer;
  CUcontext context;
  size_t count;
  float result = -1;
  CHECK(interop_cuda_context_get_native(interop_queue_get_context(cuda), 1, &context, &count));
  check_cuda(cuCtxSetCurrent(context));
  join_a_cuda_program(cuda, opencl);

  CHECK(interop_buffer_create(cuda, COUNT, sizeof result, 0, &buffer));
  hand_over(cuda, opencl, buffer, &result);
  printf("%g\n", result);
  CHECK(clear(cuda, buffer));
  print_and_wait(opencl, buffer);

  const interop_arg written = interop_arg_buffer(buffer, INTEROP_WRITE);
  hand_over(cuda, opencl, buffer, &result);
  CHECK(interop_queue_host_task(cuda, &(interop_callback){.run = fail}, 1, &written));
  if (interop_queue_wait(cuda) != INTEROP_OK) report();
  CHECK(recover(cuda, buffer));
  print_and_wait(cuda, buffer);
  return 0;
}
