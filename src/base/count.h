/* Reference counts. */
#ifndef BASE_COUNT_H
#define BASE_COUNT_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

static ALWAYS_INLINE void count_up(atomic_size_t *count) { atomic_fetch_add_explicit(count, 1, memory_order_relaxed); }

/* Whether that was the last reference. A sole owner has nobody to race with, and skips the locked instruction. */
static ALWAYS_INLINE bool count_down(atomic_size_t *count) {
  return atomic_load_explicit(count, memory_order_acquire) == 1 ||
         atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

/* False if the reference is the last, and then the caller still has it. */
static ALWAYS_INLINE bool count_down_unless_last(atomic_size_t *count) {
  size_t seen = atomic_load_explicit(count, memory_order_acquire);
  while (seen > 1 && !atomic_compare_exchange_weak(count, &seen, seen - 1)) continue;
  return seen > 1;
}

#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#endif
