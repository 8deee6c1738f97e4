/* Forks, exits, plug-ins and missing drivers. */
#include "objects.h"

#include <dlfcn.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

SUITE(process);

static void check_exits_cleanly(pid_t child) {
  int status = -1;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  CHECK_EQUAL(status, 0);
}

TEST_ALONE(process, loading_the_library_opens_no_driver) {
  static const char *const drivers[] = {"libcuda.so.1", "libOpenCL.so.1", "libze_loader.so.1"};
  CHECK_EQUAL(interop_version(), INTEROP_VERSION);
  for (size_t i = 0; i < COUNT_OF(drivers); i++) CHECK(!dlopen(drivers[i], RTLD_LAZY | RTLD_NOLOAD));
}

TEST(process, a_queue_has_a_thread_only_from_its_first_backlog_to_its_release) {
  enum { QUEUES = 16 };
  OWNED(queue) first = test_queue();
  OWNED(buffer) x = test_buffer(first, WORDS, 0);
  ASSERT_FILLED(first, x, 0);
  interop_queue *queues[QUEUES];
  for (uint32_t i = 0; i < QUEUES; i++) {
    queues[i] = test_queue();
    test_fill(queues[i], x, i);
    ASSERT_OK(interop_queue_wait(queues[i]));
  }
  const size_t before = count_threads();
  for (size_t i = 0; i < QUEUES; i++) gate_open(gate_close(queues[i], NULL));
  CHECK(count_threads() >= before + QUEUES);
  for (size_t i = 0; i < QUEUES; i++) interop_queue_release(queues[i]);
  while (count_threads() >= before + QUEUES / 2) usleep(1000);
}

static bool a_read_starts_a_thread(size_t size) {
  static char bytes[1 << 17];
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, sizeof bytes / sizeof(uint32_t), 0);
  ASSERT_OK(interop_queue_wait(queue));
  const size_t before = count_threads();
  ASSERT_OK(interop_queue_read(queue, x, 0, size, bytes));
  ASSERT_OK(interop_queue_wait(queue));
  return count_threads() > before;
}

/* The thread is all that shows of so short a backlog. One of an earlier test may end meanwhile, and hide it. */
TEST(process, a_read_of_over_64_kib_goes_to_the_backlog_even_on_an_idle_queue) {
  if (test_backend() == INTEROP_BACKEND_OPENCL) skip_test("that depends on the OpenCL driver");
  for (int attempt = 1; !a_read_starts_a_thread((64 << 10) + 1); attempt++) CHECK(attempt < 5);
}

TEST(process, a_forked_child_is_refused_at_once_and_its_releases_are_quiet) {
  OWNED(queue) queue = test_queue();
  void *objects[RAW_KIND_COUNT];
  FOR_EACH_KIND(kind) objects[kind] = object_create(queue, kind);
  interop_device *device = test_device();
  const struct raw *driver = raw();
  uint32_t words[WORDS] = {0};
  OWNED(buffer) x = wrap_words(words, WORDS, INTEROP_READ_WRITE);
  struct gate *gate = gate_close(queue, x);
  gate_wait_until_reached(gate);

  const pid_t child = fork();
  if (child == 0) {
    void *native = NULL;
    interop_queue *another = NULL;
    REFUSED(INVALID_STATE, "fork", interop_queue_wait(queue));
    REFUSED(INVALID_STATE, "fork", interop_queue_fill(queue, x, words, 4));
    REFUSED(INVALID_STATE, "fork", interop_event_wait(objects[RAW_EVENT]));
    REFUSED(INVALID_STATE, "fork", interop_queue_create(NULL, device, 0, &another));
    REFUSED(INVALID_STATE, "fork", interop_device_select(NULL, &device));
    REFUSED(INVALID_STATE, "fork", interop_queue_flush(queue));
    REFUSED(INVALID_STATE, "fork", interop_queue_record_event(queue, &(interop_event *){NULL}));
    REFUSED(INVALID_STATE, "fork", interop_event_query(objects[RAW_EVENT], &(bool){false}));
    REFUSED(INVALID_STATE, "fork", interop_buffer_map(x, INTEROP_READ, &native));
    REFUSED(INVALID_STATE, "fork", interop_buffer_create(queue, 1, 1, 0, &(interop_buffer *){NULL}));
    ASSERT_ERROR(INVALID_STATE, "fork", test_launch(queue, objects[RAW_KERNEL], objects[RAW_MEMORY], 1));
    ASSERT_ERROR(INVALID_STATE, "fork",
                 submit(interop_queue_native_command, objects[RAW_QUEUE], count_run, NULL, NULL, 0));
    ASSERT_ERROR(INVALID_STATE, "fork", driver->get_native(RAW_QUEUE, queue, device, &native));
    FOR_EACH_KIND(kind) object_release(kind, objects[kind]);
    drop_buffer(&x);
    drop_queue(&queue);
    _exit(0);
  }
  check_exits_cleanly(child);
  gate_open(gate);
  FOR_EACH_KIND(kind) object_release(kind, objects[kind]);
  test_fill(queue, x, 1);
  ASSERT_FILLED(queue, x, 1);
}

