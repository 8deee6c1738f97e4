/* Portable kernels that the library rewrites: for ranges of any size, for local pointers, and for `long long`. */
#include "conformance.h"
#include "files.h"

SUITE(rewritten);

/* Each work-item adds a number made of the range's size to its own word, and an extra one would spoil the last. */
#define SIZES                                                                                                          \
  "INTEROP_FN_ACC size_t size_in(unsigned d) { return interop_global_size(d); }\n"                                     \
  "#define ROWS size_in(1)\n"                                                                                          \
  "INTEROP_FN_ACC size_t items(void) { return size_in(0) * ROWS * interop_global_size(2); }\n"
#define MARK(name, extra)                                                                                              \
  "INTEROP_KERNEL void " name "(INTEROP_GLOBAL uint32_t *x,\n uint32_t value) {\n"                                     \
  "  const size_t a = interop_global_id(0), b = interop_global_id(1), c = interop_global_id(2);\n"                     \
  "  const int is_extra = a >= size_in(0) || b >= ROWS || c >= size_in(2);\n" extra                                    \
  "  x[is_extra ? items() : (c * ROWS + b) * size_in(0) + a] += value + (uint32_t)(items() + 3 * size_in(0) + "        \
  "ROWS);\n"                                                                                                           \
  "}\n"
#define IS_LINE(number) "_Static_assert(__LINE__ == " #number ", \"the line keeps its number\");"
static const char marks[] = SIZES MARK("blind", IS_LINE(8))
    MARK("seeing", IS_LINE(14) "if (interop_global_size(0) % interop_group_size(0)) return;\n");

static uint32_t mark_of(const interop_range *range, size_t *items) {
  const size_t rows = range->dimensions > 1 ? range->global[1] : 1;
  *items = range->global[0] * rows * (range->dimensions > 2 ? range->global[2] : 1);
  return (uint32_t)(*items + 3 * range->global[0] + rows);
}

enum way { AT_ONCE, FROM_BACKLOG, REPLAYED };

static void check_marks(interop_queue *queue, interop_kernel *kernel, interop_range range, enum way way) {
  size_t items;
  const uint32_t value = 7, mark = value + mark_of(&range, &items);
  OWNED(buffer) x = test_buffer(queue, items + 2048, 0);
  const interop_arg args[] = {interop_arg_buffer(x, INTEROP_READ_WRITE), interop_arg_value(&value, sizeof value)};
  struct gate *gate = way == FROM_BACKLOG ? gate_close(queue, NULL) : NULL;
  OWNED(graph) graph = NULL;
  if (way == REPLAYED) ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(interop_queue_launch(queue, kernel, &range, 2, args));
  if (way == REPLAYED) ASSERT_OK(interop_queue_end_recording(queue, &graph));
  if (way == REPLAYED) ASSERT_OK(interop_queue_replay(queue, graph));
  if (gate) gate_open(gate);
  OWNED(buffer) inside = test_view(x, 0, items * 4);
  OWNED(buffer) outside = test_view(x, items * 4, 2048 * 4);
  ASSERT_FILLED(queue, inside, mark);
  ASSERT_FILLED(queue, outside, 0);
}

static const interop_range prime = {1, {10007}, {0}};

/* On CUDA only a guarded form can run it, as no divisor keeps its rows within the grid. */
static const interop_range tall_prime = {2, {2, 65537}, {0}};

static void check_has_guarded_form(interop_program *program) {
  OWNED(kernel) guarded = kernel_of(program, "INTEROP_DETAIL_guarded_blind");
}

