/* A library's entry point: it gets a raw stream and raw pointers, and wraps them for a single launch. */
#include "raw_cuda.h"
#include "rows.h"

enum { BYTES = WORKLOAD_ITEMS * sizeof(uint32_t) };

/* The workload's stream and addresses are replaced by ones that the library has never seen. */
struct wraps {
  struct cuda_workload cuda;
  CUevent event;
};

static size_t library_wraps(void *state) {
  struct cuda_workload *cuda = state;
  struct workload *work = &cuda->work;
  for (size_t launch = 0; launch < work->round_size; launch++) {
    interop_queue *queue;
    interop_buffer *buffers[WORKLOAD_BUFFERS];
    interop_arg args[WORKLOAD_BUFFERS];
    CHECK(interop_cuda_queue_make_from_native(NULL, work->device, cuda->stream, INTEROP_BORROW, &queue));
    for (size_t i = 0; i < WORKLOAD_BUFFERS; i++) {
      const uint32_t access = work->args[i].access, *words = (const uint32_t *)cuda->addresses[i];
      CHECK(interop_cuda_buffer_make_from_native(queue, words, WORKLOAD_ITEMS, access, INTEROP_BORROW, &buffers[i]));
      args[i] = interop_arg_buffer(buffers[i], access);
    }
    CHECK(interop_queue_launch(queue, work->kernel, &work->range, WORKLOAD_BUFFERS, args));
    work->launches++;
    for (size_t i = 0; i < WORKLOAD_BUFFERS; i++) interop_buffer_release(buffers[i]);
    interop_queue_release(queue);
  }
  CUDA_CALL(cuStreamSynchronize, cuda->stream);
  return work->round_size;
}

/* The attributes that the library asks for, in src/backends/cuda/describe.c. */
static void check_pointer(const struct cuda_workload *cuda, CUdeviceptr address) {
  CUcontext owner = NULL;
  unsigned type = 0, managed = 0;
  int ordinal = 0;
  CUdeviceptr start = 0;
  size_t length = 0;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      CU_POINTER_ATTRIBUTE_IS_MANAGED,       CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void *values[] = {&owner, &type, &managed, &ordinal, &start, &length};
  CUDA_CALL(cuPointerGetAttributes, COUNT_OF(values), attributes, values, address);
  if (owner != cuda->context || type != CU_MEMORYTYPE_DEVICE) fail("wrong result: the memory isn't the context's");
}

static size_t launch_with_checks(struct wraps *on, bool records_event) {
  struct cuda_workload *cuda = &on->cuda;
  for (size_t launch = 0; launch < cuda->work.round_size; launch++) {
    CUcontext context;
    CUstreamCaptureStatus capture;
    CUDA_CALL(cuStreamGetCtx, cuda->stream, &context);
    CUDA_CALL(cuStreamIsCapturing, cuda->stream, &capture);
    if (context != cuda->context || capture != CU_STREAM_CAPTURE_STATUS_NONE)
      fail("wrong result: a capture, or another context");
    for (size_t i = 0; i < WORKLOAD_BUFFERS; i++) check_pointer(cuda, cuda->addresses[i]);
    cuda_workload_launch(cuda, cuda->stream);
    if (records_event) CUDA_CALL(cuEventRecord, on->event, cuda->stream);
  }
  CUDA_CALL(cuStreamSynchronize, cuda->stream);
  return cuda->work.round_size;
}

static size_t raw_checks(void *state) { return launch_with_checks(state, false); }

static size_t raw_checks_and_events(void *state) { return launch_with_checks(state, true); }

static void compare_with_raw_launches(round_function *round, void (*open)(struct cuda_workload *, interop_device *)) {
  struct wraps on;
  struct cuda_workload *cuda = &on.cuda;
  open(cuda, need_device("cuda"));
  CUDA_CALL(cuEventCreate, &on.event, CU_EVENT_DISABLE_TIMING);
  CUDA_CALL(cuStreamCreate, &cuda->stream, CU_STREAM_NON_BLOCKING);
  CUdeviceptr originals[WORKLOAD_BUFFERS];
  for (size_t i = 0; i < WORKLOAD_BUFFERS; i++) {
    originals[i] = cuda->addresses[i];
    CUDA_CALL(cuMemAlloc, &cuda->addresses[i], BYTES);
    CUDA_CALL(cuMemcpyDtoDAsync, cuda->addresses[i], originals[i], BYTES, cuda->stream);
  }

  compare_rounds(round, cuda_workload_round, &on);
  /* The workload checks the sums in its own buffers. */
  for (size_t i = 0; i < WORKLOAD_BUFFERS; i++) {
    CUDA_CALL(cuMemcpyDtoDAsync, originals[i], cuda->addresses[i], BYTES, cuda->stream);
    CUDA_CALL(cuStreamSynchronize, cuda->stream);
    CUDA_CALL(cuMemFree, cuda->addresses[i]);
  }
  CUDA_CALL(cuStreamDestroy, cuda->stream);
  CUDA_CALL(cuEventDestroy, on.event);
  workload_close(&cuda->work);
}

void row_wrap(void) { compare_with_raw_launches(library_wraps, cuda_workload_open); }

void row_wrap_portable(void) { compare_with_raw_launches(library_wraps, cuda_workload_open_portable); }

void row_wrap_floor(void) { compare_with_raw_launches(raw_checks, cuda_workload_open); }

void row_wrap_floor_event(void) { compare_with_raw_launches(raw_checks_and_events, cuda_workload_open); }
