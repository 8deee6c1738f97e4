find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "libinterop: skipping the check of the kernels' machine code; install python3 to run it")
  return()
endif()

add_executable(write_cubin write_cubin.c $<FILTER:$<TARGET_OBJECTS:interop>,EXCLUDE,backends/cuda/check>)
target_include_directories(write_cubin PRIVATE ${PROJECT_SOURCE_DIR}/src ${interop_public_folders})
target_include_directories(write_cubin SYSTEM PRIVATE ${INTEROP_CUDA_INCLUDE_DIR})
target_link_libraries(write_cubin PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(write_cubin PRIVATE $<$<BOOL:${INTEROP_COVERAGE}>:--coverage>)

# A toolkit has it, and so has NVIDIA's wheel, which scripts/packages.sh installs.
file(GLOB wheel_folders ${PROJECT_SOURCE_DIR}/build/python/lib/python3*/site-packages/nvidia/cu*/bin)
find_program(INTEROP_TEST_NVDISASM nvdisasm HINTS ${wheel_folders} ${INTEROP_CUDA_INCLUDE_DIR}/../bin)
interop_add_test(cuda_disassembly Python3::Interpreter
                 ARGS -B ${CMAKE_CURRENT_SOURCE_DIR}/test_waits.py
                 ENVIRONMENT WRITE_CUBIN=$<TARGET_FILE:write_cubin> NVDISASM=${INTEROP_TEST_NVDISASM})
