#include "../basic/check.h"
#include "neighbours.h"

#include <interop/cuda.h>

handles new_copy(interop_queue *queue, interop_buffer *buffer, size_t count, size_t to) {
  handles native;
  size_t contexts;
  uint32_t *numbers;
  CHECK(interop_cuda_context_get_native(interop_queue_get_context(queue), 1, &native.context, &contexts));
  CHECK(interop_cuda_queue_get_native(queue, &native.stream));
  CHECK(interop_cuda_buffer_get_native(buffer, queue, INTEROP_READ_WRITE, &numbers));
  native.address = (CUdeviceptr)numbers;

  CHECK(cuCtxPushCurrent(native.context));
  CHECK(cuMemcpyDtoDAsync((CUdeviceptr)(numbers + to), native.address, count * sizeof *numbers, native.stream));
  CHECK(cuCtxPopCurrent(&native.context));
  return native;
}
