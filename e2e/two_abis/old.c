#define INTEROP_NO_DEPRECATION_WARNINGS
#include "../basic/check.h"
#include "neighbours.h"

#include <interop/cuda.h>

handles old_set(interop_queue *queue, interop_buffer *buffer, size_t count, uint32_t value) {
  handles native;
  CHECK(interop_cuda_context_get_native(interop_queue_get_context(queue), &native.context));
  CHECK(interop_cuda_queue_get_native(queue, &native.stream));
  CHECK(interop_cuda_buffer_get_native(buffer, queue, INTEROP_WRITE, &native.address));

  CHECK(cuCtxPushCurrent(native.context));
  CHECK(cuMemsetD32Async(native.address, value, count, native.stream));
  CHECK(cuCtxPopCurrent(&native.context));
  return native;
}
