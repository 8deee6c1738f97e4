/* Triad as a newcomer writes it: a work-item for each element, with no group and no check of the bounds. */
#include <interop/dialect.h>

INTEROP_KERNEL void triad_1d(INTEROP_GLOBAL float *a, INTEROP_GLOBAL const float *b, INTEROP_GLOBAL const float *c,
                             float scale) {
  const size_t i = interop_global_id(0);
  a[i] = b[i] + scale * c[i];
}

INTEROP_KERNEL void triad_2d(INTEROP_GLOBAL float *a, INTEROP_GLOBAL const float *b, INTEROP_GLOBAL const float *c,
                             float scale) {
  const size_t i = interop_global_id(1) * interop_global_size(0) + interop_global_id(0);
  a[i] = b[i] + scale * c[i];
}
