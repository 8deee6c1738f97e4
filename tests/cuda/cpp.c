/* CUDA C as C++: kernels' names, and the toolkit's headers. */
#include "files.h"
#include "suite.h"

#include "backends/cuda/cpp_name.h"
#include "backends/cuda/parameters.h"
#include "backends/cuda/toolkit.h"

#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

CUDA_SUITE(cpp);
CUDA_SUITE(provoking_cpp);

static const char cpp_source[] =
    "namespace ns {\n"
    "template <class T, unsigned N> __global__ void scale(unsigned *x, T by) { x[threadIdx.x] *= by * N; }\n"
    "template __global__ void scale<unsigned, 2>(unsigned *, unsigned);\n"
    "template __global__ void scale<unsigned, 256>(unsigned *, unsigned);\n"
    "}\n"
    "__device__ __noinline__ unsigned helper(unsigned value) { return value + 1; }\n"
    "__global__ void plain(unsigned *x, unsigned value) { x[threadIdx.x] = helper(value); }\n"
    "__global__ void twice(unsigned *x, unsigned value) { x[threadIdx.x] = value + 2; }\n"
    "__global__ void twice(unsigned *x, int value) { x[threadIdx.x] = value + 3; }\n";

/* The doubles know only extern "C" kernels, so these are the same ones under their mangled names. */
#define MANGLED(name, body)                                                                                            \
  "extern \"C\" __global__ void " name "(unsigned *x, unsigned value) { x[threadIdx.x] " body "; }\n"
static const char mangled_source[] = MANGLED("_ZN2ns5scaleIjLj2EEEvPjT_", "*= value * 2")
    MANGLED("_ZN2ns5scaleIjLj256EEEvPjT_", "*= value * 256") MANGLED("_Z5plainPjj", "= value + 1")
        MANGLED("_Z5twicePjj", "= value + 2") MANGLED("_Z5twicePji", "= value + 3");

static interop_status try_build(interop_format format, const char *source, const char *options,
                                interop_program **program) {
  return interop_program_create(test_context(), format, source, strlen(source), options, program);
}

static interop_program *cpp_program(void) {
  interop_program *program = NULL;
  ASSERT_OK(try_build(INTEROP_FORMAT_CUDA_C, fake ? mangled_source : cpp_source, NULL, &program));
  return program;
}

/* Runs the kernel as one group on ones, with the value 10 and a local argument that has no parameter. */
static void check_gives(interop_program *program, const char *name, uint32_t expected) {
  const uint32_t value = 10;
  const interop_range range = {1, {COUNT}, {COUNT}};
  interop_kernel *kernel = NULL;
  interop_queue *queue = test_queue();
  interop_buffer *x = test_buffer(queue, COUNT, 1);
  ASSERT_OK(interop_kernel_create(program, name, &kernel));
  cr_assert_str_eq(interop_kernel_get_name(kernel), name);
  const interop_arg args[] = {interop_arg_buffer(x, INTEROP_READ_WRITE), interop_arg_local(16),
                              interop_arg_value(&value, sizeof value)};
  ASSERT_ERROR(INVALID_ARGUMENT, "", interop_queue_launch(queue, kernel, &range, 1, args));
  ASSERT_OK(interop_queue_launch(queue, kernel, &range, COUNT_OF(args), args));
  ASSERT_FILLED(queue, x, expected);
  interop_buffer_release(x);
  interop_queue_release(queue);
  interop_kernel_release(kernel);
}

static void check_names(interop_program *program) {
  check_gives(program, "ns::scale<unsigned,2>", 20);
  check_gives(program, " ns :: scale< unsigned int, 256u > ", 2560);
  check_gives(program, "plain", 11);
  check_gives(program, "_Z5plainPjj", 11);
  check_gives(program, "twice(unsigned *, uint32_t)", 12);
  check_gives(program, "twice(unsigned*,int)", 13);
}

Test(provoking_cpp, kernels_are_named_as_in_cpp_in_source_and_in_its_binary) {
  static char binary[1 << 16];
  size_t size = 0;
  interop_program *program = cpp_program(), *loaded = NULL;
  check_names(program);
  ASSERT_OK(interop_program_get_binary(program, test_device(), sizeof binary, binary, &size));
  ASSERT_OK(interop_program_create(test_context(), INTEROP_FORMAT_NATIVE, binary, size, NULL, &loaded));
  check_names(loaded);
  interop_program_release(loaded);
  interop_program_release(program);
}

