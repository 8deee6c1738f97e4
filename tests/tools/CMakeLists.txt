find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "libinterop: skipping the tests of the tools and examples; install python3 to run them")
  return()
endif()

add_executable(trace_writer trace_writer.c ${PROJECT_SOURCE_DIR}/src/base/trace.c)
target_include_directories(trace_writer PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(trace_writer PRIVATE Threads::Threads)

add_executable(gated_copy gated_copy.c)
target_link_libraries(gated_copy PRIVATE interop::interop Threads::Threads)

set(environment BUILD_DIR=set:${PROJECT_BINARY_DIR} LIBRARY_VERSION=set:${PROJECT_VERSION})
if(TARGET cuda_double)
  list(APPEND environment CUDA_DOUBLE_DIR=set:${CUDA_DOUBLE_DIR})
endif()

foreach(name bench examples info trace trace_file)
  add_test(NAME tools_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(tools_${name} PROPERTIES TIMEOUT 400 ENVIRONMENT_MODIFICATION "${environment}")
endforeach()
set_tests_properties(tools_info tools_trace tools_trace_file PROPERTIES LABELS sanitize)
