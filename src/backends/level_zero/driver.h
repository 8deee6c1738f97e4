/* The loader's functions, all of API 1.0 unless optional, and their results as errors. */
#ifndef LEVEL_ZERO_DRIVER_H
#define LEVEL_ZERO_DRIVER_H

#include "backend.h"

#include <level_zero/ze_api.h>

/* clang-format off */
#define LEVEL_ZERO_FUNCTIONS(X)                                                                                        \
  X(zeInit) X(zeDriverGet) X(zeDriverGetApiVersion) X(zeDriverGetProperties)                                           \
  X(zeDeviceGet) X(zeDeviceGetProperties) X(zeDeviceGetComputeProperties) X(zeDeviceGetMemoryProperties)               \
  X(zeDeviceGetCommandQueueGroupProperties) X(zeDeviceGetSubDevices) X(zeDeviceCanAccessPeer)                          \
  X(zeDeviceGetMemoryAccessProperties) X(zeDeviceGetModuleProperties)                                                  \
  X(zeContextCreate) X(zeContextDestroy)                                                                               \
  X(zeCommandQueueExecuteCommandLists) X(zeCommandQueueSynchronize) X(zeCommandQueueDestroy)                           \
  X(zeCommandListCreate) X(zeCommandListCreateImmediate) X(zeCommandListClose) X(zeCommandListReset)                   \
  X(zeCommandListDestroy) X(zeCommandListAppendBarrier) X(zeCommandListAppendMemoryCopy)                               \
  X(zeCommandListAppendMemoryFill) X(zeCommandListAppendLaunchKernel) X(zeCommandListAppendMemoryCopyRegion)           \
  X(zeEventPoolCreate) X(zeEventPoolDestroy) X(zeEventCreate) X(zeEventDestroy) X(zeEventHostReset)                    \
  X(zeEventHostSynchronize) X(zeEventQueryStatus) X(zeEventQueryKernelTimestamp)                                       \
  X(zeMemAllocDevice) X(zeMemAllocHost) X(zeMemAllocShared) X(zeMemFree) X(zeMemGetAllocProperties)                    \
  X(zeMemGetAddressRange)                                                                                              \
  X(zeModuleCreate) X(zeModuleDestroy) X(zeModuleGetKernelNames) X(zeModuleBuildLogGetString)                          \
  X(zeModuleBuildLogDestroy) X(zeModuleGetNativeBinary)                                                                \
  X(zeKernelCreate) X(zeKernelDestroy) X(zeKernelGetName) X(zeKernelGetProperties) X(zeKernelSetArgumentValue)         \
  X(zeKernelSetGroupSize) X(zeKernelSetIndirectAccess)
/* clang-format on */

/* ze_init_driver_type_desc_t of API 1.10, which older headers lack. */
struct driver_types {
  uint32_t stype;
  const void *next;
  uint32_t flags;
};

#define LEVEL_ZERO_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): a declarator */
struct level_zero_driver {
  LEVEL_ZERO_FUNCTIONS(LEVEL_ZERO_MEMBER)
  /* Optional. */
  LEVEL_ZERO_MEMBER(zeDevicePciGetPropertiesExt)
  ze_result_t (*zeCommandListHostSynchronize)(ze_command_list_handle_t list, uint64_t timeout);
  ze_result_t (*zeInitDrivers)(uint32_t *count, ze_driver_handle_t *drivers, struct driver_types *types);
};
extern __attribute__((visibility("hidden"))) struct level_zero_driver level_zero;

interop_status level_zero_load(void);

const char *level_zero_result_name(ze_result_t result);
__attribute__((cold)) void level_zero_record(ze_result_t result, const char *function);

static inline interop_status level_zero_status(ze_result_t result) {
  switch (result) {
  case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY:
  case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
  case ZE_RESULT_ERROR_UNSUPPORTED_SIZE: return INTEROP_ERROR_OUT_OF_MEMORY;
  case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE: return INTEROP_ERROR_UNSUPPORTED;
  default: return INTEROP_ERROR_DRIVER;
  }
}

interop_status level_zero_check(ze_result_t result, const char *function);

/* Calls the driver and gives a status. */
#define ZE(function, ...) level_zero_check(level_zero.function(__VA_ARGS__), #function)
/* Fills the array `items` from a function that ends in (count, items). It asks for the number first, because Intel's
 * driver 22.43 doesn't lower a count that is too high, as the specification says it must. */
#define ZE_LIST(function, handle, count, items)                                                                        \
  do {                                                                                                                 \
    (count) = 0;                                                                                                       \
    TRY(ZE(function, handle, &(count), NULL));                                                                         \
    if ((count) > sizeof(items) / sizeof *(items)) (count) = sizeof(items) / sizeof *(items);                          \
    if ((count) > 0) TRY(ZE(function, handle, &(count), items));                                                       \
  } while (0)
#define FAIL_ZE(status, result, ...) FAIL_NATIVE(status, INTEROP_BACKEND_LEVEL_ZERO, result, __VA_ARGS__)

#endif
