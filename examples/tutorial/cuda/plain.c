#include "tutorial/cuda/handles.h"

#include "tutorial/image.h"

#include <err.h>
#include <nvrtc.h>
#include <stdlib.h>

/* The driver and NVRTC both give 0 for success. */
#define CHECK_CU(call) check_cuda(#call, (int)(call))

enum { BLOCK = 256 };

static const char source[] = "extern \"C\" __global__ void brighten(unsigned char *pixels) {\n"
                             "  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "  pixels[i] = pixels[i] * (510 - pixels[i]) / 255;\n"
                             "}\n"
                             "extern \"C\" __global__ void count(const unsigned char *pixels, unsigned *bins) {\n"
                             "  atomicAdd(&bins[pixels[blockIdx.x * blockDim.x + threadIdx.x]], 1u);\n"
                             "}\n";

static uint8_t image[PIXELS];

static void check_cuda(const char *call, int code) {
  if (code != 0) errx(EXIT_FAILURE, "%s gave the error %d", call, code);
}

static void build_kernels(struct plain *plain) {
  nvrtcProgram program;
  size_t size;
  CHECK_CU(nvrtcCreateProgram(&program, source, "histogram.cu", 0, NULL, NULL));
  CHECK_CU(nvrtcCompileProgram(program, 0, NULL));
  CHECK_CU(nvrtcGetPTXSize(program, &size));
  char *ptx = malloc(size);
  if (ptx == NULL) err(EXIT_FAILURE, "allocating %zu bytes", size);
  CHECK_CU(nvrtcGetPTX(program, ptx));
  CHECK_CU(nvrtcDestroyProgram(&program));
  CHECK_CU(cuModuleLoadData(&plain->module, ptx));
  free(ptx);
  CHECK_CU(cuModuleGetFunction(&plain->brighten, plain->module, "brighten"));
  CHECK_CU(cuModuleGetFunction(&plain->count, plain->module, "count"));
}

struct plain *plain_open(void) {
  static struct plain plain;
  CUcontext context;
  CHECK_CU(cuInit(0));
  CHECK_CU(cuDeviceGet(&plain.device, 0));
  CHECK_CU(cuDevicePrimaryCtxRetain(&context, plain.device));
  CHECK_CU(cuCtxSetCurrent(context));
  CHECK_CU(cuStreamCreate(&plain.stream, CU_STREAM_NON_BLOCKING));
  build_kernels(&plain);
  draw_image(image);
  CHECK_CU(cuMemAlloc(&plain.pixels, PIXELS));
  CHECK_CU(cuMemAlloc(&plain.bins, SHADES * sizeof(uint32_t)));
  CHECK_CU(cuMemcpyHtoDAsync(plain.pixels, image, PIXELS, plain.stream));
  return &plain;
}

void plain_brighten(const struct plain *plain) {
  void *args[] = {(void *)&plain->pixels};
  CHECK_CU(cuLaunchKernel(plain->brighten, PIXELS / BLOCK, 1, 1, BLOCK, 1, 1, 0, plain->stream, args, NULL));
}

void plain_clear(const struct plain *plain) { CHECK_CU(cuMemsetD32Async(plain->bins, 0, SHADES, plain->stream)); }

void plain_count(const struct plain *plain) {
  void *args[] = {(void *)&plain->pixels, (void *)&plain->bins};
  CHECK_CU(cuLaunchKernel(plain->count, PIXELS / BLOCK, 1, 1, BLOCK, 1, 1, 0, plain->stream, args, NULL));
}

void plain_check_and_close(struct plain *plain) {
  uint32_t bins[SHADES];
  CHECK_CU(cuMemcpyDtoHAsync(image, plain->pixels, sizeof image, plain->stream));
  CHECK_CU(cuMemcpyDtoHAsync(bins, plain->bins, sizeof bins, plain->stream));
  CHECK_CU(cuStreamSynchronize(plain->stream));
  check_results(image, bins);
  CHECK_CU(cuMemFree(plain->pixels));
  CHECK_CU(cuMemFree(plain->bins));
  CHECK_CU(cuModuleUnload(plain->module));
  CHECK_CU(cuStreamDestroy(plain->stream));
  CHECK_CU(cuDevicePrimaryCtxRelease(plain->device));
}
