#include <interop/dialect.h>

/* Rings that widen from frame to frame, as bytes of red, green, blue and alpha. No pixel is the same in two frames. */
INTEROP_FN_HOST_ACC uint32_t colour_at(uint32_t x, uint32_t y, uint32_t frame) {
  const uint32_t red = (x * x + y * y) / 1024 - 16 * frame, green = (x ^ y) / 4, blue = y / 4 + 37 * frame;
  return (red & 255) | (green & 255) << 8 | (blue & 255) << 16 | 0xFF000000;
}

/* The first pixel comes `delay` steps late, so whoever fails to wait for the kernel sees an old one there. */
INTEROP_KERNEL void draw(INTEROP_GLOBAL uint32_t *pixels, uint32_t frame, uint32_t delay) {
  const uint32_t x = (uint32_t)interop_global_id(0), y = (uint32_t)interop_global_id(1);
  uint32_t noise = 1;
  if (x == 0 && y == 0)
    for (uint32_t step = 0; step < delay; step++) noise = (noise ^ (noise >> 7)) * 31;
  /* It is never 0, but the compiler can't tell, and so keeps the loop. */
  if (noise != 0) pixels[y * interop_global_size(0) + x] = colour_at(x, y, frame);
}
