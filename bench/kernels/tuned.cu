/* The kernels of portable.h, as one would write them for CUDA alone. */

#ifdef HOST_KERNELS_MATH /* the test double's compiler, which has no vector types */
struct float4 {
  float x, y, z, w;
};
struct uint4 {
  unsigned x, y, z, w;
};
#define make_float4(...) (float4{__VA_ARGS__})
#endif

extern "C" __global__ void triad(float4 *__restrict__ a, const float4 *__restrict__ b, const float4 *__restrict__ c,
                                 float scale) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 p = b[i], q = c[i];
  a[i] = make_float4(p.x + scale * q.x, p.y + scale * q.y, p.z + scale * q.z, p.w + scale * q.w);
}

static __device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(0xffffffff, value, distance);
  return value;
}

extern "C" __global__ void dot_product(float *__restrict__ result, const float4 *__restrict__ a,
                                       const float4 *__restrict__ b) {
  __shared__ float partial[LARGEST_GROUP / 32];
  const unsigned first = blockIdx.x * blockDim.x * DOT_VECTORS + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (unsigned k = 0; k < DOT_VECTORS; k++) {
    const float4 p = a[first + k * blockDim.x], q = b[first + k * blockDim.x];
    sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = warp_sum(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
    if (threadIdx.x == 0) atomicAdd(result, sum);
  }
}

static __device__ __forceinline__ float relax(float centre, float left, float right, float up, float down) {
  return 0.5f * centre + 0.125f * (left + right + up + down);
}

extern "C" __global__ void stencil(float4 *__restrict__ to, const float4 *__restrict__ from, unsigned columns,
                                   unsigned rows) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned i = y * columns + x;
  const float4 c = from[i], up = from[y > 0 ? i - columns : i], down = from[y + 1 < rows ? i + columns : i];
  const float left = x > 0 ? from[i - 1].w : c.x, right = x + 1 < columns ? from[i + 1].x : c.w;
  to[i] = make_float4(relax(c.x, left, c.y, up.x, down.x), relax(c.y, c.x, c.z, up.y, down.y),
                      relax(c.z, c.y, c.w, up.z, down.z), relax(c.w, c.z, right, up.w, down.w));
}

extern "C" __global__ void nbody(float4 *__restrict__ velocities, const float4 *__restrict__ bodies, unsigned count,
                                 float step) {
  __shared__ float4 tile[NBODY_TILE];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 me = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (unsigned start = 0; start < count; start += NBODY_TILE) {
    for (unsigned k = threadIdx.x; k < NBODY_TILE; k += blockDim.x) tile[k] = bodies[start + k];
    __syncthreads();
#pragma unroll 16
    for (unsigned k = 0; k < NBODY_TILE; k++) {
      const float4 other = tile[k];
      const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
      const float inverse = rsqrtf(NBODY_SOFTENING + dx * dx + dy * dy + dz * dz);
      const float pull = other.w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    __syncthreads();
  }
  const float4 v = velocities[i];
  velocities[i] = make_float4(v.x + step * ax, v.y + step * ay, v.z + step * az, v.w);
}

static __device__ __forceinline__ void count_bytes(unsigned *counts, unsigned word) {
#pragma unroll
  for (unsigned shift = 0; shift < 32; shift += 8) atomicAdd(&counts[word >> shift & 0xff], 1u);
}

extern "C" __global__ void histogram(unsigned *__restrict__ bins, const uint4 *__restrict__ bytes) {
  __shared__ unsigned counts[HISTOGRAM_BINS];
  const unsigned first = blockIdx.x * blockDim.x * HISTOGRAM_VECTORS + threadIdx.x;
  for (unsigned bin = threadIdx.x; bin < HISTOGRAM_BINS; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
#pragma unroll 4
  for (unsigned k = 0; k < HISTOGRAM_VECTORS; k++) {
    const uint4 words = bytes[first + k * blockDim.x];
    count_bytes(counts, words.x);
    count_bytes(counts, words.y);
    count_bytes(counts, words.z);
    count_bytes(counts, words.w);
  }
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < HISTOGRAM_BINS; bin += blockDim.x) atomicAdd(&bins[bin], counts[bin]);
}
