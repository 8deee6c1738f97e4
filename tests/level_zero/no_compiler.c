/* Runs where libocloc.so doesn't load. */
#include "fixture.h"

ZE_TEST(no_compiler, source_names_the_package_and_spirv_still_builds) {
  interop_program *program = NULL;
  for (interop_format format = INTEROP_FORMAT_PORTABLE; format <= INTEROP_FORMAT_OPENCL_C; format++)
    ASSERT_ERROR(UNAVAILABLE, "install intel-ocloc",
                 interop_program_create(the.context, format, " ", 1, NULL, &program));

  /* clang-format off */
  static const uint32_t nothing[] = {
      0x07230203, 0x10000, 0, 5, 0,   /* the header, with ids below 5 */
      0x20011, 4, 0x20011, 6,         /* OpCapability Addresses, and Kernel */
      0x3000e, 2, 2,                  /* OpMemoryModel Physical64 OpenCL */
      0x4000f, 6, 1, 'k',             /* OpEntryPoint Kernel %1 "k" */
      0x20013, 2, 0x30021, 3, 2,      /* %2 = OpTypeVoid, %3 = OpTypeFunction %2 */
      0x50036, 2, 1, 0, 3,            /* %1 = OpFunction %2 None %3 */
      0x200f8, 4, 0x100fd, 0x10038};  /* OpLabel, OpReturn, OpFunctionEnd */
  /* clang-format on */
  interop_kernel_release(build_kernel(the.context, INTEROP_FORMAT_SPIRV, nothing, sizeof nothing, "k"));
}
