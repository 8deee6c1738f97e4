if(NOT CMAKE_CXX_COMPILER)
  return()
endif()

# Only native.cpp has INTEROP_EXPERIMENTAL, so this program also links files with and without it.
interop_add_suite(cpp_tests objects.cpp commands.cpp external.cpp lifetimes.cpp native.cpp)
set_source_files_properties(native.cpp PROPERTIES COMPILE_DEFINITIONS INTEROP_EXPERIMENTAL)
target_compile_options(cpp_tests PRIVATE -Wconversion -Wshadow -Werror $<$<CONFIG:Release>:-O1>)
add_dependencies(cpp_tests each_device)
interop_add_test(cpp cpp_tests EACH_DEVICE LABELS sanitize)
if(TARGET cuda_double)
  target_link_libraries(cpp_tests PRIVATE cuda_double_controls)
  interop_add_test(cpp_cuda_double cpp_tests
                   ENVIRONMENT LD_LIBRARY_PATH=${CUDA_DOUBLE_DIR} INTEROP_DEVICE=cuda:1 LABELS sanitize)
endif()
if(TARGET test_ze_driver)
  add_dependencies(cpp_tests test_ze_driver)
  interop_add_test(cpp_level_zero cpp_tests ARGS --filter native/level_zero* LABELS level_zero sanitize
                   ENVIRONMENT ${LEVEL_ZERO_TEST_ENVIRONMENT} INTEROP_DEVICE=level_zero:0)
endif()

# It uses what tests/abi knows about the build.
find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME cpp_compilers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_compilers.py)
  set_tests_properties(cpp_compilers PROPERTIES TIMEOUT 300
                       ENVIRONMENT "INTEROP_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/abi")
endif()
