/* Gives the host a buffer's contents outside a host task: in a map, or in an exported tensor. */
#include "core/api/native.h"
#include "core/device/link.h"
#include "core/memory/hazard.h"
#include "core/memory/migration.h"
#include "core/memory/name.h"
#include "core/memory/use.h"
#include "core/object/require.h"
#include "core/timeline/await.h"

#include <stdlib.h>

struct mapping {
  struct mapping *next;
  struct replica *replica; /* held, if it is a window; the home if the driver has mapped that */
  void *data;
  bool writes;
};

/* Pinned memory that the host can reach only through the driver. A region can't be had that way, as commands on its
 * neighbours use the same handle. */
static bool is_mapped_by_driver(const interop_buffer *buffer) {
  const struct memory *home = &buffer->storage->home.memory;
  return home->kind == MEMORY_PINNED && !home->host && !buffer->is_in_region && buffer->size > 0 &&
         home->place->backend->memory_map;
}

/* With `access` 0 it unmaps. */
static interop_status call_driver(const interop_buffer *buffer, uint32_t access, void **data) {
  const struct memory *home = &buffer->storage->home.memory;
  const struct backend *backend = home->place->backend;
  struct channel *channel;
  struct stream *stream;
  TRY(channel_take(home->place, NULL, &channel));
  TRY_ELSE(channel_get_stream(channel, home->place, &stream), lock_drop(&channel->lock));
  return lock_drop_after(&channel->lock, access ? backend->memory_map(stream, (struct span){home, buffer->offset},
                                                                      buffer->size, access, data)
                                                : backend->memory_unmap(stream, home, *data));
}

/* `change` is 1 or -1. Commands on mapped bytes must meet the planner, which refuses them. */
static void count_map(const interop_buffer *buffer, bool writes, int32_t change) {
  assert(lock_is_held(&buffer->storage->lock));
  FOR_EACH_HAZARD(each, buffer->storage, buffer->scope->range) {
    if (each->scope) scope_detach(each->scope, NULL);
    each->maps += writes ? -change : change;
  }
}

/* From here on a map keeps new commands out, so `conflicts` are all that it has to wait for. */
static interop_status begin_use(struct use *use, struct conflicts *conflicts) {
  struct storage *storage = use->storage;
  const bool is_map = !use->pins;
  const struct range mapped = conflicts_find_map(storage, &use->bytes, use_writes(use));
  if (!range_is_empty(mapped))
    return FAIL(INTEROP_ERROR_INVALID_STATE,
                "bytes %zu to %zu of the buffer%s are mapped already, and only maps that read may overlap",
                mapped.start - storage->whole.range.start, mapped.end - storage->whole.range.start - 1,
                name_in_brackets(storage, use->buffer).text);
  /* A tensor may outlive a reset of the home's context, which would take pinned memory with it. */
  struct place *near = is_map && !storage->is_released ? storage->home.place : NULL;
  if (is_map && is_mapped_by_driver(use->buffer))
    use->replica = &storage->home;
  else
    TRY(uses_place(use, 1, near && !place_is_lost(near, false) ? near : NULL));
  TRY(use_check_places(use));
  TRY(hazards_prepare(storage, use->order, NULL));
  TRY(conflicts_add_for_host(conflicts, storage, use->order, use_writes(use)));
  conflicts_hold(conflicts->items, conflicts->count);
  object_retain(window_of(use->replica));
  if (is_map) count_map(use->buffer, use_writes(use), 1);
  return INTEROP_OK;
}

static interop_status check_poison(const struct use *use, const struct conflicts *conflicts) {
  conflicts_spoil_lost(use->storage, conflicts->items, conflicts->count);
  struct failure *poison = use_find_poison(use);
  const interop_status status = poison ? failure_raise(poison) : INTEROP_OK;
  failure_release(poison);
  return status;
}

static interop_status fill_window(struct window *window) {
  const interop_status status = window_fill(window);
  if (status != INTEROP_ERROR_OUT_OF_MEMORY) return status;
  pending_reclaim_memory(window->near);
  return window_fill(window);
}

static interop_status bring_to_host(const struct use *use, const struct conflicts *conflicts) {
  struct lock *lock = &use->storage->lock;
  for (size_t i = 0; i < conflicts->count; i++) TRY(point_wait(conflicts->items[i].point));
  TRY(UNDER_LOCK(lock, check_poison(use, conflicts)));
  if (window_of(use->replica)) TRY(fill_window(window_of(use->replica)));
  if (!use_needs_contents(use)) return UNDER_LOCK(lock, migration_take_over(use->storage, &use->bytes, use->replica));
  TRY(migration_refresh(&(struct refresh){use->storage, use->replica, use->bytes, .buffer = use->buffer}, NULL, 0));
  return UNDER_LOCK(lock, check_poison(use, conflicts)); /* a region may have failed to come home meanwhile */
}

