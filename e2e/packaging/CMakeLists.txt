# A user's project. check.sh copies it out of the checkout, with the sources that it names.
cmake_minimum_required(VERSION 3.22...4.0)
project(consumer LANGUAGES C)

if(SETTINGS)
  include(${SETTINGS})
endif()

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(interop GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(interop)
else()
  find_package(interop 1.0 REQUIRED)
endif()

add_executable(consumer portable.c)
target_link_libraries(consumer PRIVATE interop::interop)
set_target_properties(consumer PROPERTIES C_CLANG_TIDY "")

# CMake refuses this export unless the library is installed too.
if(INTEROP_INSTALL)
  add_library(wrapper INTERFACE)
  target_link_libraries(wrapper INTERFACE interop::interop)
  install(TARGETS wrapper EXPORT wrapper)
  install(EXPORT wrapper DESTINATION share/wrapper)
endif()

# An installed library tells its parts in variables too, and a subproject only in macros.
foreach(part CUDA OPENCL LEVEL_ZERO DLPACK)
  if(GIT_URL AND NOT DEFINED INTEROP_HAS_${part})
    string(APPEND checks "#ifndef INTEROP_HAS_${part}\n#error ${part}\n#endif\n")
  elseif(NOT GIT_URL AND DEFINED INTEROP_HAS_${part})
    string(APPEND checks "#if INTEROP_HAS_${part} != $<BOOL:${INTEROP_HAS_${part}}>\n#error ${part}\n#endif\n")
  else()
    message(FATAL_ERROR "Only find_package must set INTEROP_HAS_${part}.")
  endif()
endforeach()
file(GENERATE OUTPUT parts.c CONTENT "#include <interop/interop.h>\n${checks}")
target_sources(consumer PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/parts.c)
