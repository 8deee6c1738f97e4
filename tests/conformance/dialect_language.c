/* The dialect as a language: it is C, it leaves a program its own names, and its arithmetic follows the options. */
#include "dialect.h"

SUITE(dialect_language);

/* Runs a kernel called `k` with a work-item for each word, in groups of 32. */
static void run_on_words(const char *source, const char *options, uint32_t words[WORDS], size_t local_count) {
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_without_warnings(source, options);
  OWNED(buffer) buffer = new_buffer(queue, BYTES, 0);
  ASSERT_OK(interop_queue_write(queue, buffer, 0, BYTES, words));
  const interop_arg local = interop_arg_local(64 * sizeof(uint32_t));
  const interop_arg args[] = {interop_arg_buffer(buffer, INTEROP_READ_WRITE), local, local, local};
  launch_by_name(queue, program, "k", (interop_range){1, {WORDS}, {32}}, 1 + local_count, args);
  read_now(queue, buffer, words);
}

TEST(dialect_language, a_program_keeps_its_own_names) {
  static const char source[] =
      "#define M_PI_3 7\n#define x 1\n#define INT32_MAX 2\n#define fpclassify 3\n#define offsetof 4\n"
      "typedef uint32_t float_t, int_fast8_t;\n"
      "INTEROP_FN_ACC float log2f(float a) { return a + 5; }\n"
      "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *out) {\n"
      "  const float floor = 6.5f, exp = 0, sqrt = 49, barrier = 0, rsqrt = 0, popcount = 0;\n"
      "  const float_t sum = x + INT32_MAX + fpclassify + offsetof + (int_fast8_t)log2f(barrier + rsqrt + popcount);\n"
      "  interop_barrier();\n"
      "  out[interop_global_id(0)] = sum + (uint32_t)(floorf(floor) + expf(exp) + sqrtf(sqrt) + 0.5f) + M_PI_3 +\n"
      "                              interop_popcount(3) + N + seen + Element;\n"
      "}\n";
  uint32_t words[WORDS] = {0};
  run_on_words(source, "-DN=4 -Dseen=0 -DElement=0", words, 0);
  ASSERT_WORDS(words, WORDS, 42);
}

TEST(dialect_language, the_keywords_of_c_work) {
  static const char source[] = "typedef struct { char first; _Alignas(16) char second; } padded;\n"
                               "_Static_assert(_Alignof(padded) == 16, \"the member aligns the struct\");\n"
                               "_Noreturn void stop(void);\n"
                               "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *out) {\n"
                               "  register const _Bool is_set = out[interop_global_id(0)] + 256;\n"
                               "  const float converted[] = {is_set + 8};\n"
                               "  out[interop_global_id(0)] = sizeof(padded) + is_set + (uint32_t)converted[0];\n"
                               "}\n";
  uint32_t words[WORDS] = {0};
  run_on_words(source, NULL, words, 0);
  ASSERT_WORDS(words, WORDS, 42);
}

TEST(dialect_language, opencl_keeps_its_vectors_and_takes_a_macro_called_w) {
  if (test_backend() == INTEROP_BACKEND_CUDA) skip_test("the source is OpenCL C");
  static const char source[] = "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *out) {\n"
                               "  const float4 v = fmaxf(floorf((float4)(1.5f, 2.5f, 3.5f, 30.5f)), 2.0f);\n"
                               "  out[interop_global_id(0)] = (uint32_t)(v.s0 + v.s3 + fabsf((float2)(-4)).s1) + w;\n"
                               "}\n";
  uint32_t words[WORDS] = {0};
  run_on_words(source, "-Dw=6 -Dlane=0 -Dtarget=0", words, 0);
  ASSERT_WORDS(words, WORDS, 42);
}

