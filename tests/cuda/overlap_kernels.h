/* Kernels that can start early, for tests on a GPU and on the double alike. */
#ifndef CUDA_OVERLAP_KERNELS_H
#define CUDA_OVERLAP_KERNELS_H

#include "suite.h"

void require_overlap(void); /* skips the test unless the GPU and its driver can do that */

/* These build with the real NVRTC, and the double can run the result. */
interop_program *real_program(interop_format format, const char *source);
interop_kernel *real_kernel(interop_format format, const char *source, const char *name);

interop_kernel *kernel_of(interop_program *program, const char *name);

/* A kernel that sees its group gets no guarded form, which the double's host code would lack. */
#define ITEM "interop_group_id(0) * interop_group_size(0) + interop_local_id(0)"

#endif
