/* A condition whose waiter can stay awake for a while first, since waking a thread takes tens of microseconds. */
#ifndef BASE_BELL_H
#define BASE_BELL_H

#include "base/lock.h"

#include <stdatomic.h>

struct bell {
  pthread_cond_t condition;
  atomic_uint rings;
};
#define BELL_INITIALIZER                                                                                               \
  { .condition = PTHREAD_COND_INITIALIZER }

/* Both need the lock that the waiters give. */
void bell_ring(struct bell *bell);
/* Like lock_wait, but until `awake_until` it only yields the processor. */
bool bell_wait(struct bell *bell, struct lock *lock, uint64_t awake_until, uint64_t deadline);

#endif
