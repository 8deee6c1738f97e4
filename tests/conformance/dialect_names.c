/* Compares each name of the dialect and the standard headers with the host's answer, by the table in dialect_names.h.
 */
#include "dialect_names.h"
#include "dialect.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

SUITE(dialect_names);

/* A device without double gets an integer of its size, so that the structs stay the same. */
typedef double wide;
static const char headers[] = "#include <float.h>\n#include <limits.h>\n#include <math.h>\n#include <stdbool.h>\n"
                              "#include <stddef.h>\n#include <stdint.h>\n#include <math.h>\n"
                              "#if INTEROP_HAS_DOUBLE\ntypedef double wide;\n#else\ntypedef uint64_t wide;\n#endif\n";

/* clang-format off */
ON_BOTH_SIDES(definitions,
  struct sample { float f, g, small; uint32_t u; uint64_t v; wide d, e; interop_float2 pair; };
  struct cells { uint16_t u16; int32_t i32; uint32_t u32; float f32; int64_t i64; uint64_t u64; wide f64; };
  struct answer { uint64_t bits, size; };
  _Static_assert(sizeof(struct sample) == 48, "the host lays it out so");
  INTEROP_CONSTANT float weights[3] = {0.25f, 0.5f, 2};
  INTEROP_CONSTANT float extremes[] = {-INFINITY, NAN};
  INTEROP_FN_HOST_ACC float weigh(INTEROP_CONSTANT_POINTER float *pair, float x) { return pair[0] * x + pair[1]; }
  struct power { float exp; };
  INTEROP_FN_HOST_ACC float exponent_of(float x) { const struct power power = {x}; return power.exp; }
)

#define DECLARATIONS \
  const float f = sample->f, g = sample->g, small = sample->small, seven_tenths = sample->pair.x; \
  const uint32_t u = sample->u; \
  const uint64_t v = sample->v; \
  const wide d = sample->d, e = sample->e; \
  const int whole_number = (int)(u % 1000); \
  struct cells own = {0, 0, 0, 0, 0, 0, 0}; \
  int n = 0; \
  (void)f, (void)g, (void)small, (void)seven_tenths, (void)v, (void)d, (void)e, (void)whole_number, (void)own, (void)n
/* clang-format on */

#define TEXT_OF(...) #__VA_ARGS__
#define EXPANDED_TEXT_OF(...) TEXT_OF(__VA_ARGS__)

enum kind { KIND_SAME, KIND_FLOAT, KIND_DOUBLE, KIND_HOLDS };

struct row {
  enum kind kind;
  unsigned ulps;
  const char *text;
};

#define SAME_ROW(x) {KIND_SAME, 0, #x},
#define FLOAT_ROW(ulps, x) {KIND_FLOAT, ulps, #x},
#define DOUBLE_ROW(ulps, x) {KIND_DOUBLE, ulps, #x},
#define HOLDS_ROW(x) {KIND_HOLDS, 0, #x},

#define ANSWER(bits, x) *answers++ = (struct answer){(uint64_t)(bits), sizeof(x)};
#define SAME_ANSWER(x) ANSWER(x, x)
#define FLOAT_ANSWER(ulps, x) ANSWER(interop_float_bits((float)(x)), x)
#define DOUBLE_ANSWER(ulps, x) ANSWER(interop_double_bits(x), x)
#define HOLDS_ANSWER(x) ANSWER(x, int)

static const interop_float4 vector = {1, 2, 3, 4};

/* NOLINTBEGIN: the rows do odd things on purpose. */
#define DEFINE_PART(name, ROWS)                                                                                        \
  static const struct row name##_rows[] = {ROWS(SAME_ROW, FLOAT_ROW, DOUBLE_ROW, HOLDS_ROW)};                          \
  static void name##_on_host(struct answer *answers, const struct sample *sample) {                                    \
    struct cells cells, *const global_cells = &cells, *const local_cells = &cells;                                     \
    DECLARATIONS;                                                                                                      \
    ROWS(SAME_ANSWER, FLOAT_ANSWER, DOUBLE_ANSWER, HOLDS_ANSWER)                                                       \
  }
