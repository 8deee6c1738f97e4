/* Local arguments on drivers that don't describe a kernel's parameters, and kernels of libraries. */
#include "suite.h"

#include "backends/cuda/parameters.h"

#include <string.h>

CUDA_SUITE(parameters);
CUDA_SUITE(provoking_parameters);

#define SET_SOURCE "extern \"C\" __global__ void set(unsigned *x, unsigned value) { x[threadIdx.x] = value; }"
static const char set_ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                              "// CUDA C: " SET_SOURCE "\n"
                              ".visible .entry set(.param .u64 x, .param .u32 value) {\n"
                              "  .reg .b64 at, by; .reg .b32 word;\n"
                              "  ld.param.u64 at, [x]; mov.u32 word, %tid.x; mul.wide.u32 by, word, 4;\n"
                              "  add.u64 at, at, by; ld.param.u32 word, [value]; st.u32 [at], word; ret; }\n";
static const interop_range one_group = {1, {COUNT}, {COUNT}};

static void hide_parameters(void) {
  if (fake) fake->hide_symbol("cuFuncGetParamInfo");
}

/* Launches (x, 42) with a local argument put in at `position`. */
static interop_status set_with_local(interop_kernel *kernel, size_t position) {
  const uint32_t value = 42;
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  interop_arg args[3] = {interop_arg_buffer(buffer, INTEROP_WRITE), interop_arg_value(&value, sizeof value)};
  memmove(&args[position + 1], &args[position], (2 - position) * sizeof *args);
  args[position] = interop_arg_local(SIZE);
  const interop_status status = interop_queue_launch(queue, kernel, &one_group, COUNT_OF(args), args);
  ASSERT_FILLED(queue, buffer, status == INTEROP_OK ? value : 0);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  return status;
}

Test(provoking_parameters, a_local_argument_without_a_parameter_shifts_no_other) {
  hide_parameters();
  interop_kernel *kernels[] = {kernel_from(INTEROP_FORMAT_CUDA_C, SET_SOURCE, sizeof SET_SOURCE, "set"),
                               kernel_from(INTEROP_FORMAT_NATIVE, set_ptx, sizeof set_ptx, "set")};
  for (size_t i = 0; i < COUNT_OF(kernels); i++) {
    for (size_t position = 0; position < 3; position++) ASSERT_OK(set_with_local(kernels[i], position));
    interop_queue *queue = test_queue();
    ASSERT_ERROR(INVALID_ARGUMENT, "takes 2", interop_queue_launch(queue, kernels[i], &one_group, 0, NULL));
    interop_queue_release(queue);
    interop_kernel_release(kernels[i]);
  }
}

Test(parameters, a_value_of_a_pointers_size_may_stand_for_a_buffer) {
  CUstream stream = (enter_primary(), new_stream());
  const CUdeviceptr address = new_words(stream, 0);
  const uint32_t value = 42;
  interop_queue *queue = borrow_stream(stream);
  interop_kernel *kernel = kernel_from(INTEROP_FORMAT_CUDA_C, SET_SOURCE, sizeof SET_SOURCE, "set");
  const interop_arg args[] = {interop_arg_value(&address, sizeof address), interop_arg_value(&value, sizeof value)};
  ASSERT_OK(interop_queue_launch(queue, kernel, &one_group, COUNT_OF(args), args));
  ASSERT_RAW_FILLED(stream, address, value);
  interop_kernel_release(kernel);
  interop_queue_release(queue);
  CU(cuMemFree(address));
  CU(cuStreamDestroy(stream));
}

Test(parameters, a_portable_kernel_gets_its_local_parameter) {
  static const char source[] =
      "INTEROP_KERNEL void set(uint32_t *x, INTEROP_LOCAL_ARG(uint32_t) tile, uint32_t value) {\n"
      "  tile[interop_local_id(0)] = value; interop_barrier(); x[interop_local_id(0)] = tile[7]; }";
  hide_parameters();
  interop_kernel *kernel = kernel_from(INTEROP_FORMAT_PORTABLE, source, sizeof source, "set");
  ASSERT_OK(set_with_local(kernel, 1));
  interop_kernel_release(kernel);
}

Test(parameters, where_they_are_unknown_a_local_argument_must_come_last) {
  require_double();
  hide_parameters();
  CUmodule module = NULL;
  CUfunction function = NULL;
  interop_kernel *kernel = NULL;
  enter_primary();
  CU(cuModuleLoadData(&module, set_ptx));
  CU(cuModuleGetFunction(&function, module, "set"));
  ASSERT_OK(interop_cuda_kernel_make_from_native(NULL, test_device(), function, INTEROP_BORROW, &kernel));
  ASSERT_ERROR(UNSUPPORTED, "args[1] is local memory", set_with_local(kernel, 1));
  ASSERT_OK(set_with_local(kernel, 2));
  interop_kernel_release(kernel);
}

Test(parameters, are_counted_in_ptx_however_it_is_laid_out) {
  static const char ptx[] = "// .entry k(.param .u32 commented)\n"
                            ".func (.param .u32 r) k2(.param .u32 a) {}\n"
                            ".visible .entry kk(.param .u64 a, .param .align 8 .b8 b[24], .param .u32 c) {}\n"
                            ".entry\tk\n(\n.param.u64 a, /* .param .u32 gone, */ // (x)\n .param .u32 b\n)\n{}\n"
                            ".entry bare { .param .u32 inner; }";
  static const char *const kernels[] = {"bare", "k2", "k", "kk"};
  for (size_t i = 0; i < COUNT_OF(kernels); i++) {
    const struct image_parameters found = parameters_in_image(ptx, sizeof ptx, kernels[i]);
    CHECK_EQUAL(found.is_known, i != 1);
    if (found.is_known) CHECK_EQUAL(found.count, i);
  }
}

Test(provoking_parameters, a_cukernel_is_wrapped_like_a_function) {
  CUlibrary library = NULL;
  CUkernel handle = NULL;
  CUfunction expected = NULL, lent = NULL;
  interop_kernel *kernel = NULL;
  CU(cuInit(0));
  CU(cuLibraryLoadData(&library, set_ptx, NULL, NULL, 0, NULL, NULL, 0));
  CU(cuLibraryGetKernel(&handle, library, "set"));
  ASSERT_OK(interop_cuda_kernel_make_from_native(NULL, test_device(), (CUfunction)handle, INTEROP_BORROW, &kernel));
  cr_assert_str_eq(interop_kernel_get_name(kernel), "set");
  ASSERT_OK(set_with_local(kernel, 0));
  ASSERT_OK(interop_cuda_kernel_get_native(kernel, test_device(), &lent));
  enter_primary();
  CU(cuKernelGetFunction(&expected, handle));
  CHECK(lent == expected);
  interop_kernel_release(kernel);
}
