# The targets interop::interop and interop::experimental.
file(GLOB sources CONFIGURE_DEPENDS src/*.c src/base/*.c src/code/*.c src/core/*/*.c)
add_library(interop SHARED ${sources})
add_library(interop::interop ALIAS interop)
set_target_properties(interop PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# pkg-config and programs that open the library know it by one name.
foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
  string(TOUPPER ${config} CONFIG)
  set_property(TARGET interop PROPERTY ${CONFIG}_POSTFIX "")
endforeach()

add_library(interop_experimental INTERFACE)
add_library(interop::experimental ALIAS interop_experimental)
set_target_properties(interop_experimental PROPERTIES EXPORT_NAME experimental)
target_link_libraries(interop_experimental INTERFACE interop)
target_compile_definitions(interop_experimental INTERFACE INTEROP_EXPERIMENTAL)

# Builds a backend, or DLPack, if its vendor's headers are present.
function(interop_add_part part packages)
  string(TOUPPER ${part} PART)
  if(INTEROP_${PART}_INCLUDE_DIR)
    file(GLOB sources CONFIGURE_DEPENDS src/backends/${part}/*.c src/native/${part}*.c)
    message(STATUS "libinterop: building ${part}")
    set(INTEROP_HAS_${PART} ON PARENT_SCOPE)
    target_sources(interop PRIVATE ${sources})
    target_include_directories(interop SYSTEM PRIVATE ${INTEROP_${PART}_INCLUDE_DIR})
    set_property(TARGET interop APPEND PROPERTY INTEROP_VENDOR_INCLUDE_DIRS ${INTEROP_${PART}_INCLUDE_DIR})
  else()
    message(STATUS "libinterop: skipping ${part}; install ${packages} to build it")
    set(INTEROP_HAS_${PART} OFF PARENT_SCOPE)
    set(INTEROP_SKIPPED_PARTS ${INTEROP_SKIPPED_PARTS} ${part} PARENT_SCOPE)
  endif()
endfunction()

set(INTEROP_SKIPPED_PARTS "")
interop_add_part(cuda "NVIDIA's cuda-toolkit, 12 or later,")
interop_add_part(opencl opencl-c-headers)
interop_add_part(level_zero libze-dev)
interop_add_part(dlpack libdlpack-dev)

set(INTEROP_HAS_OLD_CUDA_INTEROP OFF)
if(NOT INTEROP_ABI_BREAK)
  set(INTEROP_HAS_OLD_CUDA_INTEROP ON)
  if(INTEROP_HAS_CUDA)
    file(GLOB sources CONFIGURE_DEPENDS src/compat/*.c)
    target_sources(interop PRIVATE ${sources})
  endif()
endif()
configure_file(cmake/config.h.in include/interop/config.h)
# The next major version starts again with one symbol version.
set(minor_versions "")
if(NOT INTEROP_ABI_BREAK)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/interop_minor.map)
  file(READ src/interop_minor.map minor_versions)
endif()
configure_file(src/interop.map.in generated/interop.map @ONLY)

include(${CMAKE_CURRENT_LIST_DIR}/Dialect.cmake)

set(interop_public_folders $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
# BEFORE: a parent project may have a backend.h of its own, or another release of these headers.
target_include_directories(interop BEFORE PUBLIC ${interop_public_folders} PRIVATE src ${PROJECT_BINARY_DIR}/generated)
# The version script decides what is exported, and can't bring back what a compiler option has hidden.
set_property(TARGET interop PROPERTY C_VISIBILITY_PRESET)
target_compile_options(interop PRIVATE -Wconversion -fvisibility=default -fno-semantic-interposition -fno-plt)
# nodelete: queue threads and drivers' callbacks may outlive a plug-in's dlclose.
# There is no --no-undefined, because clang leaves a sanitizer's runtime to the program.
target_link_options(interop PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${PROJECT_BINARY_DIR}/generated/interop.map)
set_property(TARGET interop PROPERTY LINK_DEPENDS ${PROJECT_BINARY_DIR}/generated/interop.map)
target_link_libraries(interop PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# A launch passes through several files, and only link-time optimization inlines across them.
if(NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION AND NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE
   AND "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" MATCHES "[Rr]elease|RELEASE")
  include(CheckIPOSupported)
  check_ipo_supported(RESULT has_lto LANGUAGES C)
  set_property(TARGET interop PROPERTY INTERPROCEDURAL_OPTIMIZATION_RELEASE ${has_lto})
endif()
# The launch path runs with a cold instruction cache, where smaller code is faster than unrolled code.
target_compile_options(interop PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_options(interop PRIVATE $<$<CONFIG:Release>:-O2>)
# After many argument checks gcc takes success for rare, and would move that return to a far page.
target_compile_options(interop PRIVATE $<$<AND:$<CONFIG:Release>,$<C_COMPILER_ID:GNU>>:-fno-reorder-blocks-and-partition>)

if(INTEROP_COVERAGE)
  target_compile_options(interop PRIVATE --coverage -fprofile-update=atomic)
  target_link_options(interop PRIVATE --coverage)
endif()