DEFINE_PART(all, ROWS_FOR_ALL)
DEFINE_PART(doubles, ROWS_FOR_DOUBLE)
DEFINE_PART(atomics_64, ROWS_FOR_ATOMICS_64)
DEFINE_PART(double_atomics, ROWS_FOR_DOUBLE_ATOMICS)
/* NOLINTEND */

static const struct part {
  const char *condition;
  const struct row *rows;
  size_t count;
  void (*on_host)(struct answer *answers, const struct sample *sample);
} parts[] = {
    {"1", all_rows, COUNT_OF(all_rows), all_on_host},
    {"INTEROP_HAS_DOUBLE", doubles_rows, COUNT_OF(doubles_rows), doubles_on_host},
    {"INTEROP_HAS_ATOMICS_64", atomics_64_rows, COUNT_OF(atomics_64_rows), atomics_64_on_host},
    {"INTEROP_HAS_ATOMICS_64 && INTEROP_HAS_DOUBLE", double_atomics_rows, COUNT_OF(double_atomics_rows),
     double_atomics_on_host},
};

enum {
  ROW_COUNT = COUNT_OF(all_rows) + COUNT_OF(doubles_rows) + COUNT_OF(atomics_64_rows) + COUNT_OF(double_atomics_rows)
};

static const struct sample samples[] = {
    {0.3f, 1.7f, 2.5f, 1, 1, 0.3, 1.7, {0.7f, 1}},
    {-0.8f, 3, -3.5f, 0, 0, -0.8, 3, {0.7f, 2}},
    {2.5f, -0.6f, 0.1f, UINT32_MAX, UINT64_MAX, 2.5, -0.6, {0.7f, 3}},
    {7.125f, 7.125f, -0.5f, 0x80000000, 0x8000000000000000, 7.125, 7.125, {0.7f, 4}},
    {-0.0f, 2, 6.9f, 0x00f0ab00, 0x0000123400000000, -0.0, 2, {0.7f, 5}},
    {INFINITY, -2, -7.3f, 0xdeadbeef, 0xfedcba9876543210, INFINITY, -2, {0.7f, 6}},
    {-INFINITY, 0.5f, 1.5f, 12345, 0x00000000ffff0000, -INFINITY, 0.5, {0.7f, 7}},
    {NAN, 1.25f, 1e-3f, 0x7fffffff, 0x7fffffffffffffff, NAN, 1.25, {0.7f, 8}},
};

static void write_row(FILE *source, size_t index, const struct row *row) {
  static const char *const conversions[] = {[KIND_SAME] = "(uint64_t)",
                                            [KIND_FLOAT] = "interop_float_bits",
                                            [KIND_DOUBLE] = "interop_double_bits",
                                            [KIND_HOLDS] = "(uint64_t)"};
  (void)fprintf(source, "answers[%zu].bits = %s(%s); answers[%zu].size = sizeof(%s);\n", index, conversions[row->kind],
                row->text, index, row->kind == KIND_HOLDS ? "int" : row->text);
}

static interop_program *build_table(void) {
  char *text = NULL;
  size_t size = 0, index = 0;
  FILE *source = open_memstream(&text, &size);
  CHECK(source);
  (void)fprintf(
      source,
      "%s%s\n"
      "INTEROP_KERNEL void evaluate(INTEROP_GLOBAL struct answer *answers, INTEROP_GLOBAL struct cells *global_cells,\n"
      "                             INTEROP_GLOBAL const struct sample *sample, interop_float4 vector,\n"
      "                             INTEROP_LOCAL_ARG(struct cells) local_cells) {\n"
      "const size_t item = interop_global_id(0);\n"
      "answers += item * %d, global_cells += item, sample += item;\n%s;\n",
      headers, definitions, ROW_COUNT, EXPANDED_TEXT_OF(DECLARATIONS));
  for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++) {
    (void)fprintf(source, "#if %s\n", part->condition);
    for (size_t i = 0; i < part->count; i++) write_row(source, index++, &part->rows[i]);
    (void)fputs("#endif\n", source);
  }
  (void)fputs("}\n", source);
  CHECK_EQUAL(fclose(source), 0);
  interop_program *program = build_without_warnings(text, NULL);
  free(text);
  return program;
}

