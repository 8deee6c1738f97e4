/** @file
 *  Conversions to and from OpenCL handles.
 *
 *  get_native lends: unlike SYCL's it never retains, and the handle lives as long as the object. make_from_native with
 *  INTEROP_BORROW retains the handle until the object ends; INTEROP_TRANSFER takes over one of the caller's references.
 *  A NULL context stands for the handle's own: the default context if it is that, else a borrowed one.
 *  An object of another backend gives INTEROP_ERROR_BACKEND_MISMATCH, and a handle of another cl_context
 *  INTEROP_ERROR_CONTEXT_MISMATCH. */
#ifndef INTEROP_OPENCL_H
#define INTEROP_OPENCL_H

#include <interop/interop.h>

/** @cond */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
/** @endcond */
#include <CL/cl.h>

INTEROP_DETAIL_BEGIN

/** Gives the platform's handle. */
interop_status interop_opencl_platform_get_native(interop_platform *platform, cl_platform_id *native);

/** Finds the enumerated platform. */
interop_status interop_opencl_platform_make_from_native(cl_platform_id native, interop_platform **platform);

/** Gives the device's handle. */
interop_status interop_opencl_device_get_native(interop_device *device, cl_device_id *native);

/** Finds the enumerated device. A sub-device is retained for the life of the process, and is the same object at every
 *  call; no list or selector gives it. */
interop_status interop_opencl_device_make_from_native(cl_device_id native, interop_device **device);

/** Lends the context's handle. */
interop_status interop_opencl_context_get_native(interop_context *context, cl_context *native);

/** Wraps a context, with all its devices. */
interop_status interop_opencl_context_make_from_native(cl_context native, interop_ownership ownership,
                                                       interop_context **context);

/** Flushes the queue's backlog, so that raw work that follows is in order, and lends its handle.
 *  Outside the queue's callbacks, returns its error if it has one. */
interop_status interop_opencl_queue_get_native(interop_queue *queue, cl_command_queue *native);

/** Wraps a queue so that library commands and raw calls run in one order. An out-of-order queue gets barriers.
 *  If a command may be in the backlog, flush the queue or call get_native before raw work that must follow it. */
interop_status interop_opencl_queue_make_from_native(interop_context *context, cl_command_queue native,
                                                     interop_ownership ownership, interop_queue **queue);

/** Blocks until the event has reached the driver, and lends its handle. Returns the error of a failed event. */
interop_status interop_opencl_event_get_native(interop_event *event, cl_event *native);

/** Wraps an event, which may be a pending user event. */
interop_status interop_opencl_event_make_from_native(interop_context *context, cl_event native,
                                                     interop_ownership ownership, interop_event **event);

/** Lends the buffer's memory in the queue's context, for raw work with `access` on that queue.
 *
 *  Outside a callback it flushes the queue's backlog and counts as a use, which covers raw work on the queue until the
 *  buffer's next use. In a callback it gives only the buffers and access declared. A view starts at `*offset` of
 *  `*native`. With a NULL `offset`, a view gives a true sub-buffer, or an error that names the alignment.
 *  A buffer that has an address instead gives INTEROP_ERROR_UNSUPPORTED. */
interop_status interop_opencl_buffer_get_native(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                                cl_mem *native, size_t *offset);

/** Wraps a buffer or sub-buffer as plain bytes, without a copy. Its contents are those after the work enqueued on
 *  `queue` so far, and `access` says what commands may do with it. */
interop_status interop_opencl_buffer_make_from_native(interop_queue *queue, cl_mem native, uint32_t access,
                                                      interop_ownership ownership, interop_buffer **buffer);

/** Wraps `size` plain bytes of shared virtual memory (SVM) or of Intel's unified shared memory (USM), which is what
 * SYCL and OpenMP hand out. Contents and `access` are as above, and coarse-grained SVM must not be mapped. Since 1.1.
 *
 *  OpenCL doesn't count references to a pointer, so free borrowed memory only after the buffer's last release and its
 *  work. INTEROP_TRANSFER needs the start of an allocation. Returns INTEROP_ERROR_CONTEXT_MISMATCH wherever the driver
 *  can tell that the memory isn't the queue's, and INTEROP_ERROR_UNSUPPORTED if the device has neither kind. */
interop_status interop_opencl_buffer_make_from_pointer(interop_queue *queue, void *pointer, size_t size,
                                                       uint32_t access, interop_ownership ownership,
                                                       interop_buffer **buffer);

/** Like interop_opencl_buffer_get_native(), for a buffer that was made from a pointer or with INTEROP_BUFFER_POINTER:
 *  lends the address of its first byte. Any other buffer gives INTEROP_ERROR_UNSUPPORTED. Since 1.1. */
interop_status interop_opencl_buffer_get_pointer(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                                 void **pointer);

/** Whether the buffer has an address on the queue's device, and so no cl_mem; false for NULL. Not a use. Since 1.1. */
bool interop_opencl_buffer_has_pointer(const interop_buffer *buffer, const interop_queue *queue);

/** Lends the program's handle. */
interop_status interop_opencl_program_get_native(interop_program *program, cl_program *native);

/** Wraps a program that has been built for at least one device. */
interop_status interop_opencl_program_make_from_native(interop_context *context, cl_program native,
                                                       interop_ownership ownership, interop_program **program);

/** Lends the kernel's handle. Every launch sets all its arguments, so don't set them while another thread launches. */
interop_status interop_opencl_kernel_get_native(interop_kernel *kernel, cl_kernel *native);

/** Wraps a kernel. Launches overwrite its arguments. */
interop_status interop_opencl_kernel_make_from_native(interop_context *context, cl_kernel native,
                                                      interop_ownership ownership, interop_kernel **kernel);

INTEROP_DETAIL_END

#endif
