"""Portable kernels with accesses that an assembler would like to start soon, and CUDA C kernels that do start them."""

PORTABLE = r"""
#include <math.h>
#define GLOBAL INTEROP_GLOBAL
#define ITEM interop_global_id(0)
typedef struct { float weights[24]; uint32_t shift; } settings;
typedef struct { GLOBAL const float *address; } reference;
INTEROP_CONSTANT float table[8] = {1, 2, 3, 5, 8, 13, 21, 34};
INTEROP_FN_ACC float twice_at(GLOBAL const float *x, size_t i) { return 2 * x[i]; }
__attribute__((noinline)) static float apart(GLOBAL const float *x, size_t i) { return x[i] * x[i + 1]; }
__attribute__((noinline)) static float apart_restricted(GLOBAL const float *restrict x) { return x[0] * x[1]; }

INTEROP_KERNEL void empty(void) {}
INTEROP_KERNEL void store(GLOBAL float *x) { x[0] = 1; }
INTEROP_KERNEL void triad(GLOBAL float *x, GLOBAL const float *y, float a) { x[ITEM] += a * y[ITEM]; }
INTEROP_KERNEL void uniform_load(GLOBAL float *x, GLOBAL const float *y) { x[ITEM] = y[0] + y[1]; }
INTEROP_KERNEL void volatile_load(GLOBAL float *x, GLOBAL const volatile float *y) { x[ITEM] = y[0]; }
INTEROP_KERNEL void restricted_update(GLOBAL float *restrict x, GLOBAL float *restrict y) { x[ITEM] += y[ITEM]++; }
INTEROP_KERNEL void restricted_read(GLOBAL float *restrict x, GLOBAL float *restrict y) { x[ITEM] = y[0]; }
INTEROP_KERNEL void restricted_const(GLOBAL float *restrict x, GLOBAL const float *restrict y) { x[ITEM] = y[0]; }
INTEROP_KERNEL void restricted_inside(GLOBAL float *x, GLOBAL const float *y) {
  GLOBAL const float *restrict from = y;
  GLOBAL float *restrict to = x;
  to[ITEM] = from[0];
}
INTEROP_KERNEL void inlined(GLOBAL float *x, GLOBAL const float *y) { x[ITEM] = twice_at(y, 0); }
INTEROP_KERNEL void subgroups(GLOBAL float *x) { x[ITEM] = interop_subgroup_sum(x[0] + interop_subgroup_lane()); }
INTEROP_KERNEL void gather(GLOBAL float *x, GLOBAL const uint32_t *index) { x[ITEM] = x[index[index[0]]]; }
INTEROP_KERNEL void by_reference(GLOBAL float *x, reference from) { x[ITEM] = from.address[0]; }
INTEROP_KERNEL void vectors(GLOBAL interop_float4 *x, GLOBAL const interop_float4 *y) { x[ITEM] = y[0]; }
INTEROP_KERNEL void halves(GLOBAL uint16_t *x) { interop_store_half(x + ITEM, interop_load_half(x) + 1); }
INTEROP_KERNEL void constants(GLOBAL float *x, uint32_t i) { x[ITEM] = table[i] * table[ITEM % 8] + table[2]; }
INTEROP_KERNEL void large_value(GLOBAL float *x, settings given) { x[ITEM] *= given.weights[ITEM % 24]; }
INTEROP_KERNEL void changed_value(GLOBAL float *x, settings given) {
  given.weights[ITEM % 24] = x[0];
  x[ITEM] = given.weights[given.shift];
}
INTEROP_KERNEL void private_array(GLOBAL float *x, uint32_t i) {
  float own[64] = {1, 2, 3};
  own[ITEM % 64] = x[0];
  x[ITEM] = own[i];
}
INTEROP_KERNEL void returns_early(GLOBAL float *x, uint32_t count) {
  if (ITEM >= count) return;
  x[ITEM] = x[count];
}
INTEROP_KERNEL void unrolled(GLOBAL float *x, GLOBAL const float *y, uint32_t count) {
  float total = y[0];
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t j = 0; j < 32; j++) total += y[j] * y[32 * i + j];
  x[ITEM] = total;
}
INTEROP_KERNEL void switches(GLOBAL float *x, uint32_t choice) {
  switch (choice) {
  case 0: x[0] = x[1]; break;
  case 1: x[2] += x[3]; break;
  case 2: x[4] -= x[5]; break;
  case 3: x[6] *= x[7]; break;
  case 4: x[8] /= x[9]; break;
  case 5: return;
  default: x[ITEM] = 0;
  }
}
INTEROP_KERNEL void atomics(GLOBAL uint32_t *x, GLOBAL float *y, GLOBAL uint64_t *z) {
  interop_atomic_add(x, 1u);
  interop_atomic_max(y, 2.0f);
  z[1] = interop_atomic_compare_exchange(z, 3, 4);
}
INTEROP_KERNEL void fenced(GLOBAL uint32_t *x) {
  interop_fence();
  x[1] = interop_atomic_exchange(x, 1u);
}
INTEROP_KERNEL void local_tile(GLOBAL float *x) {
  INTEROP_LOCAL float tile[256];
  tile[interop_local_id(0)] = 0;
  interop_barrier();
  tile[interop_local_id(0) / 2] += x[ITEM];
  interop_barrier();
  x[ITEM] = tile[255 - interop_local_id(0)];
}
INTEROP_KERNEL void local_argument(GLOBAL float *x, INTEROP_LOCAL_ARG(float) tile) {
  tile[interop_local_id(0)] = x[ITEM];
  interop_barrier();
  x[ITEM] = tile[0];
}
INTEROP_KERNEL void not_inlined(GLOBAL float *x, GLOBAL const float *y) { x[ITEM] = apart(y, 0); }
INTEROP_KERNEL void restricted_apart(GLOBAL float *restrict x, GLOBAL const float *restrict y) {
  x[ITEM] = apart_restricted(y);
}
INTEROP_KERNEL void divides(GLOBAL double *x, double a, uint64_t b) { x[ITEM % b] = x[0] / a + sqrtf((float)a); }
INTEROP_KERNEL void sine(GLOBAL float *x, float angle) { x[ITEM] = sinf(angle) * expf(x[0]); }
INTEROP_KERNEL void three_dimensions(GLOBAL float *x) {
  x[(interop_global_id(2) * interop_global_size(1) + interop_global_id(1)) * interop_global_size(0) + ITEM] += x[0];
}
"""

