/* The kernels of portable.h, as one would write them for OpenCL alone: with its arithmetic on whole vectors. */

kernel void triad(global float4 *restrict a, global const float4 *restrict b, global const float4 *restrict c,
                  float scale) {
  const size_t i = get_global_id(0);
  a[i] = b[i] + scale * c[i];
}

static void add_atomically(volatile global float *target, float value) {
  uint seen = as_uint(*target), expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg((volatile global uint *)target, expected, as_uint(as_float(expected) + value));
  } while (seen != expected);
}

kernel void dot_product(global float *restrict result, global const float4 *restrict a,
                        global const float4 *restrict b) {
  local float partial[LARGEST_GROUP];
  const uint mine = get_local_id(0), group = get_local_size(0);
  const uint first = (uint)get_group_id(0) * group * DOT_VECTORS + mine;
  float4 sums = 0;
#pragma unroll
  for (uint k = 0; k < DOT_VECTORS; k++) sums += a[first + k * group] * b[first + k * group];
  float sum = sums.x + sums.y + sums.z + sums.w;
  /* PoCL is faster without its sub-groups. */
#if (defined(cl_khr_subgroups) || defined(cl_intel_subgroups)) && !defined(POCL_DEVICE_ADDRESS_BITS)
  const uint partials = get_num_sub_groups();
  sum = sub_group_reduce_add(sum);
  if (get_sub_group_local_id() == 0) partial[get_sub_group_id()] = sum;
#else
  const uint partials = group;
  partial[mine] = sum;
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  if (mine == 0) {
    sum = 0;
    for (uint k = 0; k < partials; k++) sum += partial[k];
    add_atomically(result, sum);
  }
}

kernel void stencil(global float4 *restrict to, global const float4 *restrict from, uint columns, uint rows) {
  const size_t x = get_global_id(0), y = get_global_id(1), i = y * columns + x;
  global const float4 *row = from + y * columns;
  const float4 c = row[x], up = (y > 0 ? row - columns : row)[x], down = (y + 1 < rows ? row + columns : row)[x];
  const float4 left = (float4)(x > 0 ? row[x - 1].w : c.x, c.xyz);
  const float4 right = (float4)(c.yzw, x + 1 < columns ? row[x + 1].x : c.w);
  to[i] = 0.5f * c + 0.125f * (left + right + up + down);
}

kernel void nbody(global float4 *restrict velocities, global const float4 *restrict bodies, uint count, float step) {
  local float4 tile[NBODY_TILE];
  const uint i = get_global_id(0), mine = get_local_id(0), group = get_local_size(0);
  const float4 me = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (uint start = 0; start < count; start += NBODY_TILE) {
    for (uint k = mine; k < NBODY_TILE; k += group) tile[k] = bodies[start + k];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 16
    for (uint k = 0; k < NBODY_TILE; k++) {
      /* Read as floats, so that a CPU's compiler can make vectors of several bodies. */
      local const float *other = (local const float *)&tile[k];
      const float dx = other[0] - me.x, dy = other[1] - me.y, dz = other[2] - me.z;
      const float inverse = rsqrt(NBODY_SOFTENING + dx * dx + dy * dy + dz * dz);
      const float pull = other[3] * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  velocities[i] += step * (float4)(ax, ay, az, 0);
}

static void count_bytes(local uint *counts, uint word) {
#pragma unroll
  for (uint shift = 0; shift < 32; shift += 8) atomic_inc(&counts[word >> shift & 0xff]);
}

kernel void histogram(global uint *restrict bins, global const uint4 *restrict bytes) {
  local uint counts[HISTOGRAM_BINS];
  const uint mine = get_local_id(0), group = get_local_size(0);
  const uint first = (uint)get_group_id(0) * group * HISTOGRAM_VECTORS + mine;
  for (uint bin = mine; bin < HISTOGRAM_BINS; bin += group) counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
  for (uint k = 0; k < HISTOGRAM_VECTORS; k++) {
    const uint4 words = bytes[first + k * group];
    count_bytes(counts, words.x);
    count_bytes(counts, words.y);
    count_bytes(counts, words.z);
    count_bytes(counts, words.w);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = mine; bin < HISTOGRAM_BINS; bin += group) atomic_add(&bins[bin], counts[bin]);
}
