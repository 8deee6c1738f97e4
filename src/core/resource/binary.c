/* Hands out the code that a program was built to. */
#include "core/resource/program.h"

#include <stdlib.h>
#include <string.h>

static interop_status get_binary(const interop_program *program, interop_device *device, size_t capacity, void *bytes,
                                 size_t *total) {
  REQUIRE_NOT_NULL(program);
  REQUIRE_NOT_NULL(device);
  REQUIRE(bytes || capacity == 0, "bytes is NULL, but capacity is %zu", capacity);
  REQUIRE_NOT_NULL(total);
  const struct module *module = &program->module;
  void *native, *binary;
  TRY(natives_lend(module, module->natives, device, &native));
  size_t index = 0, size;
  while (module->places[index].device != device || module->natives[index] != native) index++;
  const struct backend *backend = module->places->backend;
  TRY(backend->module_get_binary(module, index, &binary, &size));
  if (capacity > 0) memcpy(bytes, binary, size < capacity ? size : capacity);
  free(binary);
  if (size == 0)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, backend->id, 0, "the driver has no binary of the program for %s",
                       device->selector);
  *total = size;
  return INTEROP_OK;
}

interop_status interop_program_get_binary(interop_program *program, interop_device *device, size_t capacity,
                                          void *bytes, size_t *total) {
  return PUBLIC_CALL(get_binary(program, device, capacity, bytes, total));
}
