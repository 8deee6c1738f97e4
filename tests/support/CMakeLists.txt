find_package(PkgConfig REQUIRED)
pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET GLOBAL criterion)

set(INTEROP_TEST_POCL_CACHE "${PROJECT_BINARY_DIR}/pocl-cache"
    CACHE PATH "Where tests keep PoCL's compiled kernels, unless POCL_CACHE_DIR is set when they run")

set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Nothing refers to the sanitizers' hooks, so they go into each program as an object, not from an archive.
add_library(test_sanitizer_hooks OBJECT sanitizers.c)
add_library(test_sanitizers INTERFACE)
target_sources(test_sanitizers INTERFACE $<TARGET_OBJECTS:test_sanitizer_hooks>)
add_dependencies(test_sanitizers test_sanitizer_hooks)

add_library(test_support STATIC support.c files.c gate.c kernels.c probe.c raw.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC interop::interop PkgConfig::CRITERION Threads::Threads ${CMAKE_DL_LIBS} m
                      INTERFACE test_sanitizers)

set(raw_CUDA raw_cuda.c)
set(raw_OPENCL raw_opencl.c)
set(raw_LEVEL_ZERO ../level_zero/raw.c)
foreach(backend CUDA OPENCL LEVEL_ZERO)
  if(INTEROP_HAS_${backend} AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${raw_${backend}})
    target_sources(test_support PRIVATE ${raw_${backend}})
    target_compile_definitions(test_support PRIVATE HAS_RAW_${backend})
    target_include_directories(test_support SYSTEM PUBLIC ${INTEROP_${backend}_INCLUDE_DIR})
  endif()
endforeach()

add_executable(each_device each_device.c)
target_link_libraries(each_device PRIVATE interop::interop test_sanitizers)

# A setting of the environment that gives a test PoCL and Oclgrind, or empty if one is missing.
find_file(INTEROP_POCL_ICD pocl.icd PATHS /etc/OpenCL/vendors)
find_library(INTEROP_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
if(INTEROP_POCL_ICD AND INTEROP_OCLGRIND_ICD)
  configure_file(${INTEROP_POCL_ICD} vendors/pocl.icd COPYONLY)
  file(CONFIGURE OUTPUT vendors/oclgrind.icd CONTENT "${INTEROP_OCLGRIND_ICD}\n")
  set(TWO_OPENCL_PLATFORMS OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors PARENT_SCOPE)
endif()

# interop_add_suite(<target> <source>...) builds a Criterion program.
function(interop_add_suite target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE test_support)
endfunction()

# interop_add_test(<name> <target> [EACH_DEVICE] [ARGS <argument>...] [ENVIRONMENT <NAME=value>...]
#                  [LABELS <label>...] [TIMEOUT <seconds>])
# registers a program with CTest. EACH_DEVICE runs it once for every device present, with INTEROP_DEVICE set.
function(interop_add_test name target)
  cmake_parse_arguments(PARSE_ARGV 2 test "EACH_DEVICE" "TIMEOUT" "ARGS;ENVIRONMENT;LABELS")
  set(command $<TARGET_FILE:${target}> ${test_ARGS})
  if(test_EACH_DEVICE)
    list(PREPEND command $<TARGET_FILE:each_device>)
  endif()
  if(NOT test_TIMEOUT)
    set(test_TIMEOUT 600)
  endif()
  add_test(NAME ${name} COMMAND sh -c [[export POCL_CACHE_DIR="${POCL_CACHE_DIR:-$0}" && exec "$@"]]
                                ${INTEROP_TEST_POCL_CACHE} ${command})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_ENVIRONMENT}" LABELS "${test_LABELS}"
                                          TIMEOUT ${test_TIMEOUT} SKIP_RETURN_CODE 77)
endfunction()
