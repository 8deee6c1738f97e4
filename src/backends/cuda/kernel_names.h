/* Finds a kernel by its name in C++, among the mangled names in compiled code. */
#ifndef BACKENDS_CUDA_KERNEL_NAMES_H
#define BACKENDS_CUDA_KERNEL_NAMES_H

#include "base/error.h"

#include <stddef.h>

struct kernel_name; /* a list, which is NULL when empty */

/* The image is as for parameters_in_image. */
interop_status kernel_names_read(const char *image, size_t size, struct kernel_name **names);
void kernel_names_free(struct kernel_name *names);

/* Lends `mangled`. Unless exactly one kernel has that name, the error lists the candidates. */
interop_status kernel_names_find(const struct kernel_name *names, const char *name, const char **mangled);

#endif
