#include "core/memory/placement.h"

#include "base/settings.h"
#include "core/device/device.h"
#include "core/device/import.h"
#include "core/device/pool.h"
#include "core/resource/context.h"

#include <stdlib.h>
#include <unistd.h>

enum {
  WORTH_PINNING = 1 << 20, /* below this, pinning costs more than it saves */
  HOST_ALIGNMENT = 128
};

/* Imported memory is valid on one device, so it can't be a whole context's. */
static bool can_import(const struct place *place, const interop_device *exporter) {
  return feature_is_enabled(FEATURE_SHARING) && exporter->exports_memory && place->device->imports_memory &&
         interop_device_is_same_hardware(exporter, place->device) &&
         (place->context->place_count == 1 || !place->backend->memory_spans_context);
}

/* The device that would allocate shareable memory for the place, or NULL. */
static interop_device *find_exporter(const struct place *place) {
  if (place->device->exports_memory) return feature_is_enabled(FEATURE_SHARING) ? place->device : NULL;
  for (size_t i = 0; place->device->imports_memory && i < BACKEND_COUNT; i++) {
    const struct backend *backend = registry_find(backend_table[i].id);
    if (!backend || !backend->memory_export) continue;
    const struct discovery *found = backend_discover(backend->id);
    for (size_t j = 0; j < found->count; j++)
      if (can_import(place, &found->devices[j])) return &found->devices[j];
  }
  return NULL;
}

static struct replica *new_replica(struct place *place, size_t size, enum memory_kind kind) {
  struct replica *replica = malloc(sizeof *replica);
  if (replica)
    *replica = (struct replica){
        .place = place, .memory = {.place = place, .size = size, .kind = kind, .owned = true}, .alias_of = replica};
  return replica;
}

static interop_status import(const struct memory *exported, struct memory *imported) {
  struct memory made = {.place = imported->place,
                        .size = exported->size,
                        .kind = MEMORY_IMPORTED,
                        .owned = true,
                        .source = exported->native};
  if (!pool_take(&made, 0)) {
    interop_external_memory external = {0};
    TRY(exported->place->backend->memory_export(exported, &external.descriptor, &external.allocation_size));
    const interop_status status = import_memory(&made, &external);
    close(external.descriptor);
    TRY(status);
  }
  *imported = made;
  return INTEROP_OK;
}

/* Allocates shareable memory in `exporter` and maps it as `imported`. The replica it returns isn't in a storage yet. */
static struct replica *share_with(struct place *exporter, struct memory *imported) {
  struct replica *exported = new_replica(exporter, imported->size, MEMORY_SHAREABLE);
  if (exported && memory_obtain(&exported->memory) == INTEROP_OK) {
    if (import(&exported->memory, imported) == INTEROP_OK) return exported;
    memory_dispose(&exported->memory);
  }
  free(exported);
  return NULL;
}

static interop_status make_shareable(struct storage *storage, interop_device *exporter) {
  struct replica *home = &storage->home;
  if (exporter == home->place->device) {
    struct memory shareable = home->memory;
    shareable.kind = MEMORY_SHAREABLE;
    TRY(memory_obtain(&shareable));
    home->memory = shareable;
    return INTEROP_OK;
  }
  struct place *place;
  TRY(context_find_place(NULL, exporter, exporter->info.backend, &place));
  struct replica *exported = share_with(place, &home->memory);
  if (!exported) return INTEROP_ERROR_UNSUPPORTED;
  exported->alias_of = home;
  storage_add_replica(storage, exported);
  return INTEROP_OK;
}

bool placement_make_shareable(struct storage *storage) {
  /* First, as a backend that starts muted loses its reason. */
  interop_device *exporter = find_exporter(storage->home.place);
  return exporter && QUIETLY(make_shareable(storage, exporter)) == INTEROP_OK;
}

struct replica *placement_add_mapping(struct storage *storage, struct place *place) {
  if (storage_size(storage) == 0 || storage_has_pointers_in(storage, place)) return NULL;
  FOR_EACH_NEAR_REPLICA(replica, storage) {
    if (replica->memory.kind != MEMORY_SHAREABLE || !can_import(place, replica->place->device)) continue;
    struct replica *mapping = new_replica(place, storage_size(storage), MEMORY_IMPORTED);
    if (mapping && QUIETLY(import(&replica->memory, &mapping->memory)) == INTEROP_OK) {
      mapping->alias_of = replica->alias_of;
      return storage_add_replica(storage, mapping);
    }
    free(mapping);
  }
  return NULL;
}

/* Makes the new replica visible to a driver that has one already, so that this driver can copy between the two. */
static struct replica *add_shared_pair(struct storage *storage, struct place *place) {
  FOR_EACH_NEAR_REPLICA(replica, storage) {
    const bool imports_here = replica->place && can_import(place, replica->place->device);
    if (!imports_here && !(replica->place && can_import(replica->place, place->device))) continue;
    struct replica *imported =
        new_replica(imports_here ? place : replica->place, storage_size(storage), MEMORY_IMPORTED);
    struct replica *exported = imported ? share_with(imports_here ? replica->place : place, &imported->memory) : NULL;
    if (!exported) {
      free(imported);
      return NULL;
    }
    imported->alias_of = storage_add_replica(storage, exported);
    storage_add_replica(storage, imported);
    return imports_here ? imported : exported;
  }
  return NULL;
}

/* A device that works in the host's memory gets pages that a GPU with a replica can reach directly. The pinning is
 * undone when the memory is freed, so it takes a context that never ends. */
