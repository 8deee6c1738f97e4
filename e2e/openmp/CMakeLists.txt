include(../sycl/OneApiTest.cmake)

if(NOT INTEROP_HAS_OPENCL OR NOT CMAKE_C_COMPILER_ID STREQUAL "IntelLLVM")
  skip_for_package(openmp_turns "icx and OpenCL headers, and run scripts/test oneapi")
  return()
endif()

# conda-forge's icx comes without OpenMP's runtime. The result isn't cached, so that installing it is enough.
set(offload -fiopenmp -fopenmp-targets=spir64)
include(CheckSymbolExists)
list(JOIN offload " " CMAKE_REQUIRED_FLAGS)
set(CMAKE_REQUIRED_QUIET ON)
unset(HAS_OMP_INTEROP CACHE)
check_symbol_exists(omp_get_interop_ptr omp.h HAS_OMP_INTEROP)
if(NOT HAS_OMP_INTEROP)
  skip_for_package(openmp_turns "intel-openmp of the version of icx, from PyPI into the same environment")
  return()
endif()

add_oneapi_test(openmp_turns turns.c C ${offload})
set_tests_properties(openmp_turns PROPERTIES ENVIRONMENT "LIBOMPTARGET_PLUGIN=opencl;LIBOMPTARGET_DEVICETYPE=cpu")
