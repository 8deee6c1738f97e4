interop_add_suite(unit errors.c names.c ranges.c selectors.c settings.c)
interop_add_test(unit unit LABELS sanitize)

# Parts that no public call shows whole, compiled again with an error record of their own.
set(src ${PROJECT_SOURCE_DIR}/src)
set(parts base/error.c base/options.c code/cache.c code/cache_bytes.c code/cache_folder.c code/cache_inputs.c
          code/cache_libraries.c code/headers.c code/headers_named.c code/token.c)
list(TRANSFORM parts PREPEND ${src}/)
interop_add_suite(unit_builds cache.c headers.c ${parts})
target_include_directories(unit_builds PRIVATE ${src})
interop_add_test(unit_builds unit_builds LABELS sanitize)
