#include "dialect.h"

SUITE(dialect);

/* clang-format off */
ON_BOTH_SIDES(source,
  INTEROP_FN_HOST_ACC uint32_t scramble(uint32_t x) {
    const uint64_t wide = (uint64_t)x * 0x9e3779b97f4a7c15UL;
    return (uint32_t)(wide >> 32) ^ (uint32_t)(int8_t)x ^ (uint16_t)wide;
  }
  INTEROP_FN_HOST_ACC float polynomial(float x) { return (x * 0.3f + 1.7f) * x - floorf(fabsf(x)) * 0.1f; }
  INTEROP_FN_ACC uint32_t side(void) { return INTEROP_ON_DEVICE; }
  INTEROP_KERNEL void evaluate(INTEROP_GLOBAL uint32_t *integers, INTEROP_GLOBAL float *reals) {
    const size_t i = interop_global_id(0);
    integers[i] = scramble((uint32_t)i) + side();
    reals[i] = polynomial((float)i * 0.37f - 40.0f);
  }

  INTEROP_KERNEL void identify(INTEROP_GLOBAL uint32_t *out) {
    const size_t item = (interop_global_id(2) * interop_global_size(1) + interop_global_id(1)) * interop_global_size(0) +
                        interop_global_id(0);
    for (uint32_t d = 0; d < 3; d++) {
      INTEROP_GLOBAL uint32_t *facts = out + (item * 3 + d) * 6;
      facts[0] = (uint32_t)interop_global_id(d);
      facts[1] = (uint32_t)interop_global_size(d);
      facts[2] = (uint32_t)interop_local_id(d);
      facts[3] = (uint32_t)interop_group_size(d);
      facts[4] = (uint32_t)interop_group_id(d);
      facts[5] = (uint32_t)interop_group_count(d);
    }
  }

  INTEROP_FN_ACC uint32_t mirrored(INTEROP_LOCAL_POINTER const uint32_t *tile) {
    return tile[interop_group_size(0) - 1 - interop_local_id(0)];
  }
  INTEROP_KERNEL void reverse(INTEROP_LOCAL_ARG(uint8_t) bytes, INTEROP_GLOBAL uint32_t *out,
                              INTEROP_LOCAL_ARG(uint32_t) words) {
    INTEROP_LOCAL uint32_t fixed[32];
    const size_t lane = interop_local_id(0), i = interop_global_id(0);
    bytes[lane] = (uint8_t)lane;
    words[lane] = (uint32_t)i << 8;
    fixed[lane] = (uint32_t)i << 20;
    interop_barrier();
    out[i] = bytes[interop_group_size(0) - 1 - lane] + mirrored(words) + mirrored(fixed);
  }

  INTEROP_KERNEL void tally(INTEROP_GLOBAL uint32_t *tickets, INTEROP_GLOBAL int32_t *debt, INTEROP_GLOBAL float *total) {
    INTEROP_LOCAL uint32_t members[1];
    if (interop_local_id(0) == 0) members[0] = 0;
    interop_barrier();
    interop_atomic_add(&members[0], 1U);
    interop_barrier();
    tickets[1 + interop_atomic_add(&tickets[0], 1U)] = members[0];
    interop_atomic_add(debt, -2);
    interop_atomic_add_float(total, 0.5f);
  }
)
/* clang-format on */

static void launch_dialect(interop_queue *queue, const char *name, interop_range range, size_t count,
                           const interop_arg *args) {
  OWNED(program) program = build_without_warnings(source, NULL);
  launch_by_name(queue, program, name, range, count, args);
}

