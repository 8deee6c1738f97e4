/* The name of Intel's CPU runtime, which can hang in any wait for an out-of-order queue that is busy. */
#include "layer.h"

static cl_icd_dispatch below;

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value,
                                size_t *total) {
  static const char intel[] = "Intel(R) OpenCL";
  if (name == CL_PLATFORM_NAME) return answer(intel, sizeof intel, capacity, value, total);
  return below.clGetPlatformInfo(platform, name, capacity, value, total);
}

static bool is_out_of_order(cl_command_queue queue) {
  cl_command_queue_properties properties = 0;
  if (queue) below.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static cl_int finish(cl_command_queue queue) {
  require(!is_out_of_order(queue), "clFinish can hang on an out-of-order queue");
  return below.clFinish(queue);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
  for (cl_uint i = 0; i < count; i++) {
    cl_int state = CL_COMPLETE;
    cl_command_queue queue = NULL;
    below.clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state > CL_COMPLETE)
      below.clGetEventInfo(events[i], CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), (void *)&queue, NULL);
    require(!is_out_of_order(queue), "clWaitForEvents can hang on an out-of-order queue");
  }
  return below.clWaitForEvents(count, events);
}

static cl_int release_queue(cl_command_queue queue) {
  quirks_state.queue_releases += is_out_of_order(queue);
  return below.clReleaseCommandQueue(queue);
}

void act_as_intel(cl_icd_dispatch *table) {
  below = *table;
  table->clGetPlatformInfo = get_platform_info;
  table->clFinish = finish;
  table->clWaitForEvents = wait_for_events;
  table->clReleaseCommandQueue = release_queue;
}
