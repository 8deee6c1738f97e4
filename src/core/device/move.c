#include "core/device/move.h"

#include "core/device/staging.h"
#include "core/device/stream.h"

#include <string.h>

enum { SLOT_COUNT = 4, SLOT_SIZE = MOST_STAGING / SLOT_COUNT, WORTH_MAPPING = 1 << 20 };

struct slot {
  struct marker *filled, *emptied;
};

/* While one chunk goes up to the destination, the next comes down from the source. */
static interop_status pump(char *staging, struct slot *slots, struct stream *down, struct stream *up,
                           const struct move *move) {
  const struct memory *from = move->from.memory, *to = move->to.memory;
  const struct backend *source = down->place->backend, *destination = up->place->backend;
  const size_t size = move->size, chunks = (size + SLOT_SIZE - 1) / SLOT_SIZE;
  TRY(stream_hand_over(down, from, true));
  TRY(stream_hand_over(up, to, true));
  for (size_t next = 0, done = 0; done < chunks;) {
    const bool fills = next < chunks && next < done + 2;
    const size_t chunk = fills ? next++ : done++, offset = chunk * SLOT_SIZE;
    const size_t length = size - offset < SLOT_SIZE ? size - offset : SLOT_SIZE;
    struct slot *slot = &slots[chunk % SLOT_COUNT];
    char *bytes = staging + chunk % SLOT_COUNT * SLOT_SIZE;
    TRY(marker_use_up(fills ? &slot->emptied : &slot->filled));
    TRY(fills ? source->read(down, bytes, (struct span){from, move->from.offset + offset}, length)
              : destination->write(up, (struct span){to, move->to.offset + offset}, bytes, length));
    TRY(fills ? source->marker_record(down, false, &slot->filled)
              : destination->marker_record(up, false, &slot->emptied));
  }
  TRY(stream_hand_over(down, from, false));
  return stream_hand_over(up, to, false);
}

static interop_status move_staged(struct channel *channel, const struct move *move) {
  struct stream *down, *up;
  TRY(channel_get_stream(channel, move->from_place, &down));
  TRY(channel_get_stream(channel, move->to_place, &up));
  TRY(channel_reserve_staging(channel, move->size));
  struct slot slots[SLOT_COUNT] = {{0}};
  const interop_status status =
      stream_end_transfer(up, stream_end_transfer(down, pump(channel->staging.host, slots, down, up, move)));
  for (size_t i = 0; i < SLOT_COUNT; i++) {
    marker_release(slots[i].filled);
    marker_release(slots[i].emptied);
  }
  return status;
}

/* `host` stands for the move's source if `is_write`, and else for its destination. */
static interop_status move_with_host(struct channel *channel, const struct move *move, void *host, bool is_write) {
  const struct host_transfer transfer = {is_write ? move->to_place : move->from_place, is_write ? move->to : move->from,
                                         host, move->size, is_write};
  return staging_transfer(channel, &transfer, staging_count_threads(&transfer));
}

static bool is_worth_mapping(const struct place *place, struct span span, size_t size) {
  return size >= WORTH_MAPPING && place->device->shares_host_memory && place->backend->memory_map &&
         span.memory->kind != MEMORY_IMPORTED;
}

/* A device that works in the host's memory needs no staging: the other driver copies straight to or from its bytes. */
static interop_status move_across_drivers(struct channel *channel, const struct move *move) {
  const bool maps_source = is_worth_mapping(move->from_place, move->from, move->size);
  if (!maps_source && !is_worth_mapping(move->to_place, move->to, move->size)) return move_staged(channel, move);
  const struct place *place = maps_source ? move->from_place : move->to_place;
  const struct span span = maps_source ? move->from : move->to;
  struct stream *stream;
  void *host;
  TRY(channel_get_stream(channel, place, &stream));
  /* The user's memory may have flags that keep the host out. */
  if (QUIETLY(place->backend->memory_map(stream, span, move->size, maps_source ? INTEROP_READ : INTEROP_WRITE, &host)))
    return move_staged(channel, move);
  TRY_ELSE(move_with_host(channel, move, host, maps_source),
           (void)QUIETLY(place->backend->memory_unmap(stream, span.memory, host)));
  return place->backend->memory_unmap(stream, span.memory, host);
}

static char *host_address(struct span span) { return (char *)span.memory->host + span.offset; }

bool move_can_be_enqueued(const struct stream *stream, const struct move *move) {
  const struct backend *backend = stream->place->backend;
  const struct transfer transfer = {move->to.memory, move->from_place ? move->from.memory : NULL,
                                    move->from_place ? NULL : host_address(move->from), move->size};
  return !move->is_staged && !(backend->transfer_blocks && backend->transfer_blocks(stream, &transfer));
}

interop_status move_enqueue(struct stream *stream, const struct move *move) {
  const struct backend *backend = stream->place->backend;
  TRY(stream_hand_over(stream, move->from.memory, true));
  TRY(stream_hand_over(stream, move->to.memory, true));
  TRY(move->from_place ? backend->copy(stream, move->to, move->from, move->size)
                       : backend->write(stream, move->to, host_address(move->from), move->size));
  TRY(stream_hand_over(stream, move->from.memory, false));
  return stream_hand_over(stream, move->to.memory, false);
}

static interop_status move_on(struct channel *channel, const struct move *move) {
  if (!move->from_place) return move_with_host(channel, move, host_address(move->from), true);
  if (!move->to_place) return move_with_host(channel, move, host_address(move->to), false);
  if (move->is_staged) return move_across_drivers(channel, move);
  struct stream *stream;
  TRY(channel_get_stream(channel, move->to_place, &stream));
  return stream_end_transfer(stream, move_enqueue(stream, move));
}

interop_status move_bytes(const struct move *move) {
  if (!move->from_place && !move->to_place) {
    memcpy(host_address(move->to), host_address(move->from), move->size);
    return INTEROP_OK;
  }
  struct channel *channel;
  TRY(channel_take(move->from_place, move->to_place, &channel));
  return lock_drop_after(&channel->lock, move_on(channel, move));
}
