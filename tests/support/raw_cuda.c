#define INTEROP_EXPERIMENTAL
#include "raw.h"

#include "../drivers/cuda/cuda_double.h"

#include <interop/cuda.h>

/* The exported names, which cuda.h leaves alone when they carry their version. */
/* clang-format off */
#define CALLS(X)                                                                                                       \
  X(cuCtxDestroy_v2) X(cuCtxPopCurrent_v2) X(cuCtxPushCurrent_v2) X(cuEventCreate) X(cuEventDestroy_v2)                \
  X(cuEventRecord) X(cuEventSynchronize) X(cuLaunchKernel) X(cuMemAlloc_v2) X(cuMemFree_v2)                            \
  X(cuMemGetAddressRange_v2) X(cuMemcpyDtoHAsync_v2) X(cuMemsetD32Async) X(cuModuleGetFunction) X(cuModuleLoadData)    \
  X(cuModuleUnload) X(cuStreamCreate) X(cuStreamDestroy_v2) X(cuStreamSynchronize)
/* clang-format on */

#define MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): a declarator */
static struct {
  CALLS(MEMBER)
  CUresult (*create_context)(CUcontext *context, unsigned flags, CUdevice device);
} driver;

/* The test driver runs no PTX, and compiles the comment instead. */
static const char add_ptx[] = ".version 7.0\n"
                              ".target sm_75\n"
                              ".address_size 64\n"
                              "// CUDA C: extern \"C\" __global__ void add(unsigned *x, unsigned value) "
                              "{ x[blockIdx.x * blockDim.x + threadIdx.x] += value; }\n"
                              ".visible .entry add(.param .u64 add_param_0, .param .u32 add_param_1)\n"
                              "{\n"
                              "  .reg .b32 %r<5>;\n"
                              "  .reg .b64 %rd<5>;\n"
                              "  ld.param.u64 %rd1, [add_param_0];\n"
                              "  ld.param.u32 %r1, [add_param_1];\n"
                              "  cvta.to.global.u64 %rd2, %rd1;\n"
                              "  mov.u32 %r2, %ctaid.x;\n"
                              "  mov.u32 %r3, %ntid.x;\n"
                              "  mov.u32 %r4, %tid.x;\n"
                              "  mad.lo.s32 %r2, %r2, %r3, %r4;\n"
                              "  mul.wide.u32 %rd3, %r2, 4;\n"
                              "  add.s64 %rd4, %rd2, %rd3;\n"
                              "  ld.global.u32 %r3, [%rd4];\n"
                              "  add.s32 %r4, %r3, %r1;\n"
                              "  st.global.u32 [%rd4], %r4;\n"
                              "  ret;\n"
                              "}\n";

static void check_cu(CUresult result, const char *call, int line) {
  if (result != CUDA_SUCCESS) fail_test(__FILE__, line, "%s gave %d", call, (int)result);
}
#define CHECK_CU(call) check_cu(driver.call, #call, __LINE__)

static void enter(struct raw_place place) { CHECK_CU(cuCtxPushCurrent_v2(place.context)); }

static void leave(void) {
  CUcontext popped = NULL;
  CHECK_CU(cuCtxPopCurrent_v2(&popped));
}

#define CHECK_IN(place, call) (enter(place), CHECK_CU(call), leave())

static CUdeviceptr address_of(struct raw_span span) { return (CUdeviceptr)span.handle + span.offset; }

static void load(void) {
#define FIND(name) raw_find_symbol("libcuda.so.1", #name, (void *)&driver.name);
  CALLS(FIND)
  raw_find_symbol("libcuda.so.1", "cuCtxCreate_v2", (void *)&driver.create_context);
}

static void *context_create(interop_device *device) {
  CUdevice native = 0;
  CUcontext context = NULL;
  ASSERT_OK(interop_cuda_device_get_native(device, &native));
  CHECK_CU(create_context(&context, 0, native));
  leave();
  return context;
}

