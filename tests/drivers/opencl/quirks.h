/* What tests need to know of the layer in quirks.c. */
#ifndef TESTS_OPENCL_QUIRKS_H
#define TESTS_OPENCL_QUIRKS_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define QUIRKS_BARE_KERNEL "without_parameters"
enum { QUIRKS_REFUSED_SIZE = 7777777 };

static inline bool quirks_are_loaded(void) {
  const char *layers = getenv("OPENCL_LAYERS");
  return layers && strstr(layers, "opencl_quirks");
}

#endif
