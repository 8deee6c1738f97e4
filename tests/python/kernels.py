"""The kernels of the tests."""

import libinterop as li

SOURCE = """
#define I interop_global_id(0)
typedef struct { float scale; int32_t shift; } affine;

INTEROP_KERNEL void increment(INTEROP_GLOBAL float *x) { x[I] += 1; }
INTEROP_KERNEL void saxpy(float a, INTEROP_GLOBAL const float *x, INTEROP_GLOBAL float *y) { y[I] += a * x[I]; }
INTEROP_KERNEL void twice(INTEROP_GLOBAL float *y, INTEROP_GLOBAL const float *x) { y[I] = 2 * x[I]; }
INTEROP_KERNEL void step_through(INTEROP_GLOBAL float *x, int32_t stride) { x[I * stride] += 1; }
INTEROP_KERNEL void transform(INTEROP_GLOBAL float *x, affine map) { x[I] = x[I] * map.scale + map.shift; }
INTEROP_KERNEL void second_lane(INTEROP_GLOBAL float *x, interop_float2 lanes) { x[I] = lanes.y; }
INTEROP_KERNEL void is_null(INTEROP_GLOBAL int32_t *out, INTEROP_GLOBAL const float *x) { *out = !x; }
INTEROP_KERNEL void widen(INTEROP_GLOBAL float *y, INTEROP_GLOBAL const uint16_t *x) {
  y[I] = interop_load_half(x + I);
}

INTEROP_KERNEL void write_then_read(INTEROP_GLOBAL float *a, int32_t at, INTEROP_GLOBAL float *b,
                                    INTEROP_GLOBAL float *seen) {
  a[at] = 42;
  *seen = b[0];
}

INTEROP_KERNEL void coordinates(INTEROP_GLOBAL int32_t *out) {
  const size_t x = I, y = interop_global_id(1), z = interop_global_id(2);
  out[(z * interop_global_size(1) + y) * interop_global_size(0) + x] = (int32_t)(100 * z + 10 * y + x);
}

INTEROP_KERNEL void scalars(INTEROP_GLOBAL int64_t *out, int8_t a, uint16_t b, int32_t c, uint64_t d, float e) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = (int64_t)d, out[4] = (int64_t)(4 * e);
}

INTEROP_KERNEL void reverse_groups(INTEROP_GLOBAL float *x, INTEROP_LOCAL_ARG(float) tile) {
  tile[interop_local_id(0)] = x[I];
  interop_barrier();
  x[I] = tile[interop_group_size(0) - 1 - interop_local_id(0)];
}
"""


class Kernels:
    def __init__(self, where):
        self.program = li.Program(where, SOURCE)

    def __getattr__(self, name):
        setattr(self, name, kernel := self.program.kernel(name))
        return kernel
