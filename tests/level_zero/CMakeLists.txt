if(NOT INTEROP_HAS_LEVEL_ZERO)
  return()
endif()

add_library(level_zero_fixture STATIC fixture.c)
target_link_libraries(level_zero_fixture PUBLIC test_support)
function(add_level_zero_suite target)
  interop_add_suite(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE level_zero_fixture)
endfunction()

# check_gpu.sh runs this one on real devices too.
add_level_zero_suite(level_zero_backend devices.c events.c external.c faults.c memory.c programs.c queues.c reuse.c
                     wrappers.c)
if(NOT TARGET test_ze_driver)
  return()
endif()
add_dependencies(level_zero_fixture test_ze_driver)
add_level_zero_suite(level_zero_strictness strictness.c)
add_level_zero_suite(level_zero_no_compiler no_compiler.c)
add_level_zero_suite(level_zero_intel intel.c)

set(on_test_driver ENVIRONMENT ${LEVEL_ZERO_TEST_ENVIRONMENT} INTEROP_DEVICE=level_zero:0 TEST_ZE_LATE_PATTERNS=1)
interop_add_test(level_zero_backend level_zero_backend ${on_test_driver} LABELS level_zero sanitize)
interop_add_test(level_zero_strictness level_zero_strictness ${on_test_driver} LABELS level_zero)
interop_add_test(level_zero_conformance conformance ARGS --batch ${on_test_driver} LABELS level_zero)

# The dynamic loader gives up at the first libocloc.so that it finds.
file(CONFIGURE OUTPUT no_compiler/libocloc.so CONTENT "")
interop_add_test(level_zero_no_compiler level_zero_no_compiler ${on_test_driver}
                 LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/no_compiler LABELS level_zero)

# Only this loader's validation layer checks each stype.
add_executable(with_current_loader IMPORTED)
set_target_properties(with_current_loader PROPERTIES IMPORTED_LOCATION ${CMAKE_CURRENT_SOURCE_DIR}/current_loader.sh)
interop_add_test(level_zero_current_loader with_current_loader
                 ARGS ${CMAKE_CURRENT_BINARY_DIR}/current_loader $<TARGET_FILE:level_zero_backend> ${on_test_driver}
                 LABELS level_zero)

find_library(INTEROP_INTEL_DRIVER libze_intel_gpu.so.1)
if(NOT INTEROP_INTEL_DRIVER)
  message(STATUS "libinterop: skipping Intel's Level Zero driver; install intel-opencl-icd")
  return()
endif()
# With an empty library path, the real libocloc runs in the process.
interop_add_test(level_zero_intel level_zero_intel ${on_test_driver}
                 LD_LIBRARY_PATH= ZE_ENABLE_ALT_DRIVERS=${INTEROP_INTEL_DRIVER} NEOReadDebugKeys=1 SetCommandStreamReceiver=1
                 ProductFamilyOverride=tgllp AUBDumpCaptureFileName=/dev/null LABELS level_zero)
# It dumps a gigabyte of commands to a file, and a version that ignores the name does so where it runs.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/intel_dumps)
set_tests_properties(level_zero_intel PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/intel_dumps)
