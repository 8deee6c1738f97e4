#include "support.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ANY_KIND = -1 };

static interop_device *selected(const char *selector, size_t rank) {
  interop_device *device = NULL;
  ASSERT_OK(rank ? interop_device_select_for_rank(selector, rank, &device) : interop_device_select(selector, &device));
  return device;
}

/* PoCL then has two devices. Its name for them changed in version 4, but it still takes the old one. */
static void use_two_cpus(void) {
  setenv("POCL_DEVICES", "pthread pthread", 1);
  unsetenv("INTEROP_DEVICE");
  interop_device *second = NULL;
  if (interop_device_select("opencl:cpu:1", &second) != INTEROP_OK) cr_skip_test("PoCL isn't installed");
}

Test(selectors, ignore_letter_case_and_spaces, .init = use_two_cpus) {
  static const char *const spellings[] = {"OpenCL:CPU:1", " opencl:cpu:1\r\n", "opencl : cpu :\t1", "opencl:cpu:001"};
  interop_device *second = selected("opencl:cpu:1", 0);
  CHECK_EQUAL(interop_device_get_info(second)->kind, INTEROP_DEVICE_CPU);
  CHECK(second != selected("opencl:cpu", 0) && selected("opencl:cpu:0", 0) == selected("opencl:cpu", 0));
  for (size_t i = 0; i < COUNT_OF(spellings); i++) CHECK(selected(spellings[i], 0) == second);
  CHECK_EQUAL(interop_device_get_info(selected("CPU", 0))->kind, INTEROP_DEVICE_CPU);
}

Test(selectors, that_are_blank_mean_the_variable_and_then_the_best_device, .init = use_two_cpus) {
  interop_device *gpu = NULL, *best = selected(NULL, 0);
  CHECK(best == (interop_device_select("gpu", &gpu) == INTEROP_OK ? gpu : selected("cpu", 0)));
  setenv("INTEROP_DEVICE", " ", 1);
  CHECK(selected("", 0) == best);
  setenv("INTEROP_DEVICE", " OpenCL:cpu:1\n", 1);
  CHECK(selected(NULL, 0) == selected("opencl:cpu:1", 0) && selected(" \t", 0) == selected(NULL, 0));
  CHECK(selected("opencl:cpu:0", 0) != selected(NULL, 0));
  setenv("INTEROP_DEVICE", "metal", 1);
  ASSERT_ERROR(INVALID_ARGUMENT, "INTEROP_DEVICE", interop_device_select(NULL, &gpu));
}

Test(selectors, spread_ranks_over_their_matches_unless_they_have_an_index, .init = use_two_cpus) {
  interop_device *first = selected("opencl:cpu:0", 0), *second = selected("opencl:cpu:1", 0), *more = NULL;
  if (interop_device_select("opencl:cpu:2", &more) == INTEROP_OK) cr_skip_test("another driver has a CPU device too");
  for (size_t rank = 1; rank < 5; rank++) {
    CHECK(selected("opencl:cpu", rank) == (rank % 2 ? second : first));
    CHECK(selected("opencl:cpu:0", rank) == first);
  }
  CHECK(selected("opencl:cpu", SIZE_MAX) == second);
  CHECK(!interop_device_is_same_hardware(first, second) && !interop_device_is_same_hardware(first, NULL));
}

Test(selectors, that_are_malformed_are_quoted_and_start_no_driver) {
  static const char *const malformed[] = {
      "metal",      "cud",       "cudaa",       "0",         ":",          "opencl:",    ":0",
      "opencl::0",  "opencl:-1", "opencl:+1",   "opencl:1x", "opencl:0x1", "opencl:1:1", "opencl:0:gpu",
      "gpu:opencl", "gpu:cpu",   "cuda:opencl", "open cl",   "opencl 0",   "opencl:1 2", "opencl:18446744073709551616",
      "%s%n"};
  interop_device *device = NULL;
  for (size_t i = 0; i < COUNT_OF(malformed); i++)
    ASSERT_ERROR(INVALID_ARGUMENT, malformed[i], interop_device_select(malformed[i], &device));
  static char endless[100000];
  memset(endless, 'x', sizeof endless - 1);
  ASSERT_ERROR(INVALID_ARGUMENT, "selector", interop_device_select(endless, &device));
  CHECK(strlen(interop_last_error()->message) < 1000);
  CHECK(!device && !dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

Test(selectors, that_match_nothing_say_why_and_start_only_their_backend) {
  interop_device *device = NULL;
  ASSERT_ERROR(UNAVAILABLE, "cuda:999", interop_device_select("cuda:999", &device));
  CHECK_EQUAL(interop_last_error()->backend, INTEROP_BACKEND_CUDA);
  CHECK(!dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD) && !dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD));
  ASSERT_ERROR(UNAVAILABLE, "level_zero", interop_device_select("Level-Zero:999", &device));
  ASSERT_ERROR(UNAVAILABLE, "gpu:999", interop_device_select_for_rank("gpu:999", 1, &device));
  const char *message = interop_last_error()->message;
  CHECK(strstr(message, "cuda") && strstr(message, "opencl") && strstr(message, "level_zero"));
  CHECK(!device);
}

/* Checks each index of the selector, and the one after the last. Gives the first match, or NULL. */
static interop_device *check_indices(const char *selector, interop_backend backend, int kind) {
  static const interop_backend order[] = {INTEROP_BACKEND_CUDA, INTEROP_BACKEND_LEVEL_ZERO, INTEROP_BACKEND_OPENCL};
  interop_device *devices[64], *first = NULL;
  size_t total = 0, count = 0;
  char text[64];
  ASSERT_OK(interop_device_list(COUNT_OF(devices), devices, &total));
  CHECK(total <= COUNT_OF(devices));
  for (size_t i = 0; i < COUNT_OF(order) * total; i++) {
    interop_device *device = devices[i % total];
    const interop_device_info *info = interop_device_get_info(device);
    if (info->backend != order[i / total] || (backend && info->backend != backend)) continue;
    if (kind != ANY_KIND && (int)info->kind != kind) continue;
    snprintf(text, sizeof text, "%s:%zu", selector, count++);
    CHECK(selected(text, 0) == device);
    if (!first) first = device;
  }
  snprintf(text, sizeof text, "%s:%zu", selector, count);
  ASSERT_ERROR(UNAVAILABLE, text, interop_device_select(text, devices));
  return first;
}

Test(selectors, count_through_cuda_level_zero_and_opencl_and_prefer_a_gpu, .init = use_two_cpus) {
  for (interop_backend backend = INTEROP_BACKEND_NONE; backend <= INTEROP_BACKEND_LEVEL_ZERO; backend++) {
    const char *name = backend ? interop_backend_name(backend) : "";
    interop_device *best = backend ? check_indices(name, backend, ANY_KIND) : NULL;
    for (int kind = INTEROP_DEVICE_CPU; kind <= INTEROP_DEVICE_GPU; kind++) {
      char text[32];
      snprintf(text, sizeof text, "%s%s%s", name, backend ? ":" : "", kind == INTEROP_DEVICE_GPU ? "gpu" : "cpu");
      interop_device *first = check_indices(text, backend, kind);
      if (first) CHECK(selected(text, 0) == (best = first));
    }
    if (best) CHECK(selected(name, 0) == best);
  }
}
