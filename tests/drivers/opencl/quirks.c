/* An OpenCL layer, loaded through OPENCL_LAYERS, that gives PoCL 3.1 the failures of other drivers.
 *
 * - As on Rusticl, an allocation that fails gives CL_OUT_OF_RESOURCES. One of QUIRKS_REFUSED_SIZE bytes does.
 * - As on Intel's CPU runtime, a fill fails with the user event that it waits for, the commands behind it run, and
 *   clFinish reports nothing. The driver below, which would abort, is told that the event succeeded. With
 *   QUIRKS_HIDE_FAILURES the fill's status says that it is complete, as there too, and only a wait gives an error.
 * - As on NVIDIA's driver, a kernel with no parameters, here one named QUIRKS_BARE_KERNEL, doesn't build with
 *   -cl-kernel-arg-info, and asking a program with no kernels for their names crashes.
 *
 * It also refuses what tests name in these variables, while they are set.
 *
 *   QUIRKS_REFUSE_BARRIERS  barriers behind a fill. A second fill with no barrier or clFinish before it aborts.
 *   QUIRKS_REFUSE_FINISH    clFinish
 *   QUIRKS_REFUSE_INFO      the number of a question about a platform, a device or a kernel's argument
 *
 * If QUIRKS_ACT_AS names another file here when it is loaded, such as nvidia, it also does what that file says. */
#include "layer.h"

#include <pthread.h>
#include <stdio.h>

/* Its events are retained for good, so that no other gets their addresses. */
struct gated_fill {
  cl_event gate, event;
  bool has_failed;
  struct gated_fill *next;
};

static cl_icd_dispatch below, layer;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the fills */
static struct gated_fill *fills;
static bool awaits_barrier; /* only tests with one thread use it */

struct quirks_state quirks_state;

void require(bool holds, const char *otherwise) {
  if (holds) return;
  (void)fprintf(stderr, "the OpenCL layer: %s\n", otherwise);
  abort();
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code) {
  if (size != QUIRKS_REFUSED_SIZE) return below.clCreateBuffer(context, flags, size, host, code);
  if (code) *code = CL_OUT_OF_RESOURCES;
  return NULL;
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem memory, const void *pattern, size_t pattern_size,
                          size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  if (awaits_barrier) abort();
  if (getenv("QUIRKS_REFUSE_BARRIERS")) awaits_barrier = true;
  const cl_int code =
      below.clEnqueueFillBuffer(queue, memory, pattern, pattern_size, offset, size, wait_count, waits, event);
  if (code != CL_SUCCESS || wait_count != 1 || !event) return code;
  struct gated_fill *fill = malloc(sizeof *fill);
  if (!fill) abort();
  below.clRetainEvent(*waits);
  below.clRetainEvent(*event);
  pthread_mutex_lock(&lock);
  *fill = (struct gated_fill){*waits, *event, false, fills};
  fills = fill;
  pthread_mutex_unlock(&lock);
  return code;
}

static cl_int set_user_event(cl_event gate, cl_int state) {
  bool gates_a_fill = false;
  pthread_mutex_lock(&lock);
  for (struct gated_fill *fill = fills; fill; fill = fill->next) {
    if (fill->gate != gate) continue;
    fill->has_failed = state < 0;
    gates_a_fill = true;
  }
  pthread_mutex_unlock(&lock);
  return below.clSetUserEventStatus(gate, gates_a_fill ? CL_COMPLETE : state);
}

static bool has_failed(cl_event event) {
  bool found = false;
  pthread_mutex_lock(&lock);
  for (const struct gated_fill *fill = fills; fill; fill = fill->next)
    found |= fill->event == event && fill->has_failed;
  pthread_mutex_unlock(&lock);
  return found;
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t capacity, void *value, size_t *total) {
  const cl_int code = below.clGetEventInfo(event, name, capacity, value, total);
  if (code != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS || !value) return code;
  if (has_failed(event) && !getenv("QUIRKS_HIDE_FAILURES"))
    *(cl_int *)value = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return code;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
  cl_int code = below.clWaitForEvents(count, events);
  for (cl_uint i = 0; code == CL_SUCCESS && i < count; i++)
    if (has_failed(events[i])) code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return code;
}

