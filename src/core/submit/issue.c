#include "core/submit/issue.h"

#include "core/memory/migration.h"
#include "core/memory/name.h"
#include "core/submit/stand_in.h"
#include "core/timeline/event.h"

#include <stdlib.h>
#include <string.h>

interop_status issue_check(const interop_queue *queue, const struct command *command) {
  const struct place *place = queue->stream.place;
  if (command->kind != COMMAND_LAUNCH || command->launch.is_empty || !place->backend->launch_check) return INTEROP_OK;
  return place->backend->launch_check(place, &command->launch);
}

interop_status issue_recorded(interop_queue *queue, const struct command *command, bool is_uncaptured,
                              bool follows_launch) {
  struct command own = *command; /* other threads may be replaying it too */
  if (own.kind == COMMAND_LAUNCH) {
    own.launch.is_uncaptured = is_uncaptured;
    own.launch.follows_launch = follows_launch;
  }
  bool half_done = false;
  TRY(stand_ins_copy(queue, command, STAND_IN_LOAD));
  TRY(issue_body(thread_find(), queue, &own, own.kind, &half_done));
  return stand_ins_copy(queue, command, STAND_IN_STORE);
}

interop_status issue_replay(interop_queue *queue, interop_graph *graph) {
  const struct backend *backend = queue_backend(queue);
  const bool capturing = queue_is_capturing(queue);
  if (graph->native && (!capturing || graph->adopted))
    return UNDER_LOCK(&graph->lock, (capturing ? backend->graph_add_to_capture : backend->graph_launch)(&queue->stream,
                                                                                                        graph->native));
  for (const struct command *command = graph->commands.first; command; command = command->next)
    TRY(issue_recorded(queue, command, !capturing, false));
  return INTEROP_OK;
}

/* The driver would block for pageable memory too, after the stream's earlier work, which may be what fills that. */
interop_status issue_large_transfer(interop_queue *queue, const struct command *command, bool *half_done) {
  struct stream *stream = &queue->stream;
  const struct host_transfer transfer = {stream->place, command->transfer.spans[0], (void *)command->transfer.host,
                                         command->transfer.size, command->kind == COMMAND_WRITE};
  const size_t threads = queue_is_capturing(queue) ? 0 : staging_count_threads(&transfer);
  if (threads == 0)
    return transfer.is_write ? queue_backend(queue)->write(stream, transfer.span, transfer.host, transfer.size)
                             : queue_backend(queue)->read(stream, transfer.host, transfer.span, transfer.size);
  struct channel *channel;
  TRY(stream_end_transfer(stream, INTEROP_OK));
  TRY(channel_take(stream->place, NULL, &channel));
  *half_done = true;
  return lock_drop_after(&channel->lock, staging_transfer(channel, &transfer, threads));
}

void issue_trace(const interop_queue *queue, const struct command *command, uint64_t sequence, uint64_t start) {
  char names[TRACE_MAX_NAMES], *end = names;
  for (const interop_arg *arg = command->args; arg != command->args + command->arg_count; arg++) {
    if (arg->kind != INTEROP_ARG_BUFFER) continue;
    const struct name name = name_of_buffer(buffer_of(arg)->storage, buffer_of(arg));
    if (*name.text && strlen(name.text) + 2 <= (size_t)(names + sizeof names - end)) end = stpcpy(end, name.text) + 1;
  }
  *end = 0;
  trace_command(queue->id, sequence, command_traits[command->kind].name,
                command->kind == COMMAND_LAUNCH ? command->kernel->function.name : NULL, names, start);
}

static interop_status hand_over(struct stream *stream, const struct plan *plan, bool acquire) {
  const struct replica *last = NULL;
  for (const struct use *use = plan->uses; use != plan->uses + plan->use_count; use++) {
    if (use->replica == last || use->is_on_host || replica_is_window(use->replica)) continue;
    last = use->replica;
    TRY(stream_hand_over(stream, &last->memory, acquire));
  }
  return INTEROP_OK;
}

