#include "core/point.h"

#include "core/queue.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void queue_note_finished(interop_queue *queue, uint64_t sequence) {
  uint64_t known = atomic_load_explicit(&queue->finished, memory_order_relaxed);
  while (known < sequence && !atomic_compare_exchange_weak(&queue->finished, &known, sequence)) continue;
}

uint64_t queue_cover(interop_queue *queue) {
  /* Raw work that comes later must get a higher number, so an idle queue spends one. */
  if (queue->backlog.first) return atomic_load_explicit(&queue->issued, memory_order_relaxed) + 1;
  const uint64_t sequence = queue_next_sequence(queue);
  queue_note_issued(queue, sequence);
  return sequence;
}

interop_status queue_mark(interop_queue *queue, bool timed, struct mark *mark) {
  /* The number comes first: raw work that is pinned after it must not count as covered. */
  struct mark made = {.sequence = queue_cover(queue)};
  const struct backend *backend = queue_backend(queue);
  struct mark *slot = &queue->marks[queue->next_mark % MARK_HISTORY];
  struct marker *oldest = slot->marker;
  if (oldest && backend->marker_renew && oldest->timed == timed &&
      atomic_load_explicit(&oldest->references, memory_order_acquire) == 1) {
    TRY(backend->marker_renew(&queue->stream, made.marker = oldest));
  } else {
    TRY(backend->marker_record(&queue->stream, timed, &made.marker));
    marker_release(oldest);
  }
  queue->next_mark++;
  *mark = *slot = made;
  return INTEROP_OK;
}

static struct mark *oldest_mark_covering(interop_queue *queue, uint64_t sequence) {
  struct mark *found = NULL;
  for (unsigned age = 1; age <= MARK_HISTORY; age++) {
    struct mark *mark = &queue->marks[(queue->next_mark - age) % MARK_HISTORY];
    if (!mark->marker || mark->sequence < sequence) break;
    found = mark;
  }
  return found;
}

void queue_seal(interop_queue *queue) {
  const bool capturing = queue_is_capturing(queue);
  const bool raw = !capturing && atomic_load(&queue->has_raw_points);
  const struct point work = {queue, raw ? atomic_load(&queue->submitted) + 1 : queue->last_work};
  bool finished = point_is_known_finished(work);
  if (!finished && !capturing && !oldest_mark_covering(queue, work.sequence)) {
    struct mark unused;
    error_mute();
    interop_status status = queue_mark(queue, false, &unused);
    if (status != INTEROP_OK) status = queue_mark(queue, false, &unused);
    /* With no marker, the only way to let the stream go is to see its work out. */
    if (status != INTEROP_OK) {
      if (queue_backend(queue)->stream_finish) (void)queue_backend(queue)->stream_finish(&queue->stream);
      finished = true;
    }
    error_unmute();
  }
  const struct mark *last = finished ? NULL : oldest_mark_covering(queue, work.sequence);
  struct marker *kept = last ? marker_retain(last->marker) : NULL;
  for (size_t i = 0; i < MARK_HISTORY; i++) marker_release(queue->marks[i].marker);
  memset(queue->marks, 0, sizeof queue->marks);
  queue->marks[0] = (struct mark){kept, SEQUENCE_OPEN};
  queue->next_mark = 1;
  if (finished) queue_note_finished(queue, SEQUENCE_OPEN);
  atomic_store(&queue->sealed, true);
}

struct point queue_raw_point(interop_queue *queue) {
  atomic_store_explicit(&queue->has_raw_points, true, memory_order_relaxed);
  return point_pin((struct point){queue, SEQUENCE_OPEN});
}

struct point point_pin(struct point point) {
  if (point.sequence == SEQUENCE_OPEN) point.sequence = atomic_load(&point.queue->submitted) + 1;
  return point;
}

bool point_is_issued(struct point point) {
  return !point.queue || atomic_load_explicit(&point.queue->issued, memory_order_acquire) + 1 >= point.sequence;
}

