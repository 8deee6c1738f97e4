/* The one way from a checked command to the driver.
 *
 * On a queue that is up to date, each buffer that the queue owns only gets the sequence number, each that is current in
 * its place makes the stream wait for other queues, and the command is issued: no allocation, and one driver call.
 * Anything else goes to the planner. A driver's launch runs through more code than the instruction cache holds, so
 * every line here is a miss, and it is inlined for each kind of command to leave out what that kind doesn't need. */
#ifndef CORE_SUBMIT_SUBMIT_H
#define CORE_SUBMIT_SUBMIT_H

#include "core/memory/follow.h"
#include "core/memory/hazard.h"
#include "core/submit/plan.h"
#include "core/timeline/checkpoint.h"

struct submission {
  struct thread_state *thread;
  interop_queue *queue;
  const interop_queue *stamper; /* the queue, or if it isn't ready for that something that owns nothing */
  uint64_t sequence;
  uint64_t unstamped; /* bit i % 64 is set if args[i] is a buffer that the queue doesn't own */
  bool capturing;
};

/* Takes the queue's lock. Give each buffer to submission_add next, and then call submission_end or _abandon. */
static ALWAYS_INLINE interop_status submission_begin(struct submission *submission, interop_queue *queue,
                                                     enum command_kind kind) {
  struct thread_state *thread = thread_find();
  if (UNLIKELY(thread->frame) && !thread->frame->is_host_task)
    return FAIL(INTEROP_ERROR_INVALID_STATE,
                "a native command's callback may not submit commands; it enqueues with the native queue");
  lock_take(&queue->lock);
  const bool capturing = queue_is_capturing(queue);
  const bool is_ready = !command_traits[kind].is_always_planned && LIKELY(!capturing) &&
                        LIKELY(!atomic_load_explicit(&queue->recording.is_on, memory_order_relaxed)) &&
                        queue_is_up_to_date(queue);
  *submission = (struct submission){
      thread, queue, is_ready ? queue : (const void *)thread, queue_next_sequence(queue), 0, capturing};
  return INTEROP_OK;
}

static ALWAYS_INLINE interop_status submission_add(struct submission *submission, struct command *command,
                                                   enum command_kind kind, const interop_arg *arg,
                                                   interop_buffer *buffer, uint32_t access, interop_arg *bound) {
  struct scope *scope = buffer->scope;
  if (LIKELY(scope_stamp(scope, submission->stamper, access, submission->sequence)))
    return command_bind(command, kind, (size_t)(arg - command->args), buffer, scope->replica, bound);
  submission->unstamped |= UINT64_C(1) << (size_t)(arg - command->args) % 64;
  return INTEROP_OK;
}

/* The uses that were counted stand for a command that did nothing, which other queues can follow at once. */
static ALWAYS_INLINE interop_status submission_abandon(const struct submission *submission, interop_status status) {
  if (submission->stamper == submission->queue) (void)queue_spend_sequence(submission->queue, false);
  return submission_unlock(submission->queue, status);
}

/* Gives each unstamped buffer to buffer_follow, and binds it. `follow` has the use, and gets the outcome. */
interop_status launch_follow(struct command *command, uint64_t unstamped, struct follow *follow);
interop_status command_follow(struct command *command, uint64_t unstamped, struct follow *follow);

/* Runs the command now, puts it in the backlog, or records it. Gives up the queue's lock. */
static ALWAYS_INLINE interop_status submission_end(const struct submission *submission, struct command *command,
                                                   enum command_kind kind) {
  interop_queue *queue = submission->queue;
  const uint64_t sequence = submission->sequence;
  atomic_store_explicit(&queue->has_stamped, true, memory_order_release);
  bool is_met = submission->stamper == queue, wants_checkpoint = false;
  if (LIKELY(is_met)) {
    queue_note_submitted(queue, sequence, command_traits[kind].has_launchers);
    interop_status status = command_note_launcher(queue, command, kind, true);
    if (UNLIKELY(submission->unstamped) && status == INTEROP_OK) {
      struct follow follow = {
          {queue, sequence}, command->args, command->arg_count, .is_transfer = command_traits[kind].has_spans};
      status = (kind == COMMAND_LAUNCH ? launch_follow : command_follow)(command, submission->unstamped, &follow);
      is_met = follow.is_met;
      wants_checkpoint = follow.wants_checkpoint;
    }
    if (LIKELY(status != INTEROP_OK || (is_met && !command_would_block(queue, command, kind)))) {
      bool half_done = false;
      if (LIKELY(status == INTEROP_OK))
        status = issue_command(submission->thread, queue, command, kind, sequence, &half_done);
      status = command_conclude(queue, command, kind, sequence, false, status, &half_done);
      if (UNLIKELY(wants_checkpoint)) (void)queue_checkpoint_ahead(queue);
      return submission_unlock(queue, status);
    }
    queue_note_issued(queue, sequence, false); /* as in submission_abandon */
  }
  return plan_and_submit(queue, command, submission->capturing);
}

/* For a command that was refused for lack of memory: frees what it can without a wait, and tries once more. */
__attribute__((cold)) interop_status command_submit_again(interop_queue *queue, struct command *command);

static ALWAYS_INLINE interop_status submission_end_or_retry(const struct submission *submission,
                                                            struct command *command, enum command_kind kind) {
  const interop_status status = submission_end(submission, command, kind);
  if (LIKELY(status != INTEROP_ERROR_OUT_OF_MEMORY) || command->accepted) return status;
  return command_submit_again(submission->queue, command);
}

/* All the steps, for a command whose arguments are checked. */
interop_status command_submit(interop_queue *queue, struct command *command);

#endif
