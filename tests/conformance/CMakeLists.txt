add_library(conformance_helpers OBJECT helpers.c objects.c)
target_link_libraries(conformance_helpers PUBLIC test_support)
set_target_properties(conformance_helpers PROPERTIES POSITION_INDEPENDENT_CODE ON)

interop_add_suite(conformance batch.c bad_input.c boxes.c buffers.c callbacks.c destructors.c devices.c dialect.c
                  dialect_edges.c dialect_groups.c dialect_language.c dialect_names.c
                  events.c failure.c graphs.c launches.c lending.c maps.c migration.c never_waiting.c order.c
                  ownership.c pending.c pending_releases.c process.c programs.c queues.c regions.c reuse.c waits.c)
target_link_libraries(conformance PRIVATE conformance_helpers $<TARGET_NAME_IF_EXISTS:cuda_double_controls>)
if(INTEROP_HAS_OPENCL)
  target_sources(conformance PRIVATE opencl.c opencl_failure.c opencl_kernels.c opencl_memory.c opencl_pointers.c
                 opencl_sub_devices.c)
endif()
target_sources(conformance PRIVATE recording.c rewritten.c source_check.c)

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
