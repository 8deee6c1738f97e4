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
