/* Handles and lifetimes. */
#include "driver.h"

#include <search.h>
#include <stdio.h>

struct object *live_objects;

static void *trees[CUDA_DOUBLE_KINDS];
static const char *const kind_names[CUDA_DOUBLE_KINDS] = {
    "context",       "stream", "event",      "memory",          "pool",       "physical memory",
    "address range", "module", "function",   "graph",           "graph exec", "user object",
    "library",       "kernel", "graph node", "external memory", "semaphore"};

void *checked(void *allocation) {
  if (allocation) return allocation;
  (void)fputs("CUDA double: out of host memory\n", stderr);
  abort();
}

/* Ranges that overlap are equal, so an address finds the allocation around it. */
static int compare(const void *left, const void *right) {
  const struct object *first = left, *second = right;
  if (first->handle < second->handle) return second->handle - first->handle >= first->extent ? -1 : 0;
  return first->handle - second->handle >= second->extent;
}

void *object_new(size_t size, struct context *context) {
  struct object *object = checked(calloc(1, size));
  object->references = 1;
  object->extent = 1;
  object->context = context ? object_retain(&context->object) : NULL;
  return object;
}

void *object_publish(struct object *object, enum cuda_double_kind kind) {
  /* Not a valid address, so code that looks inside a handle crashes; and positive, as DLPack needs of streams. */
  static uintptr_t last_handle = (uintptr_t)0x40DA << 48;
  if (!object->handle) object->handle = last_handle += 16;
  object->kind = kind;
  checked(tsearch(object, &trees[kind], compare));
  object->next = live_objects;
  if (live_objects) live_objects->previous = object;
  live_objects = object;
  tally.live[kind]++;
  return as_pointer(object->handle);
}

void *object_lookup(enum cuda_double_kind kind, uintptr_t handle, size_t extent) {
  const struct object key = {.handle = handle, .extent = extent};
  void *const *node = tfind(&key, &trees[kind], compare);
  return node ? *node : NULL;
}

void *object_find(enum cuda_double_kind kind, uintptr_t handle) {
  void *object = object_lookup(kind, handle, 1);
  if (!object && handle)
    violation(CUDA_ERROR_INVALID_HANDLE, "%s %p was destroyed or never made", kind_names[kind], as_pointer(handle));
  return object;
}

void object_destroy(struct object *object) {
  tdelete(object, &trees[object->kind], compare);
  *(object->previous ? &object->previous->next : &live_objects) = object->next;
  if (object->next) object->next->previous = object->previous;
  tally.live[object->kind]--;
  object->destroyed = true;
  if (object->on_destroy) object->on_destroy(object);
  object_release(object);
}

CUresult object_destroy_idle(struct object *object) {
  /* Work in a context that has faulted never runs, so it uses nothing. */
  if (object->pending && !(object->context && object->context->fault))
    return violation(CUDA_ERROR_ILLEGAL_STATE, "%s %p is freed while %zu commands still use it",
                     kind_names[object->kind], as_pointer(object->handle), object->pending);
  object_destroy(object);
  return CUDA_SUCCESS;
}

void *object_retain(struct object *object) {
  object->references++;
  return object;
}

void object_release(struct object *object) {
  while (object && --object->references == 0) {
    struct context *context = object->context;
    if (object->on_free) object->on_free(object);
    free(object);
    object = context ? &context->object : NULL;
  }
}
