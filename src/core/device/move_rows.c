/* Drivers copy narrow rows quickly only within a device. So rows are packed where they are, go over in one piece by any
 * route, and are spread out where they arrive. */
#include "core/device/link.h"
#include "core/device/move.h"
#include "core/device/pool.h"
#include "core/device/stream.h"

#include <stdlib.h>
#include <string.h>

enum {
  MOST_PACKED = 16 << 20,
  WIDE_ROW = 256 << 10, /* worth a move of its own */
  FEW_ROWS = 3          /* packing them takes as many calls */
};

static size_t offset_of_row(const struct box *box, struct pitches pitches, size_t row) {
  return row / box->rows * pitches.slice + row % box->rows * pitches.row;
}

static interop_status enqueue_box(struct stream *stream, struct span to, struct span from, struct box box) {
  bool in_parts = false;
  TRY(stream_hand_over(stream, from.memory, true));
  TRY(stream_hand_over(stream, to.memory, true));
  TRY(stream_copy_box(stream, to, from, box, &in_parts));
  TRY(stream_hand_over(stream, from.memory, false));
  return stream_hand_over(stream, to.memory, false);
}

static interop_status copy_within(struct place *place, struct span to, struct span from, struct box box) {
  if (!place) {
    for (size_t slice = 0; slice < box.slices; slice++) {
      char *target = (char *)to.memory->host + to.offset + slice * box.to.slice;
      const char *source = (const char *)from.memory->host + from.offset + slice * box.from.slice;
      for (size_t row = 0; row < box.rows; row++)
        memcpy(target + row * box.to.row, source + row * box.from.row, box.width);
    }
    return INTEROP_OK;
  }
  struct channel *channel;
  struct stream *stream;
  TRY(channel_take(place, NULL, &channel));
  TRY_ELSE(channel_get_stream(channel, place, &stream), lock_drop(&channel->lock));
  return lock_drop_after(&channel->lock, stream_end_transfer(stream, enqueue_box(stream, to, from, box)));
}

static bool obtain_scratch(struct place *place, size_t size, struct memory *scratch) {
  *scratch = (struct memory){.place = place, .size = size, .owned = true};
  return place ? QUIETLY(memory_obtain(scratch)) == INTEROP_OK : (scratch->host = malloc(size)) != NULL;
}

/* `packed` is a move between two scratch memories. Each trip takes whole slices, or rows of one. */
static interop_status move_packed(const struct move *move, const struct box *box, struct move packed) {
  const size_t most_rows = packed.size / box->width, total = box->rows * box->slices;
  for (size_t done = 0, count; done < total; done += count) {
    const size_t left = most_rows < box->rows ? box->rows - done % box->rows : total - done;
    count = left < most_rows ? left : most_rows;
    const size_t rows = count < box->rows ? count : box->rows, offset = offset_of_row(box, box->to, done);
    const struct pitches tight = {box->width, box->width * rows};
    count -= count % rows;
    packed.size = count * box->width;
    TRY(copy_within(move->from_place, packed.from, span_at(move->from, offset),
                    (struct box){box->width, rows, count / rows, tight, box->from}));
    TRY(move_bytes(&packed));
    TRY(copy_within(move->to_place, span_at(move->to, offset), packed.to,
                    (struct box){box->width, rows, count / rows, box->to, tight}));
  }
  return INTEROP_OK;
}

static interop_status move_one_by_one(const struct move *move, const struct box *box) {
  struct move row = *move;
  for (size_t i = 0; i < box->rows * box->slices; i++) {
    row.from = span_at(move->from, offset_of_row(box, box->from, i));
    row.to = span_at(move->to, offset_of_row(box, box->to, i));
    TRY(move_bytes(&row));
  }
  return INTEROP_OK;
}

interop_status move_rows(const struct move *move, struct box box) {
  const size_t rows = box.rows * box.slices;
  if (rows > 1 && move->from_place == move->to_place) return copy_within(move->to_place, move->to, move->from, box);
  if (rows <= FEW_ROWS || box.width >= WIDE_ROW) return move_one_by_one(move, &box);
  const size_t size = rows * box.width < MOST_PACKED ? rows * box.width : MOST_PACKED;
  struct memory from, to;
  if (!obtain_scratch(move->from_place, size, &from)) return move_one_by_one(move, &box);
  const bool has_room = obtain_scratch(move->to_place, size, &to);
  const struct move packed = {move->from_place, move->to_place, {&from, 0}, {&to, 0}, size, move->is_staged};
  const interop_status status = has_room ? move_packed(move, &box, packed) : move_one_by_one(move, &box);
  memory_recycle(&from);
  if (has_room) memory_recycle(&to);
  return status;
}
