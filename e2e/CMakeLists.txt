# Programs built as a user would build them, against an installed libinterop:
#   cmake -S e2e -B build/e2e -DCMAKE_PREFIX_PATH=<prefix> && cmake --build build/e2e && ctest --test-dir build/e2e
cmake_minimum_required(VERSION 3.22...4.0)
project(interop_e2e LANGUAGES C CXX)
enable_testing()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")

find_package(interop REQUIRED)
include(../cmake/VendorHeaders.cmake)
foreach(part CUDA OPENCL LEVEL_ZERO)
  if(NOT INTEROP_${part}_INCLUDE_DIR)
    set(INTEROP_HAS_${part} OFF)
  endif()
endforeach()

set(INTEROP_CUDA_DOUBLE_DIR "" CACHE PATH "The folder of the test double of libcuda.so.1, for a machine with no driver")
find_library(INTEROP_LIBCUDA libcuda.so.1 PATHS ${INTEROP_CUDA_DOUBLE_DIR})
if(INTEROP_HAS_CUDA AND INTEROP_LIBCUDA)
  message(STATUS "e2e: CUDA runs on ${INTEROP_LIBCUDA}")
  add_library(raw_cuda INTERFACE)
  target_include_directories(raw_cuda SYSTEM INTERFACE ${INTEROP_CUDA_INCLUDE_DIR})
  target_link_libraries(raw_cuda INTERFACE ${INTEROP_LIBCUDA})
  # The double has an NVRTC of its own beside it.
  cmake_path(GET INTEROP_LIBCUDA PARENT_PATH folder)
  set(raw_cuda_environment LD_LIBRARY_PATH=path_list_append:${folder})
else()
  message(STATUS "e2e: skipping basic/cuda.c and two_abis; they need CUDA's headers and NVIDIA's driver")
endif()

foreach(folder basic two_abis gemm fft cub solver mpi processes vulkan sycl openmp)
  add_subdirectory(${folder})
endforeach()

include(../examples/Examples.cmake)
add_example(two_devices ../examples/heat/kernels.h ../examples/two_devices/main.c ../examples/heat/plate.c
            ../examples/heat/slab.c)
add_test(NAME two_devices COMMAND two_devices)
set_tests_properties(two_devices PROPERTIES TIMEOUT 120)
if(TARGET raw_cuda)
  add_test(NAME two_devices_of_two_backends COMMAND two_devices cuda opencl:cpu)
  set_tests_properties(two_devices_of_two_backends PROPERTIES TIMEOUT 120
                       ENVIRONMENT_MODIFICATION ${raw_cuda_environment})
endif()