# With no load through the read-only cache in it, the library lists a kernel that calls a function too.
PORTABLE_WITH_CALLS = r"""
__attribute__((noinline)) static float apart(INTEROP_GLOBAL const float *x, size_t i) { return x[i] * x[i + 1]; }
INTEROP_KERNEL void not_inlined(INTEROP_GLOBAL float *x, INTEROP_GLOBAL const float *y) {
  x[interop_global_id(0)] = apart(y, 0) + apart(x, 2);
}
"""

PLANTED = r"""
#define KERNEL extern "C" __global__ void
#define WAIT asm volatile("griddepcontrol.wait;" ::: "memory")
__constant__ float table[8];
__device__ __noinline__ float load(volatile float *x) { return x[1]; }

KERNEL waits_first(float *x) { WAIT; x[0] = x[1]; }
KERNEL waits_on_each_path(float *x, int i) { if (i) { WAIT; atomicAdd(x, 1); } else { WAIT; x[0] = x[1]; } }
KERNEL loads_first(volatile float *x) { const float early = x[1]; WAIT; x[0] = early; }
KERNEL stores_first(float *x) { x[1] = 1; WAIT; x[0] = 2; }
KERNEL adds_first(float *x) { atomicAdd(x, 1); WAIT; x[1] = 2; }
KERNEL looks_up_first(float *x, int i) { if (table[i] > 0) __trap(); WAIT; x[0] = 1; }
KERNEL calls_first(float *x) { const float early = load(x); WAIT; x[0] = early; }
KERNEL may_skip(float *x, int waits) { if (waits) WAIT; x[0] = x[1]; }
KERNEL waits_in_a_loop(volatile float *x, int count) {
  for (int i = 0; i < count; i++) { WAIT; x[i] = 1; }
  x[0] = x[count];
}
KERNEL may_leave(float *x, int count) { if (threadIdx.x >= count) return; WAIT; x[0] = x[1]; }
KERNEL never_waits(float *x) {}
"""
