#include "core/submit/backlog.h"

#include "core/submit/close.h"
#include "core/submit/issue.h"
#include "core/submit/prepare.h"
#include "core/submit/recording.h"
#include "core/timeline/await.h"
#include "core/timeline/event.h"

#include <stdlib.h>

/* In nanoseconds: long enough for a wait to return and the next step of a loop to be submitted. */
enum { AWAKE_WHEN_IDLE = 100000 };

static interop_status wait_for(interop_queue *queue, const struct command *command, struct point point) {
  assert(point.queue);
  const bool on_host =
      command->kind == COMMAND_HOST_TASK || !place_can_wait_for(queue->stream.place, point.queue->stream.place);
  const uint64_t start = trace_is_on ? clock_now() : 0;
  struct checkpoint checkpoint = {0};
  interop_status status = on_host ? point_wait(point) : point_await_checkpoint(point, &checkpoint);
  if (checkpoint.marker && status == INTEROP_OK) {
    status = UNDER_LOCK(&queue->lock, queue_backend(queue)->stream_wait(&queue->stream, checkpoint.marker));
    marker_release(checkpoint.marker);
  }
  if (trace_is_on) trace_dependency(queue->id, point.queue->id, point.sequence, on_host, start);
  return status;
}

/* A skipped command waits too, because later ones count on it to be ordered after these points. */
static struct failure *wait_for_conflicts(interop_queue *queue, const struct command *command) {
  struct failure *failure = NULL;
  struct point passed = {0};
  FOR_EACH_USE(use, &command->plan) {
    const struct conflict *conflicts = command->plan.conflicts + use->first_conflict;
    for (const struct conflict *on = conflicts; on != conflicts + use->conflict_count && process_is_usable(); on++) {
      if (on->is_followed || (on->point.queue == passed.queue && on->point.sequence <= passed.sequence)) continue;
      if (wait_for(queue, command, on->point) == INTEROP_OK || point_wait(on->point) == INTEROP_OK) {
        passed = on->point;
      } else if (on->is_write && use_needs_contents(use)) {
        /* Twice means a lost device. That spoils what it was writing, and no longer stands in the way of anything. */
        if (!failure) failure = failure_from_last_error();
        lock_take(&use->storage->lock);
        residency_spoil(use->storage, on->range, failure);
        lock_drop(&use->storage->lock);
      }
    }
    if (use->conflict_count == 0) continue;
    lock_take(&use->storage->lock);
    conflicts_spoil_lost(use->storage, conflicts, use->conflict_count);
    lock_drop(&use->storage->lock);
  }
  return failure;
}

static void give_up_stream(interop_queue *queue) {
  lock_take(&queue->lock);
  queue_note_backlog(queue, true, false);
  lock_drop(&queue->lock);
}

struct attempt {
  interop_queue *queue;
  const struct command *command;
  interop_status status;
  bool half_done;
};

static interop_status move_and_issue(struct attempt *attempt) {
  const struct plan *plan = &attempt->command->plan;
  TRY(prepare_contents(attempt->queue, attempt->command));
  /* A region may have failed to come home meanwhile. */
  struct failure *poison = issue_find_poison(attempt->command, plan);
  if (poison) {
    attempt->half_done = true;
    const interop_status status = failure_raise(poison);
    failure_release(poison);
    return status;
  }
  TRY(prepare_overwrites(plan));
  lock_take(&attempt->queue->lock);
  command_checkpoint_before(attempt->queue, attempt->command);
  queue_note_backlog(attempt->queue, true, true);
  lock_drop(&attempt->queue->lock);
  return issue_planned(thread_find(), attempt->queue, attempt->command, plan, &attempt->half_done);
}

/* Gives INTEROP_ERROR_OUT_OF_MEMORY only if another attempt is safe. */
static interop_status make_attempt(void *data) {
  struct attempt *attempt = data;
  attempt->status = move_and_issue(attempt);
  if (attempt->status != INTEROP_ERROR_OUT_OF_MEMORY || attempt->half_done) return INTEROP_OK;
  give_up_stream(attempt->queue);
  return attempt->status;
}

