/* How a layer replies to a clGet*Info call. Include it after choosing the version of OpenCL's headers. */
#ifndef TESTS_OPENCL_ANSWER_H
#define TESTS_OPENCL_ANSWER_H

#include <CL/cl.h>
#include <string.h>

static inline cl_int answer(const void *bytes, size_t size, size_t capacity, void *value, size_t *total) {
  if (value && capacity < size) return CL_INVALID_VALUE;
  if (value) memcpy(value, bytes, size);
  if (total) *total = size;
  return CL_SUCCESS;
}

#endif
