/* The dialect's names through which work-items work together. */
#include "dialect.h"

#include <stdio.h>

SUITE(dialect_groups);

enum { GROUPS = 2, MOST_ITEMS = GROUPS * 128, CONTENDERS = 1024, TEAM = 32 };

/* clang-format off */
ON_BOTH_SIDES(common,
  struct results { int64_t sum, min, max, next; };
  struct report {
    uint32_t has_subgroups, size, lane, id, count, evaluations;
    int32_t any_of_one, any_of_none, all_of_all, all_but_one;
    int64_t group_sum;
    struct results of[7];
  };
  INTEROP_FN_HOST_ACC int value_of(size_t item) { return (int)((item * 7919 + 13) % 1009) - 500; }
)

/* Each type gets values that it holds exactly, and that tell it from the others. */
static const char subgroup_source[] =
  "#define COLLECT(index, type, scale) { \\\n"
  "  const type mine = (type)value * scale; \\\n"
  "  report->of[index].sum = (int64_t)interop_subgroup_sum(mine); \\\n"
  "  report->of[index].min = (int64_t)interop_subgroup_min(mine); \\\n"
  "  report->of[index].max = (int64_t)interop_subgroup_max(mine); \\\n"
  "  report->of[index].next = (int64_t)interop_subgroup_shuffle(mine, (lane + 1) % size); }\n"
  "INTEROP_KERNEL void collect(INTEROP_GLOBAL struct report *report) {\n"
  "  INTEROP_LOCAL int partial[128];\n"
  "  const size_t row = interop_global_id(2) * interop_global_size(1) + interop_global_id(1);\n"
  "  const size_t item = row * interop_global_size(0) + interop_global_id(0);\n"
  "  const uint32_t size = interop_subgroup_size(), lane = interop_subgroup_lane(), id = interop_subgroup_id();\n"
  "  const int value = value_of(item);\n"
  "  uint32_t n = 0, m = 0;\n"
  "  report += item;\n"
  "  report->has_subgroups = INTEROP_HAS_SUBGROUPS, report->size = size, report->lane = lane, report->id = id;\n"
  "  report->count = interop_subgroup_count();\n"
  "  report->any_of_one = interop_subgroup_any(lane == size - 1 ? 0.5f : 0), report->any_of_none = interop_subgroup_any(0);\n"
  "  report->all_of_all = interop_subgroup_all((uint64_t)1 << 40), report->all_but_one = interop_subgroup_all(lane);\n"
  "  COLLECT(0, int32_t, 1) COLLECT(1, uint32_t, 1) COLLECT(2, int64_t, 10000000000)\n"
  "  COLLECT(3, uint64_t, 1) COLLECT(4, float, 1) COLLECT(5, short, 1)\n"
  "#if INTEROP_HAS_DOUBLE\n"
  "  COLLECT(6, double, 10000000001)\n"
  "#endif\n"
  "  (void)interop_subgroup_shuffle(n++, m++), (void)interop_subgroup_sum(n++), (void)interop_subgroup_any(n++);\n"
  "  report->evaluations = n + m;\n"
  /* The usual sum over a group, whose second step only one sub-group takes. */
  "  int sum = interop_subgroup_sum(value);\n"
  "  if (lane == 0) partial[id] = sum;\n"
  "  interop_barrier();\n"
  "  if (id == 0) {\n"
  "    sum = 0;\n"
  "    for (uint32_t i = lane; i < interop_subgroup_count(); i += size) sum += partial[i];\n"
  "    report->group_sum = interop_subgroup_sum(sum);\n"
  "  }\n"
  "}\n";

ON_BOTH_SIDES(contention_source,
  struct tally { uint32_t count, bits, swapped, counted_in_loop; int32_t least, greatest; float sum, peak, not_a_number; };

  INTEROP_KERNEL void contend(INTEROP_GLOBAL struct tally *all, INTEROP_GLOBAL uint32_t *displaced) {
    INTEROP_LOCAL struct tally team;
    const uint32_t item = (uint32_t)interop_global_id(0);
    const int is_first = interop_local_id(0) == 0;
    if (is_first) team.count = 0, team.sum = 0, team.least = 0;
    interop_barrier();
    interop_atomic_add(&team.count, 1);
    interop_atomic_add(&team.sum, 0.5f);
    interop_atomic_min(&team.least, value_of(item));
    interop_barrier();
    if (is_first) {
      interop_atomic_add(&all->count, team.count);
      interop_atomic_add(&all->sum, team.sum);
      interop_atomic_min(&all->least, team.least);
    }
    interop_atomic_max(&all->greatest, value_of(item));
    interop_atomic_max(&all->peak, (float)value_of(item));
    interop_atomic_xor(&all->bits, item * item * 2654435761U);
    interop_atomic_add(&all->not_a_number, 1);
    displaced[item] = interop_atomic_exchange(&all->swapped, item + 1);
    for (uint32_t guess = 0, seen; (seen = interop_atomic_compare_exchange(&all->counted_in_loop, guess, guess + 1)) != guess;)
      guess = seen;
  }
)