TEST_ALONE(process, a_child_that_is_forked_before_a_driver_starts_works) {
  ASSERT_ERROR(INVALID_ARGUMENT, "queue", interop_queue_wait(NULL));
  const pid_t child = fork();
  if (child == 0) {
    interop_queue *queue = test_queue();
    OWNED(buffer) x = test_buffer(queue, WORDS, 1);
    ASSERT_FILLED(queue, x, 1);
    _exit(0);
  }
  check_exits_cleanly(child);
}

/* Khronos' loader cuts this variable at its first colon, in place, which would leave a child with one platform. */
static char *icd_filenames;

__attribute__((constructor)) static void save_icd_filenames(void) {
  const char *value = getenv("OCL_ICD_FILENAMES");
  icd_filenames = value ? strdup(value) : NULL;
}

/* Runs a function of the plug-in in a program that doesn't link the library. Both lie beside this one. */
static void check_quiet_in_plugin(char *function, char *mode) {
  char self[PATH_MAX] = "", host[PATH_MAX + 32], plugin[PATH_MAX + 32];
  CHECK(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
  snprintf(host, sizeof host, "%s_host", self);
  snprintf(plugin, sizeof plugin, "%s_plugin.so", self);
  FILE *output = tmpfile();
  CHECK(output);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(output), STDERR_FILENO);
  char *const arguments[] = {host, plugin, function, mode, NULL};
  if (icd_filenames) setenv("OCL_ICD_FILENAMES", icd_filenames, 1);
  pid_t child = 0;
  int status = -1;
  CHECK_EQUAL(posix_spawn(&child, host, &actions, NULL, arguments, environ), 0);
  CHECK(waitpid(child, &status, 0) == child);
  posix_spawn_file_actions_destroy(&actions);

  char text[2000] = "";
  rewind(output);
  if (fread(text, 1, sizeof text - 1, output) > 0 || status != 0)
    fail_test(__FILE__, __LINE__, "%s ended with status 0x%x and printed: %s", function, status, text);
  fclose(output);
}

TEST(process, a_plugin_can_be_loaded_and_unloaded_repeatedly) { check_quiet_in_plugin("work", "reload"); }

TEST(process, exit_with_transferred_handles_and_a_backlog_is_quiet) { check_quiet_in_plugin("abandon", "keep"); }

TEST(process, releases_from_exit_handlers_and_static_destructors_are_quiet) {
  if (device_is_named("Oclgrind")) skip_test("the driver frees its own state before exit handlers run");
  check_quiet_in_plugin("release_at_exit", "keep");
}

static size_t count_matches(const char *text, const char *words) {
  size_t count = 0;
  for (; (text = strstr(text, words)); text++) count++;
  return count;
}

TEST(process, the_trace_shows_every_migration_with_the_route_that_was_predicted) {
  OWNED(queue) home = test_queue();
  OWNED(queue) elsewhere = queue_elsewhere();
  interop_route route = INTEROP_ROUTE_SAME_MEMORY;
  ASSERT_OK(interop_queue_get_route(home, elsewhere, 0, &route));

  char path[] = "/tmp/interop-test-XXXXXX", expected[64];
  static char trace[1 << 16];
  CHECK_EQUAL(close(mkstemp(path)), 0);
  setenv("INTEROP_TRACE", path, 1);
  check_quiet_in_plugin("migrate", "keep");
  unsetenv("INTEROP_TRACE");
  FILE *file = fopen(path, "r");
  CHECK(file && fread(trace, 1, sizeof trace - 1, file) > 0 && fclose(file) == 0 && unlink(path) == 0);
  snprintf(expected, sizeof expected, "\"route\":\"%s\",\"bytes\":%d", interop_route_name(route), BYTES);
  CHECK_EQUAL(count_matches(trace, expected), 2);
  CHECK_EQUAL(count_matches(trace, "\"route\""), 2);
}

TEST_ALONE(process, without_an_opencl_platform_the_reason_is_readable_and_the_rest_works) {
  char folder[] = "/tmp/interop-test-XXXXXX";
  CHECK(mkdtemp(folder));
  setenv("OCL_ICD_VENDORS", folder, 1);
  unsetenv("OCL_ICD_FILENAMES");
  const interop_status status = interop_backend_check(INTEROP_BACKEND_OPENCL);
  CHECK_EQUAL(rmdir(folder), 0);
  ASSERT_ERROR(UNAVAILABLE, "opencl is unavailable", status);
  const interop_error *error = interop_last_error();
  CHECK_EQUAL(error->backend, INTEROP_BACKEND_OPENCL);
  CHECK(strstr(error->message, "install") || !INTEROP_HAS_OPENCL);

  interop_device *device = NULL;
  REFUSED(UNAVAILABLE, "opencl is unavailable", interop_device_select("opencl", &device));
  if (interop_device_select("cuda", &device) != INTEROP_OK) return;
  OWNED(queue) queue = queue_on(NULL, device);
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  ASSERT_FILLED(queue, x, 1);
}
