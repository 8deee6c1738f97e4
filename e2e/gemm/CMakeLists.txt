include(../VendorTest.cmake)

add_executable(gemm main.c gemm.c)
target_link_libraries(gemm PRIVATE interop::experimental)
add_blas_tests(gemm)
