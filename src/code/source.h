/* Turns the code that users give into what a backend's compiler or loader takes. */
#ifndef CODE_SOURCE_H
#define CODE_SOURCE_H

#include "backend.h"
#include "code/cache_bytes.h"

/* It may be called again after INTEROP_ERROR_BUILD, with plainer code. */
typedef interop_status source_builder(const struct source *source, void *data);

/* Checks the code and the options, and has `build` build what becomes of them. Unless `signatures` is NULL, it
 * gets those of a text's kernels (code/signatures.h), and the caller frees it in any case. */
interop_status source_build(interop_format format, const void *code, size_t size, const char *options,
                            source_builder *build, void *data, struct bytes *signatures);

#endif
