#include "base/settings.h"
#include "core/submit/recording.h"
#include "core/submit/submit.h"
#include "core/timeline/await.h"

#include <stdlib.h>

static interop_status begin_recording(interop_queue *queue) {
  REQUIRE_NOT_NULL(queue);
  TRY(require_may_wait());
  return UNDER_LOCK(&queue->lock, recording_begin(queue));
}

interop_status interop_queue_begin_recording(interop_queue *queue) { return PUBLIC_CALL(begin_recording(queue)); }

bool interop_queue_is_recording(const interop_queue *queue) { return queue && queue->recording.is_on; }

struct listing {
  interop_queue *queue;
  const interop_graph *graph;
};

static interop_status issue_listing(void *data) {
  const struct listing *listing = data;
  return issue_list(listing->queue, listing->graph);
}

/* On the queue's own stream, because that is the one that callbacks' vendor handles are bound to. A thread that began
 * to wait for it before the recording may still be in the driver, which takes no capture of that stream meanwhile. */
static interop_status make_native(interop_queue *queue, interop_graph *graph) {
  assert(lock_is_held(&queue->lock));
  const struct backend *backend = queue_backend(queue);
  for (const struct command *command = graph->commands.first; command; command = command->next)
    graph->blocks |= transfer_would_block(queue, command, command->kind);
  if (!backend->graph_record || !feature_is_enabled(FEATURE_GRAPHS) || !graph->commands.first) return INTEROP_OK;
  const struct recording recording = {.issue = issue_listing,
                                      .data = &(struct listing){queue, graph},
                                      .has_callbacks = graph->has_callbacks,
                                      .may_capture = atomic_load(&queue->timeline.finishers) == 0};
  return backend->graph_record(&queue->stream, &recording, &graph->native);
}

static bool holds_borrowed(const interop_graph *graph) {
  for (size_t i = 0; i < graph->use_count; i++)
    if (graph->uses[i].storage->adopted) return true;
  for (size_t i = 0; i < graph->kernel_count; i++)
    if (graph->kernels[i]->adopted || kernel_is_borrowed(graph->kernels[i])) return true;
  return !graph->place->context->owned;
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
  struct command_list commands = recording_end(queue);
  interop_graph *made = status == INTEROP_OK ? malloc(sizeof *made) : NULL;
  if (status == INTEROP_OK && !made) status = FAIL_NO_MEMORY();
  struct use *placed = NULL;
  size_t placed_count = 0;
  if (made) {
    *made = (interop_graph){.lifetime = LIFETIME_ENDING_IN(end_graph),
                            .place = queue->stream.place,
                            .commands = commands,
                            .lock = LOCK_OF_RANK(RANK_GRAPH)};
    launchers_init(&made->launchers);
    context_join(made->place->context);
    /* Callbacks may run, and other queues mustn't wait for that to take a buffer over. */
    atomic_store(&queue->has_stamped, true);
    status = graph_summarize(made, &placed, &placed_count);
    if (status == INTEROP_OK) status = make_native(queue, made);
    atomic_store(&queue->has_stamped, false);
  }
  lock_drop(&queue->lock);

  struct failure *failure = error_set_aside(status);
  uses_release_windows(placed, placed_count);
  free(placed);
  thread_run_deferred();
  if (status == INTEROP_OK)
    *graph = made;
  else if (made)
    graph_drop(made);
  else
    recording_discard(&commands);
  error_restore(failure);
  return status;
}

interop_status interop_queue_end_recording(interop_queue *queue, interop_graph **graph) {
  return PUBLIC_CALL(end_recording(queue, graph));
}

static interop_status replay(interop_queue *queue, interop_graph *graph) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(graph);
  TRY(require_backend("graph", graph->place->backend->id, queue_backend(queue)->id));
  TRY(place_check(graph->place));
  if (!places_share_programs(graph->place, queue->stream.place))
    return FAIL(INTEROP_ERROR_CONTEXT_MISMATCH, "graph was recorded on another context or device than the queue's");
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
