#include "raw_opencl.h"

struct raw_opencl_calls cl;

void check_cl(cl_int code, const char *call, const char *file, int line) {
  if (code != CL_SUCCESS) fail_test(file, line, "%s gave %d", call, code);
}

static void load(void) {
#define FIND(name) raw_find_symbol("libOpenCL.so.1", "cl" #name, (void *)&cl.name);
  RAW_OPENCL_CALLS(FIND)
}

static void *created(void *handle) {
  CHECK(handle);
  return handle;
}

cl_device_id raw_opencl_device(interop_device *device) {
  cl_device_id native = NULL;
  ASSERT_OK(interop_opencl_device_get_native(device, &native));
  return native;
}

static void *context_create(interop_device *device) {
  cl_platform_id platform = NULL;
  ASSERT_OK(interop_opencl_platform_get_native(interop_device_get_platform(device), &platform));
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
  cl_device_id native = raw_opencl_device(device);
  return created(cl.CreateContext(properties, 1, &native, NULL, NULL, NULL));
}

static void *queue_create(struct raw_place place) {
  return created(cl.CreateCommandQueue(place.context, raw_opencl_device(place.device), 0, NULL));
}

static void *memory_create(struct raw_place place, size_t size) {
  return created(cl.CreateBuffer(place.context, CL_MEM_READ_WRITE, size, NULL, NULL));
}

static void *event_record(struct raw_queue queue) {
  cl_event event = NULL;
  CHECK_CL(cl.EnqueueMarkerWithWaitList(queue.handle, 0, NULL, &event));
  return event;
}

cl_program raw_opencl_build(struct raw_place place, const char *source) {
  cl_program program = created(cl.CreateProgramWithSource(place.context, 1, &source, NULL, NULL));
  CHECK_CL(cl.BuildProgram(program, 0, NULL, "", NULL, NULL));
  return program;
}

static void *program_create(struct raw_place place) {
  return raw_opencl_build(place, "kernel void add(global uint *x, uint value) { x[get_global_id(0)] += value; }");
}

static void *kernel_create(struct raw_place place, void *program) {
  (void)place;
  return created(cl.CreateKernel(program, "add", NULL));
}

#define FOR_EACH_KIND(X)                                                                                               \
  X(RAW_CONTEXT, Context, CL_CONTEXT_REFERENCE_COUNT)                                                                  \
  X(RAW_QUEUE, CommandQueue, CL_QUEUE_REFERENCE_COUNT)                                                                 \
  X(RAW_MEMORY, MemObject, CL_MEM_REFERENCE_COUNT)                                                                     \
  X(RAW_EVENT, Event, CL_EVENT_REFERENCE_COUNT)                                                                        \
  X(RAW_PROGRAM, Program, CL_PROGRAM_REFERENCE_COUNT)                                                                  \
  X(RAW_KERNEL, Kernel, CL_KERNEL_REFERENCE_COUNT)

static void destroy(struct raw_place place, enum raw_kind kind, void *handle) {
  (void)place;
#define RELEASE(each, Name, query)                                                                                     \
  if (kind == (each)) CHECK_CL(cl.Release##Name(handle));
  FOR_EACH_KIND(RELEASE)
}

static void retain(enum raw_kind kind, void *handle) {
#define RETAIN(each, Name, query)                                                                                      \
  if (kind == (each)) CHECK_CL(cl.Retain##Name(handle));
  FOR_EACH_KIND(RETAIN)
}

static long references(struct raw_place place, enum raw_kind kind, void *handle) {
  (void)place;
  cl_uint count = 0;
#define QUERY(each, Name, query)                                                                                       \
  if (kind == (each)) CHECK_CL(cl.Get##Name##Info(handle, query, sizeof count, &count, NULL));
  FOR_EACH_KIND(QUERY)
  return count;
}

static void fill(struct raw_queue queue, struct raw_span to, size_t size, uint32_t value) {
  CHECK_CL(cl.EnqueueFillBuffer(queue.handle, to.handle, &value, sizeof value, to.offset, size, 0, NULL, NULL));
}

static void launch(struct raw_queue queue, void *kernel, void *memory, size_t count, uint32_t value) {
  const size_t group = 1;
  CHECK_CL(cl.SetKernelArg(kernel, 0, sizeof memory, (const void *)&memory));
  CHECK_CL(cl.SetKernelArg(kernel, 1, sizeof value, &value));
  CHECK_CL(cl.EnqueueNDRangeKernel(queue.handle, kernel, 1, NULL, &count, &group, 0, NULL, NULL));
}

static void read_back(struct raw_queue queue, struct raw_span from, size_t size, void *to) {
  CHECK_CL(cl.EnqueueReadBuffer(queue.handle, from.handle, CL_TRUE, from.offset, size, to, 0, NULL, NULL));
}

static void finish(struct raw_queue queue) { CHECK_CL(cl.Finish(queue.handle)); }

static void event_wait(struct raw_place place, void *event) {
  (void)place;
  cl_event native = event;
  CHECK_CL(cl.WaitForEvents(1, &native));
}

static interop_status adopt(enum raw_kind kind, const struct raw_adoption *from, void *object) {
  switch (kind) {
  case RAW_CONTEXT: return interop_opencl_context_make_from_native(from->handle, from->ownership, object);
  case RAW_QUEUE: return interop_opencl_queue_make_from_native(from->context, from->handle, from->ownership, object);
  case RAW_MEMORY:
    return interop_opencl_buffer_make_from_native(from->queue, from->handle, from->access, from->ownership, object);
  case RAW_EVENT: return interop_opencl_event_make_from_native(from->context, from->handle, from->ownership, object);
  case RAW_PROGRAM:
    return interop_opencl_program_make_from_native(from->context, from->handle, from->ownership, object);
  default: return interop_opencl_kernel_make_from_native(from->context, from->handle, from->ownership, object);
  }
}

static interop_status get_native(enum raw_kind kind, void *object, interop_device *device, void **native) {
  (void)device;
  switch (kind) {
  case RAW_CONTEXT: return interop_opencl_context_get_native(object, (cl_context *)native);
  case RAW_QUEUE: return interop_opencl_queue_get_native(object, (cl_command_queue *)native);
  case RAW_EVENT: return interop_opencl_event_get_native(object, (cl_event *)native);
  case RAW_PROGRAM: return interop_opencl_program_get_native(object, (cl_program *)native);
  default: return interop_opencl_kernel_get_native(object, (cl_kernel *)native);
  }
}

static interop_status buffer_get_native(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                        struct raw_span *span) {
  if (!span) return interop_opencl_buffer_get_native(buffer, queue, access, NULL, NULL);
  return interop_opencl_buffer_get_native(buffer, queue, access, (cl_mem *)&span->handle, &span->offset);
}

static interop_status device_round_trip(interop_device *device, interop_device **same) {
  cl_device_id native = NULL;
  const interop_status status = interop_opencl_device_get_native(device, &native);
  return status == INTEROP_OK ? interop_opencl_device_make_from_native(native, same) : status;
}

static interop_status platform_round_trip(interop_platform *platform, interop_platform **same) {
  cl_platform_id native = NULL;
  const interop_status status = interop_opencl_platform_get_native(platform, &native);
  return status == INTEROP_OK ? interop_opencl_platform_make_from_native(native, same) : status;
}

const struct raw raw_opencl = {load,
                               context_create,
                               queue_create,
                               memory_create,
                               event_record,
                               program_create,
                               kernel_create,
                               destroy,
                               references,
                               retain,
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