/* The last group to finish adds up what the others left. */
ON_BOTH_SIDES(fence_source,
  INTEROP_KERNEL void gather(INTEROP_GLOBAL volatile uint32_t *parts, INTEROP_GLOBAL uint32_t *finished_and_sum) {
    const uint32_t count = (uint32_t)interop_group_count(0);
    parts[interop_group_id(0)] = (uint32_t)interop_group_id(0) + 1;
    interop_fence();
    if (interop_atomic_add(finished_and_sum, 1) != count - 1) return;
    interop_fence();
    for (uint32_t i = 0; i < count; i++) finished_and_sum[1] += parts[i];
  }
)
/* clang-format on */

static interop_program *build_with_common(const char *source, const char *options) {
  char *text = NULL;
  CHECK(asprintf(&text, "%s\n%s", common, source) > 0);
  interop_program *program = build_without_warnings(text, options);
  free(text);
  return program;
}

/* Expects what the kernel's COLLECT gives for a type, over the items of a sub-group in the order of their lanes. */
#define CHECK_RESULTS(actual, type, scale, members, size, lane)                                                        \
  do {                                                                                                                 \
    type sum = 0, min = (type)value_of((members)[0]) * (scale), max = min;                                             \
    for (size_t i = 0; i < (size); i++) {                                                                              \
      const type value = (type)value_of((members)[i]) * (scale);                                                       \
      sum += value, min = value < min ? value : min, max = value > max ? value : max;                                  \
    }                                                                                                                  \
    const type next = (type)value_of((members)[((lane) + 1) % (size)]) * (scale);                                      \
    const struct results expected = {(int64_t)sum, (int64_t)min, (int64_t)max, (int64_t)next};                         \
    CHECK(memcmp(&(actual), &expected, sizeof expected) == 0);                                                         \
  } while (0)

/* Which items share a sub-group is up to the driver, so the reports' ids and lanes say. */
static void check_item(const struct report *reports, size_t first, size_t group_size, size_t item) {
  const struct report *mine = &reports[item];
  size_t members[MOST_ITEMS] = {0}, size = 0, leaders = 0;
  int64_t group_sum = 0;
  for (size_t other = first; other < first + group_size; other++) {
    group_sum += value_of(other);
    leaders += reports[other].lane == 0;
    if (reports[other].id != mine->id) continue;
    CHECK(reports[other].lane < mine->size && mine->size <= group_size);
    members[reports[other].lane] = other;
    size++;
  }
  CHECK(size > 0 && size == mine->size && members[mine->lane] == item);
  CHECK(mine->count == leaders && mine->id < mine->count);
  CHECK(size <= (mine->has_subgroups ? interop_device_get_info(test_device())->subgroup_size : 1));
  CHECK(mine->any_of_one == 1 && mine->any_of_none == 0 && mine->all_of_all == 1 && mine->all_but_one == 0);
  CHECK_EQUAL(mine->evaluations, 4);
  if (mine->id == 0) CHECK_EQUAL(mine->group_sum, group_sum);
  CHECK_RESULTS(mine->of[0], int32_t, 1, members, size, mine->lane);
  CHECK_RESULTS(mine->of[1], uint32_t, 1, members, size, mine->lane);
  CHECK_RESULTS(mine->of[2], int64_t, 10000000000, members, size, mine->lane);
  CHECK_RESULTS(mine->of[3], uint64_t, 1, members, size, mine->lane);
  CHECK_RESULTS(mine->of[4], float, 1, members, size, mine->lane);
  CHECK_RESULTS(mine->of[5], int, 1, members, size, mine->lane);
  if (interop_device_get_info(test_device())->has_fp64)
    CHECK_RESULTS(mine->of[6], double, 10000000001, members, size, mine->lane);
}

