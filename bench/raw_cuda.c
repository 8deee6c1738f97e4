#include "raw_cuda.h"

struct raw_cuda raw_cuda;

#define FIND(name) RAW_FIND(raw_cuda, library, name)

void raw_cuda_load(void) {
  void *library = raw_open("libcuda.so.1");
  RAW_CUDA_FUNCTIONS(FIND)
}

CUdeviceptr cuda_address_of(interop_buffer *buffer, interop_queue *queue) {
  unsigned char *bytes;
  CHECK(interop_cuda_buffer_get_native(buffer, queue, INTEROP_READ_WRITE, &bytes));
  return (CUdeviceptr)bytes;
}

static void take_raw_side(struct cuda_workload *cuda) {
  raw_cuda_load();
  struct workload *work = &cuda->work;
  interop_device *device = work->device;
  size_t total;
  cuda->location = (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_DEVICE};
  CHECK(interop_cuda_device_get_native(device, &cuda->location.id));
  CHECK(interop_cuda_context_get_native(interop_queue_get_context(work->queue), 1, &cuda->context, &total));
  CHECK(interop_cuda_kernel_get_native(work->kernel, device, &cuda->function));
  const interop_callback callback = {.run = cuda_workload_take_handles, .closure = cuda};
  CHECK(interop_queue_native_command(work->queue, &callback, WORKLOAD_BUFFERS, work->args));
  CUDA_CALL(cuCtxSetCurrent, cuda->context);
}

void cuda_workload_open_unseen(struct cuda_workload *cuda, interop_device *device) {
  static const char source[] =
      "extern \"C\" __global__ void accumulate(const unsigned *a, const unsigned *b, unsigned *sum) {\n"
      "  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  sum[i] += a[i] + b[i];\n"
      "}\n";
  workload_open_with(&cuda->work, device, kernel_of(device, INTEROP_FORMAT_CUDA_C, source, "accumulate"));
  take_raw_side(cuda);
}

void cuda_workload_open(struct cuda_workload *cuda, interop_device *device) {
  cuda_workload_open_unseen(cuda, device);
  CHECK(interop_cuda_queue_get_native(cuda->work.queue, &cuda->stream));
}

void cuda_workload_open_portable(struct cuda_workload *cuda, interop_device *device) {
  workload_open(&cuda->work, device);
  take_raw_side(cuda);
  CHECK(interop_cuda_queue_get_native(cuda->work.queue, &cuda->stream));
}

size_t cuda_workload_round(void *state) {
  struct cuda_workload *cuda = state;
  for (size_t i = 0; i < cuda->work.round_size; i++) cuda_workload_launch(cuda, cuda->stream);
  CUDA_CALL(cuStreamSynchronize, cuda->stream);
  return cuda->work.round_size;
}
