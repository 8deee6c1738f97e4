/* The table of live objects, the rules of their lifetimes, and the controls. */
#include "driver.h"

#include <sched.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
bool devices_are_lost;

static const char *const kind_names[TEST_ZE_KIND_COUNT] = {
    "context", "command queue", "command list", "event pool", "event", "allocation", "module", "build log", "kernel"};
static void *objects;
static long live_counts[TEST_ZE_KIND_COUNT];
static struct call *calls;
static _Thread_local const char *current_function = "the driver's thread";
static struct {
  long countdown;
  ze_result_t result;
  const char *function;
} fault;
static const char *refused_function;

void violation(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "Level Zero test driver: %s: ", current_function);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

void *allocate(size_t size) {
  void *memory = calloc(1, size ? size : 1);
  RULE(memory, "out of memory");
  return memory;
}

uint32_t random_below(uint32_t bound) {
  static uint64_t state;
  if (!state) state = 1 + (getenv("TEST_ZE_SEED") ? strtoull(getenv("TEST_ZE_SEED"), NULL, 10) : 0);
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(state >> 33) % bound;
}

ze_result_t call_enter(struct call *call, bool may_fail) {
  pthread_mutex_lock(&driver_lock);
  current_function = call->function;
  if (call->count++ == 0) {
    call->next = calls;
    calls = call;
  }
  if (!may_fail) return ZE_RESULT_SUCCESS;
  if (devices_are_lost) return ZE_RESULT_ERROR_DEVICE_LOST;
  if (refused_function && strcmp(call->function, refused_function) == 0) return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  if (fault.countdown == 0 || --fault.countdown > 0) return ZE_RESULT_SUCCESS;
  fault.function = call->function;
  return fault.result;
}

void call_leave(const ze_result_t *unused) {
  (void)unused;
  pthread_mutex_unlock(&driver_lock);
}

static int compare(const void *left, const void *right) {
  const struct object *first = left, *second = right;
  return first->handle + first->extent <= second->handle ? -1 : second->handle + second->extent <= first->handle;
}

void *object_create(enum test_ze_kind kind, size_t size, struct object *parent, uintptr_t handle, size_t extent) {
  /* No process maps these addresses, so following a handle crashes. */
  static uintptr_t last_handle = UINT64_C(0xfe00000000000000);
  struct object *object = allocate(size);
  *object = (struct object){.handle = handle ? handle : (last_handle += 16),
                            .extent = extent,
                            .kind = kind,
                            .parent = parent,
                            .context = parent ? parent->context : object};
  RULE(tsearch(object, &objects, compare), "out of memory");
  if (parent) parent->children[kind]++;
  live_counts[kind]++;
  return object;
}

struct object *object_at(const void *handle) {
  const struct object key = {.handle = (uintptr_t)handle, .extent = 1};
  struct object *const *found = tfind(&key, &objects, compare);
  return found ? *found : NULL;
}

void *object_get(enum test_ze_kind kind, const void *handle) {
  struct object *object = object_at(handle);
  RULE(object && object->kind == kind && object->handle == (uintptr_t)handle,
       "%p is no live %s: it was destroyed already, or never created", handle, kind_names[kind]);
  return object;
}

void object_destroy(struct object *object) {
  const char *name = kind_names[object->kind];
  RULE(object->uses == 0, "the %s is in flight", name);
  RULE(!object->in_use, "another thread is using the %s", name);
  for (size_t kind = 0; kind < TEST_ZE_KIND_COUNT; kind++)
    RULE(object->children[kind] == 0, "leak: the %s still has %ld of kind %s", name, object->children[kind],
         kind_names[kind]);
  if (object->parent) object->parent->children[object->kind]--;
  live_counts[object->kind]--;
  tdelete(object, &objects, compare);
  free(object);
}

void object_claim(struct object *object) {
  RULE(!object->in_use, "two threads are using one %s at once", kind_names[object->kind]);
  object->in_use = true;
  const bool yields = random_below(256) == 0;
  pthread_mutex_unlock(&driver_lock);
  if (yields) sched_yield();
  pthread_mutex_lock(&driver_lock);
  object->in_use = false;
}

/* Default contexts never end, and keep lists, events and memory for reuse. The rest is checked as a context ends. */
__attribute__((destructor)) static void check_for_leaks(void) {
  if (!getenv("TEST_ZE_CHECK_AT_EXIT")) return;
  pthread_mutex_lock(&driver_lock);
  current_function = "exit";
  for (size_t kind = TEST_ZE_MODULE; kind <= TEST_ZE_KERNEL; kind++)
    RULE(live_counts[kind] == 0, "leak: %ld of kind %s", live_counts[kind], kind_names[kind]);
  RULE(live_counts[TEST_ZE_CONTEXT] <= MOST_DEVICES, "leak: there are more contexts than devices");
  pthread_mutex_unlock(&driver_lock);
}

#define LOCKED __attribute__((cleanup(call_leave), unused)) const ze_result_t locked = pthread_mutex_lock(&driver_lock)

static void fail_call(long nth, uint32_t result) {
  LOCKED;
  fault.countdown = nth;
  fault.result = result;
  fault.function = NULL;
}

static void refuse(const char *function) {
  LOCKED;
  refused_function = function;
}

static const char *failed_call(void) {
  LOCKED;
  return fault.function;
}

static long count_calls(const char *function) {
  LOCKED;
  for (const struct call *call = calls; call; call = call->next)
    if (strcmp(call->function, function) == 0) return call->count;
  return 0;
}

static long live_objects(enum test_ze_kind kind) {
  LOCKED;
  return live_counts[kind];
}

static bool is_live(const void *handle) {
  LOCKED;
  const struct object *object = object_at(handle);
  return object && object->handle == (uintptr_t)handle;
}

static void hold(bool held) {
  LOCKED;
  engine_hold(held);
}

static void settle(void) {
  LOCKED;
  engine_settle();
}

static void set_clock(uint32_t ticks) {
  LOCKED;
  clock_set(ticks);
}

static void lose_devices(void) {
  LOCKED;
  engine_lose_devices();
}

static long kept_patterns(const void *list) {
  LOCKED;
  return list_kept_patterns(list);
}

static size_t allocated_bytes(uint32_t type) {
  LOCKED;
  return bytes_allocated[type];
}

static const char *last_build_flags(void) { return build_flags; }

EXPORT const struct test_ze_control test_ze_controls = {
    fail_call, refuse,    failed_call,  count_calls,   live_objects,    is_live,         hold,
    settle,    set_clock, lose_devices, kept_patterns, allocated_bytes, last_build_flags};
