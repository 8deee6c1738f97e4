/* What the core must know of a kernel's guarded form (code/rewrite.h). */
#ifndef CODE_GUARDED_H
#define CODE_GUARDED_H

#include "backend.h"

/* Its name is the kernel's with this in front. It has one more parameter, a uint32_t: the work-items past the range,
 * in so many bits for each dimension. */
#define GUARDED_PREFIX "INTEROP_DETAIL_guarded_"
enum { GUARDED_EXCESS_BITS = 10 };

/* The kernels that may have one, in source or in a binary. From malloc, or NULL if there are none. */
interop_status guarded_list_kernels(const struct source *source, char **list);
bool guarded_is_listed(const char *list, const char *kernel);

#endif
