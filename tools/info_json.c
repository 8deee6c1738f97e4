#include "inventory.h"

#include "base/json.h"

#include <inttypes.h>

/* What is absent or unknown is null. */
static void print_member(const char *key, const char *text, const char *after) {
  if (text != NULL && text[0] != 0) {
    json_print_member(stdout, key, text, after);
  } else {
    printf("\"%s\": null%s", key, after);
  }
}

static void print_flag(const char *key, bool value) { printf("\"%s\": %s, ", key, value ? "true" : "false"); }

static void begin_element(size_t index) { printf("%s\n    {", index > 0 ? "," : ""); }

static void print_backend(const struct backend_entry *entry) {
  print_member("name", interop_backend_name(entry->backend), ", ");
  print_flag("available", entry->reason == NULL);
  print_member("reason", entry->reason, "}");
}

static void print_device(const struct inventory *inventory, const struct device_entry *entry) {
  const interop_device_info *info = entry->info;
  print_member("selector", info->selector, ", ");
  print_member("name", info->name, ", ");
  print_member("vendor", info->vendor, ", ");
  print_member("driver_version", info->driver_version, ", ");
  print_member("backend", interop_backend_name(info->backend), ", ");
  print_member("platform", entry->platform, ", ");
  print_member("kind", entry->kind, ", ");
  print_member("pci_address", info->pci_address, ", ");
  print_member("uuid", entry->uuid, ", ");
  print_member("error", entry->error, ", ");
  printf("\"compute_units\": %" PRIu32 ", \"memory_size\": %" PRIu64 ", \"max_buffer_size\": %" PRIu64 ", ",
         info->compute_units, info->memory_size, info->max_buffer_size);
  printf("\"subgroup_size\": %zu, ", info->subgroup_size);
  print_flag("has_fp64", info->has_fp64);
  print_flag("has_fp16", info->has_fp16);
  print_flag("shares_host_memory", info->shares_host_memory);
  printf("\"local_memory_size\": %zu, \"max_group_size\": %zu, \"view_alignment\": %zu, \"same_hardware\": [",
         info->local_memory_size, info->max_group_size, info->view_alignment);
  size_t twins = 0;
  for (size_t i = 0; i < inventory->device_count; i++)
    if (are_twins(entry, &inventory->devices[i]))
      printf("%s\"%s\"", twins++ > 0 ? ", " : "", inventory->devices[i].info->selector);
  printf("]}");
}

static void print_route(const struct route_entry *route) {
  print_member("from", route->from, ", ");
  print_member("to", route->to, ", ");
  print_member("ordinary", route->ordinary, ", ");
  print_member("shareable", route->shareable, "}");
}

void print_as_json(const struct inventory *inventory) {
  const interop_device_info *chosen = interop_device_get_info(inventory->default_device);
  printf("{\n  ");
  print_member("version", inventory->version, ",\n  ");
  print_member("default_device", chosen != NULL ? chosen->selector : NULL, ",\n  ");
  print_member("default_device_error", inventory->default_error, ",\n  \"backends\": [");
  for (size_t i = 0; i < BACKEND_COUNT; i++) {
    begin_element(i);
    print_backend(&inventory->backends[i]);
  }
  printf("\n  ],\n  \"devices\": [");
  for (size_t i = 0; i < inventory->device_count; i++) {
    begin_element(i);
    print_device(inventory, &inventory->devices[i]);
  }
  printf("\n  ],\n  \"routes\": [");
  for (size_t i = 0; i < inventory->route_count; i++) {
    begin_element(i);
    print_route(&inventory->routes[i]);
  }
  printf("\n  ]\n}\n");
}
