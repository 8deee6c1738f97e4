/* PTX, cubin and fatbin, and CUDA's rules for launches. */
#include "suite.h"

#include "backends/cuda/parameters.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

CUDA_SUITE(programs);
CUDA_SUITE(provoking_programs);

static const char add_source[] = {
#include "add.cu.inc"
    0};
/* From nvcc, or empty without it. The double can't run this one. */
static const unsigned char real_fatbin[] = {
#include "add.fatbin.inc"
    0};

enum { IMAGE_CAPACITY = 1 << 16 };
struct image {
  size_t size;
  char bytes[IMAGE_CAPACITY];
};

static struct image ptx, cubin, fatbin;

static void compile_images(void) {
  int major = 0, minor = 0;
  char architecture[64];
  nvrtcProgram program = NULL;
  CU(cuInit(0));
  CU(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
  CU(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
  snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d%d", major, minor);
  NVRTC(nvrtcCreateProgram, &program, add_source, "add.cu", 0, NULL, NULL);
  NVRTC(nvrtcCompileProgram, program, 1, (const char *[]){architecture});
  NVRTC(nvrtcGetPTXSize, program, &ptx.size);
  NVRTC(nvrtcGetCUBINSize, program, &cubin.size);
  CHECK(ptx.size < IMAGE_CAPACITY && cubin.size < IMAGE_CAPACITY / 2 && sizeof real_fatbin < IMAGE_CAPACITY);
  NVRTC(nvrtcGetPTX, program, ptx.bytes);
  NVRTC(nvrtcGetCUBIN, program, cubin.bytes);
  NVRTC(nvrtcDestroyProgram, &program);

  if (!fake) {
    memcpy(fatbin.bytes, real_fatbin, fatbin.size = sizeof real_fatbin - 1);
    return;
  }
  const struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
  } header = {0xBA55ED50, 1, sizeof header, cubin.size};
  memcpy(fatbin.bytes, &header, sizeof header);
  memcpy(fatbin.bytes + sizeof header, cubin.bytes, cubin.size);
  fatbin.size = sizeof header + cubin.size;
}

/* A copy that ends at a page which can't be read, and so is neither terminated nor, as a rule, aligned. */
static const char *at_edge(const void *bytes, size_t size) {
  static char *pages;
  if (!pages) pages = mmap(NULL, 2 * IMAGE_CAPACITY, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK_EQUAL(mprotect(pages, IMAGE_CAPACITY, PROT_READ | PROT_WRITE), 0);
  return memcpy(pages + IMAGE_CAPACITY - size, bytes, size);
}

static void check_runs(const void *bytes, size_t size) {
  interop_queue *queue = test_queue();
  interop_kernel *add = kernel_from(INTEROP_FORMAT_NATIVE, at_edge(bytes, size), size, "add");
  interop_buffer *buffer = test_buffer(queue, COUNT, 40);
  ASSERT_OK(test_launch(queue, add, buffer, 2));
  ASSERT_FILLED(queue, buffer, 42);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queue);
}

static interop_status try_load(const void *bytes, size_t size) {
  interop_program *program = NULL;
  const interop_status status =
      interop_program_create(test_context(), INTEROP_FORMAT_NATIVE, at_edge(bytes, size), size, NULL, &program);
  interop_program_release(program);
  return status;
}

Test(programs, run_from_ptx_with_or_without_its_terminator_and_from_a_cubin) {
  compile_images();
  check_runs(ptx.bytes, ptx.size);
  check_runs(ptx.bytes, ptx.size - 1);
  check_runs(cubin.bytes, cubin.size);
}

Test(programs, run_from_a_fatbin) {
  compile_images();
  if (!fatbin.size) cr_skip_test("needs nvcc when the tests are configured");
  check_runs(fatbin.bytes, fatbin.size);
}

Test(programs, a_real_cubin_and_its_ptx_tell_a_kernels_parameters) {
  use_real_nvrtc();
  compile_images();
  const struct image_parameters in_cubin = parameters_in_image(cubin.bytes, cubin.size, "add");
  CHECK(in_cubin.is_known && in_cubin.count == 2 && in_cubin.bytes == sizeof(void *) + sizeof(uint32_t));
  CHECK_EQUAL(parameters_in_image(ptx.bytes, ptx.size, "add").count, 2);
  CHECK(!parameters_in_image(cubin.bytes, cubin.size, "ad").is_known);
}

static void check_every_cut_is_refused(const void *bytes, size_t size) {
  for (size_t cut = 4; cut < size; cut++) ASSERT_ERROR(BUILD, "", try_load(bytes, cut));
}

Test(programs, a_truncated_cubin_or_fatbin_never_reaches_the_driver) {
  compile_images();
  check_every_cut_is_refused(cubin.bytes, cubin.size);
  check_every_cut_is_refused(fatbin.bytes, fatbin.size);
  check_every_cut_is_refused(real_fatbin, sizeof real_fatbin - 1);
  if (fake) CHECK_EQUAL(fake->calls("cuModuleLoadDataEx"), 0);
}

Test(provoking_programs, truncated_ptx_fails_with_the_drivers_log) {
  compile_images();
  const char *end = strrchr(ptx.bytes, fake ? '>' : '}');
  ASSERT_ERROR(BUILD, fake ? "not a whole image" : "ptxas", try_load(ptx.bytes, (size_t)(end - ptx.bytes) - 4));
  CHECK_EQUAL(interop_last_error()->native_code, CUDA_ERROR_INVALID_PTX);
  check_runs(ptx.bytes, ptx.size);
}

Test(programs, take_no_options_for_compiled_code) {
  interop_program *program = NULL;
  compile_images();
  ASSERT_ERROR(INVALID_ARGUMENT, "options",
               interop_program_create(test_context(), INTEROP_FORMAT_NATIVE, cubin.bytes, cubin.size, "-DA", &program));
  CHECK(!program);
}

Test(programs, a_wrapped_module_has_no_binary_to_give) {
  CUmodule module = NULL;
  interop_program *program = NULL;
  size_t total = 0;
  compile_images();
  enter_primary();
  CU(cuModuleLoadData(&module, cubin.bytes));
  ASSERT_OK(interop_cuda_program_make_from_native(NULL, test_device(), module, INTEROP_TRANSFER, &program));
  ASSERT_ERROR(UNSUPPORTED, "CUmodule", interop_program_get_binary(program, test_device(), 0, NULL, &total));
  interop_program_release(program);
}

Test(provoking_programs, a_fatbin_or_a_wrapped_module_asks_for_a_mangled_name) {
  compile_images();
  if (!fatbin.size) cr_skip_test("needs nvcc when the tests are configured");
  CUmodule module = NULL;
  interop_program *programs[2] = {0};
  interop_kernel *kernel = NULL;
  enter_primary();
  CU(cuModuleLoadData(&module, cubin.bytes));
  ASSERT_OK(interop_cuda_program_make_from_native(NULL, test_device(), module, INTEROP_TRANSFER, &programs[0]));
  ASSERT_OK(
      interop_program_create(test_context(), INTEROP_FORMAT_NATIVE, fatbin.bytes, fatbin.size, NULL, &programs[1]));
  for (size_t i = 0; i < COUNT_OF(programs); i++) {
    ASSERT_ERROR(INVALID_ARGUMENT, "mangled name", interop_kernel_create(programs[i], "ns::add", &kernel));
    interop_program_release(programs[i]);
  }
}

Test(programs, before_cuda_12_4_a_cubin_tells_only_the_count_of_parameters_and_a_fatbin_nothing) {
  require_double();
  fake->hide_symbol("cuFuncGetParamInfo");
  compile_images();
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  const uint64_t wide = 1;
  const interop_arg x = interop_arg_buffer(buffer, INTEROP_READ_WRITE), value = interop_arg_value(&wide, sizeof wide);
  const interop_range range = {1, {COUNT}, {COUNT}};
  interop_kernel *counted = kernel_from(INTEROP_FORMAT_NATIVE, cubin.bytes, cubin.size, "add");
  interop_kernel *unknown = kernel_from(INTEROP_FORMAT_NATIVE, fatbin.bytes, fatbin.size, "add");
  ASSERT_ERROR(INVALID_ARGUMENT, "takes 2", interop_queue_launch(queue, counted, &range, 1, &x));
  ASSERT_OK(interop_queue_launch(queue, counted, &range, 2, (interop_arg[]){x, value})); /* of the wrong size */
  ASSERT_ERROR(UNSUPPORTED, "put local arguments last",
               interop_queue_launch(queue, unknown, &range, 3, (interop_arg[]){x, interop_arg_local(4), value}));
  ASSERT_OK(interop_queue_launch(queue, unknown, &range, 3, (interop_arg[]){x, value, interop_arg_local(4)}));
  ASSERT_FILLED(queue, buffer, 2);
  interop_kernel_release(unknown);
  interop_kernel_release(counted);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(programs, get_more_dynamic_shared_memory_than_cudas_default_limit) {
  static const char source[] = "extern \"C\" __global__ void far(unsigned *x, unsigned last) {"
                               "  extern __shared__ unsigned tile[];"
                               "  tile[last - threadIdx.x] = 21; __syncthreads();"
                               "  x[threadIdx.x] = 2 * tile[last - (blockDim.x - 1 - threadIdx.x)]; }";
  const size_t limit = interop_device_get_info(test_device())->local_memory_size;
  const uint32_t last = (uint32_t)(limit / sizeof last - 1);
  interop_queue *queue = test_queue();
  interop_kernel *far = kernel_from(INTEROP_FORMAT_CUDA_C, source, strlen(source), "far");
  interop_buffer *buffer = test_buffer(queue, COUNT, 0);
  const interop_range range = {1, {COUNT}, {COUNT}};
  interop_arg args[] = {interop_arg_buffer(buffer, INTEROP_WRITE), interop_arg_value(&last, sizeof last),
                        interop_arg_local(limit + 16)};
  CHECK(limit > 48 << 10);
  ASSERT_ERROR(INVALID_ARGUMENT, "local", interop_queue_launch(queue, far, &range, COUNT_OF(args), args));
  args[2] = interop_arg_local((48 << 10) + 16);
  args[1] = interop_arg_value(&(const uint32_t){COUNT}, sizeof last);
  ASSERT_OK(interop_queue_launch(queue, far, &range, COUNT_OF(args), args));
  CUfunction function = NULL;
  int raised = 0;
  enter_primary();
  ASSERT_OK(interop_cuda_kernel_get_native(far, test_device(), &function));
  CU(cuFuncGetAttribute(&raised, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function));
  CHECK_EQUAL(raised, limit);

  test_fill(queue, buffer, 0);
  args[1] = interop_arg_value(&last, sizeof last);
  args[2] = interop_arg_local(limit);
  ASSERT_OK(interop_queue_launch(queue, far, &range, COUNT_OF(args), args));
  ASSERT_FILLED(queue, buffer, 42);
  interop_buffer_release(buffer);
  interop_kernel_release(far);
  interop_queue_release(queue);
}

Test(programs, a_grid_past_cudas_limits_is_refused_and_leaves_the_queue_usable) {
  interop_queue *queue = test_queue();
  interop_kernel *add = kernel_from(INTEROP_FORMAT_CUDA_C, add_source, strlen(add_source), "add");
  interop_buffer *buffer = test_buffer(queue, COUNT, 1);
  const uint32_t value = 1;
  const interop_arg args[] = {interop_arg_buffer(buffer, INTEROP_READ_WRITE), interop_arg_value(&value, sizeof value)};
  const interop_range ranges[] = {
      {1, {((size_t)1 << 32) + 1}, {1}}, {2, {1, 65536}, {1, 1}}, {3, {1, 1, 128}, {1, 1, 128}}};
  for (size_t i = 0; i < COUNT_OF(ranges); i++)
    ASSERT_ERROR(INVALID_ARGUMENT, "group", interop_queue_launch(queue, add, &ranges[i], COUNT_OF(args), args));
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queue);
}

/* NVIDIA's compiler makes a real cubin, which then gets as far as the double. */
Test(programs, the_real_nvrtc_compiles_the_dialect_with_the_librarys_options) {
  static const char source[] =
      "#include <interop/dialect.h>\n"
      "INTEROP_FN_HOST_ACC float curve(float x) { return sqrtf(fabsf(x)) * SCALE; }\n"
      "INTEROP_FN_ACC void put(INTEROP_LOCAL_POINTER float *to, float x) { to[interop_local_id(0)] = x; }\n"
      "INTEROP_KERNEL void all(INTEROP_GLOBAL float *x, INTEROP_GLOBAL uint32_t *n, INTEROP_LOCAL_ARG(float) tile) {\n"
      "  INTEROP_LOCAL uint64_t first[1];\n"
      "  first[0] = interop_group_id(1) + interop_group_count(2) + interop_global_size(0) + interop_group_size(0);\n"
      "  put(tile, curve(x[interop_global_id(0)]));\n"
      "  interop_barrier();\n"
      "  interop_atomic_add(n, (uint32_t)first[0]);\n"
      "  interop_atomic_add_float(x, tile[0]);\n"
      "}\n";
  use_real_nvrtc();
  interop_program *program = NULL;
  const interop_status status =
      interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, source, strlen(source), "-D SCALE=2", &program);
  interop_program_release(program);
  if (!fake)
    ASSERT_OK(status);
  else
    cr_assert_eq(interop_last_error()->native_code, CUDA_ERROR_NO_BINARY_FOR_GPU, "%s", interop_last_error()->message);
}
