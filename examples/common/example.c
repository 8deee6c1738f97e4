#include "common/example.h"

#include <time.h>

static const unsigned char kernel_source[] = {
#include "kernels.inc"
};

interop_kernel *create_kernel(interop_queue *queue, const char *name) {
  interop_program *program;
  interop_kernel *kernel;
  CHECK(interop_program_create(interop_queue_get_context(queue), INTEROP_FORMAT_PORTABLE, kernel_source,
                               sizeof kernel_source, NULL, &program));
  CHECK(interop_kernel_create(program, name, &kernel));
  interop_program_release(program); /* the kernel keeps it alive */
  return kernel;
}

interop_range range_covering(size_t width, size_t height) {
  interop_range range = {.dimensions = 2, .global = {width, height}, .group = {128, 1}};
  CHECK(interop_range_round_up(&range));
  return range;
}

uint32_t parse_number(const char *option, const char *text, uint32_t least, uint32_t most) {
  char *end;
  const long long number = strtoll(text, &end, 10);
  if (end == text || *end != 0 || number < least || number > most)
    errx(EXIT_USAGE, "%s is '%s', not a whole number from %u to %u", option, text, least, most);
  return (uint32_t)number;
}

void *allocate(size_t size) {
  void *memory = malloc(size);
  if (memory == NULL) err(EXIT_FAILURE, "allocating %zu bytes", size);
  return memory;
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
