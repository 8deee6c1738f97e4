#include "raw_frames.h"

#include "../vendor_test.h"

#include <dlfcn.h>
#include <err.h>

/* The driver is opened at run time, so the program builds and skips without one. */
/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
  X(cuCtxSetCurrent) X(cuStreamCreate) X(cuStreamSynchronize) X(cuStreamDestroy_v2) X(cuLaunchKernelEx) \
  X(cuImportExternalMemory) X(cuExternalMemoryGetMappedBuffer) X(cuMemFree_v2) X(cuDestroyExternalMemory) \
  X(cuImportExternalSemaphore) X(cuWaitExternalSemaphoresAsync) X(cuSignalExternalSemaphoresAsync) \
  X(cuDestroyExternalSemaphore)
/* clang-format on */
#define MEMBER(name) __typeof__(name) *(name);
#define LOAD(name) driver.name = (__typeof__(name) *)find_function(library, #name);
#define CUDA(name, ...) check(driver.name(__VA_ARGS__), #name)

static struct { DRIVER_FUNCTIONS(MEMBER) } driver;

static void check(CUresult result, const char *call) {
  if (result != CUDA_SUCCESS) errx(EXIT_FAILURE, "FAILED: %s gave CUresult %d", call, result);
}

static void *find_function(void *library, const char *name) {
  void *function = dlsym(library, name);
  if (function == NULL) errx(EXIT_SKIPPED, "skipped: the CUDA driver lacks %s", name);
  return function;
}

static void load_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == NULL) errx(EXIT_SKIPPED, "skipped: %s", dlerror());
  DRIVER_FUNCTIONS(LOAD)
}

/* CUDA takes over the descriptors that it imports. */
static void import_pixels(struct raw_frames *raw, interop_external_memory memory) {
  const CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle = {
      .type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, .handle.fd = memory.descriptor, .size = memory.allocation_size};
  const CUDA_EXTERNAL_MEMORY_BUFFER_DESC part = {.offset = memory.offset, .size = memory.size};
  CUDA(cuImportExternalMemory, &raw->memory, &handle);
  CUDA(cuExternalMemoryGetMappedBuffer, &raw->pixels, raw->memory, &part);
}

static CUexternalSemaphore import_timeline(interop_external_semaphore external) {
  const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC handle = {.type = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD,
                                                      .handle.fd = external.descriptor};
  CUexternalSemaphore semaphore;
  CUDA(cuImportExternalSemaphore, &semaphore, &handle);
  return semaphore;
}

struct raw_frames raw_frames_open(const struct screen *screen, interop_kernel *draw, interop_device *device,
                                  const interop_range *range) {
  load_driver();
  struct raw_frames raw = {0};
  CUcontext context;
  size_t total;
  must(interop_cuda_context_get_native(interop_kernel_get_context(draw), 1, &context, &total));
  must(interop_cuda_kernel_get_native(draw, device, &raw.function));
  CUDA(cuCtxSetCurrent, context);
  CUDA(cuStreamCreate, &raw.stream, CU_STREAM_NON_BLOCKING);
  raw.launch = (CUlaunchConfig){.gridDimX = (unsigned)(range->global[0] / range->group[0]),
                                .gridDimY = (unsigned)(range->global[1] / range->group[1]),
                                .gridDimZ = 1,
                                .blockDimX = (unsigned)range->group[0],
                                .blockDimY = (unsigned)range->group[1],
                                .blockDimZ = 1,
                                .hStream = raw.stream};
  import_pixels(&raw, vulkan_buffer_export(&screen->pixels));
  raw.drawn = import_timeline(vulkan_semaphore_export(&screen->to_vulkan));
  raw.copied = import_timeline(vulkan_semaphore_export(&screen->from_vulkan));
  return raw;
}

void raw_frames_close(const struct raw_frames *raw) {
  CUDA(cuStreamSynchronize, raw->stream);
  CUDA(cuDestroyExternalSemaphore, raw->copied);
  CUDA(cuDestroyExternalSemaphore, raw->drawn);
  CUDA(cuMemFree_v2, raw->pixels);
  CUDA(cuDestroyExternalMemory, raw->memory);
  CUDA(cuStreamDestroy_v2, raw->stream);
}

void raw_frames_submit(const struct raw_frames *raw, uint32_t frame) {
  const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS wait = {.params.fence.value = frame - 1};
  const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS signal = {.params.fence.value = frame};
  struct {
    CUdeviceptr pixels;
    uint32_t frame, delay;
  } block = {raw->pixels, frame, 0};
  size_t size = sizeof block;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &block, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  CUDA(cuWaitExternalSemaphoresAsync, &raw->copied, &wait, 1, raw->stream);
  CUDA(cuLaunchKernelEx, &raw->launch, raw->function, NULL, extra);
  CUDA(cuSignalExternalSemaphoresAsync, &raw->drawn, &signal, 1, raw->stream);
}
