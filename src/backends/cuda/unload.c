/* Unloading a module waits for the whole device. So one whose kernels may still be running is put aside, until a call
 * that waits like that anyway: the next load or unload in its place, or the end of the place. */
#include "backends/cuda/driver.h"

#include <stdlib.h>

struct retired_module {
  struct retired_module *next;
  CUmodule native;
};

static void unload_now(const struct place *place, CUmodule native) {
  CUDA_SCOPE(place, true);
  if (scope.result == CUDA_SUCCESS) cu.ModuleUnload(native);
}

void cuda_unload_retired(const struct place *place) {
  struct retired_module *retired = atomic_exchange(&((struct cuda_place *)place->state)->retired_modules, NULL);
  for (struct retired_module *next; retired; retired = next) {
    next = retired->next;
    unload_now(place, retired->native);
    free(retired);
  }
}

void cuda_unload(const struct place *place, CUmodule native, bool may_be_running) {
  struct retired_module *retired = may_be_running ? malloc(sizeof *retired) : NULL;
  if (retired) {
    *retired = (struct retired_module){.native = native};
    struct cuda_place *state = place->state;
    while (!atomic_compare_exchange_weak(&state->retired_modules, &retired->next, retired)) continue;
    return;
  }
  cuda_unload_retired(place);
  unload_now(place, native);
}
