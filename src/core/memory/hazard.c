#include "core/memory/hazard.h"

#include "core/memory/residency.h"

#include <sched.h>
#include <stdlib.h>

enum { FEW_HAZARDS = 32 };

void hazards_init(struct storage *storage) {
  struct hazard *first = &storage->hazards.first;
  first->node.range = storage->whole.range;
  point_set_init(&first->reads);
  storage->hazards.map = (struct range_map){&first->node, 1};
  first->scope = &storage->whole;
  storage->whole.hazard = first;
}

/* The owner may be stamping right now. That is over once its lock is free or it says so, and its later commands see
 * that they are no longer allowed to. Waiting for the lock itself would mean waiting for a native command. */
static void await_stamps(interop_queue *owner) {
  while (!atomic_load(&owner->has_stamped)) {
    if (lock_try(&owner->lock)) {
      lock_drop(&owner->lock);
      return;
    }
    sched_yield();
  }
}

__attribute__((noinline)) void scope_end_ownership(struct scope *scope, const interop_queue *locked) {
  interop_queue *owner = scope->owner;
  scope_forbid_stamps(scope);
  if (owner != locked) await_stamps(owner);
  const uint64_t read = scope->stamps[FOR_READING], write = scope->stamps[FOR_WRITING];
  if (write) hazard_add_write(scope->hazard, (struct point){owner, write});
  if (read > write) point_set_put(&scope->hazard->reads, (struct point){owner, read});
  if ((read || write) && replica_is_window(scope->replica))
    point_set_put(scope->replica->uses, (struct point){owner, read > write ? read : write});
  scope->stamps[FOR_READING] = scope->stamps[FOR_WRITING] = 0;
  interop_queue *second = atomic_load(&scope->second_reader);
  if (second) {
    if (second != locked) await_stamps(second);
    point_set_put(&scope->hazard->reads, (struct point){second, scope->second_stamp});
    atomic_store(&scope->second_reader, NULL);
  }
  scope->owner = NULL;
}

void scope_detach(struct scope *scope, const interop_queue *locked) {
  if (scope->owner) scope_end_ownership(scope, locked);
  if (scope->hazard) scope->hazard->scope = NULL;
  scope->hazard = NULL;
}

static void end_ownerships(struct storage *storage, struct range range, const interop_queue *locked) {
  assert(lock_is_held(&storage->lock));
  FOR_EACH_HAZARD(each, storage, range) {
    if (each->scope && each->scope->owner) scope_end_ownership(each->scope, locked);
  }
}

void hazards_lock_all(struct storage *storage) {
  lock_take(&storage->lock);
  end_ownerships(storage, storage->whole.range, NULL);
}

static void destroy_hazard(struct storage *storage, struct hazard *hazard) {
  queue_drop(hazard->write.queue);
  point_set_destroy(&hazard->reads);
  if (hazard != &storage->hazards.first) free(hazard);
}

static interop_status split(struct storage *storage, size_t at) {
  struct range_node *node = range_map_find(&storage->hazards.map, at);
  if (!node || node->range.start == at) return INTEROP_OK;
  struct hazard *left = CONTAINER_OF(node, struct hazard, node), *right = malloc(sizeof *right);
  if (!right) return FAIL_NO_MEMORY();
  if (left->scope) scope_detach(left->scope, NULL);
  *right = *left;
  TRY_ELSE(point_set_copy(&right->reads, &left->reads), free(right));
  queue_hold(right->write.queue);
  left->node.range.end = right->node.range.start = at;
  range_map_insert(&storage->hazards.map, &right->node);
  return INTEROP_OK;
}

interop_status hazards_prepare(struct storage *storage, struct range range, const interop_queue *locked) {
  if (range_is_empty(range)) return INTEROP_OK;
  end_ownerships(storage, range, locked);
  TRY(split(storage, range.start));
  return split(storage, range.end);
}

