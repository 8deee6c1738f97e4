/* Source, SPIR-V and native binaries, and the conversions of modules and kernels. */
#include "fixture.h"

#include <string.h>

static const char source[] =
    "typedef struct { char tag; long wide; short tail[3]; } padded;\n"
    "typedef struct __attribute__((packed)) { char tag; int value; } tight;\n"
    "__attribute__((noinline)) uint twice(uint x) { return 2 * x; }\n"
    "kernel void add_twice(global uint *x, uint value) { x[get_global_id(0)] += twice(value); }\n"
    "kernel void narrow(global uint *x, uint value) { x[get_global_id(0)] = get_local_size(0); }\n"
    "kernel void every_kind(global uint *x, constant uint *table, local uint *scratch, uint3 v, padded p, tight t) {\n"
    "  scratch[0] = v.z;\n"
    "  x[0] = table[0] + scratch[0] + p.wide + p.tail[2] + t.value;\n"
    "}\n";

static void check_adds_twice(interop_kernel *kernel) {
  interop_queue *queue = new_queue(0);
  interop_buffer *buffer = test_buffer(queue, 100, 1);
  ASSERT_OK(test_launch(queue, kernel, buffer, 20));
  interop_kernel_release(kernel);
  ASSERT_FILLED(queue, buffer, 41);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

static interop_program *from_source(void) {
  interop_program *program = NULL;
  ASSERT_OK(interop_program_create(the.context, INTEROP_FORMAT_OPENCL_C, source, sizeof source - 1, NULL, &program));
  return program;
}

ZE_TEST(programs, spirv_and_a_native_binary_run_as_their_source_does) {
  size_t size = 0;
  interop_program *program = from_source(), *refused = NULL;
  cr_assert_str_empty(interop_program_get_build_log(program));
  uint8_t *binary = ze_native_binary(program, the.device, &size);
  check_adds_twice(build_kernel(the.context, INTEROP_FORMAT_NATIVE, binary, size, "add_twice"));
  ASSERT_ERROR(BUILD, "binary", interop_program_create(the.context, INTEROP_FORMAT_NATIVE, binary, 40, NULL, &refused));
  ASSERT_ERROR(BUILD, "SPIR-V",
               interop_program_create(the.context, INTEROP_FORMAT_SPIRV, binary, size, NULL, &refused));
  free(binary);
  interop_program_release(program);

  uint32_t *spirv = spirv_of(source, &size);
  check_adds_twice(build_kernel(the.context, INTEROP_FORMAT_SPIRV, spirv, size, "add_twice"));
  free(spirv);
}

ZE_TEST(programs, spirv_cut_short_anywhere_never_reaches_the_driver) {
  enum { OP_ENTRY_POINT = 15 };
  size_t size = 0, first_entry = 5;
  uint32_t *spirv = spirv_of(source, &size);
  while ((spirv[first_entry] & 0xffff) != OP_ENTRY_POINT) first_entry += spirv[first_entry] >> 16;
  for (size_t cut = 1; cut < size; cut++) {
    interop_program *program = NULL;
    /* What comes before the first entry point is a whole module with no kernel. */
    if (cut == first_entry * sizeof *spirv) continue;
    ASSERT_ERROR(BUILD, "SPIR-V",
                 interop_program_create(the.context, INTEROP_FORMAT_SPIRV, spirv, cut, NULL, &program));
  }
  cr_assert(!the.control || the.control->calls("zeModuleCreate") == 0);
  free(spirv);
}

ZE_TEST(programs, spirv_with_any_word_damaged_is_read_safely) {
  NEEDS_TEST_DRIVER();
  size_t size = 0, refused = 0;
  uint32_t *spirv = spirv_of(source, &size);
  const uint32_t damage[] = {0, 1, 0xffff, 0x1001e, 0x7fffffff, UINT32_MAX};
  for (size_t i = 0; i < size / sizeof *spirv * COUNT_OF(damage); i++) {
    uint32_t *word = &spirv[i / COUNT_OF(damage)], good = *word;
    interop_program *program = NULL;
    *word = damage[i % COUNT_OF(damage)];
    /* What the library lets through is the driver's to judge, which takes too long here. */
    the.control->fail_call(1, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    ASSERT_ERROR(BUILD, "SPIR-V",
                 interop_program_create(the.context, INTEROP_FORMAT_SPIRV, spirv, size, NULL, &program));
    refused += !the.control->failed_call();
    *word = good;
  }
  the.control->fail_call(0, 0);
  cr_assert_gt(refused, 0);
  free(spirv);
}

static void check_arguments_of(interop_kernel *kernel) {
  struct {
    int8_t tag;
    int64_t wide;
    int16_t tail[3];
  } padded = {0, 100, {0, 0, 1000}};
  struct __attribute__((packed)) {
    int8_t tag;
    int32_t value;
  } tight = {0, 10000};
  const uint32_t vector[4] = {0, 0, 10}, too_long[16] = {0};
  interop_queue *queue = new_queue(0);
  const long set_before = the.control ? the.control->calls("zeKernelSetArgumentValue") : 0;
  interop_buffer *result = test_buffer(queue, 1, 0), *table = test_buffer(queue, 1, 1);
  const interop_range range = {.dimensions = 1, .global = {1}};
  interop_arg args[] = {interop_arg_buffer(result, INTEROP_WRITE), interop_arg_buffer(table, INTEROP_READ),
                        interop_arg_local(sizeof(uint32_t)),       interop_arg_value(vector, sizeof vector),
                        interop_arg_value(&padded, sizeof padded), interop_arg_value(&tight, sizeof tight)};

  ASSERT_ERROR(INVALID_ARGUMENT, "6", interop_queue_launch(queue, kernel, &range, COUNT_OF(args) - 1, args));
  for (size_t i = 0; i < COUNT_OF(args); i++) {
    const interop_arg good = args[i];
    const interop_arg wrong[] = {interop_arg_value(too_long, good.size + 1),
                                 good.kind == INTEROP_ARG_LOCAL ? args[0] : interop_arg_local(8),
                                 good.kind == INTEROP_ARG_VALUE ? args[0] : interop_arg_value(too_long, 4)};
    for (size_t j = 0; j < COUNT_OF(wrong); j++) {
      args[i] = wrong[j];
      ASSERT_ERROR(INVALID_ARGUMENT, "args[", interop_queue_launch(queue, kernel, &range, COUNT_OF(args), args));
    }
    args[i] = good;
  }
  cr_assert(!the.control || the.control->calls("zeKernelSetArgumentValue") == set_before);
  ASSERT_OK(interop_queue_launch(queue, kernel, &range, COUNT_OF(args), args));
  ASSERT_FILLED(queue, result, 11111);
  interop_buffer_release(result);
  interop_buffer_release(table);
  interop_kernel_release(kernel);
  interop_queue_release(queue);
}

ZE_TEST(programs, arguments_are_checked_against_the_spirv) {
  size_t size = 0;
  uint32_t *spirv = spirv_of(source, &size);
  check_arguments_of(build_kernel(the.context, INTEROP_FORMAT_OPENCL_C, source, sizeof source - 1, "every_kind"));
  check_arguments_of(build_kernel(the.context, INTEROP_FORMAT_SPIRV, spirv, size, "every_kind"));
  free(spirv);
}

ZE_TEST(programs, options_go_to_the_compiler_and_to_the_driver) {
  NEEDS_TEST_DRIVER();
  static const char needs_option[] = "kernel void k(global uint *x) { *x = VALUE; }";
  interop_program *program = NULL;
  ASSERT_OK(interop_program_create(the.context, INTEROP_FORMAT_OPENCL_C, needs_option, sizeof needs_option - 1,
                                   "-DVALUE=7\t-cl-mad-enable", &program));
  CHECK(strstr(the.control->last_build_flags(), "-DVALUE=7 -cl-mad-enable"));
  interop_program_release(program);

  size_t size = 0;
  uint32_t *spirv = spirv_of(source, &size);
  ASSERT_OK(interop_program_create(the.context, INTEROP_FORMAT_SPIRV, spirv, size, "-ze-opt-disable", &program));
  CHECK(strstr(the.control->last_build_flags(), "-ze-opt-disable"));
  interop_program_release(program);
  free(spirv);
}

ZE_TEST(programs, a_gpu_that_the_compiler_does_not_know_lacks_double) {
  NEEDS_TEST_DRIVER();
  static const char text[] = "#ifndef cl_khr_fp64\nkernel void lacks_double(global uint *x) {}\n#endif\n";
  interop_device *unknown = device_number(2);
  interop_context *context = NULL;
  ASSERT_OK(interop_context_create(1, &unknown, &context));
  interop_kernel_release(build_kernel(context, INTEROP_FORMAT_OPENCL_C, text, sizeof text - 1, "lacks_double"));
  interop_context_release(context);
}

ZE_TEST(programs, groups_stay_within_the_kernels_and_the_devices_limits) {
  NEEDS_TEST_DRIVER();
  interop_queue *queue = new_queue(0);
  interop_kernel *kernel = build_kernel(the.context, INTEROP_FORMAT_OPENCL_C, source, sizeof source - 1, "narrow");
  cr_assert_eq(interop_kernel_get_max_group_size(kernel), 128);
  interop_buffer *buffer = test_buffer(queue, 1024, 0);
  const uint32_t unused = 0;
  const interop_arg args[] = {interop_arg_buffer(buffer, INTEROP_WRITE), interop_arg_value(&unused, sizeof unused)};
  ASSERT_ERROR(INVALID_ARGUMENT, "128",
               interop_queue_launch(queue, kernel, &(interop_range){1, {1024}, {256}}, 2, args));
  ASSERT_ERROR(INVALID_ARGUMENT, "65535",
               interop_queue_launch(queue, kernel, &(interop_range){2, {1, 65536}, {1, 1}}, 2, args));
  ASSERT_ERROR(INVALID_ARGUMENT, "groups",
               interop_queue_launch(queue, kernel, &(interop_range){1, {(size_t)1 << 32}, {1}}, 2, args));
  ASSERT_OK(test_launch(queue, kernel, buffer, 0));
  ASSERT_FILLED(queue, buffer, 128);
  interop_buffer_release(buffer);
  interop_kernel_release(kernel);
  interop_queue_release(queue);
}

ZE_TEST(programs, source_is_compiled_for_each_model_of_device) {
  NEEDS_TEST_DRIVER();
  static const char with_double[] = "kernel void k(global double *x) { x[0] = 1; }";
  interop_device *devices[] = {the.device, device_number(1)};
  interop_context *mixed_models = NULL;
  interop_program *program = NULL;
  ASSERT_OK(interop_context_create(2, devices, &mixed_models));
  ASSERT_ERROR(BUILD, "cl_khr_fp64",
               interop_program_create(mixed_models, INTEROP_FORMAT_OPENCL_C, with_double, sizeof with_double - 1, NULL,
                                      &program));
  interop_context_release(mixed_models);
  interop_kernel_release(build_kernel(the.context, INTEROP_FORMAT_OPENCL_C, with_double, sizeof with_double - 1, "k"));
}

ZE_TEST(programs, a_kernel_is_wrapped_with_the_program_of_its_module) {
  interop_program *program = NULL, *unrelated = from_source();
  interop_kernel *kernel = NULL;
  ze_module_handle_t module = raw_level_zero.program_create(the.place), lent_module = NULL;
  ze_kernel_handle_t native = raw_level_zero.kernel_create(the.place, module), lent = NULL;
  ASSERT_OK(interop_level_zero_program_make_from_native(the.context, the.device, module, INTEROP_TRANSFER, &program));
  ASSERT_OK(interop_level_zero_program_get_native(program, the.device, &lent_module));
  ASSERT_ERROR(INVALID_ARGUMENT, "\"add\"",
               interop_level_zero_kernel_make_from_native(unrelated, the.device, native, INTEROP_TRANSFER, &kernel));
  ASSERT_ERROR(INVALID_ARGUMENT, "program",
               interop_level_zero_kernel_make_from_native(NULL, the.device, native, INTEROP_TRANSFER, &kernel));
  ASSERT_OK(interop_level_zero_kernel_make_from_native(program, the.device, native, INTEROP_TRANSFER, &kernel));
  ASSERT_OK(interop_level_zero_kernel_get_native(kernel, the.device, &lent));
  cr_assert(lent == native && lent_module == module);
  cr_assert_str_eq(interop_kernel_get_name(kernel), "add");
  interop_program_release(unrelated);
  interop_program_release(program);

  interop_queue *queue = new_queue(0);
  interop_buffer *buffer = test_buffer(queue, 64, 1);
  ASSERT_OK(test_launch(queue, kernel, buffer, 2));
  interop_kernel_release(kernel);
  ASSERT_FILLED(queue, buffer, 3);
  cr_assert(!the.control || (!the.control->is_live(native) && !the.control->is_live(module)));
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}
