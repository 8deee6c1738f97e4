#include "core/device/device.h"

#include "base/process.h"
#include "base/settings.h"

#include <stdio.h>
#include <string.h>

static void complete_info(interop_device *device, interop_device *whole, uint32_t index) {
  device->whole = whole;
  device->info.name = device->name;
  device->info.selector = device->selector;
  device->info.pci_address = device->pci_address;
  device->info.vendor = device->vendor;
  device->info.driver_version = device->driver_version;
  device->info.backend = device->platform->backend->id;
  device->info.index = index;
}

void device_name_part(interop_device *part, interop_device *whole) {
  (void)snprintf(part->selector, sizeof part->selector, "%.16s/%u", whole->selector, whole->part_count++);
  complete_info(part, whole, whole->info.index);
}

static interop_status start_backend(interop_backend id, struct discovery *found) {
  const struct backend *backend = registry_find(id);
  if (!backend) return FAIL(INTEROP_ERROR_UNAVAILABLE, "the library was built without its headers");
  if (!feature_is_enabled((enum feature)(1 << id)))
    return FAIL(INTEROP_ERROR_UNAVAILABLE, "INTEROP_DISABLE turns it off");
  TRY(backend->discover(&found->devices, &found->count));
  for (size_t i = 0; i < found->count; i++) {
    interop_device *device = &found->devices[i];
    (void)snprintf(device->selector, sizeof device->selector, "%s:%zu", interop_backend_name(id), i);
    device->platform->backend = backend;
    complete_info(device, device, (uint32_t)i);
  }
  return INTEROP_OK;
}

const struct discovery *backend_discover(interop_backend backend) {
  static struct lock lock = LOCK_OF_RANK(RANK_DISCOVERY);
  static atomic_bool started[BACKEND_LIMIT];
  static struct discovery discoveries[BACKEND_LIMIT];
  struct discovery *found = &discoveries[backend];
  if (atomic_load_explicit(&started[backend], memory_order_acquire)) return found;

  lock_take(&lock);
  if (!atomic_load_explicit(&started[backend], memory_order_relaxed)) {
    /* A missing backend is no failure of the call that happened to look for it. */
    struct failure *earlier = failure_from_last_error();
    if (start_backend(backend, found) != INTEROP_OK) {
      const interop_error *error = interop_last_error();
      error_record(INTEROP_ERROR_UNAVAILABLE, backend, error->native_code, "%s is unavailable: %s",
                   interop_backend_name(backend), error->message);
      *found = (struct discovery){.failure = failure_from_last_error()};
      (void)failure_raise(earlier);
    }
    failure_release(earlier);
    atomic_store_explicit(&started[backend], true, memory_order_release);
  }
  lock_drop(&lock);
  return found;
}

interop_status backend_get_devices(interop_backend backend, interop_device **devices, size_t *count) {
  REQUIRE(backend != INTEROP_BACKEND_NONE && (size_t)backend < BACKEND_LIMIT, "backend %d is not a backend",
          (int)backend);
  TRY(settings_check());
  const struct discovery *found = backend_discover(backend);
  *devices = found->devices;
  *count = found->count;
  return found->failure ? failure_raise(found->failure) : INTEROP_OK;
}

interop_status interop_backend_check(interop_backend backend) {
  interop_device *devices;
  size_t count;
  return PUBLIC_CALL(backend_get_devices(backend, &devices, &count));
}

/* The first device that has the handle, or whose platform has it. */
static interop_status find_native(interop_backend backend, const void *native, bool of_platform,
                                  interop_device **device) {
  interop_device *devices;
  size_t count;
  TRY(backend_get_devices(backend, &devices, &count));
  for (size_t i = 0; i < count; i++) {
    if ((of_platform ? devices[i].platform->native : devices[i].native) != native) continue;
    *device = &devices[i];
    return INTEROP_OK;
  }
  return FAIL_NATIVE(INTEROP_ERROR_INVALID_ARGUMENT, backend, 0, "native is not %sone of the %zu %s device(s)",
                     of_platform ? "the platform of " : "", count, interop_backend_name(backend));
}

interop_status platform_find(interop_backend backend, const void *native, interop_platform **platform) {
  REQUIRE_NOT_NULL(platform);
  interop_device *device;
  TRY(find_native(backend, native, true, &device));
  *platform = device->platform;
  return INTEROP_OK;
}

interop_status device_find(interop_backend backend, const void *native, interop_device **device) {
  REQUIRE_NOT_NULL(device);
  return find_native(backend, native, false, device);
}

/* Lists the devices of the platform, or of all for NULL. With `each_platform`, the items are their platforms instead.
 */
static interop_status list(const interop_platform *platform, bool each_platform, size_t capacity, void *items,
                           size_t *total) {
  TRY(require_list(capacity, items, total));
  TRY(settings_check());
  size_t count = 0;
  for (size_t i = 0; i < BACKEND_COUNT; i++) {
    if (platform && platform->backend->id != backend_table[i].id) continue;
    const struct discovery *found = backend_discover(backend_table[i].id);
    for (size_t j = 0; j < found->count; j++) {
      interop_device *device = &found->devices[j];
      if (platform && device->platform != platform) continue;
      if (each_platform && j > 0 && device->platform == device[-1].platform) continue;
      if (count < capacity && each_platform) ((interop_platform **)items)[count] = device->platform;
      if (count < capacity && !each_platform) ((interop_device **)items)[count] = device;
      count++;
    }
  }
  *total = count;
  return INTEROP_OK;
}

interop_status interop_device_list(size_t capacity, interop_device **devices, size_t *total) {
  return PUBLIC_CALL(list(NULL, false, capacity, devices, total));
}

interop_status interop_platform_get_devices(const interop_platform *platform, size_t capacity, interop_device **devices,
                                            size_t *total) {
  return PUBLIC_CALL(platform ? list(platform, false, capacity, devices, total)
                              : FAIL(INTEROP_ERROR_INVALID_ARGUMENT, "platform is NULL"));
}

interop_status interop_platform_list(size_t capacity, interop_platform **platforms, size_t *total) {
  return PUBLIC_CALL(list(NULL, true, capacity, platforms, total));
}

interop_backend interop_platform_get_backend(const interop_platform *platform) {
  if (!platform) return INTEROP_BACKEND_NONE;
  return platform->backend->id;
}

const char *interop_platform_get_name(const interop_platform *platform) { return platform ? platform->name : NULL; }

const interop_device_info *interop_device_get_info(const interop_device *device) {
  return device ? &device->info : NULL;
}

interop_backend interop_device_get_backend(const interop_device *device) {
  if (!device) return INTEROP_BACKEND_NONE;
  return device->info.backend;
}

interop_platform *interop_device_get_platform(const interop_device *device) { return device ? device->platform : NULL; }

bool interop_device_is_same_hardware(const interop_device *first, const interop_device *second) {
  static const uint8_t unknown[sizeof first->info.uuid];
  if (!first || !second) return false;
  if (first->platform == second->platform) return first == second;
  return memcmp(first->info.uuid, unknown, sizeof unknown) != 0 &&
         memcmp(first->info.uuid, second->info.uuid, sizeof unknown) == 0;
}
