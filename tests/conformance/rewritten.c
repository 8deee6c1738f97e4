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
static const char marks[] =
    SIZES MARK("blind", "") MARK("seeing", "if (interop_global_size(0) % interop_group_size(0)) return;\n");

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
                  "\xEF\xBB\xBF#include <interop/dialect.h>\r\n#include <sub/mix.h>\r\n" MARK("blind", ""));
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
