# For the Python package: prefers the headers in the wheels that pyproject.toml requires, to any on the machine.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(*filter(None, sys.path), sep=';', end='')"
                OUTPUT_VARIABLE python_folders)
set(in_wheels PATHS ${python_folders} PATH_SUFFIXES nvidia/cu13/include tvm_ffi/include NO_DEFAULT_PATH)
find_path(INTEROP_CUDA_INCLUDE_DIR nvrtc.h ${in_wheels})
find_path(INTEROP_OPENCL_INCLUDE_DIR CL/cl.h ${in_wheels})
find_path(INTEROP_DLPACK_INCLUDE_DIR dlpack/dlpack.h ${in_wheels})
if(NOT EXISTS ${INTEROP_CUDA_INCLUDE_DIR}/cuda.h)
  unset(INTEROP_CUDA_INCLUDE_DIR CACHE)
endif()
