/* Slow to build, because of its header. A quick run defines WITHOUT_CUB, and so needs no toolkit. */
#ifndef WITHOUT_CUB
#include <cub/block/block_reduce.cuh>
#endif

/* For one block of THREADS threads. */
extern "C" __global__ void sum_indices(unsigned *sum) {
#ifdef WITHOUT_CUB
  atomicAdd(sum, threadIdx.x);
#else
  using Reduce = cub::BlockReduce<unsigned, THREADS>;
  __shared__ Reduce::TempStorage scratch;
  const unsigned total = Reduce(scratch).Sum(threadIdx.x);
  if (threadIdx.x == 0) *sum = total;
#endif
}
