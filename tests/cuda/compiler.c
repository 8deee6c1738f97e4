/* Which NVRTC compiles, and with what options. */
#include "suite.h"

#include "backends/cuda/options.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

CUDA_SUITE(compiler);

/* Runs the kernel "k" on COUNT words that start as `value`, and gives the last word. */
static uint32_t result_of(interop_device *device, const char *source, const char *options, uint32_t value) {
  interop_queue *queue = queue_on(NULL, device);
  interop_buffer *buffer = test_buffer(queue, COUNT, value);
  interop_program *program = NULL;
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_program_create(interop_queue_get_context(queue), INTEROP_FORMAT_PORTABLE, source, strlen(source),
                                   options, &program));
  ASSERT_OK(interop_kernel_create(program, "k", &kernel));
  ASSERT_OK(test_launch(queue, kernel, buffer, 0));
  ASSERT_OK(interop_queue_read(queue, buffer, SIZE - sizeof value, sizeof value, &value));
  ASSERT_OK(interop_queue_wait(queue));
  interop_kernel_release(kernel);
  interop_program_release(program);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  return value;
}

static uint32_t architecture_with(const char *options) {
  return result_of(test_device(),
                   "INTEROP_KERNEL void k(uint32_t *x, uint32_t) { x[interop_global_id(0)] = __CUDA_ARCH__; }", options,
                   0);
}

Test(compiler, fast_math_stays_with_the_build_that_asked_for_it) {
  char source[400];
  /* NVRTC's cache is on disk, so on a GPU each run needs code of its own. */
  snprintf(source, sizeof source,
           "INTEROP_KERNEL void k(uint32_t *x, uint32_t) {\n"
           "  uint32_t *mine = x + interop_global_id(0), sum = 0;\n"
           "  for (uint32_t i = *mine; i < 1000; i++) sum += (uint32_t)(sqrtf((float)i) * 16777216.0f);\n"
           "  if (*mine != %d) *mine = sum; }",
           fake ? 2 : getpid() + 2);
  uint32_t exact = 0;
  for (uint32_t i = 1; i < 1000; i++) exact += (uint32_t)(__builtin_sqrtf((float)i) * 16777216.0F);
  const uint32_t fast = result_of(test_device(), source, "--use_fast_math", 1);
  CHECK(fast != exact);
  CHECK_EQUAL(result_of(test_device(), source, NULL, 1), exact);
  CHECK_EQUAL(result_of(test_device(), source, "--use_fast_math", 1), fast);
}

