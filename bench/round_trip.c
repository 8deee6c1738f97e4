/* CUDA fills a buffer, OpenCL increments it, and CUDA gets it all back: by the library, and by each route by hand. */
#include "raw_cuda.h"
#include "raw_opencl.h"
#include "rows.h"

/* From cl_khr_external_memory, whose names differ between versions of the headers. */
enum { OPAQUE_FD_HANDLE = 0x2060, DEVICE_HANDLE_LIST = 0x2051, DEVICE_HANDLE_LIST_END = 0 };
typedef cl_int hand_over_function(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *);

enum { SMALL_SIZE = 4 * KIB, SHARED_PAGE_SIZE = 2 * MIB };

struct trip;

/* A hand-written route. `increment` takes the words from `home` to OpenCL, and back. */
struct raw_route {
  void (*open)(struct trip *trip);
  void (*increment)(const struct trip *trip);
  void (*close)(const struct trip *trip);
};

struct trip {
  struct cuda_workload cuda;
  size_t size;
  uint32_t value; /* new at every trip, so that a stale copy shows */
  interop_range range;
  interop_queue *opencl_queue;
  interop_kernel *increment;
  interop_buffer *buffer;

  /* The hand-written routes use the same stream, queue and kernel, on memory of their own. */
  interop_route route;
  const struct raw_route *raw;
  cl_context context;
  cl_command_queue queue;
  cl_kernel kernel;
  CUdeviceptr home, shared; /* what CUDA works on, and its mapping of `memory` */
  cl_mem memory, pinned_memory;
  void *pinned;
  hand_over_function *acquire, *release;
};

static size_t check_last_word(const struct trip *trip, uint32_t last) {
  if (last != trip->value + 1) fail("wrong result: the last word is %u, not %u", last, trip->value + 1);
  return 1;
}

static int do_nothing(interop_queue *queue, void *closure) {
  (void)queue;
  (void)closure;
  return 0;
}

static size_t library_trip(void *state) {
  struct trip *trip = state;
  interop_queue *cuda = trip->cuda.work.queue;
  const interop_arg words = interop_arg_buffer(trip->buffer, INTEROP_READ_WRITE);
  uint32_t last = 0;
  trip->value += 2;
  CHECK(interop_queue_fill(cuda, trip->buffer, &trip->value, sizeof trip->value));
  CHECK(interop_queue_launch(trip->opencl_queue, trip->increment, &trip->range, 1, &words));
  /* The read alone would bring back only its own word. */
  CHECK(interop_queue_native_command(cuda, &(interop_callback){.run = do_nothing}, 1, &words));
  CHECK(interop_queue_read(cuda, trip->buffer, trip->size - sizeof last, sizeof last, &last));
  CHECK(interop_queue_wait(cuda));
  return check_last_word(trip, last);
}

static void raw_increment(const struct trip *trip) {
  OPENCL_CALL(clSetKernelArg, trip->kernel, 0, sizeof(cl_mem), &trip->memory);
  OPENCL_CALL(clEnqueueNDRangeKernel, trip->queue, trip->kernel, 1, NULL, trip->range.global, trip->range.group, 0,
              NULL, NULL);
}

static void raw_increment_shared(const struct trip *trip) {
  CUstream stream = trip->cuda.stream;
  if (trip->home != trip->shared) CUDA_CALL(cuMemcpyDtoDAsync, trip->shared, trip->home, trip->size, stream);
  CUDA_CALL(cuStreamSynchronize, stream);
  raw_check("clEnqueueAcquireExternalMemObjectsKHR", trip->acquire(trip->queue, 1, &trip->memory, 0, NULL, NULL));
  raw_increment(trip);
  raw_check("clEnqueueReleaseExternalMemObjectsKHR", trip->release(trip->queue, 1, &trip->memory, 0, NULL, NULL));
  OPENCL_CALL(clFinish, trip->queue);
  if (trip->home != trip->shared) CUDA_CALL(cuMemcpyDtoDAsync, trip->home, trip->shared, trip->size, stream);
}

