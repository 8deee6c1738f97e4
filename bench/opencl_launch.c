/* Launches on OpenCL, on the library's own kernel, memory and queue. */
#include "raw_opencl.h"
#include "rows.h"
#include "workload.h"

struct opencl_workload {
  struct workload work;
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem memories[WORKLOAD_BUFFERS];
};

/* Arguments go with a launch in the library, so the baseline sets them each time too. */
static size_t raw_launches(void *state) {
  struct opencl_workload *on = state;
  const interop_range *range = &on->work.range;
  for (size_t i = 0; i < on->work.round_size; i++) {
    for (cl_uint index = 0; index < WORKLOAD_BUFFERS; index++)
      OPENCL_CALL(clSetKernelArg, on->kernel, index, sizeof(cl_mem), &on->memories[index]);
    OPENCL_CALL(clEnqueueNDRangeKernel, on->queue, on->kernel, 1, NULL, range->global, range->group, 0, NULL, NULL);
    on->work.launches++;
  }
  OPENCL_CALL(clFinish, on->queue);
  return on->work.round_size;
}

static void compare_with_raw_launches(const char *selector, round_function *round) {
  struct opencl_workload on;
  workload_open(&on.work, need_device(selector));
  raw_opencl_load();
  CHECK(interop_opencl_queue_get_native(on.work.queue, &on.queue));
  CHECK(interop_opencl_kernel_get_native(on.work.kernel, &on.kernel));
  for (size_t i = 0; i < WORKLOAD_BUFFERS; i++)
    CHECK(interop_opencl_buffer_get_native(on.work.buffers[i], on.work.queue, on.work.args[i].access, &on.memories[i],
                                           NULL));
  compare_rounds(round, raw_launches, &on);
  workload_close(&on.work);
}

void row_opencl_gpu_launch(void) { compare_with_raw_launches("opencl:gpu", workload_round); }

void row_opencl_cpu_launch(void) { compare_with_raw_launches("opencl:cpu", workload_round); }

void row_opencl_cpu_noise(void) { compare_with_raw_launches("opencl:cpu", raw_launches); }