static void *queue_create(struct raw_place place) {
  CUstream stream = NULL;
  CHECK_IN(place, cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

static void *memory_create(struct raw_place place, size_t size) {
  CUdeviceptr address = 0;
  CHECK_IN(place, cuMemAlloc_v2(&address, size));
  return (void *)address; /* NOLINT(performance-no-int-to-ptr): the driver's addresses are integers */
}

static void *event_record(struct raw_queue queue) {
  CUevent event = NULL;
  CHECK_IN(queue.place, cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  CHECK_IN(queue.place, cuEventRecord(event, queue.handle));
  return event;
}

static void *program_create(struct raw_place place) {
  CUmodule module = NULL;
  CHECK_IN(place, cuModuleLoadData(&module, add_ptx));
  return module;
}

static void *kernel_create(struct raw_place place, void *program) {
  CUfunction function = NULL;
  CHECK_IN(place, cuModuleGetFunction(&function, program, "add"));
  return function;
}

static void destroy(struct raw_place place, enum raw_kind kind, void *handle) {
  switch (kind) {
  case RAW_CONTEXT: CHECK_CU(cuCtxDestroy_v2(handle)); break;
  case RAW_QUEUE: CHECK_IN(place, cuStreamDestroy_v2(handle)); break;
  case RAW_MEMORY: CHECK_IN(place, cuMemFree_v2((CUdeviceptr)handle)); break;
  case RAW_EVENT: CHECK_IN(place, cuEventDestroy_v2(handle)); break;
  case RAW_PROGRAM: CHECK_IN(place, cuModuleUnload(handle)); break;
  default: break; /* a function ends with its module */
  }
}

/* A real driver can be asked safely only about an address once it is gone. A function ends with its module. */
static long references(struct raw_place place, enum raw_kind kind, void *handle) {
  static const enum cuda_double_kind kinds[] = {CUDA_DOUBLE_CONTEXT, CUDA_DOUBLE_STREAM, CUDA_DOUBLE_MEMORY,
                                                CUDA_DOUBLE_EVENT, CUDA_DOUBLE_MODULE};
  const struct cuda_double *controls = cuda_double_find();
  if (controls && kind != RAW_KERNEL) return controls->is_live(kinds[kind], handle);
  if (kind != RAW_MEMORY) return RAW_UNKNOWN;
  CUdeviceptr base = 0;
  size_t size = 0;
  enter(place);
  const CUresult result = driver.cuMemGetAddressRange_v2(&base, &size, (CUdeviceptr)handle);
  leave();
  return result == CUDA_SUCCESS;
}

static void fill(struct raw_queue queue, struct raw_span to, size_t size, uint32_t value) {
  CHECK_IN(queue.place, cuMemsetD32Async(address_of(to), value, size / sizeof value, queue.handle));
}

static void launch(struct raw_queue queue, void *kernel, void *memory, size_t count, uint32_t value) {
  void *arguments[] = {(void *)&memory, &value};
  CHECK_IN(queue.place, cuLaunchKernel(kernel, (unsigned)count, 1, 1, 1, 1, 1, 0, queue.handle, arguments, NULL));
}

static void finish(struct raw_queue queue) { CHECK_IN(queue.place, cuStreamSynchronize(queue.handle)); }

static void read_back(struct raw_queue queue, struct raw_span from, size_t size, void *to) {
  CHECK_IN(queue.place, cuMemcpyDtoHAsync_v2(to, address_of(from), size, queue.handle));
  finish(queue);
}

static void event_wait(struct raw_place place, void *event) { CHECK_IN(place, cuEventSynchronize(event)); }

static interop_status adopt(enum raw_kind kind, const struct raw_adoption *from, void *object) {
  switch (kind) {
  case RAW_CONTEXT: return interop_cuda_context_make_from_native(from->handle, from->ownership, object);
  case RAW_QUEUE:
    return interop_cuda_queue_make_from_native(from->context, from->device, from->handle, from->ownership, object);
  case RAW_MEMORY:
    return interop_cuda_buffer_make_from_native_v2(from->queue, from->handle, from->size, 1, from->access,
                                                   from->ownership, object);
  case RAW_EVENT: return interop_cuda_event_make_from_native(from->context, from->handle, from->ownership, object);
  case RAW_PROGRAM:
    return interop_cuda_program_make_from_native(from->context, from->device, from->handle, from->ownership, object);
  default:
    return interop_cuda_kernel_make_from_native(from->context, from->device, from->handle, from->ownership, object);
  }
}

static interop_status context_get_native(interop_context *context, interop_device *device, void **native) {
  enum { MOST_DEVICES = 16 };
  CUcontext natives[MOST_DEVICES];
  interop_device *devices[MOST_DEVICES];
  size_t total = 0;
  const interop_status status = interop_cuda_context_get_native(context, MOST_DEVICES, native ? natives : NULL, &total);
  if (status != INTEROP_OK) return status;
  ASSERT_OK(interop_context_get_devices(context, MOST_DEVICES, devices, &total));
  CHECK(native && total <= MOST_DEVICES);
  for (size_t i = 0; i < total; i++)
    if (devices[i] == device) *native = natives[i];
  return INTEROP_OK;
}

static interop_status get_native(enum raw_kind kind, void *object, interop_device *device, void **native) {
  switch (kind) {
  case RAW_CONTEXT: return context_get_native(object, device, native);
  case RAW_QUEUE: return interop_cuda_queue_get_native(object, (CUstream *)native);
  case RAW_EVENT: return interop_cuda_event_get_native(object, (CUevent *)native);
  case RAW_PROGRAM: return interop_cuda_program_get_native(object, device, (CUmodule *)native);
  default: return interop_cuda_kernel_get_native(object, device, (CUfunction *)native);
  }
}

static interop_status buffer_get_native(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                        struct raw_span *span) {
  const interop_status status =
      interop_cuda_buffer_get_native_v2(buffer, queue, access, 1, span ? (void *)&span->handle : NULL);
  if (status == INTEROP_OK && span) span->offset = 0;
  return status;
}

static interop_status device_round_trip(interop_device *device, interop_device **same) {
  CUdevice native = 0;
  const interop_status status = interop_cuda_device_get_native(device, &native);
  return status == INTEROP_OK ? interop_cuda_device_make_from_native(native, same) : status;
}

static interop_status platform_round_trip(interop_platform *platform, interop_platform **same) {
  CUdevice first = 0;
  size_t total = 0;
  const interop_status status = interop_cuda_platform_get_native(platform, 1, &first, &total);
  return status == INTEROP_OK ? interop_cuda_platform_make_from_native(1, &first, same) : status;
}

const struct raw raw_cuda = {load,
                             context_create,
                             queue_create,
                             memory_create,
                             event_record,
                             program_create,
                             kernel_create,
                             destroy,
                             references,
                             NULL,
                             fill,
                             launch,
                             read_back,
                             finish,
                             event_wait,
                             adopt,
                             get_native,
                             buffer_get_native,
                             device_round_trip,
                             platform_round_trip};
