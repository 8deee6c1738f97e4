/* INTEROP_DISABLE and INTEROP_TRACE, which are read once, so that each value needs a test of its own. */
#include "files.h"
#include "support.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void check_every_backend_is_off(const char *value) {
  setenv("INTEROP_DISABLE", value, 1);
  for (interop_backend backend = INTEROP_BACKEND_CUDA; backend <= INTEROP_BACKEND_LEVEL_ZERO; backend++) {
    const bool built[] = {false, INTEROP_HAS_CUDA, INTEROP_HAS_OPENCL, INTEROP_HAS_LEVEL_ZERO};
    ASSERT_ERROR(UNAVAILABLE, built[backend] ? "INTEROP_DISABLE" : "built", interop_backend_check(backend));
    CHECK_EQUAL(interop_last_error()->backend, backend);
  }
  size_t devices = 1, platforms = 1;
  interop_device *device = NULL;
  ASSERT_OK(interop_device_list(0, NULL, &devices));
  ASSERT_OK(interop_platform_list(0, NULL, &platforms));
  CHECK(devices == 0 && platforms == 0);
  ASSERT_ERROR(UNAVAILABLE, "INTEROP_DISABLE", interop_device_select("gpu", &device));
  CHECK(!dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

Test(settings, disable_every_backend_and_feature) {
  check_every_backend_is_off("cuda,opencl,level_zero,graphs,sharing,peer,pools,overlap");
}

Test(settings, are_read_as_people_type_them) { check_every_backend_is_off(" CUDA, OpenCL,,Level-Zero cuda,\r\n"); }

Test(settings, take_semicolons_and_are_read_only_once) {
  check_every_backend_is_off("cuda;opencl; level_zero;cache");
  check_every_backend_is_off("");
}

static void check_opencl_is_on(const char *value) {
  setenv("INTEROP_DISABLE", value, 1);
  if (!INTEROP_HAS_OPENCL) cr_skip_test("the library has no OpenCL backend");
  ASSERT_OK(interop_backend_check(INTEROP_BACKEND_OPENCL));
}

Test(settings, that_are_empty_disable_nothing) { check_opencl_is_on(" , "); }

Test(settings, leave_other_backends_alone) {
  check_opencl_is_on("cuda,level_zero,graphs,sharing,peer,pools,overlap,staging");
}

Test(settings, with_an_unknown_name_fail_every_discovery) {
  setenv("INTEROP_DISABLE", "cuda,graph", 1);
  size_t total = 7;
  interop_device *device = NULL;
  ASSERT_ERROR(INVALID_ARGUMENT, "\"graph\"", interop_device_select(NULL, &device));
  ASSERT_ERROR(INVALID_ARGUMENT, "\"graph\"", interop_device_list(0, NULL, &total));
  ASSERT_ERROR(INVALID_ARGUMENT, "\"graph\"", interop_platform_list(0, NULL, &total));
  ASSERT_ERROR(INVALID_ARGUMENT, "INTEROP_DISABLE", interop_backend_check(INTEROP_BACKEND_OPENCL));
  CHECK(total == 7 && !device);
}

Test(settings, are_not_spoiled_by_a_fork_before_any_driver_has_started) {
  check_every_backend_is_off("cuda,opencl,level_zero");
  const pid_t child = fork();
  size_t total = 0;
  if (child == 0) _exit((int)interop_device_list(0, NULL, &total));
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK_EQUAL(status, 0);
}

Test(settings, start_the_trace_at_the_first_look_for_a_device_and_never_later) {
  enter_scratch_folder();
  static const char *const ranks[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
  for (size_t i = 0; i < COUNT_OF(ranks); i++) unsetenv(ranks[i]);
  setenv("INTEROP_TRACE", "first.json", 1);
  check_every_backend_is_off("cuda,opencl,level_zero");
  setenv("INTEROP_TRACE", "absent/second.json", 1);
  check_every_backend_is_off("cuda,opencl,level_zero");
  cr_assert_str_eq(only_match("*"), "first.json");
}

Test(settings, with_a_trace_that_can_not_be_written_fail_every_discovery) {
  enter_scratch_folder();
  setenv("INTEROP_TRACE", "absent/trace.json", 1);
  size_t total = 0;
  interop_device *device = NULL;
  ASSERT_ERROR(INVALID_ARGUMENT, "INTEROP_TRACE", interop_device_select("cpu", &device));
  ASSERT_ERROR(INVALID_ARGUMENT, "INTEROP_TRACE", interop_device_list(0, NULL, &total));
}
