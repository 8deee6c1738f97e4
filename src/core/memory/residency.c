#include "core/memory/residency.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_HOLDERS = sizeof((struct extent *)NULL)->few / sizeof(struct replica *) };

void residency_init(struct storage *storage, bool is_defined) {
  struct extent *first = &storage->residency.first;
  first->node.range = storage->whole.range;
  first->holders = first->few;
  first->capacity = FEW_HOLDERS;
  storage->residency.map = (struct range_map){&first->node, 1};
  if (is_defined) extent_note_written(first, &storage->home);
}

struct extent *residency_find_touched(struct storage *storage, const struct footprint *bytes, size_t at) {
  assert(lock_is_held(&storage->lock));
  const struct range run = footprint_run_from(bytes, at);
  return range_is_empty(run) ? NULL : residency_find(storage, run.start);
}

/* Where the replica is among the holders, or would go. */
static size_t position_of(const struct extent *extent, const struct replica *replica) {
  size_t low = 0;
  for (size_t high = extent->count; low < high;) {
    const size_t middle = (low + high) / 2;
    if ((uintptr_t)extent->holders[middle] < (uintptr_t)replica->alias_of)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool extent_is_held_by(const struct extent *extent, const struct replica *replica) {
  const size_t position = position_of(extent, replica);
  return position < extent->count && extent->holders[position] == replica->alias_of;
}

bool residency_is_stale(struct storage *storage, const struct footprint *bytes, const struct replica *replica) {
  FOR_EACH_EXTENT(each, storage, bytes) {
    if (extent_is_stale_in(each, replica)) return true;
  }
  return false;
}

void residency_define_at_home(struct storage *storage) {
  const struct footprint all = footprint_of(storage->whole.range);
  FOR_EACH_EXTENT(each, storage, &all) {
    if (!each->written) extent_note_written(each, &storage->home);
  }
}

/* Shareable memory outlives its place. */
static interop_status check_memory(const struct replica *replica) {
  const struct memory *memory = &replica->alias_of->memory;
  return memory->place && memory->kind != MEMORY_SHAREABLE ? place_check(memory->place) : INTEROP_OK;
}

interop_status residency_check_places(struct storage *storage, const struct footprint *bytes,
                                      const struct replica *replica, bool needs_contents) {
  TRY(check_memory(replica));
  if (!needs_contents && QUIETLY(check_memory(&storage->home)) == INTEROP_OK) return INTEROP_OK;
  FOR_EACH_EXTENT(each, storage, bytes) {
    if (extent_is_stale_in(each, replica)) TRY(check_memory(each->written));
  }
  return INTEROP_OK;
}

/* Gives the extent room of its own for that many holders. `old` may be another extent's. */
static bool move_holders(struct extent *extent, struct replica *const *old, unsigned capacity) {
  struct replica **holders = capacity <= FEW_HOLDERS ? extent->few : malloc(capacity * sizeof(struct replica *));
  if (!holders) return false;
  extent->holders = memcpy(holders, old, extent->count * sizeof(struct replica *));
  extent->capacity = capacity <= FEW_HOLDERS ? FEW_HOLDERS : capacity;
  return true;
}

/* Gives the part from `at` on, or NULL for lack of memory. */
static struct extent *split(struct storage *storage, struct extent *left, size_t at) {
  struct extent *right = malloc(sizeof *right);
  if (right) *right = *left;
  if (!right || !move_holders(right, left->holders, left->count)) return free(right), NULL;
  failure_retain(right->poison);
  left->node.range.end = right->node.range.start = at;
  range_map_insert(&storage->residency.map, &right->node);
  return right;
}

static void join_if_alike(struct storage *storage, struct range_node *node) {
  if (!node || !node->next) return;
  struct extent *left = CONTAINER_OF(node, struct extent, node), *right = CONTAINER_OF(node->next, struct extent, node);
  if (left->written != right->written || left->poison != right->poison || left->count != right->count ||
      left->is_spoiled_whole != right->is_spoiled_whole ||
      memcmp(left->holders, right->holders, left->count * sizeof(struct replica *)) != 0)
    return;
  range_map_remove(&storage->residency.map, &right->node);
  left->node.range.end = right->node.range.end;
  failure_release(right->poison);
  if (right->holders != right->few) free(right->holders);
  free(right);
}

struct change {
  bool (*is_needed)(const struct extent *extent, const struct change *change);
  bool (*make)(struct extent *extent, const struct change *change); /* false for lack of memory */
  bool may_spread; /* to the neighbouring bytes, if there is no memory to tell them apart */
  const struct replica *from;
  struct replica *to;
  enum overwrite overwrite;
  struct failure *failure;
  bool is_whole;
};

static interop_status apply(struct storage *storage, const struct footprint *bytes, const struct change *change) {
  assert(lock_is_held(&storage->lock));
  for (struct range run = footprint_run_from(bytes, 0); !range_is_empty(run);) {
    struct extent *extent = residency_find(storage, run.start);
    if (!change->is_needed(extent, change)) {
      run = footprint_run_from(bytes, extent->node.range.end);
      continue;
    }
    struct extent *inner = extent->node.range.start < run.start ? split(storage, extent, run.start) : extent;
    if (inner) extent = inner;
    const bool is_cut = inner && (extent->node.range.end <= run.end || split(storage, extent, run.end));
    if ((!is_cut && !change->may_spread) || !change->make(extent, change)) return FAIL_NO_MEMORY();
    run = footprint_run_from(bytes, extent->node.range.end);
    join_if_alike(storage, &extent->node);
    join_if_alike(storage, extent->node.previous);
  }
  return INTEROP_OK;
}

static bool is_mended(const struct extent *extent, const struct change *change) {
  return extent->poison && change->overwrite >= (extent->is_spoiled_whole ? REPLACES_SCOPE : REPLACES_BYTES);
}

static bool needs_writing(const struct extent *extent, const struct change *change) {
  return !extent_is_only_in(extent, change->to) || is_mended(extent, change);
}

static bool make_written(struct extent *extent, const struct change *change) {
  extent_note_written(extent, change->to);
  if (!is_mended(extent, change)) return true;
  failure_release(extent->poison);
  extent->poison = NULL;
  extent->is_spoiled_whole = false;
  return true;
}

interop_status residency_note_written(struct storage *storage, const struct footprint *bytes, struct replica *replica,
                                      enum overwrite overwrite) {
  return apply(storage, bytes, &(struct change){needs_writing, make_written, .to = replica, .overwrite = overwrite});
}

static bool needs_copying(const struct extent *extent, const struct change *change) {
  return extent_is_held_by(extent, change->from) && !extent_is_held_by(extent, change->to);
}

static bool make_copied(struct extent *extent, const struct change *change) {
  struct replica **old = extent->holders;
  if (extent->count == extent->capacity && !move_holders(extent, old, 2 * extent->capacity)) return false;
  if (old != extent->holders && old != extent->few) free(old);
  const size_t position = position_of(extent, change->to);
  memmove(&extent->holders[position + 1], &extent->holders[position],
          (extent->count++ - position) * sizeof(struct replica *));
  extent->holders[position] = change->to->alias_of;
  return true;
}

interop_status residency_note_copied(struct storage *storage, const struct footprint *bytes, const struct replica *from,
                                     struct replica *to) {
  return apply(storage, bytes, &(struct change){needs_copying, make_copied, .from = from, .to = to});
}

static bool needs_forgetting(const struct extent *extent, const struct change *change) {
  return extent_is_held_by(extent, change->from);
}

static bool make_forgotten(struct extent *extent, const struct change *change) {
  const size_t position = position_of(extent, change->from);
  memmove(&extent->holders[position], &extent->holders[position + 1],
          (--extent->count - position) * sizeof(struct replica *));
  if (extent->written == change->from) extent->written = extent->count > 0 ? extent->holders[0] : NULL;
  return true;
}

/* No extent that a window holds reaches past it, so nothing is split, and nothing can fail. */
void residency_forget(struct storage *storage, const struct replica *window) {
  const struct footprint bytes = footprint_of(window->range);
  (void)apply(storage, &bytes, &(struct change){needs_forgetting, make_forgotten, .from = window});
}

static bool needs_spoiling(const struct extent *extent, const struct change *change) {
  return !extent->poison || (change->is_whole && !extent->is_spoiled_whole);
}

static bool make_spoiled(struct extent *extent, const struct change *change) {
  if (!extent->poison) extent->poison = failure_retain(change->failure);
  extent->is_spoiled_whole = change->is_whole;
  return true;
}

void residency_spoil(struct storage *storage, struct range range, struct failure *failure) {
  const struct footprint bytes = footprint_of(range);
  const bool is_whole = range_equals(range, storage->whole.range);
  (void)apply(storage, &bytes,
              &(struct change){needs_spoiling, make_spoiled, true, .failure = failure, .is_whole = is_whole});
  for (struct range_node *node = range_map_find(&storage->hazards.map, range.start);
       node && node->range.start < range.end; node = node->next) {
    struct scope *scope = CONTAINER_OF(node, struct hazard, node)->scope;
    if (scope) scope_forbid_stamps(scope);
  }
}
