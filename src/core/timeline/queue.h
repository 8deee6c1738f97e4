/* The queue's struct. Each part is written only by the files that its comment names. */
#ifndef CORE_TIMELINE_QUEUE_H
#define CORE_TIMELINE_QUEUE_H

#include "base/bell.h"
#include "base/heap.h"
#include "core/device/place.h"
#include "core/timeline/pending.h"

enum { CHECKPOINT_HISTORY = 8 };

/* Why commands need planning. After a loss they always do, to check what they read. */
enum { HAS_BACKLOG = 1, HAS_LOSSES = 2 };

/* How far the work has got; timeline/. The atomic members can be read without the lock. */
struct timeline {
  _Atomic uint64_t submitted, issued, last_launch;
  _Atomic uint64_t finished;         /* only rises, with or without the lock */
  uint64_t last_work;                /* the last command that gave the device work outside a capture */
  _Atomic(struct failure *) failure; /* set with or without the lock, and cleared with it */
  _Atomic uint64_t lost_write;       /* the point whose write-back gave that failure, or 0 */
  atomic_uchar troubles;
  atomic_bool is_publishing;  /* the queue's thread may still record a marker behind the command just issued */
  atomic_bool has_raw_points; /* something depends on raw work; set without the lock */
  atomic_bool is_sealed;      /* the stream is gone, and one checkpoint covers all its work */
  bool thread_has_stream;     /* the queue's thread is using the stream without the lock */
  atomic_size_t finishers;    /* threads that are waiting for the stream in the driver; falls without the lock */
  unsigned next_checkpoint;
  struct {
    uint64_t queue_id, sequence;
  } followed;                    /* the last checkpoint of another queue that the stream was made to wait for */
  _Atomic(struct loss *) losses; /* until an error is cleared, the markers behind it fail instead */
  struct heap_node *waiters;     /* threads that sleep until the backlog has issued a sequence number */
  /* More than the newest, or double buffering would wait for the wrong half. */
  struct checkpoint checkpoints[CHECKPOINT_HISTORY];
};

struct command_list {
  struct command *first, *last;
};

/* submit/backlog.c. */
struct backlog {
  struct command_list commands;
  bool has_thread;
  struct bell grew;
  pthread_t thread;
};

/* The errands that wait for this queue; timeline/courier.c, under its own lock. */
struct errands {
  struct heap_node *heap;
  struct checkpoint checkpoint; /* for the first */
  uint64_t due;                 /* somebody is waiting for those up to here */
  LIST_ENTRY(errands) link;
};

typedef bool capture_question(const struct stream *stream);

/* Points refer to their queue weakly, so the struct outlives the stream, as a record of how far its work has got. */
struct interop_queue {
  struct lifetime lifetime;
  struct stream stream;
  uint64_t id;

  /* Guards calls on the stream, and what follows unless that says otherwise. Never held while waiting for the host. */
  struct lock lock;
  atomic_bool has_stamped; /* the lock's holder is done with the storages that the queue owns; see memory/hazard.h */
  atomic_bool user_has_stream;              /* outside callbacks; set without the lock, like the next */
  _Atomic(capture_question *) is_capturing; /* the backend's, while the user could capture the stream; else NULL */
  struct {
    atomic_bool is_on; /* changed under the lock */
    bool is_by_buffers;
    struct command_list commands;
  } recording; /* submit/recording.c */
  struct {
    _Atomic(void *) thread;             /* the thread that is in a native command's callback, or NULL */
    struct frame *frame;                /* for that thread alone */
  } callback;                           /* submit/issue.h */
  _Atomic(interop_event *) spare_event; /* api/event.c: released, with all its references; put here without the lock */
  struct timeline timeline;
  struct backlog backlog;
  struct queue_releases releases; /* timeline/pending.c, under its own lock */
  struct errands errands;

  struct attachments attachments;
  struct pending_release release; /* submit/close.c, like the next */
  struct context_claim claim;
};

static inline const struct backend *queue_backend(const interop_queue *queue) { return queue->stream.place->backend; }

/* These take and drop a weak reference, and accept NULL. They run no user code, so they can be called under locks. */
static inline interop_queue *queue_hold(interop_queue *queue) {
  if (queue) count_up(&queue->lifetime.weak);
  return queue;
}
void queue_drop(interop_queue *queue);

/* Keeps the first failure. Takes over the reference. */
void queue_fail(interop_queue *queue, struct failure *failure);
void queue_fail_write_back(struct point write, struct failure *failure);
interop_status queue_raise_failure(interop_queue *queue);

static inline bool queue_has_backlog(const interop_queue *queue) {
  return atomic_load_explicit(&queue->timeline.troubles, memory_order_acquire) & HAS_BACKLOG;
}

