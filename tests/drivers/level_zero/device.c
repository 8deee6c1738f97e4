/* The driver, its devices and contexts. */
#include "driver.h"

#include <stdio.h>
#include <string.h>

/* Their addresses are the handles. Device i's sub-device is at MOST_DEVICES + i. */
static uint64_t the_driver, the_devices[2 * MOST_DEVICES];

static uint32_t device_count(void) {
  const char *text = getenv("TEST_ZE_DEVICES");
  const unsigned long count = text ? strtoul(text, NULL, 10) : MOST_DEVICES;
  return count < MOST_DEVICES ? (uint32_t)count : MOST_DEVICES;
}

bool is_first_version(void) { return getenv("TEST_ZE_API_1_0") != NULL; }

bool offers_call_of(ze_api_version_t asked, int minor) {
  return !is_first_version() && ZE_MINOR_VERSION(asked) >= (unsigned)minor;
}

ze_device_handle_t device_handle(int index) { return (ze_device_handle_t)&the_devices[index]; }

int device_index(ze_device_handle_t device) {
  for (int i = 0; i < MOST_DEVICES; i++)
    if (device == device_handle(i)) return i;
  violation("%p is no device", (void *)device);
}

bool devices_are_peers(int first, int second) { return first == second || first + second == 1; }

size_t group_pattern_limit(uint32_t ordinal) { return ordinal == COMPUTE_GROUP ? MAX_PATTERN_SIZE : 1; }

uint32_t clamp_count(uint32_t *count, const void *items, uint32_t total) {
  const bool asks_total = *count == 0;
  /* Like Intel's driver 22.43, and against the specification, it leaves a count that is too high. */
  if (asks_total) *count = total;
  return asks_total || !items ? 0 : *count < total ? *count : total;
}

