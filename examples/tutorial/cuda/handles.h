#ifndef TUTORIAL_CUDA_HANDLES_H
#define TUTORIAL_CUDA_HANDLES_H

#include <cuda.h>

struct plain {
  CUdevice device;
  CUstream stream;
  CUmodule module;
  CUfunction brighten, count;
  CUdeviceptr pixels, bins;
};

#endif
