/* Raw driver work, as a user of the conversions writes it. The drivers are opened at run time, so that one binary runs
 * wherever the library does. A status is the library's: if the driver refuses the test's own call, the test dies. */
#ifndef STRESS_NATIVE_H
#define STRESS_NATIVE_H

#include "world.h"

/* Offsets and counts are in words. */
struct region {
  interop_buffer *buffer;
  size_t offset;
  uint32_t access;
};

/* Memory that the test allocates, and then lends or gives to the library. */
struct native_memory {
  void *(*allocate)(const struct site *site, const uint32_t *words, size_t count);
  void (*read_and_free)(const struct site *site, void *native, uint32_t *words, size_t count);
  interop_status (*adopt)(interop_queue *queue, void *native, size_t count, uint32_t access,
                          interop_ownership ownership, interop_buffer **buffer);
};

struct native_api {
  void (*load)(void);
  /* Enqueues a copy, or without a source buffer a fill. It gets the target first, so that a later get_native of the
   * same memory must leave that write open. */
  interop_status (*enqueue)(interop_queue *queue, struct region to, struct region from, size_t count, uint32_t value);
  interop_status (*finish)(interop_queue *queue);

  /* Out of order where the driver has such queues. */
  void *(*create_queue)(const struct site *site, bool out_of_order);
  void (*destroy_queue)(const struct site *site, void *native);
  interop_status (*adopt_queue)(const struct site *site, void *native, interop_ownership ownership,
                                interop_queue **queue);

  struct native_memory memory;

  /* Records a native event on the queue, and transfers it. May be NULL. */
  interop_status (*record_event)(const struct site *site, interop_queue *queue, interop_event **event);
  bool single_threaded; /* raw calls on a queue may not race with submissions to it */

  /* Only for OpenCL, whose ordinary memory has no address. */
  bool (*has_svm)(interop_device *device);
  struct native_memory svm;
};
extern const struct native_api native_cuda, native_opencl, native_level_zero;

const struct native_api *native_load(interop_backend backend);

/* Does nothing on other platforms. */
void oclgrind_serialize(interop_platform *platform);

/* If set, it may replace each driver function that the test looks up. */
extern void *(*native_interposer)(const char *name, void *function);
void native_find(const char *library, const char *name, void *slot);

/* For X-macro lists of driver functions. Names are expanded first, since cuda.h adds their versions by macro. */
#define NATIVE_TEXT(name) #name
#define NATIVE_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): a declarator */
#define NATIVE_FIND(name) native_find(library, NATIVE_TEXT(name), &driver.name);
#define NATIVE_CHECK(code) native_check((int64_t)(code), #code)
void native_check(int64_t code, const char *call);

#endif
