/* For raw OpenCL calls. Each ends the process at an error, and names the call. */
#ifndef EXAMPLES_CHECK_OPENCL_H
#define EXAMPLES_CHECK_OPENCL_H

#include <CL/cl.h>
#include <err.h>
#include <stdlib.h>

#define CHECK_CL(call) check_opencl(#call, call)

static inline void check_opencl(const char *call, cl_int code) {
  if (code != CL_SUCCESS) errx(EXIT_FAILURE, "%s gave OpenCL's error %d", call, code);
}

#endif
