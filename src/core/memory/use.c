#include "core/memory/use.h"

#include "core/memory/name.h"
#include "core/memory/placement.h"

#include <stdio.h>

/* A window starts at a multiple of this where it can, so that its bytes are aligned as they are at home. */
enum { NATURAL_ALIGNMENT = 256 };

struct use use_of_buffer(interop_buffer *buffer, uint32_t access) {
  const struct range range = buffer->scope->range;
  const bool is_all = buffer->size == range.end - range.start || storage_size(buffer->storage) == range.start;
  return (struct use){.storage = buffer->storage,
                      .buffer = buffer,
                      .order = range,
                      .bytes = footprint_of(range),
                      .access = access & INTEROP_READ_WRITE,
                      .overwrite = access & INTEROP_DISCARD && is_all ? REPLACES_SCOPE : KEEPS_SOME,
                      .is_on_host = access & INTEROP_ON_HOST,
                      .needs_alignment = !(access & INTEROP_ON_HOST) && buffer->size > 0};
}

int use_compare(const void *first, const void *second) {
  const struct use *one = first, *other = second;
  if (one->storage != other->storage) return (uintptr_t)one->storage < (uintptr_t)other->storage ? -1 : 1;
  if (one->is_on_host != other->is_on_host) return one->is_on_host ? 1 : -1;
  return (one->bytes.start > other->bytes.start) - (one->bytes.start < other->bytes.start);
}

/* Uses that must be in one replica. */
struct group {
  const struct use *first, *end;
  const struct place *place;
  struct range range;
};

static bool is_aligned_for(const struct group *group, size_t base) {
  for (const struct use *use = group->first; use != group->end; use++)
    if (use->needs_alignment && (use->order.start - base) % storage_alignment_in(use->storage, group->place) != 0)
      return false;
  return true;
}

static bool suits(const struct group *group, const struct replica *replica) {
  return replica && range_contains(replica->range, group->range) && is_aligned_for(group, replica->base);
}

static struct replica *find_held(const struct group *group, bool is_pinned) {
  for (const struct use *use = group->first; use != group->end; use++)
    for (const struct holding *each = use->buffer->scope->holdings; each; each = each->next)
      if (each->is_pinned == is_pinned && replica_is_in(&each->window->replica, group->place) &&
          suits(group, &each->window->replica))
        return &each->window->replica;
  return NULL;
}

/* A handle that the user has stays in use. Otherwise larger is better, as overlapping regions then need no copies. */
static struct replica *find_replica(const struct group *group) {
  struct storage *storage = group->first->storage;
  struct replica *replica = find_held(group, true);
  if (replica || suits(group, replica = storage_find_replica(storage, group->place))) return replica;
  struct window *listed = window_find(storage, group->place, group->range);
  return listed && suits(group, &listed->replica) ? &listed->replica : find_held(group, false);
}

struct failure *use_find_poison(const struct use *use) {
  if (!(use->access & INTEROP_READ)) return NULL;
  const struct footprint bytes = use->bytes.width > 0 || !use->buffer ? use->bytes : footprint_of(use->order);
  FOR_EACH_EXTENT(each, use->storage, &bytes) {
    if (!each->poison) continue;
    char remark[sizeof(struct name) + 100];
    (void)snprintf(remark, sizeof remark,
                   "; that earlier failure spoiled a buffer%s, which was read before it was overwritten",
                   name_in_brackets(use->storage, use->buffer).text);
    return failure_with_remark(each->poison, remark);
  }
  return NULL;
}

struct replica *use_find_replica(const struct use *use, const struct place *place) {
  return find_replica(&(struct group){use, use + 1, place, use->order});
}

static interop_status get_whole(struct storage *storage, struct place *place, struct place *near,
                                struct replica **replica) {
  if ((*replica = storage_find_replica(storage, place))) return INTEROP_OK;
  return place ? placement_add_replica(storage, place, replica) : placement_add_host_replica(storage, near, replica);
}

