/* The submission of native commands and host tasks. */
#include "core/submit/submit.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_CLOSURE = 512 };

/* What is left to do, with no lock held, after a callback may have run on this thread. */
__attribute__((noinline)) static interop_status clean_up(interop_status status, const struct command *command) {
  struct failure *failure = error_set_aside(status);
  if (command->accepted && !command->cloned && command->callback.destroy)
    command->callback.destroy(command->callback.closure);
  thread_run_deferred();
  error_restore(failure);
  return status;
}

static ALWAYS_INLINE interop_status submit(interop_queue *queue, enum command_kind kind,
                                           const interop_callback *callback, size_t count, const interop_arg *buffers) {
  struct command command;
  command_start(&command, kind, count, buffers);
  struct replica *replicas[INTEROP_MAX_ARGS];
  command.replicas = replicas;
  command.callback = *callback;    /* the caller's may be part of what the callback changes or frees */
  if (kind == COMMAND_HOST_TASK) { /* it is always planned, so it gains nothing from inlining */
    for (size_t i = 0; i < count; i++) TRY(command_check_declared(&command, kind, &buffers[i]));
    return clean_up(command_submit(queue, &command), &command);
  }
  struct submission submission;
  TRY(submission_begin(&submission, queue, kind));
  for (size_t i = 0; i < count; i++) {
    const interop_status status = command_check_declared(&command, kind, &buffers[i]);
    if (UNLIKELY(status != INTEROP_OK)) return submission_abandon(&submission, status);
    (void)submission_add(&submission, &command, kind, &buffers[i], buffer_of(&buffers[i]), buffers[i].access, NULL);
  }
  const interop_status status = submission_end_or_retry(&submission, &command, kind);
  return LIKELY(!command.callback.destroy && !submission.thread->deferred) ? status : clean_up(status, &command);
}

/* The callback gets a copy of its closure wherever it runs, so it behaves the same here as in a backlog. */
__attribute__((noinline)) static interop_status submit_with_copy(interop_queue *queue, interop_callback callback,
                                                                 size_t count, const interop_arg *buffers) {
  alignas(max_align_t) char small[SMALL_CLOSURE];
  void *large = callback.closure_size > sizeof small ? malloc(callback.closure_size) : NULL;
  if (callback.closure_size > sizeof small && !large) return FAIL_NO_MEMORY();
  callback.closure = memcpy(large ? large : small, callback.closure, callback.closure_size);
  const interop_status status = submit(queue, COMMAND_NATIVE, &callback, count, buffers);
  if (large) free(large);
  return status;
}

static ALWAYS_INLINE interop_status check_and_submit(interop_queue *queue, enum command_kind kind,
                                                     const interop_callback *callback, size_t count,
                                                     const interop_arg *buffers) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(callback);
  REQUIRE(callback->run, "callback->run is NULL");
  TRY(require_declared(count, buffers));
  if (UNLIKELY(!buffers)) buffers = no_args;
  if (UNLIKELY(callback->closure_size)) {
    REQUIRE(callback->closure, "callback->closure is NULL, but closure_size is %zu", callback->closure_size);
    REQUIRE(callback->closure_size <= INTEROP_MAX_CLOSURE_SIZE, "callback->closure_size is %zu, past the limit of %u",
            callback->closure_size, INTEROP_MAX_CLOSURE_SIZE);
    if (kind == COMMAND_NATIVE) return submit_with_copy(queue, *callback, count, buffers);
  }
  return submit(queue, kind, callback, count, buffers);
}

HOT interop_status interop_queue_native_command(interop_queue *queue, const interop_callback *callback, size_t count,
                                                const interop_arg *buffers) {
  return PUBLIC_CALL(check_and_submit(queue, COMMAND_NATIVE, callback, count, buffers));
}

interop_status interop_queue_host_task(interop_queue *queue, const interop_callback *callback, size_t count,
                                       const interop_arg *buffers) {
  return PUBLIC_CALL(check_and_submit(queue, COMMAND_HOST_TASK, callback, count, buffers));
}

/* With no memory for the text, the callback still fails as it would have. */
void interop_callback_set_message(const char *message) {
  struct frame *frame = this_thread.frame;
  if (!frame) return;
  free(frame->message);
  frame->message = message && *message ? strdup(message) : NULL;
}
