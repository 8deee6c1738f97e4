/* Brings a replica the bytes that it lacks. Moves of different bytes, or to different replicas, run side by side. */
#ifndef CORE_MEMORY_MIGRATION_H
#define CORE_MEMORY_MIGRATION_H

#include "core/memory/buffer.h"
#include "core/memory/conflict.h"

struct refresh {
  struct storage *storage;
  struct replica *to;
  struct footprint bytes;
  const struct replica *leaver; /* if not NULL, only what would be lost with this window */
  bool leaves_stale;            /* as raw work may still be writing the source, or the rows are too many to track */
  uint64_t queue;               /* the id that the trace shows it under */
  const interop_buffer *buffer; /* whose name the trace shows, or NULL */
  /* Optional: a queue whose next command writes all these bytes. Every later use follows that command, so a move can go
   * on its stream, and the host needn't wait. */
  interop_queue *writer;
};

/* Waits for those of the conflicts that wrote what is stale, and blocks until that is current. Call once they have been
 * issued. */
interop_status migration_refresh(const struct refresh *refresh, const struct conflict *conflicts, size_t count);

/* For a copy within one place that the caller has enqueued itself, beginning at the time `start`. */
__attribute__((cold)) void migration_trace_copy(const struct refresh *refresh, uint64_t start);

/* The rest need the storage's lock, and those that wait give it up meanwhile. */

/* After a refresh of the home has failed: fails the queues that wrote what is still stale and wasn't spoiled. Says
 * whether there was any. */
bool migration_fail_writers(const struct refresh *refresh, struct failure *failure);

/* Contents that reach another driver through shared memory take no migration, but the trace shows that route too. */
__attribute__((cold)) void migration_trace_sharing(const struct refresh *refresh);

/* Sends home what only the window has, and forgets it. If that fails, those bytes are spoiled and their writers fail.
 */
void migration_empty_window(struct storage *storage, const struct replica *window);

/* Whether a window's old contents could be sent on top of a write that needs no refresh. */
bool migration_may_overwrite(struct storage *storage, const struct footprint *bytes, const struct replica *replica);
/* Prevents that, by counting the bytes as written already. If the write then doesn't happen, they must be spoiled. */
interop_status migration_take_over(struct storage *storage, const struct footprint *bytes, struct replica *replica);

/* Lets nothing more be sent home, whose memory is about to go. */
void migration_close_home(struct storage *storage);

#endif
