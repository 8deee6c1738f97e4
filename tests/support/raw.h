/* Raw driver calls and conversions behind one table per backend, so that a test of native handles is written once.
 *
 * Handles are `void *`. Drivers are opened with dlopen, so the tests link none. The raw calls work on any thread and in
 * callbacks, leave the current context as it was, and end the test (CHECK) if the driver refuses them. */
#ifndef TESTS_RAW_H
#define TESTS_RAW_H

#include "support.h"

enum raw_kind { RAW_CONTEXT, RAW_QUEUE, RAW_MEMORY, RAW_EVENT, RAW_PROGRAM, RAW_KERNEL, RAW_KIND_COUNT };

/* A device and a native context that has it. */
struct raw_place {
  interop_device *device;
  void *context;
};

struct raw_queue {
  struct raw_place place;
  void *handle;
};

/* A byte of native memory. Where memory is an address, `handle` + `offset` is that byte. */
struct raw_span {
  void *handle;
  size_t offset;
};

/* The arguments of a make_from_native call. Each kind takes those that it needs, and passes them on even if NULL. */
struct raw_adoption {
  void *handle;
  interop_ownership ownership;
  interop_context *context;
  interop_device *device;
  interop_queue *queue; /* this and the next two are for memory, which is wrapped as plain bytes */
  size_t size;
  uint32_t access;
  void *program; /* the native program of a kernel */
};

enum { RAW_UNKNOWN = -1 };

struct raw {
  void (*load)(void); /* called once, before the rest */

  void *(*context_create)(interop_device *device); /* a new one, never the default */
  void *(*queue_create)(struct raw_place place);   /* the raw calls below run on it in order */
  void *(*memory_create)(struct raw_place place, size_t size);
  void *(*event_record)(struct raw_queue queue); /* finishes after the queue's earlier work; doesn't flush */
  /* The program has one kernel, `add`, like the shared one. */
  void *(*program_create)(struct raw_place place);
  void *(*kernel_create)(struct raw_place place, void *program);
  void (*destroy)(struct raw_place place, enum raw_kind kind, void *handle);
  /* The driver's reference count; else 1 for a live handle and 0 for a destroyed one; else RAW_UNKNOWN. */
  long (*references)(struct raw_place place, enum raw_kind kind, void *handle);
  /* Adds a reference. NULL where the driver counts none, and only then may `references` get a destroyed handle. */
  void (*retain)(enum raw_kind kind, void *handle);

  /* These two only enqueue. The kernel takes (uint32_t *x, uint32_t value) and runs in groups of one. */
  void (*fill)(struct raw_queue queue, struct raw_span to, size_t size, uint32_t value);
  void (*launch)(struct raw_queue queue, void *kernel, void *memory, size_t count, uint32_t value);
  /* These three block. */
  void (*read)(struct raw_queue queue, struct raw_span from, size_t size, void *to);
  void (*finish)(struct raw_queue queue);
  void (*event_wait)(struct raw_place place, void *event);

  /* The library's conversions, with their status. `object` is the address of the kind's handle, or NULL. */
  interop_status (*adopt)(enum raw_kind kind, const struct raw_adoption *adoption, void *object);
  /* Any kind but memory. `native` may be NULL, and is passed on as NULL. */
  interop_status (*get_native)(enum raw_kind kind, void *object, interop_device *device, void **native);
  interop_status (*buffer_get_native)(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                      struct raw_span *span);
  /* get_native, then make_from_native. */
  interop_status (*device_round_trip)(interop_device *device, interop_device **same);
  interop_status (*platform_round_trip)(interop_platform *platform, interop_platform **same);
};

extern const struct raw raw_cuda, raw_opencl, raw_level_zero;

/* The backend's table with its driver not loaded, which is enough for conversions; NULL if it wasn't built. */
const struct raw *raw_find(interop_backend backend);
/* The loaded table of a backend that has a device, and that of the device under test. */
const struct raw *raw_for(interop_backend backend);
const struct raw *raw(void);

struct raw_place raw_place_of(interop_context *context, interop_device *device);
struct raw_queue raw_queue_of(interop_queue *queue); /* by get_native, so it flushes outside callbacks */

/* A queue on the device under test, in a native context of its own, so that buffers have to migrate to reach it. */
interop_queue *test_queue_elsewhere(void);

/* Stores a driver function's address in the function pointer at `slot`. */
void raw_find_symbol(const char *library, const char *name, void *slot);

#endif
