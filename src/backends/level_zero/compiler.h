/* OpenCL C to SPIR-V, through Intel's libocloc. */
#ifndef LEVEL_ZERO_COMPILER_H
#define LEVEL_ZERO_COMPILER_H

#include "backends/level_zero/spirv.h"

/* Compiles for the device with that PCI number, or for any if it is 0. Adds to `*log`, also when it fails. */
interop_status level_zero_compile(const struct source *source, uint32_t intel_id, char **log, struct spirv **spirv);

/* Adds up to `size` characters to a log that is NULL or from malloc. */
interop_status level_zero_log_append(char **log, const char *text, size_t size);

#endif
