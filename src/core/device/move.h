/* Moves bytes between two places. The first two calls return when the bytes have arrived. */
#ifndef CORE_DEVICE_MOVE_H
#define CORE_DEVICE_MOVE_H

#include "backend.h"

struct move {
  struct place *from_place, *to_place; /* NULL for the host */
  struct span from, to;
  size_t size;
  bool is_staged; /* through host memory, as neither driver reaches the other side */
};

interop_status move_bytes(const struct move *move);
/* Repeats the move for each row of a box that has the same pitches on both sides. */
interop_status move_rows(const struct move *move, struct box box);

/* Whether a stream of `to_place` can take the move as one command, and return at once. The next does so. */
bool move_can_be_enqueued(const struct stream *stream, const struct move *move);
interop_status move_enqueue(struct stream *stream, const struct move *move);

/* Stands in for move_bytes where only some of the destination's bytes may be written. `offset` is that of the move's
 * first byte in the buffer. */
struct mover {
  interop_status (*move)(const struct mover *mover, const struct move *move, size_t offset);
};

#endif
