#include "core/submit/plan.h"

#include "core/memory/hazard.h"
#include "core/memory/migration.h"
#include "core/memory/name.h"
#include "core/submit/backlog.h"
#include "core/submit/capture.h"
#include "core/submit/recording.h"
#include "core/timeline/checkpoint.h"

#include <stdlib.h>
#include <string.h>

/* Noting where a row is costs more than moving it again, and slows each later command on its buffer. */
enum { FEW_USES = 16, MOST_ROWS_TO_TRACK = 64 };

static interop_status list_uses(const struct command *command, struct plan *plan) {
  if (command->kind == COMMAND_REPLAY) {
    plan->use_count = command->graph->use_count;
    memcpy(plan->uses, command->graph->uses, plan->use_count * sizeof *plan->uses);
  } else if (command->kind == COMMAND_ORDER) {
    plan->use_count = 1;
    *plan->uses = (struct use){command->storage,
                               .order = command->storage->whole.range,
                               .bytes = footprint_of((struct range){0, 0}),
                               .access = INTEROP_WRITE,
                               .overwrite = REPLACES_BYTES,
                               .replica = &command->storage->home};
  } else {
    return command_list_uses(command, plan->uses, &plan->use_count);
  }
  return INTEROP_OK;
}

static struct range order_of(const struct use *use) {
  return place_moves_whole(use->replica->place) ? use->replica->range : use->order;
}

static interop_status check_maps(const struct use *use) {
  const struct range mapped = conflicts_find_map(use->storage, &use->bytes, use_writes(use));
  if (range_is_empty(mapped)) return INTEROP_OK;
  const size_t start = use->storage->whole.range.start;
  return FAIL(INTEROP_ERROR_INVALID_STATE, "bytes %zu to %zu of a buffer%s are mapped, so they can't be %s; unmap them",
              mapped.start - start, mapped.end - start - 1, name_in_brackets(use->storage, use->buffer).text,
              use_writes(use) ? "written" : "read");
}

/* Finds or makes the replicas that the command uses. */
static interop_status place_buffers(struct place *place, struct command *command, const struct plan *plan) {
  if (command->kind == COMMAND_ORDER) return INTEROP_OK;
  FOR_EACH_USE(use, plan) TRY(check_maps(use));
  const bool is_placed = command->kind == COMMAND_REPLAY || command_traits[command->kind].hands_over;
  if (!is_placed) TRY(uses_place(plan->uses, plan->use_count, place));
  FOR_EACH_USE(use, plan) {
    TRY(use_check_places(use));
    if (!is_placed) TRY(command_bind_use(command, use));
  }
  return INTEROP_OK;
}

static bool leaves_stale(const interop_queue *queue, const struct use *read) {
  if (!read->pins) return read->bytes.rows * read->bytes.slices > MOST_ROWS_TO_TRACK;
  FOR_EACH_HAZARD(each, read->storage, read->order) {
    if (each->write.queue == queue && each->write.sequence == SEQUENCE_OPEN) return true;
  }
  return false;
}

static interop_status make_room(const interop_queue *queue, const struct use *use) {
  if (replica_is_window(use->replica)) TRY(point_set_reserve(use->replica->uses, queue));
  if (use_writes(use)) return INTEROP_OK;
  FOR_EACH_HAZARD(each, use->storage, order_of(use)) TRY(point_set_reserve(&each->reads, queue));
  return INTEROP_OK;
}

/* Listing comes last. Making room forgets finished uses, and with them queues that a listed conflict doesn't hold. */
static interop_status list_conflicts(const interop_queue *queue, struct plan *plan, struct conflicts *list) {
  FOR_EACH_USE(use, plan) TRY(hazards_prepare(use->storage, order_of(use), queue));
  FOR_EACH_USE(use, plan) TRY(make_room(queue, use));
  FOR_EACH_USE(use, plan) {
    use->leaves_stale = !use_writes(use) && leaves_stale(queue, use);
    use->first_conflict = list->count;
    TRY(conflicts_add_for_queue(list, use->storage, order_of(use), queue, use_writes(use), &plan->wants_checkpoint));
    use->conflict_count = list->count - use->first_conflict;
  }
  plan->conflicts = list->items;
  plan->conflict_count = list->count;
  return INTEROP_OK;
}

static const char *find_memory_obstacle(const struct plan *plan) {
  FOR_EACH_USE(use, plan) {
    if (use->replica->lacks_memory) return "a region's memory on the device";
    if (use_needs_contents(use) ? residency_is_stale(use->storage, &use->bytes, use->replica)
                                : migration_may_overwrite(use->storage, &use->bytes, use->replica))
      return "a migration";
  }
  return NULL;
}

/* Orders the stream after the command's conflicts, or says what only the host can wait for. */
static interop_status find_obstacle(interop_queue *queue, const struct command *command, const struct plan *plan,
                                    bool capturing, const char **obstacle) {
  *obstacle = queue_has_backlog(queue)             ? "earlier commands in the backlog"
              : command->kind == COMMAND_HOST_TASK ? "the queue's thread"
                                                   : NULL;
  if (*obstacle) return INTEROP_OK;
  bool met = true;
  /* A capture can't wait for work from outside it, so that must have finished. */
  for (const struct conflict *on = plan->conflicts; met && on != plan->conflicts + plan->conflict_count; on++)
    if (!on->is_followed) TRY(capturing ? point_poll_once(on->point, &met) : queue_try_follow(queue, on->point, &met));
  if (met && command->kind == COMMAND_DEPEND) TRY(event_try_depend(queue, command->event, capturing, &met));
  *obstacle = met ? find_memory_obstacle(plan) : "unfinished work of another queue";
  if (!*obstacle && !capturing && command_would_block(queue, command, command->kind)) *obstacle = "pageable memory";
  return INTEROP_OK;
}

