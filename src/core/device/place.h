/* A context as the lower layers see it: its places, and its counts. */
#ifndef CORE_DEVICE_PLACE_H
#define CORE_DEVICE_PLACE_H

#include "core/object/attachment.h"
#include "core/object/thread.h"

#include <sys/queue.h>

struct interop_context {
  struct lifetime lifetime; /* not counted in a default context, which never ends */
  bool is_default, adopted, owned;
  interop_context *replaced; /* the device's default before this one, which objects may still name */
  struct attachments attachments;
  LIST_HEAD(, link_end) link_ends;     /* device/link.c's */
  LIST_HEAD(, context_claim) claims;   /* timeline/pending.c's, like the next */
  struct pending_release *waiting_end; /* what is left to do when the last claim goes */
  struct pending_release *end;
  size_t place_count;
  struct place places[];
};

static inline void context_hold(interop_context *context) {
  if (!context->is_default) count_up(&context->lifetime.weak);
}

/* Takes a strong reference, for context_leave when an object ends, and a weak one, for context_drop when it is freed.
 */
static inline void context_join(interop_context *context) {
  if (!context->is_default) count_up(&context->lifetime.strong);
  context_hold(context);
}

static inline void context_leave(interop_context *context) {
  if (!context->is_default) object_release(context);
}

/* Runs no user code, so it can be called under a lock. */
void context_drop(interop_context *context);

/* Whether the caller may destroy the native context as soon as the last release returns. */
static inline bool context_is_borrowed(const interop_context *context) {
  return !context->owned && !context->places->backend->counts_references;
}

static inline bool place_is_lost(const struct place *place, bool asks_driver) {
  return place->backend->place_is_lost && place->backend->place_is_lost(place, asks_driver);
}

static inline interop_status place_check(const struct place *place) {
  return UNLIKELY(place_is_lost(place, false)) ? place_refuse_lost(place) : INTEROP_OK;
}

static inline bool places_share_native(const struct place *first, const struct place *second) {
  return first->native == second->native && first->generation == second->generation;
}

static inline bool places_share_memory(const struct place *first, const struct place *second) {
  return first == second || (first->backend == second->backend && places_share_native(first, second) &&
                             (first->backend->memory_spans_context || first->device == second->device));
}

/* For a place that shares memory with the memory's own. */
static inline bool place_reaches(const struct place *place, const struct memory *memory) {
  return !memory->is_confined || memory->place->device->whole == place->device->whole;
}

/* Whether the driver keeps it alive while work or the library uses it. */
static inline bool memory_is_counted(const struct memory *memory) {
  return memory->place && memory->place->backend->counts_references && !memory->address_kind;
}

/* Whether objects of one serve the other: they are one, or one wraps the other's native context. */
static inline bool places_share_programs(const struct place *first, const struct place *second) {
  return first == second || (first->device->whole == second->device->whole && places_share_native(first, second) &&
                             (first->context->adopted || second->context->adopted));
}

static inline bool place_can_wait_for(const struct place *waiter, const struct place *other) {
  const struct backend *backend = waiter->backend;
  if (backend != other->backend) return false;
  if (backend->markers_cross_contexts) return true;
  /* Unless the driver keeps it alive, a marker ends with its context, even if another wraps the same handle. */
  return backend->counts_references ? waiter->native == other->native : waiter->context == other->context;
}

#endif
