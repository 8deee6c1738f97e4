interop_add_suite(unit errors.c names.c ranges.c selectors.c settings.c)
interop_add_test(unit unit LABELS sanitize)
