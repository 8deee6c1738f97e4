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
foreach(part CUDA OPENCL LEVEL_ZERO DLPACK)
  if(NOT INTEROP_${part}_INCLUDE_DIR)
    set(INTEROP_HAS_${part} OFF)
  endif()
endforeach()

foreach(folder basic two_abis gemm fft cub python mpi)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