static bool has_unfinished_reads_beyond(const struct hazard *hazard, const struct hazard *other) {
  for (const struct point *read = hazard->reads.items; read != hazard->reads.items + hazard->reads.count; read++) {
    const struct point *same = point_set_find(&other->reads, read->queue);
    if (!point_is_known_finished(*read) && (!same || same->sequence != read->sequence)) return true;
  }
  return false;
}

static bool has_succeeded(struct point write) {
  return !write.queue || (point_is_known_finished(write) && !queue_losses(write.queue));
}

/* A write-back that fails must find the queue that wrote those bytes. */
static bool needs_its_writer(struct storage *storage, const struct hazard *hazard) {
  const struct footprint bytes = footprint_of(hazard->node.range);
  return (storage->adopted || storage->is_external || storage->window_count > 0) &&
         residency_is_stale(storage, &bytes, &storage->home);
}

/* The ends of a map stay apart, for its unmap to find. */
static bool can_join(struct storage *storage, const struct hazard *left, const struct hazard *right) {
  if (left->maps || right->maps || has_unfinished_reads_beyond(left, right) || has_unfinished_reads_beyond(right, left))
    return false;
  if (point_is_same(left->write, right->write)) return true;
  return has_succeeded(left->write) && has_succeeded(right->write) &&
         (left->write.queue == right->write.queue || !needs_its_writer(storage, right));
}

/* With `spares_scopes`, hazards that a live scope uses stay as they are. */
static void join_alike(struct storage *storage, struct range range, bool spares_scopes) {
  FOR_EACH_HAZARD(left, storage, range) {
    for (struct hazard *right; (right = hazard_within(left->node.next, range));) {
      if ((spares_scopes && (left->scope || right->scope)) || !can_join(storage, left, right)) break;
      if (left->scope) scope_detach(left->scope, NULL);
      if (right->scope) scope_detach(right->scope, NULL);
      range_map_remove(&storage->hazards.map, &right->node);
      assert(left->node.next != &right->node);
      left->node.range.end = right->node.range.end;
      left->is_written |= right->is_written;
      left->write_is_over &= right->write_is_over;
      if (right->eager_checkpoints > left->eager_checkpoints) left->eager_checkpoints = right->eager_checkpoints;
      destroy_hazard(storage, right);
    }
  }
}

void hazards_conclude(struct storage *storage, struct range range, struct scope *scope) {
  assert(lock_is_held(&storage->lock));
  struct hazards *hazards = &storage->hazards;
  join_alike(storage, range, false);
  struct hazard *hazard = hazard_within(range_map_find(&hazards->map, range.start), range);
  if (hazard && scope && range_equals(hazard->node.range, scope->range) && !hazard->maps && hazard->scope != scope) {
    if (hazard->scope) scope_detach(hazard->scope, NULL);
    hazard->scope = scope;
    scope->hazard = hazard;
  }
  /* Regions that have come and gone leave their hazards behind. */
  if (hazards->map.count < 2 * hazards->tidy_count + FEW_HAZARDS) return;
  join_alike(storage, storage->whole.range, true);
  hazards->tidy_count = hazards->map.count;
}

/* A read follows the last write, and a write the reads since then too. */
interop_status hazard_visit_conflicts(struct hazard *hazard, const interop_queue *queue, bool writes,
                                      interop_status (*visit)(void *closure, struct point point, bool is_write),
                                      void *closure, bool *wants_checkpoint) {
  /* A read that this queue has made since the write is already ordered after it. */
  if (!point_set_find(&hazard->reads, queue)) {
    if (hazard->write.queue != queue && hazard->write.queue) {
      if (hazard->is_written) hazard->eager_checkpoints = USES_TO_SETTLE; /* and not merely allocated there */
      TRY(visit(closure, point_close(hazard->write), true));
    }
    if (!writes && hazard->reads.count == hazard->reads.capacity) TRY(point_set_reserve(&hazard->reads, queue));
  }
  for (size_t i = 0; writes && i < hazard->reads.count; i++) {
    if (hazard->reads.items[i].queue == queue) continue;
    hazard->eager_checkpoints = USES_TO_SETTLE;
    TRY(visit(closure, point_close(hazard->reads.items[i]), false));
  }
  if (hazard->eager_checkpoints > 0) {
    hazard->eager_checkpoints--;
    *wants_checkpoint = true;
  }
  return INTEROP_OK;
}

