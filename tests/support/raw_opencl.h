/* The OpenCL calls that tests make themselves, usable once raw_for(INTEROP_BACKEND_OPENCL) has been called. */
#ifndef TESTS_RAW_OPENCL_H
#define TESTS_RAW_OPENCL_H

#include "raw.h"

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <interop/opencl.h>

/* clang-format off */
#define RAW_OPENCL_CALLS(X)                                                                                            \
  X(BuildProgram) X(CreateBuffer) X(CreateCommandQueue) X(CreateContext) X(CreateImage) X(CreateKernel)                \
  X(CreateProgramWithSource) X(CreateSubBuffer) X(CreateSubDevices) X(CreateUserEvent) X(EnqueueFillBuffer)            \
  X(EnqueueMarkerWithWaitList) X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(Finish) X(GetCommandQueueInfo)           \
  X(GetContextInfo) X(GetDeviceInfo) X(GetEventInfo) X(GetKernelInfo) X(GetMemObjectInfo) X(GetProgramInfo)            \
  X(ReleaseCommandQueue) X(ReleaseContext) X(ReleaseDevice) X(ReleaseEvent) X(ReleaseKernel) X(ReleaseMemObject)       \
  X(ReleaseProgram) X(RetainCommandQueue) X(RetainContext) X(RetainEvent) X(RetainKernel) X(RetainMemObject)           \
  X(RetainProgram) X(SetKernelArg) X(SetUserEventStatus) X(WaitForEvents) X(EnqueueCopyBuffer)           \
  X(SVMAlloc) X(SVMFree) X(EnqueueSVMMemcpy) X(GetExtensionFunctionAddressForPlatform) X(CreatePipe)
/* clang-format on */

#define RAW_OPENCL_MEMBER(name) __typeof__(cl##name) *name; /* NOLINT(bugprone-macro-parentheses): a declarator */
extern struct raw_opencl_calls { RAW_OPENCL_CALLS(RAW_OPENCL_MEMBER) } cl;

#define CHECK_CL(call) check_cl(call, #call, __FILE__, __LINE__)
void check_cl(cl_int code, const char *call, const char *file, int line);

cl_device_id raw_opencl_device(interop_device *device);
cl_program raw_opencl_build(struct raw_place place, const char *source);

#endif
