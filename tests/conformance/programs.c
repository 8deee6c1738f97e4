#include "conformance.h"
#include "spirv.h"

#include <stdio.h>

SUITE(programs);

static void check_adds(interop_program *program, uint32_t value, uint32_t expected) {
  OWNED(queue) queue = test_queue();
  OWNED(kernel) kernel = kernel_of(program, "add");
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  ASSERT_OK(test_launch(queue, kernel, x, value));
  ASSERT_FILLED(queue, x, expected);
}

static interop_status try_build(interop_format format, const void *code, size_t size, const char *options) {
  interop_program *program = NULL;
  const interop_status status = interop_program_create(test_context(), format, code, size, options, &program);
  CHECK(!program == (status != INTEROP_OK));
  interop_program_release(program);
  return status;
}

TEST(programs, and_kernels_describe_themselves) {
  OWNED(program) program = test_program(test_context());
  CHECK_EQUAL(interop_program_get_backend(program), test_backend());
  CHECK(interop_program_get_context(program) == test_context());
  CHECK(interop_program_get_build_log(program));
  char name[] = "add";
  OWNED(kernel) kernel = kernel_of(program, name);
  name[0] = 'x';
  interop_kernel *missing = NULL;
  INVALID("xdd", interop_kernel_create(program, name, &missing));
  CHECK(!missing);
  drop_program(&program);
  CHECK(strcmp(interop_kernel_get_name(kernel), "add") == 0);
  CHECK_EQUAL(interop_kernel_get_backend(kernel), test_backend());
  CHECK(interop_kernel_get_context(kernel) == test_context());
  const size_t most = interop_kernel_get_max_group_size(kernel);
  CHECK(most >= 1 && most <= interop_device_get_info(test_device())->max_group_size);
}

TEST(programs, find_kernels_that_are_named_like_built_in_functions_and_list_them_for_a_wrong_name) {
  static const char source[] =
      "INTEROP_KERNEL void step(INTEROP_GLOBAL uint32_t *x, uint32_t value) { x[interop_global_id(0)] += value; }\n"
      "INTEROP_KERNEL void dot(INTEROP_GLOBAL uint32_t *x, uint32_t value) { x[interop_global_id(0)] *= value; }\n";
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, NULL);
  OWNED(kernel) step = kernel_of(program, "step");
  OWNED(kernel) dot = kernel_of(program, "dot");
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  ASSERT_OK(test_launch(queue, step, x, 6));
  ASSERT_OK(test_launch(queue, dot, x, 7));
  ASSERT_FILLED(queue, x, 42);
  interop_kernel *missing = NULL;
  INVALID("\n  step", interop_kernel_create(program, "leap", &missing));
  CHECK(strstr(interop_last_error()->message, "\n  dot") && !strstr(interop_last_error()->message, "INTEROP_DETAIL_"));
  OWNED(program) empty = build_text(test_context(), INTEROP_FORMAT_PORTABLE, "int one(void) { return 1; }", NULL);
  INVALID("no kernel with the name \"leap\"", interop_kernel_create(empty, "leap", &missing));
}

TEST(programs, find_kernels_beside_one_without_parameters) {
  static const char source[] =
      "INTEROP_KERNEL void without_parameters(void) {}\n"
      "INTEROP_KERNEL void add(INTEROP_GLOBAL uint32_t *x, uint32_t value) { x[interop_global_id(0)] += value; }\n";
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, NULL);
  OWNED(kernel) bare = kernel_of(program, "without_parameters");
  OWNED(kernel) add = kernel_of(program, "add");
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  ASSERT_OK(interop_queue_launch(queue, bare, &(interop_range){.dimensions = 1, .global = {7}}, 0, NULL));
  ASSERT_OK(test_launch(queue, add, x, 6));
  ASSERT_FILLED(queue, x, 6);
}

/* From malloc, with no byte to spare. */
static unsigned char *binary_of(interop_program *program, size_t *size) {
  size_t again = 0;
  ASSERT_OK(interop_program_get_binary(program, test_device(), 0, NULL, size));
  unsigned char *binary = malloc(*size);
  CHECK(binary);
  ASSERT_OK(interop_program_get_binary(program, test_device(), *size, binary, &again));
  CHECK_EQUAL(again, *size);
  return binary;
}

static interop_program *load_binary_of(interop_program *program) {
  size_t size = 0;
  unsigned char *binary = binary_of(program, &size);
  interop_program *loaded = NULL;
  ASSERT_OK(interop_program_create(test_context(), INTEROP_FORMAT_NATIVE, binary, size, NULL, &loaded));
  free(binary);
  return loaded;
}

