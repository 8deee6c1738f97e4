# Test doubles of libcuda.so.1 and NVRTC. A test gets them with LD_LIBRARY_PATH=${CUDA_DOUBLE_DIR}.
if(NOT INTEROP_CUDA_INCLUDE_DIR)
  return()
endif()
set(CUDA_DOUBLE_DIR ${CMAKE_CURRENT_BINARY_DIR}/driver CACHE INTERNAL "")
# The same, as a value for the ENVIRONMENT_MODIFICATION of a test.
set(CUDA_DOUBLE_ENVIRONMENT LD_LIBRARY_PATH=path_list_prepend:${CUDA_DOUBLE_DIR} CACHE INTERNAL "")

function(add_double target name version folder)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_include_directories(${target} SYSTEM PRIVATE ${INTEROP_CUDA_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)
endfunction()

add_double(cuda_double cuda 1 ${CUDA_DOUBLE_DIR}
           capture.c context.c control.c descriptor.c device.c entry.c event.c executable.c external_memory.c graph.c
           graph_shape.c green.c grid.c memory.c module.c node.c object.c pool.c semaphore.c stream.c transfer.c
           virtual_memory.c vulkan.c work.c)
set_source_files_properties(grid.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
# Sanitizers misjudge small thread-local blocks of libraries that are opened at run time.
target_compile_options(cuda_double PRIVATE -ftls-model=initial-exec)

add_double(nvrtc_double nvrtc 13 ${CUDA_DOUBLE_DIR} nvrtc.c cubin.c)
# An older one, off the loader's path. The library finds it with CUDA_HOME=${CUDA_DOUBLE_DIR}.
add_double(nvrtc_12_double nvrtc 12 ${CUDA_DOUBLE_DIR}/lib nvrtc.c cubin.c)
add_double(nvrtc_builtins_double nvrtc-builtins 12.8 ${CUDA_DOUBLE_DIR}/lib nvrtc_builtins.c)
add_dependencies(cuda_double nvrtc_double nvrtc_12_double nvrtc_builtins_double)
file(MAKE_DIRECTORY ${CUDA_DOUBLE_DIR}/cache)
foreach(file compile-kernels kernel_abi.h kernel_prelude.hpp include/cooperative_groups.h)
  configure_file(${file} ${CUDA_DOUBLE_DIR}/${file} COPYONLY)
  file(MD5 ${CMAKE_CURRENT_SOURCE_DIR}/${file} hash)
  string(APPEND toolchain_hash ${hash})
endforeach()
target_compile_definitions(nvrtc_double PRIVATE TOOLCHAIN_HASH="${toolchain_hash}" NVRTC_MAJOR=13)
target_compile_definitions(nvrtc_12_double PRIVATE TOOLCHAIN_HASH="${toolchain_hash}" NVRTC_MAJOR=12)

# With OPENCL_LAYERS=${CUDA_DOUBLE_OPENCL_LAYER} too, the first OpenCL device is the same hardware as the first GPU.
set(CUDA_DOUBLE_OPENCL_LAYER "" CACHE INTERNAL "")
if(EXISTS ${INTEROP_OPENCL_INCLUDE_DIR}/CL/cl_layer.h)
  add_double(cuda_double_opencl_layer opencl_layer 1 ${CUDA_DOUBLE_DIR} descriptor.c opencl_layer.c opencl_semaphore.c)
  target_include_directories(cuda_double_opencl_layer SYSTEM PRIVATE ${INTEROP_OPENCL_INCLUDE_DIR})
  add_dependencies(cuda_double cuda_double_opencl_layer)
  set(CUDA_DOUBLE_OPENCL_LAYER ${CUDA_DOUBLE_DIR}/libopencl_layer.so CACHE INTERNAL "")
endif()

# For cuda_double.h.
add_library(cuda_double_controls INTERFACE)
target_include_directories(cuda_double_controls INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(cuda_double_controls SYSTEM INTERFACE ${INTEROP_CUDA_INCLUDE_DIR})
target_link_libraries(cuda_double_controls INTERFACE ${CMAKE_DL_LIBS})
add_dependencies(cuda_double_controls cuda_double)

# For programs that call the driver themselves. It adds no run path, so on a GPU machine they get the real one.
add_library(cuda_driver INTERFACE)
target_link_libraries(cuda_driver INTERFACE cuda_double_controls -L${CUDA_DOUBLE_DIR} -l:libcuda.so.1)

add_executable(cuda_double_test self_test.c)
target_link_libraries(cuda_double_test PRIVATE cuda_driver PkgConfig::CRITERION Threads::Threads test_sanitizers)
interop_add_test(cuda_double cuda_double_test ENVIRONMENT LD_LIBRARY_PATH=${CUDA_DOUBLE_DIR} LABELS sanitize)
