interop_add_suite(unit errors.c names.c opencl_devices.c ranges.c selectors.c settings.c)
interop_add_test(unit unit LABELS sanitize)
if(TARGET cuda_double AND LEVEL_ZERO_TEST_ENVIRONMENT)
  add_dependencies(unit cuda_double test_ze_driver)
  list(TRANSFORM LEVEL_ZERO_TEST_ENVIRONMENT APPEND :${CUDA_DOUBLE_DIR} REGEX ^LD_LIBRARY_PATH= OUTPUT_VARIABLE on_doubles)
  interop_add_test(unit_on_every_backend unit ARGS --filter selectors/count* ENVIRONMENT ${on_doubles})
endif()
if(TARGET opencl_quirks AND INTEROP_HAS_OPENCL)
  add_dependencies(unit opencl_quirks)
  interop_add_test(unit_opencl_devices unit ARGS --filter opencl_devices/*
                   ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:opencl_quirks> ${LEVEL_ZERO_TEST_ENVIRONMENT})
endif()

# Parts that no public call shows whole, compiled again with an error record of their own.
set(src ${PROJECT_SOURCE_DIR}/src)
set(parts base/error.c base/options.c code/cache.c code/cache_bytes.c code/cache_folder.c code/cache_inputs.c
          code/cache_libraries.c code/headers.c code/headers_named.c code/token.c)
list(TRANSFORM parts PREPEND ${src}/)
interop_add_suite(unit_builds cache.c headers.c ${parts})
target_include_directories(unit_builds PRIVATE ${src})
target_link_options(unit_builds PRIVATE LINKER:--wrap=close,--wrap=renameat)
interop_add_test(unit_builds unit_builds LABELS sanitize)

interop_add_suite(unit_parts bench_method.c locks.c ${PROJECT_SOURCE_DIR}/bench/measure.c ${src}/base/lock.c)
target_include_directories(unit_parts PRIVATE ${src})
target_compile_options(unit_parts PRIVATE -UNDEBUG)
target_link_options(unit_parts PRIVATE LINKER:--wrap=clock_gettime)
interop_add_test(unit_parts unit_parts)
