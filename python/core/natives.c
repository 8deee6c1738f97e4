/* Native handles, as integers, in both directions. All are borrowed. Buffers come in as tensors. */
#include "core.h"

#if INTEROP_HAS_CUDA
#include <interop/cuda.h>
#endif
#if INTEROP_HAS_OPENCL
#include <interop/opencl.h>
#endif
#if INTEROP_HAS_LEVEL_ZERO
#include <interop/level_zero.h>
#endif

/* A backend reads only what its call for that kind takes. */
struct conversion {
  enum kind kind;
  void *object;
  interop_context *context;
  interop_device *device;
  interop_queue *queue;
  interop_program *program;
  uint32_t number; /* a buffer's access, or a Level Zero list's ordinal */
  int is_pointer;  /* a buffer that has an address on OpenCL */
  union {
    void *pointer;
    int ordinal; /* a CUdevice */
  } native;
};

typedef interop_status converter(struct conversion *it, void *result);

#if INTEROP_HAS_CUDA
static interop_status cuda_get(struct conversion *it, void *native) {
  size_t count;
  switch (it->kind) {
  case KIND_DEVICE: return interop_cuda_device_get_native(it->object, native);
  case KIND_CONTEXT: return interop_cuda_context_get_native(it->object, 1, native, &count);
  case KIND_QUEUE: return interop_cuda_queue_get_native(it->object, native);
  case KIND_BUFFER: return interop_cuda_buffer_get_native_v2(it->object, it->queue, it->number, 1, native);
  case KIND_EVENT: return interop_cuda_event_get_native(it->object, native);
  case KIND_PROGRAM: return interop_cuda_program_get_native(it->object, it->device, native);
  default: return interop_cuda_kernel_get_native(it->object, it->device, native);
  }
}

static interop_status cuda_make(struct conversion *it, void *made) {
  void *native = it->native.pointer;
  switch (it->kind) {
  case KIND_DEVICE: return interop_cuda_device_make_from_native(it->native.ordinal, made);
  case KIND_CONTEXT: return interop_cuda_context_make_from_native(native, INTEROP_BORROW, made);
  case KIND_QUEUE: return interop_cuda_queue_make_from_native(it->context, it->device, native, INTEROP_BORROW, made);
  case KIND_EVENT: return interop_cuda_event_make_from_native(it->context, native, INTEROP_BORROW, made);
  case KIND_PROGRAM:
    return interop_cuda_program_make_from_native(it->context, it->device, native, INTEROP_BORROW, made);
  default: return interop_cuda_kernel_make_from_native(it->context, it->device, native, INTEROP_BORROW, made);
  }
}
#endif

#if INTEROP_HAS_OPENCL
static interop_status opencl_get(struct conversion *it, void *native) {
  switch (it->kind) {
  case KIND_DEVICE: return interop_opencl_device_get_native(it->object, native);
  case KIND_CONTEXT: return interop_opencl_context_get_native(it->object, native);
  case KIND_QUEUE: return interop_opencl_queue_get_native(it->object, native);
  case KIND_BUFFER:
    return it->is_pointer ? interop_opencl_buffer_get_pointer(it->object, it->queue, it->number, native)
                          : interop_opencl_buffer_get_native(it->object, it->queue, it->number, native, NULL);
  case KIND_EVENT: return interop_opencl_event_get_native(it->object, native);
  case KIND_PROGRAM: return interop_opencl_program_get_native(it->object, native);
  default: return interop_opencl_kernel_get_native(it->object, native);
  }
}

static interop_status opencl_make(struct conversion *it, void *made) {
  void *native = it->native.pointer;
  switch (it->kind) {
  case KIND_DEVICE: return interop_opencl_device_make_from_native(native, made);
  case KIND_CONTEXT: return interop_opencl_context_make_from_native(native, INTEROP_BORROW, made);
  case KIND_QUEUE: return interop_opencl_queue_make_from_native(it->context, native, INTEROP_BORROW, made);
  case KIND_EVENT: return interop_opencl_event_make_from_native(it->context, native, INTEROP_BORROW, made);
  case KIND_PROGRAM: return interop_opencl_program_make_from_native(it->context, native, INTEROP_BORROW, made);
  default: return interop_opencl_kernel_make_from_native(it->context, native, INTEROP_BORROW, made);
  }
}
#endif

