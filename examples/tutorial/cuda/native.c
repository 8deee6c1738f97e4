/* The lines of the steps that are particular to CUDA. Compile it with INTEROP_EXPERIMENTAL. */
#include "tutorial/cuda/handles.h"

#include "tutorial/job.h"

#include <interop/cuda.h>

void wrap_handles(const struct plain *plain, struct job *job) {
  const uint32_t access = INTEROP_READ_WRITE;
  uint8_t *pixels = (uint8_t *)plain->pixels;
  uint32_t *bins = (uint32_t *)plain->bins;
  interop_device *gpu;
  CHECK(interop_cuda_device_make_from_native(plain->device, &gpu));
  CHECK(interop_cuda_queue_make_from_native(NULL, gpu, plain->stream, INTEROP_BORROW, &job->queue));
  CHECK(interop_cuda_kernel_make_from_native(NULL, gpu, plain->brighten, INTEROP_BORROW, &job->brighten));
  CHECK(interop_cuda_kernel_make_from_native(NULL, gpu, plain->count, INTEROP_BORROW, &job->count));
  CHECK(interop_cuda_buffer_make_from_native(job->queue, pixels, PIXELS, access, INTEROP_BORROW, &job->pixels));
  CHECK(interop_cuda_buffer_make_from_native(job->queue, bins, SHADES, access, INTEROP_BORROW, &job->bins));
}

int enqueue_clear(interop_queue *queue, void *bins) {
  CUstream stream;
  uint32_t *memory;
  CHECK(interop_cuda_queue_get_native(queue, &stream));
  CHECK(interop_cuda_buffer_get_native(bins, queue, INTEROP_WRITE, &memory));
  return (int)cuMemsetD32Async((CUdeviceptr)memory, 0, SHADES, stream);
}
