/* The last release of a storage: adopted memory goes back to its owner, and the rest is freed after its last use.
 *
 * Until a callback in a backlog has returned, it can still submit the buffers that it declared, or retain them. So the
 * uses are always read afresh, under the lock. */
#include "core/api/native.h"
#include "core/device/pool.h"
#include "core/memory/migration.h"
#include "core/memory/name.h"
#include "core/submit/submit.h"
#include "core/timeline/await.h"

#include <stdlib.h>

/* Calls `wait` for each use until `is_over` holds for all that aren't lost with their device. */
static void await_uses(struct storage *storage, bool (*is_over)(struct point), interop_status (*wait)(struct point)) {
  error_mute();
  for (interop_status status = INTEROP_OK; status == INTEROP_OK;) {
    hazards_lock_all(storage);
    const struct point use = hazards_find_use(storage, is_over);
    queue_hold(use.queue);
    lock_drop(&storage->lock);
    if (!use.queue) break;
    if ((status = wait(use)) != INTEROP_OK) status = wait(use);
    if (status != INTEROP_OK && status != INTEROP_ERROR_UNSUPPORTED && process_is_usable()) {
      hazards_lock_all(storage);
      hazards_forget_use(storage, use);
      status = INTEROP_OK;
      lock_drop(&storage->lock);
    }
    queue_drop(use.queue);
  }
  error_unmute();
}

/* Whether somebody can see the home after the release: its owner, or another holder of it. */
static bool home_outlives(const struct storage *storage) {
  return storage->is_external ||
         (storage->adopted && (!storage->home.memory.owned || memory_is_counted(&storage->home.memory)));
}

static bool needs_write_back(struct storage *storage) {
  const struct footprint all = footprint_of(storage->whole.range);
  return home_outlives(storage) && !storage->home_is_closed && residency_is_stale(storage, &all, &storage->home);
}

/* A release has no status to return, so a failure goes to the queues that wrote the contents, unless those were spoiled
 * already. Says whether it did. */
static bool report_write_back(const struct refresh *refresh, interop_status status) {
  const interop_error *error = interop_last_error();
  error_record(status, error->backend, error->native_code,
               "interop_buffer_release: the buffer's newest contents%s couldn't be written back to its memory: %s",
               name_in_brackets(refresh->storage, NULL).text, error->message);
  struct failure *failure = failure_from_last_error();
  hazards_lock_all(refresh->storage);
  migration_close_home(refresh->storage);
  const bool has_lost = migration_fail_writers(refresh, failure);
  lock_drop(&refresh->storage->lock);
  failure_release(failure);
  return has_lost;
}

static interop_status try_write_back(const struct refresh *refresh) {
  struct storage *storage = refresh->storage;
  struct conflicts writes;
  conflicts_init(&writes);
  hazards_lock_all(storage);
  interop_status status = conflicts_add_for_host(&writes, storage, storage->whole.range, false);
  conflicts_spoil_lost(storage, writes.items, writes.count);
  conflicts_hold(writes.items, writes.count);
  lock_drop(&storage->lock);
  if (status == INTEROP_OK) status = migration_refresh(refresh, writes.items, writes.count);
  conflicts_drop(writes.items, writes.count);
  conflicts_free(&writes);
  return status;
}

/* These may be the only newest contents, so it gets a second try. */
static void write_back(struct storage *storage) {
  lock_take(&storage->lock);
  const bool is_needed = needs_write_back(storage);
  lock_drop(&storage->lock);
  if (!is_needed) return;
  const struct refresh refresh = {storage, &storage->home, .bytes = footprint_of(storage->whole.range)};
  struct failure *earlier = failure_from_last_error();
  interop_status status = try_write_back(&refresh);
  if (status != INTEROP_OK) status = try_write_back(&refresh);
  if (status != INTEROP_OK && report_write_back(&refresh, status))
    failure_release(earlier);
  else
    error_restore(earlier);
}

