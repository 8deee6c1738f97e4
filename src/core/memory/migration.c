#include "core/memory/migration.h"

#include "base/trace.h"
#include "core/device/move.h"
#include "core/memory/hazard.h"
#include "core/memory/name.h"
#include "core/memory/placement.h"
#include "core/memory/residency.h"
#include "core/timeline/await.h"

/* A refresh that is under way. Both replicas are `alias_of`s. */
struct flight {
  LIST_ENTRY(flight) link;
  const struct replica *from, *to; /* `from` changes from move to move */
  struct range range;
};

/* The ways to move contents, fastest first. */
enum way { BY_DEVICE, BY_PEER, WITH_HOST, BY_STAGING, NO_WAY };

struct choice {
  const struct replica *from, *to;
  enum way way;
  bool is_lost; /* one end has gone with a reset, so the move will only report that */
};

static enum way way_between(const struct replica *from, const struct replica *to) {
  if (!from->place || !to->place) return WITH_HOST;
  if (places_share_memory(from->place, to->place) && !place_reaches(to->place, &from->memory)) return BY_STAGING;
  const interop_route route = placement_route(from->place, to->place);
  return route == INTEROP_ROUTE_DEVICE_COPY ? BY_DEVICE : route == INTEROP_ROUTE_PEER_COPY ? BY_PEER : BY_STAGING;
}

static bool is_lost(const struct replica *replica) {
  return replica->memory.place && place_is_lost(replica->memory.place, false);
}

/* Any current replica can be the source, and any mapping of the stale bytes the destination. But no write waits for a
 * window's trip home, so that reads only the window, which nothing writes any more. */
static struct choice choose(const struct refresh *refresh, const struct extent *extent) {
  struct storage *storage = refresh->storage;
  const struct replica *stale = refresh->to, *candidates[2 * NEAR_REPLICAS + 5] = {refresh->leaver};
  size_t count = refresh->leaver != NULL;
  FOR_EACH_NEAR_REPLICA(each, storage) candidates[count++] = each;
  const struct replica *const far[] = {extent->written, extent->written->alias_of, stale, stale->alias_of};
  for (size_t i = 0; i < sizeof far / sizeof *far; i++)
    if (replica_is_window(far[i]) || far[i]->age >= NEAR_REPLICAS) candidates[count++] = far[i];
  for (size_t i = 0; i < extent->count && i < NEAR_REPLICAS; i++)
    if (replica_is_window(extent->holders[i])) candidates[count++] = extent->holders[i];
  struct choice best = {.way = NO_WAY, .is_lost = true};
  for (size_t from = 0; from < (refresh->leaver ? 1 : count); from++) {
    if (!extent_is_held_by(extent, candidates[from])) continue;
    for (size_t to = 0; to < count; to++) {
      if (candidates[to]->alias_of != stale->alias_of) continue;
      const bool lost = is_lost(candidates[from]) || is_lost(candidates[to]);
      if (lost && !best.is_lost) continue;
      const enum way way = way_between(candidates[from], candidates[to]);
      if (way < best.way || lost != best.is_lost) best = (struct choice){candidates[from], candidates[to], way, lost};
    }
  }
  return best;
}

static void trace_move(const struct refresh *refresh, const struct place *from, const char *route, size_t at,
                       size_t size, uint64_t start) {
  const struct place *to = refresh->to->place;
  const struct name name = name_of_buffer(refresh->storage, refresh->buffer);
  trace_migration(&(struct traced_migration){refresh->queue, from ? from->device->selector : "host",
                                             to ? to->device->selector : "host", route, name.text,
                                             at - refresh->storage->whole.range.start, size},
                  start);
}

void migration_trace_copy(const struct refresh *refresh, uint64_t start) {
  trace_move(refresh, refresh->to->place, interop_route_name(INTEROP_ROUTE_DEVICE_COPY), refresh->bytes.start,
             refresh->bytes.width, start);
}

void migration_trace_sharing(const struct refresh *refresh) {
  FOR_EACH_EXTENT(each, refresh->storage, &refresh->bytes) {
    const struct replica *written = each->written;
    if (!written || written == refresh->to || written->alias_of != refresh->to->alias_of || !written->place) continue;
    trace_move(refresh, written->place, interop_route_name(INTEROP_ROUTE_SHARED), refresh->bytes.start, 0, clock_now());
    return;
  }
}

static bool is_wanted(const struct refresh *refresh, const struct extent *extent) {
  if (!extent_is_stale_in(extent, refresh->to)) return false;
  if (!refresh->leaver) return true;
  for (size_t i = 0; i < extent->count; i++)
    if (!extent->holders[i]->is_leaving) return false;
  return extent_is_held_by(extent, refresh->leaver);
}

