/* A build stores its entry under a new inode, so an inode that stays the same shows a hit. */
#include "files.h"
#include "support.h"

#if INTEROP_HAS_CUDA
#include "cuda_double.h"
#endif

#include <dlfcn.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void enter(void) { setenv("INTEROP_CACHE", enter_scratch_folder(), 1); }
TestSuite(builds, .init = enter);

static void skip_on_opencl(void) {
  if (test_backend() == INTEROP_BACKEND_OPENCL) cr_skip_test("OpenCL's drivers compile for themselves");
}

static const char source[] = "#include <stdint.h>\n#include \"bonus.h\"\n#warning mind the bonus\n"
                             "INTEROP_KERNEL void add(INTEROP_GLOBAL uint32_t *x, uint32_t value) {\n"
                             "  x[interop_global_id(0)] += value + BONUS;\n}";

static void check_adds(uint32_t expected) {
  interop_program *program = NULL;
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, source, sizeof source, "-Imine", &program));
  CHECK(strstr(interop_program_get_build_log(program), "mind the bonus"));
  ASSERT_OK(interop_kernel_create(program, "add", &kernel));
  interop_queue *queue = test_queue();
  interop_buffer *x = test_buffer(queue, 64, 0);
  ASSERT_OK(test_launch(queue, kernel, x, 0));
  ASSERT_FILLED(queue, x, expected);
  interop_buffer_release(x);
  interop_queue_release(queue);
  interop_kernel_release(kernel);
  interop_program_release(program);
}

static const char empty_kernel[] = "INTEROP_KERNEL void k(void) {}";

static interop_status build_text(const char *text) {
  interop_program *program = NULL;
  const interop_status status =
      interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, text, strlen(text), NULL, &program);
  interop_program_release(program);
  return status;
}

static size_t count_entries(void) {
  glob_t entries;
  CHECK(glob("builds-*/*", 0, NULL, &entries) == 0);
  const size_t count = entries.gl_pathc;
  globfree(&entries);
  return count;
}

/* For the processes that this one starts. */
static void add_to_loaders_path(const char *folder) {
  const char *before = getenv("LD_LIBRARY_PATH");
  char *path = NULL;
  CHECK(asprintf(&path, "%s:%s", folder, before ? before : folder) > 0 && setenv("LD_LIBRARY_PATH", path, 1) == 0);
  free(path);
}

static ino_t inode_of_entry(void) {
  struct stat status;
  CHECK(stat(only_match("builds-*/*"), &status) == 0);
  return status.st_ino;
}

Test(builds, come_back_with_their_log_until_a_header_changes) {
  skip_on_opencl();
  write_text_file("mine/bonus.h", "#define BONUS 1\n");
  check_adds(1);
  const ino_t first = inode_of_entry();
  check_adds(1);
  CHECK_EQUAL(inode_of_entry(), first);
  write_text_file("mine/bonus.h", "#define BONUS 2\n");
  check_adds(2);
  CHECK(inode_of_entry() != first);
}

/* Under ThreadSanitizer a forked child can't start threads, so this runs a program. */
static void build_elsewhere(const char *text, const char *options) {
  const char *const command[] = {BUILD_SOURCE, text, options, NULL};
  pid_t child;
  int status = -1;
  CHECK(posix_spawn(&child, *command, NULL, NULL, (char *const *)command, environ) == 0);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

Test(builds, come_back_in_another_process_without_loading_nvrtc) {
  skip_on_opencl();
  write_text_file("mine/bonus.h", "#define BONUS 3\n");
  build_elsewhere(source, "-Imine");
  const ino_t first = inode_of_entry();
  check_adds(3);
  CHECK_EQUAL(inode_of_entry(), first);
  CHECK(!dlopen("libnvrtc.so.13", RTLD_LAZY | RTLD_NOLOAD));
}

#if INTEROP_HAS_CUDA
Test(builds, are_kept_apart_by_the_gpus_architecture) {
  const struct cuda_double *fake = cuda_double_find();
  if (!fake) cr_skip_test("it needs the CUDA double");
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8); /* the other process keeps sm_90 */
  write_text_file("mine/bonus.h", "#define BONUS (__CUDA_ARCH__ / 100)\n");
  build_elsewhere(source, "-Imine");
  check_adds(8);
  CHECK_EQUAL(count_entries(), 2);
}

Test(builds, are_kept_apart_by_the_drivers_version) {
  const struct cuda_double *fake = cuda_double_find();
  if (!fake) cr_skip_test("it needs the CUDA double");
  fake->set_driver_version(13010); /* the other process keeps 13.0, and both find the same NVRTC */
  build_elsewhere(empty_kernel, "");
  ASSERT_OK(build_text(empty_kernel));
  CHECK_EQUAL(count_entries(), 2);
}
#endif

