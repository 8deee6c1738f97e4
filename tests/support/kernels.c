#include "support.h"

#include <string.h>

/* The loop in slow_add can't be folded or dropped, and its result is never 0 because xorshift is a bijection. */
const char test_kernel_source[] =
    "INTEROP_KERNEL void add(INTEROP_GLOBAL uint32_t *x, uint32_t value) { x[interop_global_id(0)] += value; }\n"
    "INTEROP_KERNEL void slow_add(INTEROP_GLOBAL uint32_t *x, uint32_t value) {\n"
    "  uint32_t state = value | 1;\n"
    "  for (int i = interop_global_id(0) == 0 ? 500000 : 0; i > 0; i--) {\n"
    "    state ^= state << 13;\n"
    "    state ^= state >> 17;\n"
    "    state ^= state << 5;\n"
    "  }\n"
    "  if (state != 0) x[interop_global_id(0)] += value;\n"
    "}\n"
    "INTEROP_KERNEL void mix_in(INTEROP_GLOBAL uint32_t *x, uint32_t value) {\n"
    "  x[interop_global_id(0)] = x[interop_global_id(0)] * 31 + value;\n"
    "}\n"
    "INTEROP_KERNEL void sum(INTEROP_GLOBAL uint32_t *to, INTEROP_GLOBAL const uint32_t *a,\n"
    "                        INTEROP_GLOBAL const uint32_t *b) {\n"
    "  to[interop_global_id(0)] = a[interop_global_id(0)] + b[interop_global_id(0)];\n"
    "}\n";

interop_program *test_program(interop_context *context) {
  interop_program *program = NULL;
  ASSERT_OK(interop_program_create(context, INTEROP_FORMAT_PORTABLE, test_kernel_source, strlen(test_kernel_source),
                                   NULL, &program));
  return program;
}

interop_kernel *test_kernel(interop_context *context, const char *name) {
  interop_program *program = test_program(context);
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_kernel_create(program, name, &kernel));
  interop_program_release(program);
  return kernel;
}

interop_status test_launch(interop_queue *queue, interop_kernel *kernel, interop_buffer *x, uint32_t value) {
  const interop_range range = {.dimensions = 1, .global = {interop_buffer_get_size(x) / sizeof value}};
  const interop_arg args[] = {interop_arg_buffer(x, INTEROP_READ_WRITE), interop_arg_value(&value, sizeof value)};
  return interop_queue_launch(queue, kernel, &range, COUNT_OF(args), args);
}
