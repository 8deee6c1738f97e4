/* Starting the driver, and what it says about its devices. */
#include "driver.h"
#include "identity.h"
#include "kernel_abi.h"

#include <stdio.h>

struct machine machine = {
    .driver_version = 13000,
    .device_count = DEVICE_LIMIT,
    .peer_access = true,
    .memory_size = (size_t)2 << 30,
    .attributes =
        {
            [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = MAX_BLOCK_SIZE,
            [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
            [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = 1024,
            [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
            [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
            [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = 65535,
            [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z] = 65535,
            [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = DEFAULT_SHARED_SIZE,
            [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = MAX_SHARED_SIZE,
            [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
            [CU_DEVICE_ATTRIBUTE_MAX_PITCH] = INT32_MAX,
            [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 4,
            [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
            [CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY] = 1,
            [CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING] = 1,
            [CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED] = 1,
            [CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH] = 1,
            [CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY] = 1,
            [CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS] = 1,
            [CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED] = 1,
            [CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM] = 1,
            [CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED] = 1,
            [CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED] = 1,
            [CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED] = 1,
        },
};

CUresult device_check(CUdevice device) {
  return device >= 0 && device < machine.device_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult device_take_memory(CUdevice device, size_t size) {
  if (size > machine.memory_size - machine.memory_used[device]) return CUDA_ERROR_OUT_OF_MEMORY;
  machine.memory_used[device] += size;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  ENTER(BEFORE_INIT);
  REQUIRE(flags == 0);
  tally.initialized = machine.device_count > 0;
  return tally.initialized ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
  ENTER(BEFORE_INIT);
  *version = machine.driver_version;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  ENTER(0);
  *count = machine.device_count;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER(0);
  TRY(device_check(ordinal));
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int capacity, CUdevice device) {
  ENTER(0);
  TRY(device_check(device));
  (void)snprintf(name, (size_t)capacity, "CUDA test double %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  ENTER(0);
  TRY(device_check(device));
  double_uuid(device, uuid->bytes);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *address, int capacity, CUdevice device) {
  ENTER(0);
  TRY(device_check(device));
  (void)snprintf(address, (size_t)capacity, "0000:%02X:00.0", 0x3B + device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER(0);
  TRY(device_check(device));
  REQUIRE(attribute > 0 && attribute < CU_DEVICE_ATTRIBUTE_MAX);
  *value = machine.attributes[attribute];
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  ENTER(0);
  TRY(device_check(device));
  *bytes = machine.memory_size;
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *available, size_t *total) {
  ENTER(NEEDS_CONTEXT);
  *total = machine.memory_size;
  *available = machine.memory_size - machine.memory_used[context_current()->device];
  return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *possible, CUdevice device, CUdevice peer) {
  ENTER(0);
  TRY(device_check(device));
  TRY(device_check(peer));
  *possible = machine.peer_access && device != peer;
  return CUDA_SUCCESS;
}