/* Gives adopted memory back, waiting no longer than its owner needs. */
static void hand_back(struct storage *storage, bool is_spread) {
  HOLD_OFF_CANCELLATION();
  const bool must_flush = storage_is_borrowed(storage) || (is_spread && storage->access & INTEROP_WRITE);
  if (must_flush) await_uses(storage, point_is_flushed, point_flush);
  /* Stacked slices of borrowed memory must be gone before its owner makes others. */
  if (!storage->origin || (storage_is_borrowed(storage) && atomic_load(&storage->home.slices.newest)))
    await_uses(storage, point_is_known_finished, point_wait);
  if (must_flush && process_is_usable()) write_back(storage);
  if (!storage->origin || !process_is_usable()) return;

  hazards_lock_all(storage);
  const bool is_ordered = hazards_only_busy_queue(storage) == storage->origin;
  lock_drop(&storage->lock);
  if (is_ordered) return;
  struct command order = {.kind = COMMAND_ORDER, .args = no_args, .storage = storage};
  const interop_status ordered = QUIETLY(command_submit(storage->origin, &order));
  /* A wait stands in for that order, unless nothing can follow now: the queue is gone, or is being captured. */
  const bool can_follow = ordered != INTEROP_ERROR_INVALID_STATE && ordered != INTEROP_ERROR_UNSUPPORTED;
  if (must_flush && ordered == INTEROP_OK) await_uses(storage, point_is_flushed, point_flush);
  if ((must_flush || can_follow) && ordered != INTEROP_OK) await_uses(storage, point_is_known_finished, point_wait);
}

static bool is_reusable(const struct storage *storage, const struct replica *replica) {
  if (!replica->place || (storage->adopted && replica == &storage->home)) return false;
  /* A user may have kept a reference to a counted handle. Imports are too dear to drop for that, so they are asked. */
  return replica->memory.kind == MEMORY_IMPORTED || !memory_is_counted(&replica->memory) ||
         !atomic_load(&replica->handle_given_out);
}

/* `busy` may still be using the memory, and is NULL if nothing is. */
static void free_replica(struct storage *storage, struct replica *replica, bool may_reuse, const interop_queue *busy) {
  if (replica->freed) return;
  replica->freed = true;
  if (!may_reuse || !is_reusable(storage, replica) || !pool_put(&replica->memory, busy ? busy->id : 0))
    memory_dispose(&replica->memory);
}

/* A queue whose lock is taken may be in a native command, which a release doesn't wait for. */
static void free_in_order(interop_queue *queue, struct replica *replica) {
  if (!lock_try(&queue->lock) && !lock_try_briefly(&queue->lock)) return;
  replica->freed = !queue_is_released(queue) && !queue_has_backlog(queue) && !queue_is_capturing(queue);
  if (replica->freed) queue_backend(queue)->memory_free(&replica->memory, &queue->stream);
  lock_drop(&queue->lock);
}

/* Lets go of what needn't wait for the device, if the driver has every use. Returns whether that was all. */
static bool free_early(struct storage *storage) {
  if (atomic_load(&storage->lifetime.strong) > 0 || hazards_find_use(storage, point_is_issued).queue ||
      atomic_load(&storage->home.slices.newest))
    return false;
  struct replica *home = &storage->home;
  interop_queue *busy = hazards_only_busy_queue(storage);
  const bool is_simple = !storage_is_spread(storage) && !atomic_load(&storage->deleters) && !storage->is_external;
  if (storage_is_borrowed(storage) && home->place && !needs_write_back(storage))
    free_replica(storage, home, false, NULL);
  else if (is_simple && memory_is_counted(&home->memory))
    free_replica(storage, home, busy != NULL, busy); /* only one queue's order makes it safe to reuse */
  else if (is_simple && home->memory.stream_ordered && busy)
    free_in_order(busy, home);
  return is_simple && home->freed;
}

static bool next_use(struct pending_release *release, struct point *point) {
  struct storage *storage = CONTAINER_OF(release, struct storage, release);
  hazards_lock_all(storage);
  hazards_forget_use(storage, *point);
  const struct point use = hazards_find_use(storage, point_is_known_finished);
  const bool goes_on = atomic_load(&storage->lifetime.strong) == 0;
  *point = goes_on ? (struct point){queue_hold(use.queue), use.sequence} : (struct point){0};
  storage->is_in_use_again = !goes_on;
  release->runs_user_code = atomic_load(&storage->deleters) != NULL;
  release->writes_back = needs_write_back(storage);
  lock_drop(&storage->lock);
  return goes_on;
}

static void drop_queues(struct storage *storage) {
  hazards_destroy(storage);
  queue_drop(storage->origin);
}

