#undef INTEROP_EXPERIMENTAL
#define INTEROP_NO_DEPRECATION_WARNINGS
#include "old_abi.h"

interop_status old_get_context(interop_context *context, CUcontext *native) {
  return interop_cuda_context_get_native(context, native);
}

interop_status old_get_address(interop_buffer *buffer, interop_queue *queue, CUdeviceptr *native) {
  return interop_cuda_buffer_get_native(buffer, queue, INTEROP_READ_WRITE, native);
}
