/* Each test has a context of its own on the first Level Zero device. On the test driver it must end with nothing left.
 */
#ifndef TESTS_LEVEL_ZERO_FIXTURE_H
#define TESTS_LEVEL_ZERO_FIXTURE_H

#include "ze.h"

extern struct fixture {
  interop_device *device;
  interop_context *context; /* borrows place.context */
  struct raw_place place;
  const struct test_ze_control *control; /* NULL on a real driver */
} the;

void fixture_start(void);
void fixture_end(void);
/* Criterion ignores a crash in a suite's .fini, so the test calls both itself. */
#define ZE_TEST(suite, name)                                                                                           \
  static void suite##_##name##_body(void);                                                                             \
  Test(suite, name) {                                                                                                  \
    fixture_start();                                                                                                   \
    suite##_##name##_body();                                                                                           \
    fixture_end();                                                                                                     \
  }                                                                                                                    \
  static void suite##_##name##_body(void)

#define NEEDS_TEST_DRIVER()                                                                                            \
  do {                                                                                                                 \
    if (!test_ze_control()) cr_skip_test("it needs the test driver");                                                  \
  } while (0)

#define FOR_EACH_KIND(kind)                                                                                            \
  for (uint32_t(kind) = INTEROP_LEVEL_ZERO_IMMEDIATE_LIST; (kind) <= INTEROP_LEVEL_ZERO_COMMAND_QUEUE; (kind)++)

interop_device *device_number(unsigned index);
interop_queue *new_queue(uint32_t flags);
interop_queue *wrap_queue(const interop_level_zero_queue *native, interop_ownership ownership);
/* Transferred to the library. */
interop_queue *queue_of_kind(uint32_t kind, bool computes);
void destroy_native_queue(const interop_level_zero_queue *native);
static inline void *handle_of(const interop_level_zero_queue *native) {
  return native->list ? (void *)native->list : (void *)native->queue;
}

interop_kernel *build_kernel(interop_context *context, interop_format format, const void *code, size_t size,
                             const char *name);
/* Compiles OpenCL C with libocloc, apart from the library. From malloc. */
uint32_t *spirv_of(const char *source, size_t *size);

#endif
