/** @file
 *  Commands. All are asynchronous and run in their queue's order, after whatever their buffers depend on. */
#ifndef INTEROP_COMMAND_H
#define INTEROP_COMMAND_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

#define INTEROP_MAX_ARGS 256u               /**< The most arguments of one launch, or buffers of one callback. */
#define INTEROP_MAX_ARG_BYTES 4096u         /**< The most bytes in the value arguments of one launch. */
#define INTEROP_MAX_PATTERN_SIZE 128u       /**< The longest fill pattern. */
#define INTEROP_MAX_CLOSURE_SIZE 0x1000000u /**< The most bytes of a closure that is copied. */

/** What an interop_arg holds. */
enum interop_arg_kind {
  INTEROP_ARG_BUFFER = 1, /**< `data` is an interop_buffer, `access` its use, and `size` 0. */
  INTEROP_ARG_VALUE = 2,  /**< `data` points to `size` bytes, and `access` is 0. */
  INTEROP_ARG_LOCAL = 3   /**< `size` bytes of local memory for each group; the rest is 0. */
};

/** A kernel argument, or a buffer that a callback uses. Make one with the functions below. */
typedef struct interop_arg {
  uint32_t kind;    /**< An interop_arg_kind. */
  uint32_t access;  /**< Bits of interop_access. */
  const void *data; /**< The buffer or the value. */
  size_t size;      /**< Bytes of the value or the local memory. */
} interop_arg;

/** A buffer, and how the command uses it. */
static inline interop_arg interop_arg_buffer(interop_buffer *buffer, uint32_t access) {
  const interop_arg arg = {INTEROP_ARG_BUFFER, access, buffer, 0};
  return arg;
}

/** A value, which is copied at submission. */
static inline interop_arg interop_arg_value(const void *value, size_t size) {
  const interop_arg arg = {INTEROP_ARG_VALUE, 0, value, size};
  return arg;
}

/** Local memory for each group: an INTEROP_LOCAL_ARG or `__local` parameter, or CUDA's `extern __shared__` array. */
static inline interop_arg interop_arg_local(size_t size) {
  const interop_arg arg = {INTEROP_ARG_LOCAL, 0, NULL, size};
  return arg;
}

/** The work-items of a launch. Entries past `dimensions` are 0 or 1. */
typedef struct interop_range {
  uint32_t dimensions; /**< 1, 2 or 3. */
  size_t global[3];    /**< Work-items in each dimension. 0 in a used dimension launches nothing. */
  size_t group[3];     /**< Must divide `global`. All zeros let the library choose. */
} interop_range;

/** Rounds `global` up to whole groups, for a kernel that checks its own bounds. `group` must be set. */
interop_status interop_range_round_up(interop_range *range);

/** The function that a native command or a host task runs.
 *
 *  `run` and `destroy` must return: an exception, longjmp or pthread_exit through the library leaves it locked, as
 *  does cancelling a thread that is in a submission. On the queue's thread signals are blocked, so give a process that
 *  you start there an empty signal mask. */
typedef struct interop_callback {
  /** Returns 0 for success. Anything else fails the queue with INTEROP_ERROR_CALLBACK. */
  int (*run)(interop_queue *queue, void *closure);
  void *closure;       /**< For `run` and `destroy`. */
  size_t closure_size; /**< Not 0: they get a copy, aligned for any type. 0: they get the pointer itself. */
  /** Optional. Called once if the command was accepted, even if it was skipped: that is, if the submission returned
   *  INTEROP_OK or called `run`. */
  void (*destroy)(void *closure);
} interop_callback;

/** Copies host memory into a buffer. `from` must stay valid and unchanged until the command finishes. */
interop_status interop_queue_write(interop_queue *queue, interop_buffer *to, size_t offset, size_t size,
                                   const void *from);

/** Copies a buffer into host memory. `to` must stay valid until the command finishes. */
interop_status interop_queue_read(interop_queue *queue, interop_buffer *from, size_t offset, size_t size, void *to);

/** Copies between buffers, or between parts of one that don't overlap. */
interop_status interop_queue_copy(interop_queue *queue, interop_buffer *to, size_t to_offset, interop_buffer *from,
                                  size_t from_offset, size_t size);

/** Where one side of interop_queue_copy_box() lies in its buffer. All in bytes. */
typedef struct interop_box {
  size_t offset;      /**< Of the first row. */
  size_t row_pitch;   /**< From the start of one row to that of the next. 0 means `extent[0]`. */
  size_t slice_pitch; /**< The same for slices. 0 means `extent[1]` times the row pitch. */
} interop_box;

/** Copies `extent[2]` slices of `extent[1]` rows of `extent[0]` bytes, and nothing if any of those is 0. The two boxes
 *  may be interleaved in one buffer, but must share no byte. */
interop_status interop_queue_copy_box(interop_queue *queue, interop_buffer *to, const interop_box *to_box,
                                      interop_buffer *from, const interop_box *from_box, const size_t extent[3]);

/** Repeats a pattern over the whole buffer or view. `pattern_size` must divide the buffer's size. The pattern is
 *  copied at submission. */
interop_status interop_queue_fill(interop_queue *queue, interop_buffer *to, const void *pattern, size_t pattern_size);

/** Runs a kernel of the queue's context over `range`. The arguments are checked against the kernel's parameters as
 *  far as the driver describes them. */
interop_status interop_queue_launch(interop_queue *queue, interop_kernel *kernel, const interop_range *range,
                                    size_t count, const interop_arg *args);

/** Puts raw driver or vendor library calls into the queue's order, with no host synchronization.
 *
 *  The callback gets the native queue and the declared buffers with get_native, and only enqueues. It runs at once on
 *  the calling thread, or on the queue's thread if the command has to wait for the host. In it, submissions and calls
 *  that could wait return INTEROP_ERROR_INVALID_STATE, and releases take effect when it returns. */
interop_status interop_queue_native_command(interop_queue *queue, const interop_callback *callback, size_t count,
                                            const interop_arg *buffers);

/** Runs the callback on the queue's thread, once earlier commands and its buffers' other uses have finished.
 *
 *  The task is done when it returns, so it must finish any native work that it starts. In it, calls that could wait
 *  return INTEROP_ERROR_INVALID_STATE, and releases take effect when it returns. */
interop_status interop_queue_host_task(interop_queue *queue, const interop_callback *callback, size_t count,
                                       const interop_arg *buffers);

/** In a callback that is about to fail, says why. The text is copied, and ends the message of the queue's error. A
 * later call replaces it, and NULL takes it back. It has no effect if the callback returns 0, or outside one.
 * Since 1.1. */
void interop_callback_set_message(const char *message);

INTEROP_DETAIL_END

#endif