static cl_int enqueue_barrier(cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event) {
  return awaits_barrier ? CL_OUT_OF_HOST_MEMORY : below.clEnqueueBarrierWithWaitList(queue, count, waits, event);
}

static cl_int finish(cl_command_queue queue) {
  if (getenv("QUIRKS_REFUSE_FINISH")) return CL_OUT_OF_HOST_MEMORY;
  if (awaits_barrier) awaits_barrier = false;
  return below.clFinish(queue);
}

static cl_int flush(cl_command_queue queue) {
  quirks_state.flushes++;
  return below.clFlush(queue);
}

static bool is_refused(cl_uint question) {
  const char *refused = getenv("QUIRKS_REFUSE_INFO");
  return refused && strtoul(refused, NULL, 0) == question;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value,
                                size_t *total) {
  return is_refused(name) ? CL_OUT_OF_HOST_MEMORY : below.clGetPlatformInfo(platform, name, capacity, value, total);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *total) {
  return is_refused(name) ? CL_OUT_OF_HOST_MEMORY : below.clGetDeviceInfo(device, name, capacity, value, total);
}

static cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity, void *value,
                                size_t *total) {
  return is_refused(name) ? CL_OUT_OF_HOST_MEMORY
                          : below.clGetKernelArgInfo(kernel, index, name, capacity, value, total);
}

static _Thread_local bool has_broken_ptx;

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            void(CL_CALLBACK *notify)(cl_program, void *), void *data) {
  quirks_state.builds++;
  const cl_int code = below.clBuildProgram(program, count, devices, options, notify, data);
  const bool is_described = code == CL_SUCCESS && options && strstr(options, "-cl-kernel-arg-info");
  cl_kernel bare = is_described ? below.clCreateKernel(program, QUIRKS_BARE_KERNEL, NULL) : NULL;
  if (bare) below.clReleaseKernel(bare);
  has_broken_ptx = bare != NULL;
  return bare ? CL_BUILD_PROGRAM_FAILURE : code;
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t capacity,
                             void *value, size_t *total) {
  static const char log[] = "ptxas application ptx input, line 9; fatal   : Parsing error near '}': syntax error";
  if (!has_broken_ptx || name != CL_PROGRAM_BUILD_LOG)
    return below.clGetProgramBuildInfo(program, device, name, capacity, value, total);
  if (value && capacity >= sizeof log) memcpy(value, log, sizeof log);
  if (total) *total = sizeof log;
  return CL_SUCCESS;
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t capacity, void *value, size_t *total) {
  size_t count = 1;
  if (name == CL_PROGRAM_KERNEL_NAMES)
    below.clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
  if (count == 0) abort();
  return below.clGetProgramInfo(program, name, capacity, value, total);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names are Khronos's
cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void *value, size_t *total) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  return name == CL_LAYER_API_VERSION ? answer(&version, sizeof version, capacity, value, total) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count, const cl_icd_dispatch **own) {
  *own_count = sizeof layer / sizeof(void *);
  if (count < *own_count) return CL_INVALID_VALUE;
  layer = below = *target;
  layer.clCreateBuffer = create_buffer;
  layer.clEnqueueFillBuffer = fill_buffer;
  layer.clSetUserEventStatus = set_user_event;
  layer.clGetEventInfo = get_event_info;
  layer.clWaitForEvents = wait_for_events;
  layer.clEnqueueBarrierWithWaitList = enqueue_barrier;
  layer.clFinish = finish;
  layer.clFlush = flush;
  layer.clGetPlatformInfo = get_platform_info;
  layer.clGetDeviceInfo = get_device_info;
  layer.clGetKernelArgInfo = get_argument_info;
  layer.clBuildProgram = build_program;
  layer.clGetProgramBuildInfo = get_build_info;
  layer.clGetProgramInfo = get_program_info;
  const char *part = getenv("QUIRKS_ACT_AS");
  if (part && strcmp(part, "nvidia") == 0) act_as_nvidia(&layer);
  if (part && strcmp(part, "intel") == 0) act_as_intel(&layer);
  if (part && strcmp(part, "crowd") == 0) act_as_crowd(&layer);
  if (part && strcmp(part, "kinds") == 0) act_as_kinds(&layer);
  if (part && strcmp(part, "old") == 0) act_as_old(&layer);
  if (part && strcmp(part, "hand_over") == 0) act_as_hand_over(&layer);
  *own = &layer;
  return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
