# Random programs, shared with tests/faults. That links a copy of the library, so this takes only the headers.
add_library(stress_runner STATIC delegate.c generate.c generate_command.c generate_ending.c lifetimes.c model.c native.c
                                 options.c print.c promises.c run.c run_command.c run_object.c watch.c world.c)
target_include_directories(stress_runner PUBLIC . $<TARGET_PROPERTY:interop,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(stress_runner PUBLIC INTEROP_EXPERIMENTAL)
target_link_libraries(stress_runner PUBLIC Threads::Threads ${CMAKE_DL_LIBS} INTERFACE test_sanitizers)
foreach(backend cuda opencl level_zero)
  string(TOUPPER ${backend} BACKEND)
  if(INTEROP_HAS_${BACKEND})
    target_sources(stress_runner PRIVATE native_${backend}.c)
    target_include_directories(stress_runner SYSTEM PUBLIC ${INTEROP_${BACKEND}_INCLUDE_DIR})
  endif()
endforeach()

if(INTEROP_HAS_OPENCL)
  target_sources(stress_runner PRIVATE oclgrind.c relay.c)
endif()

foreach(program random_programs soak)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE stress_runner interop::interop)
endforeach()

add_executable(region_programs regions/allowance.c regions/commands.c regions/main.c regions/scene.c)
target_link_libraries(region_programs PRIVATE stress_runner interop::interop)

# Many drivers at once on any machine: two PoCL devices, Oclgrind as a second platform, and the CUDA double.
set(environment "POCL_DEVICES=pthread pthread" TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp)
if(TWO_OPENCL_PLATFORMS)
  list(APPEND environment ${TWO_OPENCL_PLATFORMS})
else()
  message(STATUS "libinterop: random programs skip a second OpenCL platform; install oclgrind and pocl-opencl-icd")
endif()
if(INTEROP_HAS_CUDA)
  list(APPEND environment LD_LIBRARY_PATH=${CUDA_DOUBLE_DIR})
  target_link_libraries(random_programs PRIVATE cuda_double_controls)
endif()

set(STRESS_SHARING_ENVIRONMENT LD_LIBRARY_PATH=${CUDA_DOUBLE_DIR} OCL_ICD_VENDORS=${INTEROP_POCL_ICD}
    OPENCL_LAYERS=${CUDA_DOUBLE_OPENCL_LAYER} CACHE INTERNAL "The first GPU and the first OpenCL device share memory")

set(count 1200)
set(few 300)
if(INTEROP_SANITIZE)
  set(count 160)
  set(few 80)
endif()
interop_add_test(random_programs random_programs ARGS --count ${count} ENVIRONMENT ${environment} LABELS sanitize)
interop_add_test(random_programs_without_features random_programs ARGS --count ${few} --seed 1000000
                 ENVIRONMENT ${environment} INTEROP_DISABLE=graphs,sharing,peer,pools,overlap LABELS sanitize)
interop_add_test(random_programs_side_by_side random_programs
                 ARGS --count ${few} --seed 4000001 --together 4 --stalls 75 ENVIRONMENT ${environment} LABELS sanitize)
interop_add_test(region_programs region_programs ARGS --count ${count} ENVIRONMENT ${environment} LABELS sanitize)
if(INTEROP_HAS_CUDA)
  interop_add_test(random_programs_little_memory random_programs ARGS --count ${few} --seed 5000000 --memory 256 cuda:0 cuda:1
                   ENVIRONMENT ${environment} LABELS sanitize)
endif()
if(CUDA_DOUBLE_OPENCL_LAYER)
  interop_add_test(random_programs_sharing random_programs ARGS --count ${few} --seed 3000000 cuda:0 cuda:1 opencl:0
                   ENVIRONMENT ${STRESS_SHARING_ENVIRONMENT} LABELS sanitize)
  interop_add_test(region_programs_sharing region_programs ARGS --count ${count} --seed 1000000 cuda:0 cuda:1 opencl:0
                   ENVIRONMENT ${STRESS_SHARING_ENVIRONMENT} LABELS sanitize)
endif()
if(LEVEL_ZERO_TEST_ENVIRONMENT)
  add_dependencies(random_programs test_ze_driver)
  interop_add_test(random_programs_level_zero random_programs ARGS --count ${few} level_zero:0 level_zero:1 opencl:cpu
                   ENVIRONMENT ${LEVEL_ZERO_TEST_ENVIRONMENT} TEST_ZE_CHECK_AT_EXIT=1
                   LABELS level_zero sanitize)
  add_dependencies(region_programs test_ze_driver)
  interop_add_test(region_programs_level_zero region_programs ARGS --count ${few} level_zero:0 level_zero:1 opencl:cpu
                   ENVIRONMENT ${LEVEL_ZERO_TEST_ENVIRONMENT} TEST_ZE_CHECK_AT_EXIT=1 LABELS level_zero sanitize)
endif()
# On the machine's own devices.
interop_add_test(random_programs_large_buffers random_programs ARGS --count 30 --seed 2000000 --scale 4096)
# A sanitizer holds on to freed memory.
if(NOT INTEROP_SANITIZE)
  interop_add_test(soak soak ARGS --seconds 6 ENVIRONMENT "POCL_DEVICES=pthread pthread")
endif()
