/** @file
 *  Kernels: the entry points of a program. */
#ifndef INTEROP_KERNEL_H
#define INTEROP_KERNEL_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

/** Looks a kernel up by name. It holds no arguments, so threads can share it.
 *
 *  On CUDA, a kernel that isn't extern "C" can be named as in C++, if it is in source, PTX or a cubin:
 *  `ns::scale<float>`, or `fill(int *, int)` to pick an overload. Nothing is compiled here, so the source must
 *  instantiate a template. Unless exactly one kernel matches, the error lists the candidates. */
interop_status interop_kernel_create(interop_program *program, const char *name, interop_kernel **kernel);

/** Adds a reference and returns `kernel`. Accepts NULL. */
interop_kernel *interop_kernel_retain(interop_kernel *kernel);

/** Drops a reference. Accepts NULL. Launches already submitted are unaffected; if the kernel or its program is
 *  borrowed, the last release waits for them to reach the driver. */
void interop_kernel_release(interop_kernel *kernel);

/** The kernel's backend; INTEROP_BACKEND_NONE for NULL. */
interop_backend interop_kernel_get_backend(const interop_kernel *kernel);

/** Lends the kernel's context; NULL for NULL. */
interop_context *interop_kernel_get_context(const interop_kernel *kernel);

/** The kernel's name, valid as long as the kernel; NULL for NULL. */
const char *interop_kernel_get_name(const interop_kernel *kernel);

/** The most work-items in one group of this kernel, on every device that it was built for; 0 for NULL. */
size_t interop_kernel_get_max_group_size(const interop_kernel *kernel);

/** The type of a parameter, for bindings that check arguments; valid as long as the kernel. Since 1.1.
 *
 *  It is read from the source, and is the same on every backend: "float", "const uint32_t*", "local double*",
 *  "struct point". Integers have the names of <stdint.h>, except plain "char". A typedef or macro is followed if it
 *  is defined once and only as words and stars, and otherwise keeps its name.
 *
 *  NULL past the last parameter. NULL for all of a kernel's if it came from a binary or a handle, a macro wrote it, it
 *  is named with `::` or `<`, or the source leaves any doubt. */
const char *interop_kernel_get_parameter_type(const interop_kernel *kernel, size_t index);

INTEROP_DETAIL_END

#endif
