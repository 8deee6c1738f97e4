/* Kernels of the library and raw OpenCL calls take turns on one queue and one buffer. */
#include "job.h"

#include <interop/opencl.h>

static int copy_lower_half(interop_queue *queue, void *buffer) {
  const size_t half = HALF * sizeof(uint32_t);
  cl_command_queue native;
  cl_mem memory;
  size_t offset;
  CHECK(interop_opencl_queue_get_native(queue, &native));
  CHECK(interop_opencl_buffer_get_native((interop_buffer *)buffer, queue, INTEROP_READ_WRITE, &memory, &offset));
  return clEnqueueCopyBuffer(native, memory, memory, offset, offset + half, half, 0, NULL, NULL);
}

/* Memory that the program allocates and fills itself becomes the first number. */
static void copy_from_own_memory(job *job, cl_command_queue native) {
  uint32_t value = 77;
  cl_context context;
  cl_int error;
  CHECK(interop_opencl_context_get_native(interop_queue_get_context(job->queue), &context));
  cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof value, NULL, &error);
  CHECK(error);
  CHECK(clEnqueueFillBuffer(native, memory, &value, sizeof value, 0, sizeof value, 0, NULL, NULL));

  interop_buffer *adopted;
  CHECK(interop_opencl_buffer_make_from_native(job->queue, memory, INTEROP_READ, INTEROP_TRANSFER, &adopted));
  CHECK(interop_queue_copy(job->queue, job->numbers, 0, adopted, 0, sizeof value));
  interop_buffer_release(adopted);
  job->expected[0] = value;
}

int main(int argc, char **argv) {
  job job;
  cl_command_queue native;
  job_start(&job, argc > 1 ? argv[1] : "opencl");
  CHECK(interop_opencl_queue_get_native(job.queue, &native));

  job_launch(&job);
  job_copy_natively(&job, copy_lower_half);
  copy_from_own_memory(&job, native);
  job_launch(&job);

  uint32_t seen[COUNT];
  cl_mem memory;
  CHECK(interop_opencl_buffer_get_native(job.numbers, job.queue, INTEROP_READ, &memory, NULL));
  CHECK(clEnqueueReadBuffer(native, memory, CL_TRUE, 0, sizeof seen, seen, 0, NULL, NULL));
  EXPECT(memcmp(seen, job.expected, sizeof seen) == 0);

  job_finish(&job);
  return 0;
}
