if(NOT EXISTS ${INTEROP_OPENCL_INCLUDE_DIR}/CL/cl_layer.h)
  return()
endif()
add_library(opencl_quirks MODULE quirks.c crowd.c hand_over.c intel.c kinds.c nvidia.c old.c)
target_include_directories(opencl_quirks SYSTEM PRIVATE ${INTEROP_OPENCL_INCLUDE_DIR})
target_link_libraries(opencl_quirks PRIVATE Threads::Threads)
target_link_options(opencl_quirks PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)

if(INTEROP_HAS_OPENCL)
  interop_add_test(conformance_opencl_workarounds conformance ARGS --batch opencl_workarounds/* LABELS sanitize
                   ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:opencl_quirks> INTEROP_DEVICE=opencl:cpu)
endif()

# Workarounds and rounding rest on these answers: the platform's name, and the device's vendor, floating-point
# features, driver version and extensions. A device is no use without them.
if(TARGET interop-info)
  foreach(question 0x0902 0x1001 0x101B 0x102D 0x1030)
    interop_add_test(opencl_without_answer_${question} interop-info
                     ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:opencl_quirks> QUIRKS_REFUSE_INFO=${question})
    set_tests_properties(opencl_without_answer_${question} PROPERTIES
                         PASS_REGULAR_EXPRESSION "opencl is unavailable: [^\n]*CL_OUT_OF_HOST_MEMORY")
  endforeach()
endif()