TEST(rewritten, kernels_see_exactly_the_range_at_any_size_and_shape) {
  static const interop_range ranges[] = {
      {1, {257}, {0}}, {1, {10007}, {0}}, {2, {257, 19}, {0}}, {2, {3, 1009}, {0}}, {3, {37, 2, 131}, {0}}};
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, marks, NULL);
  /* NVIDIA's OpenCL has a "Warning" about every kernel. Those about the source are in lower case. */
  CHECK(!strstr(interop_program_get_build_log(program), "warning"));
  check_has_guarded_form(program);
  OWNED(kernel) blind = kernel_of(program, "blind");
  OWNED(kernel) seeing = kernel_of(program, "seeing");
  for (size_t i = 0; i < COUNT_OF(ranges); i++) check_marks(queue, blind, ranges[i], AT_ONCE);
  check_marks(queue, blind, prime, FROM_BACKLOG);
  check_marks(queue, blind, prime, REPLAYED);
  check_marks(queue, blind, (interop_range){1, {96}, {32}}, AT_ONCE);
  check_marks(queue, seeing, ranges[2], AT_ONCE);
}

TEST(rewritten, a_range_with_more_rows_than_a_grid_can_have_runs) {
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, marks, NULL);
  OWNED(kernel) blind = kernel_of(program, "blind");
  OWNED(kernel) seeing = kernel_of(program, "seeing");
  check_marks(queue, blind, tall_prime, AT_ONCE);
  check_marks(queue, seeing, (interop_range){3, {2, 1, 65538}, {0}}, AT_ONCE);
}

TEST(rewritten, a_launch_with_a_guard_is_refused_in_the_users_terms_and_outlives_its_kernel) {
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, marks, NULL);
  OWNED(kernel) kernel = kernel_of(program, "blind");
  size_t items;
  const uint32_t zero = 0, mark = mark_of(&prime, &items);
  const uint64_t wide = 0;
  OWNED(buffer) x = test_buffer(queue, items, 0);
  interop_arg args[] = {interop_arg_buffer(x, INTEROP_READ_WRITE), interop_arg_value(&wide, sizeof wide),
                        interop_arg_value(&zero, sizeof zero)};
  INVALID("\"blind\" takes 2", interop_queue_launch(queue, kernel, &prime, 3, args));
  INVALID("\"blind\" takes 2", interop_queue_launch(queue, kernel, &prime, 1, args));
  INVALID("\"blind\" has 4 bytes", interop_queue_launch(queue, kernel, &prime, 2, args));
  args[1] = args[2];
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(interop_queue_launch(queue, kernel, &prime, 2, args));
  drop_kernel(&kernel);
  drop_program(&program);
  gate_open(gate);
  ASSERT_FILLED(queue, x, mark);
}

static uint32_t run_alone(interop_program *program, size_t locals) {
  OWNED(queue) queue = test_queue();
  OWNED(kernel) kernel = kernel_of(program, "k");
  OWNED(buffer) x = test_buffer(queue, 1, 0);
  const interop_arg args[] = {interop_arg_buffer(x, INTEROP_WRITE), interop_arg_local(64), interop_arg_local(64)};
  ASSERT_OK(interop_queue_launch(queue, kernel, &(interop_range){1, {1}, {0}}, 1 + locals, args));
  uint32_t result;
  read_now(queue, x, &result);
  return result;
}

#define MIX(z) ((z)*0xbf58476d1ce4e5b9ULL >> 40)
#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)

