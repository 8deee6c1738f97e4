/* A machine with more platforms than the library lists. Each is the first real one, with its first device over and
 * over: QUIRKS_DEVICES times. */
#include "layer.h"

enum { PLATFORMS = 40 };

static cl_icd_dispatch below;

static cl_int get_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *total) {
  for (cl_uint i = 0; platforms && i < capacity && i < PLATFORMS; i++) below.clGetPlatformIDs(1, &platforms[i], NULL);
  if (total) *total = PLATFORMS;
  return CL_SUCCESS;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                          cl_uint *total) {
  const char *wanted = getenv("QUIRKS_DEVICES");
  const cl_uint count = wanted ? (cl_uint)strtoul(wanted, NULL, 10) : 1;
  for (cl_uint i = 0; devices && i < capacity && i < count; i++)
    below.clGetDeviceIDs(platform, type, 1, &devices[i], NULL);
  if (total) *total = count;
  return CL_SUCCESS;
}

void act_as_crowd(cl_icd_dispatch *table) {
  below = *table;
  table->clGetPlatformIDs = get_platforms;
  table->clGetDeviceIDs = get_devices;
}
