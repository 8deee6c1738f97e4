include(../../examples/Examples.cmake)
add_example(processes kernels.h main.c ranks.c)

# add_processes_test(<exporter> <importer> [<change to the environment>]...)
function(add_processes_test exporter importer)
  string(REPLACE ":" "_" name processes_${exporter}_to_${importer})
  add_test(NAME ${name} COMMAND processes ${exporter} ${importer})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120 ENVIRONMENT_MODIFICATION "${ARGN}")
endfunction()

add_processes_test(cuda cuda ${raw_cuda_environment})
add_processes_test(cuda opencl:gpu)
add_processes_test(opencl:gpu cuda)

# This layer makes the CPU's OpenCL device the same hardware as the test double's GPU.
set(layer ${INTEROP_CUDA_DOUBLE_DIR}/libopencl_layer.so)
if(EXISTS ${layer})
  set(environment LD_LIBRARY_PATH=path_list_prepend:${INTEROP_CUDA_DOUBLE_DIR} OPENCL_LAYERS=set:${layer})
  add_processes_test(cuda opencl:cpu ${environment})
  add_processes_test(opencl:cpu cuda ${environment})
endif()