TEST_ALONE(rewritten, headers_are_treated_like_the_source) {
  enter_scratch_folder();
  write_text_file("a folder/sub/sizes.h", "#pragma once\n#include <stdint.h>\n" SIZES);
  write_text_file("a folder/sub/mix.h",
                  "#include \"sizes.h\"\n#include \"../sub/sizes.h\"\n#define WIDE(n) n##ULL\n"
                  "INTEROP_FN_ACC unsigned long long mix(uint64_t z) { return " EXPANDED(MIX(z)) "; }\n");
  write_text_file("a folder/kernels.h",
                  "\xEF\xBB\xBF#include <interop/dialect.h>\r\n#include <sub/mix.h>\r\n" MARK("blind", IS_LINE(7)));
  static const char source[] = "#include \"kernels.h\"\n"
                               "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *x) {\n"
                               "  *x = (uint32_t)(mix(12345) + sizeof(long long) + sizeof(WIDE(1)) + sizeof 1ll); }";
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, "-I\"a folder\"");
  CHECK_EQUAL(run_alone(program, 0), MIX(12345) + 24);
  check_has_guarded_form(program);
  OWNED(queue) queue = test_queue();
  OWNED(kernel) blind = kernel_of(program, "blind");
  check_marks(queue, blind, tall_prime, AT_ONCE);

  /* No cache may miss a change in a header of which the compiler saw only a copy. */
  write_text_file("a folder/sub/mix.h", "#include \"sizes.h\"\n#define WIDE(n) n\n#define mix(z) 100LL\n");
  OWNED(program) changed = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, "-I\"a folder\"");
  CHECK_EQUAL(run_alone(changed, 0), 120);
}

TEST(rewritten, a_local_argument_is_a_real_pointer) {
  static const char source[] =
      "INTEROP_FN_ACC void step(INTEROP_LOCAL_POINTER int **at) { ++*at; }\n"
      "INTEROP_FN_ACC int second(INTEROP_LOCAL_ARG(int) at) { return at[1]; }\n"
      "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *x, INTEROP_LOCAL_ARG(int) tile,\n"
      "                      INTEROP_LOCAL_ARG(long long) restrict wide) {\n"
      "  tile[1] = 30; tile[2] = 400; wide[1] = 5;\n"
      "  step(&tile);\n"
      "  *x = *tile + second(tile) + wide[1] + (sizeof tile == sizeof &*tile) + sizeof *wide; }";
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, NULL);
  CHECK_EQUAL(run_alone(program, 2), 444);
}

TEST(rewritten, a_source_that_misleads_the_rewriting_still_builds) {
  static const char source[] = "INTEROP_FN_ACC uint32_t size(void) { return (uint32_t)interop_global_size(0); }\n"
                               "#define ALIAS size\n"
                               "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *x) { *x = ALIAS() + sizeof(1LL); }";
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, NULL);
  CHECK_EQUAL(run_alone(program, 0), 9);
}

TEST(rewritten, structs_have_compound_literals_and_designated_initializers) {
  static const char source[] =
      "typedef struct { int a, b; } pair;\n"
      "struct triple { int i, j, k; };\n"
      "#define PAIR(a) (pair){a, .5f}\n"
      "#define ONES (const pair){1, 1}\n"
      "INTEROP_FN_ACC pair make(float b) { if (b) { return(pair){.b = b}; } return PAIR(7); }\n"
      "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *x) {\n"
      "  const struct triple t = {.i = 1000, .k = 200};\n"
      "  *x = t.i + t.j + t.k + make(30).b + make(30).a + make(0).a + ((struct triple){1, 10000, 3}).j + ONES.b; }";
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, NULL);
  CHECK_EQUAL(run_alone(program, 0), 11238);
}

#define GIVES(expression) "\nINTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *x) { *x = " expression "; }\n"
#define CAT "#define PASTE(a, b) a##b\n#define CAT(a, b) PASTE(a, b)\n"

static uint32_t result_of(const char *source, const char *options) {
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, options);
  return run_alone(program, 0);
}

static interop_status try_portable(const char *source, const char *options) {
  OWNED(program) program = NULL;
  return interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, source, strlen(source), options, &program);
}

