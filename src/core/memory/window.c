#include "core/memory/window.h"

#include "core/device/pool.h"
#include "core/memory/buffer.h"
#include "core/memory/hazard.h"
#include "core/memory/migration.h"
#include "core/memory/placement.h"
#include "core/timeline/checkpoint.h"

#include <stdlib.h>

/* The windows of one place that other regions can use too. Of those that overlap, it has the newest. */
struct directory {
  struct directory *next;
  struct range_map windows; /* never empty */
};

static struct window *listed_window(struct range_node *node) { return CONTAINER_OF(node, struct window, listing); }

static struct directory *find_directory(const struct storage *storage, const struct place *place) {
  struct directory *directory = storage->directories;
  while (directory && !replica_is_in(&listed_window(directory->windows.root)->replica, place))
    directory = directory->next;
  return directory;
}

struct window *window_find(struct storage *storage, const struct place *place, struct range range) {
  struct directory *directory = range_is_empty(range) ? NULL : find_directory(storage, place);
  struct range_node *node = directory ? range_map_find(&directory->windows, range.start) : NULL;
  return node && range_contains(node->range, range) ? listed_window(node) : NULL;
}

static void unlist(struct window *window) {
  struct directory *directory = window->directory, **slot = &window->storage->directories;
  if (!directory) return;
  range_map_remove(&directory->windows, &window->listing);
  window->directory = NULL;
  if (directory->windows.root) return;
  while (*slot != directory) slot = &(*slot)->next;
  *slot = directory->next;
  free(directory);
}

void window_list(struct window *window) {
  struct storage *storage = window->storage;
  const struct range range = window->listing.range = window->replica.range;
  if (range_is_empty(range) || window_find(storage, window->replica.place, range)) return;
  struct directory *directory;
  while ((directory = find_directory(storage, window->replica.place))) {
    struct range_node *other = range_map_find(&directory->windows, range.start);
    if (!other || other->range.start >= range.end) break;
    unlist(listed_window(other));
  }
  if (!directory) {
    if (!(directory = malloc(sizeof *directory))) return;
    *directory = (struct directory){.next = storage->directories};
    storage->directories = directory;
  }
  range_map_insert(&directory->windows, &window->listing);
  window->directory = directory;
}

static void send_home_and_free(struct errand *errand) {
  struct window *window = CONTAINER_OF(errand, struct window, errand);
  struct storage *storage = window->storage;
  struct replica *replica = &window->replica;
  lock_take(&storage->lock);
  migration_empty_window(storage, replica);
  storage->window_count--;
  lock_drop(&storage->lock);
  if (!process_is_usable()) return;
  slice_stack_trim(&replica->slices);
  /* A user may have kept a reference to a counted handle. */
  if (!replica->lacks_memory && replica->slice_mask && atomic_load(&replica->handle_given_out))
    memory_dispose(&replica->memory);
  else if (!replica->lacks_memory)
    memory_recycle(&replica->memory);
  room_note_gone(&window->tenant);
  point_set_destroy(&errand->points);
  storage_drop(storage);
  /* A borrowed context may be destroyed as soon as its last claim has gone. */
  interop_context *context = window->near ? window->near->context : NULL;
  if (context) context_drop(context);
  pending_unclaim(&replica->claim);
  free(window);
}

static void end_window(void *object) {
  struct window *window = object;
  struct point_set *points = &window->errand.points;
  lock_take(&window->storage->lock);
  const bool is_last = atomic_fetch_sub(&window->lifetime.strong, 1) == 1;
  if (is_last) unlist(window);
  if (is_last) window->replica.is_leaving = true;
  lock_drop(&window->storage->lock);
  if (!is_last) return;

  bool is_open_ended = false, finished;
  for (struct point *point = points->items; point != points->items + points->count; point++) {
    is_open_ended |= point->sequence == SEQUENCE_OPEN;
    *point = point_close(*point);
    /* For its marker, which the courier could only record in the middle of the user's raw work or capture. */
    if (point_is_issued(*point)) (void)QUIETLY(point_poll_once(*point, &finished));
  }
  interop_context *context = window->near ? window->near->context : NULL;
  if (context) pending_claim(&window->replica.claim, context, &window->release);
  room_note_leaving(&window->tenant, is_open_ended);
  courier_send(&window->errand);
  if (context) context_leave(context);
}

