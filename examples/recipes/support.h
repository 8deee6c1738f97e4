/* What the recipes need around them, to run and to check their results. */
#ifndef RECIPES_SUPPORT_H
#define RECIPES_SUPPORT_H

#include "common/example.h"

enum { EXIT_SKIPPED = 77 };

/* A queue on the device that the program's argument selects, or else `usual`. Skips the program if there is none. */
interop_queue *open_queue(int argc, char **argv, const char *usual, uint32_t flags);

interop_program *build(interop_queue *queue, interop_format format, const char *source);
interop_kernel *build_kernel(interop_queue *queue, interop_format format, const char *source, const char *name);

/* A buffer of `count` floats: first, first + 1 and so on. */
interop_buffer *make_ramp(interop_queue *queue, size_t count, float first);

/* Ends the process unless the buffer's floats are first, first + step and so on. */
void expect_ramp(const char *what, interop_buffer *buffer, float first, float step);

#endif
