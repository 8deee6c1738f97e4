/* Works out, from a command's buffers, what it must come after, and whether it can go to the driver now. All of these
 * need the queue's lock, and the first two give it up. */
#ifndef CORE_SUBMIT_PLAN_H
#define CORE_SUBMIT_PLAN_H

#include "core/submit/issue.h"
#include "core/timeline/event.h"

static ALWAYS_INLINE interop_status submission_unlock(interop_queue *queue, interop_status status) {
  atomic_store_explicit(&queue->has_stamped, false, memory_order_release);
  lock_drop(&queue->lock);
  return status;
}

interop_status plan_and_submit(interop_queue *queue, struct command *command, bool capturing);

/* The steps that a command takes with or without a plan. */

static ALWAYS_INLINE bool transfer_would_block(const interop_queue *queue, const struct command *command,
                                               enum command_kind kind) {
  if (!command_traits[kind].is_transfer || !queue_backend(queue)->transfer_blocks || command->transfer.size == 0)
    return false;
  const struct span *spans = command->transfer.spans;
  const struct transfer transfer = {kind == COMMAND_READ ? NULL : spans[0].memory,
                                    kind == COMMAND_WRITE ? NULL : spans[kind != COMMAND_READ].memory,
                                    command->transfer.host, command->transfer.size};
  return queue_backend(queue)->transfer_blocks(&queue->stream, &transfer);
}

static ALWAYS_INLINE bool command_would_block(const interop_queue *queue, const struct command *command,
                                              enum command_kind kind) {
  /* A user who keeps the stream counts on raw calls coming after this, and that matters more than returning at once. */
  if ((!command_traits[kind].is_transfer && kind != COMMAND_REPLAY) ||
      atomic_load_explicit(&queue->user_has_stream, memory_order_relaxed))
    return false;
  return kind == COMMAND_REPLAY ? command->graph->blocks : transfer_would_block(queue, command, kind);
}

static ALWAYS_INLINE interop_status command_note_launcher(interop_queue *queue, const struct command *command,
                                                          enum command_kind kind, bool is_direct) {
  if (kind == COMMAND_LAUNCH) return launchers_add(&command->kernel->launchers, queue, is_direct);
  if (command_traits[kind].hands_over && command->hand_over.semaphore)
    return launchers_add(&command->hand_over.semaphore->launchers, queue, false);
  if (kind != COMMAND_REPLAY) return INTEROP_OK;
  for (size_t i = 0; i < command->graph->kernel_count; i++)
    TRY(launchers_add(&command->graph->kernels[i]->launchers, queue, false));
  return launchers_add(&command->graph->launchers, queue, false);
}

/* Tells other queues that the command is issued. One that failed and did nothing is merely refused: its buffers' uses
 * stay counted, which only orders later commands after those that it followed. */
static ALWAYS_INLINE interop_status command_conclude(interop_queue *queue, struct command *command,
                                                     enum command_kind kind, uint64_t sequence, bool captured,
                                                     interop_status status, const bool *half_done) {
  command->accepted = true;
  if (UNLIKELY(status != INTEROP_OK) && (command->accepted = *half_done))
    issue_fail(queue, command, failure_from_last_error());
  queue_note_issued(queue, sequence, !captured);
  if (kind != COMMAND_RECORD_EVENT) return status;
  command->event->point.sequence = sequence;
  return event_issue(command->event, captured);
}

#endif
