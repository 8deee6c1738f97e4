#ifndef TUTORIAL_OPENCL_HANDLES_H
#define TUTORIAL_OPENCL_HANDLES_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

struct plain {
  cl_context context;
  cl_command_queue queue;
  cl_kernel brighten, count;
  cl_mem pixels, bins;
};

#endif
