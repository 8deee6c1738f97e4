/* What tests can ask of the Level Zero test driver, which the real loader opens through $ZE_ENABLE_ALT_DRIVERS.
 *
 * It has three GPUs of different models, of which the first two are peers. Each has a compute group and a copy group.
 * The second is discrete: it copies memory from malloc on the calling thread, and alone allows concurrent access.
 * Only the third says that it is integrated.
 * Commands run on a thread of the driver, as late as they can and in a random order among those that no barrier or
 * event holds back. A call that breaks a rule of the specification prints the rule and aborts.
 *
 *   TEST_ZE_DEVICES        lowers the number of devices
 *   TEST_ZE_SEED           changes the order
 *   TEST_ZE_API_1_0        makes it a driver of that version; otherwise it has newer calls, if the loader does
 *   TEST_ZE_LATE_PATTERNS  reads a fill's pattern only when the fill runs, which the specification doesn't rule out
 *   TEST_ZE_CHECK_AT_EXIT  counts modules, kernels and contexts that are left at exit as leaks */
#ifndef TEST_ZE_CONTROL_H
#define TEST_ZE_CONTROL_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum test_ze_kind {
  TEST_ZE_CONTEXT,
  TEST_ZE_QUEUE,
  TEST_ZE_LIST,
  TEST_ZE_POOL,
  TEST_ZE_EVENT,
  TEST_ZE_MEMORY,
  TEST_ZE_MODULE,
  TEST_ZE_BUILD_LOG,
  TEST_ZE_KERNEL,
  TEST_ZE_KIND_COUNT
};

struct test_ze_control {
  /* The `nth` call from now, counting from 1, returns `result` and does nothing; 0 disarms. Destructors never fail. */
  void (*fail_call)(long nth, uint32_t result);
  /* Every call of the function runs out of host memory, until this gets NULL. */
  void (*refuse)(const char *function);
  /* The function that failed since fail_call, or NULL. */
  const char *(*failed_call)(void);
  /* How often a function, such as "zeEventCreate", was called. */
  long (*calls)(const char *function);
  long (*live_objects)(enum test_ze_kind kind);
  /* Takes a handle or the start of an allocation. Handles and device addresses are never reused. */
  bool (*is_live)(const void *handle);
  /* While held, no command starts. */
  void (*hold)(bool held);
  /* Waits until no command can run. */
  void (*settle)(void);
  /* Stops the devices' 32-bit, 12 MHz clock at `ticks`. */
  void (*set_clock)(uint32_t ticks);
  /* Drops all work. From now on calls return ZE_RESULT_ERROR_DEVICE_LOST. */
  void (*lose_devices)(void);
  /* Allocations for fills' longer patterns, which a list keeps until it is reset or synchronized. */
  long (*kept_patterns)(const void *list);
  /* The bytes of all allocations so far of a ze_memory_type_t, freed or not. */
  size_t (*allocated_bytes)(uint32_t type);
  /* The start of the flags that zeModuleCreate last got. */
  const char *(*last_build_flags)(void);
};

/* NULL unless the process runs on the test driver. */
static inline const struct test_ze_control *test_ze_control(void) {
  const char *path = getenv("ZE_ENABLE_ALT_DRIVERS");
  void *driver = path ? dlopen(path, RTLD_NOW) : NULL;
  return driver ? dlsym(driver, "test_ze_controls") : NULL;
}

#endif