Test(provoking_cpp, their_parameters_are_counted_on_an_old_driver) {
  require_double();
  fake->hide_symbol("cuFuncGetParamInfo");
  interop_program *program = cpp_program();
  check_names(program);
  interop_program_release(program);
}

Test(provoking_cpp, kernels_are_named_as_in_cpp_in_ptx) {
  static const char ptx[] =
      ".version 7.0\n.target sm_75\n.address_size 64\n"
      "// CUDA C: " MANGLED("_Z3setPjj",
                            "= value") ".visible .entry _Z3setPjj(.param .u64 x, .param .u32 value) {\n"
                                       "  .reg .b64 at, by; .reg .b32 word;\n"
                                       "  ld.param.u64 at, [x]; mov.u32 word, %tid.x; mul.wide.u32 by, word, 4;\n"
                                       "  add.u64 at, at, by; ld.param.u32 word, [value]; st.u32 [at], word; ret; }\n";
  interop_program *program = NULL;
  ASSERT_OK(try_build(INTEROP_FORMAT_NATIVE, ptx, NULL, &program));
  check_gives(program, "set", 10);
  interop_program_release(program);
}

Test(provoking_cpp, a_name_of_no_kernel_or_of_several_gets_the_candidates) {
  static const char *const cases[][2] = {{"twice", "several kernels have the name \"twice\""},
                                         {"twice", "twice(unsigned int*, int)"},
                                         {"ns::scale<float, 2>", "must instantiate"},
                                         {"ns::scale", "ns::scale<unsigned int, 256u>"},
                                         {"scale<unsigned, 2>", "ns::scale<unsigned int, 2u>"},
                                         {"helper", "plain(unsigned int*, unsigned int)"},
                                         {"", "no kernel"},
                                         {"#<((\"\n", "no kernel"}};
  interop_program *program = cpp_program();
  interop_kernel *kernel = NULL;
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    ASSERT_ERROR(INVALID_ARGUMENT, cases[i][1], interop_kernel_create(program, cases[i][0], &kernel));
  interop_program_release(program);
}

