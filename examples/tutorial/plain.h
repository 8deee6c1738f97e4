/* The program that the tutorial starts from, which knows nothing of libinterop. It brightens a grey image, and counts
 * the pixels of each shade. opencl/plain.c and cuda/plain.c are its two forms. */
#ifndef TUTORIAL_PLAIN_H
#define TUTORIAL_PLAIN_H

#include <stdint.h>

enum { PIXELS = 1024 * 1024, SHADES = 256 };

struct plain;

/* Makes a context, a queue, two kernels and two buffers on the first device, and uploads the image. */
struct plain *plain_open(void);

/* Each of these enqueues one command. */
void plain_brighten(const struct plain *plain);
void plain_clear(const struct plain *plain);
void plain_count(const struct plain *plain);

/* Downloads the results, ends the process if they are wrong, and destroys every handle. */
void plain_check_and_close(struct plain *plain);

#endif