interop_status window_create(struct storage *storage, struct place *place, struct place *near, size_t base,
                             struct range range, struct window **window) {
  assert(lock_is_held(&storage->lock));
  const size_t size = range.end - base;
  if (place && size > place->device->info.max_buffer_size)
    return FAIL_NATIVE(INTEROP_ERROR_OUT_OF_MEMORY, place->backend->id, 0,
                       "a region of %zu bytes is past the %llu that one allocation on %s can have",
                       range.end - range.start, (unsigned long long)place->device->info.max_buffer_size,
                       place->device->selector);
  struct window *made = malloc(sizeof *made);
  if (!made) return FAIL_NO_MEMORY();
  TRY_ELSE(courier_announce(), free(made));
  *made = (struct window){.lifetime = LIFETIME_ENDING_IN(end_window),
                          .replica = {.place = place,
                                      .base = base,
                                      .range = range,
                                      .memory = storage_plan_memory(storage, place, size),
                                      .alias_of = &made->replica,
                                      .uses = &made->errand.points,
                                      .lacks_memory = size > 0},
                          .storage = storage,
                          .near = near,
                          .tenant = {.device = near ? near->device : NULL, .size = size},
                          .errand.run = send_home_and_free};
  point_set_init(&made->errand.points);
  replica_note_memory(&made->replica);
  count_up(&storage->lifetime.weak);
  storage->window_count++;
  if (near) context_join(near->context);
  *window = made;
  return INTEROP_OK;
}

interop_status window_obtain_memory(const struct window *window, struct memory *memory) {
  *memory = storage_plan_memory(window->storage, window->replica.place, window->tenant.size);
  return memory->place ? memory_obtain(memory) : placement_obtain_on_host(window->near, memory);
}

void window_install_memory(struct window *window, struct memory *memory) {
  struct replica *replica = &window->replica;
  lock_take(&window->storage->lock);
  const bool is_first = replica->lacks_memory;
  if (is_first) {
    replica->memory = *memory;
    replica->lacks_memory = false;
    replica_note_memory(replica);
    room_note_memory(&window->tenant);
  }
  lock_drop(&window->storage->lock);
  if (!is_first) memory_recycle(memory);
}

bool window_lacks_memory(const struct window *window) {
  lock_take(&window->storage->lock);
  const bool lacks_memory = window->replica.lacks_memory;
  lock_drop(&window->storage->lock);
  return lacks_memory;
}

interop_status window_fill(struct window *window) {
  struct memory memory;
  if (!window_lacks_memory(window)) return INTEROP_OK;
  TRY(window_obtain_memory(window, &memory));
  window_install_memory(window, &memory);
  return INTEROP_OK;
}

interop_status region_hold(struct scope *region, struct window *window, bool pins, struct window **replaced) {
  assert(lock_is_held(&window->storage->lock));
  struct holding *free_holding = NULL;
  for (struct holding *each = region->holdings; each; each = each->next) {
    each->is_pinned |= pins && each->window == window;
    if (each->window == window) return INTEROP_OK;
    if (!each->is_pinned && replica_is_in(&each->window->replica, window->replica.place)) free_holding = each;
  }
  if (free_holding) {
    *replaced = free_holding->window;
  } else {
    if (!(free_holding = malloc(sizeof *free_holding))) return FAIL_NO_MEMORY();
    free_holding->next = region->holdings;
    region->holdings = free_holding;
  }
  free_holding->window = object_retain(window);
  free_holding->is_pinned = pins;
  return INTEROP_OK;
}

interop_status region_pin(struct scope *region, struct replica *replica, struct window **replaced) {
  region->is_pinned_to_whole |= !replica_is_window(replica);
  return replica_is_window(replica) ? region_hold(region, window_of(replica), true, replaced) : INTEROP_OK;
}

bool region_is_pinned_elsewhere(struct storage *storage, const struct scope *region, const struct replica *replica) {
  bool is_pinned_here = !replica_is_window(replica);
  for (const struct holding *each = region->holdings; each; each = each->next) {
    if (!each->is_pinned || !replica_is_in(&each->window->replica, replica->place)) continue;
    if (&each->window->replica != replica) return true;
    is_pinned_here = true;
  }
  return !is_pinned_here && region->is_pinned_to_whole && storage_find_replica(storage, replica->place);
}

void region_leave(struct storage *storage, struct scope *region) {
  struct holding *holdings = NULL;
  lock_take(&storage->lock);
  if (atomic_fetch_sub(&region->live_buffers, 1) == 1) {
    scope_detach(region, NULL);
    holdings = region->holdings;
    region->holdings = NULL;
  }
  lock_drop(&storage->lock);
  for (struct holding *next; holdings; holdings = next) {
    next = holdings->next;
    object_release(holdings->window);
    free(holdings);
  }
}
