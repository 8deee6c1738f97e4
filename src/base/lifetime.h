/* Reference counts. */
#ifndef BASE_LIFETIME_H
#define BASE_LIFETIME_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* An object ends when its last user releases it. Its memory stays while anything holds it, as the users together do.
 * Keeping the two apart is what makes a caller's last release the last, whatever work is pending. */
struct lifetime {
  atomic_size_t users, holds;
};
#define LIFETIME_START                                                                                                 \
  { 1, 1 }

static inline void count_up(atomic_size_t *count) { atomic_fetch_add_explicit(count, 1, memory_order_relaxed); }

/* Whether that was the last reference. A sole owner has nobody to race with, and skips the locked instruction. */
static inline bool count_down(atomic_size_t *count) {
  return atomic_load_explicit(count, memory_order_acquire) == 1 ||
         atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#endif
