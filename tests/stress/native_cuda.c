#include "native.h"

#include <interop/cuda.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                                   \
  X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuStreamCreate) X(cuStreamSynchronize) X(cuStreamDestroy) X(cuEventCreate)  \
  X(cuEventRecord) X(cuEventDestroy) X(cuMemAlloc) X(cuMemFree) X(cuMemsetD32Async) X(cuMemcpyDtoDAsync)               \
  X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync)
/* clang-format on */
static struct { FUNCTIONS(NATIVE_MEMBER) } driver;

static void load(void) {
  const char *library = "libcuda.so.1";
  FUNCTIONS(NATIVE_FIND)
}

static void enter(interop_context *context, const interop_device *device) {
  interop_device *devices[MAX_DEVICES];
  CUcontext natives[MAX_DEVICES];
  size_t count = 0;
  MUST(interop_context_get_devices(context, MAX_DEVICES, devices, &count));
  MUST(interop_cuda_context_get_native(context, MAX_DEVICES, natives, &count));
  for (size_t i = 0; i < count; i++)
    if (devices[i] == device) NATIVE_CHECK(driver.cuCtxPushCurrent(natives[i]));
}

static void leave(void) {
  CUcontext popped = NULL;
  NATIVE_CHECK(driver.cuCtxPopCurrent(&popped));
}

static interop_status locate(interop_queue *queue, struct region region, CUdeviceptr *address) {
  uint32_t *words = NULL;
  TRY(interop_cuda_buffer_get_native(region.buffer, queue, region.access, &words));
  *address = (CUdeviceptr)(words + region.offset);
  return INTEROP_OK;
}

static interop_status enqueue(interop_queue *queue, struct region to, struct region from, size_t count,
                              uint32_t value) {
  CUstream stream = NULL;
  CUdeviceptr target = 0, source = 0;
  TRY(interop_cuda_queue_get_native(queue, &stream));
  TRY(locate(queue, to, &target));
  if (from.buffer) TRY(locate(queue, from, &source));
  enter(interop_queue_get_context(queue), interop_queue_get_device(queue));
  if (from.buffer)
    NATIVE_CHECK(driver.cuMemcpyDtoDAsync(target, source, count * sizeof value, stream));
  else
    NATIVE_CHECK(driver.cuMemsetD32Async(target, value, count, stream));
  leave();
  return INTEROP_OK;
}

static interop_status finish(interop_queue *queue) {
  CUstream stream = NULL;
  TRY(interop_cuda_queue_get_native(queue, &stream));
  NATIVE_CHECK(driver.cuStreamSynchronize(stream));
  return INTEROP_OK;
}

static CUstream enter_with_stream(const struct site *site) {
  CUstream stream = NULL;
  enter(site->context, site->device);
  NATIVE_CHECK(driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

static void finish_and_destroy(CUstream stream) {
  NATIVE_CHECK(driver.cuStreamSynchronize(stream));
  NATIVE_CHECK(driver.cuStreamDestroy(stream));
}

static void *create_queue(const struct site *site, bool out_of_order) {
  (void)out_of_order;
  CUstream stream = enter_with_stream(site);
  leave();
  return stream;
}

static void destroy_queue(const struct site *site, void *native) {
  enter(site->context, site->device);
  NATIVE_CHECK(driver.cuStreamDestroy(native));
  leave();
}

static interop_status adopt_queue(const struct site *site, void *native, interop_ownership ownership,
                                  interop_queue **queue) {
  return interop_cuda_queue_make_from_native(site->context, site->device, native, ownership, queue);
}

static void *allocate(const struct site *site, const uint32_t *words, size_t count) {
  CUstream stream = enter_with_stream(site);
  CUdeviceptr address = 0;
  NATIVE_CHECK(driver.cuMemAlloc(&address, count * sizeof *words));
  NATIVE_CHECK(driver.cuMemcpyHtoDAsync(address, words, count * sizeof *words, stream));
  finish_and_destroy(stream);
  leave();
  return (void *)address;
}

static void read_and_free(const struct site *site, void *native, uint32_t *words, size_t count) {
  CUstream stream = enter_with_stream(site);
  NATIVE_CHECK(driver.cuMemcpyDtoHAsync(words, (CUdeviceptr)native, count * sizeof *words, stream));
  finish_and_destroy(stream);
  NATIVE_CHECK(driver.cuMemFree((CUdeviceptr)native));
  leave();
}

static interop_status adopt_buffer(interop_queue *queue, void *native, size_t count, uint32_t access,
                                   interop_ownership ownership, interop_buffer **buffer) {
  return interop_cuda_buffer_make_from_native(queue, (uint32_t *)native, count, access, ownership, buffer);
}

static interop_status record_event(const struct site *site, interop_queue *queue, interop_event **event) {
  CUstream stream = NULL;
  CUevent native = NULL;
  TRY(interop_cuda_queue_get_native(queue, &stream));
  enter(site->context, site->device);
  NATIVE_CHECK(driver.cuEventCreate(&native, CU_EVENT_DISABLE_TIMING));
  NATIVE_CHECK(driver.cuEventRecord(native, stream));
  const interop_status status = interop_cuda_event_make_from_native(site->context, native, INTEROP_TRANSFER, event);
  if (status != INTEROP_OK) NATIVE_CHECK(driver.cuEventDestroy(native));
  leave();
  return status;
}

const struct native_api native_cuda = {load,
                                       enqueue,
                                       finish,
                                       create_queue,
                                       destroy_queue,
                                       adopt_queue,
                                       {allocate, read_and_free, adopt_buffer},
                                       record_event,
                                       .single_threaded = false};
