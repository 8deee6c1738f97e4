/* Native and library objects of any kind, for the tests that hold one rule for them all. */
#ifndef TESTS_OBJECTS_H
#define TESTS_OBJECTS_H

#include "conformance.h"

#define FOR_EACH_KIND(kind) for (enum raw_kind kind = RAW_CONTEXT; (kind) < RAW_KIND_COUNT; (kind)++)

/* A native handle that the test owns, made in a queue's context unless it is a context itself. */
struct specimen {
  enum raw_kind kind;
  struct raw_place place;
  void *handle;
  void *program; /* of a kernel */
  struct raw_adoption adoption;
};

/* The queue is idle on return. */
struct specimen specimen_create(interop_queue *queue, enum raw_kind kind, interop_ownership ownership);
void *specimen_adopt(const struct specimen *specimen);
long specimen_references(const struct specimen *specimen);
/* Destroys the handle if `with_handle`, and a kernel's program. */
void specimen_destroy(const struct specimen *specimen, bool with_handle);
/* Does real work with raw calls on the handle, and checks the result. */
void specimen_use(const struct specimen *specimen);

/* One made by the library, in the queue's context unless it is a context itself. */
void *object_create(interop_queue *queue, enum raw_kind kind);
void *object_retain(enum raw_kind kind, void *object);
void object_release(enum raw_kind kind, void *object);
interop_status object_get_native(interop_queue *queue, enum raw_kind kind, void *object, void **native);
/* Does real work with the object through the library, checks the result, and waits. */
void object_use(interop_queue *queue, enum raw_kind kind, void *object);

#endif
