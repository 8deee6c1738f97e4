/* Reads SPIR-V as far as Level Zero doesn't: drivers may crash on a module that was cut short, and they neither tell
 * nor check what a kernel's parameters are. */
#ifndef LEVEL_ZERO_SPIRV_H
#define LEVEL_ZERO_SPIRV_H

#include "backend.h"

struct spirv {
  struct spirv_id *ids;
  uint32_t id_count;
  size_t word_count;
  uint32_t words[];
};

/* Copies the module if it is whole. It isn't validated beyond that. */
interop_status spirv_read(const void *code, size_t size, struct spirv **spirv);
void spirv_free(struct spirv *spirv); /* accepts NULL */

/* Narrows `parameters` to what the kernel takes, if the module has one of that name with `count` parameters. */
void spirv_describe(const struct spirv *spirv, const char *name, size_t count, struct parameter *parameters);

#endif
