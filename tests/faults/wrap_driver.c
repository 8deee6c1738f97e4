/* Every driver function that the library looks up is replaced by a relay, which can fail the call instead of making it.
 * So any driver will do, a real one too, and a function that the library starts to use is covered at once. */
#include "fault.h"
#include "relay.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NO_ARGUMENT = -1, OPENCL_OUT_OF_RESOURCES = -5 };

static const struct {
  const char *prefix;
  int no_memory, other; /* the driver's error codes */
} drivers[] = {{"cu", 2, 999},
               {"nvrtc", 1, 11},
               {"cl", OPENCL_OUT_OF_RESOURCES, OPENCL_OUT_OF_RESOURCES},
               {"ze", 0x70000003, 0x7ffffffe}};

/* A working driver doesn't fail these, and if it did there would be nothing to do about it. */
static const char *const infallible[] = {"Destroy",     "Free",        "Release",   "Unload",   "Unmap",
                                         "Unregister",  "clRetain",    "Current",   "GetError", "Extension",
                                         "CaptureMode", "IsCapturing", "EndCapture"};

/* OpenCL functions that return a pointer and put their status in `code`, or that make an `event`. */
static const struct opencl_shape {
  const char *name;
  int code, event;
} opencl_shapes[] = {
    {"clCreateContext", 5, NO_ARGUMENT},
    {"clCreateCommandQueue", 3, NO_ARGUMENT},
    {"clCreateCommandQueueWithProperties", 3, NO_ARGUMENT},
    {"clCreateBuffer", 4, NO_ARGUMENT},
    {"clCreateBufferWithProperties", 5, NO_ARGUMENT},
    {"clCreateSubBuffer", 4, NO_ARGUMENT},
    {"clCreateProgramWithSource", 4, NO_ARGUMENT},
    {"clCreateProgramWithBinary", 6, NO_ARGUMENT},
    {"clCreateProgramWithIL", 3, NO_ARGUMENT},
    {"clCreateKernel", 2, NO_ARGUMENT},
    {"clCreateSemaphoreWithPropertiesKHR", 2, NO_ARGUMENT},
    {"clEnqueueMapBuffer", 9, 8},
    {"clEnqueueUnmapMemObject", NO_ARGUMENT, 5},
    {"clEnqueueMarkerWithWaitList", NO_ARGUMENT, 3},
    {"clEnqueueBarrierWithWaitList", NO_ARGUMENT, 3},
    {"clEnqueueWaitSemaphoresKHR", NO_ARGUMENT, 6},
    {"clEnqueueSignalSemaphoresKHR", NO_ARGUMENT, 6},
};

static struct call {
  char name[64];
  relayed_function *function;
  int error; /* 0 if it never fails */
  struct opencl_shape shape;
} calls[RELAY_COUNT];

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static uintptr_t refuse(const struct call *call, const uintptr_t *arguments) {
  if (call->shape.code == NO_ARGUMENT) return strcmp(call->name, "clSVMAlloc") == 0 ? 0 : (uintptr_t)call->error;
  if (arguments[call->shape.code]) *(int32_t *)arguments[call->shape.code] = call->error;
  return 0;
}

static uintptr_t handle_call(size_t index, const uintptr_t *arguments) {
  const struct call *call = &calls[index];
  const char *name = call->name;
  if (call->error && fault_strikes(FAULT_DRIVER, name)) return refuse(call, arguments);
  if (starts_with(name, "clRelease")) opencl_count_reference((void *)arguments[0], -1, name);
  const uintptr_t result = relay_call(call->function, arguments);
  if (starts_with(name, "clRetain")) opencl_count_reference((void *)arguments[0], 1, name);
  if (starts_with(name, "clCreate") && result) opencl_count_reference((void *)result, 1, name);
  const bool succeeded = call->shape.code == NO_ARGUMENT ? (int32_t)result == 0 : result != 0;
  if (succeeded && call->shape.event != NO_ARGUMENT && arguments[call->shape.event])
    opencl_count_reference(*(void **)arguments[call->shape.event], 1, name);
  if (succeeded && starts_with(name, "cuGetProcAddress")) {
    void **found = (void **)arguments[1];
    *found = driver_intercept((const char *)arguments[0], *found, false);
  }
  if (starts_with(name, "clGetExtensionFunctionAddressForPlatform") && strstr((const char *)arguments[1], "Semaphore"))
    return (uintptr_t)driver_intercept((const char *)arguments[1], (void *)result, false);
  return result;
}

static int choose_error(const char *name) {
  for (size_t i = 0; i < sizeof infallible / sizeof *infallible; i++)
    if (strstr(name, infallible[i])) return 0;
  for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
    if (starts_with(name, drivers[i].prefix))
      return strstr(name, "Alloc") || strstr(name, "Create") ? drivers[i].no_memory : drivers[i].other;
  return 0;
}

void *driver_intercept(const char *name, void *function, bool immune) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards `used`; nothing is locked under it */
  static size_t used;
  /* The offline compiler takes more words than a relay passes on, and is no driver. */
  if (!function || starts_with(name, "ocloc")) return function;
  struct call call = {.error = immune ? 0 : choose_error(name), .shape = {NULL, NO_ARGUMENT, NO_ARGUMENT}};
  snprintf(call.name, sizeof call.name, "%s", name);
  memcpy(&call.function, &function, sizeof function);
  for (size_t i = 0; i < sizeof opencl_shapes / sizeof *opencl_shapes; i++)
    if (strcmp(name, opencl_shapes[i].name) == 0) call.shape = opencl_shapes[i];

  pthread_mutex_lock(&lock);
  size_t index = 0;
  while (index < used && (calls[index].function != call.function || calls[index].error != call.error)) index++;
  if (index == RELAY_COUNT || (starts_with(name, "clCreate") && !call.shape.name)) {
    fprintf(stderr, "the test has no relay for %s\n", name);
    abort();
  }
  if (index == used) calls[used++] = call;
  void *relay = relay_make(index, handle_call);
  pthread_mutex_unlock(&lock);
  return relay;
}

void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name) {
  return driver_intercept(name, __real_dlsym(library, name), false);
}
