/* Hand-written CUDA on the library's own function, memory and stream, so that only the submission differs. */
#ifndef BENCH_RAW_CUDA_H
#define BENCH_RAW_CUDA_H

#include "raw.h"
#include "workload.h"

#include <interop/cuda.h>

/* clang-format off */
#define RAW_CUDA_FUNCTIONS(X) \
  X(cuCtxSetCurrent) X(cuCtxGetCurrent) X(cuLaunchKernelEx) X(cuDeviceGetAttribute) X(cuMemGetInfo) \
  X(cuStreamGetCtx) X(cuStreamIsCapturing) X(cuPointerGetAttributes) \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) \
  X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamWaitEvent) \
  X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuGraphCreate) X(cuGraphAddKernelNode) \
  X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuGraphExecDestroy) X(cuGraphDestroy) \
  X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemHostRegister) X(cuMemHostUnregister) \
  X(cuMemPoolCreate) X(cuMemPoolSetAttribute) X(cuMemPoolDestroy) X(cuMemAllocFromPoolAsync) X(cuMemFreeAsync) \
  X(cuMemsetD32Async) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) \
  X(cuMemcpyHtoD) X(cuMemcpyDtoH) \
  X(cuMemCreate) X(cuMemRelease) X(cuMemAddressReserve) X(cuMemAddressFree) X(cuMemMap) X(cuMemUnmap) \
  X(cuMemSetAccess) X(cuMemExportToShareableHandle)
/* clang-format on */

extern struct raw_cuda { RAW_CUDA_FUNCTIONS(RAW_MEMBER) } raw_cuda;

#define CUDA_CALL(name, ...) raw_check(#name, (int)raw_cuda.name(__VA_ARGS__))

void raw_cuda_load(void);

/* The driver's shortest path: cuLaunchKernelEx, with the arguments in one block. `size` ends with the last of them. */
static inline void raw_cuda_launch(const CUlaunchConfig *config, CUfunction function, void *block, size_t size) {
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, block, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  CUDA_CALL(cuLaunchKernelEx, config, function, NULL, extra);
}

static inline CUlaunchConfig raw_cuda_config(size_t blocks, size_t block_size, CUstream stream) {
  return (CUlaunchConfig){(unsigned)blocks, 1, 1, (unsigned)block_size, 1, 1, .hStream = stream};
}

struct cuda_workload {
  struct workload work;
  CUmemLocation location;
  CUcontext context;
  CUstream stream;
  CUfunction function;
  CUdeviceptr addresses[WORKLOAD_BUFFERS]; /* also the block of arguments */
};

/* Leaves the device's primary context current, as a CUDA program has it. The kernel is in CUDA C, which the library
 * never starts early, so no gain on the device hides a cost on the host. */
void cuda_workload_open(struct cuda_workload *cuda, interop_device *device);
/* The same, but the stream is taken only in a callback, so the library needn't ask whether it is being captured. */
void cuda_workload_open_unseen(struct cuda_workload *cuda, interop_device *device);
/* Like cuda_workload_open(), with the portable kernel. */
void cuda_workload_open_portable(struct cuda_workload *cuda, interop_device *device);

CUdeviceptr cuda_address_of(interop_buffer *buffer, interop_queue *queue);

/* A native command's callback, or its first step. `closure` is a cuda_workload, which gets the stream and addresses. */
static inline int cuda_workload_take_handles(interop_queue *queue, void *closure) {
  struct cuda_workload *cuda = closure;
  CHECK(interop_cuda_queue_get_native(queue, &cuda->stream));
  for (size_t i = 0; i < WORKLOAD_BUFFERS; i++) {
    uint32_t *words;
    CHECK(interop_cuda_buffer_get_native(cuda->work.buffers[i], queue, cuda->work.args[i].access, &words));
    cuda->addresses[i] = (CUdeviceptr)words;
  }
  return 0;
}

static inline void cuda_workload_launch(struct cuda_workload *cuda, CUstream stream) {
  const CUlaunchConfig config = raw_cuda_config(1, WORKLOAD_ITEMS, stream);
  raw_cuda_launch(&config, cuda->function, cuda->addresses, sizeof cuda->addresses);
  cuda->work.launches++;
}

/* Launches through the driver, then waits. `state` starts with a cuda_workload. */
round_function cuda_workload_round;

#endif
