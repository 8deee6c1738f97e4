/* The very edges of the limits that the manual lists. */
#include "conformance.h"

SUITE(numeric_limits);

TEST(numeric_limits, have_the_values_of_the_manual) {
  CHECK(INTEROP_MAX_ARGS == 256 && INTEROP_MAX_ARG_BYTES == 4096 && INTEROP_MAX_PATTERN_SIZE == 128);
  CHECK(INTEROP_MAX_NAME_LENGTH == 127 && INTEROP_MAX_CLOSURE_SIZE == 16 << 20 && INTEROP_MAX_PROGRAM_SIZE == 1 << 30);
}

TEST(numeric_limits, of_a_pattern_and_of_a_buffers_bytes) {
  static const char pattern[INTEROP_MAX_PATTERN_SIZE + 1];
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = new_buffer(queue, sizeof pattern, 0);
  INVALID("pattern_size", interop_queue_fill(queue, x, pattern, sizeof pattern));
  interop_buffer *huge = NULL;
  INVALID("overflow", interop_buffer_create(queue, (size_t)PTRDIFF_MAX + 1, 1, 0, &huge));
  REFUSED(OUT_OF_MEMORY, "bytes", interop_buffer_create(queue, PTRDIFF_MAX, 1, 0, &huge));
  const interop_device_info *info = interop_device_get_info(test_device());
  if (info->backend != INTEROP_BACKEND_OPENCL || info->kind == INTEROP_DEVICE_CPU)
    REFUSED(OUT_OF_MEMORY, "bytes", interop_buffer_create(queue, info->max_buffer_size + 1, 1, 0, &huge));
  CHECK(!huge);
}

/* A recording checks a launch, and needn't run it. */
static interop_status check_launch(interop_queue *queue, interop_buffer *x, interop_range range) {
  const uint32_t value = 1;
  const interop_arg args[] = {interop_arg_buffer(x, INTEROP_READ_WRITE), interop_arg_value(&value, sizeof value)};
  return interop_queue_launch(queue, kernel_for(queue, "add"), &range, COUNT_OF(args), args);
}

TEST(numeric_limits, of_a_launchs_work_items_and_of_groups_on_cuda) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_ERROR(INVALID_ARGUMENT, "overflow",
               check_launch(queue, x, (interop_range){1, {(size_t)PTRDIFF_MAX + 1}, {1}}));
  ASSERT_ERROR(INVALID_ARGUMENT, "overflow",
               check_launch(queue, x, (interop_range){2, {(size_t)1 << 32, (size_t)1 << 31}, {1, 1}}));
  if (test_backend() == INTEROP_BACKEND_OPENCL)
    ASSERT_OK(check_launch(queue, x, (interop_range){1, {PTRDIFF_MAX}, {1}}));

  static const size_t most_groups[] = {INT32_MAX, 65535, 65535};
  for (uint32_t i = 0; test_backend() == INTEROP_BACKEND_CUDA && i < 3; i++) {
    interop_range range = {i + 1, {1, 1, 1}, {1, 1, 1}};
    range.global[i] = most_groups[i];
    ASSERT_OK(check_launch(queue, x, range));
    range.global[i]++;
    ASSERT_ERROR(INVALID_ARGUMENT, "groups", check_launch(queue, x, range));
  }
}

TEST(numeric_limits, of_value_arguments_is_for_all_of_them_together) {
  static const char bytes[INTEROP_MAX_ARG_BYTES];
  OWNED(queue) queue = test_queue();
  static const char source[] = "INTEROP_KERNEL void two(uint32_t first, uint32_t second) {}";
  OWNED(program) program = build_text(test_context(), INTEROP_FORMAT_PORTABLE, source, NULL);
  OWNED(kernel) two = kernel_of(program, "two");
  const interop_range range = {.dimensions = 1, .global = {1}};
  interop_arg args[] = {interop_arg_value(bytes, 4), interop_arg_value(bytes, sizeof bytes - 3)};
  INVALID("past the limit", interop_queue_launch(queue, two, &range, 2, args));
  args[1].size--;
  INVALID("of kernel", interop_queue_launch(queue, two, &range, 2, args));
}
