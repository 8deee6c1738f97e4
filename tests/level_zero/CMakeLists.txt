if(NOT TARGET test_ze_driver)
  return()
endif()

add_library(level_zero_fixture STATIC fixture.c)
target_link_libraries(level_zero_fixture PUBLIC test_support)
add_dependencies(level_zero_fixture test_ze_driver)
function(add_level_zero_suite target)
  interop_add_suite(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE level_zero_fixture)
endfunction()
add_level_zero_suite(level_zero_backend devices.c events.c faults.c memory.c programs.c queues.c)
add_level_zero_suite(level_zero_strictness strictness.c)
add_level_zero_suite(level_zero_no_compiler no_compiler.c)
add_level_zero_suite(level_zero_intel intel.c)

set(on_test_driver ENVIRONMENT ${LEVEL_ZERO_TEST_ENVIRONMENT} INTEROP_DEVICE=level_zero:0)
interop_add_test(level_zero_backend level_zero_backend ${on_test_driver} LABELS level_zero sanitize)
interop_add_test(level_zero_strictness level_zero_strictness ${on_test_driver} LABELS level_zero)
if(TARGET conformance)
  interop_add_test(level_zero_conformance conformance ${on_test_driver} LABELS level_zero)
endif()

# The dynamic loader gives up at the first libocloc.so that it finds.
file(CONFIGURE OUTPUT no_compiler/libocloc.so CONTENT "")
interop_add_test(level_zero_no_compiler level_zero_no_compiler ${on_test_driver}
                 LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/no_compiler LABELS level_zero)

# Intel's driver writes a dump of its commands where it runs, so each run gets a folder that is then removed.
find_library(INTEROP_INTEL_DRIVER libze_intel_gpu.so.1)
if(INTEROP_INTEL_DRIVER)
  set(on_intel_driver ENVIRONMENT ${LEVEL_ZERO_TEST_ENVIRONMENT} ZE_ENABLE_ALT_DRIVERS=${INTEROP_INTEL_DRIVER}
                      NEOReadDebugKeys=1 SetCommandStreamReceiver=1 ProductFamilyOverride=tgllp)
  interop_add_test(level_zero_intel level_zero_intel ${on_intel_driver} LABELS level_zero)
else()
  message(STATUS "libinterop: skipping Intel's Level Zero driver; install intel-opencl-icd")
endif()
