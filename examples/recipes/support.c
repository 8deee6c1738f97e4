#include "recipes/support.h"

#include <stdio.h>
#include <string.h>

interop_queue *open_queue(int argc, char **argv, const char *usual, uint32_t flags) {
  if (argc > 2) errx(EXIT_USAGE, "Usage: %s [SELECTOR]", argv[0]);
  interop_device *device;
  interop_queue *queue;
  const interop_status status = interop_device_select(argc > 1 ? argv[1] : usual, &device);
  if (status == INTEROP_ERROR_UNAVAILABLE) errx(EXIT_SKIPPED, "skipped: %s", interop_last_error()->message);
  CHECK(status);
  CHECK(interop_queue_create(NULL, device, flags, &queue));
  return queue;
}

interop_program *build(interop_queue *queue, interop_format format, const char *source) {
  interop_program *program;
  CHECK(interop_program_create(interop_queue_get_context(queue), format, source, strlen(source), NULL, &program));
  return program;
}

interop_kernel *build_kernel(interop_queue *queue, interop_format format, const char *source, const char *name) {
  interop_program *program = build(queue, format, source);
  interop_kernel *kernel;
  CHECK(interop_kernel_create(program, name, &kernel));
  interop_program_release(program);
  return kernel;
}

interop_buffer *make_ramp(interop_queue *queue, size_t count, float first) {
  interop_buffer *buffer;
  void *data;
  CHECK(interop_buffer_create(queue, count, sizeof(float), 0, &buffer));
  CHECK(interop_buffer_map(buffer, INTEROP_WRITE | INTEROP_DISCARD, &data));
  for (size_t i = 0; i < count; i++) ((float *)data)[i] = first + (float)i;
  CHECK(interop_buffer_unmap(buffer, data));
  return buffer;
}

void expect_ramp(const char *what, interop_buffer *buffer, float first, float step) {
  void *data;
  CHECK(interop_buffer_map(buffer, INTEROP_READ, &data));
  for (size_t i = 0; i < interop_buffer_get_size(buffer) / sizeof(float); i++) {
    const float value = ((const float *)data)[i], expected = first + step * (float)i;
    if (value != expected) errx(EXIT_FAILURE, "%s: element %zu is %.9g, not %.9g", what, i, value, expected);
  }
  CHECK(interop_buffer_unmap(buffer, data));
  printf("%s: right\n", what);
}
