/* A build stores its entry under a new inode, so an inode that stays the same shows a hit. */
#include "files.h"
#include "support.h"

#include <dlfcn.h>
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

Test(builds, come_back_in_another_process_without_loading_nvrtc) {
  skip_on_opencl();
  write_text_file("mine/bonus.h", "#define BONUS 3\n");
  /* Under ThreadSanitizer a forked child can't start threads, so this runs a program. */
  const char *const command[] = {BUILD_SOURCE, source, "-Imine", NULL};
  pid_t child;
  int status = -1;
  CHECK(posix_spawn(&child, *command, NULL, NULL, (char *const *)command, environ) == 0);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  const ino_t first = inode_of_entry();
  check_adds(3);
  CHECK_EQUAL(inode_of_entry(), first);
  CHECK(!dlopen("libnvrtc.so.13", RTLD_LAZY | RTLD_NOLOAD));
}

Test(builds, are_not_kept_if_the_cache_is_disabled) {
  setenv("INTEROP_DISABLE", "cache", 1);
  write_text_file("mine/bonus.h", "#define BONUS 4\n");
  check_adds(4);
  CHECK(strcmp(only_match("*"), "mine") == 0);
}