void hazard_add_read(struct hazard *hazard, struct point read) {
  /* One raw call may take an output and an input from one buffer, so getting the second handle doesn't end the first's
   * use. Any other use does. */
  struct point *write = &hazard->write;
  if (UNLIKELY(write->sequence == SEQUENCE_OPEN) && (read.sequence != SEQUENCE_OPEN || read.queue != write->queue))
    *write = point_close(*write);
  point_set_put(&hazard->reads, read);
}

void hazard_add_write(struct hazard *hazard, struct point write) {
  interop_queue *before = hazard->write.queue;
  if (before != write.queue) {
    queue_hold(write.queue);
    queue_drop(before);
  }
  hazard->write = write;
  hazard->is_written = true;
  hazard->write_is_over = false;
  point_set_clear(&hazard->reads);
}

void hazard_close(struct hazard *hazard) {
  hazard->write = point_close(hazard->write);
  for (size_t i = 0; i < hazard->reads.count; i++) hazard->reads.items[i] = point_close(hazard->reads.items[i]);
}

static void forget_read(struct hazard *hazard, struct point *read) {
  /* The write came before it, though the write's own queue may have no marker left to show that. So did the read of a
   * command that does both. */
  if (point_is_known_finished(*read)) {
    struct point *same_command = point_set_find(&hazard->reads, hazard->write.queue);
    if (same_command && point_is_same(*same_command, hazard->write)) same_command->sequence = 0;
    hazard->write.sequence = 0;
  }
  queue_drop(read->queue);
  *read = point_set_pop(&hazard->reads);
}

void hazards_forget_use(struct storage *storage, struct point use) {
  assert(lock_is_held(&storage->lock));
  if (!use.queue) return;
  FOR_EVERY_HAZARD(each, storage) {
    struct point *read = point_set_find(&each->reads, use.queue);
    if (read && read->sequence <= use.sequence) forget_read(each, read);
    each->write_is_over |= each->write.queue == use.queue && each->write.sequence <= use.sequence;
  }
}

/* The last use of one queue, so that a wait for it passes that queue's other uses too. */
static void keep_later(struct point *kept, struct point use) {
  if (!kept->queue || (kept->queue == use.queue && kept->sequence < use.sequence)) *kept = use;
}

struct point hazards_find_use(struct storage *storage, bool (*is_over)(struct point point)) {
  assert(lock_is_held(&storage->lock));
  struct point read = {0}, write = {0};
  FOR_EVERY_HAZARD(each, storage) {
    hazard_close(each);
    for (size_t i = each->reads.count; i-- > 0;) {
      struct point *use = &each->reads.items[i];
      if (!point_is_same(*use, each->write) && !is_over(*use))
        keep_later(&read, *use);
      else if (point_is_known_finished(*use)) /* second, as it may finish in between */
        forget_read(each, use);
    }
    if (!each->write_is_over && !is_over(each->write)) keep_later(&write, each->write);
  }
  return read.queue ? read : write;
}

interop_queue *hazards_only_busy_queue(struct storage *storage) {
  assert(lock_is_held(&storage->lock));
  interop_queue *busy = NULL;
  FOR_EVERY_HAZARD(each, storage) {
    for (size_t i = 0; i <= each->reads.count; i++) {
      const struct point use = i < each->reads.count ? each->reads.items[i] : each->write;
      if (point_is_known_finished(use)) continue;
      if (busy && busy != use.queue) return NULL;
      busy = use.queue;
    }
  }
  return busy ? busy : storage->origin;
}

void hazards_destroy(struct storage *storage) {
  for (struct range_node *node = &storage->hazards.first.node, *next; node; node = next) {
    next = node->next;
    destroy_hazard(storage, CONTAINER_OF(node, struct hazard, node));
  }
}