static struct extent *find_wanted(const struct refresh *refresh, struct range within) {
  for (struct range run; range_overlaps(run = footprint_run_from(&refresh->bytes, within.start), within);) {
    struct extent *extent = residency_find(refresh->storage, run.start);
    if (is_wanted(refresh, extent)) return extent;
    within.start = extent->node.range.end;
  }
  return NULL;
}

/* The next wanted bytes from `at` on, as far as they are adjacent and the source has them. */
static struct range next_run(const struct refresh *refresh, size_t at, const struct replica *source) {
  const struct extent *extent = find_wanted(refresh, (struct range){at, SIZE_MAX});
  if (!extent) return (struct range){0, 0};
  struct range run = footprint_run_from(&refresh->bytes, at > extent->node.range.start ? at : extent->node.range.start);
  size_t end = run.start;
  for (const struct range_node *node = &extent->node; end < run.end; end = node->range.end, node = node->next) {
    extent = CONTAINER_OF(node, const struct extent, node);
    if (!is_wanted(refresh, extent) || !extent_is_held_by(extent, source)) break;
  }
  if (end < run.end) run.end = end;
  return run;
}

/* Runs of one width at one pitch, as boxes leave them, go in one move. */
static struct footprint next_rows(const struct refresh *refresh, size_t at, const struct replica *source) {
  struct range run = next_run(refresh, at, source);
  struct footprint rows = footprint_of(run);
  while (run = next_run(refresh, run.end, source), rows.width > 0 && run.end - run.start == rows.width) {
    if (rows.rows == 1) rows.pitches.row = run.start - rows.start;
    if (run.start != rows.start + rows.rows * rows.pitches.row) break;
    rows.rows++;
  }
  return rows;
}

/* And so do slices of such rows. */
static struct footprint next_box(const struct refresh *refresh, size_t at, const struct extent *extent,
                                 const struct replica *source) {
  if (at <= refresh->bytes.start && range_contains(extent->node.range, footprint_bounds(&refresh->bytes)))
    return refresh->bytes;
  struct footprint box = next_rows(refresh, at, source);
  for (; box.rows > 1; box.slices++) {
    const struct footprint next = next_rows(refresh, footprint_bounds(&box).end, source);
    if (next.width != box.width || next.rows != box.rows || next.pitches.row != box.pitches.row) break;
    if (box.slices == 1) box.pitches.slice = next.start - box.start;
    if (next.start != box.start + box.slices * box.pitches.slice) break;
  }
  return box;
}

static interop_status move_footprint(const struct storage *storage, const struct choice *choice,
                                     const struct footprint *rows, interop_queue *writer) {
  struct move move = {choice->from->place,
                      choice->to->place,
                      {&choice->from->memory, rows->start - choice->from->base},
                      {&choice->to->memory, rows->start - choice->to->base},
                      rows->width,
                      choice->way == BY_STAGING};
  if (writer && writer->stream.place == move.to_place && !storage->mover && rows->rows * rows->slices == 1 &&
      move_can_be_enqueued(&writer->stream, &move))
    return UNDER_LOCK(&writer->lock, move_enqueue(&writer->stream, &move));
  if (!storage->mover || choice->to->alias_of != &storage->home)
    return move_rows(&move, (struct box){rows->width, rows->rows, rows->slices, rows->pitches, rows->pitches});
  for (struct range run = footprint_run_from(rows, 0); !range_is_empty(run); run = footprint_run_from(rows, run.end)) {
    move.from.offset = run.start - choice->from->base, move.to.offset = run.start - choice->to->base;
    TRY(storage->mover->move(storage->mover, &move, move.to.offset - storage->whole.range.start));
  }
  return INTEROP_OK;
}

static interop_status fly(const struct refresh *refresh, struct flight *flight) {
  static const char *const routes[] = {"device_copy", "peer_copy", "host", "staged"};
  struct storage *storage = refresh->storage;
  for (const struct extent *extent; (extent = find_wanted(refresh, flight->range));) {
    const uint64_t start = trace_is_on ? clock_now() : 0;
    const struct choice choice = choose(refresh, extent);
    const struct footprint rows = next_box(refresh, flight->range.start, extent, choice.from);
    /* Read through a mapping, the bytes still come from the driver that wrote them. */
    const bool is_mapping = choice.way == BY_DEVICE && extent->written->alias_of == choice.from->alias_of;
    const struct place *shown = is_mapping && extent->written->place ? extent->written->place : choice.from->place;
    flight->from = choice.from->alias_of;
    interop_queue *writer =
        storage->window_count == 0 ? refresh->writer : NULL; /* a window may go before the move ends */
    lock_drop(&storage->lock);
    const bool has_bytes = rows.start < storage_size(storage);
    const interop_status status = has_bytes ? move_footprint(storage, &choice, &rows, writer) : INTEROP_OK;
    if (trace_is_on && has_bytes && status == INTEROP_OK)
      trace_move(refresh, shown, routes[choice.way], rows.start, rows.width * rows.rows * rows.slices, start);
    lock_take(&storage->lock);
    TRY(status);
    if (!refresh->leaves_stale) TRY(residency_note_copied(storage, &rows, choice.from, refresh->to));
    flight->range.start = footprint_bounds(&rows).end;
    pthread_cond_broadcast(&storage->migrations.landed);
  }
  return INTEROP_OK;
}

