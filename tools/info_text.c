#include "inventory.h"

#include <stdio.h>

static void print_backend(const struct backend_entry *entry) {
  printf("  %-14s", interop_backend_name(entry->backend));
  if (entry->reason != NULL) {
    printf("missing: %s\n", entry->reason);
  } else {
    printf("%zu device%s\n", entry->device_count, entry->device_count == 1 ? "" : "s");
  }
}

static void print_detail(const char *label, const char *text) {
  if (text != NULL && text[0] != 0) printf("  %-14s%s %s\n", "", label, text);
}

static void print_device(const struct inventory *inventory, const struct device_entry *entry) {
  const interop_device_info *info = entry->info;
  printf("  %-14s%s\n", info->selector, info->name);
  printf("  %-14s%s, %u compute units, %.1f GiB%s, on %s\n", "", entry->kind, info->compute_units,
         (double)info->memory_size / (1 << 30), info->shares_host_memory ? " of the host's memory" : "",
         entry->platform);
  printf("  %-14ssub-groups of at most %zu, %s double, %s half arithmetic\n", "", info->subgroup_size,
         info->has_fp64 ? "has" : "no", info->has_fp16 ? "has" : "no");
  print_detail("vendor", info->vendor);
  print_detail("driver", info->driver_version);
  print_detail("PCI", info->pci_address);
  print_detail("UUID", entry->uuid);
  for (size_t i = 0; i < inventory->device_count; i++)
    if (are_twins(entry, &inventory->devices[i]))
      print_detail("same hardware as", inventory->devices[i].info->selector);
  print_detail("unusable:", entry->error);
}

void print_as_text(const struct inventory *inventory) {
  printf("libinterop %s\n\nBackends\n", inventory->version);
  for (size_t i = 0; i < BACKEND_COUNT; i++) print_backend(&inventory->backends[i]);

  if (inventory->device_count > 0) puts("\nDevices");
  for (size_t i = 0; i < inventory->device_count; i++) print_device(inventory, &inventory->devices[i]);

  if (inventory->default_device != NULL) {
    printf("\nDefault device: %s\n", interop_device_get_info(inventory->default_device)->selector);
  } else {
    printf("\nNo default device: %s\n", inventory->default_error);
  }

  if (inventory->route_count > 0) printf("\nRoutes\n  %-14s%-14s%-14s%s\n", "from", "to", "ordinary", "shareable");
  for (size_t i = 0; i < inventory->route_count; i++) {
    const struct route_entry *route = &inventory->routes[i];
    printf("  %-14s%-14s%-14s%s\n", route->from, route->to, route->ordinary, route->shareable);
  }
}
