include(../VendorTest.cmake)

add_executable(solver ../../examples/solver/main.cpp ../../examples/solver/dot.cpp)
target_link_libraries(solver PRIVATE interop::interop)
# Only the file that calls cuBLAS needs the macro.
set_source_files_properties(../../examples/solver/dot.cpp PROPERTIES COMPILE_DEFINITIONS INTEROP_EXPERIMENTAL)
add_blas_tests(solver)
