find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "libinterop: skipping the tests of the tools and examples; install python3 to run them")
  return()
endif()

add_executable(trace_writer trace_writer.c ${PROJECT_SOURCE_DIR}/src/base/trace.c ${PROJECT_SOURCE_DIR}/src/base/lock.c)
target_include_directories(trace_writer PRIVATE ${PROJECT_SOURCE_DIR}/src ${interop_public_folders})
target_link_libraries(trace_writer PRIVATE Threads::Threads)

foreach(name finished_work gated_copy many_names map_and_release named_parts recorded_parts two_queues)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE interop::interop Threads::Threads)
endforeach()

if(TARGET cuda_double)
  add_library(native_examples OBJECT native_examples.c)
  target_link_libraries(native_examples PRIVATE interop::experimental cuda_driver)
  add_executable(find_nvrtc find_nvrtc.c)
  target_link_libraries(find_nvrtc PRIVATE interop::interop cuda_double_controls)
  # The tests run copies of it, and as a set-user-ID program, which ignores $ORIGIN.
  set_target_properties(find_nvrtc PROPERTIES BUILD_RPATH_USE_ORIGIN OFF)
endif()

# The tests of the pages compile these again, with the manual's examples.
add_library(page_examples OBJECT memory_examples.c page_examples.c)
target_link_libraries(page_examples PRIVATE interop::interop)

set(environment BUILD_DIR=${PROJECT_BINARY_DIR} LIBRARY_VERSION=${PROJECT_VERSION}
                "VENDOR_INCLUDE_DIRS=$<JOIN:$<TARGET_PROPERTY:interop,INTEROP_VENDOR_INCLUDE_DIRS>,:>")
if(TARGET cuda_double)
  list(APPEND environment CUDA_DOUBLE_DIR=${CUDA_DOUBLE_DIR} SHARING_LAYER=${CUDA_DOUBLE_OPENCL_LAYER})
endif()
if(TARGET opencl_quirks)
  list(APPEND environment QUIRKS_LAYER=$<TARGET_FILE:opencl_quirks>)
endif()
if(INTEROP_SANITIZE)
  # Intel's driver loads a library with RTLD_DEEPBIND, which the sanitizers refuse.
  list(APPEND environment OCL_ICD_VENDORS=pocl.icd)
endif()

set(names bench check examples info left_out links overviews scripts trace trace_file tutorial)
# These link programs of their own, which would lack the sanitizers' libraries.
if(NOT INTEROP_SANITIZE)
  list(APPEND names c_examples pages)
  # ocloc ends a sanitized process, and the sanitizers can't read their settings in a set-user-ID one.
  list(APPEND names dialect search)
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
