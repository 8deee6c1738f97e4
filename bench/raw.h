/* The baselines call drivers through tables of pointers, so one binary runs with or without each driver. */
#ifndef BENCH_RAW_H
#define BENCH_RAW_H

#include "bench.h"

#include <dlfcn.h>
#include <string.h>

#define RAW_TEXT(name) #name
#define RAW_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): a declaration */
/* `name` expands before it becomes text, so this finds the version of the function that the header declares. */
#define RAW_FIND(table, library, name) raw_find(library, RAW_TEXT(name), &(table).name);

static inline void *raw_open(const char *name) {
  void *library = dlopen(name, RTLD_NOW);
  if (library == NULL) fail("%s", dlerror());
  return library;
}

static inline void raw_find(void *library, const char *name, void *slot) {
  void *function = dlsym(library, name);
  if (function == NULL) fail("%s", dlerror());
  memcpy(slot, &function, sizeof function);
}

static inline void raw_check(const char *call, int code) {
  if (code != 0) fail("%s returned %d", call, code);
}

#endif
