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

# A release is optimized for size, except for the files that a command, a wait or a release runs through, and the lexer.
# tests/cost shows when one is missing here.
set(fast_files
    "backends/cuda/(capture|command|describe|device|launch|reset|scope|stream)" "backends/opencl/launch" "base/range_map"
    "code/token" "core/api/(buffer|callback|event|launch|queue|storage_release|transfer|wait)" "core/device/place"
    "core/memory/(allocation|follow|footprint|hazard|residency|storage)" "core/object/(require|thread)"
    "core/resource/context" "core/submit/(close|submit)"
    "core/timeline/(await|checkpoint|event|pending|point_set|queue)" "native/cuda")
list(JOIN fast_files "|" fast_files)
get_target_property(small_files interop SOURCES)
list(FILTER small_files EXCLUDE REGEX "/src/(${fast_files})\\.c$")
set(small_options -Os)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Padding only spreads code that runs cold over more lines of the cache.
  target_compile_options(interop PRIVATE
                         "$<$<CONFIG:Release>:-fno-align-functions;-fno-align-jumps;-fno-align-loops;-fno-align-labels>")
  # Calls between partitions can't use what the compiler knows of the callee's registers.
  target_link_options(interop PRIVATE $<$<CONFIG:Release>:-flto-partition=one>)
  if(CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set(small_options -Oz)
  endif()
  # gcc leaves these on for size, though here they copy code or spill registers.
  list(APPEND small_options -fno-thread-jumps -fno-move-loop-invariants -fno-expensive-optimizations)
  # Or it would copy even short structs with `rep movs`, which is slow to start.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND small_options -mstringop-strategy=libcall)
  endif()
endif()
set_property(SOURCE ${small_files} APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:Release>:${small_options}>")
# No callback or deleter is called through these, so only a backtrace from inside them misses their unwind tables, and
# debug information makes up for that. Link-time optimization would put the tables back.
list(FILTER small_files INCLUDE REGEX "/src/(code|backends|base)/")
set_property(SOURCE ${small_files} APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CONFIG:Release>:-fno-lto;-ffunction-sections;-fno-asynchronous-unwind-tables;-fno-unwind-tables>")

target_link_options(interop PRIVATE $<$<CONFIG:Release>:LINKER:--gc-sections>)

# A pointer in a table then takes a bit to relocate, and not 24 bytes. The library needs glibc 2.36 to load, so it is
# only done where the build has that. A parent project may pick a linker that this check wouldn't see.
function(interop_pack_relocations)
  include(CheckSymbolExists)
  set(CMAKE_REQUIRED_LINK_OPTIONS "SHELL:${CMAKE_SHARED_LINKER_FLAGS}" LINKER:--fatal-warnings,-z,pack-relative-relocs)
  check_symbol_exists(DT_RELR elf.h INTEROP_PACK_RELOCATIONS)
  if(INTEROP_PACK_RELOCATIONS)
    target_link_options(interop PRIVATE $<$<CONFIG:Release>:LINKER:-z,pack-relative-relocs>)
  endif()
endfunction()
if(PROJECT_IS_TOP_LEVEL)
  interop_pack_relocations()
endif()

if(INTEROP_COVERAGE)
  target_compile_options(interop PRIVATE --coverage -fprofile-update=atomic)
  target_link_options(interop PRIVATE --coverage)
endif()
