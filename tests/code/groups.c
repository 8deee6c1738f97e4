/* The group of a launch that gives none. */
#include "support.h"

#include "core/api/group.h"

static const interop_device gpu = {.info = {.kind = INTEROP_DEVICE_GPU, .max_group_shape = {1024, 1024, 64}},
                                   .max_group_count = {INT32_MAX, 65535, 65535}};
static const interop_device cpu = {.info = {.kind = INTEROP_DEVICE_CPU, .max_group_shape = {4096, 4096, 4096}},
                                   .max_group_count = {SIZE_MAX, SIZE_MAX, SIZE_MAX}};
static struct function function = {.max_group_size = 1024};

struct choice {
  size_t global[3], group[3];
};

static struct launch launch_of(const size_t global[3]) {
  return (struct launch){.function = &function, .global = {global[0], global[1], global[2]}};
}

static void check_group(const struct launch *launch, const size_t expected[3]) {
  cr_assert_arr_eq(launch->group, expected, sizeof launch->group, "%zu x %zu x %zu got %zu x %zu x %zu",
                   launch->global[0], launch->global[1], launch->global[2], launch->group[0], launch->group[1],
                   launch->group[2]);
}

Test(groups, a_divisor_prefers_whole_warps_and_keeps_the_grid_within_its_limits) {
  static const struct choice cases[] = {{{1000, 1, 1}, {250, 1, 1}},       {{96000, 1, 1}, {256, 1, 1}},
                                        {{32 * 1009, 1, 1}, {32, 1, 1}},   {{10007, 1, 1}, {1, 1, 1}},
                                        {{10007, 512, 1}, {1, 256, 1}},    {{2, 1, 1024}, {2, 1, 64}},
                                        {{256, 70000, 1}, {128, 2, 1}},    {{256, 1, 3 * 65521}, {64, 1, 3}},
                                        {{256, 70000, 70000}, {64, 2, 2}}, {{0, 7, 1}, {1, 7, 1}}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct launch launch = launch_of(cases[i].global);
    group_choose_divisor(&gpu, &launch);
    check_group(&launch, cases[i].group);
  }
}

Test(groups, a_guard_is_used_only_where_no_good_group_divides_the_range) {
  static const struct {
    const interop_device *device;
    struct choice choice; /* with no group for the plain form */
  } cases[] = {{&gpu, {{251, 1, 1}, {0}}},
               {&gpu, {{1 << 27, 1, 1}, {0}}},
               {&gpu, {{512, 1009, 1}, {0}}},
               {&gpu, {{1009, 0, 1}, {0}}},
               {&gpu, {{100000001, 1, 1}, {256, 1, 1}}},
               {&gpu, {{257, 1, 1}, {256, 1, 1}}},
               {&gpu, {{257, 257, 1}, {32, 8, 1}}},
               {&gpu, {{10007, 10007, 1}, {256, 1, 1}}},
               {&gpu, {{3, 1000003, 1}, {3, 85, 1}}},
               {&gpu, {{1, 2, 1000003}, {1, 2, 64}}},
               {&gpu, {{256, 70001, 1}, {128, 2, 1}}},
               {&gpu, {{1, 50000017, 1}, {1, 1024, 1}}},
               {&cpu, {{1000, 1, 1}, {0}}},
               {&cpu, {{10007, 1, 1}, {256, 1, 1}}},
               {&cpu, {{100000007, 1, 1}, {1024, 1, 1}}}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct launch launch = launch_of(cases[i].choice.global);
    cr_assert_eq(group_choose_for_guard(cases[i].device, &function, &launch), cases[i].choice.group[0] != 0, "%zu", i);
    check_group(&launch, cases[i].choice.group);
  }
}

Test(groups, any_choice_is_within_the_limits_of_the_kernel_and_the_device) {
  static const size_t sizes[] = {1, 2, 31, 33, 255, 257, 1000, 4099, 65536, 65537, 131074, 1000003};
  static const size_t limits[] = {1, 7, 64, 192, 256, 1024, 4096};
  for (size_t n = 0; n < COUNT_OF(limits) * COUNT_OF(sizes) * COUNT_OF(sizes) * COUNT_OF(sizes); n++) {
    size_t global[3], rest = n;
    for (size_t i = 0; i < 3; i++, rest /= COUNT_OF(sizes)) global[i] = sizes[rest % COUNT_OF(sizes)];
    function.max_group_size = limits[rest];
    struct launch exact = launch_of(global), rounded = exact;
    group_choose_divisor(&gpu, &exact);
    const size_t size = exact.group[0] * exact.group[1] * exact.group[2];
    CHECK(size <= PREFERRED_GROUP && size <= limits[rest]);
    for (size_t i = 0; i < 3; i++)
      CHECK(global[i] % exact.group[i] == 0 && exact.group[i] <= gpu.info.max_group_shape[i]);
    if (!group_choose_for_guard(&gpu, &function, &rounded)) continue;
    CHECK(rounded.group[0] * rounded.group[1] * rounded.group[2] <= (limits[rest] < 1024 ? limits[rest] : 1024));
    for (size_t i = 0; i < 3; i++)
      CHECK(rounded.group[i] <= gpu.info.max_group_shape[i] &&
            (global[i] - 1) / rounded.group[i] < gpu.max_group_count[i]);
  }
}
