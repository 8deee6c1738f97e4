extern "C" __global__ void add(unsigned *x, unsigned value) { x[blockIdx.x * blockDim.x + threadIdx.x] += value; }
