#include "base/settings.h"
#include "core/api/native.h"
#include "core/submit/branches.h"
#include "core/submit/recording.h"
#include "core/submit/submit.h"
#include "core/timeline/await.h"

#include <stdlib.h>

static interop_status begin_recording(interop_queue *queue, uint32_t flags) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE(!(flags & ~(uint32_t)INTEROP_RECORD_BY_BUFFERS), "flags 0x%x has an unknown flag", flags);
  TRY(require_may_wait());
  return UNDER_LOCK(&queue->lock, recording_begin(queue, flags & INTEROP_RECORD_BY_BUFFERS));
}

interop_status interop_queue_begin_recording(interop_queue *queue) { return PUBLIC_CALL(begin_recording(queue, 0)); }

interop_status interop_queue_begin_recording_with(interop_queue *queue, uint32_t flags) {
  return PUBLIC_CALL(begin_recording(queue, flags));
}

bool interop_queue_is_recording(const interop_queue *queue) { return queue && queue->recording.is_on; }

struct listing {
  interop_queue *queue;
  struct command **commands;
  struct graph_step *steps;
};

static interop_status issue_listed(void *data, size_t number) {
  const struct listing *listing = data;
  const struct graph_step *step = &listing->steps[number];
  bool follows_launch = step->count > 0;
  for (size_t i = 0; i < step->count; i++) {
    const struct command *before = listing->commands[step->after[i]];
    follows_launch &= before->kind == COMMAND_LAUNCH && !before->launch.is_empty;
  }
  return issue_recorded(listing->queue, listing->commands[number], false, follows_launch);
}

/* On the queue's own stream, because that is the one that callbacks' vendor handles are bound to. A thread that began
 * to wait for it before the recording may still be in the driver, which takes no capture of that stream meanwhile. */
static interop_status record_listing(interop_graph *graph, struct listing *listing) {
  interop_queue *queue = listing->queue;
  if (!listing->commands || !listing->steps) return FAIL_NO_MEMORY();
  struct recording recording = {.steps = listing->steps,
                                .issue = issue_listed,
                                .data = listing,
                                .has_branches = queue->recording.is_by_buffers,
                                .has_callbacks = graph->has_callbacks,
                                .may_capture = atomic_load(&queue->timeline.finishers) == 0};
  for (struct command *command = graph->commands.first; command; command = command->next)
    listing->commands[recording.count++] = command;
  TRY(branches_find(listing->commands, recording.count, recording.has_branches, listing->steps));
  return queue_backend(queue)->graph_record(&queue->stream, &recording, &graph->native);
}

static interop_status make_native(interop_queue *queue, interop_graph *graph) {
  assert(lock_is_held(&queue->lock));
  size_t count = 0;
  for (const struct command *command = graph->commands.first; command; command = command->next, count++)
    graph->blocks |= transfer_would_block(queue, command, command->kind);
  if (!queue_backend(queue)->graph_record || !feature_is_enabled(FEATURE_GRAPHS)) return INTEROP_OK;
  struct listing listing = {queue, malloc((count + 1) * sizeof(struct command *)),
                            malloc((count + 1) * sizeof(struct graph_step))};
  const interop_status status = record_listing(graph, &listing);
  free(listing.commands);
  free(listing.steps);
  return status;
}

static bool holds_borrowed(const interop_graph *graph) {
  for (size_t i = 0; i < graph->use_count; i++)
    if (graph->uses[i].storage->adopted) return true;
  for (size_t i = 0; i < graph->kernel_count; i++)
    if (graph->kernels[i]->adopted || kernel_is_borrowed(graph->kernels[i])) return true;
  return graph->is_borrowed || !graph->place->context->owned;
}

static void end_graph(void *object) {
  interop_graph *graph = object;
  HOLD_OFF_CANCELLATION();
  graph->release.released_by = this_thread.serves_queue;
  launchers_close(&graph->launchers);
  /* A flush fails only at exit. */
  if (thread_may_wait() && holds_borrowed(graph) && point_set_flush(&graph->launchers.queues) != INTEROP_OK) return;
  graph_drop(graph);
  pending_collect_some();
}

static interop_graph *new_graph(struct place *place, struct command_list commands) {
  interop_graph *made = malloc(sizeof *made);
  if (!made) return NULL;
  *made = (interop_graph){.lifetime = LIFETIME_ENDING_IN(end_graph),
                          .place = place,
                          .commands = commands,
                          .lock = LOCK_OF_RANK(RANK_GRAPH)};
  launchers_init(&made->launchers);
  context_join(place->context);
  return made;
}

/* What a graph is made from. After a failure all of it goes. Call with no lock held. */
struct parts {
  struct command_list commands;
  interop_graph *made; /* has the commands, unless it is NULL */
  struct use *placed;
  size_t placed_count;
};

static interop_status publish(interop_status status, struct parts *parts, interop_graph **graph) {
  struct failure *failure = error_set_aside(status);
  uses_release_windows(parts->placed, parts->placed_count);
  free(parts->placed);
  thread_run_deferred();
  if (status == INTEROP_OK)
    *graph = parts->made;
  else if (parts->made)
    graph_drop(parts->made);
  else
    recording_discard(&parts->commands);
  error_restore(failure);
  return status;
}