/* Each wrong size sets a bit of its own. */
TEST(rewritten, long_long_has_64_bits_however_it_is_spelled) {
  static const char source[] =
      CAT "#define SUFFIX ULL\n#define WIDE(n) CAT(n, SUFFIX)\n#define HEX(n) CAT(CAT(0x, n), llu)\n"
          "#define L long\n#define LONGER(type) long type\n#define JOIN PASTE\n"
          "#ifdef NARROW\n#define ENDING U\n#else\n#define ENDING LL\n#endif\n"
          "typedef unsigned long\n#ifndef NARROW\nlong\n#endif\nchosen;\n" GIVES(
              "(sizeof(T) != 8) | (sizeof(ONE) != 8) << 1 | (sizeof(long unsigned long) != 8) << 2 |"
              "(sizeof(long const long) != 8) << 3 | (sizeof(long int signed volatile long) != 8) << 4 |"
              "(sizeof(CAT(1, ULL)) != 8) << 5 | (sizeof(WIDE(1)) != 8) << 6 | (sizeof(HEX(ff)) != 8) << 7 |"
              "(sizeof(L L) != 8) << 8 | (sizeof(L) != 8) << 9 | (sizeof(LONGER(long)) != 8) << 10 |"
              "(sizeof(long HALF) != 8) << 11 | (sizeof(HALF) != 8) << 12 | (sizeof(JOIN(1LL, U)) != 8) << 13 |"
              "(sizeof(CAT(1, ENDING)) != 8) << 14 | (sizeof(chosen) != 8) << 15 | (sizeof(CAT(1, LATE)) != 8) << 16 |"
              "(sizeof(long __attribute__((unused)) long) != 8) << 17 | (~WIDE(0) >> 63 != 1) << 18");
  CHECK_EQUAL(result_of(source, "-DT=\"long long\" -D ONE=1ULL \"-DHALF=long int\" -DLATE=ll"), 0);
}

TEST(rewritten, a_name_that_looks_like_a_suffix_stays_as_it_is) {
  static const char source[] =
      CAT "typedef long long LL;\nenum { u_L = 1, u_LL = 20 };\n#define FAR(v) v##LL\n"
          "#define SIZE_OF(T) INTEROP_FN_ACC uint32_t size_##T(void) { return sizeof(T); }\n"
          "#define GLUE(a, LL) a##LL\nSIZE_OF(LL)" GIVES(
              "CAT(u_, LL) + FAR(u_) + size_LL() + sizeof(CAT(1, LL)) + GLUE(1, 0) * CAT(1, LL)");
  CHECK_EQUAL(result_of(source, "-DL=16"), 66);
}

TEST(rewritten, a_long_long_that_can_not_be_narrowed_is_refused) {
  static const char *const sources[] = {"#define TWICE(word) word word" GIVES("sizeof(TWICE(long))"),
                                        CAT GIVES("sizeof(CAT(1L, L))")};
  for (size_t i = 0; i < COUNT_OF(sources); i++)
    if (test_backend() == INTEROP_BACKEND_CUDA)
      CHECK_EQUAL(result_of(sources[i], NULL), 8);
    else
      ASSERT_ERROR(BUILD, "write int64_t", try_portable(sources[i], NULL));
}

TEST_ALONE(rewritten, a_header_that_can_not_be_copied_gives_no_silent_wrong_answer) {
  enter_scratch_folder();
  write_text_file("inc/wide.h", "typedef long long wide;\n");
  write_text_file("inc/plain.h", "typedef long wide;\n");
  static const char named[] = "#include <wide.h>\n#define NAME <float.h>\n#include NAME" GIVES("sizeof(wide)");
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, named, "-Iinc");
  CHECK(run_alone(program, 0) == 8 || strstr(interop_program_get_build_log(program), "long long may have 128 bits"));
  setenv("TMPDIR", "/absent", 1);
  static const char source[] = "#include <wide.h>" GIVES("sizeof(wide)");
  if (test_backend() == INTEROP_BACKEND_CUDA) return; /* it needs no copy of that header */
  ASSERT_ERROR(BUILD, "set TMPDIR", try_portable(source, "-Iinc"));
  CHECK(strstr(interop_last_error()->message, "a header has long long"));
}

