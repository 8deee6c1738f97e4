#include "support.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Criterion's own timeout applies only to tests that name one. Its sandbox sets this variable in workers alone. */
__attribute__((constructor)) static void end_hung_tests(void) {
  if (getenv("BXFI_MAP")) alarm(SECONDS_UNTIL_HUNG);
}

void fail_test(const char *file, int line, const char *format, ...) {
  char message[4096];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  (void)fprintf(stderr, "%s:%d: %s\n", file, line, message);
  /* Unlike Criterion's long jump, this works on any thread and can't hang on a gate that is still closed. */
  abort();
}

void check_status(interop_status status, interop_status expected, const char *words, const char *call, const char *file,
                  int line) {
  const interop_error *error = interop_last_error();
  if (status != expected)
    fail_test(file, line, "%s gave %s, not %s: %s", call, interop_status_name(status), interop_status_name(expected),
              status == INTEROP_OK ? "" : error->message);
  if (status == INTEROP_OK) return;
  if (error->status != status)
    fail_test(file, line, "%s left %s in the error record", call, interop_status_name(error->status));
  if (!strcasestr(error->message, words))
    fail_test(file, line, "%s doesn't say \"%s\": %s", call, words, error->message);
}

void check_equal(int64_t actual, int64_t expected, const char *text, const char *file, int line) {
  if (actual != expected) fail_test(file, line, "%s is %" PRId64 ", not %" PRId64, text, actual, expected);
}

interop_device *test_device(void) {
  interop_device *device = NULL;
  ASSERT_OK(interop_device_select(NULL, &device));
  return device;
}

interop_backend test_backend(void) { return interop_device_get_backend(test_device()); }

interop_context *test_context(void) {
  interop_context *context = NULL;
  ASSERT_OK(interop_device_get_default_context(test_device(), &context));
  return context;
}

interop_queue *test_queue(void) {
  interop_queue *queue = NULL;
  ASSERT_OK(interop_queue_create(NULL, test_device(), 0, &queue));
  return queue;
}

interop_event *test_event(interop_queue *queue) {
  interop_event *event = NULL;
  ASSERT_OK(interop_queue_record_event(queue, &event));
  return event;
}

interop_buffer *test_buffer(interop_queue *queue, size_t count, uint32_t value) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_create(queue, count, sizeof value, 0, &buffer));
  test_fill(queue, buffer, value);
  return buffer;
}

interop_buffer *test_view(interop_buffer *buffer, size_t offset, size_t size) {
  interop_buffer *view = NULL;
  ASSERT_OK(interop_buffer_view(buffer, offset, size, &view));
  return view;
}

interop_buffer *test_region(interop_buffer *buffer, size_t offset, size_t size) {
  interop_buffer *region = NULL;
  ASSERT_OK(interop_buffer_region(buffer, offset, size, &region));
  return region;
}

void test_fill(interop_queue *queue, interop_buffer *buffer, uint32_t value) {
  ASSERT_OK(interop_queue_fill(queue, buffer, &value, sizeof value));
}

void check_words(const uint32_t *words, size_t count, uint32_t value, const char *file, int line) {
  for (size_t i = 0; i < count; i++)
    if (words[i] != value) fail_test(file, line, "word %zu of %zu is %u, not %u", i, count, words[i], value);
}

void check_filled(interop_queue *queue, interop_buffer *buffer, uint32_t value, const char *file, int line) {
  const size_t size = interop_buffer_get_size(buffer);
  CHECK(size >= sizeof value);
  uint32_t *words = malloc(size);
  CHECK(words);
  memset(words, (int)(~value & 0xff), size);
  check_status(interop_queue_read(queue, buffer, 0, size, words), INTEROP_OK, "", "the read", file, line);
  check_status(interop_queue_wait(queue), INTEROP_OK, "", "the wait for the read", file, line);
  check_words(words, size / sizeof value, value, file, line);
  free(words);
}

bool has_finished(interop_event *event) {
  bool finished = false;
  ASSERT_OK(interop_event_query(event, &finished));
  return finished;
}

void poll_until_finished(interop_event *event) {
  while (!has_finished(event)) usleep(200);
}

void count_call(void *counter) { atomic_fetch_add((atomic_int *)counter, 1); }

int do_nothing(interop_queue *queue, void *closure) {
  (void)queue, (void)closure;
  return 0;
}

/* The folder has a link for each thread. Listing it instead could count one that ends and one that starts meanwhile. */
size_t count_threads(void) {
  struct stat folder;
  CHECK(stat("/proc/self/task", &folder) == 0);
  return folder.st_nlink - 2;
}
