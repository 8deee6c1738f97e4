#include "tutorial/image.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

/* Rings, with a period that doesn't divide the image, so that its halves differ. */
static uint8_t original(size_t index) {
  const size_t x = index % 1024, y = index / 1024;
  return (uint8_t)((x * x + y * y) / 1024 % 251);
}

void draw_image(uint8_t pixels[PIXELS]) {
  for (size_t i = 0; i < PIXELS; i++) pixels[i] = original(i);
}

void check_results(const uint8_t pixels[PIXELS], const uint32_t bins[SHADES]) {
  uint32_t counts[SHADES] = {0};
  for (size_t i = 0; i < PIXELS; i++) {
    const int expected = original(i) * (510 - original(i)) / 255;
    if (pixels[i] != expected) errx(EXIT_FAILURE, "pixel %zu is %d, not %d", i, pixels[i], expected);
    counts[expected]++;
  }
  for (int shade = 0; shade < SHADES; shade++)
    if (bins[shade] != counts[shade]) errx(EXIT_FAILURE, "bin %d is %u, not %u", shade, bins[shade], counts[shade]);
  printf("All %d pixels and %d bins match the host.\n", PIXELS, SHADES);
}
