#include "heat/native_heater.h"

#include <dlfcn.h>
#include <string.h>

/* The driver's function is looked up rather than linked, so this program starts on a machine that lacks a driver. */
static union {
  void *address;
  void (*function)(void);
} driver_fill;

struct heating {
  interop_buffer *cells;
  struct strip strip;
};

#if INTEROP_HAS_CUDA
#include <interop/cuda.h>

/* A callback only enqueues. The library has made the queue's CUDA context current. */
static int heat_with_cuda(interop_queue *queue, void *closure) {
  const struct heating *heating = closure;
  CUstream stream;
  float *cells;
  CHECK(interop_cuda_queue_get_native(queue, &stream));
  CHECK(interop_cuda_buffer_get_native(heating->cells, queue, INTEROP_WRITE, &cells));
  uint32_t hot_bits;
  memcpy(&hot_bits, &(float){HOT}, sizeof hot_bits);
  __typeof__(cuMemsetD32Async) *fill = (__typeof__(cuMemsetD32Async) *)driver_fill.function;
  return (int)fill((CUdeviceptr)(cells + heating->strip.first), hot_bits, heating->strip.count, stream);
}
#endif

#if INTEROP_HAS_OPENCL
#include <interop/opencl.h>

static int heat_with_opencl(interop_queue *queue, void *closure) {
  const struct heating *heating = closure;
  cl_command_queue native_queue;
  cl_mem cells;
  size_t offset;
  CHECK(interop_opencl_queue_get_native(queue, &native_queue));
  CHECK(interop_opencl_buffer_get_native(heating->cells, queue, INTEROP_WRITE, &cells, &offset));
  const float hot = HOT;
  __typeof__(clEnqueueFillBuffer) *fill = (__typeof__(clEnqueueFillBuffer) *)driver_fill.function;
  return fill(native_queue, cells, &hot, sizeof hot, offset + heating->strip.first * sizeof hot,
              heating->strip.count * sizeof hot, 0, NULL, NULL);
}
#endif

static const struct driver {
  const char *library, *function;
  int (*heat)(interop_queue *queue, void *closure);
} drivers[INTEROP_BACKEND_OPENCL + 1] = {
    [INTEROP_BACKEND_NONE] = {NULL, NULL, NULL},
#if INTEROP_HAS_CUDA
    [INTEROP_BACKEND_CUDA] = {"libcuda.so.1", "cuMemsetD32Async", heat_with_cuda},
#endif
#if INTEROP_HAS_OPENCL
    [INTEROP_BACKEND_OPENCL] = {"libOpenCL.so.1", "clEnqueueFillBuffer", heat_with_opencl},
#endif
};

const char *native_heater_load(interop_backend backend) {
  if (backend >= sizeof drivers / sizeof *drivers) return NULL;
  void *library = dlopen(drivers[backend].library, RTLD_NOW);
  driver_fill.address = library != NULL ? dlsym(library, drivers[backend].function) : NULL;
  if (driver_fill.address == NULL) errx(EXIT_FAILURE, "%s", dlerror());
  return drivers[backend].function;
}

/* Declaring the buffer is what orders the raw call against the kernels, with no wait on either side of it. */
void heat_natively(interop_queue *queue, interop_buffer *cells, struct strip strip) {
  struct heating heating = {cells, strip};
  const interop_callback callback = {
      .run = drivers[interop_queue_get_backend(queue)].heat, .closure = &heating, .closure_size = sizeof heating};
  const interop_arg use = interop_arg_buffer(cells, INTEROP_WRITE);
  CHECK(interop_queue_native_command(queue, &callback, 1, &use));
}