static void raw_increment_staged(const struct trip *trip) {
  CUDA_CALL(cuMemcpyDtoHAsync, trip->pinned, trip->home, trip->size, trip->cuda.stream);
  CUDA_CALL(cuStreamSynchronize, trip->cuda.stream);
  OPENCL_CALL(clEnqueueWriteBuffer, trip->queue, trip->memory, CL_FALSE, 0, trip->size, trip->pinned, 0, NULL, NULL);
  raw_increment(trip);
  OPENCL_CALL(clEnqueueReadBuffer, trip->queue, trip->memory, CL_TRUE, 0, trip->size, trip->pinned, 0, NULL, NULL);
  CUDA_CALL(cuMemcpyHtoDAsync, trip->home, trip->pinned, trip->size, trip->cuda.stream);
}

static void map_in_place(const struct trip *trip) {
  cl_int error;
  raw_opencl.clEnqueueMapBuffer(trip->queue, trip->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, trip->size, 0, NULL,
                                NULL, &error);
  raw_check("clEnqueueMapBuffer", error);
}

/* The memory is mapped whenever CUDA uses it, as OpenCL requires. On a CPU that moves nothing. */
static void raw_increment_in_place(const struct trip *trip) {
  CUDA_CALL(cuMemcpyDtoHAsync, trip->pinned, trip->home, trip->size, trip->cuda.stream);
  CUDA_CALL(cuStreamSynchronize, trip->cuda.stream);
  OPENCL_CALL(clEnqueueUnmapMemObject, trip->queue, trip->memory, trip->pinned, 0, NULL, NULL);
  raw_increment(trip);
  map_in_place(trip);
  CUDA_CALL(cuMemcpyHtoDAsync, trip->home, trip->pinned, trip->size, trip->cuda.stream);
}

static size_t raw_trip(void *state) {
  struct trip *trip = state;
  uint32_t last = 0;
  trip->value += 2;
  CUDA_CALL(cuMemsetD32Async, trip->home, trip->value, trip->size / sizeof last, trip->cuda.stream);
  trip->raw->increment(trip);
  CUDA_CALL(cuMemcpyDtoHAsync, &last, trip->home + trip->size - sizeof last, sizeof last, trip->cuda.stream);
  CUDA_CALL(cuStreamSynchronize, trip->cuda.stream);
  return check_last_word(trip, last);
}

static hand_over_function *find_extension(interop_device *device, const char *name) {
  cl_platform_id platform;
  CHECK(interop_opencl_platform_get_native(interop_device_get_platform(device), &platform));
  void *address = raw_opencl.clGetExtensionFunctionAddressForPlatform(platform, name);
  if (address == NULL) fail("the OpenCL driver lacks %s", name);
  hand_over_function *function;
  memcpy(&function, &address, sizeof function);
  return function;
}

/* cuMemCreate takes only whole pages. */
static size_t shared_size(const struct trip *trip) {
  return (trip->size + SHARED_PAGE_SIZE - 1) / SHARED_PAGE_SIZE * SHARED_PAGE_SIZE;
}