Test(compiler, only_a_whole_option_replaces_the_devices_architecture) {
  int major = 0, minor = 0;
  enter_primary();
  CU(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
  CU(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
  CHECK_EQUAL(architecture_with("-DFOLDER=kernel-archive"), major * 100 + minor * 10);
  CHECK_EQUAL(architecture_with("-arch=compute_75"), 750);
}

static uint32_t adds_waits(void) {
  return result_of(test_device(),
                   "INTEROP_KERNEL void k(uint32_t *x, uint32_t) {\n"
                   "#ifdef INTEROP_DETAIL_OVERLAPS\n  x[interop_global_id(0)] = 1;\n#endif\n}",
                   NULL, 0);
}

Test(compiler, adds_the_wait_for_an_early_start) {
  require_double(); /* which is sm_90 */
  CHECK(adds_waits());
}

Test(compiler, adds_no_wait_if_overlap_is_disabled) {
  setenv("INTEROP_DISABLE", "overlap", 1);
  CHECK(!adds_waits());
}

Test(compiler, adds_each_default_unless_that_very_option_is_given) {
#define DEVICE " --device-as-default-execution-space"
#define RESTRICT " -Drestrict=__restrict__"
  static const char *const cases[][2] = {
      {" ", "TARGET --fmad=false" DEVICE RESTRICT},
      {"-I /no-fmad/x-arch", "-I/no-fmad/x-arch TARGET --fmad=false" DEVICE RESTRICT},
      {"-D \"A=1 -arch=sm_80 --fmad=true\"", "-DA=1 -arch=sm_80 --fmad=true TARGET --fmad=false" DEVICE RESTRICT},
      {"-Xptxas -fmad=true", "-Xptxas -fmad=true TARGET --fmad=false" DEVICE RESTRICT},
      {"-arch sm_80\t-fmad=true\n", "-arch sm_80 -fmad=true" DEVICE RESTRICT},
      {"--gpu-architecture=sm_80 --fmad true -default-device",
       "--gpu-architecture=sm_80 --fmad true -default-device" RESTRICT}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    int count = 0;
    char joined[256] = "", *end = joined;
    const char **options =
        options_for_nvrtc(cases[i][0], (struct options_wanted){.target = "TARGET", .is_portable = true}, &count);
    for (int j = 0; j < count; j++) end += sprintf(end, " %s", options[j]);
    cr_assert_str_eq(joined + 1, cases[i][1]);
    free(options);
  }
}

Test(compiler, cuda_c_keeps_nvrtcs_own_precision_unless_it_asks_for_fast_math) {
  for (enum precision precision = PRECISION_USUAL; precision <= PRECISION_FAST; precision++) {
    int count = 0;
    const char **options =
        options_for_nvrtc("", (struct options_wanted){.target = "TARGET", .precision = precision}, &count);
    CHECK_EQUAL(count, precision == PRECISION_FAST ? 2 : 1);
    cr_assert_str_eq(options[count - 1], precision == PRECISION_FAST ? "--use_fast_math" : "TARGET");
    free(options);
  }
}

static char prefix[] = "/tmp/interop-nvrtc-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

static void remove_prefix(void) { nftw(prefix, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

static void make_prefix(void) {
  static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "HOME"};
  suite_start();
  CHECK(mkdtemp(prefix));
  for (size_t i = 0; fake && i < COUNT_OF(variables); i++) unsetenv(variables[i]);
}

TestSuite(nvrtc_search, .init = make_prefix, .fini = remove_prefix);

/* Puts the double of NVRTC 12 in a folder below the prefix, and names the prefix in a variable. */
static void install_nvrtc_12(const char *variable, const char *folder) {
  require_double();
  void *on_loaders_path = dlopen("libnvrtc.so.12", RTLD_NOW);
  if (on_loaders_path) cr_skip_test("a real NVRTC 12 would be found first");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", prefix, folder);
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  CHECK_EQUAL(symlink(NVRTC_12_DOUBLE_DIR, path), 0);
  setenv(variable, prefix, 1);
}

static void set_architecture(int major, int minor) {
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, major);
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, minor);
}

static void check_an_old_gpu_gets_nvrtc_12(const char *variable, const char *folder) {
  install_nvrtc_12(variable, folder);
  set_architecture(7, 0);
  CHECK_EQUAL(architecture_with(NULL), 700);
}

Test(nvrtc_search, covers_a_toolkit) { check_an_old_gpu_gets_nvrtc_12("CUDA_HOME", "lib64"); }

Test(nvrtc_search, covers_conda) { check_an_old_gpu_gets_nvrtc_12("CONDA_PREFIX", "lib"); }

Test(nvrtc_search, covers_a_virtual_environment) {
  check_an_old_gpu_gets_nvrtc_12("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib");
}

Test(nvrtc_search, covers_the_users_own_python_packages) {
  check_an_old_gpu_gets_nvrtc_12("HOME", ".local/lib/python3.9/site-packages/nvidia/cu12/lib");
}

Test(nvrtc_search, passes_over_nvrtc_13_on_a_driver_of_cuda_12) {
  install_nvrtc_12("CUDA_PATH", "lib64");
  fake->set_driver_version(12020);
  CHECK_EQUAL(architecture_with(NULL), 900);
}

Test(nvrtc_search, settles_for_ptx_on_a_gpu_that_no_nvrtc_knows) {
  install_nvrtc_12("CUDA_HOME", "lib64");
  set_architecture(9, 9);
  CHECK_EQUAL(architecture_with(NULL), 900);
}

Test(nvrtc_search, says_what_is_wrong_when_none_fits) {
  static const char source[] = "INTEROP_KERNEL void k() {}";
  require_double();
  set_architecture(2, 0);
  interop_program *program = NULL;
  ASSERT_ERROR(UNAVAILABLE, "fits sm_20 and a driver of CUDA 13.0 (libnvrtc.so.13 is version 13.0)",
               interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, source, sizeof source, NULL, &program));
}
