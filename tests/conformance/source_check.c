/* interop_source_check's refusals. tests/tools runs the real compilers through it. */
#include "conformance.h"

SUITE(source_check);

static interop_status check_on(int backend, interop_format format, const char *text) {
  return interop_source_check((interop_backend)backend, format, text, 7, NULL);
}

TEST(source_check, refuses_what_it_can_not_compile) {
  ASSERT_ERROR(INVALID_ARGUMENT, "not a backend", check_on(INTEROP_BACKEND_NONE, INTEROP_FORMAT_PORTABLE, "int x;"));
  ASSERT_ERROR(INVALID_ARGUMENT, "not a backend", check_on(77, INTEROP_FORMAT_PORTABLE, "int x;"));
#if INTEROP_HAS_OPENCL
  ASSERT_ERROR(UNSUPPORTED, "for a device", check_on(INTEROP_BACKEND_OPENCL, INTEROP_FORMAT_PORTABLE, "int x;"));
#endif
#if INTEROP_HAS_CUDA
  ASSERT_ERROR(INVALID_ARGUMENT, "not source", check_on(INTEROP_BACKEND_CUDA, INTEROP_FORMAT_NATIVE, "int x;"));
  ASSERT_ERROR(INVALID_ARGUMENT, "NULL", check_on(INTEROP_BACKEND_CUDA, INTEROP_FORMAT_CUDA_C, NULL));
  ASSERT_ERROR(UNSUPPORTED, "OpenCL C", check_on(INTEROP_BACKEND_CUDA, INTEROP_FORMAT_OPENCL_C, "int x;"));
#endif
#if INTEROP_HAS_LEVEL_ZERO
  if (getenv("INTEROP_DISABLE")) return; /* as for drivers that clash with Level Zero's loader */
  ASSERT_ERROR(UNSUPPORTED, "CUDA C", check_on(INTEROP_BACKEND_LEVEL_ZERO, INTEROP_FORMAT_CUDA_C, "int x;"));
#endif
}
