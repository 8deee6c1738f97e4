/* The lanes' hand-written side on OpenCL. */
#include "lanes.h"
#include "raw_opencl.h"

static struct raw_lane open_lane(interop_queue *queue, interop_kernel *kernel) {
  cl_command_queue native;
  cl_kernel function;
  raw_opencl_load();
  CHECK(interop_opencl_queue_get_native(queue, &native));
  CHECK(interop_opencl_kernel_get_native(kernel, &function));
  return (struct raw_lane){.queue = native, .kernel = function};
}

static void close_lane(const struct raw_lane *lane) { (void)lane; }

static void *memory_of(interop_buffer *buffer, interop_queue *queue) {
  cl_mem memory;
  CHECK(interop_opencl_buffer_get_native(buffer, queue, INTEROP_READ_WRITE, &memory, NULL));
  return memory;
}

static void upload(const struct raw_lane *lane, void *memory, size_t offset, size_t size, const void *from) {
  OPENCL_CALL(clEnqueueWriteBuffer, lane->queue, memory, CL_FALSE, offset, size, from, 0, NULL, NULL);
}

static void download(const struct raw_lane *lane, void *memory, size_t offset, size_t size, void *to) {
  OPENCL_CALL(clEnqueueReadBuffer, lane->queue, memory, CL_FALSE, offset, size, to, 0, NULL, NULL);
}

/* A global offset saves making a sub-buffer. */
static void increment(const struct raw_lane *lane, void *memory, size_t offset, size_t size) {
  const size_t first = offset / sizeof(uint32_t), count = size / sizeof(uint32_t), group = CHUNK_GROUP_SIZE;
  OPENCL_CALL(clSetKernelArg, lane->kernel, 0, sizeof(cl_mem), &memory);
  OPENCL_CALL(clEnqueueNDRangeKernel, lane->queue, lane->kernel, 1, &first, &count, &group, 0, NULL, NULL);
}

static void launch(const struct raw_lane *lane, const interop_range *range, size_t count, const interop_arg *values) {
  for (cl_uint i = 0; i < count; i++) OPENCL_CALL(clSetKernelArg, lane->kernel, i, values[i].size, values[i].data);
  OPENCL_CALL(clEnqueueNDRangeKernel, lane->queue, lane->kernel, range->dimensions, NULL, range->global, range->group,
              0, NULL, NULL);
}

static void follow(const struct raw_lane *lane, const struct raw_lane *earlier) {
  cl_event marker;
  OPENCL_CALL(clEnqueueMarkerWithWaitList, earlier->queue, 0, NULL, &marker);
  OPENCL_CALL(clFlush, earlier->queue);
  OPENCL_CALL(clEnqueueBarrierWithWaitList, lane->queue, 1, &marker, NULL);
  OPENCL_CALL(clReleaseEvent, marker);
}

static void finish(const struct raw_lane *lane) { OPENCL_CALL(clFinish, lane->queue); }

const struct raw_driver opencl_cpu_driver = {"opencl:cpu", open_lane, close_lane, memory_of, upload,
                                             download,     increment, launch,     follow,    finish};
