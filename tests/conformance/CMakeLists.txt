add_library(conformance_helpers OBJECT helpers.c objects.c)
target_link_libraries(conformance_helpers PUBLIC test_support)
set_target_properties(conformance_helpers PROPERTIES POSITION_INDEPENDENT_CODE ON)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources helpers.c objects.c host.c plugin.c)
if(NOT INTEROP_HAS_OPENCL)
  list(FILTER sources EXCLUDE REGEX ^opencl)
endif()
interop_add_suite(conformance ${sources})
target_link_libraries(conformance PRIVATE conformance_helpers $<TARGET_NAME_IF_EXISTS:cuda_double_controls>)

# The suite finds these two beside itself. The plug-in must not bring Criterion's start-up code into its host.
add_executable(conformance_host host.c)
target_link_libraries(conformance_host PRIVATE test_sanitizers ${CMAKE_DL_LIBS})
add_library(conformance_plugin MODULE plugin.c)
target_link_libraries(conformance_plugin PRIVATE conformance_helpers)
target_link_options(conformance_plugin PRIVATE LINKER:--as-needed)
set_target_properties(conformance_plugin PROPERTIES PREFIX "")
add_dependencies(conformance conformance_host conformance_plugin each_device)

interop_add_test(conformance conformance EACH_DEVICE ARGS --batch LABELS sanitize)
if(INTEROP_HAS_OPENCL)
  interop_add_test(conformance_two_devices conformance ARGS --batch
                   ENVIRONMENT "POCL_DEVICES=pthread pthread" INTEROP_DEVICE=opencl:cpu)
endif()
if(TARGET opencl_quirks)
  add_dependencies(conformance opencl_quirks)
  set(with_quirks ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:opencl_quirks> INTEROP_DEVICE=opencl:cpu)
  interop_add_test(conformance_opencl_quirks conformance ARGS --batch opencl_failure/* ${with_quirks} LABELS sanitize)
  interop_add_test(conformance_opencl_build_quirks conformance ARGS --batch programs/find_kernels* ${with_quirks})
  interop_add_test(conformance_opencl_hidden_failures conformance ARGS --batch opencl_failure/* ${with_quirks}
                   QUIRKS_HIDE_FAILURES=1 LABELS sanitize)
endif()
