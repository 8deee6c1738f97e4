/* What the parts of the OpenCL layer share. */
#ifndef OPENCL_LAYER_H
#define OPENCL_LAYER_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(hidden)

enum { DEVICE_LIST = 0x2051 };

extern cl_icd_dispatch below;

static inline void require(int condition, const char *cause) {
  if (condition) return;
  fprintf(stderr, "OpenCL layer: %s\n", cause);
  abort();
}

int is_twin(cl_device_id device);
/* Gives NULL for a name that isn't one of the semaphores' functions. */
void *find_semaphore_function(const char *name);

#pragma GCC visibility pop

#endif