#if INTEROP_HAS_LEVEL_ZERO
/* Python has only queues that are immediate lists. */
static interop_status level_zero_get(struct conversion *it, void *native) {
  interop_level_zero_queue queue = {0};
  interop_status status;
  switch (it->kind) {
  case KIND_DEVICE: return interop_level_zero_device_get_native(it->object, native);
  case KIND_CONTEXT: return interop_level_zero_context_get_native(it->object, native);
  case KIND_QUEUE:
    status = interop_level_zero_queue_get_native(it->object, &queue);
    *(void **)native = queue.list;
    return status;
  case KIND_BUFFER: return interop_level_zero_buffer_get_native(it->object, it->queue, it->number, native);
  case KIND_EVENT: return interop_level_zero_event_get_native(it->object, native);
  case KIND_PROGRAM: return interop_level_zero_program_get_native(it->object, it->device, native);
  default: return interop_level_zero_kernel_get_native(it->object, it->device, native);
  }
}

static interop_status level_zero_make(struct conversion *it, void *made) {
  void *native = it->native.pointer;
  const interop_level_zero_queue queue = {INTEROP_LEVEL_ZERO_IMMEDIATE_LIST, it->number, native, NULL};
  ze_device_handle_t device;
  interop_status status;
  switch (it->kind) {
  case KIND_DEVICE: return interop_level_zero_device_make_from_native(native, made);
  case KIND_CONTEXT:
    status = interop_level_zero_device_get_native(it->device, &device);
    return status ? status : interop_level_zero_context_make_from_native(native, 1, &device, INTEROP_BORROW, made);
  case KIND_QUEUE:
    return interop_level_zero_queue_make_from_native(it->context, it->device, &queue, INTEROP_BORROW, made);
  case KIND_EVENT: return interop_level_zero_event_make_from_native(it->context, native, INTEROP_BORROW, made);
  case KIND_PROGRAM:
    return interop_level_zero_program_make_from_native(it->context, it->device, native, INTEROP_BORROW, made);
  default: return interop_level_zero_kernel_make_from_native(it->program, it->device, native, INTEROP_BORROW, made);
  }
}
#endif

static const struct {
  converter *get, *make;
} converters[INTEROP_BACKEND_LEVEL_ZERO + 1] = {
    [INTEROP_BACKEND_NONE] = {NULL, NULL},
#if INTEROP_HAS_CUDA
    [INTEROP_BACKEND_CUDA] = {cuda_get, cuda_make},
#endif
#if INTEROP_HAS_OPENCL
    [INTEROP_BACKEND_OPENCL] = {opencl_get, opencl_make},
#endif
#if INTEROP_HAS_LEVEL_ZERO
    [INTEROP_BACKEND_LEVEL_ZERO] = {level_zero_get, level_zero_make},
#endif
};

/* A device's backend has been built. */
FUNCTION(native_get) {
  struct conversion it = {0};
  PyObject *capsule;
  if (!PyArg_ParseTuple(args, "iOO&|O&Ip", &it.kind, &capsule, to_device, &it.device, to_queue, &it.queue, &it.number,
                        &it.is_pointer) ||
      !(it.object = handle_get(it.kind, capsule)) ||
      !SUCCEEDS(converters[interop_device_get_backend(it.device)].get(&it, &it.native)))
    return NULL;
  return PyLong_FromVoidPtr(it.native.pointer);
}

FUNCTION(native_make) {
  struct conversion it = {0};
  PyObject *owner;
  if (!PyArg_ParseTuple(args, "iO&OO&|O&O&I", &it.kind, to_address, &it.native, &owner, to_device, &it.device,
                        to_context, &it.context, to_program, &it.program, &it.number) ||
      !SUCCEEDS(converters[interop_device_get_backend(it.device)].make(&it, &it.object)))
    return NULL;
  PyObject *capsule = handle_wrap(it.kind, it.object);
  if (capsule) (void)PyCapsule_SetContext(capsule, Py_NewRef(owner));
  return capsule;
}

PyMethodDef native_functions[] = {LISTED(native_get), LISTED(native_make), {0}};
