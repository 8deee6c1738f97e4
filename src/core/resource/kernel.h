#ifndef CORE_RESOURCE_KERNEL_H
#define CORE_RESOURCE_KERNEL_H

#include "core/resource/program.h"
#include "core/timeline/launchers.h"

struct interop_kernel {
  struct lifetime lifetime;
  interop_program *program;
  struct function function;
  const struct parameter *parameters; /* the function's, or if it isn't described ones that take anything */
  struct launchers launchers;
  interop_kernel *guarded; /* its form for ranges that no good group divides (code/guarded.h), or NULL */
  const char *types;       /* the first of `type_count` in its program's signatures, or NULL */
  size_t type_count;
  bool adopted;
  struct pending_release release;
  struct context_claim claim;
  void *natives[];
};

/* Whether the caller may destroy a handle that it needs as soon as it is released. */
static inline bool kernel_is_borrowed(const interop_kernel *kernel) {
  return !kernel->program->context->places->backend->counts_references &&
         (!kernel->program->module.owned || !kernel->function.owned);
}

interop_status kernel_lend(interop_kernel *kernel, interop_device *device, interop_backend backend, void **native);
/* The kernel retains `program`, which may be NULL: then its module stays the caller's business. */
interop_status kernel_adopt(struct place *place, interop_program *program, void *native, const char *name,
                            interop_ownership ownership, interop_kernel **kernel);

__attribute__((cold)) interop_status kernel_refuse_place(const interop_kernel *kernel, const struct place *place);

static inline interop_status kernel_find_native(const interop_kernel *kernel, const struct place *place,
                                                void **native) {
  const struct module *module = kernel->function.module;
  if (LIKELY(module->places == place && (*native = kernel->natives[0]))) return INTEROP_OK;
  for (size_t i = 0; i < module->place_count; i++)
    if (places_share_programs(&module->places[i], place) && (*native = kernel->natives[i])) return INTEROP_OK;
  return kernel_refuse_place(kernel, place);
}

#endif