/* Either replica may be NULL, which matches none. */
static void await_flights(struct storage *storage, struct range range, const struct replica *from,
                          const struct replica *to) {
  for (const struct flight *flight = LIST_FIRST(&storage->migrations.flights); flight;) {
    if ((from && flight->from == from) || (flight->to == to && range_overlaps(flight->range, range))) {
      lock_wait(&storage->lock, &storage->migrations.landed, 0);
      flight = LIST_FIRST(&storage->migrations.flights);
    } else {
      flight = LIST_NEXT(flight, link);
    }
  }
}

static interop_status refresh_locked(const struct refresh *refresh) {
  struct storage *storage = refresh->storage;
  struct flight flight = {.to = refresh->to->alias_of, .range = footprint_bounds(&refresh->bytes)};
  if (!find_wanted(refresh, flight.range)) return INTEROP_OK;
  await_flights(storage, flight.range, NULL, flight.to);
  if (refresh->leaver && storage->home_is_closed) return INTEROP_OK;
  LIST_INSERT_HEAD(&storage->migrations.flights, &flight, link);
  const interop_status status = fly(refresh, &flight);
  LIST_REMOVE(&flight, link);
  pthread_cond_broadcast(&storage->migrations.landed);
  return status;
}

interop_status migration_refresh(const struct refresh *refresh, const struct conflict *conflicts, size_t count) {
  struct lock *lock = &refresh->storage->lock;
  for (size_t i = 0; i < count; i++) {
    if (!conflicts[i].is_write) continue;
    lock_take(lock);
    const bool is_needed = find_wanted(refresh, conflicts[i].range) != NULL;
    lock_drop(lock);
    if (is_needed) TRY(point_wait(conflicts[i].point));
  }
  const interop_status status = UNDER_LOCK(lock, refresh_locked(refresh));
  if (status != INTEROP_ERROR_OUT_OF_MEMORY) return status;
  pending_reclaim_memory(refresh->to->place);
  return UNDER_LOCK(lock, refresh_locked(refresh));
}

bool migration_fail_writers(const struct refresh *refresh, struct failure *failure) {
  bool has_lost = false;
  FOR_EACH_EXTENT(extent, refresh->storage, &refresh->bytes) {
    if (extent->poison || !is_wanted(refresh, extent)) continue;
    has_lost = true;
    FOR_EACH_HAZARD(each, refresh->storage, extent->node.range) {
      if (each->write.queue) queue_fail_write_back(point_close(each->write), failure_retain(failure));
    }
  }
  return has_lost;
}

static void give_up_on(const struct refresh *refresh, interop_status status) {
  const interop_error *error = interop_last_error();
  error_record(status, error->backend, error->native_code,
               "interop_buffer_release: the newest contents of a region%s couldn't be sent home: %s",
               name_in_brackets(refresh->storage, NULL).text, error->message);
  struct failure *failure = failure_from_last_error();
  (void)migration_fail_writers(refresh, failure);
  struct range left = refresh->leaver->range;
  for (const struct extent *extent; (extent = find_wanted(refresh, left));) {
    const struct range lost = range_intersect(extent->node.range, left);
    residency_spoil(refresh->storage, lost, failure);
    left.start = lost.end;
  }
  failure_release(failure);
}

/* Another window that leaves later sees to its own bytes, and a whole replica stays. */
void migration_empty_window(struct storage *storage, const struct replica *window) {
  const struct refresh refresh = {storage, &storage->home, footprint_of(window->range), .leaver = window};
  interop_status status = refresh_locked(&refresh);
  if (status != INTEROP_OK) status = refresh_locked(&refresh);
  if (status != INTEROP_OK && !storage->home_is_closed) give_up_on(&refresh, status);
  await_flights(storage, window->range, window, NULL);
  residency_forget(storage, window);
}

bool migration_may_overwrite(struct storage *storage, const struct footprint *bytes, const struct replica *replica) {
  return storage->window_count > 0 && replica->alias_of == &storage->home &&
         residency_is_stale(storage, bytes, replica);
}

interop_status migration_take_over(struct storage *storage, const struct footprint *bytes, struct replica *replica) {
  if (!migration_may_overwrite(storage, bytes, replica)) return INTEROP_OK;
  await_flights(storage, footprint_bounds(bytes), NULL, replica->alias_of);
  return residency_note_written(storage, bytes, replica, KEEPS_SOME);
}

void migration_close_home(struct storage *storage) {
  storage->home_is_closed = true;
  while (!LIST_EMPTY(&storage->migrations.flights)) lock_wait(&storage->lock, &storage->migrations.landed, 0);
}
