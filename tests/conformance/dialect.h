/* What the tests of the portable dialect share. */
#ifndef TESTS_DIALECT_H
#define TESTS_DIALECT_H

#include "conformance.h"

#include <interop/dialect.h>

/* Compiles the code here as host C, and keeps its text for the device. */
#define ON_BOTH_SIDES(name, ...) __VA_ARGS__ static const char name[] = #__VA_ARGS__;

static inline bool device_is(const char *name) { return strstr(interop_device_get_info(test_device())->name, name); }

/* Its compiler is for a GPU, but PoCL 3.1 runs the code, and has neither sub-groups nor a fence for it. */
static inline bool is_level_zero_double(void) { return device_is("Level Zero test device"); }

static inline void launch_by_name(interop_queue *queue, interop_program *program, const char *name, interop_range range,
                                  size_t count, const interop_arg *args) {
  OWNED(kernel) kernel = kernel_of(program, name);
  ASSERT_OK(interop_queue_launch(queue, kernel, &range, count, args));
}

/* Intel's CPU runtime tells of its progress in every log, so this looks for the word. */
static inline interop_program *build_without_warnings(const char *source, const char *options) {
  interop_program *program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, options);
  const char *log = interop_program_get_build_log(program);
  if (strstr(log, "warning")) fail_test(__FILE__, __LINE__, "the build warns:\n%s", log);
  return program;
}

#endif
