#include "core/resource/context.h"

#include "core/device/link.h"
#include "core/device/pool.h"
#include "core/timeline/pending.h"

#include <stdlib.h>

struct context_release {
  struct pending_release release;
  interop_context *context;
};

static void finish_context(struct pending_release *release) {
  interop_context *context = CONTAINER_OF(release, struct context_release, release)->context;
  attachments_destroy(&context->attachments, context->places);
  context_drop(context);
}

COLD static void end_context(void *object) {
  interop_context *context = object;
  HOLD_OFF_CANCELLATION();
  /* The caller may be about to destroy the native context, so nothing can be left to free in it. One that we have only
   * retained can stay for as long as it takes, so wrapping it for a call costs no wait. */
  const bool is_retained = !context->owned && !context_is_borrowed(context);
  context->end->runs_user_code = attachments_exist(&context->attachments);
  pending_end_context(context, context->end, thread_may_wait() && (!is_retained || context->end->runs_user_code));
  pending_collect_some();
}

COLD static interop_status build_context(size_t count, interop_device *const *devices, void *native, bool owned,
                                         interop_context **context) {
  REQUIRE_NOT_NULL(context);
  REQUIRE_NOT_NULL(devices);
  REQUIRE(count > 0, "count is 0, and a context needs a device");
  for (size_t i = 0; i < count; i++) {
    REQUIRE(devices[i], "devices[%zu] is NULL", i);
    TRY(require_backend("one of the devices", devices[i]->info.backend, devices[0]->info.backend));
    REQUIRE(devices[i]->platform == devices[0]->platform, "devices[%zu] is on another platform than devices[0]", i);
    for (size_t j = 0; j < i; j++)
      REQUIRE(devices[i] != devices[j], "devices[%zu] is a duplicate of devices[%zu]", i, j);
  }

  interop_context *made = malloc(sizeof *made + count * sizeof *made->places + sizeof(struct context_release));
  if (!made) return FAIL_NO_MEMORY();
  static const struct release_steps steps = {.finish = finish_context};
  struct context_release *end = (void *)&made->places[count];
  *end = (struct context_release){{.steps = &steps}, made};
  *made = (interop_context){.lifetime = LIFETIME_ENDING_IN(end_context),
                            .end = &end->release,
                            .adopted = native != NULL,
                            .owned = owned,
                            .place_count = count};
  const struct backend *backend = devices[0]->platform->backend;
  for (size_t i = 0; i < count; i++)
    made->places[i] = (struct place){.backend = backend, .device = devices[i], .context = made, .native = native};
  TRY_ELSE(backend->context_create(made->places, count), free(made));
  *context = made;
  return INTEROP_OK;
}

interop_status interop_context_create(size_t count, interop_device *const *devices, interop_context **context) {
  return PUBLIC_CALL(build_context(count, devices, NULL, true, context));
}

interop_status context_adopt(size_t count, interop_device *const *devices, void *native, interop_ownership ownership,
                             interop_context **context) {
  REQUIRE_NOT_NULL(native);
  TRY(require_ownership(ownership));
  return build_context(count, devices, native, ownership == INTEROP_TRANSFER, context);
}

COLD interop_status context_get_default(interop_device *device, bool asks_driver, interop_context **context) {
  static struct lock lock = LOCK_OF_RANK(RANK_DEFAULT_CONTEXTS);
  REQUIRE_NOT_NULL(device);
  REQUIRE_NOT_NULL(context);
  interop_status status = INTEROP_OK;
  interop_context *found = atomic_load_explicit(&device->default_context, memory_order_acquire);
  if (!found || place_is_lost(found->places, asks_driver)) {
    lock_take(&lock);
    interop_context *old = found = atomic_load(&device->default_context);
    if ((!old || place_is_lost(old->places, false)) &&
        (status = build_context(1, &device, NULL, true, &found)) == INTEROP_OK) {
      found->is_default = true;
      found->replaced = old;
      atomic_store(&device->default_context, found);
    }
    lock_drop(&lock);
    if (old && found != old) pool_forget(old);
    if (old && found != old) link_give_back(old);
  }
  if (status == INTEROP_OK) *context = found;
  return status;
}

interop_status interop_device_get_default_context(interop_device *device, interop_context **context) {
  return PUBLIC_CALL(context_get_default(device, true, context));
}

interop_status context_find_place(interop_context *context, interop_device *device, interop_backend backend,
                                  struct place **place) {
  REQUIRE_NOT_NULL(device);
  if (device->info.backend != backend) return require_backend("device", device->info.backend, backend);
  interop_context *known = context ? NULL : atomic_load_explicit(&device->default_context, memory_order_acquire);
  if (LIKELY(known) && !place_is_lost(*place = known->places, false)) return INTEROP_OK;
  if (!context) TRY(context_get_default(device, false, &context));
  TRY(require_backend("context", context->places->backend->id, backend));
  for (size_t i = 0; i < context->place_count; i++) {
    if (context->places[i].device != device) continue;
    *place = &context->places[i];
    return place_check(*place);
  }
  return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, backend, 0, "device %s is not in the context", device->selector);
}

interop_status context_lend(interop_context *context, interop_backend backend, struct place **places, size_t *count) {
  REQUIRE_NOT_NULL(context);
  TRY(require_backend("context", context->places->backend->id, backend));
  for (size_t i = 0; i < context->place_count; i++) TRY(place_check(&context->places[i]));
  *places = context->places;
  *count = context->place_count;
  return INTEROP_OK;
}

interop_context *interop_context_retain(interop_context *context) {
  if (context && !context->is_default) count_up(&context->lifetime.strong);
  return context;
}

void interop_context_release(interop_context *context) {
  if (context) context_leave(context);
}

interop_backend interop_context_get_backend(const interop_context *context) {
  if (!context) return INTEROP_BACKEND_NONE;
  return context->places->backend->id;
}

static interop_status list_devices(const interop_context *context, size_t capacity, interop_device **devices,
                                   size_t *total) {
  REQUIRE_NOT_NULL(context);
  TRY(require_list(capacity, devices, total));
  for (size_t i = 0; i < capacity && i < context->place_count; i++) devices[i] = context->places[i].device;
  *total = context->place_count;
  return INTEROP_OK;
}

interop_status interop_context_get_devices(const interop_context *context, size_t capacity, interop_device **devices,
                                           size_t *total) {
  return PUBLIC_CALL(list_devices(context, capacity, devices, total));
}

interop_status interop_context_set_attachment(interop_context *context, const void *key, void *value,
                                              void (*destroy)(void *)) {
  return PUBLIC_CALL(context ? attachments_set(&context->attachments, key, value, destroy)
                             : FAIL(INTEROP_ERROR_INVALID_ARGUMENT, "context is NULL"));
}

void *interop_context_get_attachment(interop_context *context, const void *key) {
  return context ? attachments_get(&context->attachments, key) : NULL;
}
