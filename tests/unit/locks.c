/* The check of locks' ranks, which every test of a debug build relies on. */
#include "base/lock.h"
#include "support.h"

static struct lock queues[] = {LOCK_OF_RANK(RANK_QUEUE), LOCK_OF_RANK(RANK_QUEUE)};
static struct lock storages[] = {LOCK_OF_RANK(RANK_STORAGE), LOCK_OF_RANK(RANK_STORAGE), LOCK_OF_RANK(RANK_STORAGE)};
static struct lock leaf = LOCK_OF_RANK(RANK_LEAF);

Test(locks, are_waited_for_only_in_rising_rank_and_storages_by_address) {
  lock_take(&queues[0]);
  CHECK(!lock_is_in_rank(&queues[1]) && lock_is_in_rank(&storages[0]));
  lock_take(&storages[1]);
  CHECK(!lock_is_in_rank(&storages[0]) && !lock_is_in_rank(&storages[1]) && lock_is_in_rank(&storages[2]));
  lock_take(&leaf);
  CHECK(lock_try(&queues[1]));
  CHECK(!lock_is_in_rank(&storages[2])); /* the last that was taken isn't the highest */
  CHECK(lock_is_held(&leaf) && !lock_is_held(&storages[0]));
  lock_drop(&leaf);
  lock_drop(&queues[0]);
  lock_drop(&storages[1]);
  CHECK(!lock_none_is_held());
  lock_drop(&queues[1]);
  CHECK(lock_none_is_held());
}
