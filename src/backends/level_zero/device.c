#include "backends/level_zero/objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DRIVER_LIMIT = 16, MEMORY_LIMIT = 16, VENDOR_INTEL = 0x8086 };

static interop_status describe_queue_groups(ze_device_handle_t native, struct device_state *state) {
  for (size_t i = 0; i < GROUP_LIMIT; i++)
    state->queue_groups[i].stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
  ZE_LIST(zeDeviceGetCommandQueueGroupProperties, native, state->queue_group_count, state->queue_groups);
  for (state->compute_ordinal = 0; state->compute_ordinal < state->queue_group_count; state->compute_ordinal++)
    if (state->queue_groups[state->compute_ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
      return INTEROP_OK;
  return FAIL_ZE(INTEROP_ERROR_UNAVAILABLE, 0, "the device runs no kernels");
}

static interop_status describe_limits(interop_device *device, struct device_state *state) {
  ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  TRY(ZE(zeDeviceGetComputeProperties, device->native, &compute));
  device->info.local_memory_size = compute.maxSharedLocalMemory;
  device->info.max_group_size = compute.maxTotalGroupSize;
  device->info.max_group_shape[0] = compute.maxGroupSizeX;
  device->info.max_group_shape[1] = compute.maxGroupSizeY;
  device->info.max_group_shape[2] = compute.maxGroupSizeZ;
  state->max_group_count[0] = compute.maxGroupCountX;
  state->max_group_count[1] = compute.maxGroupCountY;
  state->max_group_count[2] = compute.maxGroupCountZ;
  for (size_t i = 0; i < 3; i++) device->max_group_count[i] = state->max_group_count[i];
  device->info.subgroup_size = 1;
  for (size_t i = 0; i < compute.numSubGroupSizes && i < ZE_SUBGROUPSIZE_COUNT; i++)
    if (compute.subGroupSizes[i] > device->info.subgroup_size) device->info.subgroup_size = compute.subGroupSizes[i];
  /* Intel's GPUs address a kernel's buffer through a descriptor whose base is a multiple of 4. */
  device->info.view_alignment = 4;

  ze_device_memory_properties_t memories[MEMORY_LIMIT];
  uint32_t count;
  for (size_t i = 0; i < MEMORY_LIMIT; i++)
    memories[i] = (ze_device_memory_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
  ZE_LIST(zeDeviceGetMemoryProperties, device->native, count, memories);
  for (size_t i = 0; i < count; i++) device->info.memory_size += memories[i].totalSize;
  return INTEROP_OK;
}

static interop_status describe_sharing(ze_device_handle_t native, struct device_state *state) {
  ze_device_memory_access_properties_t access = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
  TRY(ZE(zeDeviceGetMemoryAccessProperties, native, &access));
  state->shares_own_memory = access.sharedSingleDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT;
  state->shares_common_memory = access.sharedCrossDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT;
  return INTEROP_OK;
}

static interop_status describe_arithmetic(interop_device *device) {
  ze_device_module_properties_t modules = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  TRY(ZE(zeDeviceGetModuleProperties, device->native, &modules));
  device->info.has_fp64 = modules.flags & ZE_DEVICE_MODULE_FLAG_FP64;
  device->info.has_fp16 = modules.flags & ZE_DEVICE_MODULE_FLAG_FP16;
  return INTEROP_OK;
}

/* The driver gives only the vendor's PCI number. */
static void describe_vendor(interop_device *device, uint32_t id) {
  if (id == VENDOR_INTEL)
    snprintf(device->vendor, sizeof device->vendor, "Intel");
  else
    snprintf(device->vendor, sizeof device->vendor, "0x%04x", id);
}

static void describe_pci_address(interop_device *device) {
  ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
  if (!level_zero.zeDevicePciGetPropertiesExt ||
      level_zero.zeDevicePciGetPropertiesExt(device->native, &pci) != ZE_RESULT_SUCCESS)
    return;
  snprintf(device->pci_address, sizeof device->pci_address, "%04x:%02x:%02x.%x", pci.address.domain & 0xffff,
           pci.address.bus & 0xff, pci.address.device & 0x1f, pci.address.function & 7);
}

static interop_status describe_device(interop_device *device, struct device_state *state, ze_api_version_t version) {
  /* Since 1.2 the timer's rate is exact. Before, its period was rounded to whole nanoseconds. */
  const bool gives_rate = version >= ZE_API_VERSION_1_2;
  ze_device_properties_t properties = {.stype = gives_rate ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
                                                           : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  TRY(ZE(zeDeviceGetProperties, device->native, &properties));
  snprintf(device->name, sizeof device->name, "%.*s", ZE_MAX_DEVICE_NAME - 1, properties.name);
  device->info.kind = properties.type == ZE_DEVICE_TYPE_GPU   ? INTEROP_DEVICE_GPU
                      : properties.type == ZE_DEVICE_TYPE_CPU ? INTEROP_DEVICE_CPU
                                                              : INTEROP_DEVICE_OTHER;
  device->info.compute_units = properties.numSlices * properties.numSubslicesPerSlice * properties.numEUsPerSubslice;
  device->shares_host_memory = properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
  device->info.shares_host_memory = device->shares_host_memory || device->info.kind == INTEROP_DEVICE_CPU;
  device->info.max_buffer_size = properties.maxMemAllocSize;
  memcpy(device->info.uuid, properties.uuid.id, sizeof device->info.uuid);
  state->intel_id = properties.vendorId == VENDOR_INTEL ? properties.deviceId : 0;
  state->longest_free_pattern = version >= ZE_MAKE_VERSION(1, 6) ? 4 : 1;
  state->timestamp_bits = properties.kernelTimestampValidBits;
  const double resolution = (double)properties.timerResolution;
  state->nanoseconds_per_tick = gives_rate && resolution > 0 ? 1e9 / resolution : resolution;

  describe_vendor(device, properties.vendorId);
  describe_pci_address(device);
  TRY(describe_arithmetic(device));
  TRY(describe_limits(device, state));
  TRY(describe_sharing(device->native, state));
  return describe_queue_groups(device->native, state);
}

struct inventory {
  interop_platform platforms[DRIVER_LIMIT];
  size_t count;
  interop_device devices[DEVICE_LIMIT];
  struct device_state states[DEVICE_LIMIT];
};

/* A device that can't be described is left out. The status is that of the last failure. */
static interop_status add_driver(struct inventory *inventory, interop_platform *platform, ze_driver_handle_t driver) {
  ze_api_version_t version = ZE_API_VERSION_1_0;
  ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  ze_device_handle_t natives[DEVICE_LIMIT];
  uint32_t count;
  TRY(ZE(zeDriverGetApiVersion, driver, &version));
  TRY(ZE(zeDriverGetProperties, driver, &properties));
  ZE_LIST(zeDeviceGet, driver, count, natives);
  *platform = (interop_platform){.native = driver};
  snprintf(platform->name, sizeof platform->name, "Level Zero %u.%u", (unsigned)version >> 16,
           (unsigned)version & 0xffff);

  interop_status status = INTEROP_OK;
  for (size_t i = 0; i < count && inventory->count < DEVICE_LIMIT; i++) {
    interop_device *device = &inventory->devices[inventory->count];
    *device =
        (interop_device){.platform = platform, .native = natives[i], .state = &inventory->states[inventory->count]};
    /* The specification promises that the number grows, and gives its bits no meaning. */
    snprintf(device->driver_version, sizeof device->driver_version, "%u", properties.driverVersion);
    const interop_status described = describe_device(device, device->state, version);
    if (described == INTEROP_OK)
      inventory->count++;
    else
      status = described;
  }
  return status;
}

/* Calling both of these in one process is undefined, and current programs such as SYCL's runtime call the first. It
 * finds no driver older than API 1.10. */
static interop_status list_drivers(ze_driver_handle_t *drivers, uint32_t *count) {
  enum { INIT_DRIVER_TYPE_DESC = 0x20021 };
  struct driver_types all = {.stype = INIT_DRIVER_TYPE_DESC, .flags = UINT32_MAX};
  const ze_result_t result =
      level_zero.zeInitDrivers ? level_zero.zeInitDrivers(count, NULL, &all) : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  if (result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY) return level_zero_check(result, "zeInitDrivers");
  const bool is_current = result == ZE_RESULT_SUCCESS && *count > 0;
  if (!is_current) {
    *count = 0;
    TRY(ZE(zeDriverGet, count, NULL));
  }
  if (*count == 0) return INTEROP_OK;
  if (*count > DRIVER_LIMIT) *count = DRIVER_LIMIT;
  return is_current ? ZE(zeInitDrivers, count, drivers, &all) : ZE(zeDriverGet, count, drivers);
}

interop_status level_zero_discover(interop_device **devices, size_t *count) {
  static struct inventory inventory;
  ze_driver_handle_t drivers[DRIVER_LIMIT] = {0};
  uint32_t driver_count = 0;
  TRY(level_zero_load());
  TRY(list_drivers(drivers, &driver_count));

  interop_status status = INTEROP_OK;
  for (size_t i = 0; i < driver_count; i++) {
    const interop_status added = add_driver(&inventory, &inventory.platforms[i], drivers[i]);
    if (added != INTEROP_OK) status = added;
  }
  if (inventory.count == 0)
    return status != INTEROP_OK ? status : FAIL_ZE(INTEROP_ERROR_UNAVAILABLE, 0, "no Level Zero driver has a device");
  *devices = inventory.devices;
  *count = inventory.count;
  return INTEROP_OK;
}

bool level_zero_reaches_peer(const struct place *from, const struct place *to) {
  /* A list may only name memory of its own context. */
  ze_bool_t reaches = false;
  return from->native == to->native &&
         level_zero.zeDeviceCanAccessPeer(to->device->native, from->device->native, &reaches) == ZE_RESULT_SUCCESS &&
         reaches;
}
