find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "libinterop: skipping the tests of the tools and examples; install python3 to run them")
  return()
endif()

add_executable(trace_writer trace_writer.c ${PROJECT_SOURCE_DIR}/src/base/trace.c ${PROJECT_SOURCE_DIR}/src/base/lock.c)
target_include_directories(trace_writer PRIVATE ${PROJECT_SOURCE_DIR}/src ${interop_public_folders})
target_link_libraries(trace_writer PRIVATE Threads::Threads)

foreach(name gated_copy map_and_release named_parts two_queues)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE interop::interop Threads::Threads)
endforeach()

# test_pages.py compiles this again, with the manual's examples.
add_library(page_examples OBJECT page_examples.c)
target_link_libraries(page_examples PRIVATE interop::interop)

set(environment BUILD_DIR=${PROJECT_BINARY_DIR} LIBRARY_VERSION=${PROJECT_VERSION})
if(TARGET cuda_double)
  list(APPEND environment CUDA_DOUBLE_DIR=${CUDA_DOUBLE_DIR} SHARING_LAYER=${CUDA_DOUBLE_OPENCL_LAYER})
endif()
if(INTEROP_SANITIZE)
  # Intel's driver loads a library with RTLD_DEEPBIND, which the sanitizers refuse.
  list(APPEND environment OCL_ICD_VENDORS=pocl.icd)
endif()

set(names bench check examples info links trace trace_file tutorial)
# It links programs of its own, which would lack the sanitizers' libraries.
if(NOT INTEROP_SANITIZE)
  list(APPEND names pages)
endif()
foreach(name IN LISTS names)
  interop_add_test(tools_${name} Python3::Interpreter ARGS -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py
                   ENVIRONMENT ${environment})
endforeach()
set_tests_properties(tools_info tools_trace tools_trace_file PROPERTIES LABELS sanitize)

add_test(NAME tutorial_on_gpu
         COMMAND sh -c [[nvidia-smi -L 2>&1 || { echo "skipped: no NVIDIA GPU"; exit 77; }; exec "$0" -B "$1" -v]]
                 ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_tutorial.py)
set_tests_properties(tutorial_on_gpu PROPERTIES ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR} LABELS gpu
                                                SKIP_RETURN_CODE 77 TIMEOUT 600)
