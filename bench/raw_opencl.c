#include "raw_opencl.h"

struct raw_opencl raw_opencl;

#define FIND(name) RAW_FIND(raw_opencl, library, name)

void raw_opencl_load(void) {
  void *library = raw_open("libOpenCL.so.1");
  RAW_OPENCL_FUNCTIONS(FIND)
}
