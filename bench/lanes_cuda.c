/* The lanes' hand-written side on CUDA. */
#include "lanes.h"
#include "raw_cuda.h"

static struct raw_lane open_lane(interop_queue *queue, interop_kernel *kernel) {
  CUcontext context;
  CUstream stream;
  CUfunction function;
  CUevent marker;
  size_t total;
  raw_cuda_load();
  CHECK(interop_cuda_context_get_native(interop_queue_get_context(queue), 1, &context, &total));
  CHECK(interop_cuda_queue_get_native(queue, &stream));
  CHECK(interop_cuda_kernel_get_native(kernel, interop_queue_get_device(queue), &function));
  CUDA_CALL(cuCtxSetCurrent, context);
  CUDA_CALL(cuEventCreate, &marker, CU_EVENT_DISABLE_TIMING);
  return (struct raw_lane){stream, function, marker};
}

static void close_lane(const struct raw_lane *lane) { CUDA_CALL(cuEventDestroy, lane->marker); }

static void *memory_of(interop_buffer *buffer, interop_queue *queue) { return (void *)cuda_address_of(buffer, queue); }

static void upload(const struct raw_lane *lane, void *memory, size_t offset, size_t size, const void *from) {
  CUDA_CALL(cuMemcpyHtoDAsync, (CUdeviceptr)memory + offset, from, size, lane->queue);
}

static void download(const struct raw_lane *lane, void *memory, size_t offset, size_t size, void *to) {
  CUDA_CALL(cuMemcpyDtoHAsync, to, (CUdeviceptr)memory + offset, size, lane->queue);
}

static void increment(const struct raw_lane *lane, void *memory, size_t offset, size_t size) {
  CUdeviceptr words = (CUdeviceptr)memory + offset;
  const CUlaunchConfig config =
      raw_cuda_config(size / sizeof(uint32_t) / CHUNK_GROUP_SIZE, CHUNK_GROUP_SIZE, lane->queue);
  raw_cuda_launch(&config, lane->kernel, &words, sizeof words);
}

static void launch(const struct raw_lane *lane, const interop_range *range, size_t count, const interop_arg *values) {
  unsigned grid[3] = {1, 1, 1}, block[3] = {1, 1, 1};
  for (uint32_t i = 0; i < range->dimensions; i++) {
    grid[i] = (unsigned)(range->global[i] / range->group[i]);
    block[i] = (unsigned)range->group[i];
  }
  uint64_t packed[INTEROP_MAX_ARGS];
  size_t size = 0;
  for (size_t i = 0; i < count; i++) {
    const size_t offset = (size + values[i].size - 1) / values[i].size * values[i].size;
    memcpy((char *)packed + offset, values[i].data, values[i].size);
    size = offset + values[i].size;
  }
  const CUlaunchConfig config = {grid[0], grid[1], grid[2], block[0], block[1], block[2], .hStream = lane->queue};
  raw_cuda_launch(&config, lane->kernel, packed, size);
}

static void follow(const struct raw_lane *lane, const struct raw_lane *earlier) {
  CUDA_CALL(cuEventRecord, earlier->marker, earlier->queue);
  CUDA_CALL(cuStreamWaitEvent, lane->queue, earlier->marker, 0);
}

static void finish(const struct raw_lane *lane) { CUDA_CALL(cuStreamSynchronize, lane->queue); }

const struct raw_driver cuda_driver = {"cuda",   open_lane, close_lane, memory_of, upload,
                                       download, increment, launch,     follow,    finish};