static interop_status get_ready(interop_queue *queue, struct command *command) {
  if (!process_is_usable()) return process_refuse();
  if (command->kind == COMMAND_HOST_TASK) {
    lock_take(&queue->lock);
    TRY(queue_unlock_and_finish(queue));
  }
  return prepare_windows(queue, command);
}

/* The result is the failure that the command met or inherited, if any. */
static struct failure *run(interop_queue *queue, struct command *command, struct failure *failure) {
  struct failure *lost = wait_for_conflicts(queue, command);
  if (failure)
    failure_release(lost);
  else
    failure = lost;
  if (!failure && command->kind == COMMAND_DEPEND && event_depend(queue, command->event) != INTEROP_OK)
    failure = failure_from_last_error();
  if (!failure) failure = issue_find_poison(command, &command->plan);
  struct attempt attempt = {queue, command, failure ? INTEROP_OK : get_ready(queue, command), false};
  prepare_stop_expecting(&command->plan);
  if (failure) return failure;
  if (attempt.status == INTEROP_OK && make_attempt(&attempt) != INTEROP_OK)
    (void)prepare_try_again(queue, &command->plan, make_attempt, &attempt);
  if (attempt.status == INTEROP_OK) return NULL;
  if (interop_last_error()->status != INTEROP_ERROR_CALLBACK) error_name_call(command_traits[command->kind].name);
  return failure_from_last_error();
}

static void take_references(const struct command *command) {
  for (size_t i = 0; i < command->arg_count; i++)
    if (command->args[i].kind == INTEROP_ARG_BUFFER) count_up(&buffer_of(&command->args[i])->lifetime.weak);
  conflicts_hold(command->plan.conflicts, command->plan.conflict_count);
  if (command_traits[command->kind].has_event) count_up(&command->event->lifetime.weak);
  if (command->kind == COMMAND_REPLAY) count_up(&command->graph->lifetime.weak);
}

/* Before the command counts as issued, as a release that waits for that may be the end of a borrowed handle. */
static void drop_references(interop_queue *queue, const struct command *command) {
  const bool has_destroy = command_traits[command->kind].has_callback && command->callback.destroy;
  /* The releases that these make may need a marker of this queue. */
  if (has_destroy || this_thread.deferred || command->kind == COMMAND_REPLAY) give_up_stream(queue);
  if (has_destroy) command->callback.destroy(command->callback.closure);
  thread_run_deferred();
  const struct plan *plan = &command->plan;
  for (size_t i = 0; i < command->arg_count; i++)
    if (command->args[i].kind == INTEROP_ARG_BUFFER) buffer_drop(buffer_of(&command->args[i]));
  conflicts_drop(plan->conflicts, plan->conflict_count);
  if (command->kind == COMMAND_DEPEND) event_drop(command->event);
  if (command->kind == COMMAND_REPLAY) graph_drop(command->graph);
}

/* Needs the lock. The command has stayed first until now, so that others queued up behind it. */
static void publish(interop_queue *queue, struct command *command, bool is_finished) {
  queue->backlog.commands.first = command->next;
  queue_note_publishing(queue);
  queue_note_issued(queue, command->plan.sequence, true);
  pending_note_issued(queue, is_finished);
  if (is_finished) queue_note_finished(queue, command->plan.sequence);
  if (command->kind == COMMAND_RECORD_EVENT) {
    if (event_issue(command->event, false) != INTEROP_OK) queue_fail(queue, failure_retain(command->event->failure));
    event_drop(command->event);
  }
  if (command->plan.wants_checkpoint && !is_finished && command->kind != COMMAND_GET_NATIVE)
    (void)queue_checkpoint_ahead(queue);
  queue_wake_sleepers(queue);
  queue_note_backlog(queue, command->next != NULL, false);
  free(command);
}

/* No later release will be made on this thread, so it stays for the queue's work, to finish those that were. It can't
 * hold on to a borrowed context for that. */
