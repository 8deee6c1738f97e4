# What the tests of vendor libraries share.
include_guard(GLOBAL)

# Reports a test as skipped, at configure time and in CTest, with the package that would bring it.
function(skip_for_package name package)
  message(STATUS "e2e: ${name} is skipped: install ${package}")
  add_test(NAME ${name} COMMAND sh -c "echo 'skipped: install ${package}'; exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Runs `target` with the backend's selector, as the test <target>_<backend>.
function(add_backend_test target backend)
  add_test(NAME ${target}_${backend} COMMAND ${target} ${backend})
  set_tests_properties(${target}_${backend} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  if(backend STREQUAL "cuda")
    set_tests_properties(${target}_${backend} PROPERTIES LABELS gpu)
  endif()
endfunction()

# Gives `target` cuBLAS and CLBlast where they are installed, and a test with each.
function(add_blas_tests target)
  find_package(CUDAToolkit QUIET)
  find_path(CLBLAST_INCLUDE_DIR clblast_c.h)
  find_library(CLBLAST_LIBRARY clblast)

  if(INTEROP_HAS_CUDA AND TARGET CUDA::cublas)
    target_compile_definitions(${target} PRIVATE HAS_CUBLAS)
    target_link_libraries(${target} PRIVATE CUDA::cublas)
    add_backend_test(${target} cuda)
  else()
    skip_for_package(${target}_cuda nvidia-cuda-toolkit)
  endif()

  if(INTEROP_HAS_OPENCL AND CLBLAST_INCLUDE_DIR AND CLBLAST_LIBRARY)
    target_compile_definitions(${target} PRIVATE HAS_CLBLAST)
    target_include_directories(${target} SYSTEM PRIVATE ${CLBLAST_INCLUDE_DIR} ${INTEROP_OPENCL_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${CLBLAST_LIBRARY})
    add_backend_test(${target} opencl)
  else()
    skip_for_package(${target}_opencl libclblast-dev)
  endif()
endfunction()
