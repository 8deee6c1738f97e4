/* A build stores its entry under a new inode, so an inode that stays the same shows a hit. */
#include "files.h"
#include "support.h"

#if INTEROP_HAS_CUDA
#include "cuda_double.h"
#endif

#include <dlfcn.h>
#include <glob.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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
static void build_in_another_process(void) {
  const char *const command[] = {BUILD_SOURCE, source, "-Imine", NULL};
  pid_t child;
  int status = -1;
  CHECK(posix_spawn(&child, *command, NULL, NULL, (char *const *)command, environ) == 0);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

Test(builds, come_back_in_another_process_without_loading_nvrtc) {
  skip_on_opencl();
  write_text_file("mine/bonus.h", "#define BONUS 3\n");
  build_in_another_process();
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
  build_in_another_process();
  check_adds(8);
  glob_t entries;
  CHECK(glob("builds-*/*", 0, NULL, &entries) == 0);
  CHECK_EQUAL(entries.gl_pathc, 2);
  globfree(&entries);
}
#endif

Test(builds, are_not_kept_if_the_cache_is_disabled) {
  setenv("INTEROP_DISABLE", "cache", 1);
  write_text_file("mine/bonus.h", "#define BONUS 4\n");
  check_adds(4);
  CHECK(strcmp(only_match("*"), "mine") == 0);
}

static interop_status build_text(const char *text) {
  interop_program *program = NULL;
  const interop_status status =
      interop_program_create(test_context(), INTEROP_FORMAT_PORTABLE, text, strlen(text), NULL, &program);
  interop_program_release(program);
  return status;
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