static interop_status finish_use(const struct use *use, const struct conflicts *conflicts, void **data) {
  TRY(bring_to_host(use, conflicts));
  if (use_writes(use))
    TRY(UNDER_LOCK(&use->storage->lock,
                   residency_note_written(use->storage, &use->bytes, use->replica, use->overwrite)));
  if (use->replica->place)
    return call_driver(use->buffer, use_needs_contents(use) ? use->access | INTEROP_READ : INTEROP_WRITE, data);
  *data = buffer_host_address(use->buffer, use->replica);
  return INTEROP_OK;
}

static void end_map(const interop_buffer *buffer, struct replica *replica, bool writes) {
  lock_take(&buffer->storage->lock);
  count_map(buffer, writes, -1);
  hazards_conclude(buffer->storage, buffer->scope->range, buffer_live_scope(buffer));
  lock_drop(&buffer->storage->lock);
  object_release(window_of(replica));
}

/* A use that pins its window is a tensor's. Any other is a map, and holds its window if this succeeds. */
static interop_status use_on_host(struct use *use, void **data) {
  HOLD_OFF_CANCELLATION();
  struct conflicts conflicts;
  conflicts_init(&conflicts);
  interop_status status = UNDER_LOCK(&use->storage->lock, begin_use(use, &conflicts));
  if (status == INTEROP_OK) {
    status = finish_use(use, &conflicts, data);
    conflicts_drop(conflicts.items, conflicts.count);
    if (use->pins)
      object_release(window_of(use->replica));
    else if (status != INTEROP_OK)
      end_map(use->buffer, use->replica, use_writes(use));
  }
  conflicts_free(&conflicts);
  uses_release_windows(use, 1);
  return status;
}

static interop_status check_call(const interop_buffer *buffer, uint32_t access) {
  REQUIRE_NOT_NULL(buffer);
  TRY(require_access("access", access, 0));
  REQUIRE(buffer->allows[access], "access is %s, but the buffer%s is %s", access_name(access),
          name_in_brackets(buffer->storage, buffer).text, access_name(buffer->storage->access));
  return require_may_wait();
}

interop_status buffer_lend_host(interop_buffer *buffer, uint32_t access, void **data) {
  TRY(check_call(buffer, access));
  struct use use = use_of_buffer(buffer, (access & INTEROP_WRITE) | INTEROP_READ | INTEROP_ON_HOST);
  use.pins = true;
  return use_on_host(&use, data);
}

static interop_status map(interop_buffer *buffer, uint32_t access, void **data) {
  TRY(check_call(buffer, access));
  REQUIRE_NOT_NULL(data);
  struct mapping *mapping = malloc(sizeof *mapping);
  if (!mapping) return FAIL_NO_MEMORY();
  struct use use = use_of_buffer(buffer, access | INTEROP_ON_HOST);
  void *address = NULL;
  TRY_ELSE(use_on_host(&use, &address), free(mapping));
  buffer_retain(buffer);
  lock_take(&buffer->storage->lock);
  *mapping = (struct mapping){buffer->mappings, use.replica, address, use_writes(&use)};
  buffer->mappings = mapping;
  lock_drop(&buffer->storage->lock);
  *data = address;
  return INTEROP_OK;
}

interop_status interop_buffer_map(interop_buffer *buffer, uint32_t access, void **data) {
  return PUBLIC_CALL(map(buffer, access, data));
}

static interop_status take_mapping(interop_buffer *buffer, const void *data, struct mapping **mapping) {
  if (!buffer->mappings)
    return FAIL(INTEROP_ERROR_INVALID_STATE, "the buffer%s is not mapped",
                name_in_brackets(buffer->storage, buffer).text);
  struct mapping **slot = &buffer->mappings;
  while (*slot && (*slot)->data != data) slot = &(*slot)->next;
  REQUIRE(*slot, "data is %p, which no map of the buffer%s gave", data, name_in_brackets(buffer->storage, buffer).text);
  *mapping = *slot;
  *slot = (*mapping)->next;
  return INTEROP_OK;
}

static interop_status unmap(interop_buffer *buffer, void *data) {
  REQUIRE_NOT_NULL(buffer);
  HOLD_OFF_CANCELLATION();
  struct storage *storage = buffer->storage;
  struct mapping *mapping = NULL;
  TRY(UNDER_LOCK(&storage->lock, take_mapping(buffer, data, &mapping)));
  const interop_status status = mapping->replica->place ? call_driver(buffer, 0, &data) : INTEROP_OK;
  struct failure *failure = error_set_aside(status);
  if (failure && mapping->writes) {
    lock_take(&storage->lock);
    residency_spoil(storage, buffer->scope->range, failure);
    lock_drop(&storage->lock);
  }
  end_map(buffer, mapping->replica, mapping->writes);
  free(mapping);
  object_release(buffer);
  error_restore(failure);
  return status;
}

interop_status interop_buffer_unmap(interop_buffer *buffer, void *data) { return PUBLIC_CALL(unmap(buffer, data)); }
