/* The devices, contexts and kernels that all random programs of a process share. */
#ifndef STRESS_WORLD_H
#define STRESS_WORLD_H

#include <interop/interop.h>

enum { MAX_DEVICES = 16, MAX_SITES = 2 * MAX_DEVICES, KERNEL_VALUES = 6 };

/* One device of one context. */
struct site {
  interop_device *device;
  interop_context *context;
  interop_program *program;
  interop_kernel *kernel;
  const struct native_api *native;
  bool has_pointers; /* INTEROP_BUFFER_POINTER gives an address here */
  bool avoids_raw_svm;
};

/* Each device is there twice: in its default context, and in one that spans the chosen devices of its platform. */
struct world {
  size_t site_count;
  struct site sites[MAX_SITES];
  interop_queue *idle;     /* a wait for it only collects finished releases */
  uint32_t view_alignment; /* in words, good for every device */
};

/* No selector means every device. Exits if one is missing. A `mortal` world has no default contexts, so that closing it
 * frees everything. */
void world_open(size_t count, char *const *selectors, bool mortal, struct world *world);
void world_close(struct world *world);

/* Builds the kernel `apply`, which does what operation_apply() does. */
interop_status world_build_program(interop_context *context, interop_program **program);
/* The values are both offsets, the count, the operation, the salt, and how long to idle first. */
interop_status world_launch(interop_queue *queue, interop_kernel *kernel, interop_arg to, interop_arg from,
                            const uint32_t values[KERNEL_VALUES]);

/* For what is outside the property under test, and must simply work. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);
#define MUST(call)                                                                                                     \
  ((call) == INTEROP_OK ? (void)0 : die("%s:%d: %s", __func__, __LINE__, interop_last_error()->message))
void *allocate_zeroed(size_t count, size_t size);

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    const interop_status tried = (call);                                                                               \
    if (tried != INTEROP_OK) return tried;                                                                             \
  } while (0)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
