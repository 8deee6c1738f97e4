#include "conformance.h"

#include <stdio.h>

SUITE(devices);

static interop_device *selected(const char *selector) {
  interop_device *device = NULL;
  ASSERT_OK(interop_device_select(selector, &device));
  return device;
}

TEST(devices, report_usable_limits) {
  const interop_device_info *info = interop_device_get_info(test_device());
  CHECK(info->name[0] != '\0');
  CHECK_EQUAL(info->backend, test_backend());
  CHECK(info->compute_units >= 1);
  CHECK(info->max_buffer_size >= 1 << 20 && info->max_buffer_size <= info->memory_size);
  CHECK(info->local_memory_size >= 16384);
  CHECK(info->max_group_size >= 64);
  for (int i = 0; i < 3; i++) CHECK(info->max_group_shape[i] >= 1);
  CHECK(info->view_alignment >= 1 && (info->view_alignment & (info->view_alignment - 1)) == 0);
  CHECK(info->pci_address[0] == '\0' || strlen(info->pci_address) == strlen("0000:3b:00.0"));
  ASSERT_OK(interop_backend_check(info->backend));
}

TEST(devices, name_their_vendor_and_driver) {
  interop_device *devices[MOST_DEVICES];
  for (size_t i = 0, count = list_devices(devices); i < count; i++) {
    const interop_device_info *info = interop_device_get_info(devices[i]);
    CHECK(info->vendor[0] != '\0');
    CHECK(strpbrk(info->driver_version, "0123456789") != NULL);
    CHECK(info->subgroup_size >= 1 && info->subgroup_size <= info->max_group_size);
    CHECK(info->shares_host_memory || info->kind != INTEROP_DEVICE_CPU);
  }
}

TEST(devices, have_fp64_if_a_kernel_with_doubles_builds) {
  static const char source[] = "INTEROP_KERNEL void third(INTEROP_GLOBAL double *x) { x[0] /= 3; }";
  OWNED(program) program = NULL;
  CHECK_EQUAL(interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, source, sizeof source, NULL, &program),
              interop_device_get_info(test_device())->has_fp64 ? INTEROP_OK : INTEROP_ERROR_BUILD);
}

TEST(devices, give_the_largest_subgroup_that_a_kernel_sees) {
  static const char source[] = "INTEROP_KERNEL void largest(INTEROP_GLOBAL uint32_t *x) {\n"
                               "  interop_atomic_max(x, interop_subgroup_size());\n"
                               "}\n";
  const interop_device_info *info = interop_device_get_info(test_device());
  if (strstr(info->name, "Level Zero test device")) skip_test("the double can't run sub-groups");
  OWNED(queue) queue = test_queue();
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, NULL);
  OWNED(kernel) kernel = kernel_of(program, "largest");
  OWNED(buffer) x = test_buffer(queue, 1, 0);
  const size_t group = info->max_group_size < WORDS ? info->max_group_size : WORDS;
  const interop_arg arg = interop_arg_buffer(x, INTEROP_READ_WRITE);
  ASSERT_OK(interop_queue_launch(queue, kernel, &(interop_range){1, {group}, {group}}, 1, &arg));
  uint32_t seen = 0;
  read_now(queue, x, &seen);
  CHECK(seen >= 1 && seen <= info->subgroup_size);
  const bool is_pocl = strstr(interop_platform_get_name(interop_device_get_platform(test_device())), "Portable");
  if (info->backend == INTEROP_BACKEND_CUDA || is_pocl) CHECK_EQUAL(seen, info->subgroup_size);
}

TEST(devices, are_found_again_by_selector_and_by_native_handle) {
  interop_device *devices[MOST_DEVICES];
  for (size_t i = 0, count = list_devices(devices); i < count; i++) {
    const interop_device_info *info = interop_device_get_info(devices[i]);
    char selector[64];
    snprintf(selector, sizeof selector, "%s:%u", interop_backend_name(info->backend), info->index);
    CHECK(strcmp(info->selector, selector) == 0);
    CHECK(selected(selector) == devices[i]);

    interop_device *device = NULL;
    interop_platform *platform = NULL;
    ASSERT_OK(raw_for(info->backend)->device_round_trip(devices[i], &device));
    ASSERT_OK(raw_for(info->backend)->platform_round_trip(interop_device_get_platform(device), &platform));
    CHECK(device == devices[i]);
    CHECK(platform == interop_device_get_platform(device));
  }
}

