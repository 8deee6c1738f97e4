#include "backends/cuda/driver.h"

struct cuda_scope cuda_scope_open_in(const struct place *place, CUcontext context, bool relaxed) {
  if (cuda_place_is_lost(place)) return (struct cuda_scope){.result = CUDA_ERROR_CONTEXT_IS_DESTROYED};
  return cuda_scope_open(context, relaxed);
}

interop_status cuda_scope_refuse(const struct place *place, CUresult result) {
  return cuda_place_was_reset(place) ? place_refuse_lost(place) : cuda_check("cuCtxSetCurrent", result);
}