TEST(programs, give_a_binary_that_takes_the_same_arguments) {
  static const char source[] =
      "INTEROP_KERNEL void pass(INTEROP_GLOBAL uint32_t *x, INTEROP_LOCAL_ARG(uint32_t) tile, uint32_t value) {\n"
      "  const size_t mine = interop_local_id(0);\n"
      "  tile[mine] = value + (uint32_t)mine;\n"
      "  interop_barrier();\n"
      "  x[interop_global_id(0)] = tile[3];\n"
      "}";
  OWNED(program) built = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, NULL);
  OWNED(program) loaded = load_binary_of(built);
  drop_program(&built);
  OWNED(program) loaded_again = load_binary_of(loaded);
  interop_program *const programs[] = {loaded, loaded_again};
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  for (uint32_t i = 0; i < COUNT_OF(programs); i++) {
    OWNED(kernel) kernel = kernel_of(programs[i], "pass");
    const interop_arg args[] = {interop_arg_buffer(x, INTEROP_WRITE), interop_arg_local(8 * sizeof i),
                                interop_arg_value(&i, sizeof i)};
    ASSERT_OK(interop_queue_launch(queue, kernel, &(interop_range){1, {WORDS}, {8}}, COUNT_OF(args), args));
    ASSERT_FILLED(queue, x, i + 3);
  }
}

TEST(programs, give_as_much_of_their_binary_as_fits) {
  OWNED(program) program = test_program(test_context());
  size_t size = 0, total = 0;
  unsigned char *binary = binary_of(program, &size), start[9] = {[8] = 77};
  ASSERT_OK(interop_program_get_binary(program, test_device(), 8, start, &total));
  CHECK(total == size && memcmp(start, binary, 8) == 0 && start[8] == 77);
  free(binary);
  INVALID("program", interop_program_get_binary(NULL, test_device(), 0, NULL, &total));
  INVALID("device", interop_program_get_binary(program, NULL, 0, NULL, &total));
  INVALID("bytes", interop_program_get_binary(program, test_device(), 1, NULL, &total));
  INVALID("total", interop_program_get_binary(program, test_device(), 0, NULL, NULL));
  CHECK_EQUAL(total, size);
}

TEST(programs, refuse_a_truncated_binary_of_pocl_3) {
  interop_program *program = test_program(test_context());
  size_t size = 0;
  unsigned char *binary = binary_of(program, &size);
  interop_program_release(program);
  const bool is_known =
      test_backend() == INTEROP_BACKEND_OPENCL && memcmp(binary, "poclbin", 8) == 0 && binary[16] == 9;
  for (size_t kept = 8; is_known && kept < size; kept += 1 + kept / 8) {
    ASSERT_ERROR(BUILD, "truncated", try_build(INTEROP_FORMAT_NATIVE, binary, kept, NULL));
    ASSERT_ERROR(BUILD, "truncated", try_build(INTEROP_FORMAT_NATIVE, binary, size + 7 - kept, NULL));
  }
  free(binary);
  if (!is_known) skip_test("the binary has another format");
}

TEST(programs, have_no_binary_for_a_device_outside_their_context) {
  OWNED(context) context = new_context();
  OWNED(program) program = test_program(context);
  interop_device *devices[MOST_DEVICES];
  for (size_t i = list_devices(devices), total = 0; i-- > 0;) {
    const interop_status status = interop_program_get_binary(program, devices[i], 0, NULL, &total);
    CHECK_EQUAL(status, devices[i] == test_device()                                ? INTEROP_OK
                        : interop_device_get_backend(devices[i]) == test_backend() ? INTEROP_ERROR_CONTEXT_MISMATCH
                                                                                   : INTEROP_ERROR_BACKEND_MISMATCH);
  }
}

TEST(programs, have_a_binary_for_each_device_of_their_context) {
  interop_device *devices[MOST_DEVICES], *pair[] = {test_device(), NULL};
  for (size_t i = list_devices(devices); i-- > 0;)
    if (devices[i] != pair[0] && interop_device_get_platform(devices[i]) == interop_device_get_platform(pair[0]))
      pair[1] = devices[i];
  if (!pair[1]) skip_test("the platform has one device");
  for (size_t first = 0; first < 2; first++) {
    OWNED(context) context = NULL;
    ASSERT_OK(interop_context_create(2, (interop_device *[]){pair[first], pair[!first]}, &context));
    OWNED(program) built = test_program(context);
    OWNED(program) loaded = load_binary_of(built);
    check_adds(loaded, 4, 4);
  }
}

