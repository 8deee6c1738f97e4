#include "core/memory/follow.h"

#include "base/trace.h"
#include "core/device/stream.h"
#include "core/memory/hazard.h"
#include "core/memory/migration.h"
#include "core/memory/use.h"
#include "core/timeline/checkpoint.h"

/* Whoever else uses such a window overlaps the region, and so ends its ownership first. */
__attribute__((noinline)) static bool region_can_be_owned(const interop_buffer *buffer, const struct place *place,
                                                          const struct replica *replica) {
  const struct scope *region = buffer->scope;
  if ((region->range.start - replica->base) % storage_alignment_in(buffer->storage, place) != 0) return false;
  if (!replica_is_window(replica)) return true;
  for (const struct holding *each = region->holdings; each; each = each->next)
    if (&each->window->replica == replica) return range_equals(replica->range, region->range);
  return false;
}

/* The queue's last use is ordered after all others, in a replica that is current. `is_disturbed` says that this use
 * wrote, or ended an ownership. */
static void offer_ownership(const interop_buffer *buffer, interop_queue *queue, struct replica *replica,
                            const struct extent *extent, bool is_disturbed) {
  struct scope *scope = buffer->scope;
  const struct hazard *hazard = scope->hazard;
  const bool has_changed_queues = scope->last_user != (uint32_t)queue->id && scope->last_user != 0;
  scope->last_user = (uint32_t)queue->id;
  if (has_changed_queues && is_disturbed) {
    scope->uses_until_owned = USES_TO_SETTLE;
  } else if (scope->uses_until_owned > 0) {
    scope->uses_until_owned--;
  }
  if (scope->uses_until_owned > 0 || hazard->eager_checkpoints > 0 || buffer->storage->is_released) return;
  if (buffer->is_in_region && !region_can_be_owned(buffer, queue->stream.place, replica)) return;
  const bool reads_alone = hazard->reads.count == (point_set_find(&hazard->reads, queue) != NULL);
  scope_begin_ownership(scope, queue, replica,
                        hazard->write.queue == queue && reads_alone && extent_is_only_in(extent, replica));
}

static interop_status follow_on_device(void *closure, struct point point, bool is_write) {
  struct follow *follow = closure;
  if (LIKELY(follow->is_met)) TRY(queue_try_follow(follow->use.queue, point, &follow->is_met));
  if (is_write && UNLIKELY(queue_losses(point.queue))) follow->is_met = false;
  return INTEROP_OK;
}

/* NULL unless the buffer has a replica that is ready, and that no other argument has a say in. */
__attribute__((noinline)) static struct replica *find_among_windows(interop_buffer *buffer, struct follow *follow) {
  struct place *place = follow->use.queue->stream.place;
  for (const interop_arg *arg = follow->args; arg != follow->args + follow->arg_count; arg++) {
    const interop_buffer *other = arg->data;
    if (arg->kind == INTEROP_ARG_BUFFER && other->storage == buffer->storage && other->scope != buffer->scope &&
        range_overlaps(other->scope->range, buffer->scope->range))
      return NULL;
  }
  if (!buffer->is_in_region) return storage_find_replica(buffer->storage, place);
  struct use use = use_of_buffer(buffer, INTEROP_READ);
  use.needs_alignment &= !follow->is_transfer;
  struct replica *replica = place_moves_whole(place) ? NULL : use_find_replica(&use, place);
  if (!replica || !replica_is_window(replica)) return replica;
  return !replica->lacks_memory && QUIETLY(point_set_reserve(replica->uses, follow->use.queue)) == INTEROP_OK ? replica
                                                                                                              : NULL;
}

/* Contents that are undefined count as being at home. A write is noted before the command is accepted, so one that
 * would make other copies stale is left to the planner. */
__attribute__((noinline)) static bool can_use(const interop_buffer *buffer, const struct extent *extent,
                                              const struct replica *replica, bool writes) {
  if (extent->written) return !writes && extent_is_held_by(extent, replica);
  return replica == &buffer->storage->home && (!writes || range_equals(extent->node.range, buffer->scope->range));
}

__attribute__((cold, noinline)) static void trace_sharing(interop_buffer *buffer, const struct follow *follow) {
  migration_trace_sharing(&(struct refresh){buffer->storage, follow->replica, footprint_of(buffer->scope->range),
                                            .queue = follow->use.queue->id, .buffer = buffer});
}

static interop_status give_up(struct follow *follow) {
  follow->is_met = false;
  return INTEROP_OK;
}

/* A queue that is among the readers already comes after the last write. */
__attribute__((noinline)) static bool join_as_reader(const interop_buffer *buffer, struct follow *follow) {
  struct scope *scope = buffer->scope;
  interop_queue *queue = follow->use.queue;
  if (buffer->is_in_region || scope->owner == queue || scope->second_reader || !scope->allows[FOR_READING] ||
      scope->allows[FOR_WRITING] || !point_set_find(&scope->hazard->reads, queue) ||
      storage_find_replica(buffer->storage, queue->stream.place) != scope->replica)
    return false;
  scope->second_stamp = follow->use.sequence;
  atomic_store(&scope->second_reader, queue);
  follow->replica = scope->replica;
  return true;
}

static interop_status follow_locked(interop_buffer *buffer, uint32_t access, struct follow *follow) {
  struct storage *storage = buffer->storage;
  struct scope *scope = buffer->scope;
  interop_queue *queue = follow->use.queue;
  const bool writes = access & INTEROP_WRITE;
  const bool was_owned = scope->owner;
  if (UNLIKELY(was_owned) && !writes && join_as_reader(buffer, follow)) return INTEROP_OK;
  if (UNLIKELY(was_owned)) scope_end_ownership(scope, queue);
  struct replica *replica = follow->replica = UNLIKELY(buffer->is_in_region || storage->window_count > 0)
                                                  ? find_among_windows(buffer, follow)
                                                  : storage_find_replica(storage, queue->stream.place);
  struct hazard *hazard = scope->hazard;
  if (UNLIKELY(!hazard || !replica || memory_needs_hand_over(&replica->memory))) return give_up(follow);
  TRY(hazard_visit_conflicts(hazard, queue, writes, follow_on_device, follow, &follow->wants_checkpoint));
  /* Only now is it known where the write before this left the contents, and whether it failed. */
  struct extent *extent = residency_find(storage, scope->range.start);
  if (UNLIKELY(!follow->is_met || extent->poison || extent->node.range.end < scope->range.end)) return give_up(follow);
  if (UNLIKELY(!extent_is_only_in(extent, replica))) {
    if (!can_use(buffer, extent, replica, writes)) return give_up(follow);
    if (UNLIKELY(trace_is_on) && !(access & INTEROP_DISCARD)) trace_sharing(buffer, follow);
    if (writes) extent_note_written(extent, replica);
  }
  if (writes)
    hazard_add_write(hazard, follow->use);
  else
    hazard_add_read(hazard, follow->use);
  if (UNLIKELY(replica_is_window(replica))) point_set_put(replica->uses, follow->use);
  offer_ownership(buffer, queue, replica, extent, writes || was_owned);
  return INTEROP_OK;
}

interop_status buffer_follow(interop_buffer *buffer, uint32_t access, struct follow *follow) {
  struct lock *lock = &buffer->storage->lock;
  return UNDER_LOCK(lock, follow_locked(buffer, access, follow));
}
