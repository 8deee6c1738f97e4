"""The kernels of the Python tests."""

SOURCE = """
INTEROP_KERNEL void increment(INTEROP_GLOBAL float *x) { x[interop_global_id(0)] += 1; }

INTEROP_KERNEL void twice(INTEROP_GLOBAL float *y, INTEROP_GLOBAL const float *x) {
  y[interop_global_id(0)] = 2 * x[interop_global_id(0)];
}
"""