TEST(programs, take_source_as_editors_save_it) {
  static const char source[] = "\xef\xbb\xbf#include <interop/dialect.h>\r\n"
                               "  #  include \"interop/dialect.h\" // again\r\n"
                               "#define TWICE(x) \\\r\n"
                               "  (2 * (x))\r\n"
                               "INTEROP_KERNEL void add(INTEROP_GLOBAL uint32_t *x, uint32_t value) { // \xc3\xa9\r\n"
                               "  x[interop_global_id(0)] += TWICE(value) + BONUS;\r\n"
                               "}";
  /* No terminator, so a sanitizer sees any read past the end. */
  char *exact = malloc(sizeof source - 1);
  CHECK(exact);
  memcpy(exact, source, sizeof source - 1);
  OWNED(program) bare = NULL;
  ASSERT_OK(interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, exact, sizeof source - 1,
                                   " -D BONUS=1  -DUNUSED ", &bare));
  free(exact);
  check_adds(bare, 3, 7);
  OWNED(program) terminated = NULL;
  ASSERT_OK(
      interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, source, sizeof source, "-DBONUS=2", &terminated));
  check_adds(terminated, 3, 8);
}

TEST(programs, find_headers_in_the_folders_that_the_options_name) {
  char folder[] = "/tmp/interop-test-XXXXXX", path[64], options[64];
  CHECK(mkdtemp(folder));
  snprintf(path, sizeof path, "%s/greeting.h", folder);
  snprintf(options, sizeof options, "-I %s", folder);
  FILE *file = fopen(path, "w");
  CHECK(file && fputs("#error the header was found\n", file) >= 0 && fclose(file) == 0);
  static const char source[] = "#include \"greeting.h\"\n";
  const interop_status status = try_build(INTEROP_FORMAT_PORTABLE, source, sizeof source, options);
  CHECK(unlink(path) == 0 && rmdir(folder) == 0);
  ASSERT_ERROR(BUILD, "the header was found", status);
}

TEST(programs, take_options_as_scripts_write_them) {
  static const char source[] = "#if X == 5\n#error five was defined\n#endif\nINTEROP_KERNEL void nothing(void) {}\n";
  static const char *const good[] = {"-I \"\" -DX=5", "-I\"\" -D X=5", "\"-I/tmp\" -DX=5\r\n"};
  for (size_t i = 0; i < COUNT_OF(good); i++)
    ASSERT_ERROR(BUILD, "five was defined", try_build(INTEROP_FORMAT_PORTABLE, source, sizeof source, good[i]));
  static const char *const bad[] = {"-DX=5 -I", "-D ", "-D \"\" -DX=5", "-U"};
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    ASSERT_ERROR(INVALID_ARGUMENT, "no value", try_build(INTEROP_FORMAT_PORTABLE, source, sizeof source, bad[i]));
}

TEST(programs, take_their_backends_own_language_and_refuse_the_other) {
  static const char opencl[] =
      "\xef\xbb\xbfkernel void add(global uint *x, uint value) {\r\n x[get_global_id(0)] += value; }";
  static const char cuda[] = "\xef\xbb\xbf"
                             "extern \"C\" __global__ void add(unsigned *x, unsigned value) {\r\n"
                             "  x[blockIdx.x * blockDim.x + threadIdx.x] += value; }";
  const bool is_cuda = test_backend() == INTEROP_BACKEND_CUDA;
  OWNED(program)
  program = build_text(test_context(), is_cuda ? INTEROP_FORMAT_CUDA_C : INTEROP_FORMAT_OPENCL_C,
                       is_cuda ? cuda : opencl, "-ffast-math");
  check_adds(program, 5, 5);
  static const char undefined[] = "#if !defined(GONE) && BACK == 2\n#error as asked\n#endif\n";
  ASSERT_ERROR(BUILD, "as asked",
               try_build(is_cuda ? INTEROP_FORMAT_CUDA_C : INTEROP_FORMAT_OPENCL_C, undefined, sizeof undefined,
                         "-DGONE -U GONE -UOTHER -ffp-contract=fast -DBACK=\"2\""));
  if (is_cuda)
    ASSERT_ERROR(UNSUPPORTED, "OpenCL", try_build(INTEROP_FORMAT_OPENCL_C, opencl, sizeof opencl, NULL));
  else
    ASSERT_ERROR(UNSUPPORTED, "CUDA", try_build(INTEROP_FORMAT_CUDA_C, cuda, sizeof cuda, NULL));
}