bool point_is_known_finished(struct point point) {
  return !point.queue || atomic_load_explicit(&point.queue->finished, memory_order_acquire) >= point.sequence;
}

/* Needs the queue's lock. Asking whether the stream is idle spares a marker that wouldn't have finished yet. */
static interop_status find_mark(struct point point, bool ask_if_idle, enum progress *progress, struct mark *mark) {
  interop_queue *queue = point.queue;
  const struct backend *backend = queue_backend(queue);
  *progress = POINT_FINISHED;
  if (point_is_known_finished(point)) return INTEROP_OK;

  const struct mark *found = oldest_mark_covering(queue, point.sequence);
  if (found) {
    *mark = *found;
  } else if (!point_is_issued(point) || queue->issuing) {
    if (!queue->wanted || point.sequence < queue->wanted) queue->wanted = point.sequence;
    *progress = POINT_PENDING;
    return INTEROP_OK;
  } else if (atomic_load(&queue->sealed) || queue_is_capturing(queue)) {
    *progress = POINT_CAPTURED;
    return INTEROP_OK;
  } else if (ask_if_idle && backend->stream_is_idle && backend->stream_is_idle(&queue->stream)) {
    (void)queue_cover(queue); /* so that later raw work gets a higher number than this point's */
    queue_note_finished(queue, point.sequence);
    return INTEROP_OK;
  } else {
    TRY(queue_mark(queue, false, mark));
  }
  marker_retain(mark->marker);
  *progress = POINT_MARKED;
  return INTEROP_OK;
}

static uint64_t clock_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Its holder is usually a few microseconds from done. But it may be waiting for a lock of ours, so this gives up. */
static bool try_lock(interop_queue *queue) {
  enum { PATIENCE_NANOSECONDS = 50000 };
  if (pthread_mutex_trylock(&queue->lock) == 0) return true;
  for (const uint64_t start = clock_now(); clock_now() - start < PATIENCE_NANOSECONDS;)
    if (pthread_mutex_trylock(&queue->lock) == 0) return true;
  return false;
}

static interop_status look_for_mark(struct point point, bool patient, bool ask_if_idle, enum progress *progress,
                                    struct mark *mark) {
  *progress = point_is_known_finished(point) ? POINT_FINISHED : POINT_PENDING;
  if (*progress == POINT_FINISHED || !point_is_issued(point)) return INTEROP_OK;
  if (patient)
    pthread_mutex_lock(&point.queue->lock);
  else if (!try_lock(point.queue))
    return INTEROP_OK;
  const interop_status status = find_mark(point, ask_if_idle, progress, mark);
  pthread_mutex_unlock(&point.queue->lock);
  return status;
}

interop_status point_try_mark(struct point point, enum progress *progress, struct mark *mark) {
  return look_for_mark(point, false, false, progress, mark);
}

/* Waking a thread takes longer than many commands do, so a short wait stays awake, as a driver's own does. */
static void spin_until_issued(struct point point) {
  enum { SPIN_NANOSECONDS = 3000000 };
  for (const uint64_t start = clock_now(); !point_is_issued(point) && clock_now() - start < SPIN_NANOSECONDS;)
    sched_yield();
}

