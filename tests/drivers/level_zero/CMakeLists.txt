# Defines the target test_ze_driver and LEVEL_ZERO_TEST_ENVIRONMENT, which makes a test run on it. See control.h.
unset(LEVEL_ZERO_TEST_ENVIRONMENT CACHE)
if(NOT INTEROP_HAS_LEVEL_ZERO)
  return()
endif()
find_library(INTEROP_LEVEL_ZERO_LOADER libze_loader.so.1)
find_library(INTEROP_OCLOC ocloc)
# The translator's LLVM must not be newer than PoCL's, so the oldest comes first.
find_program(INTEROP_LLVM_SPIRV NAMES llvm-spirv-14 llvm-spirv-15)
if(NOT (INTEROP_LEVEL_ZERO_LOADER AND INTEROP_OCLOC AND INTEROP_LLVM_SPIRV AND INTEROP_OPENCL_INCLUDE_DIR))
  message(STATUS "libinterop: skipping the Level Zero test driver: install libze1, intel-opencl-icd, llvm-spirv-14 and opencl-headers")
  return()
endif()

add_library(test_ze_driver MODULE cache.c device.c empty_tables.c engine.c event.c list.c memory.c module.c objects.c
                                  opencl.c)
target_include_directories(test_ze_driver SYSTEM PRIVATE ${INTEROP_LEVEL_ZERO_INCLUDE_DIR} ${INTEROP_OPENCL_INCLUDE_DIR})
target_link_libraries(test_ze_driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# The loader closes its drivers at exit, and the driver's thread never ends.
target_link_options(test_ze_driver PRIVATE LINKER:-z,nodelete)

add_library(test_ze_ocloc MODULE cache.c cached_ocloc.c)
set_target_properties(test_ze_ocloc PROPERTIES OUTPUT_NAME ocloc)
set_target_properties(test_ze_driver test_ze_ocloc PROPERTIES C_VISIBILITY_PRESET hidden)

add_executable(run_ocloc cache.c run_ocloc.c)
target_link_libraries(run_ocloc PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(run_ocloc PRIVATE -fno-sanitize=all)
target_link_options(run_ocloc PRIVATE -fno-sanitize=all)
add_dependencies(test_ze_driver test_ze_ocloc run_ocloc)

set(LEVEL_ZERO_TEST_ENVIRONMENT
    ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:test_ze_driver> ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1
    LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR} TEST_ZE_OCLOC=${INTEROP_OCLOC} TEST_ZE_LLVM_SPIRV=${INTEROP_LLVM_SPIRV}
    TEST_ZE_RUN_OCLOC=$<TARGET_FILE:run_ocloc> POCL_WORK_GROUP_SPECIALIZATION=0
    CACHE INTERNAL "")
