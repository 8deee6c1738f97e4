/* The types of kernels' parameters, read from source, because CUDA's driver tells only their sizes. */
#ifndef CODE_SIGNATURES_H
#define CODE_SIGNATURES_H

#include "backend.h"
#include "code/cache_bytes.h"
#include "code/headers.h"

/* Lists each kernel that is written out in the text or its headers: its name, its types and an empty string. */
interop_status signatures_read(const struct source *source, const struct headers *headers, struct bytes *signatures);

/* Gives the kernel's first type, which the others follow, and their number. NULL if they aren't certain. */
const char *signatures_find(const struct bytes *signatures, const char *kernel, size_t *count);

#endif
