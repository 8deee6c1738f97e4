/* Two libraries that work on a buffer of uint32_t with raw CUDA calls. Each reports the handles that it was given. */
#ifndef NEIGHBOURS_H
#define NEIGHBOURS_H

#include <cuda.h>
#include <interop/interop.h>

typedef struct handles {
  CUcontext context;
  CUstream stream;
  CUdeviceptr address;
} handles;

/* Not ported. Sets the first `count` numbers to `value`. */
handles old_set(interop_queue *queue, interop_buffer *buffer, size_t count, uint32_t value);

/* Ported. Copies the first `count` numbers to index `to`. */
handles new_copy(interop_queue *queue, interop_buffer *buffer, size_t count, size_t to);

#endif
