#include "native.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

void *(*native_interposer)(const char *name, void *function);

void native_find(const char *library, const char *name, void *slot) {
  void *handle = dlopen(library, RTLD_NOW);
  void *function = handle ? dlsym(handle, name) : NULL;
  if (!function) die("%s", dlerror());
  if (native_interposer) function = native_interposer(name, function);
  memcpy(slot, &function, sizeof function);
}

void native_check(int64_t code, const char *call) {
  if (code != 0) die("the test's own %s gave %" PRId64, call, code);
}

const struct native_api *native_load(interop_backend backend) {
  static const struct native_api *const apis[INTEROP_BACKEND_LEVEL_ZERO + 1] = {
    [INTEROP_BACKEND_NONE] = NULL,
#if INTEROP_HAS_CUDA
    [INTEROP_BACKEND_CUDA] = &native_cuda,
#endif
#if INTEROP_HAS_OPENCL
    [INTEROP_BACKEND_OPENCL] = &native_opencl,
#endif
#if INTEROP_HAS_LEVEL_ZERO
    [INTEROP_BACKEND_LEVEL_ZERO] = &native_level_zero,
#endif
  };
  apis[backend]->load();
  return apis[backend];
}
