find_package(Python3 QUIET COMPONENTS Interpreter)
find_path(INTEROP_VALGRIND_INCLUDE_DIR valgrind/callgrind.h)
if(NOT (Python3_FOUND AND INTEROP_VALGRIND_INCLUDE_DIR AND INTEROP_HAS_CUDA AND INTEROP_HAS_OPENCL))
  message(STATUS "libinterop: skipping the instruction counts; they need valgrind, python3, CUDA and OpenCL")
  return()
endif()

add_executable(cost_operations EXCLUDE_FROM_ALL operations.c)
target_include_directories(cost_operations SYSTEM PRIVATE ${INTEROP_VALGRIND_INCLUDE_DIR})
target_link_libraries(cost_operations PRIVATE interop::experimental cuda_driver)
if(CMAKE_CXX_COMPILER)
  add_executable(cost_languages EXCLUDE_FROM_ALL languages.cpp)
  target_include_directories(cost_languages SYSTEM PRIVATE ${INTEROP_VALGRIND_INCLUDE_DIR})
  target_compile_options(cost_languages PRIVATE -O2)
  target_link_libraries(cost_languages PRIVATE interop::experimental cuda_driver)
endif()

# The limits are for the library that is shipped.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT INTEROP_SANITIZE AND NOT INTEROP_COVERAGE)
  set_target_properties(cost_operations PROPERTIES EXCLUDE_FROM_ALL OFF)
  interop_add_test(cost Python3::Interpreter ARGS -B ${CMAKE_CURRENT_SOURCE_DIR}/count.py --build ${PROJECT_BINARY_DIR}
                   LABELS cost)
  if(TARGET cost_languages)
    set_target_properties(cost_languages PROPERTIES EXCLUDE_FROM_ALL OFF)
    interop_add_test(cost_of_cpp Python3::Interpreter
                     ARGS -B ${CMAKE_CURRENT_SOURCE_DIR}/count_cpp.py --build ${PROJECT_BINARY_DIR} LABELS cost)
  endif()
endif()
