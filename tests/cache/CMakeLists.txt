# The cache of builds with each compiler. tests/unit has its rules. It runs on real devices too.
interop_add_suite(cache_tests builds.c)
add_executable(build_source build_source.c)
target_link_libraries(build_source PRIVATE interop::interop test_sanitizers)
add_dependencies(cache_tests build_source)
target_compile_definitions(cache_tests PRIVATE BUILD_SOURCE="$<TARGET_FILE:build_source>")
if(INTEROP_HAS_CUDA)
  add_dependencies(cache_tests cuda_double)
  target_link_libraries(cache_tests PRIVATE cuda_double_controls)
  interop_add_test(cache_on_cuda_double cache_tests LABELS sanitize ENVIRONMENT LD_LIBRARY_PATH=${CUDA_DOUBLE_DIR}
                   INTEROP_DEVICE=cuda)
endif()
if(LEVEL_ZERO_TEST_ENVIRONMENT)
  add_dependencies(cache_tests test_ze_driver)
  interop_add_test(cache_on_level_zero cache_tests LABELS level_zero ENVIRONMENT ${LEVEL_ZERO_TEST_ENVIRONMENT}
                   INTEROP_DEVICE=level_zero:0)
endif()
