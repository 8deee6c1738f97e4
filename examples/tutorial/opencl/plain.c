#include "tutorial/opencl/handles.h"

#include "common/check_opencl.h"
#include "tutorial/image.h"

static const char *source = "kernel void brighten(global uchar *pixels) {\n"
                            "  const size_t i = get_global_id(0);\n"
                            "  pixels[i] = pixels[i] * (510 - pixels[i]) / 255;\n"
                            "}\n"
                            "kernel void count(global const uchar *pixels, global uint *bins) {\n"
                            "  atomic_inc(&bins[pixels[get_global_id(0)]]);\n"
                            "}\n";

static uint8_t image[PIXELS];

static cl_device_id first_device(void) {
  enum { MOST_PLATFORMS = 16 };
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_uint count;
  cl_device_id device;
  CHECK_CL(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
  for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS) return device;
  errx(EXIT_FAILURE, "OpenCL has no device; pocl-opencl-icd gives it one");
}

static void build_kernels(struct plain *plain) {
  cl_int code;
  cl_program program = clCreateProgramWithSource(plain->context, 1, &source, NULL, &code);
  check_opencl("clCreateProgramWithSource", code);
  CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  plain->brighten = clCreateKernel(program, "brighten", &code);
  check_opencl("clCreateKernel", code);
  plain->count = clCreateKernel(program, "count", &code);
  check_opencl("clCreateKernel", code);
  CHECK_CL(clReleaseProgram(program));
}

struct plain *plain_open(void) {
  static struct plain plain;
  cl_device_id device = first_device();
  cl_int code;
  plain.context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check_opencl("clCreateContext", code);
  plain.queue = clCreateCommandQueue(plain.context, device, 0, &code);
  check_opencl("clCreateCommandQueue", code);
  build_kernels(&plain);
  draw_image(image);
  plain.pixels = clCreateBuffer(plain.context, CL_MEM_COPY_HOST_PTR, PIXELS, image, &code);
  check_opencl("clCreateBuffer", code);
  plain.bins = clCreateBuffer(plain.context, CL_MEM_READ_WRITE, SHADES * sizeof(uint32_t), NULL, &code);
  check_opencl("clCreateBuffer", code);
  return &plain;
}

void plain_brighten(const struct plain *plain) {
  CHECK_CL(clSetKernelArg(plain->brighten, 0, sizeof(cl_mem), &plain->pixels));
  CHECK_CL(clEnqueueNDRangeKernel(plain->queue, plain->brighten, 1, NULL, &(size_t){PIXELS}, NULL, 0, NULL, NULL));
}

void plain_clear(const struct plain *plain) {
  const uint32_t zero = 0;
  CHECK_CL(clEnqueueFillBuffer(plain->queue, plain->bins, &zero, sizeof zero, 0, SHADES * sizeof zero, 0, NULL, NULL));
}

void plain_count(const struct plain *plain) {
  CHECK_CL(clSetKernelArg(plain->count, 0, sizeof(cl_mem), &plain->pixels));
  CHECK_CL(clSetKernelArg(plain->count, 1, sizeof(cl_mem), &plain->bins));
  CHECK_CL(clEnqueueNDRangeKernel(plain->queue, plain->count, 1, NULL, &(size_t){PIXELS}, NULL, 0, NULL, NULL));
}

void plain_check_and_close(struct plain *plain) {
  uint32_t bins[SHADES];
  CHECK_CL(clEnqueueReadBuffer(plain->queue, plain->pixels, CL_TRUE, 0, sizeof image, image, 0, NULL, NULL));
  CHECK_CL(clEnqueueReadBuffer(plain->queue, plain->bins, CL_TRUE, 0, sizeof bins, bins, 0, NULL, NULL));
  check_results(image, bins);
  CHECK_CL(clReleaseMemObject(plain->pixels));
  CHECK_CL(clReleaseMemObject(plain->bins));
  CHECK_CL(clReleaseKernel(plain->brighten));
  CHECK_CL(clReleaseKernel(plain->count));
  CHECK_CL(clReleaseCommandQueue(plain->queue));
  CHECK_CL(clReleaseContext(plain->context));
}
