/* What the DLPack functions need from each backend's conversions. Each exists only if its backend is built. */
#ifndef NATIVE_MEMORY_H
#define NATIVE_MEMORY_H

#include "backend.h"

/* These check that `size` bytes at `address` are the place's, and fill in kind, native, host and size. */
interop_status cuda_memory_describe(struct place *place, const void *address, size_t size, struct memory *memory);
interop_status level_zero_memory_describe(struct place *place, const void *address, size_t size, struct memory *memory);

/* The size is the handle's. Retain a borrowed handle once it has been adopted. */
interop_status opencl_memory_describe(struct place *place, void *handle, struct memory *memory);
void opencl_memory_retain(void *handle);

interop_status cuda_queue_adopt(interop_context *context, interop_device *device, void *native,
                                interop_ownership ownership, interop_queue **queue);

#endif
