/* Controls the test double of libcuda.so.1, which a test gets by putting its folder in LD_LIBRARY_PATH.
 *
 * The double has two GPUs and runs each stream on a thread. What a real driver reports cleanly, it reports the same
 * way. What a real driver leaves undefined or hides is a violation, which prints the cause and aborts: a use after
 * destroy, a double destroy, a free in flight, a wrong or missing current context, memory that a device can't reach.
 * A graph's first launch runs later nodes first wherever its edges allow that, and further launches vary the order.
 *
 * Call names carry no version suffix: "cuMemAlloc", not "cuMemAlloc_v2". */
#ifndef CUDA_DOUBLE_H
#define CUDA_DOUBLE_H

#include <cuda.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cuda_double_kind {
  CUDA_DOUBLE_CONTEXT, /* the primary ones always count: see primary_retains */
  CUDA_DOUBLE_STREAM,
  CUDA_DOUBLE_EVENT,
  CUDA_DOUBLE_MEMORY, /* allocations of every sort, registered ranges and mappings */
  CUDA_DOUBLE_POOL,
  CUDA_DOUBLE_PHYSICAL_MEMORY,
  CUDA_DOUBLE_ADDRESS_RANGE,
  CUDA_DOUBLE_MODULE,
  CUDA_DOUBLE_FUNCTION,
  CUDA_DOUBLE_GRAPH,
  CUDA_DOUBLE_GRAPH_EXEC,
  CUDA_DOUBLE_USER_OBJECT,
  CUDA_DOUBLE_LIBRARY,
  CUDA_DOUBLE_KERNEL,
  CUDA_DOUBLE_GRAPH_NODE,
  CUDA_DOUBLE_EXTERNAL_MEMORY,
  CUDA_DOUBLE_SEMAPHORE,
  CUDA_DOUBLE_KINDS
};

#define CUDA_DOUBLE_EVERY_CALL ((size_t)-1) /* for fail_call's `nth` */

struct cuda_double_gate;

struct cuda_double {
  /* Calls so far of one function, or of all for NULL. */
  size_t (*calls)(const char *name);
  size_t (*legacy_stream_uses)(void);
  size_t (*timed_event_records)(void);

  /* Objects made and not yet destroyed. */
  size_t (*live)(enum cuda_double_kind kind);
  /* Whether a handle, or for memory an address, is alive. */
  bool (*is_live)(enum cuda_double_kind kind, const void *handle);
  /* Objects that were still alive when their context ended. */
  size_t (*abandoned)(void);
  size_t (*primary_retains)(CUdevice device);

  /* Makes the nth call from now, counted from 1, do nothing and return `error`; 0 cancels. A NULL name counts every
   * call but those that a working driver never fails: destructors, and reading or setting the thread's state. */
  void (*fail_call)(const char *name, size_t nth, CUresult error);
  /* The name of the call that was failed, or NULL if it hasn't come yet. */
  const char *(*failed_call)(void);

  /* These shape the driver, so call them before the library starts it. `name` must stay valid. */
  void (*hide_symbol)(const char *name);
  void (*set_attribute)(CUdevice_attribute attribute, int value);
  void (*set_driver_version)(int version); /* 13000 unless set; an older driver lacks newer functions */
  void (*set_device_count)(int count);     /* 0, 1 or 2 */
  void (*set_peer_access)(bool possible);
  void (*set_memory_size)(size_t bytes);

  /* Later work of the stream waits until the gate is opened, once, from any thread. */
  struct cuda_double_gate *(*hold_stream)(CUstream stream);
  void (*open_gate)(struct cuda_double_gate *gate);

  /* From now on every capture is invalidated as it begins, as by a thread that keeps calling cuCtxSynchronize. */
  void (*spoil_captures)(void);

  /* From now on cuModuleUnload waits for its context's work, as NVIDIA's does. Else unloading in flight is a violation,
   * which shows an unload that would have blocked. */
  void (*let_unloading_wait)(void);

  /* From now on a violation is counted and fails its call, instead of aborting. */
  void (*tolerate_violations)(void);
  size_t (*violations)(void);

  /* Launches into a stream, captured or not, that asked for programmatic stream serialization. */
  size_t (*early_launches)(void);

  /* With these a test plays Vulkan, for CUDA and for the OpenCL layer. Breaking Vulkan's rules is a violation on either
   * side: a timeline that doesn't rise, a binary semaphore that is signalled twice, a wait for one that is submitted
   * before its signal, or a wait that never ends. A binary semaphore ignores `value`, and reads as 0 or 1. */
  int (*new_semaphore)(bool is_timeline); /* a descriptor, which the test closes */
  void (*signal_semaphore)(int descriptor, uint64_t value);
  /* The same in two steps, as by a queue that is still busy. Between them a wait may be submitted. */
  void (*submit_signal)(int descriptor);
  void (*finish_signal)(int descriptor, uint64_t value);
  /* Blocks until the semaphore is signalled, which resets a binary one, or reaches `value`. */
  void (*await_semaphore)(int descriptor, uint64_t value);
  uint64_t (*semaphore_value)(int descriptor);
};

/* The controls, or NULL with a real driver or none. */
static inline const struct cuda_double *cuda_double_find(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  return driver ? (const struct cuda_double *)dlsym(driver, "cuda_double_controls") : NULL;
}

#endif
