/* Code that is built without INTEROP_EXPERIMENTAL. */
#ifndef OLD_ABI_H
#define OLD_ABI_H

#include <interop/cuda.h>

interop_status old_get_context(interop_context *context, CUcontext *native);
interop_status old_get_address(interop_buffer *buffer, interop_queue *queue, CUdeviceptr *native);

#endif
