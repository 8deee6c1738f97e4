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
  return (one->order.start > other->order.start) - (one->order.start < other->order.start);
}

static struct cluster cluster_of(struct use *first, struct use *end, struct place *near) {
  struct cluster cluster = {first, end, first->is_on_host ? NULL : near, first->order, true};
  for (const struct use *use = first; use != end; use++) {
    cluster.are_regions &= use->buffer->is_in_region;
    cluster.range = range_span(cluster.range, use->order);
  }
  return cluster;
}

interop_status uses_visit_clusters(struct use *uses, size_t count, struct place *near,
                                   interop_status (*visit)(const struct cluster *cluster, void *data), void *data) {
  for (struct use *first = uses, *end; first != uses + count;) {
    size_t reach = first->order.end;
    bool writes = use_writes(first);
    for (end = first + 1; end != uses + count && end->storage == first->storage &&
                          end->is_on_host == first->is_on_host && end->order.start < reach;
         end++) {
      if (end->order.end > reach) reach = end->order.end;
      writes |= use_writes(end);
    }
    while (first != end) {
      const struct cluster cluster = cluster_of(first, writes ? end : first + 1, near);
      TRY(visit(&cluster, data));
      first = cluster.end;
    }
  }
  return INTEROP_OK;
}

bool cluster_is_aligned_for(const struct cluster *cluster, size_t base) {
  for (const struct use *use = cluster->first; use != cluster->end; use++)
    if (use->needs_alignment && (use->order.start - base) % storage_alignment_in(use->storage, cluster->place) != 0)
      return false;
  return true;
}

static bool suits(const struct cluster *cluster, const struct replica *replica) {
  return replica && range_contains(replica->range, cluster->range) && cluster_is_aligned_for(cluster, replica->base);
}

static struct replica *find_held(const struct cluster *cluster, bool is_pinned) {
  for (const struct use *use = cluster->first; use != cluster->end; use++)
    for (const struct holding *each = use->buffer->scope->holdings; each; each = each->next)
      if (each->is_pinned == is_pinned && replica_is_in(&each->window->replica, cluster->place) &&
          suits(cluster, &each->window->replica))
        return &each->window->replica;
  return NULL;
}

/* A handle that the user has stays in use. Otherwise larger is better, as overlapping regions then need no copies. */
static struct replica *find_replica(const struct cluster *cluster) {
  struct storage *storage = cluster->first->storage;
  struct replica *replica = find_held(cluster, true);
  if (replica || suits(cluster, replica = storage_find_replica(storage, cluster->place))) return replica;
  struct window *listed = window_find(storage, cluster->place, cluster->range);
  return listed && suits(cluster, &listed->replica) ? &listed->replica : find_held(cluster, false);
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

struct replica *use_find_replica(struct use *use, struct place *place) {
  return find_replica(&(struct cluster){use, use + 1, place, use->order, true});
}

static interop_status get_whole(struct storage *storage, struct place *place, struct place *near,
                                struct replica **replica) {
  if ((*replica = storage_find_replica(storage, place))) return INTEROP_OK;
  return place ? placement_add_replica(storage, place, replica) : placement_add_host_replica(storage, near, replica);
}

/* Where the first byte is a sub-buffer's, starting there saves making one. */
size_t cluster_choose_base(const struct cluster *cluster) {
  const size_t start = cluster->range.start, natural = start - start % NATURAL_ALIGNMENT;
  if (range_is_empty(cluster->range)) return start;
  if (!cluster->place || storage_has_pointers_in(cluster->first->storage, cluster->place) ||
      (!cluster->place->backend->memory_is_handle && cluster_is_aligned_for(cluster, natural)))
    return natural;
  const size_t alignment = cluster->place->device->info.view_alignment;
  for (const struct use *use = cluster->first; use != cluster->end; use++) {
    const size_t shift = (alignment - (use->order.start - start) % alignment) % alignment;
    if (use->needs_alignment) return shift <= start ? start - shift : start;
  }
  return start;
}

/* The first use releases the reference that the window was made with, or else the one that its region takes. */
static interop_status add_window(const struct cluster *cluster, struct place *near, struct replica **replica) {
  struct use *first = cluster->first;
  struct window *window;
  TRY(window_create(first->storage, cluster->place, near, cluster_choose_base(cluster), cluster->range, &window));
  window_list(window);
  *replica = &window->replica;
  interop_status status = INTEROP_OK;
  for (struct use *use = first; use != cluster->end && status == INTEROP_OK; use++)
    if (buffer_live_scope(use->buffer)) status = region_hold(use->buffer->scope, window, use->pins, &use->to_release);
  if (!count_down_unless_last(&window->lifetime.strong)) first->to_release = window;
  return status;
}

static interop_status place_regions(const struct cluster *cluster, struct place *near, struct replica **replica) {
  struct storage *storage = cluster->first->storage;
  struct place *place = cluster->place;
  /* A whole replica takes no memory where it maps the home's. And a window can't be sent home beside the work of other
   * devices where the driver moves the home whole. */
  if ((!place && storage->home.memory.host) || place_moves_whole(storage->home.place))
    TRY(get_whole(storage, place, near, replica));
  *replica = find_replica(cluster);
  if (!*replica && place && !storage_find_replica(storage, place) && placement_add_mapping(storage, place))
    *replica = find_replica(cluster);
  if (!*replica) return add_window(cluster, near, replica);
  for (struct use *use = cluster->first; use != cluster->end; use++)
    if (use->pins) TRY(region_pin(use->buffer->scope, *replica, &use->to_release));
  return INTEROP_OK;
}

static interop_status place_cluster(const struct cluster *cluster, void *near) {
  struct storage *storage = cluster->first->storage;
  assert(lock_is_held(&storage->lock));
  struct replica *replica;
  TRY(cluster->are_regions ? place_regions(cluster, near, &replica)
                           : get_whole(storage, cluster->place, near, &replica));
  for (struct use *use = cluster->first; use != cluster->end; use++) use->replica = replica;
  return INTEROP_OK;
}

interop_status uses_place(struct use *uses, size_t count, struct place *near) {
  return uses_visit_clusters(uses, count, near, place_cluster, near);
}

interop_status use_pin_for_graph(const struct use *use, struct window **replaced) {
  if (!use->buffer || !use->buffer->is_in_region) return INTEROP_OK;
  REQUIRE(!region_is_pinned_elsewhere(use->storage, use->buffer->scope, use->replica),
          "a region%s has given out an address on the device, but this graph needs it at another; call get_native on "
          "the whole buffer there, then cut new regions",
          name_in_brackets(use->storage, use->buffer).text);
  return region_pin(use->buffer->scope, use->replica, replaced);
}

void uses_release_windows(struct use *uses, size_t count) {
  for (struct use *use = uses; use != uses + count; use++) {
    object_release(use->to_release);
    use->to_release = NULL;
  }
}