TEST(dialect, functions_give_the_same_answer_on_the_host) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) integers = new_buffer(queue, BYTES, 0);
  OWNED(buffer) reals = new_buffer(queue, BYTES, 0);
  const interop_arg args[] = {interop_arg_buffer(integers, WRITE_ANEW), interop_arg_buffer(reals, WRITE_ANEW)};
  launch_dialect(queue, "evaluate", (interop_range){1, {WORDS}, {0}}, COUNT_OF(args), args);
  uint32_t words[WORDS];
  float floats[WORDS];
  read_now(queue, integers, words);
  read_now(queue, reals, floats);
  CHECK_EQUAL(side(), 0);
  for (uint32_t i = 0; i < WORDS; i++) {
    CHECK_EQUAL(words[i], scramble(i) + 1);
    CHECK(floats[i] == polynomial((float)i * 0.37f - 40.0f));
  }
}

static void check_ids(interop_queue *queue, interop_range range) {
  size_t global[3], items = 1;
  for (uint32_t d = 0; d < 3; d++) items *= global[d] = d < range.dimensions ? range.global[d] : 1;
  uint32_t(*facts)[3][6] = malloc(items * sizeof *facts);
  CHECK(facts);
  OWNED(buffer) out = test_buffer(queue, items * 18, 0);
  const interop_arg arg = interop_arg_buffer(out, INTEROP_WRITE);
  launch_dialect(queue, "identify", range, 1, &arg);
  read_now(queue, out, facts);
  for (size_t item = 0; item < items; item++) {
    const size_t ids[] = {item % global[0], item / global[0] % global[1], item / global[0] / global[1]};
    for (uint32_t d = 0; d < 3; d++) {
      const size_t group = range.group[d] ? range.group[d] : facts[0][d][3];
      CHECK(group >= 1 && global[d] % group == 0);
      const size_t expected[] = {ids[d], global[d], ids[d] % group, group, ids[d] / group, global[d] / group};
      for (size_t i = 0; i < COUNT_OF(expected); i++) CHECK_EQUAL(facts[item][d][i], expected[i]);
    }
  }
  free(facts);
}

TEST(dialect, ids_and_sizes_describe_the_range) {
  OWNED(queue) queue = test_queue();
  check_ids(queue, (interop_range){3, {8, 6, 10}, {4, 3, 2}});
  check_ids(queue, (interop_range){2, {35, 33}, {0}});
}

TEST(dialect, local_memory_is_shared_by_a_group_across_a_barrier) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) out = new_buffer(queue, BYTES, 0);
  /* An odd size first, so that the second block has to be aligned. */
  const interop_arg args[] = {interop_arg_local(33), interop_arg_buffer(out, WRITE_ANEW),
                              interop_arg_local(32 * sizeof(uint32_t))};
  launch_dialect(queue, "reverse", (interop_range){1, {WORDS}, {32}}, COUNT_OF(args), args);
  uint32_t words[WORDS];
  read_now(queue, out, words);
  for (uint32_t i = 0; i < WORDS; i++) CHECK_EQUAL(words[i], (i ^ 31) % 32 + ((i ^ 31) << 8) + ((i ^ 31) << 20));
}

TEST(dialect, atomics_lose_no_update_and_give_the_old_value) {
  enum { ITEMS = 2048, GROUP = 32 };
  OWNED(queue) queue = test_queue();
  OWNED(buffer) tickets = test_buffer(queue, 1 + ITEMS, 0);
  OWNED(buffer) debt = test_buffer(queue, 1, 0);
  OWNED(buffer) total = test_buffer(queue, 1, 0);
  const interop_arg args[] = {interop_arg_buffer(tickets, INTEROP_READ_WRITE),
                              interop_arg_buffer(debt, INTEROP_READ_WRITE),
                              interop_arg_buffer(total, INTEROP_READ_WRITE)};
  launch_dialect(queue, "tally", (interop_range){1, {ITEMS}, {GROUP}}, COUNT_OF(args), args);
  uint32_t words[1 + ITEMS];
  float sum = 0;
  read_now(queue, tickets, words);
  read_now(queue, total, &sum);
  CHECK_EQUAL(words[0], ITEMS);
  ASSERT_WORDS(words + 1, ITEMS, GROUP);
  ASSERT_FILLED(queue, debt, (uint32_t)(-2 * ITEMS));
  CHECK(sum == 0.5f * ITEMS);
}