TEST(devices, are_each_listed_by_one_platform) {
  interop_device *devices[MOST_DEVICES];
  interop_platform *platforms[MOST_DEVICES];
  size_t platform_count = 0, listed = 0;
  ASSERT_OK(interop_platform_list(MOST_DEVICES, platforms, &platform_count));
  for (size_t i = 0; i < platform_count; i++) {
    size_t count = 0;
    CHECK(interop_platform_get_name(platforms[i])[0] != '\0');
    ASSERT_OK(interop_platform_get_devices(platforms[i], MOST_DEVICES, devices, &count));
    CHECK(count >= 1);
    for (size_t j = 0; j < count; j++) {
      CHECK(interop_device_get_platform(devices[j]) == platforms[i]);
      CHECK_EQUAL(interop_device_get_backend(devices[j]), interop_platform_get_backend(platforms[i]));
    }
    listed += count;
  }
  CHECK_EQUAL(listed, list_devices(devices));
}

TEST(devices, lists_give_the_total_and_stay_within_the_capacity) {
  interop_device *all[MOST_DEVICES], *two[2] = {NULL, NULL};
  const size_t count = list_devices(all);
  size_t total = 0;
  ASSERT_OK(interop_device_list(0, NULL, &total));
  CHECK_EQUAL(total, count);
  ASSERT_OK(interop_device_list(1, two, &total));
  CHECK(total == count && two[0] == all[0] && !two[1]);
  total = 0;
  ASSERT_OK(interop_platform_list(0, NULL, &total));
  CHECK(total >= 1 && total <= count);
  ASSERT_OK(interop_context_get_devices(test_context(), 0, NULL, &total));
  CHECK_EQUAL(total, 1);
}

TEST(devices, are_the_same_hardware_when_their_uuids_say_so) {
  static const uint8_t unknown[16];
  interop_device *devices[MOST_DEVICES], *device = test_device();
  const uint8_t *uuid = interop_device_get_info(device)->uuid;
  for (size_t i = 0, count = list_devices(devices); i < count; i++) {
    const bool twins = interop_device_get_platform(devices[i]) != interop_device_get_platform(device) &&
                       memcmp(uuid, unknown, sizeof unknown) != 0 &&
                       memcmp(uuid, interop_device_get_info(devices[i])->uuid, sizeof unknown) == 0;
    CHECK_EQUAL(interop_device_is_same_hardware(device, devices[i]), twins || devices[i] == device);
    CHECK_EQUAL(interop_device_is_same_hardware(devices[i], device), twins || devices[i] == device);
  }
}

TEST(devices, have_one_default_context_that_outlives_every_release) {
  interop_context *context = test_context();
  interop_context_release(interop_context_retain(context));
  interop_queue_release(test_queue());
  OWNED(queue) queue = test_queue();
  CHECK(test_context() == context);
  CHECK(interop_queue_get_context(queue) == context);
  CHECK(interop_queue_get_device(queue) == test_device());
  CHECK_EQUAL(interop_queue_get_backend(queue), test_backend());
  CHECK_EQUAL(interop_context_get_backend(context), test_backend());
}

TEST(devices, in_one_context_share_its_programs_and_buffers) {
  interop_device *devices[MOST_DEVICES], *listed[2];
  size_t count = 0;
  ASSERT_OK(interop_platform_get_devices(interop_device_get_platform(test_device()), MOST_DEVICES, devices, &count));
  if (count < 2) skip_test("the platform has one device");
  interop_device *pair[] = {devices[1], devices[0]};
  OWNED(context) context = NULL;
  ASSERT_OK(interop_context_create(2, pair, &context));
  ASSERT_OK(interop_context_get_devices(context, 2, listed, &count));
  CHECK(count == 2 && listed[0] == pair[0] && listed[1] == pair[1]);

  OWNED(queue) first = queue_on(context, pair[0]);
  OWNED(queue) second = queue_on(context, pair[1]);
  OWNED(buffer) x = test_buffer(first, WORDS, 1);
  uint32_t expected = 1;
  for (uint32_t step = 0; step < 10; step++) {
    run_kernel(step % 2 ? first : second, "mix_in", x, step);
    expected = mixed(expected, step);
  }
  ASSERT_FILLED(second, x, expected);

  interop_queue *refused = NULL;
  OWNED(context) single = NULL;
  ASSERT_OK(interop_context_create(1, pair, &single));
  REFUSED(CONTEXT_MISMATCH, "not in the context", interop_queue_create(single, pair[1], 0, &refused));
}
