#ifndef CORE_RESOURCE_PROGRAM_H
#define CORE_RESOURCE_PROGRAM_H

#include "code/cache_bytes.h"
#include "core/resource/context.h"

struct interop_program {
  struct lifetime lifetime; /* released kernels hold it until their launches have finished */
  interop_context *context;
  struct module module;
  char *guarded_kernels;   /* from guarded_list_kernels */
  struct bytes signatures; /* see code/signatures.h */
  void *natives[];
};

/* With no handles yet. */
interop_status program_allocate(interop_context *context, interop_program **program);
void program_drop(interop_program *program);

/* The slot of a device among a module's or a function's natives. A NULL device takes the first that is filled. */
interop_status natives_lend(const struct module *module, void *const *natives, interop_device *device, void **native);
/* Fills the place's slot, or all of them where one handle serves the context. */
void natives_adopt(const struct place *place, void **natives, void *native);

/* In these two and the kernel's, a NULL device or place->device stands for every device on a backend whose memory spans
 * the context: give the context's first place there. Elsewhere the handle serves that one place. */
interop_status program_lend(interop_program *program, interop_device *device, interop_backend backend, void **native);
interop_status program_adopt(struct place *place, void *native, interop_ownership ownership, interop_program **program);

#endif
