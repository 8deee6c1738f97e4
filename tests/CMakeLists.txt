set_property(DIRECTORY ${PROJECT_SOURCE_DIR} APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/no_cache.cmake)

find_path(INTEROP_CRITERION_INCLUDE_DIR criterion/criterion.h)
if(NOT INTEROP_CRITERION_INCLUDE_DIR)
  message(STATUS "libinterop: skipping the tests; install libcriterion-dev and pkg-config to build them")
  return()
endif()

# Each folder may use what those before it define.
foreach(folder support drivers/cuda drivers/level_zero drivers/opencl unit code conformance cuda level_zero dlpack stress faults tools abi cost
               leaks cache)
  add_subdirectory(${folder})
endforeach()

# Every sanitized program needs the options in support/sanitizers.c: the tools, examples and benchmark too.
function(link_sanitizer_options folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(options ${target} LINK_OPTIONS)
    if(type STREQUAL "EXECUTABLE" AND NOT "-fno-sanitize=all" IN_LIST options)
      target_link_libraries(${target} PRIVATE test_sanitizers)
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    link_sanitizer_options(${child})
  endforeach()
endfunction()
if(INTEROP_SANITIZE)
  link_sanitizer_options(${PROJECT_SOURCE_DIR})
endif()
