interop_add_suite(unit errors.c names.c ranges.c selectors.c settings.c)
interop_add_test(unit unit LABELS sanitize)

# Parts that no public call shows whole, compiled again with an error record of their own.
set(src ${PROJECT_SOURCE_DIR}/src)
interop_add_suite(unit_builds headers.c ${src}/base/error.c ${src}/base/options.c ${src}/code/headers.c
                  ${src}/code/headers_named.c ${src}/code/token.c)
target_include_directories(unit_builds PRIVATE ${src})
interop_add_test(unit_builds unit_builds LABELS sanitize)
