# These reach inside the library, so they are built from its sources.
set(inside code/cache_bytes.c code/definitions.c code/guarded.c code/header_copies.c code/headers.c code/headers_named.c code/inflate.c code/outline.c code/portable.c
           code/precision.c code/rewrite.c code/signatures.c code/source.c code/standard_folder.c code/token.c base/binary.c base/error.c
           base/options.c code/assembly.c code/expansion.c code/long_long.c code/option_macros.c code/vendor_text.c
           core/api/group.c)
list(TRANSFORM inside PREPEND ${PROJECT_SOURCE_DIR}/src/)
interop_add_suite(code_tests embedding.c groups.c rewriting.c signatures.c ${inside})
target_include_directories(code_tests PRIVATE $<TARGET_PROPERTY:interop,INCLUDE_DIRECTORIES>)
target_compile_definitions(code_tests PRIVATE PUBLIC_HEADERS="${PROJECT_SOURCE_DIR}/include"
                           GENERATED="${PROJECT_BINARY_DIR}/generated")
interop_add_test(code code_tests LABELS sanitize)
