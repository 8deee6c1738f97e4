#include "fault.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_long countdowns[FAULT_KINDS], allocations, threads;
static _Atomic(const char *) struck;

void fault_arm(enum fault_kind kind, long nth) {
  struck = NULL;
  countdowns[kind] = nth;
}

/* Relaxed, so that counting orders no threads and hides no race from ThreadSanitizer. */
static long count(atomic_long *counter, long change) {
  return atomic_fetch_add_explicit(counter, change, memory_order_relaxed);
}

const char *fault_disarm(void) {
  for (int kind = 0; kind < FAULT_KINDS; kind++) countdowns[kind] = 0;
  return struck;
}

bool fault_has_struck(void) { return struck != NULL; }

bool fault_strikes(enum fault_kind kind, const char *name) {
  if (count(&countdowns[kind], -1) != 1) return false;
  struck = name;
  return true;
}

long live_allocations(void) { return allocations; }

long live_threads(void) { return threads; }

#define WRAP(type, name, parameters)                                                                                   \
  type __real_##name parameters;                                                                                       \
  type __wrap_##name parameters;                                                                                       \
  type __wrap_##name parameters

#define WRAP_ALLOCATOR(name, parameters, arguments)                                                                    \
  WRAP(void *, name, parameters) {                                                                                     \
    void *memory = fault_strikes(FAULT_ALLOCATION, #name) ? NULL : __real_##name arguments;                            \
    count(&allocations, memory != NULL);                                                                               \
    return memory;                                                                                                     \
  }

WRAP_ALLOCATOR(malloc, (size_t size), (size))
WRAP_ALLOCATOR(calloc, (size_t items, size_t size), (items, size))
WRAP_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(strdup, (const char *text), (text))
WRAP_ALLOCATOR(strndup, (const char *text, size_t length), (text, length))

WRAP(void *, realloc, (void *old, size_t size)) {
  void *memory = fault_strikes(FAULT_ALLOCATION, "realloc") ? NULL : __real_realloc(old, size);
  count(&allocations, memory && !old);
  return memory;
}

WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t size)) {
  const int error =
      fault_strikes(FAULT_ALLOCATION, "posix_memalign") ? ENOMEM : __real_posix_memalign(memory, alignment, size);
  count(&allocations, error == 0);
  return error;
}

static int print_counted(char **text, const char *format, va_list arguments) {
  const int length = fault_strikes(FAULT_ALLOCATION, "asprintf") ? -1 : vasprintf(text, format, arguments);
  count(&allocations, length >= 0);
  return length;
}

WRAP(int, asprintf, (char **text, const char *format, ...)) {
  va_list arguments;
  va_start(arguments, format);
  const int length = print_counted(text, format, arguments);
  va_end(arguments);
  return length;
}

/* Its name under _FORTIFY_SOURCE, which Ubuntu turns on. */
WRAP(int, __asprintf_chk, (char **text, int flag, const char *format, ...)) {
  (void)flag;
  va_list arguments;
  va_start(arguments, format);
  const int length = print_counted(text, format, arguments);
  va_end(arguments);
  return length;
}

WRAP(void, free, (void *memory)) {
  count(&allocations, -(memory != NULL));
  __real_free(memory);
}

struct start {
  void *(*run)(void *data);
  void *data;
};

static void *run_counted(void *data) {
  const struct start start = *(struct start *)data;
  __real_free(data);
  void *result = start.run(start.data);
  threads--;
  return result;
}

WRAP(int, pthread_create, (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data)) {
  struct start *start = fault_strikes(FAULT_THREAD, "pthread_create") ? NULL : __real_malloc(sizeof *start);
  if (!start) return EAGAIN;
  *start = (struct start){run, data};
  count(&threads, 1);
  const int error = __real_pthread_create(thread, attributes, run_counted, start);
  if (error == 0) return 0;
  threads--;
  __real_free(start);
  return error;
}