static bool allocate_near_gpu(struct storage *storage, struct memory *memory) {
  const struct place *place = memory->place;
  if (memory->size < WORTH_PINNING || !place->device->shares_host_memory || !place->backend->memory_allocate_on_host)
    return false;
  FOR_EACH_NEAR_REPLICA(each, storage) {
    struct place *gpu = each->place;
    if (!gpu || !gpu->backend->host_pin || !gpu->context->is_default) continue;
    if (place->backend->memory_allocate_on_host(memory) != INTEROP_OK) return false;
    if (gpu->backend->host_pin(gpu, memory->backing, memory->size, true)) memory->pinner = gpu;
    return true;
  }
  return false;
}

interop_status placement_add_replica(struct storage *storage, struct place *place, struct replica **replica) {
  assert(place);
  if ((*replica = placement_add_mapping(storage, place))) return INTEROP_OK;
  struct replica *made = new_replica(place, storage_size(storage), MEMORY_DEVICE);
  if (!made) return FAIL_NO_MEMORY();
  made->memory = storage_plan_memory(storage, place, storage_size(storage));
  const bool may_be_special = storage_size(storage) > 0 && !made->memory.address_kind;
  error_mute();
  const bool has_memory =
      may_be_special && ((*replica = add_shared_pair(storage, place)) || allocate_near_gpu(storage, &made->memory));
  error_unmute();
  if (!has_memory) TRY_ELSE(memory_obtain(&made->memory), free(made));
  if (*replica)
    free(made);
  else
    *replica = storage_add_replica(storage, made);
  return INTEROP_OK;
}

interop_status placement_obtain_on_host(struct place *near, struct memory *memory) {
  const size_t size = memory->size;
  *memory = (struct memory){.place = near, .size = size, .kind = MEMORY_STAGING, .owned = true};
  if (near && size >= WORTH_PINNING &&
      (pool_take(memory, 0) || QUIETLY(near->backend->memory_allocate(memory, NULL)) == INTEROP_OK))
    return INTEROP_OK;
  *memory = (struct memory){.size = size, .kind = MEMORY_STAGING, .owned = true};
  if (posix_memalign(&memory->host, HOST_ALIGNMENT, size) == 0) return INTEROP_OK;
  return FAIL(INTEROP_ERROR_OUT_OF_MEMORY, "out of host memory for the host's copy of a buffer of %zu bytes", size);
}

interop_status placement_add_host_replica(struct storage *storage, struct place *near, struct replica **replica) {
  struct replica *made = new_replica(NULL, storage_size(storage), MEMORY_STAGING);
  if (!made) return FAIL_NO_MEMORY();
  if (storage->home.memory.host) {
    made->memory.host = storage->home.memory.host;
    made->memory.owned = false;
    made->alias_of = &storage->home;
  } else {
    TRY_ELSE(placement_obtain_on_host(near, &made->memory), free(made));
  }
  *replica = storage_add_replica(storage, made);
  return INTEROP_OK;
}

interop_route placement_route(const struct place *from, const struct place *to) {
  if (places_share_memory(from, to)) return INTEROP_ROUTE_DEVICE_COPY;
  if (from->backend != to->backend || !to->backend->reaches_peer) return INTEROP_ROUTE_STAGED;
  if (from->device != to->device && !feature_is_enabled(FEATURE_PEER)) return INTEROP_ROUTE_STAGED;
  if (!to->backend->reaches_peer(from, to)) return INTEROP_ROUTE_STAGED;
  return from->device == to->device ? INTEROP_ROUTE_DEVICE_COPY : INTEROP_ROUTE_PEER_COPY;
}

static interop_route predict_route(const struct place *from, const struct place *to, uint32_t flags) {
  const bool is_pointer = flags == INTEROP_BUFFER_POINTER;
  if (places_share_memory(from, to))
    return is_pointer && from->device->confines_addresses && from->device->whole != to->device->whole
               ? INTEROP_ROUTE_STAGED
               : INTEROP_ROUTE_SAME_MEMORY;
  if (is_pointer && to->device->address_kind) return placement_route(from, to);
  interop_device *exporter = flags == INTEROP_BUFFER_SHAREABLE ? find_exporter(from) : NULL;
  if (exporter && can_import(to, exporter)) return INTEROP_ROUTE_SHARED;
  /* The memory comes from the exporter's default context, which `to` uses unless it wraps a private one. */
  struct place *place;
  if (exporter && exporter != from->device && exporter == to->device &&
      QUIETLY(context_find_place(NULL, exporter, exporter->info.backend, &place)) == INTEROP_OK &&
      places_share_memory(place, to))
    return INTEROP_ROUTE_SHARED;
  if (can_import(to, from->device) || can_import(from, to->device)) return INTEROP_ROUTE_DEVICE_COPY;
  return placement_route(from, to);
}

static interop_status get_route(const interop_queue *from, const interop_queue *to, uint32_t flags,
                                interop_route *route) {
  REQUIRE_NOT_NULL(from);
  REQUIRE_NOT_NULL(to);
  REQUIRE_NOT_NULL(route);
  TRY(require_buffer_flags("buffer_flags", flags));
  *route = predict_route(from->stream.place, to->stream.place, flags);
  return INTEROP_OK;
}

interop_status interop_queue_get_route(const interop_queue *from, const interop_queue *to, uint32_t buffer_flags,
                                       interop_route *route) {
  return PUBLIC_CALL(get_route(from, to, buffer_flags, route));
}

const char *interop_route_name(interop_route route) {
  static const char *const names[] = {"same_memory", "shared", "device_copy", "peer_copy", "staged"};
  return (size_t)route < sizeof names / sizeof *names ? names[route] : "unknown";
}