static ze_result_t test_zeInit(ze_init_flags_t flags) {
  (void)flags;
  BEGIN_CALL;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeInitDrivers(uint32_t *count, ze_driver_handle_t *drivers, const ze_base_desc_t *types) {
  BEGIN_CALL;
  RULE(types->stype == 0x20021, "wrong stype");
  if (clamp_count(count, drivers, 1)) *drivers = (ze_driver_handle_t)&the_driver;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers) {
  BEGIN_CALL;
  if (clamp_count(count, drivers, 1)) *drivers = (ze_driver_handle_t)&the_driver;
  return ZE_RESULT_SUCCESS;
}

static void check_driver(ze_driver_handle_t driver) {
  RULE(driver == (ze_driver_handle_t)&the_driver, "%p is no driver", (void *)driver);
}

static ze_result_t test_zeDriverGetApiVersion(ze_driver_handle_t driver, ze_api_version_t *version) {
  BEGIN_CALL;
  check_driver(driver);
  *version = is_first_version() ? ZE_API_VERSION_1_0 : ZE_MAKE_VERSION(1, 6);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t *properties) {
  BEGIN_CALL;
  check_driver(driver);
  properties->driverVersion = 1;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDriverGetExtensionProperties(ze_driver_handle_t driver, uint32_t *count,
                                                       ze_driver_extension_properties_t *extensions) {
  BEGIN_CALL;
  check_driver(driver);
  clamp_count(count, extensions, 0);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices) {
  BEGIN_CALL;
  check_driver(driver);
  for (uint32_t i = clamp_count(count, devices, device_count()); i-- > 0;) devices[i] = device_handle((int)i);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDeviceGetSubDevices(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *parts) {
  BEGIN_CALL;
  if (clamp_count(count, parts, 1)) *parts = device_handle(MOST_DEVICES + device_index(device));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDeviceGetProperties(ze_device_handle_t device, ze_device_properties_t *properties) {
  /* Skylake has double, Tiger Lake hasn't, and no compiler knows the third. */
  static const uint32_t models[MOST_DEVICES] = {0x1912, 0x9a49, 0xfffe};
  BEGIN_CALL;
  const int index = device_index(device);
  const bool asks_rate = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  RULE(asks_rate ? !is_first_version() : properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, "wrong stype");
  *properties =
      (ze_device_properties_t){.stype = properties->stype,
                               .pNext = properties->pNext,
                               .type = ZE_DEVICE_TYPE_GPU,
                               .vendorId = 0x8086,
                               .deviceId = models[index],
                               .flags = index == INTEGRATED_DEVICE ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0,
                               .maxMemAllocSize = MAX_ALLOCATION,
                               .numEUsPerSubslice = 8,
                               .numSubslicesPerSlice = 3,
                               .numSlices = 1,
                               .timerResolution = asks_rate ? TICKS_PER_SECOND : 1000000000 / TICKS_PER_SECOND,
                               .timestampValidBits = 36,
                               .kernelTimestampValidBits = 32,
                               .uuid = {{'z', 'e', (uint8_t)index}}};
  snprintf(properties->name, sizeof properties->name, "Level Zero test device %d", index);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDeviceGetComputeProperties(ze_device_handle_t device,
                                                     ze_device_compute_properties_t *compute) {
  BEGIN_CALL;
  device_index(device);
  RULE(compute->stype == ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES, "wrong stype");
  compute->maxTotalGroupSize = compute->maxGroupSizeX = compute->maxGroupSizeY = compute->maxGroupSizeZ =
      MAX_GROUP_SIZE;
  compute->maxGroupCountX = UINT32_MAX;
  compute->maxGroupCountY = compute->maxGroupCountZ = MAX_GROUP_COUNT_YZ;
  compute->maxSharedLocalMemory = LOCAL_MEMORY_SIZE;
  /* The specification promises no order. */
  static const uint32_t subgroup_sizes[] = {8, 32, 16};
  compute->numSubGroupSizes = sizeof subgroup_sizes / sizeof *subgroup_sizes;
  memcpy(compute->subGroupSizes, subgroup_sizes, sizeof subgroup_sizes);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDeviceGetModuleProperties(ze_device_handle_t device, ze_device_module_properties_t *modules) {
  BEGIN_CALL;
  RULE(modules->stype == ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES, "wrong stype");
  modules->flags = ZE_DEVICE_MODULE_FLAG_FP16 | (device_index(device) == 0 ? ZE_DEVICE_MODULE_FLAG_FP64 : 0);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDeviceGetMemoryProperties(ze_device_handle_t device, uint32_t *count,
                                                    ze_device_memory_properties_t *memories) {
  BEGIN_CALL;
  device_index(device);
  for (uint32_t i = clamp_count(count, memories, 2); i-- > 0;) {
    RULE(memories[i].stype == ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES, "wrong stype");
    memories[i].totalSize = 2 * MAX_ALLOCATION;
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDeviceGetMemoryAccessProperties(ze_device_handle_t device,
                                                          ze_device_memory_access_properties_t *access) {
  BEGIN_CALL;
  RULE(access->stype == ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES, "wrong stype");
  access->hostAllocCapabilities = access->deviceAllocCapabilities = access->sharedCrossDeviceAllocCapabilities =
      access->sharedSingleDeviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  if (device_index(device) == DISCRETE_DEVICE)
    access->sharedSingleDeviceAllocCapabilities |= ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t *count,
                                                               ze_command_queue_group_properties_t *groups) {
  BEGIN_CALL;
  device_index(device);
  for (uint32_t i = clamp_count(count, groups, GROUP_COUNT); i-- > 0;) {
    RULE(groups[i].stype == ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES, "wrong stype");
    groups[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
                      (i == COMPUTE_GROUP ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
    groups[i].maxMemoryFillPatternSize = group_pattern_limit(i);
    groups[i].numQueues = 1;
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDeviceCanAccessPeer(ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t *reaches) {
  BEGIN_CALL;
  *reaches = devices_are_peers(device_index(device), device_index(peer));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeDevicePciGetPropertiesExt(ze_device_handle_t device, ze_pci_ext_properties_t *pci) {
  BEGIN_CALL;
  if (is_first_version()) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  RULE(pci->stype == ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES, "wrong stype");
  pci->address = (ze_pci_address_ext_t){.bus = 0xe0 + (uint32_t)device_index(device), .device = 2};
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *description,
                                        ze_context_handle_t *handle) {
  BEGIN_CALL;
  check_driver(driver);
  RULE(description->stype == ZE_STRUCTURE_TYPE_CONTEXT_DESC, "wrong stype");
  engine_start();
  const struct object *context = object_create(TEST_ZE_CONTEXT, sizeof *context, NULL, 0, 1);
  *handle = (ze_context_handle_t)context->handle;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t test_zeContextDestroy(ze_context_handle_t handle) {
  BEGIN_DESTRUCTOR;
  object_destroy(object_get(TEST_ZE_CONTEXT, handle));
  return ZE_RESULT_SUCCESS;
}

TABLE(Global, global, table->pfnInit = test_zeInit, NEWER_ENTRY(10, pfnInit, test_zeInitDrivers))
TABLE(Driver, driver, ENTRY(Driver, Get), ENTRY(Driver, GetApiVersion), ENTRY(Driver, GetProperties),
      ENTRY(Driver, GetExtensionProperties))
TABLE(Device, device, ENTRY(Device, Get), ENTRY(Device, GetSubDevices), ENTRY(Device, GetProperties),
      ENTRY(Device, GetComputeProperties), ENTRY(Device, GetMemoryProperties), ENTRY(Device, GetMemoryAccessProperties),
      ENTRY(Device, GetCommandQueueGroupProperties), ENTRY(Device, CanAccessPeer), ENTRY(Device, PciGetPropertiesExt),
      ENTRY(Device, GetModuleProperties))
TABLE(Context, context, ENTRY(Context, Create), ENTRY(Context, Destroy))
