/* Gives portable source the dialect and the standard headers. */
#ifndef CODE_PORTABLE_H
#define CODE_PORTABLE_H

#include "code/headers.h"
#include "code/source.h"

/* `plain` has the user's text and options alone. */
interop_status portable_build(const struct source *plain, const struct headers *headers, source_builder *build,
                              void *data);

#endif