/* Where the first byte is a sub-buffer's, starting there saves making one. */
static size_t choose_base(const struct group *group) {
  const size_t start = group->range.start, natural = start - start % NATURAL_ALIGNMENT;
  if (range_is_empty(group->range)) return start;
  if (!group->place || storage_has_pointers_in(group->first->storage, group->place) ||
      (!group->place->backend->memory_is_handle && is_aligned_for(group, natural)))
    return natural;
  const size_t alignment = group->place->device->info.view_alignment;
  for (const struct use *use = group->first; use != group->end; use++) {
    const size_t shift = (alignment - (use->order.start - start) % alignment) % alignment;
    if (use->needs_alignment) return shift <= start ? start - shift : start;
  }
  return start;
}

/* The first use releases the reference that the window was made with, or else the one that its region takes. */
static interop_status add_window(struct use *first, const struct group *group, struct place *place, struct place *near,
                                 struct replica **replica) {
  struct window *window;
  TRY(window_create(first->storage, place, near, choose_base(group), group->range, &window));
  *replica = &window->replica;
  interop_status status = INTEROP_OK;
  for (struct use *use = first; use != group->end && status == INTEROP_OK; use++)
    if (buffer_live_scope(use->buffer)) status = region_hold(use->buffer->scope, window, use->pins, &use->to_release);
  if (!count_down_unless_last(&window->lifetime.strong)) first->to_release = window;
  return status;
}

static interop_status place_regions(struct use *first, const struct group *group, struct place *place,
                                    struct place *near, struct replica **replica) {
  struct storage *storage = first->storage;
  /* A whole replica takes no memory where it maps the home's. And a window can't be sent home beside the work of other
   * devices where the driver moves the home whole. */
  if ((!place && storage->home.memory.host) || place_moves_whole(storage->home.place))
    TRY(get_whole(storage, place, near, replica));
  *replica = find_replica(group);
  if (!*replica && place && !storage_find_replica(storage, place) && placement_add_mapping(storage, place))
    *replica = find_replica(group);
  if (!*replica) return add_window(first, group, place, near, replica);
  for (struct use *use = first; use != group->end && replica_is_window(*replica); use++)
    if (use->pins) TRY(region_hold(use->buffer->scope, window_of(*replica), true, &use->to_release));
  return INTEROP_OK;
}

static interop_status place_together(struct use *first, struct use *end, struct place *near) {
  struct place *place = first->is_on_host ? NULL : near;
  struct group group = {first, end, place, first->order};
  bool are_regions = true;
  for (const struct use *use = first; use != end; use++) {
    are_regions &= use->buffer->is_in_region;
    group.range = range_span(group.range, use->order);
  }
  struct replica *replica;
  TRY(are_regions ? place_regions(first, &group, place, near, &replica)
                  : get_whole(first->storage, place, near, &replica));
  for (struct use *use = first; use != end; use++) use->replica = replica;
  return INTEROP_OK;
}

interop_status uses_place(struct use *uses, size_t count, struct place *near) {
  for (struct use *first = uses, *end; first != uses + count; first = end) {
    assert(lock_is_held(&first->storage->lock));
    size_t reach = footprint_bounds(&first->bytes).end;
    bool writes = use_writes(first);
    for (end = first + 1; end != uses + count && end->storage == first->storage &&
                          end->is_on_host == first->is_on_host && end->bytes.start < reach;
         end++) {
      const size_t own_reach = footprint_bounds(&end->bytes).end;
      if (own_reach > reach) reach = own_reach;
      writes |= use_writes(end);
    }
    if (writes) TRY(place_together(first, end, near));
    for (struct use *use = first; !writes && use != end; use++) TRY(place_together(use, use + 1, near));
  }
  return INTEROP_OK;
}

void uses_release_windows(struct use *uses, size_t count) {
  for (struct use *use = uses; use != uses + count; use++) {
    object_release(use->to_release);
    use->to_release = NULL;
  }
}