TEST_ALONE(rewritten, every_compiler_takes_the_same_header_of_a_name) {
  enter_scratch_folder();
  write_text_file("digit.h", "* 10 + 1\n");
  write_text_file("only_here.h", "* 10 + 3\n");
  write_text_file("first/digit.h", "* 10 + 2\n");
  write_text_file("second/quoting.h", "#include \"digit.h\"\n");
  write_text_file("second/beside.h", "#include \"near.h\"\n");
  write_text_file("second/near.h", "* 10 + 4\n");
  write_text_file("first/near.h", "* 10 + 9\n");
  write_text_file("second/float.h", "* 10 + 5\n");
  write_text_file("stdbool.h", "* 10 + 6\n");
  static const char source[] =
      GIVES("(((((((0\n#include \"digit.h\"\n)\n#include <digit.h>\n)\n#include <quoting.h>\n)\n"
            "#include <only_here.h>\n)\n#include <beside.h>\n)\n#include <float.h>\n)\n#include <stdbool.h>\n)");
  CHECK_EQUAL(result_of(source, "-Ifirst -Isecond"), 1223456);
  CHECK_EQUAL(result_of(GIVES("0\n#include \"digit.h\"\n"), "-Ifirst"), 1);
}

TEST(rewritten, absolute_values_are_signed) {
  static const char source[] =
      "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *x) {\n"
      "  int a = -3; const long long b = -5000000000LL; const short c = -2;\n"
      "  *x = (abs(a) - 4 < 0) + (labs(a) - 4 < 0) + (llabs(b) - 5000000001LL < 0) + (abs(b) / -5 == -1000000000) +\n"
      "       (abs(c) - 3 < 0) + (abs(-1.5f) == 1.5f) + sizeof(abs(c)) + sizeof(labs(a)) + abs(a++);\n"
      "  *x += 100 * -a; }";
  CHECK_EQUAL(result_of(source, NULL), 221);
  CHECK_EQUAL(result_of("#ifndef abs\n#define abs(x) ((x) < 0 ? -(x) : (x))\n#endif" GIVES("abs(-3) - 4 < 0"), NULL),
              1);
  /* Intel's CPU runtime puts its own labs in place of the program's. */
  const interop_device_info *device = interop_device_get_info(test_device());
  if (device->backend == INTEROP_BACKEND_CUDA ||
      (device->kind == INTEROP_DEVICE_CPU && !strncmp(device->vendor, "Intel", 5)))
    return;
  static const char own[] =
      "INTEROP_FN_ACC long labs(long a) { return 40; }\n"
      "INTEROP_FN_ACC uint4 sizes(void) { return abs((int4)(-1)); }" GIVES("labs(1) + sizes().w + (abs(-3) - 4 < 0)");
  CHECK_EQUAL(result_of(own, NULL), 42);
}

TEST(rewritten, options_define_and_undefine_any_name_in_order) {
  static const char source[] = "#if defined(GONE) || defined(INTEROP_NO_SUBGROUPS)\n#error defined\n#endif" GIVES(
      "sizeof(T) + w + step + BACK + FLAG + TWICE(5)");
  CHECK_EQUAL(result_of(source, "-DT=float -Dw=20 -Dstep=1 -D step=3 -DGONE -U GONE -UBACK -DBACK=4 -DFLAG -UNEVER "
                                "-DINTEROP_NO_SUBGROUPS -UINTEROP_NO_SUBGROUPS -D\"TWICE(a)=2 * a\""),
              42);
}

TEST(rewritten, a_literal_has_a_size_and_an_array_parameter_a_least_length) {
  static const char source[] = "typedef struct { int a, b; } pair;\n"
                               "INTEROP_FN_ACC int last(const int a[static 2]) { return a[1]; }\n"
                               "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *x) {\n"
                               "  const int a[] = {1, 34}; *x = sizeof (pair){1, 2} + last(a); }";
  CHECK_EQUAL(result_of(source, NULL), 42);
}