static void open_shared_memory(struct trip *trip) {
  const size_t size = shared_size(trip);
  const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                          .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                          .location = trip->cuda.location};
  const CUmemAccessDesc access = {trip->cuda.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle allocation;
  int descriptor;
  CUDA_CALL(cuMemCreate, &allocation, size, &properties, 0);
  CUDA_CALL(cuMemAddressReserve, &trip->shared, size, 0, 0, 0);
  CUDA_CALL(cuMemMap, trip->shared, size, 0, allocation, 0);
  CUDA_CALL(cuMemSetAccess, trip->shared, size, &access, 1);
  CUDA_CALL(cuMemExportToShareableHandle, &descriptor, allocation, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
  CUDA_CALL(cuMemRelease, allocation); /* the mapping keeps it */

  interop_device *device = interop_queue_get_device(trip->opencl_queue);
  cl_device_id id;
  CHECK(interop_opencl_device_get_native(device, &id));
  const cl_mem_properties import[] = {OPAQUE_FD_HANDLE,      (cl_mem_properties)descriptor, DEVICE_HANDLE_LIST,
                                      (cl_mem_properties)id, DEVICE_HANDLE_LIST_END,        0};
  cl_int error;
  trip->memory = raw_opencl.clCreateBufferWithProperties(trip->context, import, CL_MEM_READ_WRITE, size, NULL, &error);
  raw_check("clCreateBufferWithProperties", error);
  trip->acquire = find_extension(device, "clEnqueueAcquireExternalMemObjectsKHR");
  trip->release = find_extension(device, "clEnqueueReleaseExternalMemObjectsKHR");
}

static void close_shared_memory(const struct trip *trip) {
  OPENCL_CALL(clReleaseMemObject, trip->memory);
  CUDA_CALL(cuMemUnmap, trip->shared, shared_size(trip));
  CUDA_CALL(cuMemAddressFree, trip->shared, shared_size(trip));
}

/* Host memory that is pinned for both drivers. */
static void open_staging(struct trip *trip) {
  cl_int error;
  trip->memory = raw_opencl.clCreateBuffer(trip->context, CL_MEM_READ_WRITE, trip->size, NULL, &error);
  raw_check("clCreateBuffer", error);
  trip->pinned_memory = raw_opencl.clCreateBuffer(trip->context, CL_MEM_ALLOC_HOST_PTR, trip->size, NULL, &error);
  raw_check("clCreateBuffer", error);
  trip->pinned = raw_opencl.clEnqueueMapBuffer(trip->queue, trip->pinned_memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                               trip->size, 0, NULL, NULL, &error);
  raw_check("clEnqueueMapBuffer", error);
  CUDA_CALL(cuMemHostRegister, trip->pinned, trip->size, 0);
}

static void unmap_and_release(const struct trip *trip, cl_mem mapped) {
  OPENCL_CALL(clEnqueueUnmapMemObject, trip->queue, mapped, trip->pinned, 0, NULL, NULL);
  OPENCL_CALL(clFinish, trip->queue);
  OPENCL_CALL(clReleaseMemObject, mapped);
}

static void close_staging(const struct trip *trip) {
  OPENCL_CALL(clReleaseMemObject, trip->memory);
  CUDA_CALL(cuMemHostUnregister, trip->pinned);
  unmap_and_release(trip, trip->pinned_memory);
}

/* CUDA's pinned memory, in which an OpenCL CPU works directly. */
static void open_in_place(struct trip *trip) {
  cl_int error;
  CUDA_CALL(cuMemHostAlloc, &trip->pinned, trip->size, 0);
  trip->memory = raw_opencl.clCreateBuffer(trip->context, CL_MEM_USE_HOST_PTR, trip->size, trip->pinned, &error);
  raw_check("clCreateBuffer", error);
  map_in_place(trip);
}

static void close_in_place(const struct trip *trip) {
  unmap_and_release(trip, trip->memory);
  CUDA_CALL(cuMemFreeHost, trip->pinned);
}

static const struct raw_route by_sharing = {open_shared_memory, raw_increment_shared, close_shared_memory},
                              by_staging = {open_staging, raw_increment_staged, close_staging},
                              in_place = {open_in_place, raw_increment_in_place, close_in_place};

static void open_raw_route(struct trip *trip) {
  raw_opencl_load();
  CHECK(interop_opencl_context_get_native(interop_queue_get_context(trip->opencl_queue), &trip->context));
  CHECK(interop_opencl_queue_get_native(trip->opencl_queue, &trip->queue));
  CHECK(interop_opencl_kernel_get_native(trip->increment, &trip->kernel));
  trip->raw->open(trip);
  trip->home = trip->shared;
  if (trip->route != INTEROP_ROUTE_SHARED) CUDA_CALL(cuMemAlloc, &trip->home, trip->size);
}

static void close_raw_route(const struct trip *trip) {
  if (trip->home != trip->shared) CUDA_CALL(cuMemFree, trip->home);
  trip->raw->close(trip);
}

/* The selector of the same GPU under OpenCL, or of a CPU. Failing that, the nearest thing. */
static const char *opencl_partner(const interop_device *gpu, bool wants_cpu) {
  interop_device *devices[64];
  size_t total;
  CHECK(interop_device_list(COUNT_OF(devices), devices, &total));
  for (size_t i = 0; i < total && i < COUNT_OF(devices); i++) {
    const interop_device_info *info = interop_device_get_info(devices[i]);
    if (info->backend != INTEROP_BACKEND_OPENCL) continue;
    const bool is_same = interop_device_is_same_hardware(gpu, devices[i]);
    if (wants_cpu ? !is_same && info->kind == INTEROP_DEVICE_CPU : is_same) return info->selector;
  }
  return wants_cpu ? "opencl:cpu" : "opencl";
}

static void open_queues(struct trip *trip, uint32_t flags) {
  interop_device *gpu = need_device("cuda");
  interop_device *partner = need_device(opencl_partner(gpu, trip->raw == &in_place));
  cuda_workload_open(&trip->cuda, gpu);
  CHECK(interop_queue_create(NULL, partner, 0, &trip->opencl_queue));
  interop_route route;
  CHECK(interop_queue_get_route(trip->cuda.work.queue, trip->opencl_queue, flags, &route));
  if (route == trip->route) return;
  interop_queue_release(trip->opencl_queue);
  workload_close(&trip->cuda.work);
  skip("the route from CUDA to OpenCL is %s here, not %s", interop_route_name(route), interop_route_name(trip->route));
}

static void compare_trips(size_t size, interop_route route, const struct raw_route *raw, bool is_adopted) {
  const uint32_t flags = route == INTEROP_ROUTE_SHARED ? INTEROP_BUFFER_SHAREABLE : 0;
  struct trip trip = {.size = size, .range = {1, {size / sizeof(uint32_t)}, {256}}, .route = route, .raw = raw};
  open_queues(&trip, flags);
  interop_queue *cuda = trip.cuda.work.queue;
  trip.increment = workload_kernel(interop_queue_get_device(trip.opencl_queue), "increment");
  if (is_adopted) {
    unsigned char *memory;
    CUDA_CALL(cuMemAlloc, (CUdeviceptr *)&memory, size);
    CHECK(interop_cuda_buffer_make_from_native(cuda, memory, size, INTEROP_READ_WRITE, INTEROP_TRANSFER, &trip.buffer));
  } else {
    CHECK(interop_buffer_create(cuda, size, 1, flags, &trip.buffer));
  }
  open_raw_route(&trip);

  compare_rounds(library_trip, raw_trip, &trip);
  library_trip(&trip);
  expect_words(cuda, trip.buffer, trip.value + 1);
  close_raw_route(&trip);
  interop_buffer_release(trip.buffer);
  interop_kernel_release(trip.increment);
  interop_queue_release(trip.opencl_queue);
  workload_close(&trip.cuda.work);
}

static size_t large_size(void) { return full_or_quick(256, 2) * MIB; }

void row_trip_shareable(void) { compare_trips(large_size(), INTEROP_ROUTE_SHARED, &by_sharing, false); }

void row_trip_ordinary(void) { compare_trips(large_size(), INTEROP_ROUTE_DEVICE_COPY, &by_sharing, false); }

void row_trip_adopted(void) { compare_trips(large_size(), INTEROP_ROUTE_DEVICE_COPY, &by_sharing, true); }

void row_trip_staged(void) { compare_trips(large_size(), INTEROP_ROUTE_STAGED, &by_staging, false); }

void row_trip_cpu(void) { compare_trips(large_size(), INTEROP_ROUTE_STAGED, &in_place, false); }

void row_trip_small(void) { compare_trips(SMALL_SIZE, INTEROP_ROUTE_SHARED, &by_sharing, false); }

void row_trip_small_ordinary(void) { compare_trips(SMALL_SIZE, INTEROP_ROUTE_DEVICE_COPY, &by_sharing, false); }