/* Gives the size of the first sub-group. The groups lie along the last dimension, so each one's items are in a row. */
static uint32_t check_subgroups(interop_queue *queue, interop_program *program, size_t x, size_t y, size_t z) {
  static struct report reports[MOST_ITEMS];
  const size_t group_size = x * y * z;
  OWNED(buffer) out = test_buffer(queue, sizeof reports / (sizeof(uint32_t)), 0);
  const interop_arg arg = interop_arg_buffer(out, INTEROP_READ_WRITE);
  launch_by_name(queue, program, "collect", (interop_range){3, {x, y, z * GROUPS}, {x, y, z}}, 1, &arg);
  read_now(queue, out, reports);
  for (size_t item = 0; item < GROUPS * group_size; item++)
    check_item(reports, item / group_size * group_size, group_size, item);
  return reports->size;
}

TEST(dialect_groups, subgroups_work_whole_partial_and_in_three_dimensions) {
  if (is_level_zero_double()) skip_test("the double can't run sub-groups");
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_with_common(subgroup_source, NULL);
  const uint32_t size = check_subgroups(queue, program, 128, 1, 1);
  if (test_backend() == INTEROP_BACKEND_CUDA) CHECK_EQUAL(size, 32);
  check_subgroups(queue, program, 45, 1, 1);
  check_subgroups(queue, program, 5, 7, 3);
}

TEST(dialect_groups, a_work_item_can_be_its_own_subgroup) {
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_with_common(subgroup_source, "-DINTEROP_NO_SUBGROUPS");
  CHECK_EQUAL(check_subgroups(queue, program, 5, 7, 3), 1);
}

static void check_contention(const char *options) {
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_with_common(contention_source, options);
  struct tally tally = {.not_a_number = NAN};
  OWNED(buffer) all = new_buffer(queue, sizeof tally, 0);
  OWNED(buffer) out = test_buffer(queue, CONTENDERS, 0);
  ASSERT_OK(interop_queue_write(queue, all, 0, sizeof tally, &tally));
  const interop_arg args[] = {interop_arg_buffer(all, INTEROP_READ_WRITE), interop_arg_buffer(out, INTEROP_WRITE)};
  launch_by_name(queue, program, "contend", (interop_range){1, {CONTENDERS}, {TEAM}}, COUNT_OF(args), args);
  uint32_t displaced[CONTENDERS + 1], bits = 0;
  read_now(queue, all, &tally);
  read_now(queue, out, displaced);
  displaced[CONTENDERS] = tally.swapped;

  bool is_seen[CONTENDERS + 1] = {false};
  for (uint32_t i = 0; i <= CONTENDERS; i++) {
    CHECK(displaced[i] <= CONTENDERS && !is_seen[displaced[i]]);
    is_seen[displaced[i]] = true;
  }
  for (uint32_t i = 0; i < CONTENDERS; i++) bits ^= i * i * 2654435761U;
  CHECK(tally.count == CONTENDERS && tally.counted_in_loop == CONTENDERS && tally.bits == bits);
  CHECK(tally.least == -500 && tally.greatest == 508 && tally.peak == 508 && tally.sum == 0.5f * CONTENDERS);
}

TEST(dialect_groups, contended_atomics_lose_nothing) { check_contention(NULL); }

/* A loop that compared floats would never end at the NaN. */
TEST(dialect_groups, atomics_stay_right_with_fast_math) { check_contention("-ffast-math"); }

TEST(dialect_groups, a_fence_publishes_to_other_groups) {
  if (is_level_zero_double()) skip_test("the double can't run a fence");
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_without_warnings(fence_source, NULL);
  OWNED(buffer) parts = test_buffer(queue, CONTENDERS, 0);
  OWNED(buffer) result = test_buffer(queue, 2, 0);
  const interop_arg args[] = {interop_arg_buffer(parts, INTEROP_READ_WRITE),
                              interop_arg_buffer(result, INTEROP_READ_WRITE)};
  launch_by_name(queue, program, "gather", (interop_range){1, {CONTENDERS}, {1}}, COUNT_OF(args), args);
  uint32_t words[2];
  read_now(queue, result, words);
  CHECK_EQUAL(words[1], CONTENDERS * (CONTENDERS + 1) / 2);
}
