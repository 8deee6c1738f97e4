/* The numbers by which DLPack's Python protocol names devices and streams. */
#include "base/process.h"
#include "core/native.h"
#include "native/dlpack_descriptor.h"
#include "native/memory.h"

#include <inttypes.h>

enum { STREAM_LEGACY = 1 };

static interop_status find_device(int32_t device_type, int32_t device_id, interop_device **device) {
  REQUIRE_NOT_NULL(device);
  REQUIRE(device_id >= 0, "device_id is negative: %" PRId32, device_id);
  interop_backend backend = INTEROP_BACKEND_NONE;
  TRY(dlpack_find_backend(device_type, &backend));
  if (backend == INTEROP_BACKEND_NONE)
    return FAIL(INTEROP_ERROR_UNSUPPORTED, "kDLCPU is host memory and names no device: a queue of any device takes it");

  interop_device *devices = NULL;
  size_t count = 0;
  TRY(backend_get_devices(backend, &devices, &count));
  if ((size_t)device_id >= count)
    return FAIL(INTEROP_ERROR_UNAVAILABLE, "device_id is %" PRId32 ", but the last device is %s", device_id,
                devices[count - 1].info.selector);
  *device = &devices[device_id];
  return INTEROP_OK;
}

static interop_status number_device(const interop_device *device, int32_t *device_type, int32_t *device_id) {
  static const int32_t types[BACKEND_LIMIT] = {[INTEROP_BACKEND_CUDA] = kDLCUDA,
                                               [INTEROP_BACKEND_OPENCL] = kDLOpenCL,
                                               [INTEROP_BACKEND_LEVEL_ZERO] = TENSOR_DEVICE_ONE_API};
  REQUIRE_NOT_NULL(device);
  REQUIRE_NOT_NULL(device_type);
  REQUIRE_NOT_NULL(device_id);
  *device_type = types[device->info.backend];
  *device_id = (int32_t)device->info.index;
  return INTEROP_OK;
}

static interop_status borrow_stream(interop_context *context, interop_device *device, int64_t stream,
                                    interop_queue **queue) {
  REQUIRE_NOT_NULL(device);
  REQUIRE_NOT_NULL(queue);
  TRY(require_backend("device", device->info.backend, INTEROP_BACKEND_CUDA));
  REQUIRE(stream != -1, "stream is -1, which names no stream: export on the queue that last used the buffer");
  REQUIRE(stream >= 0, "stream is negative: %" PRId64, stream);
#if INTEROP_HAS_CUDA
  /* The protocol's 1 and 2 are also the driver's handles for those streams. */
  return cuda_queue_adopt(context, device, (void *)(intptr_t)stream, INTEROP_BORROW, queue);
#else
  (void)context;
  __builtin_unreachable(); /* the device has this backend, so it was built */
#endif
}

static interop_status number_stream(interop_queue *queue, int64_t *stream) {
  REQUIRE_NOT_NULL(stream);
  const struct stream *lent = NULL;
  TRY(queue_lend(queue, INTEROP_BACKEND_CUDA, &lent));
  *stream = lent->native ? (intptr_t)lent->native : STREAM_LEGACY;
  return INTEROP_OK;
}

interop_status interop_device_from_dlpack(int32_t device_type, int32_t device_id, interop_device **device) {
  return PUBLIC_CALL(find_device(device_type, device_id, device));
}

interop_status interop_device_to_dlpack(const interop_device *device, int32_t *device_type, int32_t *device_id) {
  return PUBLIC_CALL(number_device(device, device_type, device_id));
}

interop_status interop_queue_from_dlpack_stream(interop_context *context, interop_device *device, int64_t stream,
                                                interop_queue **queue) {
  return PUBLIC_CALL(borrow_stream(context, device, stream, queue));
}

interop_status interop_queue_to_dlpack_stream(interop_queue *queue, int64_t *stream) {
  return PUBLIC_CALL(number_stream(queue, stream));
}
