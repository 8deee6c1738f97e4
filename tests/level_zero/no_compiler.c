/* Runs where libocloc.so doesn't load. */
#include "fixture.h"
#include "spirv.h"

ZE_TEST(no_compiler, source_names_the_package_and_spirv_still_builds) {
  interop_program *program = NULL;
  for (interop_format format = INTEROP_FORMAT_PORTABLE; format <= INTEROP_FORMAT_OPENCL_C; format++)
    ASSERT_ERROR(UNAVAILABLE, "install intel-ocloc",
                 interop_program_create(the.context, format, " ", 1, NULL, &program));

  interop_kernel_release(build_kernel(the.context, INTEROP_FORMAT_SPIRV, test_spirv, sizeof test_spirv, "k"));
}