static inline struct loss *queue_losses(const interop_queue *queue) {
  return atomic_load_explicit(&queue->timeline.losses, memory_order_acquire);
}

/* Lent. To use it, hold the lock. */
static inline struct failure *queue_failure(const interop_queue *queue) {
  return atomic_load_explicit(&queue->timeline.failure, memory_order_acquire);
}

/* With `|`, as one branch keeps the caller's usual path straight. */
static inline bool queue_is_up_to_date(const interop_queue *queue) {
  const uintptr_t troubles = atomic_load_explicit(&queue->timeline.troubles, memory_order_acquire);
  return LIKELY(!(troubles | (uintptr_t)queue_failure(queue)));
}

/* Whether the caller is a native command's callback. Thread-local storage would take a call to find. */
static inline bool queue_is_calling_back(const interop_queue *queue) {
  return atomic_load_explicit(&queue->callback.thread, memory_order_relaxed) == __builtin_thread_pointer();
}

static inline void queue_note_finished(interop_queue *queue, uint64_t sequence) {
  uint64_t known = atomic_load_explicit(&queue->timeline.finished, memory_order_relaxed);
  while (known < sequence && !atomic_compare_exchange_weak(&queue->timeline.finished, &known, sequence)) continue;
}

static inline struct point point_close(struct point point) {
  if (point.sequence == SEQUENCE_OPEN) point.sequence = atomic_load(&point.queue->timeline.submitted) + 1;
  return point;
}

static inline bool point_is_issued(struct point point) {
  return !point.queue ||
         atomic_load_explicit(&point.queue->timeline.issued, memory_order_acquire) + 1 >= point.sequence;
}

/* Whether the library is also done with the stream for it, so that raw calls can follow. */
static inline bool point_is_flushed(struct point point) {
  return !point.queue || (point_is_issued(point) && !atomic_load(&point.queue->timeline.is_publishing));
}

/* With no driver call. */
static inline bool point_is_known_finished(struct point point) {
  return !point.queue || atomic_load_explicit(&point.queue->timeline.finished, memory_order_acquire) >= point.sequence;
}

static inline void queue_note_raw_points(interop_queue *queue) {
  atomic_store_explicit(&queue->timeline.has_raw_points, true, memory_order_relaxed);
}

/* The rest need the lock. */

/* That is final only once the backlog is empty, since a callback may retain its queue. */
static inline bool queue_is_released(const interop_queue *queue) { return atomic_load(&queue->lifetime.strong) == 0; }

static inline bool queue_is_capturing(const interop_queue *queue) {
  capture_question *ask = atomic_load_explicit(&queue->is_capturing, memory_order_relaxed);
  return ask && UNLIKELY(ask(&queue->stream));
}

/* The number that the next command will get, once queue_note_submitted has been told. */
static inline uint64_t queue_next_sequence(const interop_queue *queue) {
  assert(lock_is_held(&queue->lock));
  return atomic_load_explicit(&queue->timeline.submitted, memory_order_relaxed) + 2;
}

static inline void queue_note_submitted(interop_queue *queue, uint64_t sequence, bool launches) {
  atomic_store_explicit(&queue->timeline.submitted, sequence, memory_order_release);
  if (launches) atomic_store_explicit(&queue->timeline.last_launch, sequence, memory_order_relaxed);
}

static inline void queue_note_issued(interop_queue *queue, uint64_t sequence, bool is_work) {
  assert(lock_is_held(&queue->lock));
  if (is_work) queue->timeline.last_work = sequence;
  atomic_store_explicit(&queue->timeline.issued, sequence, memory_order_release);
}

/* Gives a number to something that the driver has already. The backlog must be empty. */
static inline uint64_t queue_spend_sequence(interop_queue *queue, bool is_work) {
  const uint64_t sequence = queue_next_sequence(queue);
  queue_note_submitted(queue, sequence, false);
  queue_note_issued(queue, sequence, is_work);
  return sequence;
}

static inline void queue_note_backlog(interop_queue *queue, bool has_backlog, bool thread_has_stream) {
  assert(lock_is_held(&queue->lock));
  queue->timeline.thread_has_stream = thread_has_stream;
  const int troubles = (has_backlog ? HAS_BACKLOG : 0) | (queue_losses(queue) ? HAS_LOSSES : 0);
  atomic_store_explicit(&queue->timeline.troubles, (unsigned char)troubles, memory_order_release);
  atomic_store_explicit(&queue->timeline.is_publishing, false, memory_order_release);
}

/* Lasts until queue_note_backlog. */
static inline void queue_note_publishing(interop_queue *queue) {
  queue->timeline.thread_has_stream = false;
  atomic_store_explicit(&queue->timeline.is_publishing, true, memory_order_relaxed);
}

#endif
