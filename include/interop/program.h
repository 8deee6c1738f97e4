/** @file
 *  Programs: code compiled for a context's devices. */
#ifndef INTEROP_PROGRAM_H
#define INTEROP_PROGRAM_H

#include <interop/types.h>

INTEROP_DETAIL_BEGIN

/** The most bytes of source or binary in one program. */
#define INTEROP_MAX_PROGRAM_SIZE 0x40000000u

/** What the code given to interop_program_create() is. */
typedef enum interop_format {
  INTEROP_FORMAT_PORTABLE = 1, /**< C with the macros of <interop/dialect.h>, which the library supplies. */
  INTEROP_FORMAT_OPENCL_C = 2, /**< For OpenCL and Level Zero. */
  INTEROP_FORMAT_CUDA_C = 3,   /**< For CUDA. It can include the toolkit's headers. */
  INTEROP_FORMAT_SPIRV = 4,    /**< For Level Zero, and OpenCL devices that take it. */
  INTEROP_FORMAT_NATIVE = 5    /**< PTX, cubin, fatbin, or a driver's own binary. */
} interop_format;

/** Builds `size` bytes of code for every device of the context, and blocks until that is done.
 *
 *  Text needs no terminating NUL. `options` go to the backend's compiler and may be NULL; -D, -U and -I work on all.
 *  Returns INTEROP_ERROR_BUILD with the compiler's log in the message, INTEROP_ERROR_UNSUPPORTED for a format that
 *  the backend doesn't take, or INTEROP_ERROR_UNAVAILABLE if its compiler isn't installed. */
interop_status interop_program_create(interop_context *context, interop_format format, const void *code, size_t size,
                                      const char *options, interop_program **program);

/** Adds a reference and returns `program`. Accepts NULL. */
interop_program *interop_program_retain(interop_program *program);

/** Drops a reference. Accepts NULL. Kernels keep their program alive. */
void interop_program_release(interop_program *program);

/** The program's backend; INTEROP_BACKEND_NONE for NULL. */
interop_backend interop_program_get_backend(const interop_program *program);

/** Lends the program's context; NULL for NULL. */
interop_context *interop_program_get_context(const interop_program *program);

/** The compiler's warnings, possibly empty, valid as long as the program; NULL for NULL. */
const char *interop_program_get_build_log(const interop_program *program);

/** Copies the code that was built for `device`, in the form that INTEROP_FORMAT_NATIVE takes on a device of the same
 *  model: the first `capacity` bytes to `bytes`, and the whole size to `total`. Call it with a capacity of 0 to learn
 *  the size. Since 1.1.
 *
 *  Returns INTEROP_ERROR_CONTEXT_MISMATCH if the program wasn't built for the device, or INTEROP_ERROR_UNSUPPORTED if
 *  the driver doesn't give the code, as for a wrapped CUmodule. */
interop_status interop_program_get_binary(interop_program *program, interop_device *device, size_t capacity,
                                          void *bytes, size_t *total);

/** Compiles source as interop_program_create() would, but with no device and no driver, and gives no program. CUDA
 *  compiles for sm_90, and Level Zero for a Data Center GPU Max. Since 1.1.
 *
 *  Returns INTEROP_ERROR_BUILD with the compiler's log in the message, INTEROP_ERROR_UNAVAILABLE if the compiler isn't
 *  installed, or INTEROP_ERROR_UNSUPPORTED for OpenCL, whose compilers belong to its devices. */
interop_status interop_source_check(interop_backend backend, interop_format format, const void *code, size_t size,
                                    const char *options);

INTEROP_DETAIL_END

#endif
