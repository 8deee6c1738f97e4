#include "overlap_kernels.h"

#include "kernel_abi.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require_overlap(void) {
  int major = 0, version = 0;
  enter_primary();
  CUdevice device;
  CU(cuCtxGetDevice(&device));
  CU(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  CU(cuDriverGetVersion(&version));
  if (major < 9 || version < 12030) cr_skip_test("needs sm_90 and CUDA 12.3");
}

#define DOUBLE_NVRTC(name, ...)                                                                                        \
  do {                                                                                                                 \
    __typeof__(name) *function = NULL; /* NOLINT(bugprone-macro-parentheses) */                                        \
    raw_find_symbol(NVRTC_DOUBLE, #name, (void *)&function);                                                           \
    CHECK_EQUAL(function(__VA_ARGS__), NVRTC_SUCCESS);                                                                 \
  } while (0)

/* Only the real NVRTC's PTX tells the library which kernels wait, and the double runs only what its own NVRTC has built
 * for the host. So the double's NVRTC builds the source too, and the real cubin carries the name of the result. */
static char *add_name_of_host_code(const char *source) {
  static const char dialect[] =
      "#define INTEROP_KERNEL extern \"C\" __global__\n#define INTEROP_GLOBAL\n#define restrict\n"
      "#define interop_group_id(d) blockIdx.x\n#define interop_group_size(d) blockDim.x\n"
      "#define interop_local_id(d) threadIdx.x\n";
  char *text = NULL, ptx[1 << 14];
  nvrtcProgram program = NULL;
  CHECK(asprintf(&text, "%s%s", dialect, source) > 0);
  DOUBLE_NVRTC(nvrtcCreateProgram, &program, text, "source", 0, NULL, NULL);
  DOUBLE_NVRTC(nvrtcCompileProgram, program, 0, NULL);
  DOUBLE_NVRTC(nvrtcGetPTX, program, ptx);
  DOUBLE_NVRTC(nvrtcDestroyProgram, &program);
  free(text);
  const char *name = strstr(ptx, IMAGE_OPENING);
  CHECK(name &&
        asprintf(&text, "%s__device__ char host_code[] = \"%.*s\";\n", source, (int)strcspn(name, "\n"), name) > 0);
  return text;
}

interop_program *real_program(interop_format format, const char *source) {
  use_real_nvrtc();
  interop_program *program = NULL;
  char *text = fake ? add_name_of_host_code(source) : strdup(source);
  ASSERT_OK(interop_program_create(test_context(), format, text, strlen(text), NULL, &program));
  free(text);
  return program;
}

interop_kernel *kernel_of(interop_program *program, const char *name) {
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_kernel_create(program, name, &kernel));
  return kernel;
}

interop_kernel *real_kernel(interop_format format, const char *source, const char *name) {
  interop_program *program = real_program(format, source);
  interop_kernel *kernel = kernel_of(program, name);
  interop_program_release(program);
  return kernel;
}
