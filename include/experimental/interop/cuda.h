/** @file
 *  The new CUDA interop: typed pointers, the context list, and make_from_native for every object.
 *
 *  It needs INTEROP_EXPERIMENTAL until version 2.0, where it is the only one. With INTEROP_BORROW, destroy a handle
 *  only after the object's last release. A NULL context is the device's default, the primary context. A handle of
 *  another CUcontext or device gives INTEROP_ERROR_CONTEXT_MISMATCH wherever the driver can tell. */
#include <interop/version.h>

#if !defined(INTEROP_EXPERIMENTAL) && !INTEROP_USES_NEW_CUDA_INTEROP
#error "<experimental/interop/cuda.h> needs INTEROP_EXPERIMENTAL: compile with -DINTEROP_EXPERIMENTAL"
#endif

#include <interop/cuda.h>

#if INTEROP_USES_NEW_CUDA_INTEROP && !defined(INTEROP_EXPERIMENTAL_CUDA_H)
/** @cond */
#define INTEROP_EXPERIMENTAL_CUDA_H
/** @endcond */

INTEROP_DETAIL_BEGIN

/** Lists the platform's devices. CUDA has no platform handle, and its one platform has them all. */
interop_status interop_cuda_platform_get_native(interop_platform *platform, size_t capacity, CUdevice *natives,
                                                size_t *total);

/** Finds the platform of one or more devices. */
interop_status interop_cuda_platform_make_from_native(size_t count, const CUdevice *natives,
                                                      interop_platform **platform);

/** Finds the enumerated device. */
interop_status interop_cuda_device_make_from_native(CUdevice native, interop_device **device);

/** Lends the CUcontext of each of the context's devices, in their order. */
interop_status interop_cuda_context_get_native_v2(interop_context *context, size_t capacity, CUcontext *natives,
                                                  size_t *total);

/** Wraps a context, current or not. Transferring a primary context hands over one cuDevicePrimaryCtxRetain. */
interop_status interop_cuda_context_make_from_native(CUcontext native, interop_ownership ownership,
                                                     interop_context **context);

/** Wraps a stream so that library commands and raw CUDA calls run in one order. Does not block.
 *  If a command may be in the backlog, flush the queue or call get_native before raw work that must follow it.
 *
 *  A stream of a green context counts as one of the primary context.
 *  The legacy stream is accepted and never destroyed. CU_STREAM_PER_THREAD is refused, because it names a different
 *  stream on each thread. */
interop_status interop_cuda_queue_make_from_native(interop_context *context, interop_device *device, CUstream native,
                                                   interop_ownership ownership, interop_queue **queue);

/** Wraps an event of `context`, which can't be NULL. One that was never recorded counts as finished.
 *  Don't record it again while a queue with a backlog has yet to pass it. */
interop_status interop_cuda_event_make_from_native(interop_context *context, CUevent native,
                                                   interop_ownership ownership, interop_event **event);

/** Stores the buffer's address on the queue's device in the pointer at `pointer_address`, for raw work with `access`
 *  on that queue. `element_size` must be the buffer's, unless either is 1.
 *
 *  Outside a callback it flushes the queue's backlog and counts as a use, which covers raw work on the queue until the
 *  buffer's next use. In a callback it gives only the buffers and access declared. */
interop_status interop_cuda_buffer_get_native_v2(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                                 size_t element_size, void *pointer_address);

/** Wraps `count` elements of device, managed or pinned host memory, without a copy.
 *
 *  Its contents are those after the work enqueued on `queue` so far, and `access` says what commands may do with it.
 *  INTEROP_TRANSFER needs the start of an allocation that cuMemFree or cuMemFreeHost can free. */
interop_status interop_cuda_buffer_make_from_native_v2(interop_queue *queue, const void *native, size_t count,
                                                       size_t element_size, uint32_t access,
                                                       interop_ownership ownership, interop_buffer **buffer);

/** Lends the program's module on one device of its context. */
interop_status interop_cuda_program_get_native(interop_program *program, interop_device *device, CUmodule *native);

/** Wraps a module that is loaded on `device`. Its kernels run on that device only. */
interop_status interop_cuda_program_make_from_native(interop_context *context, interop_device *device, CUmodule native,
                                                     interop_ownership ownership, interop_program **program);

/** Lends the kernel's function on one device of its context. */
interop_status interop_cuda_kernel_get_native(interop_kernel *kernel, interop_device *device, CUfunction *native);

/** Wraps a function that is loaded on `device`. A function has no destructor of its own, so either ownership leaves
 *  its module with whoever has it: keep that loaded until the kernel is released and its launches have finished.
 *  A CUkernel is accepted too, cast to CUfunction. */
interop_status interop_cuda_kernel_make_from_native(interop_context *context, interop_device *device, CUfunction native,
                                                    interop_ownership ownership, interop_kernel **kernel);

/** Lends the CUgraph of a recording, to instantiate or to add to your own graph as a child. Don't change it.
 *
 *  Launching it is raw work: call get_native on its buffers first, and keep `graph` until your last launch has
 *  finished, since that holds the memory and the kernels. A graph that is a list gives INTEROP_ERROR_UNSUPPORTED.
 *  Since 1.1. */
interop_status interop_cuda_graph_get_native(interop_graph *graph, CUgraph *native);

/** Wraps and instantiates a graph, so that interop_queue_replay() orders it by `buffers`, which it holds. They declare
 *  what its nodes read and write, at the addresses that the buffers have on `device`. Since 1.1.
 *
 *  Don't change `native` while it is wrapped. Keep the modules and any other memory that its nodes use until the last
 *  replay has finished. */
interop_status interop_cuda_graph_make_from_native(interop_context *context, interop_device *device, CUgraph native,
                                                   size_t count, const interop_arg *buffers,
                                                   interop_ownership ownership, interop_graph **graph);

INTEROP_DETAIL_END

/** The context list. */
#define interop_cuda_context_get_native interop_cuda_context_get_native_v2

/** Gives a typed pointer: `out` is a `T **`. For a `void *`, call interop_cuda_buffer_get_native_v2(). */
#define interop_cuda_buffer_get_native(buffer, queue, access, out)                                                     \
  interop_cuda_buffer_get_native_v2(buffer, queue, access, sizeof **(out), out)

/** Wraps `count` elements at a typed pointer. For a `void *`, call interop_cuda_buffer_make_from_native_v2(). */
#define interop_cuda_buffer_make_from_native(queue, data, count, access, ownership, out)                               \
  interop_cuda_buffer_make_from_native_v2(queue, data, count, sizeof *(data), access, ownership, out)

#endif
