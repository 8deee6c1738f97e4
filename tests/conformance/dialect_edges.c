/* The dialect's corners: atomics on odd floats, what differs between backends, and what a kernel sees on the host. */
#include "dialect.h"

#include "dialect_forms.h"

#include <stdio.h>

SUITE(dialect_edges);

/* clang-format off */
ON_BOTH_SIDES(source,
  struct findings {
    float not_a_number, number, nan_target, zero_target, swapped_nan;
    uint32_t character_size, comparison_size, is_char_signed, root_size, constant_size;
  };
  INTEROP_FN_HOST int host_only(void) { return 7; }

  INTEROP_KERNEL void probe(INTEROP_GLOBAL struct findings *found) {
    const float not_a_number = found->not_a_number;
    interop_atomic_min(&found->number, not_a_number);
    interop_atomic_max(&found->number, not_a_number);
    interop_atomic_min(&found->nan_target, 1);
    interop_atomic_max(&found->nan_target, 1);
    interop_atomic_compare_exchange(&found->zero_target, interop_bits_float(0x80000000U), 5);
    interop_atomic_compare_exchange(&found->swapped_nan, not_a_number, 5);
    found->character_size = sizeof('a'); /* NOLINT(bugprone-sizeof-expression): the point of the test */
    found->comparison_size = sizeof(found->number < 1); /* NOLINT(bugprone-sizeof-expression) */
    found->is_char_signed = (char)(found->character_size + 200) < 0;
    found->root_size = sizeof(sqrt(not_a_number)); /* NOLINT */
    found->constant_size = sizeof(0.1); /* NOLINT */
  }
)
/* clang-format on */

static const struct findings before = {.not_a_number = NAN, .number = 3, .nan_target = NAN, .swapped_nan = NAN};

static void check_atomics(const struct findings *found) {
  CHECK(found->number == 3 && isnan(found->nan_target));
  /* As numbers, -0 would equal 0, and a NaN would equal nothing. */
  CHECK(found->zero_target == 0 && found->swapped_nan == 5);
}

static void check_advised_forms(interop_queue *queue, interop_program *program) {
  int words[12];
  const uint64_t size = (uint64_t)COUNT_OF(words) << 32;
  const uint32_t flag = 1;
  OWNED(buffer) out = test_buffer(queue, COUNT_OF(words), 0);
  const interop_arg args[] = {interop_arg_buffer(out, INTEROP_READ_WRITE), interop_arg_value(&size, sizeof size),
                              interop_arg_value(&flag, sizeof flag)};
  launch_by_name(queue, program, "use_forms", (interop_range){1, {1}, {1}}, COUNT_OF(args), args);
  read_now(queue, out, words);
  for (size_t i = 0; i < COUNT_OF(words); i++) CHECK_EQUAL(words[i], i + 1);
}

TEST(dialect_edges, atomics_pass_over_nans_a_few_types_differ_and_the_advised_forms_work) {
  char text[sizeof source + sizeof advised_forms];
  snprintf(text, sizeof text, "%s\n%s", source, advised_forms);
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, text, NULL);
  check_advised_forms(queue, program);
  OWNED(buffer) buffer = new_buffer(queue, sizeof before, 0);
  ASSERT_OK(interop_queue_write(queue, buffer, 0, sizeof before, &before));
  const interop_arg arg = interop_arg_buffer(buffer, INTEROP_READ_WRITE);
  launch_by_name(queue, program, "probe", (interop_range){1, {1}, {1}}, 1, &arg);
  struct findings found;
  read_now(queue, buffer, &found);
  check_atomics(&found);
  const bool is_cuda = test_backend() == INTEROP_BACKEND_CUDA;
  CHECK_EQUAL(found.character_size, is_cuda ? 1 : 4);
  CHECK_EQUAL(found.comparison_size, is_cuda ? 1 : 4);
  CHECK_EQUAL(found.is_char_signed, is_cuda ? (char)200 < 0 : 1);
  CHECK_EQUAL(found.root_size, sizeof(float));
  CHECK_EQUAL(found.constant_size, interop_device_get_info(test_device())->has_fp64 ? 8 : 4);
}

TEST(dialect_edges, the_host_runs_a_kernel_as_one_work_item) {
  struct findings found = before;
  probe(&found);
  check_atomics(&found);
  CHECK(found.root_size == sizeof(double) && host_only() == 7);
  for (unsigned d = 0; d < 3; d++) {
    CHECK_EQUAL(interop_global_id(d) + interop_local_id(d) + interop_group_id(d), 0);
    CHECK_EQUAL(interop_global_size(d) * interop_group_size(d) * interop_group_count(d), 1);
  }
  CHECK(interop_subgroup_size() == 1 && interop_subgroup_sum(5) == 5);
}
