/* Devices of other kinds, with memory of their own. QUIRKS_KINDS has a letter for each device of the first platform: g
 * for a GPU, a for an accelerator, and c for the CPU that it is. */
#include "layer.h"

enum { MOST_DEVICES = 8 };

static cl_icd_dispatch below;

static char kind_of(cl_device_id device) {
  const char *kinds = getenv("QUIRKS_KINDS");
  cl_platform_id platform = NULL;
  cl_device_id devices[MOST_DEVICES] = {NULL};
  below.clGetPlatformIDs(1, &platform, NULL);
  below.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, NULL);
  for (size_t i = 0; kinds && i < MOST_DEVICES && kinds[i]; i++)
    if (devices[i] == device) return kinds[i];
  return 'c';
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *total) {
  const char kind = kind_of(device);
  const cl_device_type type = kind == 'g' ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ACCELERATOR;
  const cl_bool is_unified = CL_FALSE;
  if (kind != 'c' && name == CL_DEVICE_TYPE) return answer(&type, sizeof type, capacity, value, total);
  if (kind != 'c' && name == CL_DEVICE_HOST_UNIFIED_MEMORY)
    return answer(&is_unified, sizeof is_unified, capacity, value, total);
  return below.clGetDeviceInfo(device, name, capacity, value, total);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
                           const void *from, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  quirks_state.transfers++;
  quirks_state.last_host_memory = from;
  return below.clEnqueueWriteBuffer(queue, memory, blocks, offset, size, from, wait_count, waits, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size, void *to,
                          cl_uint wait_count, const cl_event *waits, cl_event *event) {
  quirks_state.transfers++;
  quirks_state.last_host_memory = to;
  return below.clEnqueueReadBuffer(queue, memory, blocks, offset, size, to, wait_count, waits, event);
}

void act_as_kinds(cl_icd_dispatch *table) {
  below = *table;
  table->clGetDeviceInfo = get_device_info;
  table->clEnqueueWriteBuffer = write_buffer;
  table->clEnqueueReadBuffer = read_buffer;
}
