include(Examples.cmake)

add_example(heat heat/kernels.h heat/main.c heat/native_heater.c heat/plate.c)
target_link_libraries(heat PRIVATE interop::experimental ${CMAKE_DL_LIBS})
foreach(part CUDA OPENCL)
  if(INTEROP_HAS_${part})
    target_include_directories(heat SYSTEM PRIVATE ${INTEROP_${part}_INCLUDE_DIR})
  endif()
endforeach()

add_example(pipeline pipeline/kernels.h pipeline/main.c)

add_example(two_devices heat/kernels.h two_devices/main.c heat/plate.c heat/slab.c)

include(RawDrivers.cmake)
add_subdirectory(tutorial)
add_subdirectory(recipes)