/* Leaves the command as what later ones come after. It can't fail. */
static void commit(interop_queue *queue, const struct command *command, const struct plan *plan, bool capturing) {
  queue_note_submitted(queue, plan->sequence, command_traits[command->kind].has_launchers);
  /* Raw and captured work runs later than the command that stands for it. */
  const bool is_raw = capturing || command->kind == COMMAND_GET_NATIVE;
  if (is_raw) queue_note_raw_points(queue);
  const struct point point = {queue, is_raw ? SEQUENCE_OPEN : plan->sequence};
  FOR_EACH_USE(use, plan) {
    if (!command->cloned)
      conflicts_spoil_lost(use->storage, plan->conflicts + use->first_conflict, use->conflict_count);
    if (replica_is_window(use->replica)) point_set_put(use->replica->uses, point);
  }
  /* Reads first, as a write takes their place. */
  for (size_t writes = 0; writes < 2; writes++) {
    FOR_EACH_USE(use, plan) {
      if (use_writes(use) != writes) continue;
      const struct range order = order_of(use);
      FOR_EACH_HAZARD(each, use->storage, order)(writes ? hazard_add_write : hazard_add_read)(each, point);
    }
  }
  FOR_EACH_USE(use, plan) {
    hazards_conclude(use->storage, order_of(use), use->buffer ? buffer_live_scope(use->buffer) : NULL);
  }
}

/* Needs the storages' locks. Unless the command is cloned or refused, it is then the caller's to issue. */
static interop_status make_plan(interop_queue *queue, struct command *command, struct plan *plan,
                                struct conflicts *conflicts, bool capturing) {
  if (queue->recording.is_on && command->kind != COMMAND_ORDER) return recording_add(queue, command, plan);
  if (capturing && command_traits[command->kind].hands_over)
    return FAIL(INTEROP_ERROR_UNSUPPORTED, "the stream is being captured, and a %s can't be part of a graph",
                command_traits[command->kind].name);
  TRY(place_buffers(queue->stream.place, command, plan));
  TRY(command_note_launcher(queue, command, command->kind, false));
  TRY(list_conflicts(queue, plan, conflicts));
  const char *obstacle;
  TRY(find_obstacle(queue, command, plan, capturing, &obstacle));
  if (capturing && obstacle)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, queue_backend(queue)->id, 0,
                       "the stream is being captured, and this %s would have to wait for %s",
                       command_traits[command->kind].name, obstacle);
  if (capturing && command->kind != COMMAND_ORDER) TRY(capture_pin_regions(plan));
  if (!obstacle) command_checkpoint_before(queue, command);
  plan->sequence = queue_next_sequence(queue);
  if (capturing) TRY(capture_hold_resources(queue, command, plan));
  if (obstacle) TRY(backlog_add(queue, command, plan));
  commit(queue, command, plan, capturing);
  return INTEROP_OK;
}

/* With no storage locked: another queue that comes to one meanwhile finds a point that isn't issued yet. */
static interop_status run_now(interop_queue *queue, struct command *command, const struct plan *plan, bool capturing) {
  struct failure *inherited = issue_find_poison(command, plan);
  if (inherited) issue_fail(queue, command, inherited);
  bool half_done = false;
  interop_status status = inherited ? INTEROP_OK : issue_planned(thread_find(), queue, command, plan, &half_done);
  status = command_conclude(queue, command, command->kind, plan->sequence, capturing, status, &half_done);
  if (plan->wants_checkpoint && !capturing && command->kind != COMMAND_GET_NATIVE) (void)queue_checkpoint_ahead(queue);
  return status;
}

static bool starts_storage(const struct plan *plan, const struct use *use) {
  return use == plan->uses || use[-1].storage != use->storage;
}

static interop_status plan_and_run(interop_queue *queue, struct command *command, struct plan *plan, bool capturing) {
  if (queue_failure(queue) && !command_traits[command->kind].ignores_failure)
    return failure_raise(queue_failure(queue));
  if (command->kind == COMMAND_ORDER && queue_is_released(queue)) return INTEROP_ERROR_INVALID_STATE;
  if (command->kind == COMMAND_LAUNCH) command->launch.is_uncaptured = !capturing;
  TRY(list_uses(command, plan));
  struct conflicts conflicts;
  conflicts_init(&conflicts);
  FOR_EACH_USE(use, plan) {
    if (starts_storage(plan, use)) lock_take(&use->storage->lock);
  }
  const interop_status status = make_plan(queue, command, plan, &conflicts, capturing);
  FOR_EACH_USE(use, plan) {
    if (starts_storage(plan, use)) lock_drop(&use->storage->lock);
  }
  conflicts_free(&conflicts);
  plan->conflicts = NULL;
  return status == INTEROP_OK && !command->cloned ? run_now(queue, command, plan, capturing) : status;
}

interop_status plan_and_submit(interop_queue *queue, struct command *command, bool capturing) {
  assert(lock_is_held(&queue->lock));
  struct use few_uses[FEW_USES];
  const size_t most_uses = command->kind == COMMAND_REPLAY ? command->graph->use_count : command->arg_count;
  struct plan plan = {.uses = most_uses > FEW_USES ? malloc(most_uses * sizeof *plan.uses) : few_uses};
  if (!plan.uses) return submission_unlock(queue, FAIL_NO_MEMORY());
  const interop_status status = submission_unlock(queue, plan_and_run(queue, command, &plan, capturing));
  uses_release_windows(plan.uses, plan.use_count);
  if (plan.uses != few_uses) free(plan.uses);
  return status;
}
