if(NOT TARGET raw_cuda)
  return()
endif()

add_executable(two_abis main.c)
add_test(NAME two_abis COMMAND two_abis)
set_tests_properties(two_abis PROPERTIES TIMEOUT 120 ENVIRONMENT_MODIFICATION ${raw_cuda_environment})

function(add_neighbour name library)
  add_library(${name}_objects OBJECT ${name}.c)
  set_target_properties(${name}_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${name}_objects PUBLIC ${library} raw_cuda)
  add_library(${name}_neighbour SHARED $<TARGET_OBJECTS:${name}_objects>)
  target_link_libraries(${name}_neighbour PUBLIC interop::interop raw_cuda)
  target_link_libraries(two_abis PRIVATE ${name}_neighbour)
endfunction()

add_neighbour(new interop::experimental)
if(NOT INTEROP_HAS_OLD_CUDA_INTEROP)
  return()
endif()
add_neighbour(old interop::interop)

set(INTEROP_BREAK_LIBRARY "" CACHE FILEPATH "libinterop.so of a build with -DINTEROP_ABI_BREAK=ON")
if(INTEROP_BREAK_LIBRARY)
  foreach(name old new)
    add_test(NAME two_abis_link_${name}_after_break
             COMMAND ${CMAKE_C_COMPILER} -shared -Wl,--no-undefined -o ${name}_after_break.so
                     $<TARGET_OBJECTS:${name}_objects> ${INTEROP_BREAK_LIBRARY} ${INTEROP_LIBCUDA})
  endforeach()
  set_tests_properties(two_abis_link_old_after_break PROPERTIES ENVIRONMENT LC_ALL=C PASS_REGULAR_EXPRESSION
                       "undefined [^\n]*interop_cuda_context_get_native.*undefined [^\n]*interop_cuda_buffer_get_native")
endif()
