if(NOT INTEROP_HAS_DLPACK)
  return()
endif()

interop_add_suite(dlpack producer.c descriptor.c import.c strided.c export.c protocol.c)
target_include_directories(dlpack PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(dlpack SYSTEM PRIVATE ${INTEROP_DLPACK_INCLUDE_DIR})
if(INTEROP_HAS_OPENCL)
  target_sources(dlpack PRIVATE oneapi.c)
endif()
interop_add_test(dlpack dlpack EACH_DEVICE LABELS sanitize)
add_dependencies(dlpack each_device)
# Only beside a second platform does a device's number within its platform differ from its selector's.
if(INTEROP_HAS_OPENCL AND TWO_OPENCL_PLATFORMS)
  interop_add_test(dlpack_second_platform dlpack ARGS --filter protocol/*within_its_platform
                   ENVIRONMENT ${TWO_OPENCL_PLATFORMS} INTEROP_DEVICE=opencl:1)
endif()
if(TARGET cuda_double)
  target_sources(dlpack PRIVATE per_call.c)
  target_link_libraries(dlpack PRIVATE cuda_double_controls)
  interop_add_test(dlpack_cuda_double dlpack ENVIRONMENT LD_LIBRARY_PATH=${CUDA_DOUBLE_DIR} INTEROP_DEVICE=cuda:1
                   LABELS sanitize)
endif()
if(TARGET test_ze_driver)
  add_dependencies(dlpack test_ze_driver)
  interop_add_test(dlpack_level_zero dlpack ENVIRONMENT ${LEVEL_ZERO_TEST_ENVIRONMENT} INTEROP_DEVICE=level_zero:0
                   LABELS level_zero sanitize)
endif()

# Distributions ship DLPack 0.6. Its makers' Python package carries a current header.
execute_process(COMMAND python3 -c "import importlib.util as u; print(u.find_spec('tvm_ffi').origin)"
                OUTPUT_VARIABLE tvm_ffi OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(tvm_ffi)
  cmake_path(REPLACE_FILENAME tvm_ffi include)
  interop_add_suite(dlpack_real_header real_header.c)
  target_include_directories(dlpack_real_header PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(dlpack_real_header SYSTEM BEFORE PRIVATE ${tvm_ffi})
  interop_add_test(dlpack_real_header dlpack_real_header LABELS sanitize)
else()
  message(STATUS "The test against a DLPack 1.x header is skipped: install apache-tvm-ffi from PyPI")
endif()
