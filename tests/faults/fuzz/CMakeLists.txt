# libFuzzer comes with clang, so the fuzzers are built by it whichever compiler builds the rest. They bring their own
# sanitizers. To fuzz for longer, run one by hand: fuzz_selector -dict=words.dict -max_total_time=600
find_program(INTEROP_FUZZ_COMPILER clang)
if(INTEROP_FUZZ_COMPILER)
  execute_process(COMMAND ${INTEROP_FUZZ_COMPILER} --print-runtime-dir OUTPUT_VARIABLE runtime
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(GLOB runtime ${runtime}/libclang_rt.fuzzer*)
endif()
if(NOT runtime)
  message(STATUS "libinterop: skipping the fuzzers; install clang and libclang-rt-dev to build them")
  return()
endif()
# The other configurations would only repeat them.
if(INTEROP_SANITIZE OR INTEROP_ABI_BREAK OR CMAKE_BUILD_TYPE STREQUAL "Release")
  return()
endif()

# Only for the compilation database, which the linters read.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL)
set(includes $<TARGET_PROPERTY:interop,INCLUDE_DIRECTORIES>)
target_include_directories(fuzz_sources PRIVATE ${includes})
target_include_directories(fuzz_sources SYSTEM PRIVATE $<TARGET_PROPERTY:interop,INTEROP_VENDOR_INCLUDE_DIRS>)

# build_fuzzer(<name> <source>...). What else those sources call is never reached, and stays undefined.
function(build_fuzzer name)
  set(sources ${ARGN} ${PROJECT_SOURCE_DIR}/tests/support/sanitizers.c)
  add_custom_command(
    OUTPUT fuzz_${name}
    COMMAND ${INTEROP_FUZZ_COMPILER} -std=c11 -D_GNU_SOURCE -DIN_FUZZER -g -O1 -fsanitize=fuzzer,address,undefined
            -fno-sanitize-recover=all "-I$<JOIN:${includes},;-I>" ${sources} -o fuzz_${name}
            -no-pie -Wl,--unresolved-symbols=ignore-in-object-files
    DEPENDS ${sources} fuzz.h
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(fuzzer_${name} ALL DEPENDS fuzz_${name})
endfunction()

build_fuzzer(leak ${PROJECT_SOURCE_DIR}/tests/leaks/planted.c)
add_test(NAME leak_in_fuzzer COMMAND ${PROJECT_SOURCE_DIR}/tests/leaks/check.sh ${CMAKE_CURRENT_BINARY_DIR}/fuzz_leak
                                     -runs=10)
set_tests_properties(leak_in_fuzzer PROPERTIES LABELS fuzz)

# add_fuzzer(<name> <library source>...)
function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/ OUTPUT_VARIABLE sources)
  build_fuzzer(${name} ${sources} ${PROJECT_SOURCE_DIR}/src/base/error.c ${PROJECT_SOURCE_DIR}/src/base/backends.c
               ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
  target_sources(fuzz_sources PRIVATE ${name}.c)
  add_test(NAME fuzz_${name} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/fuzz_${name} -seed=1 -runs=100000 -max_len=512
                                     -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict)
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz TIMEOUT 300)
endfunction()

add_fuzzer(selector core/device/selector.c base/process.c)
add_fuzzer(disable base/settings.c)
add_fuzzer(source code/source.c code/cache_bytes.c code/definitions.c code/signatures.c code/guarded.c
           code/header_copies.c code/headers.c code/headers_named.c code/inflate.c code/outline.c code/portable.c
           code/precision.c code/rewrite.c code/standard_folder.c code/token.c base/binary.c base/options.c
           code/assembly.c code/expansion.c code/long_long.c code/option_macros.c code/vendor_text.c)
if(INTEROP_HAS_CUDA)
  add_fuzzer(cuda_image backends/cuda/image.c backends/cuda/parameters.c base/binary.c)
endif()
if(INTEROP_HAS_DLPACK)
  add_fuzzer(dlpack native/dlpack_descriptor.c)
endif()
