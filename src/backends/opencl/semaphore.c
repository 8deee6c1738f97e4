/* Binary semaphores of another API, by cl_khr_external_semaphore. */
#include "backends/opencl/enqueue.h"

/* Older headers lack these or name them differently. The device's list had another number while it was provisional. */
enum { SEMAPHORE_TYPE = 0x203D, TYPE_BINARY = 1, OPAQUE_FD = 0x2055 };
enum { DEVICE_LIST = 0x2053, PROVISIONAL_DEVICE_LIST = 0x2051, DEVICE_LIST_END = 0 };

static cl_int create(struct semaphore *semaphore, int descriptor, cl_ulong device_list) {
  const struct place *place = semaphore->place;
  const cl_ulong properties[] = {SEMAPHORE_TYPE,  TYPE_BINARY,
                                 OPAQUE_FD,       (cl_ulong)descriptor,
                                 device_list,     (uintptr_t)place->device->native,
                                 DEVICE_LIST_END, 0};
  cl_int code;
  semaphore->native = opencl_device_of(place)->semaphores.create(place->native, properties, &code);
  return code;
}

interop_status opencl_semaphore_import(struct semaphore *semaphore, int descriptor) {
  if (!opencl_device_of(semaphore->place)->has_semaphores)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_OPENCL, 0,
                       "the driver of %s lacks cl_khr_external_semaphore_opaque_fd",
                       semaphore->place->device->selector);
  if (semaphore->is_timeline)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_OPENCL, 0,
                       "OpenCL has no timeline semaphores; use a binary one for each direction");
  cl_int code = create(semaphore, descriptor, DEVICE_LIST);
  if (code == CL_INVALID_PROPERTY || code == CL_INVALID_VALUE)
    code = create(semaphore, descriptor, PROVISIONAL_DEVICE_LIST);
  return opencl_check("clCreateSemaphoreWithPropertiesKHR", code);
}

interop_status opencl_semaphore_enqueue(struct stream *stream, const struct semaphore *semaphore, uint64_t value,
                                        bool signals) {
  (void)value;
  const struct opencl_device *device = opencl_device_of(stream->place);
  TRY(ENQUEUE_WITH(stream, signals ? "clEnqueueSignalSemaphoresKHR" : "clEnqueueWaitSemaphoresKHR",
                   signals ? device->semaphores.signal : device->semaphores.wait, 1, &semaphore->native, NULL));
  /* The other side can't make the driver start the work. */
  return signals ? opencl_stream_flush(stream) : INTEROP_OK;
}

void opencl_semaphore_destroy(struct semaphore *semaphore) {
  (void)opencl_device_of(semaphore->place)->semaphores.release(semaphore->native);
}
