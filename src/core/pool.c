#include "core/pool.h"

#include "base/settings.h"

#include <stdlib.h>
#include <string.h>

enum { POOL_ENTRIES = 64, POOL_BYTES = 256 << 20, SHARE_OF_DEVICE = 8 };

/* Guards the pool, which is oldest first. Only drivers are called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry {
  struct memory memory;
  uint64_t queue;
} entries[POOL_ENTRIES];
static size_t entry_count, bytes_kept;

static struct memory remove_entry(size_t i) {
  const struct memory memory = entries[i].memory;
  bytes_kept -= memory.size;
  memmove(&entries[i], &entries[i + 1], (--entry_count - i) * sizeof *entries);
  return memory;
}

static void free_entry(size_t i) {
  struct memory memory = remove_entry(i);
  memory_dispose(&memory);
}

bool pool_put(const struct memory *memory, uint64_t queue) {
  const struct place *place = memory->place;
  const uint64_t share = place->device->info.memory_size / SHARE_OF_DEVICE;
  const size_t limit = share < POOL_BYTES ? (size_t)share : POOL_BYTES;
  if (place->backend->memory_trim || memory->size == 0 || memory->size > limit || !feature_is_enabled(FEATURE_POOLS))
    return false;
  pthread_mutex_lock(&lock);
  while (entry_count == POOL_ENTRIES || bytes_kept + memory->size > limit) free_entry(0);
  entries[entry_count++] = (struct entry){*memory, queue};
  bytes_kept += memory->size;
  pthread_mutex_unlock(&lock);
  return true;
}

bool pool_take(struct memory *memory, uint64_t queue) {
  bool found = false;
  pthread_mutex_lock(&lock);
  for (size_t i = entry_count; !found && i-- > 0;) {
    found =
        entries[i].queue == queue && entries[i].memory.place == memory->place && entries[i].memory.size == memory->size;
    if (found) *memory = remove_entry(i);
  }
  pthread_mutex_unlock(&lock);
  return found;
}

/* NULL for every context. */
void pool_forget(const interop_context *context) {
  pthread_mutex_lock(&lock);
  for (size_t i = entry_count; i-- > 0;)
    if (!context || entries[i].memory.place->context == context) free_entry(i);
  pthread_mutex_unlock(&lock);
}

void pool_give_back(struct place *place) {
  pool_forget(NULL);
  if (place->backend->memory_trim) place->backend->memory_trim(place);
}

interop_status memory_obtain(struct memory *memory) {
  const struct backend *backend = memory->place->backend;
  if (memory->size == 0 || (memory->kind == MEMORY_DEVICE && !backend->memory_trim && pool_take(memory, 0)))
    return INTEROP_OK;
  const interop_status status = backend->memory_allocate(memory, NULL);
  if (status != INTEROP_ERROR_OUT_OF_MEMORY) return status;
  pool_give_back(memory->place);
  return backend->memory_allocate(memory, NULL);
}

void memory_dispose(struct memory *memory) {
  if (memory->place && memory->size > 0) memory->place->backend->memory_free(memory, NULL);
  if (!memory->place && memory->owned) free(memory->host);
}