interop_status point_mark(struct point point, struct mark *mark) {
  *mark = (struct mark){0};
  if (point_is_known_finished(point)) return INTEROP_OK;
  interop_queue *queue = point.queue;
  if (!point_is_issued(point)) spin_until_issued(point);
  for (;;) {
    enum progress progress;
    interop_status status;
    pthread_mutex_lock(&queue->lock);
    while ((status = find_mark(point, false, &progress, mark)) == INTEROP_OK && progress == POINT_PENDING)
      pthread_cond_wait(&queue->progressed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    if (status != INTEROP_OK || progress != POINT_CAPTURED) return status;

    /* The capture's owner may be the caller. Only a backlog can afford to sit it out, and nothing tells of its end. */
    if (!this_thread.serves_backlog)
      return FAIL(INTEROP_ERROR_UNSUPPORTED, "the work to wait for is on a stream that is being captured");
    if (atomic_load(&queue->sealed)) {
      TRY(queue_backend(queue)->place_finish(queue->stream.place));
      queue_note_finished(queue, SEQUENCE_OPEN);
    } else {
      nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
  }
}

interop_status point_poll(struct point point, struct mark *mark, bool patient, bool *finished) {
  enum progress progress = point_is_known_finished(point) ? POINT_FINISHED : POINT_MARKED;
  if (progress == POINT_MARKED && !mark->marker) TRY(look_for_mark(point, patient, true, &progress, mark));
  *finished = progress == POINT_FINISHED;
  if (progress != POINT_MARKED) return INTEROP_OK;
  TRY(queue_backend(point.queue)->marker_query(mark->marker, finished));
  if (*finished) queue_note_finished(point.queue, mark->sequence);
  return INTEROP_OK;
}

void point_flush(struct point point) {
  if (point_is_issued(point)) return;
  spin_until_issued(point);
  pthread_mutex_lock(&point.queue->lock);
  while (!point_is_issued(point)) pthread_cond_wait(&point.queue->progressed, &point.queue->lock);
  pthread_mutex_unlock(&point.queue->lock);
}

interop_status point_wait(struct point point) {
  struct mark mark;
  TRY(point_mark(point, &mark));
  if (!mark.marker) return INTEROP_OK;
  const interop_status status = queue_backend(point.queue)->marker_wait(mark.marker);
  if (status == INTEROP_OK) queue_note_finished(point.queue, mark.sequence);
  marker_release(mark.marker);
  return status;
}

/* Nobody waits on a released queue, so without asking the driver its points would pile up. */
static bool can_forget(struct point point) {
  if (point_is_known_finished(point) || !atomic_load(&point.queue->sealed)) return point_is_known_finished(point);
  struct mark mark = {0};
  bool finished = false;
  error_mute();
  (void)point_poll(point_pin(point), &mark, false, &finished);
  error_unmute();
  marker_release(mark.marker);
  return finished;
}

interop_status point_set_reserve(struct point_set *set, const interop_queue *queue) {
  if (set->count < set->capacity || point_set_find(set, queue)) return INTEROP_OK;
  size_t kept = 0;
  for (size_t i = 0; i < set->count; i++) {
    if (can_forget(set->items[i]))
      queue_drop(set->items[i].queue);
    else
      set->items[kept++] = set->items[i];
  }
  set->count = kept;
  if (kept <= set->capacity / 2) return INTEROP_OK;

  struct point *grown = malloc(2 * set->capacity * sizeof *grown);
  if (!grown) return FAIL_NO_MEMORY();
  memcpy(grown, set->items, kept * sizeof *grown);
  if (set->items != set->few) free(set->items);
  set->items = grown;
  set->capacity *= 2;
  return INTEROP_OK;
}

void point_set_put(struct point_set *set, struct point point) {
  struct point *known = point_set_find(set, point.queue);
  if (known)
    known->sequence = point.sequence;
  else
    set->items[set->count++] = (struct point){queue_hold(point.queue), point.sequence};
}

void point_set_clear(struct point_set *set) {
  while (set->count > 0) queue_drop(set->items[--set->count].queue);
}

void point_set_destroy(struct point_set *set) {
  point_set_clear(set);
  if (set->items != set->few) free(set->items);
}

bool point_set_is_issued(const struct point_set *set) {
  for (size_t i = 0; i < set->count; i++)
    if (!point_is_issued(set->items[i])) return false;
  return true;
}

void point_set_flush(const struct point_set *set) {
  for (size_t i = 0; i < set->count; i++) point_flush(set->items[i]);
}
