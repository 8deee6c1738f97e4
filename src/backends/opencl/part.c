/* Sub-devices, which the library gets to know only when the user wraps one. */
#include "backends/opencl/driver.h"

#include <search.h>
#include <stdlib.h>

struct part {
  interop_device device;
  struct opencl_device state;
};

cl_device_id opencl_find_whole(cl_device_id device) {
  cl_device_id parent;
  while (cl.GetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, NULL) == CL_SUCCESS && parent)
    device = parent;
  return device;
}

static int compare_natives(const void *first, const void *second) {
  const uintptr_t one = (uintptr_t)((const interop_device *)first)->native,
                  other = (uintptr_t)((const interop_device *)second)->native;
  return (one > other) - (one < other);
}

static interop_status find_or_add(interop_device *whole, cl_device_id native, part_namer *name,
                                  interop_device **device) {
  static void *parts; /* a tree, for tsearch */
  interop_device *const *found = tfind(&(interop_device){.native = native}, &parts, compare_natives);
  if (!found) {
    struct part *made = calloc(1, sizeof *made);
    if (!made) return FAIL_NO_MEMORY();
    made->device = (interop_device){.platform = whole->platform, .native = native, .state = &made->state};
    TRY_ELSE(opencl_device_describe(&made->device), free(made));
    if (!(found = tsearch(&made->device, &parts, compare_natives))) return free(made), FAIL_NO_MEMORY();
    /* For good, like every device. The handle then can't come to mean another. */
    cl.RetainDevice(native);
    name(&made->device, whole);
  }
  *device = *found;
  return INTEROP_OK;
}

interop_status opencl_find_part(interop_device *whole, cl_device_id native, part_namer *name, interop_device **device) {
  static struct lock lock = LOCK_OF_RANK(RANK_BACKEND);
  return UNDER_LOCK(&lock, find_or_add(whole, native, name, device));
}
