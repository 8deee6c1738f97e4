/** @file
 *  Conversions to and from Level Zero handles.
 *
 *  get_native lends: the handle lives as long as the object. Level Zero counts no references, so destroy a handle given
 *  with INTEROP_BORROW only after the object's last release and its work. The library destroys a transferred one once
 *  its work has finished, and at the latest when its context ends. A NULL context is the device's default.
 *  An object of another backend gives INTEROP_ERROR_BACKEND_MISMATCH. Memory of another context or device gives
 *  INTEROP_ERROR_CONTEXT_MISMATCH; other handles can't be asked where they belong, so the caller is believed. */
#ifndef INTEROP_LEVEL_ZERO_H
#define INTEROP_LEVEL_ZERO_H

#include <interop/interop.h>
#include <level_zero/ze_api.h>

INTEROP_DETAIL_BEGIN

/** What an interop_level_zero_queue holds. */
enum interop_level_zero_queue_kind {
  INTEROP_LEVEL_ZERO_IMMEDIATE_LIST = 1, /**< `list` is set. Queues that the library creates are of this kind. */
  INTEROP_LEVEL_ZERO_COMMAND_QUEUE = 2   /**< `queue` is set. */
};

/** A native queue of either kind. The handle that `kind` doesn't name is NULL. */
typedef struct interop_level_zero_queue {
  uint32_t kind;                   /**< An interop_level_zero_queue_kind. */
  uint32_t ordinal;                /**< The command queue group that it was created in. */
  ze_command_list_handle_t list;   /**< From zeCommandListCreateImmediate. */
  ze_command_queue_handle_t queue; /**< From zeCommandQueueCreate. */
} interop_level_zero_queue;

/** Gives the platform's driver. */
interop_status interop_level_zero_platform_get_native(interop_platform *platform, ze_driver_handle_t *native);

/** Finds the enumerated platform. */
interop_status interop_level_zero_platform_make_from_native(ze_driver_handle_t native, interop_platform **platform);

/** Gives the device's handle. */
interop_status interop_level_zero_device_get_native(interop_device *device, ze_device_handle_t *native);

/** Finds the enumerated device. Sub-devices aren't enumerated, and return INTEROP_ERROR_UNSUPPORTED. */
interop_status interop_level_zero_device_make_from_native(ze_device_handle_t native, interop_device **device);

/** Lends the context's handle, which serves all the devices of interop_context_get_devices(). */
interop_status interop_level_zero_context_get_native(interop_context *context, ze_context_handle_t *native);

/** Wraps a context, for `count` distinct devices of its driver. */
interop_status interop_level_zero_context_make_from_native(ze_context_handle_t native, size_t count,
                                                           const ze_device_handle_t *devices,
                                                           interop_ownership ownership, interop_context **context);

/** Flushes the queue's backlog, so that raw work that follows is in order, and lends its handle.
 *  Outside the queue's callbacks, returns its error if it has one.
 *
 *  From then on library commands have a barrier on both sides, so raw and library work run in program order; raw
 *  commands still need barriers between themselves. A list isn't thread-safe: where other threads or host tasks use the
 *  queue or its buffers, append to it only in a callback. */
interop_status interop_level_zero_queue_get_native(interop_queue *queue, interop_level_zero_queue *native);

/** Wraps an immediate list or a command queue of `device`, so that library commands and raw work run in one order.
 *
 *  Does not block. Create it with ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, or submissions wait for the device. On a command
 *  queue each command takes a list of its own, which costs more. A copy-only group refuses launches. */
interop_status interop_level_zero_queue_make_from_native(interop_context *context, interop_device *device,
                                                         const interop_level_zero_queue *native,
                                                         interop_ownership ownership, interop_queue **queue);

/** Blocks until the event has reached the driver, and lends its handle. Returns the error of a failed event.
 *
 *  Only wait for the handle or query it. It is reused after the last release, so keep `event` until raw work that
 *  waits for it has finished. */
interop_status interop_level_zero_event_get_native(interop_event *event, ze_event_handle_t *native);

/** Wraps an event of a host-visible pool of `context`, which can't be NULL. The host or a device may signal it.
 *
 *  Don't reset it before the last release. Its pool stays the caller's, and must outlive the context if the event is
 *  transferred and released before it is signalled. */
interop_status interop_level_zero_event_make_from_native(interop_context *context, ze_event_handle_t native,
                                                         interop_ownership ownership, interop_event **event);

/** Lends the address of the buffer's first byte on the queue's device, for raw work with `access` on that queue.
 *
 *  Outside a callback it flushes the queue's backlog and counts as a use, which covers raw work on the queue until the
 *  buffer's next use. In a callback it gives only the buffers and access declared. */
interop_status interop_level_zero_buffer_get_native(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                                    void **native);

/** Wraps `count` elements of a device, shared or host allocation of the queue's context, without a copy.
 *
 *  Its contents are those after the work enqueued on `queue` so far, and `access` says what commands may do with it.
 *  INTEROP_TRANSFER needs the start of an allocation. */
interop_status interop_level_zero_buffer_make_from_native(interop_queue *queue, const void *native, size_t count,
                                                          size_t element_size, uint32_t access,
                                                          interop_ownership ownership, interop_buffer **buffer);

/** Lends the program's module on one device of its context. */
interop_status interop_level_zero_program_get_native(interop_program *program, interop_device *device,
                                                     ze_module_handle_t *native);

/** Wraps a module that was built for `device`. Its kernels run on that device only. */
interop_status interop_level_zero_program_make_from_native(interop_context *context, interop_device *device,
                                                           ze_module_handle_t native, interop_ownership ownership,
                                                           interop_program **program);

/** Lends the kernel's handle on one device of its context. Every launch sets its arguments and group size, so don't
 *  use it while another thread launches. */
interop_status interop_level_zero_kernel_get_native(interop_kernel *kernel, interop_device *device,
                                                    ze_kernel_handle_t *native);

/** Wraps a kernel of the module that `program` has on `device`, and holds `program`, since a module must outlive its
 *  kernels. Launches overwrite its arguments and group size. */
interop_status interop_level_zero_kernel_make_from_native(interop_program *program, interop_device *device,
                                                          ze_kernel_handle_t native, interop_ownership ownership,
                                                          interop_kernel **kernel);

INTEROP_DETAIL_END

#endif
