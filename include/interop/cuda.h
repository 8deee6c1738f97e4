/** @file
 *  Conversions to CUDA Driver API handles.
 *
 *  With INTEROP_EXPERIMENTAL defined before the first interop header, this brings in <experimental/interop/cuda.h>,
 *  which replaces the two deprecated functions and adds make_from_native.
 *  get_native lends: the handle lives as long as the object. An object of another backend gives
 *  INTEROP_ERROR_BACKEND_MISMATCH. */
#include <interop/interop.h>

/* Outside the include guard, to catch a macro that is defined between two includes of this file. */
#if defined(INTEROP_EXPERIMENTAL) && !INTEROP_USES_NEW_CUDA_INTEROP && !defined(INTEROP_DETAIL_LATE_MACRO)
/** @cond */
#define INTEROP_DETAIL_LATE_MACRO
/** @endcond */
#error "INTEROP_EXPERIMENTAL is defined after the first interop header: define it first, or use -DINTEROP_EXPERIMENTAL"
#endif

#ifndef INTEROP_CUDA_H
#define INTEROP_CUDA_H

#include <cuda.h>

INTEROP_DETAIL_BEGIN

/** Gives the device's handle. */
interop_status interop_cuda_device_get_native(interop_device *device, CUdevice *native);

/** Flushes the queue's backlog, so that raw work that follows is in order, and lends its stream.
 *  Outside the queue's callbacks, returns its error if it has one. To enqueue on the stream or capture it outside
 *  callbacks, get it outside one at least once. */
interop_status interop_cuda_queue_get_native(interop_queue *queue, CUstream *native);

/** Blocks until the event has been recorded on its stream, and lends it. Returns the error of a failed event. */
interop_status interop_cuda_event_get_native(interop_event *event, CUevent *native);

#if !INTEROP_USES_NEW_CUDA_INTEROP

/** @cond */
#ifdef INTEROP_NO_DEPRECATION_WARNINGS
#define INTEROP_DETAIL_OLD_CUDA
#else
#define INTEROP_DETAIL_OLD_CUDA                                                                                        \
  __attribute__((deprecated("removed in libinterop 2.0; define INTEROP_EXPERIMENTAL for the form that replaces it")))
#endif
/** @endcond */

/** Lends the CUcontext of the context's first device.
 *  @deprecated Removed in 2.0. With INTEROP_EXPERIMENTAL, this name gives the list of all of them. */
INTEROP_DETAIL_OLD_CUDA interop_status interop_cuda_context_get_native(interop_context *context, CUcontext *native);

/** Lends the buffer's address on the queue's device, for raw work with `access` on that queue.
 *
 *  Outside a callback it flushes the queue's backlog and counts as a use, which covers raw work on the queue until the
 *  buffer's next use. In a callback it gives only the buffers and access declared.
 *  @deprecated Removed in 2.0. With INTEROP_EXPERIMENTAL, this name gives a typed pointer. */
INTEROP_DETAIL_OLD_CUDA interop_status interop_cuda_buffer_get_native(interop_buffer *buffer, interop_queue *queue,
                                                                      uint32_t access, CUdeviceptr *native);

#endif

INTEROP_DETAIL_END

#if INTEROP_USES_NEW_CUDA_INTEROP
#include <experimental/interop/cuda.h>
#endif

#endif
