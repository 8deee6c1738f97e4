#include "core/submit/recording.h"

#include "core/submit/issue.h"

#include <stdlib.h>

interop_status recording_begin(interop_queue *queue, bool by_buffers) {
  assert(lock_is_held(&queue->lock));
  if (queue_failure(queue)) return failure_raise(queue_failure(queue));
  if (queue->recording.is_on) return FAIL(INTEROP_ERROR_INVALID_STATE, "the queue is already recording");
  if (queue_is_capturing(queue)) return FAIL(INTEROP_ERROR_UNSUPPORTED, "the stream is being captured by its owner");
  queue->recording.is_on = true;
  queue->recording.is_by_buffers = by_buffers;
  return INTEROP_OK;
}

/* Where a region goes depends on what overlaps it in the whole graph, so that is left for the end. */
static interop_status place_use(struct place *place, struct command *command, struct use *use) {
  if (!use->buffer->is_in_region) {
    TRY(uses_place(use, 1, place));
    TRY(use_check_places(use));
    return command_bind_use(command, use);
  }
  if (command->kind == COMMAND_LAUNCH)
    *command_bound(command, COMMAND_LAUNCH, use->position) = (interop_arg){.kind = INTEROP_ARG_BUFFER};
  return INTEROP_OK;
}

/* Refuses what a launch outside a recording would refuse. Only whole buffers and their views have a replica yet. */
static interop_status check_alignment(const struct cluster *cluster, void *unused) {
  (void)unused;
  size_t base = cluster_choose_base(cluster);
  for (const struct use *use = cluster->first; use != cluster->end; use++)
    if (use->replica) base = use->replica->base;
  for (const struct use *use = cluster->first; use != cluster->end; use++)
    TRY(buffer_check_alignment(use->buffer, cluster->place, base));
  return INTEROP_OK;
}

__attribute__((noinline)) interop_status recording_add(interop_queue *queue, struct command *command,
                                                       const struct plan *plan) {
  assert(lock_is_held(&queue->lock));
  if (!command_traits[command->kind].is_recordable)
    return FAIL(
        INTEROP_ERROR_UNSUPPORTED,
        "the queue is recording, and a %s can't be recorded: only launches, copies, fills and native commands can",
        command_traits[command->kind].name);
  FOR_EACH_USE(use, plan) TRY(place_use(queue->stream.place, command, use));
  if (command->kind == COMMAND_LAUNCH)
    TRY(uses_visit_clusters(plan->uses, plan->use_count, queue->stream.place, check_alignment, NULL));
  TRY(issue_check(queue, command));
  return recording_keep(&queue->recording.commands, command, plan);
}

interop_status recording_keep(struct command_list *commands, struct command *command, const struct plan *plan) {
  struct command *clone = command_clone(command, plan);
  if (!clone) return FAIL_NO_MEMORY();
  for (size_t i = 0; i < clone->arg_count; i++)
    if (clone->args[i].kind == INTEROP_ARG_BUFFER) buffer_retain(buffer_of(&clone->args[i]));
  if (clone->kind == COMMAND_LAUNCH) interop_kernel_retain(clone->kernel);
  command_list_append(commands, clone);
  command->accepted = command->cloned = true;
  return INTEROP_OK;
}

struct command_list recording_end(interop_queue *queue) {
  const struct command_list commands = queue->recording.commands;
  queue->recording.is_on = false;
  queue->recording.commands = (struct command_list){0};
  return commands;
}

void recording_discard(struct command_list *commands) {
  for (struct command *command; (command = commands->first);) {
    commands->first = command->next;
    if (command->kind == COMMAND_NATIVE && command->callback.destroy)
      command->callback.destroy(command->callback.closure);
    if (command->kind == COMMAND_LAUNCH) interop_kernel_release(command->kernel);
    for (size_t i = 0; i < command->arg_count; i++)
      if (command->args[i].kind == INTEROP_ARG_BUFFER) object_release(buffer_of(&command->args[i]));
    free(command);
  }
}

static void finish_graph(struct pending_release *release) {
  interop_graph *graph = CONTAINER_OF(release, interop_graph, release);
  interop_context *context = graph->place->context;
  if (graph->native) graph->place->backend->graph_destroy(graph->place, graph->native);
  point_set_destroy(&graph->launchers.queues);
  for (size_t i = 0; i < graph->window_count; i++) object_release(graph->windows[i]);
  recording_discard(&graph->commands);
  free(graph->windows);
  free(graph->uses);
  free(graph->kernels);
  free(graph);
  context_drop(context); /* first, so that a borrowed context is done with when it ends */
  context_leave(context);
}

void graph_drop(interop_graph *graph) {
  static const struct release_steps steps = {.finish = finish_graph};
  if (!count_down(&graph->lifetime.weak)) return;
  graph->release.steps = &steps;
  for (const struct command *command = graph->commands.first; command; command = command->next)
    graph->release.runs_user_code |= command->kind == COMMAND_NATIVE && command->callback.destroy;
  pending_finish_for_releaser(&graph->release);
}
