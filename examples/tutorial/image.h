/* The input, and the right answers. */
#ifndef TUTORIAL_IMAGE_H
#define TUTORIAL_IMAGE_H

#include "tutorial/plain.h"

void draw_image(uint8_t pixels[PIXELS]);

/* Does the work again on the host, and ends the process if the device's results differ. */
void check_results(const uint8_t pixels[PIXELS], const uint32_t bins[SHADES]);

#endif
