/* A program's binary for one device. The driver gives those of all its devices at once, in an order of its own. */
#include "backends/opencl/driver.h"

#include <stdlib.h>

struct binaries {
  size_t count;
  cl_device_id *devices;
  size_t *sizes;
  unsigned char **bytes;
};

static interop_status read_binaries(cl_program program, const struct binaries *all) {
  if (!all->devices || !all->sizes || !all->bytes) return FAIL_NO_MEMORY();
  TRY(OPENCL(GetProgramInfo, program, CL_PROGRAM_DEVICES, all->count * sizeof(cl_device_id), all->devices, NULL));
  TRY(OPENCL(GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, all->count * sizeof *all->sizes, all->sizes, NULL));
  for (size_t i = 0; i < all->count; i++)
    if (!(all->bytes[i] = malloc(all->sizes[i] + 1))) return FAIL_NO_MEMORY();
  return OPENCL(GetProgramInfo, program, CL_PROGRAM_BINARIES, all->count * sizeof *all->bytes, all->bytes, NULL);
}

static interop_status take_binary(const struct binaries *all, const interop_device *device, void **bytes,
                                  size_t *size) {
  for (size_t i = 0; i < all->count; i++) {
    if (all->devices[i] != device->native || all->sizes[i] == 0) continue;
    *bytes = all->bytes[i];
    *size = all->sizes[i];
    all->bytes[i] = NULL;
    return INTEROP_OK;
  }
  /* An adopted program may be built for only some of the devices. */
  return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, INTEROP_BACKEND_OPENCL, 0,
                     "it was not built for device %s in its context", device->selector);
}

interop_status opencl_module_get_binary(const struct module *module, size_t index, void **bytes, size_t *size) {
  cl_program program = module->natives[index];
  cl_uint count;
  TRY(OPENCL_GET(Program, program, CL_PROGRAM_NUM_DEVICES, count));
  const struct binaries all = {count, calloc(count, sizeof(cl_device_id)), calloc(count, sizeof *all.sizes),
                               calloc(count, sizeof *all.bytes)};
  interop_status status = read_binaries(program, &all);
  if (status == INTEROP_OK) status = take_binary(&all, module->places[index].device, bytes, size);
  for (size_t i = 0; all.bytes && i < count; i++) free(all.bytes[i]);
  free(all.devices);
  free(all.sizes);
  free(all.bytes);
  return status;
}
