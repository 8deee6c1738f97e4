/* Kernels of the library and raw CUDA calls take turns on one stream and one buffer, through either ABI. */
#define INTEROP_NO_DEPRECATION_WARNINGS
#include "job.h"

#include <interop/cuda.h>

#if INTEROP_USES_NEW_CUDA_INTEROP

static CUcontext native_context(interop_queue *queue) {
  CUcontext native;
  size_t total;
  CHECK(interop_cuda_context_get_native(interop_queue_get_context(queue), 1, &native, &total));
  EXPECT(total == 1);
  return native;
}

static CUdeviceptr address_of(interop_buffer *buffer, interop_queue *queue, uint32_t access) {
  uint32_t *typed;
  double *mistyped;
  EXPECT(interop_cuda_buffer_get_native(buffer, queue, access, &mistyped) == INTEROP_ERROR_INVALID_ARGUMENT);
  CHECK(interop_cuda_buffer_get_native(buffer, queue, access, &typed));
  return (CUdeviceptr)typed;
}

/* Memory that the program allocates and fills itself becomes the first number. */
static void copy_from_own_memory(job *job, CUstream stream) {
  const uint32_t value = 77;
  CUdeviceptr memory;
  CHECK(cuMemAlloc(&memory, sizeof value));
  CHECK(cuMemsetD32Async(memory, value, 1, stream));

  interop_buffer *adopted;
  const uint32_t *typed = (const uint32_t *)memory;
  CHECK(interop_cuda_buffer_make_from_native(job->queue, typed, 1, INTEROP_READ, INTEROP_TRANSFER, &adopted));
  CHECK(interop_queue_copy(job->queue, job->numbers, 0, adopted, 0, sizeof value));
  interop_buffer_release(adopted);
  job->expected[0] = value;
}

#else

static CUcontext native_context(interop_queue *queue) {
  CUcontext native;
  CHECK(interop_cuda_context_get_native(interop_queue_get_context(queue), &native));
  return native;
}

static CUdeviceptr address_of(interop_buffer *buffer, interop_queue *queue, uint32_t access) {
  CUdeviceptr address;
  CHECK(interop_cuda_buffer_get_native(buffer, queue, access, &address));
  return address;
}

#endif

static int copy_lower_half(interop_queue *queue, void *buffer) {
  const size_t half = HALF * sizeof(uint32_t);
  const CUdeviceptr address = address_of((interop_buffer *)buffer, queue, INTEROP_READ_WRITE);
  CUstream stream;
  CHECK(interop_cuda_queue_get_native(queue, &stream));
  return (int)cuMemcpyDtoDAsync(address + half, address, half, stream);
}

int main(int argc, char **argv) {
  job job;
  CUstream stream;
  job_start(&job, argc > 1 ? argv[1] : "cuda");
  CHECK(interop_cuda_queue_get_native(job.queue, &stream));
  CHECK(cuCtxSetCurrent(native_context(job.queue)));

  job_launch(&job);
  job_copy_natively(&job, copy_lower_half);
#if INTEROP_USES_NEW_CUDA_INTEROP
  copy_from_own_memory(&job, stream);
#endif
  job_launch(&job);

  uint32_t seen[COUNT];
  CHECK(cuMemcpyDtoHAsync(seen, address_of(job.numbers, job.queue, INTEROP_READ), sizeof seen, stream));
  CHECK(cuStreamSynchronize(stream));
  EXPECT(memcmp(seen, job.expected, sizeof seen) == 0);

  job_finish(&job);
  return 0;
}
