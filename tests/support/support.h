/* What every Criterion suite shares. Each test is a process of its own, and a helper that fails ends the test. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <criterion/criterion.h>
#include <interop/interop.h>
#include <stdatomic.h>

enum { SECONDS_UNTIL_HUNG = 120 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Criterion's assertions work only on the test's own thread. These work on any, and in callbacks. */
#define ASSERT_OK(call) check_status(call, INTEROP_OK, "", #call, __FILE__, __LINE__)
/* The call gives INTEROP_ERROR_<status>, and so does the error record, whose message has `words` in any letter case. */
#define ASSERT_ERROR(status, words, call) check_status(call, INTEROP_ERROR_##status, words, #call, __FILE__, __LINE__)
#define CHECK(condition) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, "%s is false", #condition))
#define CHECK_EQUAL(actual, expected) check_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)

void check_status(interop_status status, interop_status expected, const char *words, const char *call, const char *file,
                  int line);
void check_equal(int64_t actual, int64_t expected, const char *text, const char *file, int line);
__attribute__((noreturn, format(printf, 3, 4))) void fail_test(const char *file, int line, const char *format, ...);

/* The device under test: $INTEROP_DEVICE, else the best one. */
interop_device *test_device(void);
interop_backend test_backend(void);
interop_context *test_context(void); /* lends its default context */

/* Each of these gives a new reference. */
interop_queue *test_queue(void);
interop_event *test_event(interop_queue *queue);
interop_buffer *test_buffer(interop_queue *queue, size_t count, uint32_t value); /* of uint32_t, filled */
interop_buffer *test_view(interop_buffer *buffer, size_t offset, size_t size);
interop_buffer *test_region(interop_buffer *buffer, size_t offset, size_t size);

void test_fill(interop_queue *queue, interop_buffer *buffer, uint32_t value);

/* Reads the buffer through the queue, and waits: every uint32_t in it is `value`. */
#define ASSERT_FILLED(queue, buffer, value) check_filled(queue, buffer, value, __FILE__, __LINE__)
#define ASSERT_WORDS(words, count, value) check_words(words, count, value, __FILE__, __LINE__)
void check_filled(interop_queue *queue, interop_buffer *buffer, uint32_t value, const char *file, int line);
void check_words(const uint32_t *words, size_t count, uint32_t value, const char *file, int line);

bool has_finished(interop_event *event);
void poll_until_finished(interop_event *event);

/* A deleter or destructor that adds 1 to an atomic_int. */
void count_call(void *counter);
int do_nothing(interop_queue *queue, void *closure);

size_t count_threads(void); /* of this process */

/* A host task that holds its queue until it is opened. It reads and writes `buffer`, which may be NULL. The task frees
 * the gate, so open it exactly once. gate_fail opens it and has the task return `result`. */
struct gate;
struct gate *gate_close(interop_queue *queue, interop_buffer *buffer);
void gate_wait_until_reached(struct gate *gate);
void gate_open(struct gate *gate);
void gate_fail(struct gate *gate, int result);

/* The kernels of one portable program. The first three take (uint32_t *x, uint32_t value).
 *   add       x[i] += value
 *   slow_add  the same, after work-item 0 has computed for some milliseconds
 *   mix_in    x[i] = mixed(x[i], value), which shows the order of steps
 *   sum       (to, a, b): to[i] = a[i] + b[i] */
extern const char test_kernel_source[];
interop_program *test_program(interop_context *context);
interop_kernel *test_kernel(interop_context *context, const char *name);
static inline uint32_t mixed(uint32_t x, uint32_t value) { return x * 31 + value; }

/* Launches a kernel that takes (x, value) with a work-item for each uint32_t. */
interop_status test_launch(interop_queue *queue, interop_kernel *kernel, interop_buffer *x, uint32_t value);

#endif
