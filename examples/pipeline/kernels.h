/* Three stages of a picture. They use integers only, so every device gives the same bytes. */
#include <interop/dialect.h>

#define ONE ((int64_t)1 << 20) /* in fixed point */
#define MAX_ITERATIONS 200

/* For `value` of 1 or more, with eight bits after the point. */
INTEROP_FN_ACC int32_t log2_of(int64_t value) {
  int32_t result = 0;
  for (; value >= 2 * ONE; value /= 2) result += 256;
  for (int32_t bit = 128; bit > 0; bit /= 2) {
    value = value * value / ONE;
    if (value >= 2 * ONE) {
      value /= 2;
      result += bit;
    }
  }
  return result;
}

/* The height at a place that may be past an edge. */
INTEROP_FN_ACC int32_t height_at(INTEROP_GLOBAL const uint16_t *heights, int32_t x, int32_t y, int32_t size) {
  x = x < 0 ? 0 : x < size ? x : size - 1;
  y = y < 0 ? 0 : y < size ? y : size - 1;
  return heights[y * size + x];
}

/* A landscape from a Julia set: the longer a point takes to escape, the higher it is, from 0 to under 2048. */
INTEROP_KERNEL void render(INTEROP_GLOBAL uint16_t *heights, int32_t size) {
  const int32_t x = (int32_t)interop_global_id(0), y = (int32_t)interop_global_id(1);
  if (x >= size) return;
  int64_t real = (2 * x - size) * ONE * 3 / 2 / size, imaginary = (2 * y - size) * ONE * 3 / 2 / size, norm = 0;
  int32_t iterations = 0;
  for (; iterations < MAX_ITERATIONS && norm < 256 * ONE; iterations++) {
    const int64_t next_real = (real * real - imaginary * imaginary) / ONE - ONE * 2 / 5;
    imaginary = 2 * real * imaginary / ONE + ONE * 3 / 5;
    real = next_real;
    norm = (real * real + imaginary * imaginary) / ONE;
  }
  /* How far the last step overshot gives the fraction of an iteration. */
  const int32_t overshoot = norm < 256 * ONE ? 0 : log2_of(log2_of(norm) * ONE / 2048);
  heights[y * size + x] = (uint16_t)log2_of(((iterations + 1) * 256 - overshoot) * ONE / 256);
}

/* A 3 x 3 binomial blur. */
INTEROP_KERNEL void blur(INTEROP_GLOBAL uint16_t *smooth, int32_t size, INTEROP_GLOBAL const uint16_t *heights) {
  const int32_t x = (int32_t)interop_global_id(0), y = (int32_t)interop_global_id(1);
  if (x >= size) return;
  int32_t sum = 0;
  for (int32_t dy = -1; dy <= 1; dy++)
    for (int32_t dx = -1; dx <= 1; dx++)
      sum += (2 - dx * dx) * (2 - dy * dy) * height_at(heights, x + dx, y + dy, size);
  smooth[y * size + x] = (uint16_t)(sum / 16);
}

INTEROP_FN_ACC uint8_t to_byte(int32_t value) { return (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value); }

/* Colours by height, and lights the slopes from the top left. */
INTEROP_KERNEL void shade(INTEROP_GLOBAL uint8_t *pixels, int32_t size, INTEROP_GLOBAL const uint16_t *heights) {
  const int32_t x = (int32_t)interop_global_id(0), y = (int32_t)interop_global_id(1);
  if (x >= size) return;
  const int32_t height = height_at(heights, x, y, size);
  const int32_t light = (height_at(heights, x + 1, y + 1, size) - height_at(heights, x - 1, y - 1, size)) / 4;
  INTEROP_GLOBAL uint8_t *pixel = pixels + 3 * (y * size + x);
  pixel[0] = to_byte((height - 800) / 4 + light);
  pixel[1] = to_byte((height - 400) / 7 + light);
  pixel[2] = to_byte((height < 1000 ? height : 2000 - height) / 6 + light);
}
