/* What tests need to know of the layer in quirks.c. */
#ifndef TESTS_OPENCL_QUIRKS_H
#define TESTS_OPENCL_QUIRKS_H

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define QUIRKS_BARE_KERNEL "without_parameters"
enum { QUIRKS_REFUSED_SIZE = 7777777 };

static inline bool quirks_are_loaded(void) {
  const char *layers = getenv("OPENCL_LAYERS");
  return layers && strstr(layers, "opencl_quirks");
}

/* Counts of what the driver was asked. All but the first two are kept only by the part that needs them. */
struct quirks_state {
  atomic_int builds, flushes;
  atomic_int clones;                      /* of kernels */
  atomic_int sub_buffers;                 /* made and not yet released */
  atomic_int svm_refusals;                /* set by the test: so many calls of clSVMAlloc return NULL */
  atomic_int queue_releases;              /* of out-of-order queues */
  atomic_int transfers;                   /* reads and writes of a cl_mem */
  _Atomic(const void *) last_host_memory; /* of those */
};

/* Once the library has started OpenCL. */
static inline struct quirks_state *quirks(void) {
  return dlsym(dlopen(getenv("OPENCL_LAYERS"), RTLD_NOW | RTLD_NOLOAD), "quirks_state");
}

#endif
