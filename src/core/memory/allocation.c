#include "core/memory/allocation.h"

#include "core/device/pool.h"
#include "core/memory/hazard.h"
#include "core/memory/placement.h"
#include "core/memory/residency.h"
#include "core/timeline/await.h"

#include <stdlib.h>

/* An empty storage has one byte that is never moved, as its uses are still ordered and can still fail. */
static struct storage *new_storage(interop_queue *queue, const struct memory *memory, size_t start, bool is_defined) {
  struct storage *storage = malloc(sizeof *storage);
  if (!storage) return NULL;
  *storage = (struct storage){.home = {.memory = *memory, .alias_of = &storage->home},
                              .lifetime = LIFETIME_ENDING_IN(NULL),
                              .origin = queue,
                              .access = INTEROP_READ_WRITE,
                              .lock = LOCK_OF_RANK(RANK_STORAGE),
                              .newest_replica = &storage->home,
                              .whole.range = {start, memory->size > start ? memory->size : start + 1},
                              .migrations.landed = PTHREAD_COND_INITIALIZER,
                              .slices_lock = LOCK_OF_RANK(RANK_SLICES)};
  storage->home.place = storage->home.memory.place = queue ? queue->stream.place : NULL;
  hazards_init(storage);
  residency_init(storage, is_defined);
  return storage;
}

static struct storage *take_references(struct storage *storage) {
  queue_hold(storage->origin);
  queue_hold(storage->hazards.first.write.queue);
  storage_add_replica(storage, &storage->home);
  return storage;
}

/* Memory that this queue's unfinished work has freed is good for its later work, so reusing it counts as a write. */
static interop_status allocate_in_order(struct storage *storage) {
  interop_queue *queue = storage->origin;
  struct memory *memory = &storage->home.memory;
  if (this_thread.frame) return memory_obtain(memory);

  lock_take(&queue->lock);
  const bool can_order = !queue_has_backlog(queue) && !queue_is_capturing(queue);
  const bool driver_pools = can_order && queue_backend(queue)->has_pool;
  const interop_status status =
      driver_pools ? queue_backend(queue)->memory_allocate(memory, &queue->stream) : INTEROP_OK;
  const bool reused = can_order && !driver_pools && pool_take(memory, queue->id);
  if (reused || (status == INTEROP_OK && memory->stream_ordered))
    storage->hazards.first.write = (struct point){queue, queue_spend_sequence(queue, true)};
  lock_drop(&queue->lock);
  return driver_pools || reused ? status : memory_obtain(memory);
}

static interop_status allocate_home(struct storage *storage, uint32_t flags) {
  struct memory *memory = &storage->home.memory;
  if (memory->size == 0 || (flags == INTEROP_BUFFER_SHAREABLE && placement_make_shareable(storage))) return INTEROP_OK;
  if (flags == INTEROP_BUFFER_PINNED_HOST) memory->kind = MEMORY_PINNED;
  if (flags == INTEROP_BUFFER_MANAGED) memory->kind = MEMORY_MANAGED;
  return memory->kind == MEMORY_DEVICE ? allocate_in_order(storage) : memory_obtain(memory);
}

/* Freed memory may be held up behind this queue's work, in a pending release, or in a pool. The queue's own trouble,
 * if it has any, is for its next wait to report. */
static void make_room(interop_queue *queue) {
  HOLD_OFF_CANCELLATION();
  if (thread_may_wait() && queue_flush(queue) == INTEROP_OK) {
    lock_take(&queue->lock);
    if (queue_is_capturing(queue))
      lock_drop(&queue->lock);
    else if (queue_unlock_and_finish(queue) != INTEROP_OK)
      queue_fail(queue, failure_from_last_error());
    (void)pending_collect_all(NULL);
  }
  if (process_is_usable()) pending_reclaim_memory(queue->stream.place);
}

interop_status storage_create(interop_queue *queue, size_t size, uint32_t flags, struct storage **storage) {
  struct place *place = queue->stream.place;
  if (flags == INTEROP_BUFFER_POINTER && place->backend->memory_is_handle && !place->device->address_kind)
    return place_refuse_addresses(place);
  struct storage *made = new_storage(queue, &(struct memory){.size = size, .owned = true}, 0, false);
  if (!made) return FAIL_NO_MEMORY();
  made->flags = (uint8_t)flags;
  if (flags == INTEROP_BUFFER_POINTER) made->home.memory = storage_plan_memory(made, place, size);
  interop_status status = allocate_home(made, flags);
  if (status == INTEROP_ERROR_OUT_OF_MEMORY) {
    make_room(queue);
    status = process_is_usable() ? allocate_home(made, flags) : process_refuse();
  }
  TRY_ELSE(status, free(made));
  *storage = take_references(made);
  return INTEROP_OK;
}

interop_status storage_adopt(interop_queue *queue, const struct adoption *adoption, struct storage **storage) {
  struct storage *made = new_storage(queue, &adoption->memory, adoption->offset, !(adoption->access & INTEROP_DISCARD));
  if (!made) return FAIL_NO_MEMORY();
  if (adoption->deleter) TRY_ELSE(storage_add_deleter(made, adoption->deleter, adoption->deleter_data), free(made));
  made->adopted = made->hazards.first.is_written = true;
  made->flags = adoption->flags;
  atomic_init(&made->is_external, adoption->memory.kind == MEMORY_IMPORTED);
  made->mover = adoption->mover;
  made->kept_by_deleter = adoption->deleter != NULL;
  made->access = adoption->access & INTEROP_READ_WRITE;
  made->home.memory.owned = adoption->ownership == INTEROP_TRANSFER;
  if (queue) {
    queue_note_raw_points(queue);
    made->hazards.first.write = point_close((struct point){queue, SEQUENCE_OPEN});
  }
  take_references(made);
  if (queue && !(adoption->access & INTEROP_DISCARD) && !made->is_external)
    scope_begin_ownership(&made->whole, queue, &made->home, true);
  *storage = made;
  return INTEROP_OK;
}
