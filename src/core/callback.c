/* The submission of native commands and host tasks. */
#include "core/express.h"
#include "core/issue.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_CLOSURE = 512 };

/* Out of line, as its frame is large. */
__attribute__((noinline)) static interop_status submit_planned(interop_queue *queue, struct command *brief) {
  struct use uses[INTEROP_MAX_ARGS];
  struct command command = {.kind = brief->kind,
                            .arg_count = brief->arg_count,
                            .args = brief->args,
                            .uses = uses,
                            .callback = brief->callback};
  for (size_t i = 0; i < command.arg_count; i++) {
    REQUIRE(command.args[i].kind == INTEROP_ARG_BUFFER, "buffers[%zu] has kind %u, and is not a buffer", i,
            command.args[i].kind);
    TRY(command_add_buffer(&command, i, NULL));
  }
  const interop_status status = command_submit(queue, &command);
  brief->accepted = command.accepted;
  brief->cloned = command.cloned;
  return status;
}

__attribute__((cold)) static void fail_express(interop_queue *queue, const struct command *command) {
  struct failure *failure = failure_from_last_error();
  for (size_t i = 0; i < command->arg_count; i++) {
    struct storage *storage = ((const interop_buffer *)command->args[i].data)->storage;
    storage_leave_express(storage);
    if (command->args[i].access & INTEROP_WRITE) storage_poison(storage, failure);
  }
  queue_fail(queue, failure);
}

/* The command has only its kind, buffers and callback. */
static interop_status submit_native(interop_queue *queue, struct command *command) {
  const interop_arg *args = command->args;
  const uint64_t sequence = express_is_likely(queue, command->arg_count, args) ? express_begin(queue) : 0;
  if (__builtin_expect(!sequence, 0)) return submit_planned(queue, command);
  for (size_t i = 0; i < command->arg_count; i++) {
    if (__builtin_expect(args[i].kind == INTEROP_ARG_BUFFER && express_use(queue, sequence, &args[i]), 1)) continue;
    express_end(queue, sequence);
    return submit_planned(queue, command);
  }
  const interop_status status = issue_callback(queue, command);
  command->accepted = status == INTEROP_OK || status == INTEROP_ERROR_CALLBACK;
  if (status == INTEROP_ERROR_CALLBACK) fail_express(queue, command);
  express_end(queue, sequence);
  return status;
}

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
  struct command command;
  command.kind = kind;
  command.arg_count = count;
  command.args = buffers;
  command.callback = *callback;
  command.accepted = command.cloned = false;
  if (kind == COMMAND_HOST_TASK) return submit_planned(queue, &command); /* which always clones it */

  alignas(max_align_t) char small[SMALL_CLOSURE];
  void *large = callback->closure_size > sizeof small ? malloc(callback->closure_size) : NULL;
  if (callback->closure_size > sizeof small && !large) return FAIL_NO_MEMORY();
  if (callback->closure_size)
    command.callback.closure = memcpy(large ? large : small, callback->closure, callback->closure_size);
  const interop_status status = submit_native(queue, &command);
  struct failure *failure = error_set_aside(status);
  if (command.accepted && !command.cloned && command.callback.destroy)
    command.callback.destroy(command.callback.closure);
  if (large) free(large);
  if (this_thread.deferred) thread_run_deferred();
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
