/* CUDA C and OpenCL C reach their compilers as they are, except for what those compilers lack. */
#ifndef CODE_VENDOR_TEXT_H
#define CODE_VENDOR_TEXT_H

#include "code/headers.h"
#include "code/source.h"

/* NVRTC refuses a header with a byte order mark, so it gets copies if there is one. */
interop_status vendor_text_build_cuda(const struct source *plain, const struct headers *headers, source_builder *build,
                                      void *data);
/* OpenCL has no -U, so that becomes a directive. */
interop_status vendor_text_build_opencl(const struct source *plain, source_builder *build, void *data);

#endif
