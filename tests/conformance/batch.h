/* Declares tests to Criterion, which gives each a process, and to `conformance --batch`, which runs them in as few
 * processes as it can. Starting a GPU's driver takes far longer than most tests do. */
#ifndef TESTS_BATCH_H
#define TESTS_BATCH_H

#include "support.h"

struct test {
  const char *name;
  void (*set_up)(void), (*run)(void), (*tear_down)(void);
  bool needs_fresh_process;
  struct test *next;
};
void batch_add(struct test *test);

/* Releases what tests keep for each other: kernels and a second context. */
void release_shared(void);

/* Ends the test without a verdict. */
__attribute__((noreturn)) void skip_test(const char *reason);

/* One of these starts each file. */
#define SUITE(suite) SUITE_WITH(suite, NULL, NULL)
#define SUITE_WITH(suite, before, after)                                                                               \
  static void (*const suite_set_up)(void) = (before), (*const suite_tear_down)(void) = (after);                        \
  TestSuite(suite, .fini = release_shared)

#define TEST(suite, name) DECLARE_TEST(suite, name, false)
/* For a test that needs the library not to have started. */
#define TEST_ALONE(suite, name) DECLARE_TEST(suite, name, true)

#define DECLARE_TEST(suite, name, alone)                                                                               \
  static void name(void);                                                                                              \
  static struct test name##_test = {#suite "/" #name, NULL, name, NULL, alone, NULL};                                  \
  __attribute__((constructor)) static void name##_add(void) {                                                          \
    name##_test.set_up = suite_set_up;                                                                                 \
    name##_test.tear_down = suite_tear_down;                                                                           \
    batch_add(&name##_test);                                                                                           \
  }                                                                                                                    \
  Test(suite, name) { run_test(&name##_test); }                                                                        \
  static void name(void)

void run_test(const struct test *test);

#endif
