if(NOT INTEROP_HAS_CUDA)
  return()
endif()

# Embedded when configuring, so that the program can be copied to a GPU machine and lint needs no build.
function(embed file name)
  set(bytes "")
  if(EXISTS ${file})
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  endif()
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}\n")
endfunction()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS add.cu)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/add.cu)
set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/add.fatbin)
find_program(INTEROP_TEST_NVCC nvcc HINTS ${INTEROP_CUDA_INCLUDE_DIR}/../bin)
if(INTEROP_TEST_NVCC AND ${source} IS_NEWER_THAN ${fatbin})
  execute_process(COMMAND ${INTEROP_TEST_NVCC} -fatbin -arch=sm_75 ${source} -o ${fatbin})
endif()
embed(${source} add.cu)
embed(${fatbin} add.fatbin)

set(backend ${PROJECT_SOURCE_DIR}/src/backends/cuda)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
if(INTEROP_ABI_BREAK)
  list(REMOVE_ITEM sources old_abi.c two_abis.c)
endif()
interop_add_suite(cuda_tests ${sources} ${backend}/cpp_name.c ${backend}/options.c ${backend}/overlap.c
                  ${backend}/parameters.c ${backend}/toolkit.c ${PROJECT_SOURCE_DIR}/src/code/token.c)
target_compile_definitions(cuda_tests PRIVATE NVRTC_12_DOUBLE_DIR="${CUDA_DOUBLE_DIR}/lib"
                                              NVRTC_DOUBLE="${CUDA_DOUBLE_DIR}/libnvrtc.so.13")
target_include_directories(cuda_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cuda_tests PRIVATE interop::experimental cuda_driver m)

find_library(INTEROP_TEST_REAL_NVRTC libnvrtc.so.13 HINTS ${INTEROP_CUDA_INCLUDE_DIR}/../lib64)
set(on_double LD_LIBRARY_PATH=${CUDA_DOUBLE_DIR} OPENCL_LAYERS=${CUDA_DOUBLE_OPENCL_LAYER} INTEROP_DEVICE=cuda)
if(TARGET opencl_quirks)
  add_dependencies(cuda_tests opencl_quirks)
  set(stacked_layers INTEROP_TEST_STACKED_LAYERS=${CUDA_DOUBLE_OPENCL_LAYER}:$<TARGET_FILE:opencl_quirks>)
endif()
interop_add_test(cuda_on_double cuda_tests LABELS sanitize
                 ENVIRONMENT ${on_double} ${stacked_layers} INTEROP_TEST_REAL_NVRTC=${INTEROP_TEST_REAL_NVRTC})
if(TARGET conformance)
  interop_add_test(conformance_on_cuda_double conformance ARGS --batch ENVIRONMENT ${on_double} LABELS sanitize)
endif()

add_subdirectory(disassembly)

add_test(NAME cuda_on_gpu
         COMMAND sh -c [[nvidia-smi -L 2>&1 || { echo "skipped: no NVIDIA GPU"; exit 77; }; exec "$0" --jobs 1]]
                 $<TARGET_FILE:cuda_tests>)
set_tests_properties(cuda_on_gpu PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT 900)
