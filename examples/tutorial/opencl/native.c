/* The lines of the steps that are particular to OpenCL. */
#include "tutorial/opencl/handles.h"

#include "tutorial/job.h"

#include <interop/opencl.h>

void wrap_handles(const struct plain *plain, struct job *job) {
  const uint32_t access = INTEROP_READ_WRITE;
  CHECK(interop_opencl_queue_make_from_native(NULL, plain->queue, INTEROP_BORROW, &job->queue));
  interop_context *context = interop_queue_get_context(job->queue);
  CHECK(interop_opencl_kernel_make_from_native(context, plain->brighten, INTEROP_BORROW, &job->brighten));
  CHECK(interop_opencl_kernel_make_from_native(context, plain->count, INTEROP_BORROW, &job->count));
  CHECK(interop_opencl_buffer_make_from_native(job->queue, plain->pixels, access, INTEROP_BORROW, &job->pixels));
  CHECK(interop_opencl_buffer_make_from_native(job->queue, plain->bins, access, INTEROP_BORROW, &job->bins));
}

int enqueue_clear(interop_queue *queue, void *bins) {
  cl_command_queue native;
  cl_mem memory;
  const uint32_t zero = 0;
  CHECK(interop_opencl_queue_get_native(queue, &native));
  CHECK(interop_opencl_buffer_get_native(bins, queue, INTEROP_WRITE, &memory, NULL));
  return clEnqueueFillBuffer(native, memory, &zero, sizeof zero, 0, SHADES * sizeof zero, 0, NULL, NULL);
}
