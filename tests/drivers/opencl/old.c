/* A driver of the version in QUIRKS_VERSION, such as "OpenCL 1.2 ". Its table ends before the functions of 2.0, which a
 * loader would call all the same. */
#include "layer.h"

#include <stddef.h>

static cl_icd_dispatch below;

static cl_int answer_version(size_t capacity, void *value, size_t *total) {
  const char *version = getenv("QUIRKS_VERSION");
  return version ? answer(version, strlen(version) + 1, capacity, value, total) : CL_INVALID_VALUE;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value,
                                size_t *total) {
  if (name == CL_PLATFORM_VERSION) return answer_version(capacity, value, total);
  return below.clGetPlatformInfo(platform, name, capacity, value, total);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *total) {
  if (name == CL_DEVICE_VERSION) return answer_version(capacity, value, total);
  if (name == CL_DEVICE_EXTENSIONS) return answer("", 1, capacity, value, total);
  if (name > CL_DEVICE_PRINTF_BUFFER_SIZE) return CL_INVALID_VALUE;
  return below.clGetDeviceInfo(device, name, capacity, value, total);
}

static void crash(void) { require(false, "a function of OpenCL 2.0 or later was called"); }

void act_as_old(cl_icd_dispatch *table) {
  below = *table;
  table->clGetPlatformInfo = get_platform_info;
  table->clGetDeviceInfo = get_device_info;
  void (*const missing)(void) = crash;
  for (size_t at = offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties); at < sizeof *table;
       at += sizeof missing)
    memcpy((char *)table + at, (const void *)&missing, sizeof missing);
}
