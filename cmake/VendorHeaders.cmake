# Finds INTEROP_<PART>_INCLUDE_DIR for each optional part. Only headers are needed: drivers are opened at run time.
find_program(INTEROP_NVCC nvcc)
cmake_path(GET INTEROP_NVCC PARENT_PATH interop_nvcc_folder)
find_path(INTEROP_CUDA_INCLUDE_DIR cudaTypedefs.h
          HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME ${interop_nvcc_folder}/.. /usr/local/cuda /opt/cuda
          PATH_SUFFIXES include)
find_path(INTEROP_OPENCL_INCLUDE_DIR CL/cl.h PATHS ${INTEROP_CUDA_INCLUDE_DIR})
find_path(INTEROP_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h)
find_path(INTEROP_DLPACK_INCLUDE_DIR dlpack/dlpack.h)

# Debian 12 packages CUDA 11.8, which lacks the entry points that the backend asks the driver for. A toolkit can
# also be installed without NVRTC.
if(INTEROP_CUDA_INCLUDE_DIR)
  file(STRINGS ${INTEROP_CUDA_INCLUDE_DIR}/cuda.h interop_cuda_version REGEX "^#define CUDA_VERSION ")
  string(REGEX MATCH "[0-9]+" interop_cuda_version "${interop_cuda_version}")
  if(interop_cuda_version LESS 12000 OR NOT EXISTS ${INTEROP_CUDA_INCLUDE_DIR}/nvrtc.h)
    unset(INTEROP_CUDA_INCLUDE_DIR CACHE)
  endif()
endif()
