/* Compiles for a GPU and a driver that needn't be there. */
#include "backends/cuda/driver.h"

#include <stdlib.h>

interop_status cuda_source_check(const struct source *source) {
  /* Every NVRTC of CUDA 12 and 13 makes machine code for it, so the assembler's errors show too. */
  static struct cuda_device device = {.architecture = 90};
  enum { ANY_DRIVER = 20000 };
  if (source->format == INTEROP_FORMAT_OPENCL_C)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0,
                       "format is OpenCL C, which CUDA doesn't take");
  struct cuda_image *image = NULL;
  char *log = NULL;
  const interop_status status =
      cuda_compile(source, &device, (struct cuda_driver_traits){.version = ANY_DRIVER}, &image, &log);
  free(image);
  free(log);
  return status;
}
