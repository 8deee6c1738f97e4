/* Heat diffusion on a plate with insulated edges. This file is CUDA C, OpenCL C and host C at once. */
#include <interop/dialect.h>

/* A cell moves towards its four neighbours. At an edge it is its own neighbour, so no heat leaves. */
INTEROP_FN_HOST_ACC float diffuse(INTEROP_GLOBAL const float *above, INTEROP_GLOBAL const float *row,
                                  INTEROP_GLOBAL const float *below, size_t x, size_t width) {
  const float left = row[x > 0 ? x - 1 : x], right = row[x + 1 < width ? x + 1 : x];
  return row[x] + 0.2F * (left + right + above[x] + below[x] - 4.0F * row[x]);
}

INTEROP_FN_HOST_ACC float diffuse_at(INTEROP_GLOBAL const float *cells, size_t x, size_t y, size_t width,
                                     size_t height) {
  INTEROP_GLOBAL const float *row = cells + y * width;
  return diffuse(y > 0 ? row - width : row, row, y + 1 < height ? row + width : row, x, width);
}

/* One step of the rows from `first_row`, as many as the range has. */
INTEROP_KERNEL void heat_step(INTEROP_GLOBAL const float *from, INTEROP_GLOBAL float *to, uint32_t width,
                              uint32_t height, uint32_t first_row) {
  const size_t x = interop_global_id(0), y = first_row + interop_global_id(1);
  if (x < width) to[y * width + x] = diffuse_at(from, x, y, width, height);
}

/* One step of the first and last rows of a slab of a larger plate. `halos` holds the rows above and below it. */
INTEROP_KERNEL void heat_step_borders(INTEROP_GLOBAL const float *from, INTEROP_GLOBAL float *to, uint32_t width,
                                      uint32_t height, INTEROP_GLOBAL const float *halos) {
  const size_t x = interop_global_id(0), y = interop_global_id(1) == 0 ? 0 : height - 1;
  INTEROP_GLOBAL const float *row = from + y * width;
  if (x < width)
    to[y * width + x] = diffuse(y == 0 ? halos : row - width, row, y == 0 ? row + width : halos + width, x, width);
}
