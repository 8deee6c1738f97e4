#include "support.h"

static void check_same(const interop_range *range, const size_t global[3], const size_t group[3]) {
  for (size_t d = 0; d < 3; d++) {
    CHECK_EQUAL(range->global[d], global[d]);
    CHECK_EQUAL(range->group[d], group[d]);
  }
}

Test(ranges, round_up_to_whole_groups) {
  static const struct {
    interop_range range;
    size_t rounded[3];
  } cases[] = {{{1, {1}, {64}}, {64}},
               {{1, {64}, {64}}, {64}},
               {{1, {65, 1, 1}, {64, 1, 1}}, {128, 1, 1}},
               {{1, {0}, {64}}, {0}},
               {{2, {100, 10}, {7, 3}}, {105, 12}},
               {{3, {5, 5, 5}, {1, 2, 4}}, {5, 6, 8}},
               {{1, {SIZE_MAX}, {1}}, {SIZE_MAX}},
               {{1, {SIZE_MAX - 1}, {3}}, {SIZE_MAX}}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    interop_range range = cases[i].range;
    ASSERT_OK(interop_range_round_up(&range));
    check_same(&range, cases[i].rounded, cases[i].range.group);
  }
}

Test(ranges, that_can_not_be_rounded_are_left_alone) {
  static const struct {
    interop_range range;
    const char *words;
  } cases[] = {{{0, {1}, {1}}, "dimensions"},
               {{4, {1, 1, 1}, {1, 1, 1}}, "dimensions"},
               {{1, {5}, {0}}, "group"},
               {{2, {5, 5}, {4, 0}}, "group"},
               {{2, {5, SIZE_MAX}, {4, 2}}, "overflow"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    interop_range range = cases[i].range;
    ASSERT_ERROR(INVALID_ARGUMENT, cases[i].words, interop_range_round_up(&range));
    check_same(&range, cases[i].range.global, cases[i].range.group);
  }
  ASSERT_ERROR(INVALID_ARGUMENT, "range is NULL", interop_range_round_up(NULL));
}
