/* Level Zero as a user calls it, through the loader. raw_for(INTEROP_BACKEND_LEVEL_ZERO) fills the table. */
#ifndef TESTS_LEVEL_ZERO_ZE_H
#define TESTS_LEVEL_ZERO_ZE_H

#include "../drivers/level_zero/control.h"
#include "raw.h"

#include <interop/level_zero.h>

/* clang-format off */
#define ZE_CALLS(X)                                                                                                    \
  X(zeDriverGet) X(zeDeviceGet) X(zeDeviceGetSubDevices) X(zeDeviceGetCommandQueueGroupProperties) X(zeContextCreate)  \
  X(zeContextDestroy) X(zeCommandQueueCreate) X(zeCommandQueueDestroy) X(zeCommandQueueExecuteCommandLists)            \
  X(zeCommandQueueSynchronize) X(zeCommandListCreate) X(zeCommandListCreateImmediate) X(zeCommandListClose)            \
  X(zeCommandListDestroy) X(zeCommandListAppendBarrier) X(zeCommandListAppendMemoryCopy)                               \
  X(zeCommandListAppendMemoryFill) X(zeCommandListAppendLaunchKernel) X(zeEventPoolCreate) X(zeEventPoolDestroy)       \
  X(zeEventCreate) X(zeEventDestroy) X(zeEventHostSignal) X(zeEventHostReset) X(zeEventHostSynchronize)                \
  X(zeEventQueryStatus) X(zeMemAllocDevice) X(zeMemAllocHost) X(zeMemAllocShared) X(zeMemFree)                         \
  X(zeMemGetAllocProperties) X(zeModuleCreate) X(zeModuleDestroy) X(zeModuleGetNativeBinary) X(zeKernelCreate)         \
  X(zeKernelDestroy) X(zeKernelSetArgumentValue) X(zeKernelSetGroupSize)
/* clang-format on */

#define ZE_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): a declarator */
extern struct ze_calls { ZE_CALLS(ZE_MEMBER) } ze;

void check_ze(ze_result_t result, const char *call, const char *file, int line);
#define CHECK_ZE(call) check_ze(ze.call, #call, __FILE__, __LINE__)

ze_device_handle_t ze_device(interop_device *device);
/* The first group that computes, or that only copies. */
uint32_t ze_ordinal(interop_device *device, bool computes);
interop_level_zero_queue ze_queue_create(struct raw_place place, enum interop_level_zero_queue_kind kind,
                                         bool computes);
/* Unsignalled and visible to the host. Its pool ends when the raw table destroys the context. */
ze_event_handle_t ze_event_create(ze_context_handle_t context);
/* From malloc. */
uint8_t *ze_native_binary(interop_program *program, interop_device *device, size_t *size);

#endif