static void free_storage(struct pending_release *release) {
  struct storage *storage = CONTAINER_OF(release, struct storage, release);
  if (release->writes_back) write_back(storage);
  lock_take(&storage->lock);
  migration_close_home(storage);
  lock_drop(&storage->lock);
  slice_stack_trim(&storage->home.slices);
  bool is_retained = storage->is_external || storage->home.slices.import_is_retained; /* and so not to be reused */
  FOR_EACH_REPLICA(each, storage) {
    is_retained |= !is_retained && each->memory.kind == MEMORY_IMPORTED && !each->freed &&
                   atomic_load(&each->handle_given_out) &&
                   each->place->backend->memory_is_retained(each->memory.native);
  }
  /* Imports go before the memory that they map. */
  FOR_EACH_REPLICA(each, storage) {
    if (each->memory.kind == MEMORY_IMPORTED) free_replica(storage, each, !is_retained, NULL);
  }
  FOR_EACH_REPLICA(each, storage) free_replica(storage, each, !is_retained, NULL);
  drop_queues(storage);
  FOR_EACH_REPLICA(each, storage) {
    /* Deleters may still need a context of ours. A borrowed one mustn't depend on how long they take. */
    if (each->claim.context && context_is_borrowed(each->claim.context)) {
      context_drop(each->claim.context);
      each->memory.place = NULL;
    }
    pending_unclaim(&each->claim);
  }
}

static void run_deleters(struct pending_release *release) {
  struct storage *storage = CONTAINER_OF(release, struct storage, release);
  for (struct deleter *deleter = atomic_load(&storage->deleters), *next; deleter; deleter = next) {
    next = deleter->next;
    deleter->run(deleter->data);
    free(deleter);
  }
  storage_drop(storage);
}

/* Whether the driver has every use, in the order of the queue that the memory was wrapped on. */
static bool is_settled(struct storage *storage) {
  return storage->origin && !storage_is_spread(storage) && !atomic_load(&storage->home.slices.newest) &&
         !hazards_find_use(storage, point_is_flushed).queue && hazards_only_busy_queue(storage) == storage->origin;
}

/* Needs the storage's lock, and gives it up. */
static void release_for_the_first_time(struct storage *storage) {
  static const struct release_steps steps = {next_use, free_storage, run_deleters};
  storage->release.steps = &steps;
  storage->is_released = true;
  FOR_EVERY_HAZARD(each, storage) hazard_close(each);
  if (home_outlives(storage) && !is_settled(storage) && thread_may_wait()) {
    const bool is_spread = storage_is_spread(storage);
    lock_drop(&storage->lock);
    hand_back(storage, is_spread);
    if (!process_is_usable()) return;
    hazards_lock_all(storage);
  }
  const bool is_freed = free_early(storage);
  lock_drop(&storage->lock);
  if (is_freed) {
    drop_queues(storage);
  } else {
    FOR_EACH_REPLICA(each, storage) {
      if (each->joined) pending_claim(&each->claim, each->joined, &storage->release);
    }
    count_up(&storage->lifetime.weak);
    pending_submit(&storage->release);
  }
  /* Last, as a context that ends here waits for this release. */
  FOR_EACH_REPLICA(each, storage) {
    if (each->joined) context_leave(each->joined);
  }
  storage_drop(storage);
}

/* A queue that may write has every use, with the driver and in its order. Then nobody else can reach the storage. */
static bool has_only_to_be_dropped(const struct storage *storage) {
  return storage->origin && atomic_load(&storage->whole.allows[FOR_WRITING]) == storage->origin &&
         atomic_load(&storage->lifetime.strong) == 1 && atomic_load(&storage->lifetime.weak) == 1 &&
         storage_is_borrowed(storage) && !storage->is_released && !replica_next(&storage->home) &&
         !atomic_load(&storage->deleters) && !atomic_load(&storage->home.slices.newest);
}

__attribute__((noinline)) static void release_after_uses(struct storage *storage) {
  hazards_lock_all(storage);
  const bool is_last = atomic_fetch_sub(&storage->lifetime.strong, 1) == 1;
  if (is_last && !storage->is_released) {
    release_for_the_first_time(storage);
  } else {
    const bool resumes = is_last && storage->is_in_use_again;
    if (resumes) storage->is_in_use_again = false;
    lock_drop(&storage->lock);
    if (resumes) pending_submit(&storage->release);
  }
}

HOT void storage_end(void *object) {
  struct storage *storage = object;
  if (has_only_to_be_dropped(storage)) {
    interop_context *context = storage->home.joined;
    memory_dispose(&storage->home.memory);
    drop_queues(storage);
    storage_drop(storage);
    context_leave(context);
  } else {
    release_after_uses(storage);
  }
  if (process_is_usable()) pending_collect_some();
}
