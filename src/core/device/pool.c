#include "core/device/pool.h"

#include "base/settings.h"

#include <stdlib.h>
#include <string.h>

enum { ORDINARY_ENTRIES = 64, SHARED_ENTRIES = 256, POOL_BYTES = 256 << 20, SHARE_OF_DEVICE = 8 };

struct entry {
  struct memory memory;
  uint64_t queue;
};

struct pool {
  struct lock lock;      /* guards the rest */
  struct entry *entries; /* oldest first */
  size_t capacity, count, bytes;
};

/* Shared memory takes a millisecond to set up, and NVIDIA's OpenCL leaks at each import. So it has a pool to itself,
 * where ordinary buffers can't push it out. An import stays there even while what it maps is in use.
 * Each costs the driver a file descriptor, hence the bound on their number. */
static struct entry ordinary_entries[ORDINARY_ENTRIES], shared_entries[SHARED_ENTRIES];
static struct pool ordinary = {
    .lock = LOCK_OF_RANK(RANK_POOL), .entries = ordinary_entries, .capacity = ORDINARY_ENTRIES};
static struct pool shared = {.lock = LOCK_OF_RANK(RANK_POOL), .entries = shared_entries, .capacity = SHARED_ENTRIES};

static struct pool *pool_for(const struct memory *memory) {
  if (memory->kind == MEMORY_SHAREABLE || memory->kind == MEMORY_IMPORTED) return &shared;
  if (memory->kind == MEMORY_STAGING) return &ordinary;
  return memory->kind == MEMORY_DEVICE && !memory->place->backend->has_pool && !memory->backing ? &ordinary : NULL;
}

static size_t footprint(const struct memory *memory) {
  return memory->kind == MEMORY_IMPORTED    ? 0
         : memory->kind == MEMORY_SHAREABLE ? memory_shared_size(memory)
                                            : memory->size;
}

static struct memory remove_entry(struct pool *pool, size_t i) {
  const struct memory memory = pool->entries[i].memory;
  pool->bytes -= footprint(&memory);
  memmove(&pool->entries[i], &pool->entries[i + 1], (--pool->count - i) * sizeof *pool->entries);
  return memory;
}

/* Imports go before the memory that they map. */
static void free_imports_of(const struct memory *exported) {
  assert(lock_is_held(&shared.lock));
  for (size_t i = shared.count; i-- > 0;) {
    if (shared.entries[i].memory.source != exported->native) continue;
    struct memory import = remove_entry(&shared, i);
    import.place->backend->memory_free(&import, NULL);
  }
}

static void free_entry(struct pool *pool, size_t i) {
  struct memory memory = remove_entry(pool, i);
  if (memory.kind == MEMORY_SHAREABLE) free_imports_of(&memory);
  memory.place->backend->memory_free(&memory, NULL);
}

bool pool_put(const struct memory *memory, uint64_t queue) {
  struct pool *pool = pool_for(memory);
  const uint64_t share = memory->place->device->info.memory_size / SHARE_OF_DEVICE;
  const size_t limit = share < POOL_BYTES ? (size_t)share : POOL_BYTES, size = footprint(memory);
  if (!pool || memory->size == 0 || size > limit || !feature_is_enabled(FEATURE_POOLS)) return false;
  lock_take(&pool->lock);
  while (pool->count == pool->capacity || pool->bytes + size > limit) free_entry(pool, 0);
  pool->entries[pool->count++] = (struct entry){*memory, queue};
  pool->bytes += size;
  lock_drop(&pool->lock);
  return true;
}

bool pool_take(struct memory *memory, uint64_t queue) {
  struct pool *pool = pool_for(memory);
  if (!pool) return false;
  const struct memory wanted = *memory;
  bool found = false;
  lock_take(&pool->lock);
  for (size_t i = pool->count; !found && i-- > 0;) {
    const struct memory *kept = &pool->entries[i].memory;
    found = pool->entries[i].queue == queue && kept->place == wanted.place && kept->source == wanted.source &&
            kept->address_kind == wanted.address_kind &&
            (kept->kind == MEMORY_STAGING) == (wanted.kind == MEMORY_STAGING) && footprint(kept) == footprint(&wanted);
    if (found) *memory = remove_entry(pool, i);
  }
  lock_drop(&pool->lock);
  memory->size = wanted.size;
  return found;
}

static void forget_in(struct pool *pool, const interop_context *context) {
  lock_take(&pool->lock);
  for (size_t i = 0; i < pool->count;) {
    if (context && pool->entries[i].memory.place->context != context) {
      i++;
    } else {
      free_entry(pool, i);
      i = 0; /* earlier entries may have gone with it */
    }
  }
  lock_drop(&pool->lock);
}

/* NULL for every context. */
void pool_forget(const interop_context *context) {
  forget_in(&ordinary, context);
  forget_in(&shared, context);
}

void pool_give_back(struct place *place) {
  pool_forget(NULL);
  if (place && place->backend->has_pool) place->backend->memory_trim(place);
}

interop_status memory_obtain(struct memory *memory) {
  const struct backend *backend = memory->place->backend;
  if (memory->size == 0 || pool_take(memory, 0)) return INTEROP_OK;
  const interop_status status = backend->memory_allocate(memory, NULL);
  if (status != INTEROP_ERROR_OUT_OF_MEMORY) return status;
  pool_give_back(memory->place);
  return backend->memory_allocate(memory, NULL);
}

void memory_dispose(struct memory *memory) {
  if (memory->kind == MEMORY_SHAREABLE) {
    lock_take(&shared.lock);
    free_imports_of(memory);
    lock_drop(&shared.lock);
  }
  if (memory->pinner) memory->pinner->backend->host_pin(memory->pinner, memory->backing, memory->size, false);
  if (memory->place && memory->size > 0) memory->place->backend->memory_free(memory, NULL);
  if (!memory->place && memory->owned) free(memory->host);
}

void memory_recycle(struct memory *memory) {
  if (!memory->place || !pool_put(memory, 0)) memory_dispose(memory);
}
