/* The recipe that needs OpenCL. */
#define CL_TARGET_OPENCL_VERSION 120

#include "common/check_opencl.h"
#include "recipes/support.h"

#include <interop/opencl.h>

enum { WIDTH = 64 };

static const char source[] = "kernel void between(read_only image2d_t image, sampler_t sampler, global float *out) {\n"
                             "  const size_t i = get_global_id(0);\n"
                             "  out[i] = read_imagef(image, sampler, (float2)(i + 1.0f, 0.5f)).x;\n"
                             "}\n";

/* Fills `out` with the values halfway between each two of the WIDTH in `row`. */
static void interpolate(interop_queue *queue, interop_kernel *between, float *row, interop_buffer *out) {
  cl_context context;
  cl_int code;
  CHECK(interop_opencl_context_get_native(interop_queue_get_context(queue), &context));
  const cl_image_format format = {CL_R, CL_FLOAT};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = 1};
  cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, row, &code);
  check_opencl("clCreateImage", code);
  cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, &code);
  check_opencl("clCreateSampler", code);

  const interop_arg args[] = {interop_arg_value(&image, sizeof image), interop_arg_value(&sampler, sizeof sampler),
                              interop_arg_buffer(out, INTEROP_WRITE)};
  CHECK(interop_queue_launch(queue, between, &(interop_range){.dimensions = 1, .global = {WIDTH - 1}}, 3, args));
  CHECK(interop_queue_wait(queue));
  CHECK_CL(clReleaseSampler(sampler));
  CHECK_CL(clReleaseMemObject(image));
}

static void skip_without_images(interop_queue *queue) {
  cl_device_id device;
  cl_bool has_images;
  CHECK(interop_opencl_device_get_native(interop_queue_get_device(queue), &device));
  CHECK_CL(clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL));
  if (!has_images) errx(EXIT_SKIPPED, "skipped: the device has no images");
}

int main(int argc, char **argv) {
  interop_queue *queue = open_queue(argc, argv, "opencl", 0);
  skip_without_images(queue);
  interop_kernel *between = build_kernel(queue, INTEROP_FORMAT_OPENCL_C, source, "between");
  interop_buffer *out = make_ramp(queue, WIDTH - 1, 0);
  float row[WIDTH];
  for (int i = 0; i < WIDTH; i++) row[i] = 4 * (float)i;

  interpolate(queue, between, row, out);
  expect_ramp("image and sampler", out, 2, 4);

  interop_buffer_release(out);
  interop_kernel_release(between);
  interop_queue_release(queue);
}