TEST(dialect_language, a_local_argument_of_any_type_can_hold_vectors) {
  static const char source[] =
      "INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *out, INTEROP_LOCAL_ARG(char) a, INTEROP_LOCAL_ARG(void) b,\n"
      "                      INTEROP_LOCAL_ARG(float) c) {\n"
      "  INTEROP_LOCAL_POINTER interop_uint4 *p = (INTEROP_LOCAL_POINTER interop_uint4 *)a,\n"
      "    *q = (INTEROP_LOCAL_POINTER interop_uint4 *)b, *r = (INTEROP_LOCAL_POINTER interop_uint4 *)c;\n"
      "  if (interop_local_id(0) == 0) *p = *q = *r = interop_make_uint4(1, 2, 39, 4);\n"
      "  interop_barrier();\n"
      "  out[interop_global_id(0)] = p->x + q->y + r->z + (uint32_t)(((size_t)a | (size_t)b | (size_t)c) % 16);\n"
      "}\n";
  uint32_t words[WORDS] = {0};
  run_on_words(source, NULL, words, 3);
  ASSERT_WORDS(words, WORDS, 42);
}

/* A macro writes the kernel, so that the library can't turn CUDA's offsets into pointers. */
TEST(dialect_language, a_local_argument_acts_as_a_pointer) {
  static const char source[] =
      "typedef struct { uint32_t count, sum; } tally;\n"
      "#define HEAD INTEROP_KERNEL void k(INTEROP_GLOBAL uint32_t *out, INTEROP_LOCAL_ARG(tally) t, \\\n"
      "                                   INTEROP_LOCAL_ARG(uint32_t) rows, INTEROP_LOCAL_ARG(void) bytes)\n"
      "#define READER(name) INTEROP_FN_ACC uint32_t name(INTEROP_LOCAL_POINTER const uint32_t *p) { return *p; }\n"
      "READER(read)\n"
      "HEAD {\n"
      "  INTEROP_LOCAL_POINTER uint8_t *small = (INTEROP_LOCAL_POINTER uint8_t *)bytes;\n"
      "  INTEROP_LOCAL_POINTER uint32_t *start = rows;\n"
      "  const size_t mine = interop_local_id(0);\n"
      "  if (mine == 0) t->count = 0, (*t).sum = 2, small[0] = 3, rows[40] = 0;\n"
      "  rows += mine + 2, rows -= 1, --rows, ++rows, rows--;\n"
      "  *rows++ = (uint32_t)mine;\n"
      "  const int is_in_place = rows - start == (ptrdiff_t)mine + 1 && rows > start && rows && (size_t)rows % 4 == "
      "0;\n"
      "  rows = start + 40;\n"
      "  interop_barrier();\n"
      "  interop_atomic_add(rows, 1), interop_atomic_max(&t->count, 4);\n"
      "  interop_barrier();\n"
      "  out[interop_global_id(0)] = is_in_place + t[0].count + t->sum + small[0] + read(mine ? rows : start + 40) +\n"
      "                              read(rows - 40 + mine) - mine;\n"
      "}\n";
  uint32_t words[WORDS] = {0};
  run_on_words(source, NULL, words, 3);
  ASSERT_WORDS(words, WORDS, 42);
}

/* clang-format off */
ON_BOTH_SIDES(halves_source,
  INTEROP_KERNEL void convert(INTEROP_GLOBAL uint16_t *INTEROP_RESTRICT halves, INTEROP_GLOBAL float *INTEROP_RESTRICT floats) {
    const size_t i = interop_global_id(0);
    const float loaded = interop_load_half(halves + i);
    interop_store_half(halves + i, floats[i]);
    floats[i] = loaded;
  }
)
/* clang-format on */

enum { HALVES = 1 << 16, INFINITE_HALF = 0x7C00, CASES = 4 * HALVES };

/* What the bits would mean if the largest exponent were like the others. */
static float half_value(uint32_t bits) {
  const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
  const float size = exponent ? ldexpf((float)(1024 + fraction), exponent - 25) : ldexpf((float)fraction, -24);
  return bits & 0x8000 ? -size : size;
}

/* For each finite half there are four floats: itself, and those below, at and above the middle to the next. */
static float float_to_store(uint32_t index, uint16_t *expected) {
  const uint16_t half = *expected = (uint16_t)(index / 4);
  if ((half & INFINITE_HALF) == INFINITE_HALF) {
    *expected = half & 0xFC00;
    return half_value(half) * (index % 2 ? INFINITY : 1);
  }
  const float middle = (half_value(half) + half_value(half + 1U)) / 2;
  const float choices[] = {half_value(half), nextafterf(middle, 0), middle, nextafterf(middle, 2 * middle)};
  *expected += index % 4 == 3 || (index % 4 == 2 && half % 2);
  return choices[index % 4];
}