static interop_status end_recording(interop_queue *queue, interop_graph **graph) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(graph);
  TRY(require_may_wait());
  HOLD_OFF_CANCELLATION();
  interop_status status = INTEROP_OK;
  lock_take(&queue->lock);
  while (status == INTEROP_OK && queue->recording.is_on && queue_has_backlog(queue))
    status = queue_sleep(queue, atomic_load(&queue->timeline.submitted), NULL);
  if (status == INTEROP_OK && !queue->recording.is_on)
    status = FAIL(INTEROP_ERROR_INVALID_STATE, "the queue is not recording");
  if (status == INTEROP_OK && queue_failure(queue)) status = failure_raise(queue_failure(queue));
  struct parts parts = {.commands = recording_end(queue)};
  if (status == INTEROP_OK && !(parts.made = new_graph(queue->stream.place, parts.commands))) status = FAIL_NO_MEMORY();
  if (parts.made) {
    /* Callbacks may run, and other queues mustn't wait for that to take a buffer over. */
    atomic_store(&queue->has_stamped, true);
    status = graph_summarize(parts.made, &parts.placed, &parts.placed_count);
    if (status == INTEROP_OK) status = make_native(queue, parts.made);
    atomic_store(&queue->has_stamped, false);
  }
  lock_drop(&queue->lock);
  return publish(status, &parts, graph);
}

interop_status interop_queue_end_recording(interop_queue *queue, interop_graph **graph) {
  return PUBLIC_CALL(end_recording(queue, graph));
}

static interop_status pin_regions(const interop_graph *graph) {
  for (const struct command *command = graph->commands.first; command; command = command->next) {
    FOR_EACH_USE(use, &command->plan) {
      struct window *replaced = NULL;
      TRY(UNDER_LOCK(&use->storage->lock, use_pin_for_graph(use, &replaced)));
      object_release(replaced);
    }
  }
  return INTEROP_OK;
}

static interop_status declare(struct place *place, struct command *command, struct plan *plan, struct parts *parts) {
  if (!plan->uses) return FAIL_NO_MEMORY();
  for (const interop_arg *arg = command->args; arg != command->args + command->arg_count; arg++)
    TRY(command_check_declared(command, COMMAND_USERS_GRAPH, arg));
  TRY(command_list_uses(command, plan->uses, &plan->use_count));
  TRY(recording_keep(&parts->commands, command, plan));
  if (!(parts->made = new_graph(place, parts->commands))) return FAIL_NO_MEMORY();
  TRY(graph_summarize(parts->made, &parts->placed, &parts->placed_count));
  return pin_regions(parts->made);
}

interop_status graph_adopt(struct place *place, void *native, size_t count, const interop_arg *buffers,
                           interop_ownership ownership, interop_graph **graph) {
  REQUIRE_NOT_NULL(graph);
  TRY(require_declared(count, buffers));
  TRY(require_ownership(ownership));
  TRY(require_may_wait());
  struct command command = {.kind = COMMAND_USERS_GRAPH, .arg_count = count, .args = buffers ? buffers : no_args};
  struct plan plan = {.uses = malloc((count + 1) * sizeof *plan.uses)};
  struct parts parts = {0};
  const interop_status status = declare(place, &command, &plan, &parts);
  free(plan.uses);
  if (status == INTEROP_OK) {
    parts.made->native = native;
    parts.made->adopted = true;
    parts.made->is_borrowed = ownership == INTEROP_BORROW;
  }
  return publish(status, &parts, graph);
}

interop_status graph_lend(interop_graph *graph, interop_backend backend, void **native) {
  REQUIRE_NOT_NULL(graph);
  TRY(require_backend("graph", graph->place->backend->id, backend));
  TRY(place_check(graph->place));
  if (!graph->native)
    return FAIL(INTEROP_ERROR_UNSUPPORTED, "the graph is a list: it was recorded on the legacy stream, with "
                                           "INTEROP_DISABLE=graphs, or beside another thread's sync");
  TRY(pin_regions(graph));
  *native = graph->native;
  return INTEROP_OK;
}

static interop_status replay(interop_queue *queue, interop_graph *graph) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(graph);
  TRY(require_backend("graph", graph->place->backend->id, queue_backend(queue)->id));
  TRY(place_check(graph->place));
  if (!places_share_programs(graph->place, queue->stream.place))
    return FAIL(INTEROP_ERROR_CONTEXT_MISMATCH,
                "graph was recorded or wrapped on another context or device than the queue's");
  if (queue_is_capturing(queue)) TRY(pin_regions(graph));
  const interop_status status =
      command_submit(queue, &(struct command){.kind = COMMAND_REPLAY, .args = no_args, .graph = graph});
  struct failure *failure = error_set_aside(status);
  thread_run_deferred();
  error_restore(failure);
  return status;
}

interop_status interop_queue_replay(interop_queue *queue, interop_graph *graph) {
  return PUBLIC_CALL(replay(queue, graph));
}

bool interop_graph_is_native(const interop_graph *graph) { return graph && graph->native; }

interop_graph *interop_graph_retain(interop_graph *graph) { return object_retain(graph); }

void interop_graph_release(interop_graph *graph) { object_release(graph); }
