/* On an out-of-order queue, barriers keep each command after raw work and before it. */
#ifndef BACKENDS_OPENCL_ENQUEUE_H
#define BACKENDS_OPENCL_ENQUEUE_H

#include "backends/opencl/driver.h"

interop_status opencl_open_command(struct stream *stream);
interop_status opencl_close_command(struct stream *stream, interop_status status);

/* `function` takes a queue, these arguments and a wait list. `name` is for errors. */
#define ENQUEUE_WITH(stream, name, function, ...)                                                                      \
  (UNLIKELY((stream)->flags & OPENCL_OUT_OF_ORDER) && opencl_open_command(stream) != INTEROP_OK                        \
       ? INTEROP_ERROR_DRIVER                                                                                          \
       : opencl_end_command(stream, opencl_check(name, (function)((stream)->native, __VA_ARGS__, 0, NULL, NULL))))
#define ENQUEUE(stream, name, ...) ENQUEUE_WITH(stream, "clEnqueue" #name, cl.Enqueue##name, __VA_ARGS__)

static inline interop_status opencl_end_command(struct stream *stream, interop_status status) {
  return UNLIKELY(stream->flags & OPENCL_OUT_OF_ORDER) ? opencl_close_command(stream, status) : status;
}

#endif
