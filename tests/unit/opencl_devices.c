/* OpenCL devices that this machine may lack, as the layer in tests/drivers/opencl plays them on PoCL. */
#include "../drivers/opencl/quirks.h"
#include "support.h"

#include <stdio.h>

static void use_pocl_under_the_layer(void) {
  if (!quirks_are_loaded()) cr_skip_test("it needs the layer that plays other drivers");
  setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
  unsetenv("INTEROP_DEVICE");
}

TestSuite(opencl_devices, .init = use_pocl_under_the_layer);

static void play_kinds(const char *kinds, const char *pocl_devices, const char *disabled) {
  setenv("QUIRKS_ACT_AS", "kinds", 1);
  setenv("QUIRKS_KINDS", kinds, 1);
  setenv("POCL_DEVICES", pocl_devices, 1);
  setenv("INTEROP_DISABLE", disabled, 1);
}

static const char *selected(const char *selector) {
  interop_device *device = NULL;
  ASSERT_OK(interop_device_select(selector, &device));
  return interop_device_get_info(device)->selector;
}

Test(opencl_devices, that_are_gpus_come_before_its_others_and_after_level_zeros) {
  play_kinds("acg", "pthread pthread pthread", "cuda");
  cr_assert_str_eq(selected("opencl"), "opencl:2");
  cr_assert_str_eq(selected("opencl:gpu"), "opencl:2");
  cr_assert_str_eq(selected("cpu"), "opencl:1");
  if (interop_backend_check(INTEROP_BACKEND_LEVEL_ZERO) != INTEROP_OK) cr_skip_test("Level Zero has no device");
  cr_assert_str_eq(selected(NULL), "level_zero:0");
  cr_assert_str_eq(selected("gpu"), "level_zero:0");
  size_t count = 0;
  char last[32];
  ASSERT_OK(interop_device_list(0, NULL, &count));
  snprintf(last, sizeof last, "gpu:%zu", count - 3);
  cr_assert_str_eq(selected(last), "opencl:2");
}

Test(opencl_devices, that_are_cpus_come_before_those_of_other_kinds) {
  play_kinds("ac", "pthread pthread", "cuda,level_zero");
  cr_assert_str_eq(selected("opencl"), "opencl:1");
  cr_assert_str_eq(selected(NULL), "opencl:1");
}

Test(opencl_devices, of_another_kind_are_taken_if_there_is_nothing_else) {
  play_kinds("a", "pthread", "cuda,level_zero");
  cr_assert_str_eq(selected("opencl"), "opencl:0");
  cr_assert_str_eq(selected(NULL), "opencl:0");
  CHECK_EQUAL(interop_device_get_info(test_device())->kind, INTEROP_DEVICE_OTHER);
}

static void check_one_transfer_with(const void *host) {
  CHECK_EQUAL(atomic_exchange(&quirks()->transfers, 0), 1);
  CHECK(quirks()->last_host_memory == host);
}

Test(opencl_devices, that_are_discrete_get_large_pageable_transfers_whole) {
  static uint32_t words[5 << 20];
  play_kinds("g", "pthread", "cuda,level_zero");
  CHECK(!interop_device_get_info(test_device())->shares_host_memory);
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT_OF(words), 7), *wrapped = NULL;
  ASSERT_OK(interop_queue_read(queue, buffer, 0, sizeof words, words));
  ASSERT_OK(interop_queue_wait(queue));
  check_one_transfer_with(words);
  CHECK_EQUAL(words[COUNT_OF(words) - 1], 7);
  ASSERT_OK(interop_queue_write(queue, buffer, 0, sizeof words, words));
  ASSERT_OK(interop_queue_wait(queue));
  check_one_transfer_with(words);

  ASSERT_OK(interop_buffer_make_from_host(words, COUNT_OF(words), sizeof *words, INTEROP_READ_WRITE, &wrapped));
  ASSERT_OK(interop_queue_copy(queue, buffer, 0, wrapped, 0, sizeof words));
  ASSERT_OK(interop_queue_wait(queue));
  check_one_transfer_with(words);
  test_fill(queue, wrapped, 8);
  interop_buffer_release(wrapped);
  check_one_transfer_with(words);
  CHECK_EQUAL(words[COUNT_OF(words) - 1], 8);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

static void play_version(const char *version) {
  setenv("QUIRKS_ACT_AS", "old", 1);
  setenv("QUIRKS_VERSION", version, 1);
  setenv("INTEROP_DISABLE", "cuda,level_zero", 1);
}

Test(opencl_devices, of_version_1_2_build_with_warnings_and_run_with_no_later_function) {
  play_version("OpenCL 1.2 ");
  interop_queue *first = test_queue(), *second = NULL;
  ASSERT_OK(interop_queue_create(NULL, test_device(), INTEROP_QUEUE_PROFILING | INTEROP_QUEUE_HIGH_PRIORITY, &second));
  static const char source[] = "#warning mind the gap\n"
                               "INTEROP_KERNEL void add(INTEROP_GLOBAL uint32_t *x, uint32_t value) {\n"
                               "  x[interop_global_id(0)] += value;\n}";
  interop_program *program = NULL;
  interop_kernel *add = NULL;
  ASSERT_OK(interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, source, sizeof source, NULL, &program));
  CHECK(strstr(interop_program_get_build_log(program), "mind the gap"));
  ASSERT_OK(interop_kernel_create(program, "add", &add));
  interop_program_release(program);
  interop_buffer *whole = test_buffer(first, 256, 1), *part = test_region(whole, 4, 40), *other = NULL;
  ASSERT_OK(test_launch(second, add, whole, 2));
  ASSERT_OK(test_launch(first, add, part, 4));
  ASSERT_FILLED(second, part, 7);

  static const uint32_t spirv[] = {0x07230203, 0x00010000, 0, 1, 0, 0x00010038};
  ASSERT_ERROR(UNSUPPORTED, "SPIR-V",
               interop_program_create(test_context(), INTEROP_FORMAT_SPIRV, spirv, sizeof spirv, NULL, &program));
  ASSERT_ERROR(UNSUPPORTED, "SVM", interop_buffer_create(first, 1, 1, INTEROP_BUFFER_POINTER, &other));
  interop_buffer_release(part);
  interop_buffer_release(whole);
  interop_kernel_release(add);
  interop_queue_release(second);
  interop_queue_release(first);
}

Test(opencl_devices, of_version_1_1_are_refused_with_the_reason) {
  play_version("OpenCL 1.1 ");
  ASSERT_ERROR(UNAVAILABLE, "1.2", interop_backend_check(INTEROP_BACKEND_OPENCL));
}
