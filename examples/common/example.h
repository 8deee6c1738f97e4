/* What every example needs. They all end at the first error, with its message. */
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include <err.h>
#include <interop/interop.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) ((call) == INTEROP_OK ? (void)0 : exit_with_error())

/* It runs no exit handlers, because a driver may still be compiling a kernel, and PoCL can crash if they run then. */
__attribute__((noreturn)) static inline void exit_with_error(void) {
  (void)fflush(stdout);
  warnx("%s", interop_last_error()->message);
  _Exit(EXIT_FAILURE);
}

enum { EXIT_USAGE = 2 };

/* Compiles the example's kernels.h for the queue's device, and looks a kernel up. */
interop_kernel *create_kernel(interop_queue *queue, const char *name);

/* The work-items of a 2-D kernel that checks its own bounds. */
interop_range range_covering(size_t width, size_t height);

/* Reads an option's value, a whole number from `least` to `most`. */
uint32_t parse_number(const char *option, const char *text, uint32_t least, uint32_t most);

void *allocate(size_t size);
double seconds_now(void);

#endif
