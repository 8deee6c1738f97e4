# The library's own objects, linked again so that its requests pass through the fault injector.
add_library(interop_with_faults SHARED $<TARGET_OBJECTS:interop> opencl_references.c wrap_driver.c wrap_host.c
                                       ../stress/relay.c)
target_include_directories(interop_with_faults PRIVATE ../stress)
target_link_libraries(interop_with_faults PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(interop_with_faults PRIVATE LINKER:-Bsymbolic $<$<BOOL:${INTEROP_COVERAGE}>:--coverage>)
foreach(function malloc calloc realloc aligned_alloc posix_memalign strdup strndup asprintf __asprintf_chk free
                 pthread_create dlsym)
  target_link_options(interop_with_faults PRIVATE LINKER:--wrap=${function})
endforeach()

add_executable(faults faults.c workload_program.c workload_scene.c)
target_link_libraries(faults PRIVATE stress_runner interop_with_faults $<TARGET_NAME_IF_EXISTS:cuda_double_controls>)
if(INTEROP_HAS_DLPACK)
  target_include_directories(faults SYSTEM PRIVATE ${INTEROP_DLPACK_INCLUDE_DIR})
endif()

# Under a sanitizer there is time for two programs each, and not for starting PoCL and its compiler hundreds of times.
set(scenes 1)
set(count 0)
if(INTEROP_SANITIZE)
  set(scenes 0)
  set(count 2)
endif()
if(INTEROP_HAS_OPENCL)
  interop_add_test(faults_opencl faults ARGS --scenes ${scenes} --count ${count} --seed 200 opencl:cpu:0 opencl:cpu:1
                   ENVIRONMENT "POCL_DEVICES=pthread pthread" LABELS sanitize)
endif()
if(INTEROP_HAS_CUDA)
  interop_add_test(faults_cuda faults ARGS --count ${count} cuda:0 cuda:1 ENVIRONMENT LD_LIBRARY_PATH=${CUDA_DOUBLE_DIR}
                   LABELS sanitize)
endif()
if(CUDA_DOUBLE_OPENCL_LAYER)
  interop_add_test(faults_across_backends faults ARGS --count ${count} --seed 100 --scenes 2 cuda:0 cuda:1 opencl:0
                   ENVIRONMENT ${STRESS_SHARING_ENVIRONMENT} LABELS sanitize)
endif()
if(LEVEL_ZERO_TEST_ENVIRONMENT)
  add_dependencies(faults test_ze_driver)
  interop_add_test(faults_level_zero faults ARGS level_zero:0 ENVIRONMENT ${LEVEL_ZERO_TEST_ENVIRONMENT} TEST_ZE_CHECK_AT_EXIT=1
                   LABELS level_zero)
endif()

add_subdirectory(fuzz)
