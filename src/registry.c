#include "backend.h"

extern const struct backend cuda_backend, opencl_backend, level_zero_backend;

const struct backend *registry_find(interop_backend id) {
  static const struct backend *const backends[BACKEND_LIMIT] = {
    [INTEROP_BACKEND_NONE] = NULL,
#if INTEROP_HAS_CUDA
    [INTEROP_BACKEND_CUDA] = &cuda_backend,
#endif
#if INTEROP_HAS_OPENCL
    [INTEROP_BACKEND_OPENCL] = &opencl_backend,
#endif
#if INTEROP_HAS_LEVEL_ZERO
    [INTEROP_BACKEND_LEVEL_ZERO] = &level_zero_backend,
#endif
  };
  return backends[id];
}