Test(cpp, spellings_of_one_name_match_and_others_do_not) {
  static const struct {
    const char *signature, *same, *other;
  } cases[] = {{"void k<float, 4>(float*)", "k<float,4>", "k<float,40>"},
               {"void k<256ul, -1>()", "&::k<0x100, -1>(void)", "k<256, 1>"},
               {"void k<(short)3, (Color)1, true>(int)", "k<3, 1, 1>", "k<3, 1, false>"},
               {"void k<unsigned long>(int)", "k<std::size_t>", "k<unsigned long long>"},
               {"void k<unsigned long long>(int)", "k<long long unsigned int>", "k<long long>"},
               {"void k<signed char>(int)", "k<int8_t>", "k<char>"},
               {"void k<float const>(int)", "void k<const float>(int)", "k<float>"},
               {"void k<__half, a::b<int, c<int> > >(int)", "k<half, struct a::b<int,c<int>>>", "b<int, c<int>>"},
               {"k(p<int, int> const*, int)", "k(const p<int, int> *__restrict__, const int)", "k(p<int, int> *, int)"},
               {"k(float const*)", "k(float const *const)", "k(float *const)"},
               {"a::(anonymous namespace)::k(int)", "a::k", "k"},
               {"std::enable_if<true, void>::type a::k<int>(int)", "a::k<int>", "<int>"},
               {"kernel(int)", "kernel", "kern"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    char *signature = cpp_name_normalize(cases[i].signature), *same = cpp_name_normalize(cases[i].same),
         *other = cpp_name_normalize(cases[i].other);
    cr_assert(cpp_name_matches(same, signature), "%s and %s", same, signature);
    cr_assert(!cpp_name_matches(other, signature), "%s and %s", other, signature);
    free(signature);
    free(same);
    free(other);
  }
}

static interop_status count_known_kernel(const char *name, size_t length, void *count) {
  char declared[128];
  snprintf(declared, sizeof declared, "void %.*s(", (int)length, name);
  cr_assert(strstr(mangled_source, declared), "%s", declared);
  ++*(size_t *)count;
  return INTEROP_OK;
}

Test(cpp, a_real_cubin_and_its_ptx_list_their_kernels_and_no_other_function) {
  static char images[2][1 << 18];
  nvrtcProgram program = NULL;
  use_real_nvrtc();
  NVRTC(nvrtcCreateProgram, &program, cpp_source, "source", 0, NULL, NULL);
  NVRTC(nvrtcCompileProgram, program, 1, (const char *[]){"-arch=sm_90"});
  NVRTC(nvrtcGetPTX, program, images[0]);
  NVRTC(nvrtcGetCUBIN, program, images[1]);
  NVRTC(nvrtcDestroyProgram, &program);
  for (size_t i = 0; i < COUNT_OF(images); i++) {
    size_t count = 0;
    ASSERT_OK(parameters_visit_kernels(images[i], sizeof images[i], count_known_kernel, &count));
    CHECK_EQUAL(count, 5);
  }
}

/* The double of the driver can't load what the real NVRTC makes, so there it is enough to get that far. */
static void check_real_build_gives(const char *source, const char *options, uint32_t expected) {
  interop_program *program = NULL;
  const interop_status status = try_build(INTEROP_FORMAT_CUDA_C, source, options, &program);
  if (fake) {
    ASSERT_ERROR(BUILD, "cuModuleLoadDataEx", status);
    return;
  }
  ASSERT_OK(status);
  check_gives(program, "k", expected);
  interop_program_release(program);
}

Test(provoking_cpp, source_finds_the_toolkits_headers) {
  use_real_nvrtc();
  check_real_build_gives("#include <cooperative_groups.h>\n"
                         "#include <cub/block/block_reduce.cuh>\n"
                         "#include <cuda_fp16.h>\n"
                         "__global__ void k(unsigned *x, unsigned value) {\n"
                         "  __shared__ unsigned total;\n"
                         "  const unsigned sum = cub::BlockReduce<unsigned, 256>().Sum(x[threadIdx.x]);\n"
                         "  if (threadIdx.x == 0) total = sum;\n"
                         "  cooperative_groups::this_thread_block().sync();\n"
                         "  x[threadIdx.x] = total + __half2uint_rn(__uint2half_rn(value));\n"
                         "}",
                         NULL, COUNT + 10);
}

Test(provoking_cpp, the_users_headers_come_before_the_toolkits) {
  use_real_nvrtc();
  enter_scratch_folder();
  write_text_file("mine/cuda_fp8.h", "#define MINE 7\n");
  check_real_build_gives("#include <cuda_fp16.h>\n#include <cuda_fp8.h>\n" MANGLED("k", "= MINE"), "-Imine", 7);
}

Test(provoking_cpp, source_that_builds_without_the_toolkit_does_not_see_it) {
  use_real_nvrtc();
  check_real_build_gives("#if __has_include(<cuda_fp16.h>)\n#error it was seen\n#endif\n" MANGLED("k", "= 1"), NULL, 1);
  interop_program *program = NULL;
  ASSERT_ERROR(BUILD, "cuda_fp16.h", try_build(INTEROP_FORMAT_PORTABLE, "#include <cuda_fp16.h>\n", NULL, &program));
}

Test(cpp, the_toolkits_headers_are_looked_for_in_each_layout) {
  static const char *const cases[][3] = {
      {"cuda/lib64/libnvrtc.so.13", "cuda/include", "cuda/include/cccl"},
      {"conda/libnvrtc.so.13", "conda/targets/linux/include", "conda/targets/linux/include/cccl"},
      {"usr/lib/x86_64-linux-gnu/libnvrtc.so.12", "usr/include", "usr/include/cccl"},
      {"nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "nvidia/cuda_runtime/include", "nvidia/cuda_cccl/include"}};
  char root[PATH_MAX];
  CHECK(realpath(enter_scratch_folder(), root));
  write_text_file("conda/targets/linux/lib/libnvrtc.so.13", "");
  CHECK(symlink("targets/linux/lib/libnvrtc.so.13", cases[1][0]) == 0);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    write_text_file(cases[i][0], "");
    const char **folders = toolkit_header_folders(cases[i][0]);
    for (size_t j = 0; j < 2; j++) cr_assert_str_eq(folders[j] + strlen(root) + 1, cases[i][j + 1]);
    free(folders);
  }
}