static void check_conversion(uint32_t index, uint16_t stored, float loaded) {
  uint16_t expected;
  float_to_store(index, &expected);
  CHECK_EQUAL(stored, expected);
  const uint32_t half = index / 4, size = half & 0x7FFF;
  if (size > INFINITE_HALF)
    CHECK(isnan(loaded));
  else
    CHECK_EQUAL(interop_float_bits(loaded),
                interop_float_bits(half_value(half) * (size == INFINITE_HALF ? INFINITY : 1)));
}

TEST(dialect_language, every_half_loads_exactly_and_stores_round_to_even) {
  static uint16_t halves[CASES];
  static float floats[CASES];
  for (uint32_t i = 0; i < CASES; i++) {
    uint16_t half = halves[i] = (uint16_t)(i / 4), expected;
    float value = floats[i] = float_to_store(i, &expected);
    convert(&half, &value);
    check_conversion(i, half, value);
  }
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_without_warnings(halves_source, NULL);
  OWNED(buffer) a = new_buffer(queue, sizeof halves, 0);
  OWNED(buffer) b = new_buffer(queue, sizeof floats, 0);
  ASSERT_OK(interop_queue_write(queue, a, 0, sizeof halves, halves));
  ASSERT_OK(interop_queue_write(queue, b, 0, sizeof floats, floats));
  const interop_arg args[] = {interop_arg_buffer(a, INTEROP_READ_WRITE), interop_arg_buffer(b, INTEROP_READ_WRITE)};
  launch_by_name(queue, program, "convert", (interop_range){1, {CASES}, {32}}, COUNT_OF(args), args);
  read_now(queue, a, halves);
  read_now(queue, b, floats);
  for (uint32_t i = 0; i < CASES; i++) check_conversion(i, halves[i], floats[i]);
}

struct arithmetic {
  size_t fused, inexact;
};

/* The first word gets a product and a sum, and the others a root and a quotient. */
static struct arithmetic observe_arithmetic(const char *options) {
  static const char source[] = "INTEROP_KERNEL void k(INTEROP_GLOBAL float *x) {\n"
                               "  const size_t i = interop_global_id(0);\n"
                               "  x[i] = i == 0 ? x[i] * x[i] - 0x1.002p0f : sqrtf(x[i]) / 3;\n"
                               "}\n";
  uint32_t words[WORDS] = {interop_float_bits(0x1.001p0f)};
  for (uint32_t i = 1; i < WORDS; i++) words[i] = interop_float_bits((float)i);
  run_on_words(source, options, words, 0);
  struct arithmetic seen = {.fused = interop_bits_float(words[0]) == 0x1p-24f};
  CHECK(seen.fused || words[0] == 0);
  for (uint32_t i = 1; i < WORDS; i++) {
    const float exact = sqrtf((float)i) / 3, actual = interop_bits_float(words[i]);
    CHECK(fabsf(actual - exact) < 1e-3f * exact);
    seen.inexact += actual != exact;
  }
  return seen;
}

TEST(dialect_language, arithmetic_is_exact_by_default) {
  const struct arithmetic seen = observe_arithmetic(NULL);
  CHECK(!seen.fused && seen.inexact == 0);
}

/* The doubles' last compilers aren't told of the option, and Mesa's for CPUs ignores it. */
static bool can_fuse(void) {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("fma")) return false;
#endif
  return !device_is("CUDA test double") && !is_level_zero_double() && !device_is("llvmpipe");
}

TEST(dialect_language, contraction_fuses_and_changes_nothing_else) {
  const struct arithmetic seen = observe_arithmetic("-ffp-contract=fast");
  CHECK_EQUAL(seen.inexact, 0);
  if (!can_fuse()) skip_test("the device doesn't fuse");
  CHECK(seen.fused);
}

TEST(dialect_language, fast_math_fuses_and_approximates) {
  const struct arithmetic seen = observe_arithmetic("-ffast-math");
  CHECK(seen.inexact > 0 || device_is("Oclgrind") || device_is("llvmpipe"));
  CHECK(seen.fused || !can_fuse());
}
