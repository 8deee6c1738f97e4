#include "core/memory/storage.h"

#include <stdlib.h>

/* Equal for places that share memory. */
static uint64_t hash_of(const struct place *place) {
  if (!place) return 0;
  const uintptr_t device = place->backend->memory_spans_context ? 0 : (uintptr_t)place->device;
  return ((uintptr_t)place->native ^ device) * UINT64_C(0x9e3779b97f4a7c15);
}

/* The tree branches on the hash's bits from the top. It is only ever added to, so it can be searched with no lock.
 * `slot` gets where the place's replica would go. */
static struct replica *search(struct storage *storage, const struct place *place, _Atomic(struct replica *) **slot) {
  uint64_t hash = hash_of(place);
  for (struct replica *replica = &storage->home; replica; hash <<= 1) {
    if (replica_is_in(replica, place)) return replica;
    *slot = &replica->branches[hash >> 63];
    replica = atomic_load_explicit(*slot, memory_order_acquire);
  }
  return NULL;
}

struct replica *storage_search_replicas(struct storage *storage, const struct place *place) {
  _Atomic(struct replica *) *slot;
  return search(storage, place, &slot);
}

struct replica *storage_add_replica(struct storage *storage, struct replica *replica) {
  interop_context *context = replica->memory.place ? replica->memory.place->context : NULL;
  /* A host task can pass a released buffer on to a context that it has never been in. */
  if (context && !storage->is_released) {
    context_join(replica->joined = context);
  } else if (context) {
    context_hold(context);
    pending_claim(&replica->claim, context, &storage->release);
  }
  replica->range = storage->whole.range;
  replica_note_memory(replica);
  if (replica != &storage->home) {
    _Atomic(struct replica *) *slot = NULL;
    if (!search(storage, replica->place, &slot)) atomic_store_explicit(slot, replica, memory_order_release);
    replica->age = storage->newest_replica->age + 1;
    atomic_store_explicit(&storage->newest_replica->next, replica, memory_order_release);
    storage->newest_replica = replica;
  }
  return replica;
}

HOT void storage_drop(struct storage *storage) {
  if (!count_down(&storage->lifetime.weak)) return;
  if (storage->whole.name) free(storage->whole.name);
  for (struct range_node *node = &storage->residency.first.node, *next; node; node = next) {
    struct extent *extent = CONTAINER_OF(node, struct extent, node);
    next = node->next;
    if (extent->poison) failure_release(extent->poison);
    if (extent->holders != extent->few) free(extent->holders);
    if (extent != &storage->residency.first) free(extent);
  }
  for (struct replica *replica = &storage->home, *next; replica; replica = next) {
    next = replica_next(replica);
    if (replica->memory.place) context_drop(replica->memory.place->context);
    if (replica != &storage->home) free(replica);
  }
  if (storage->mover) free(storage->mover);
  free(storage);
}

interop_status storage_add_deleter(struct storage *storage, void (*run)(void *data), void *data) {
  struct deleter *deleter = malloc(sizeof *deleter);
  if (!deleter) return FAIL_NO_MEMORY();
  *deleter = (struct deleter){atomic_load(&storage->deleters), run, data};
  while (!atomic_compare_exchange_weak(&storage->deleters, &deleter->next, deleter)) continue;
  return INTEROP_OK;
}