static uint64_t distance(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }

/* Neighbouring numbers of one sign have neighbouring bits. */
static bool matches(const struct row *row, struct answer device, struct answer host) {
  if (device.size != host.size) return false;
  if (row->kind == KIND_HOLDS) return device.bits == 1 && host.bits == 1;
  if (row->kind == KIND_FLOAT && isnan(interop_bits_float((uint32_t)host.bits)))
    return isnan(interop_bits_float((uint32_t)device.bits));
  if (row->kind == KIND_DOUBLE && isnan(interop_bits_double(host.bits))) return isnan(interop_bits_double(device.bits));
  return distance(device.bits, host.bits) <= row->ulps;
}

static size_t count_mismatches(const struct part *part, size_t sample, const struct answer *device) {
  struct answer host[ROW_COUNT];
  part->on_host(host, &samples[sample]);
  size_t count = 0;
  for (size_t i = 0; i < part->count; i++) {
    if (matches(&part->rows[i], device[i], host[i])) continue;
    (void)fprintf(
        stderr, "%s of sample %zu is %#" PRIx64 " in %" PRIu64 " bytes, and on the host %#" PRIx64 " in %" PRIu64 "\n",
        part->rows[i].text, sample, device[i].bits, device[i].size, host[i].bits, host[i].size);
    count++;
  }
  return count;
}

/* Gives the reason why some rows didn't run, or NULL. */
static const char *check_table(void) {
  enum { SAMPLES = COUNT_OF(samples) };
  static struct answer answers[SAMPLES][ROW_COUNT];
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_table();
  OWNED(buffer) out = test_buffer(queue, sizeof answers / (sizeof(uint32_t)), 0);
  OWNED(buffer) cells = test_buffer(queue, SAMPLES * sizeof(struct cells) / sizeof(uint32_t), 0);
  OWNED(buffer) in = new_buffer(queue, sizeof samples, 0);
  ASSERT_OK(interop_queue_write(queue, in, 0, sizeof samples, samples));
  const interop_arg args[] = {interop_arg_buffer(out, INTEROP_READ_WRITE),
                              interop_arg_buffer(cells, INTEROP_READ_WRITE), interop_arg_buffer(in, INTEROP_READ),
                              interop_arg_value(&vector, sizeof vector), interop_arg_local(sizeof(struct cells))};
  launch_by_name(queue, program, "evaluate", (interop_range){1, {SAMPLES}, {1}}, COUNT_OF(args), args);
  read_now(queue, out, answers);

  size_t mismatches = 0, first = 0;
  const char *lack = NULL;
  for (const struct part *part = parts; part < parts + COUNT_OF(parts); first += part++->count) {
    const bool ran = answers[0][first].size != 0;
    if (part->rows == all_rows) CHECK(ran);
    if (part->rows == doubles_rows) CHECK_EQUAL(ran, interop_device_get_info(test_device())->has_fp64);
    if (!ran && !lack)
      lack = part->rows == doubles_rows ? "the rest passed, but the device has no double"
                                        : "the rest passed, but the device has no 64-bit atomics";
    for (size_t i = 0; ran && i < SAMPLES; i++) mismatches += count_mismatches(part, i, &answers[i][first]);
  }
  CHECK_EQUAL(mismatches, 0);
  return lack;
}

TEST(dialect_names, each_gives_the_hosts_answer) {
  const char *lack = check_table();
  if (lack) skip_test(lack);
}