TEST(programs, that_do_not_compile_give_the_log_with_the_users_line_numbers) {
  static const char source[] = "#include <interop/dialect.h>\n\n\n\n\n\n"
                               "INTEROP_KERNEL void broken(INTEROP_GLOBAL int *x) { x[0] = no_such_name; }\n";
  ASSERT_ERROR(BUILD, "no_such_name", try_build(INTEROP_FORMAT_PORTABLE, source, sizeof source, NULL));
  const interop_error *error = interop_last_error();
  CHECK_EQUAL(error->backend, test_backend());
  if (!strstr(error->message, ":7:") && !strstr(error->message, "(7)"))
    fail_test(__FILE__, __LINE__, "the log doesn't name line 7: %s", error->message);
  ASSERT_ERROR(BUILD, "option",
               try_build(INTEROP_FORMAT_PORTABLE, test_kernel_source, strlen(test_kernel_source), "--no-such-option"));
}

TEST(programs, refuse_truncated_and_foreign_binaries) {
  /* A header, two capabilities, and an instruction that claims more words than follow. */
  static const uint32_t spirv[] = {0x07230203, 0x00010000, 0, 10, 0, 0x00020011, 4, 0x00020011, 6, 0x0005000b, 1};
  static const uint8_t elf[64] = {
      0x7f, 'E', 'L', 'F', 2, 1, 1, [16] = 2, [18] = 190, [20] = 1, [41] = 0x40, [52] = 64, [58] = 64, [60] = 9};
  static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry add(.param .u64 x";
  static const struct {
    interop_format format;
    const void *code;
    size_t size;
  } cases[] = {{INTEROP_FORMAT_SPIRV, spirv, sizeof spirv},
               {INTEROP_FORMAT_SPIRV, spirv, 22},
               {INTEROP_FORMAT_SPIRV, spirv, 4},
               {INTEROP_FORMAT_SPIRV, elf, sizeof elf},
               {INTEROP_FORMAT_NATIVE, elf, sizeof elf},
               {INTEROP_FORMAT_NATIVE, elf, 20},
               {INTEROP_FORMAT_NATIVE, ptx, sizeof ptx - 1},
               {INTEROP_FORMAT_NATIVE, "x", 1}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const interop_status status = try_build(cases[i].format, cases[i].code, cases[i].size, NULL);
    if (status == INTEROP_ERROR_UNSUPPORTED && cases[i].format == INTEROP_FORMAT_SPIRV)
      ASSERT_ERROR(UNSUPPORTED, "SPIR", status);
    else /* no driver gets to follow the ELF's headers past its end */
      ASSERT_ERROR(BUILD, cases[i].code == elf ? "truncated" : "interop_program_create", status);
  }
  OWNED(program) program = test_program(test_context());
  check_adds(program, 1, 1);
}

TEST(programs, refuse_spirv_that_is_cut_at_any_word_and_take_it_whole_where_the_device_does) {
  for (size_t size = sizeof *test_spirv; size < sizeof test_spirv; size += sizeof *test_spirv)
    ASSERT_ERROR(BUILD, "truncated", try_build(INTEROP_FORMAT_SPIRV, test_spirv, size, NULL));
  const interop_status status = try_build(INTEROP_FORMAT_SPIRV, test_spirv, sizeof test_spirv, NULL);
  if (test_backend() == INTEROP_BACKEND_CUDA || (test_backend() == INTEROP_BACKEND_OPENCL && status != INTEROP_OK))
    ASSERT_ERROR(UNSUPPORTED, "SPIR-V", status);
  else
    ASSERT_OK(status);
}

TEST(programs, kernels_tell_the_types_of_their_parameters) {
  static const char source[] =
      "typedef float real;\n"
      "INTEROP_KERNEL void k(INTEROP_GLOBAL const real *x, INTEROP_GLOBAL INDEX *y, unsigned n,\n"
      "                      INTEROP_LOCAL_ARG(real) tile) { y[0] = (INDEX)(x[n] + tile[0]); }\n"
      "#define WRITE(name) INTEROP_KERNEL void name(INTEROP_GLOBAL int *x) { *x = 1; }\n"
      "WRITE(written)\n";
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, "-DINDEX=long");
  OWNED(kernel) kernel = kernel_of(program, "k");
  OWNED(kernel) written = kernel_of(program, "written");
  drop_program(&program);
  static const char *const types[] = {"const float*", "int64_t*", "uint32_t", "local float*"};
  for (size_t i = 0; i < COUNT_OF(types); i++)
    CHECK(strcmp(interop_kernel_get_parameter_type(kernel, i), types[i]) == 0);
  CHECK(!interop_kernel_get_parameter_type(kernel, 4) && !interop_kernel_get_parameter_type(written, 0) &&
        !interop_kernel_get_parameter_type(NULL, 0));
}
