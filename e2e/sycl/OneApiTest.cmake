# What the programs of Intel's compilers share.
include_guard(GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/../VendorTest.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/../../examples/Examples.cmake)

# add_oneapi_test(<target> <source> <language> <offload flag>...): a test that carries the text of kernels.h.
function(add_oneapi_test target source language)
  add_example(${target} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.h ${source})
  target_include_directories(${target} SYSTEM PRIVATE ${INTEROP_OPENCL_INCLUDE_DIR})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${ARGN}")
  target_link_options(${target} PRIVATE ${ARGN})

  # The compiler's runtime lies beside it, and a conda environment doesn't tell the dynamic loader so.
  cmake_path(GET CMAKE_${language}_COMPILER PARENT_PATH bin)
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                       ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${bin}/../lib)
endfunction()
