include(../VendorTest.cmake)

# A distribution's Python packages are invisible to a virtual environment on PATH, and the other way round.
find_program(PYTHON_ON_PATH python3)
find_program(PYTHON_OF_SYSTEM python3 PATHS /usr/bin NO_DEFAULT_PATH)
set(pythons ${PYTHON_ON_PATH} ${PYTHON_OF_SYSTEM})
list(REMOVE_DUPLICATES pythons)

# Runs test_<module>.py under each Python that has the module, as python_<module> and python_<module>_2.
function(add_python_test module package needed_part label)
  set(name python_${module})
  if(NOT INTEROP_HAS_${needed_part} OR (label STREQUAL "gpu" AND NOT INTEROP_HAS_CUDA))
    skip_for_package(${name} "a libinterop with every part that ${module} needs")
    return()
  endif()
  foreach(python ${pythons})
    execute_process(COMMAND ${python} -c "import importlib.util as u, numpy; exit(not u.find_spec('${module}'))"
                    RESULT_VARIABLE is_missing ERROR_QUIET)
    if(NOT is_missing)
      add_test(NAME ${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${module}.py)
      set_tests_properties(${name} PROPERTIES TIMEOUT 600 LABELS "${label}" SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION
                           LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:interop::interop>)
      set(name python_${module}_2)
    endif()
  endforeach()
  if(name STREQUAL python_${module})
    skip_for_package(${name} "${package}")
  endif()
endfunction()

add_python_test(numpy python3-numpy DLPACK "")
add_python_test(pyopencl python3-pyopencl OPENCL "")
add_python_test(torch "torch and numpy from PyPI" DLPACK gpu)
add_python_test(cupy "cupy-cuda13x from PyPI" DLPACK gpu)