Test(builds, are_kept_apart_by_every_compiler_that_could_be_found) {
  skip_on_opencl();
  const bool is_cuda = test_backend() == INTEROP_BACKEND_CUDA;
  const char *const files[][2] = {{"lib/libigc-next.so", "lib/libopencl-clang-next.so"},
                                  {"lib/libnvrtc.so.12", "lib/libnvrtc-builtins.so.12.8"}};
  write_text_file("lib/unrelated.so", "");
  if (is_cuda)
    setenv("CONDA_PREFIX", ".", 1);
  else
    add_to_loaders_path("lib");
  build_elsewhere(empty_kernel, "");
  for (size_t i = 0; i < 3; i++) {
    write_text_file(files[is_cuda][i % 2], i < 2 ? "installed" : "upgraded since");
    build_elsewhere(empty_kernel, "");
    CHECK_EQUAL(count_entries(), i + 2);
  }
  write_text_file("lib/unrelated.so", "changed");
  build_elsewhere(empty_kernel, "");
  CHECK_EQUAL(count_entries(), 4);
}

Test(builds, are_kept_apart_by_the_file_of_this_library) {
  skip_on_opencl();
  Dl_info library;
  CHECK(dladdr(interop_backend_name(INTEROP_BACKEND_CUDA), &library) && mkdir("lib", 0700) == 0);
  char link[64];
  snprintf(link, sizeof link, "lib/libinterop.so.%d", INTEROP_VERSION_MAJOR);
  add_to_loaders_path("lib");
  build_elsewhere(empty_kernel, "");
  CHECK(symlink(library.dli_fname, link) == 0);
  build_elsewhere(empty_kernel, "");
  CHECK_EQUAL(count_entries(), 2);
}

Test(builds, are_kept_apart_by_intels_model_number) {
  interop_device *other = NULL;
  if (test_backend() != INTEROP_BACKEND_LEVEL_ZERO || interop_device_select("level_zero:1", &other) != INTEROP_OK ||
      interop_device_get_info(other)->has_fp64 == interop_device_get_info(test_device())->has_fp64)
    cr_skip_test("it needs two models of Intel's");
  build_elsewhere(empty_kernel, "");
  setenv("INTEROP_DEVICE", "level_zero:1", 1);
  build_elsewhere(empty_kernel, "");
  CHECK_EQUAL(count_entries(), 2);
}

Test(builds, are_not_read_if_the_cache_is_disabled) {
  skip_on_opencl();
  struct stat status;
  build_elsewhere(empty_kernel, "");
  CHECK(utimes(only_match("builds-*/*"), (struct timeval[]){{.tv_sec = 1}, {.tv_sec = 1}}) == 0);
  setenv("INTEROP_DISABLE", "cache", 1);
  build_elsewhere(empty_kernel, "");
  CHECK(stat(only_match("builds-*/*"), &status) == 0 && status.st_mtime == 1); /* a hit would mark it as used */
}

Test(builds, are_not_kept_if_the_cache_is_disabled) {
  setenv("INTEROP_DISABLE", "cache", 1);
  write_text_file("mine/bonus.h", "#define BONUS 4\n");
  check_adds(4);
  CHECK(strcmp(only_match("*"), "mine") == 0);
}

/* Only the last build may leave an entry. Each has a text of its own, so that none replaces another's. */
Test(builds, are_not_kept_if_they_fail_or_take_options_from_elsewhere) {
  skip_on_opencl();
  const bool is_cuda = test_backend() == INTEROP_BACKEND_CUDA;
  ASSERT_ERROR(BUILD, "as meant", build_text("#error as meant\n"));

  const char *variable = is_cuda ? "NVRTC_APPEND_FLAGS" : "IGC_UnknownToTheCompiler";
  setenv(variable, "-DUNUSED", 1);
  ASSERT_OK(build_text("INTEROP_KERNEL void first(void) {}"));
  unsetenv(variable);

  if (is_cuda)
    setenv("NVRTC_PREPEND_FLAGS", "-DUNUSED", 1);
  else
    write_text_file("source_options.txt", "-DUNUSED");
  ASSERT_OK(build_text("INTEROP_KERNEL void second(void) {}"));
  CHECK((is_cuda ? unsetenv("NVRTC_PREPEND_FLAGS") : unlink("source_options.txt")) == 0);

  ASSERT_OK(build_text("INTEROP_KERNEL void kept(void) {}"));
  only_match("builds-*/*");
}
