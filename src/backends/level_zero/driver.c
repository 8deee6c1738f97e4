#include "backends/level_zero/driver.h"

#include "base/process.h"

struct level_zero_driver level_zero;

const char *level_zero_result_name(ze_result_t result) {
#define NAME(suffix)                                                                                                   \
  case ZE_RESULT_ERROR_##suffix: return "ZE_RESULT_ERROR_" #suffix
  switch (result) {
    NAME(DEVICE_LOST);
    NAME(OUT_OF_HOST_MEMORY);
    NAME(OUT_OF_DEVICE_MEMORY);
    NAME(MODULE_BUILD_FAILURE);
    NAME(MODULE_LINK_FAILURE);
    NAME(INSUFFICIENT_PERMISSIONS);
    NAME(DEPENDENCY_UNAVAILABLE);
    NAME(UNINITIALIZED);
    NAME(UNSUPPORTED_VERSION);
    NAME(UNSUPPORTED_FEATURE);
    NAME(UNSUPPORTED_SIZE);
    NAME(INVALID_ARGUMENT);
    NAME(INVALID_NULL_HANDLE);
    NAME(INVALID_NULL_POINTER);
    NAME(INVALID_SIZE);
    NAME(INVALID_SYNCHRONIZATION_OBJECT);
    NAME(INVALID_NATIVE_BINARY);
    NAME(INVALID_GROUP_SIZE_DIMENSION);
    NAME(INVALID_KERNEL_ARGUMENT_INDEX);
    NAME(INVALID_KERNEL_ARGUMENT_SIZE);
    NAME(INVALID_MODULE_UNLINKED);
    NAME(UNKNOWN);
  default: return "an error";
  }
}

void level_zero_record(ze_result_t result, const char *function) {
  error_record(level_zero_status(result), INTEROP_BACKEND_LEVEL_ZERO, result, "%s returned %s (0x%x)", function,
               level_zero_result_name(result), (unsigned)result);
}

interop_status level_zero_load(void) {
#define SLOT(name) {#name, (void *)&level_zero.name},
  static const struct {
    const char *name;
    void *slot;
  } required[] = {LEVEL_ZERO_FUNCTIONS(SLOT)};
  static const char *const names[] = {"libze_loader.so.1", NULL};

  void *loader = NULL;
  TRY(library_open(INTEROP_BACKEND_LEVEL_ZERO, names, "libze1", &loader));
  for (size_t i = 0; i < sizeof required / sizeof *required; i++)
    if (!library_find(loader, required[i].name, required[i].slot))
      return FAIL_ZE(INTEROP_ERROR_UNAVAILABLE, 0, "%s lacks %s", names[0], required[i].name);
  library_find(loader, "zeDevicePciGetPropertiesExt", (void *)&level_zero.zeDevicePciGetPropertiesExt);
  library_find(loader, "zeCommandListHostSynchronize", (void *)&level_zero.zeCommandListHostSynchronize);
  library_find(loader, "zeInitDrivers", (void *)&level_zero.zeInitDrivers);

  /* Older drivers need this call, and it may be mixed with zeInitDrivers. With a flag, the loader would unload the
   * drivers that it excludes for the whole process. */
  const ze_result_t result = level_zero.zeInit(0);
  if (result != ZE_RESULT_SUCCESS)
    return FAIL_ZE(INTEROP_ERROR_UNAVAILABLE, result,
                   "zeInit returned %s: no driver found a device; Intel's is in libze-intel-gpu1 or intel-opencl-icd",
                   level_zero_result_name(result));
  process_watch();
  return INTEROP_OK;
}

interop_status level_zero_check(ze_result_t result, const char *function) {
  if (LIKELY(result == ZE_RESULT_SUCCESS)) return INTEROP_OK;
  level_zero_record(result, function);
  return level_zero_status(result);
}
