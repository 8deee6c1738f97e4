#include "inventory.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(interop_status status) {
  if (status != INTEROP_OK) errx(EXIT_FAILURE, "%s", interop_last_error()->message);
}

static void *require_memory(void *memory) {
  if (memory == NULL) err(EXIT_FAILURE, NULL);
  return memory;
}

/* A copy of the error's message, less the name of the call that this tool made; NULL for success. */
static char *reason_for(interop_status status) {
  if (status == INTEROP_OK) return NULL;
  const char *message = interop_last_error()->message;
  const char *colon = strstr(message, ": ");
  return require_memory(strdup(colon != NULL ? colon + 2 : message));
}

void format_library_version(char *text, size_t size) {
  const uint32_t version = interop_version();
  snprintf(text, size, "%u.%u.%u", version / 1000000, version / 1000 % 1000, version % 1000);
}

/* In the form that nvidia-smi and clinfo print. */
static void format_uuid(char *text, const uint8_t uuid[16]) {
  static const uint8_t unknown[16];
  if (memcmp(uuid, unknown, sizeof unknown) == 0) return;
  for (size_t i = 0; i < sizeof unknown; i++)
    text += snprintf(text, sizeof "-00", "%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", uuid[i]);
}

static void describe_device(interop_device *device, struct device_entry *entry) {
  entry->device = device;
  entry->info = interop_device_get_info(device);
  entry->kind = entry->info->kind == INTEROP_DEVICE_GPU   ? "gpu"
                : entry->info->kind == INTEROP_DEVICE_CPU ? "cpu"
                                                          : "other";
  entry->platform = interop_platform_get_name(interop_device_get_platform(device));
  format_uuid(entry->uuid, entry->info->uuid);
}

static void find_devices(struct inventory *inventory) {
  size_t count;
  require(interop_device_list(0, NULL, &count));
  if (count == 0) return;
  interop_device **devices = require_memory(calloc(count, sizeof(interop_device *)));
  require(interop_device_list(count, devices, &(size_t){0}));
  inventory->device_count = count;
  inventory->devices = require_memory(calloc(count, sizeof *inventory->devices));
  for (size_t i = 0; i < count; i++) describe_device(devices[i], &inventory->devices[i]);
  free(devices);
}

static void check_backend(const struct inventory *inventory, interop_backend backend, struct backend_entry *entry) {
  entry->backend = backend;
  entry->reason = reason_for(interop_backend_check(backend));
  for (size_t i = 0; i < inventory->device_count; i++)
    entry->device_count += inventory->devices[i].info->backend == backend;
}

static const char *route_between(const struct device_entry *from, const struct device_entry *to, uint32_t flags) {
  interop_route route;
  require(interop_queue_get_route(from->queue, to->queue, flags, &route));
  return interop_route_name(route);
}

static void find_routes(struct inventory *inventory) {
  const size_t count = inventory->device_count;
  if (count < 2) return;
  struct device_entry *const first = inventory->devices, *const end = first + count;
  for (struct device_entry *entry = first; entry < end; entry++)
    entry->error = reason_for(interop_queue_create(NULL, entry->device, 0, &entry->queue));

  inventory->routes = require_memory(calloc(count * count, sizeof *inventory->routes));
  for (const struct device_entry *from = first; from < end; from++) {
    for (const struct device_entry *to = first; to < end; to++) {
      if (from == to || from->queue == NULL || to->queue == NULL) continue;
      inventory->routes[inventory->route_count++] =
          (struct route_entry){from->info->selector, to->info->selector, route_between(from, to, 0),
                               route_between(from, to, INTEROP_BUFFER_SHAREABLE)};
    }
  }
}

void inventory_take(struct inventory *inventory) {
  *inventory = (struct inventory){0};
  format_library_version(inventory->version, sizeof inventory->version);
  find_devices(inventory);
  for (int i = 0; i < BACKEND_COUNT; i++)
    check_backend(inventory, (interop_backend)(INTEROP_BACKEND_CUDA + i), &inventory->backends[i]);
  interop_device *chosen = NULL;
  inventory->default_error = reason_for(interop_device_select(NULL, &chosen));
  inventory->default_device = chosen;
  find_routes(inventory);
}

void inventory_free(struct inventory *inventory) {
  for (size_t i = 0; i < BACKEND_COUNT; i++) free(inventory->backends[i].reason);
  for (size_t i = 0; i < inventory->device_count; i++) {
    interop_queue_release(inventory->devices[i].queue);
    free(inventory->devices[i].error);
  }
  free(inventory->devices);
  free(inventory->routes);
  free(inventory->default_error);
}
