/* Hands commands to the driver. The caller has the right to use the stream: its queue's lock, or `thread_has_stream`.
 * `kind` is the command's; where it is a constant, the compiler keeps only that kind's code. */
#ifndef CORE_SUBMIT_ISSUE_H
#define CORE_SUBMIT_ISSUE_H

#include "base/trace.h"
#include "core/device/staging.h"
#include "core/device/stream.h"
#include "core/resource/semaphore.h"
#include "core/submit/graph.h"
#include "core/timeline/checkpoint.h"

/* For a callback that has failed or set a message. Frees that, and gives `fenced` if the result is 0. */
__attribute__((cold)) interop_status issue_conclude_callback(const struct frame *frame, int result,
                                                             interop_status fenced);

/* Runs a callback with its queue's context current. */
static ALWAYS_INLINE interop_status issue_callback(struct thread_state *thread, const interop_callback *callback,
                                                   struct frame *frame, bool *has_run) {
  interop_queue *queue = frame->queue;
  const struct place *place = queue->stream.place;
  const struct backend *backend = place->backend;
  if (UNLIKELY(backend->stream_fence)) TRY(backend->stream_fence(&queue->stream));
  struct frame *outer = thread->frame;
  thread->frame = queue->callback.frame = frame;
  atomic_store_explicit(&queue->callback.thread, frame->is_host_task ? NULL : __builtin_thread_pointer(),
                        memory_order_relaxed);
  const int result = stream_run(&queue->stream, callback->run, queue, callback->closure);
  atomic_store_explicit(&queue->callback.thread, NULL, memory_order_relaxed);
  thread->frame = outer;
  *has_run = true;
  const interop_status fenced = UNLIKELY(backend->stream_fence) ? backend->stream_fence(&queue->stream) : INTEROP_OK;
  return LIKELY(result == 0 && !frame->message) ? fenced : issue_conclude_callback(frame, result, fenced);
}

/* One of a graph's commands. The other two are as in struct launch. */
interop_status issue_recorded(interop_queue *queue, const struct command *command, bool is_uncaptured,
                              bool follows_launch);
interop_status issue_replay(interop_queue *queue, interop_graph *graph);

/* A write or a read of at least SMALLEST_STAGED_TRANSFER bytes. */
interop_status issue_large_transfer(interop_queue *queue, const struct command *command, bool *half_done);

/* Only the driver calls or the callback. `half_done` is set if a failure may have left some of the work enqueued. */
static ALWAYS_INLINE interop_status issue_body(struct thread_state *thread, interop_queue *queue,
                                               const struct command *command, enum command_kind kind, bool *half_done) {
  struct stream *stream = &queue->stream;
  const struct backend *backend = stream->place->backend;
  const struct span *spans = command->transfer.spans;
  if (command_traits[kind].has_spans && command->transfer.size == 0) return INTEROP_OK;
  if ((kind == COMMAND_WRITE || kind == COMMAND_READ) && UNLIKELY(command->transfer.size >= SMALLEST_STAGED_TRANSFER))
    return issue_large_transfer(queue, command, half_done);
  switch (kind) {
  case COMMAND_LAUNCH:
    return UNLIKELY(command->launch.is_empty) ? INTEROP_OK : backend->launch(stream, &command->launch);
  case COMMAND_COPY: return backend->copy(stream, spans[0], spans[1], command->transfer.size);
  case COMMAND_COPY_BOX: return stream_copy_box(stream, spans[0], spans[1], command->transfer.box, half_done);
  case COMMAND_WRITE: return backend->write(stream, spans[0], command->transfer.host, command->transfer.size);
  case COMMAND_READ: return backend->read(stream, (void *)command->transfer.host, spans[0], command->transfer.size);
  case COMMAND_FILL:
    return backend->fill(stream, spans[0], command->transfer.size, command->transfer.host,
                         command->transfer.pattern_size, half_done);
  case COMMAND_NATIVE:
  case COMMAND_HOST_TASK: {
    const interop_arg *args = command->args;
    struct frame frame = {queue, args, args + command->arg_count, args, command->replicas, kind == COMMAND_HOST_TASK,
                          NULL};
    return issue_callback(thread, &command->callback, &frame, half_done);
  }
  case COMMAND_REPLAY: *half_done = true; return issue_replay(queue, command->graph);
  case COMMAND_GET_NATIVE: return backend->stream_fence ? backend->stream_fence(stream) : INTEROP_OK;
  case COMMAND_SIGNAL:
  case COMMAND_AWAIT_SIGNAL:
    if (!command->hand_over.semaphore) break;
    *half_done = true; /* what follows must not run as if the other side had been waited for or told */
    return backend->semaphore_enqueue(stream, &command->hand_over.semaphore->import, command->hand_over.value,
                                      kind == COMMAND_SIGNAL);
  case COMMAND_USERS_GRAPH:
  case COMMAND_DEPEND:
  case COMMAND_RECORD_EVENT:
  case COMMAND_ORDER: break;
  }
  return INTEROP_OK;
}

__attribute__((cold)) void issue_trace(const interop_queue *queue, const struct command *command, uint64_t sequence,
                                       uint64_t start);

static ALWAYS_INLINE interop_status issue_command(struct thread_state *thread, interop_queue *queue,
                                                  const struct command *command, enum command_kind kind,
                                                  uint64_t sequence, bool *half_done) {
  const uint64_t start = UNLIKELY(trace_is_on) ? clock_now() : 0;
  const interop_status status = issue_body(thread, queue, command, kind, half_done);
  if (UNLIKELY(start)) issue_trace(queue, command, sequence, start);
  return status;
}

/* With what a plan adds: shared memory changes hands, and the written replicas become the current ones. */
interop_status issue_planned(struct thread_state *thread, interop_queue *queue, const struct command *command,
                             const struct plan *plan, bool *half_done);

/* A semaphore may not be signalled until another queue has followed the work before the wait, so that work gets its
 * marker now. Needs the queue's lock. */
static inline void command_checkpoint_before(interop_queue *queue, const struct command *command) {
  if (command->kind != COMMAND_AWAIT_SIGNAL || !command->hand_over.semaphore) return;
  (void)queue_cover(queue);
  (void)queue_checkpoint_ahead(queue);
}

/* Refuses a launch now that would be refused when it leaves a backlog or a recording. */
interop_status issue_check(const interop_queue *queue, const struct command *command);

/* The failure that the command inherits from a buffer that it reads or an event that it waits for, or NULL. The
 * caller releases it. */
struct failure *issue_find_poison(const struct command *command, const struct plan *plan);

/* Fails the queue, and the buffers that the command was to write. Takes over the reference. */
__attribute__((cold)) void issue_fail(interop_queue *queue, const struct command *command, struct failure *failure);

#endif
