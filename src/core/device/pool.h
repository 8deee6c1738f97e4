/* Reuse of freed memory: ordinary memory of drivers that have no pool of their own, pinned memory that has held a
 * region for the host, and what two drivers share. */
#ifndef CORE_DEVICE_POOL_H
#define CORE_DEVICE_POOL_H

#include "backend.h"

/* `queue` is the id of the one queue whose unfinished work may use the memory, or 0. Such memory is good only for that
 * queue's later work. pool_take looks for the place, kind, size and source of `memory`, and fills in the rest. */
bool pool_put(const struct memory *memory, uint64_t queue);
bool pool_take(struct memory *memory, uint64_t queue);

/* Frees everything that is kept for reuse, in the place's driver too unless that is NULL. */
void pool_give_back(struct place *place);
void pool_forget(const interop_context *context);

/* Memory that is ready for any queue. Gives the pools back before it reports that there is none. */
interop_status memory_obtain(struct memory *memory);
/* Frees it for good. Takes empty and plain host memory too. */
void memory_dispose(struct memory *memory);
/* The same for memory that nothing uses any more, unless a pool takes it. */
void memory_recycle(struct memory *memory);

#endif