__attribute__((cold)) static void trace_sharing(const interop_queue *queue, const struct plan *plan) {
  for (const struct use *use = plan->uses; use != plan->uses + plan->use_count; use++) {
    if (!use_needs_contents(use) || use->is_on_host || (use != plan->uses && use[-1].replica == use->replica)) continue;
    lock_take(&use->storage->lock);
    migration_trace_sharing(
        &(struct refresh){use->storage, use->replica, use->bytes, .queue = queue->id, .buffer = use->buffer});
    lock_drop(&use->storage->lock);
  }
}

static interop_status note_writes(const struct plan *plan) {
  for (const struct use *use = plan->uses; use != plan->uses + plan->use_count; use++)
    if (use_writes(use))
      TRY(UNDER_LOCK(&use->storage->lock,
                     residency_note_written(use->storage, &use->bytes, use->replica, use->overwrite)));
  return INTEROP_OK;
}

interop_status issue_planned(struct thread_state *thread, interop_queue *queue, const struct command *command,
                             const struct plan *plan, bool *half_done) {
  if (command->kind == COMMAND_ORDER) return INTEROP_OK;
  if (trace_is_on) trace_sharing(queue, plan);
  const bool may_import = queue->stream.place->device->imports_memory && !command_traits[command->kind].hands_over;
  if (may_import) TRY(hand_over(&queue->stream, plan, true));
  interop_status status = issue_command(thread, queue, command, command->kind, plan->sequence, half_done);
  if (status == INTEROP_ERROR_CALLBACK) (void)QUIETLY(note_writes(plan));
  if (status == INTEROP_OK && (status = note_writes(plan)) != INTEROP_OK) *half_done = true;
  /* Raw work comes after its command, so that one keeps the memory. Without this the other driver may see old data. */
  if (!may_import || command->kind == COMMAND_GET_NATIVE) return status;
  if (status != INTEROP_OK) (void)QUIETLY(hand_over(&queue->stream, plan, false));
  if (status == INTEROP_OK && (status = hand_over(&queue->stream, plan, false)) != INTEROP_OK) *half_done = true;
  return status;
}

struct failure *issue_find_poison(const struct command *command, const struct plan *plan) {
  struct failure *poison = command->kind == COMMAND_DEPEND ? failure_retain(command->event->failure) : NULL;
  for (const struct use *use = plan->uses; !poison && use != plan->uses + plan->use_count; use++) {
    if (!(use->access & INTEROP_READ)) continue;
    lock_take(&use->storage->lock);
    poison = use_find_poison(use);
    lock_drop(&use->storage->lock);
  }
  return poison;
}

static void spoil(struct storage *storage, struct range range, struct failure *failure) {
  lock_take(&storage->lock);
  residency_spoil(storage, range, failure);
  lock_drop(&storage->lock);
}

void issue_fail(interop_queue *queue, const struct command *command, struct failure *failure) {
  for (const interop_arg *arg = command->args; arg != command->args + command->arg_count; arg++)
    if (arg->access & INTEROP_WRITE) spoil(buffer_of(arg)->storage, buffer_of(arg)->scope->range, failure);
  for (size_t i = 0; command->kind == COMMAND_REPLAY && i < command->graph->use_count; i++)
    if (use_writes(&command->graph->uses[i]))
      spoil(command->graph->uses[i].storage, command->graph->uses[i].order, failure);
  queue_fail(queue, failure);
}

interop_status issue_conclude_callback(const struct frame *frame, int result, interop_status fenced) {
  const struct place *place = frame->queue->stream.place;
  interop_status status = result == 0 ? fenced : place_check(place);
  if (result != 0 && status == INTEROP_OK)
    status = FAIL_NATIVE(INTEROP_ERROR_CALLBACK, place->backend->id, result, "the callback of a %s returned %d%s%s",
                         frame->is_host_task ? "host task" : "native command", result, frame->message ? ": " : "",
                         frame->message ? frame->message : "");
  free(frame->message);
  return status;
}