static void close_and_linger(interop_queue *queue, struct activity *closing) {
  const bool lingers = !context_is_borrowed(queue->stream.place->context);
  const struct point work = {lingers ? queue_hold(queue) : NULL, queue->timeline.last_work};
  queue_close(queue);
  pending_end_activity(closing);
  if (point_wait(work) != INTEROP_OK && !process_is_usable()) return;
  queue_drop(work.queue);
  if (process_is_usable()) (void)pending_collect_all(NULL);
}

static void *serve(void *argument) {
  interop_queue *queue = argument;
  struct backlog *backlog = &queue->backlog;
  struct activity closing;
  this_thread.serves_queue = queue->id;
  lock_take(&queue->lock);
  while (process_is_usable() && (backlog->commands.first || !queue_is_released(queue))) {
    struct command *command = backlog->commands.first;
    if (!command) {
      bell_wait(&backlog->grew, &queue->lock, clock_now() + AWAKE_WHEN_IDLE, 0);
      continue;
    }
    struct failure *failure = failure_retain(queue_failure(queue));
    lock_drop(&queue->lock);
    failure = run(queue, command, failure);
    if (!process_is_usable()) return NULL;
    if (failure) issue_fail(queue, command, failure);
    drop_references(queue, command);
    lock_take(&queue->lock);
    /* A wait that covers the last command also covers the queue's attachments. */
    const bool closes = queue_is_released(queue) && !command->next;
    if (closes) pending_begin_activity(&closing);
    publish(queue, command, !failure && command->kind == COMMAND_HOST_TASK);
    if (!closes) continue;
    lock_drop(&queue->lock);
    pthread_detach(pthread_self());
    close_and_linger(queue, &closing);
    return NULL;
  }
  lock_drop(&queue->lock);
  return NULL;
}

__attribute__((noinline)) interop_status backlog_add(interop_queue *queue, struct command *command,
                                                     const struct plan *plan) {
  assert(lock_is_held(&queue->lock));
  TRY(issue_check(queue, command));
  if (!queue->backlog.has_thread) TRY(thread_start(&queue->backlog.thread, "the queue's thread", serve, queue));
  queue->backlog.has_thread = true;
  struct command *clone = command_clone(command, plan);
  if (!clone) return FAIL_NO_MEMORY();
  TRY_ELSE(command->kind == COMMAND_DEPEND ? event_note_dependent(command->event, queue) : INTEROP_OK, free(clone));
  if (command->kind == COMMAND_RECORD_EVENT) event_note_in_backlog(command->event, plan->sequence);
  take_references(clone);
  prepare_expect(queue, &clone->plan);
  if (!queue->backlog.commands.first) {
    queue_note_backlog(queue, true, false);
    bell_ring(&queue->backlog.grew);
  }
  command_list_append(&queue->backlog.commands, clone);
  command->accepted = command->cloned = true;
  return INTEROP_OK;
}

bool backlog_stop(interop_queue *queue) {
  struct backlog *backlog = &queue->backlog;
  /* These are waits that exit can end, as joining the thread is not. */
  if (thread_may_wait() && queue_flush(queue) != INTEROP_OK) return false;
  lock_take(&queue->lock);
  /* Until the backlog is empty, its callbacks can add commands to it, and retain the queue. */
  bool is_last;
  while ((is_last = !count_down_unless_last(&queue->lifetime.strong)) && backlog->commands.first && thread_may_wait())
    if (queue_sleep(queue, atomic_load(&queue->timeline.submitted), NULL) != INTEROP_OK)
      return lock_drop(&queue->lock), false;
  const bool closes = is_last && atomic_fetch_sub(&queue->lifetime.strong, 1) == 1 && !backlog->commands.first;
  const bool joins = closes && backlog->has_thread;
  if (joins) bell_ring(&backlog->grew);
  lock_drop(&queue->lock);
  if (joins) pthread_join(backlog->thread, NULL);
  return closes && process_is_usable();
}
