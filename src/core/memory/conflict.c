#include "core/memory/conflict.h"

#include "core/memory/hazard.h"
#include "core/memory/residency.h"

#include <stdlib.h>
#include <string.h>

void conflicts_free(struct conflicts *list) {
  if (list->items != list->few) free(list->items);
}

void conflicts_hold(const struct conflict *conflicts, size_t count) {
  for (size_t i = 0; i < count; i++) queue_hold(conflicts[i].point.queue);
}

void conflicts_drop(const struct conflict *conflicts, size_t count) {
  for (size_t i = 0; i < count; i++) queue_drop(conflicts[i].point.queue);
}

static interop_status add(struct conflicts *list, struct conflict conflict) {
  if (point_is_known_finished(conflict.point)) {
    if (!conflict.is_write || !conflict.point.queue || !queue_losses(conflict.point.queue)) return INTEROP_OK;
    conflict.is_followed = true;
  }
  if (list->count == list->capacity) {
    struct conflict *grown = malloc(2 * list->capacity * sizeof *grown);
    if (!grown) return FAIL_NO_MEMORY();
    memcpy(grown, list->items, list->count * sizeof *grown);
    conflicts_free(list);
    list->items = grown;
    list->capacity *= 2;
  }
  list->items[list->count++] = conflict;
  return INTEROP_OK;
}

struct visit {
  struct conflicts *list;
  struct range range;
  bool has_write;
};

static interop_status add_visited(void *closure, struct point point, bool is_write) {
  struct visit *visit = closure;
  visit->has_write |= is_write;
  return add(visit->list, (struct conflict){point, visit->range, is_write, false});
}

interop_status conflicts_add_for_queue(struct conflicts *list, struct storage *storage, struct range range,
                                       const interop_queue *queue, bool writes, bool *wants_checkpoint) {
  assert(lock_is_held(&storage->lock));
  FOR_EACH_HAZARD(each, storage, range) {
    struct visit visit = {list, each->node.range, false};
    TRY(hazard_visit_conflicts(each, queue, writes, add_visited, &visit, wants_checkpoint));
    /* Having read it before is no proof of a write's success if that read was lost. */
    const bool is_followed = each->write.queue == queue || !queue_losses(queue);
    if (!visit.has_write) TRY(add(list, (struct conflict){point_close(each->write), visit.range, true, is_followed}));
  }
  return INTEROP_OK;
}

/* A marker that is recorded now covers the queue's later commands too, so the next uses get their own. */
static interop_status add_for_host(struct conflicts *list, struct hazard *hazard, struct point use, bool is_write) {
  if (!point_is_known_finished(use) && atomic_load(&use.queue->timeline.issued) > use.sequence + 1)
    hazard->eager_checkpoints = USES_TO_SETTLE;
  return add(list, (struct conflict){use, hazard->node.range, is_write, false});
}

interop_status conflicts_add_for_host(struct conflicts *list, struct storage *storage, struct range range,
                                      bool writes) {
  assert(lock_is_held(&storage->lock));
  FOR_EACH_HAZARD(each, storage, range) {
    hazard_close(each);
    TRY(add_for_host(list, each, each->write, true));
    for (size_t i = 0; writes && i < each->reads.count; i++) TRY(add_for_host(list, each, each->reads.items[i], false));
  }
  return INTEROP_OK;
}

void conflicts_spoil_lost(struct storage *storage, const struct conflict *conflicts, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const struct point write = conflicts[i].point;
    if (!conflicts[i].is_write || !write.queue) continue;
    for (const struct loss *loss = queue_losses(write.queue); loss; loss = loss->next)
      if (loss->first <= write.sequence && write.sequence <= loss->last)
        residency_spoil(storage, conflicts[i].range, loss->failure);
  }
}

struct range conflicts_find_map(struct storage *storage, const struct footprint *bytes, bool writes) {
  assert(lock_is_held(&storage->lock));
  const struct range bounds = footprint_bounds(bytes);
  FOR_EACH_HAZARD(each, storage, bounds) {
    if ((each->maps < 0 || (each->maps > 0 && writes)) && footprint_overlaps(bytes, each->node.range))
      return range_intersect(each->node.range, bounds);
  }
  return (struct range){0, 0};
}
