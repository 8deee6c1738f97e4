/* Which earlier uses of a storage's bytes a new one must come after.
 *
 * A queue owns a scope while its replica is current and nothing of another queue stands in the way. Then a use needs no
 * planning and no lock but the queue's: it only stamps its sequence number. Anybody else takes the storage's lock, and
 * ends the ownership first. Two queues that only read, as with an input of double buffering, can both stamp. */
#ifndef CORE_MEMORY_HAZARD_H
#define CORE_MEMORY_HAZARD_H

#include "core/memory/storage.h"

/* A scope that has just changed queues may well do so again. For this many uses it has no owner, as taking it away
 * costs more than planning does, and each use gets its marker at once, as a late one covers all that was issued since.
 */
enum { USES_TO_SETTLE = 64 };

/* Counts a use if the queue owns the scope. Needs the queue's lock, whose holder must set the queue's `has_stamped`
 * before it does anything that could take long. */
static inline bool scope_stamp(struct scope *scope, const interop_queue *queue, uint32_t access, uint64_t sequence) {
  const size_t purpose = access & INTEROP_WRITE;
  const interop_queue *allowed = atomic_load(&scope->allows[purpose]);
  if (LIKELY(allowed == queue))
    scope->stamps[purpose] = sequence;
  else if (allowed && atomic_load(&scope->second_reader) == queue) /* so this is a read */
    scope->second_stamp = sequence;
  else
    return false;
  return true;
}

/* For a new storage, whose scope is set. */
void hazards_init(struct storage *storage);

/* Takes the storage's lock, and brings all its hazards up to date. */
void hazards_lock_all(struct storage *storage);

/* The rest need the storage's lock. `locked` is the queue whose lock the caller has, or NULL. */

static inline struct hazard *hazard_within(struct range_node *node, struct range range) {
  return node && range_overlaps(node->range, range) ? CONTAINER_OF(node, struct hazard, node) : NULL;
}
#define FOR_EACH_HAZARD(each, storage, bytes)                                                                          \
  for (struct hazard * (each) = hazard_within(range_map_find(&(storage)->hazards.map, (bytes).start), bytes); (each);  \
       (each) = hazard_within((each)->node.next, bytes))
#define FOR_EVERY_HAZARD(each, storage)                                                                                \
  for (struct hazard * (each) = &(storage)->hazards.first; (each);                                                     \
       (each) = (each)->node.next ? CONTAINER_OF((each)->node.next, struct hazard, node) : NULL)

static inline void scope_begin_ownership(struct scope *scope, interop_queue *queue, struct replica *replica,
                                         bool may_write) {
  scope->owner = queue;
  scope->last_user = (uint32_t)queue->id;
  scope->replica = replica;
  atomic_store_explicit(&scope->allows[FOR_READING], queue, memory_order_release);
  if (may_write) atomic_store_explicit(&scope->allows[FOR_WRITING], queue, memory_order_release);
}

void scope_end_ownership(struct scope *scope, const interop_queue *locked);
/* Ends its ownership, if it has an owner, and makes it go through the planner. */
void scope_detach(struct scope *scope, const interop_queue *locked);

/* Brings the hazards of these bytes up to date, and splits those that reach past them. */
interop_status hazards_prepare(struct storage *storage, struct range range, const interop_queue *locked);
/* After a use of these bytes: joins the hazards that have become alike. If one is left, the scope can skip the planner
 * from now on. `scope` may be NULL. */
void hazards_conclude(struct storage *storage, struct range range, struct scope *scope);

/* Calls `visit` with each point of another queue that a new use must follow, and makes room for adding that use. Sets
 * `wants_checkpoint` if other queues are likely to follow it in turn. */
interop_status hazard_visit_conflicts(struct hazard *hazard, const interop_queue *queue, bool writes,
                                      interop_status (*visit)(void *closure, struct point point, bool is_write),
                                      void *closure, bool *wants_checkpoint);
void hazard_add_read(struct hazard *hazard, struct point read);
void hazard_add_write(struct hazard *hazard, struct point write);
/* Ends the raw uses that were still open. */
void hazard_close(struct hazard *hazard);

/* A use for which `is_over` doesn't hold, or no work. Reads come first, and finished ones are forgotten. */
struct point hazards_find_use(struct storage *storage, bool (*is_over)(struct point point));
/* Forgets a use that hazards_find_use gave and that has finished or is lost, with its queue's earlier ones. */
void hazards_forget_use(struct storage *storage, struct point use);
/* The one queue that may still be using the storage, or the origin if none is. NULL if there are several. */
interop_queue *hazards_only_busy_queue(struct storage *storage);
void hazards_destroy(struct storage *storage);

#endif
