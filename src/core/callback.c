/* The submission of native commands and host tasks. */
#include "core/command.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_CLOSURE = 512 };

static interop_status submit_callback(interop_queue *queue, enum command_kind kind, const interop_callback *callback,
                                      size_t count, const interop_arg *buffers) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(callback);
  REQUIRE(callback->run, "callback->run is NULL");
  REQUIRE(callback->closure || callback->closure_size == 0, "callback->closure is NULL, but closure_size is %zu",
          callback->closure_size);
  REQUIRE(callback->closure_size <= INTEROP_MAX_CLOSURE_SIZE, "callback->closure_size is %zu, past the limit of %u",
          callback->closure_size, INTEROP_MAX_CLOSURE_SIZE);
  REQUIRE(count <= INTEROP_MAX_ARGS, "count is %zu, past the limit of %u buffers", count, INTEROP_MAX_ARGS);
  REQUIRE(buffers || count == 0, "buffers is NULL, but count is %zu", count);
  struct use uses[INTEROP_MAX_ARGS];
  struct command command = {.kind = kind, .arg_count = count, .args = buffers, .uses = uses, .callback = *callback};
  for (size_t i = 0; i < count; i++) {
    REQUIRE(buffers[i].kind == INTEROP_ARG_BUFFER, "buffers[%zu] has kind %u, and is not a buffer", i, buffers[i].kind);
    TRY(command_add_buffer(&command, i, NULL));
  }
  if (kind == COMMAND_HOST_TASK) return command_submit(queue, &command); /* which always clones it */

  alignas(max_align_t) char small[SMALL_CLOSURE];
  void *large = callback->closure_size > sizeof small ? malloc(callback->closure_size) : NULL;
  if (callback->closure_size > sizeof small && !large) return FAIL_NO_MEMORY();
  if (callback->closure_size)
    command.callback.closure = memcpy(large ? large : small, callback->closure, callback->closure_size);
  const interop_status status = command_submit(queue, &command);
  struct failure *failure = error_set_aside(status);
  if (command.accepted && !command.cloned && command.callback.destroy)
    command.callback.destroy(command.callback.closure);
  if (large) free(large);
  thread_run_deferred();
  error_restore(failure);
  return status;
}

interop_status interop_queue_native_command(interop_queue *queue, const interop_callback *callback, size_t count,
                                            const interop_arg *buffers) {
  return PUBLIC_CALL(submit_callback(queue, COMMAND_NATIVE, callback, count, buffers));
}

interop_status interop_queue_host_task(interop_queue *queue, const interop_callback *callback, size_t count,
                                       const interop_arg *buffers) {
  return PUBLIC_CALL(submit_callback(queue, COMMAND_HOST_TASK, callback, count, buffers));
}
