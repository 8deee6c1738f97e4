/** @file
 *  Contexts: devices of one platform that share programs. */
#ifndef INTEROP_CONTEXT_H
#define INTEROP_CONTEXT_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

/** Creates a context of distinct devices of one platform. On CUDA it uses their primary contexts. */
interop_status interop_context_create(size_t count, interop_device *const *devices, interop_context **context);

/** Adds a reference and returns `context`. Accepts NULL. */
interop_context *interop_context_retain(interop_context *context);

/** Drops a reference. Accepts NULL.
 *
 *  Queues, events and programs hold their context, and so does a buffer that was used in it. The release that ends
 *  the context waits for work that keeps its released memory, kernels or attachments alive. A borrowed cl_context
 *  without attachments isn't waited for: it stays retained until a later wait or release finds that work done. */
void interop_context_release(interop_context *context);

/** The context's backend; INTEROP_BACKEND_NONE for NULL. */
interop_backend interop_context_get_backend(const interop_context *context);

/** Lists the context's devices in the order they were given. */
interop_status interop_context_get_devices(const interop_context *context, size_t capacity, interop_device **devices,
                                           size_t *total);

/** Keeps `value`, such as a vendor library's handle, with the context under the address `key`.
 *
 *  `destroy` may be NULL. It runs once, before the context ends, with the first device's CUDA context current; a
 *  default context never ends. A key is set once, since another thread may be using its value: a second attempt
 *  returns INTEROP_ERROR_INVALID_STATE and leaves `value` with the caller. Allowed in callbacks. */
interop_status interop_context_set_attachment(interop_context *context, const void *key, void *value,
                                              void (*destroy)(void *));

/** The value kept under `key`, or NULL. */
void *interop_context_get_attachment(interop_context *context, const void *key);

INTEROP_DETAIL_END

#endif
