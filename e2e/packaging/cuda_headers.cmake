# Prints the folder of CUDA's headers that a build would use. check.sh runs it beside the unpacked source.
cmake_minimum_required(VERSION 3.22...4.0)
include(source/cmake/VendorHeaders.cmake)
message("${INTEROP_CUDA_INCLUDE_DIR}")
