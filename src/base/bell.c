#include "base/bell.h"

#include "base/clock.h"

#include <sched.h>

void bell_ring(struct bell *bell) {
  atomic_fetch_add_explicit(&bell->rings, 1, memory_order_relaxed);
  pthread_cond_broadcast(&bell->condition);
}

static unsigned count_rings(const struct bell *bell) {
  return atomic_load_explicit(&bell->rings, memory_order_relaxed);
}

bool bell_wait(struct bell *bell, struct lock *lock, uint64_t awake_until, uint64_t deadline) {
  const unsigned rings = count_rings(bell);
  if (deadline && deadline < awake_until) awake_until = deadline;
  if (clock_now() < awake_until) {
    lock_drop(lock);
    while (count_rings(bell) == rings && clock_now() < awake_until) sched_yield();
    /* Whoever rang still has the lock, and to sleep on that would lose what was gained. */
    if (!lock_try_briefly(lock)) lock_take(lock);
  }
  if (count_rings(bell) != rings) return true;
  return !(deadline && deadline == awake_until) && lock_wait(lock, &bell->condition, deadline);
}
