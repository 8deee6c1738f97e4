/* The five kernels in the portable dialect. tuned.cu and tuned.cl have the same algorithms, and the same parameters. */
#include <interop/dialect.h>

INTEROP_KERNEL void triad(INTEROP_GLOBAL interop_float4 *INTEROP_RESTRICT a,
                          INTEROP_GLOBAL const interop_float4 *INTEROP_RESTRICT b,
                          INTEROP_GLOBAL const interop_float4 *INTEROP_RESTRICT c, float scale) {
  const size_t i = interop_global_id(0);
  const interop_float4 p = b[i], q = c[i];
  a[i] = interop_make_float4(p.x + scale * q.x, p.y + scale * q.y, p.z + scale * q.z, p.w + scale * q.w);
}

INTEROP_KERNEL void dot_product(INTEROP_GLOBAL float *INTEROP_RESTRICT result,
                                INTEROP_GLOBAL const interop_float4 *INTEROP_RESTRICT a,
                                INTEROP_GLOBAL const interop_float4 *INTEROP_RESTRICT b) {
  INTEROP_LOCAL float partial[LARGEST_GROUP]; /* a sub-group may be one work-item */
  const uint32_t mine = interop_local_id(0), group = interop_group_size(0);
  const uint32_t first = (uint32_t)interop_group_id(0) * group * DOT_VECTORS + mine;
  interop_float4 sums = {0, 0, 0, 0};
#pragma unroll
  for (uint32_t k = 0; k < DOT_VECTORS; k++) {
    const interop_float4 p = a[first + k * group], q = b[first + k * group];
    sums.x += p.x * q.x;
    sums.y += p.y * q.y;
    sums.z += p.z * q.z;
    sums.w += p.w * q.w;
  }
  float sum = interop_subgroup_sum(sums.x + sums.y + sums.z + sums.w);
  if (interop_subgroup_lane() == 0) partial[interop_subgroup_id()] = sum;
  interop_barrier();
  if (mine == 0) {
    sum = 0;
    for (uint32_t k = 0; k < interop_subgroup_count(); k++) sum += partial[k];
    interop_atomic_add_float(result, sum);
  }
}

INTEROP_FN_ACC float relax(float centre, float left, float right, float up, float down) {
  return 0.5f * centre + 0.125f * (left + right + up + down);
}

/* `columns` counts vectors. A cell on the edge is its own neighbour. */
INTEROP_KERNEL void stencil(INTEROP_GLOBAL interop_float4 *INTEROP_RESTRICT to,
                            INTEROP_GLOBAL const interop_float4 *INTEROP_RESTRICT from, uint32_t columns,
                            uint32_t rows) {
  /* With size_t and whole rows, a CPU's compiler sees that neighbours read neighbouring cells, and needs no gathers. */
  const size_t x = interop_global_id(0), y = interop_global_id(1), i = y * columns + x;
  INTEROP_GLOBAL const interop_float4 *row = from + y * columns;
  const interop_float4 c = row[x], up = (y > 0 ? row - columns : row)[x],
                       down = (y + 1 < rows ? row + columns : row)[x];
  const float left = x > 0 ? row[x - 1].w : c.x, right = x + 1 < columns ? row[x + 1].x : c.w;
  to[i] = interop_make_float4(relax(c.x, left, c.y, up.x, down.x), relax(c.y, c.x, c.z, up.y, down.y),
                              relax(c.z, c.y, c.w, up.z, down.z), relax(c.w, c.z, right, up.w, down.w));
}

/* Adds a step's gravity to the velocities. A body is its position, and its mass in w. */
INTEROP_KERNEL void nbody(INTEROP_GLOBAL interop_float4 *INTEROP_RESTRICT velocities,
                          INTEROP_GLOBAL const interop_float4 *INTEROP_RESTRICT bodies, uint32_t count, float step) {
  INTEROP_LOCAL interop_float4 tile[NBODY_TILE];
  const uint32_t i = interop_global_id(0), mine = interop_local_id(0), group = interop_group_size(0);
  const interop_float4 me = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (uint32_t start = 0; start < count; start += NBODY_TILE) {
    for (uint32_t k = mine; k < NBODY_TILE; k += group) tile[k] = bodies[start + k];
    interop_barrier();
#pragma unroll 16
    for (uint32_t k = 0; k < NBODY_TILE; k++) {
      const interop_float4 other = tile[k];
      const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
      const float inverse = interop_rsqrtf(NBODY_SOFTENING + dx * dx + dy * dy + dz * dz);
      const float pull = other.w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    interop_barrier();
  }
  const interop_float4 v = velocities[i];
  velocities[i] = interop_make_float4(v.x + step * ax, v.y + step * ay, v.z + step * az, v.w);
}

INTEROP_FN_ACC void count_bytes(INTEROP_LOCAL_POINTER uint32_t *counts, uint32_t word) {
#pragma unroll
  for (uint32_t shift = 0; shift < 32; shift += 8) interop_atomic_add(&counts[word >> shift & 0xff], 1u);
}

INTEROP_KERNEL void histogram(INTEROP_GLOBAL uint32_t *INTEROP_RESTRICT bins,
                              INTEROP_GLOBAL const interop_uint4 *INTEROP_RESTRICT bytes) {
  INTEROP_LOCAL uint32_t counts[HISTOGRAM_BINS];
  const uint32_t mine = interop_local_id(0), group = interop_group_size(0);
  const uint32_t first = (uint32_t)interop_group_id(0) * group * HISTOGRAM_VECTORS + mine;
  for (uint32_t bin = mine; bin < HISTOGRAM_BINS; bin += group) counts[bin] = 0;
  interop_barrier();
#pragma unroll 4
  for (uint32_t k = 0; k < HISTOGRAM_VECTORS; k++) {
    const interop_uint4 words = bytes[first + k * group];
    count_bytes(counts, words.x);
    count_bytes(counts, words.y);
    count_bytes(counts, words.z);
    count_bytes(counts, words.w);
  }
  interop_barrier();
  for (uint32_t bin = mine; bin < HISTOGRAM_BINS; bin += group) interop_atomic_add(&bins[bin], counts[bin]);
}
