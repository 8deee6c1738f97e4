#include "core/timeline/courier.h"

#include "base/bell.h"
#include "base/clock.h"
#include "core/timeline/checkpoint.h"

/* It polls, since a wait for one queue would hold up the errands of the others. In nanoseconds. */
enum { SHORTEST_PAUSE = 20000, LONGEST_PAUSE = 1000000, LOOK_FOR_EXIT = 100000000 };
/* A program that has waited for an errand is likely to send and wait for another soon. */
enum { AWAKE_AFTER_REQUEST = 500000 };

static struct lock lock = LOCK_OF_RANK(RANK_LEAF); /* guards what follows, and each queue's errands */
static struct bell called = BELL_INITIALIZER, answered = BELL_INITIALIZER;
static LIST_HEAD(, errands) queues; /* those with errands, which hold them */
static struct heap_node *ready;     /* errands with nothing to wait for */
static size_t announced;
static atomic_size_t sent; /* and not yet done */
static bool has_thread;
static uint64_t busy_for; /* the id of the queue whose errand is running, or 0 */
static uint64_t requests, answers, awake_until;

static void park(struct errand *errand) {
  if (errand->points.count == 0) {
    heap_push(&ready, &errand->node, 0);
    return;
  }
  const struct point point = errand->points.items[errand->points.count - 1];
  if (!point.queue->errands.heap) LIST_INSERT_HEAD(&queues, &point.queue->errands, link);
  heap_push(&point.queue->errands.heap, &errand->node, point.sequence);
}

static void forget_checkpoint(struct checkpoint *checkpoint) {
  marker_release(checkpoint->marker);
  *checkpoint = (struct checkpoint){0};
}

/* Runs it, or parks it at its next unfinished point. Called without the lock, and returns with it. */
static void advance(struct errand *errand) {
  struct point_set *points = &errand->points;
  for (bool has_passed = true; points->count > 0 && has_passed;) {
    struct checkpoint checkpoint = {0};
    has_passed = point_is_over(points->items[points->count - 1], &checkpoint);
    forget_checkpoint(&checkpoint);
    if (has_passed) queue_drop(point_set_pop(points).queue);
  }
  const bool is_ready = points->count == 0;
  if (is_ready) errand->run(errand);
  lock_take(&lock);
  if (!is_ready) park(errand);
  announced -= is_ready;
  atomic_fetch_sub(&sent, is_ready);
}

/* Says whether the queue's first errand has moved on, and sets `was_due` if somebody was waiting for that. */
static bool serve_queue(struct errands *errands, bool *was_due) {
  interop_queue *queue = CONTAINER_OF(errands, interop_queue, errands);
  const struct point point = {queue, errands->heap->key};
  lock_drop(&lock);
  const bool has_passed = point_is_over(point, &errands->checkpoint);
  if (has_passed) forget_checkpoint(&errands->checkpoint);
  lock_take(&lock);
  if (!has_passed) return false;
  struct errand *errand = CONTAINER_OF(heap_pop(&errands->heap, point.sequence), struct errand, node);
  if (!errands->heap) LIST_REMOVE(errands, link);
  *was_due |= errand->node.key <= errands->due;
  busy_for = queue->id;
  lock_drop(&lock);
  queue_drop(point_set_pop(&errand->points).queue);
  advance(errand);
  busy_for = 0;
  return true;
}

/* One errand of each queue. Says whether any has moved on. */
static bool make_round(void) {
  const uint64_t request = requests;
  struct heap_node *taken = ready;
  bool has_moved = taken != NULL, was_due = false;
  ready = NULL;
  for (struct heap_node *node; process_is_usable() && (node = heap_pop(&taken, 0));) {
    lock_drop(&lock);
    advance(CONTAINER_OF(node, struct errand, node));
  }
  for (struct errands *errands = LIST_FIRST(&queues), *next; errands && process_is_usable(); errands = next) {
    next = LIST_NEXT(errands, link); /* only this thread takes any out */
    has_moved |= serve_queue(errands, &was_due);
  }
  if (!was_due) answers = request;
  bell_ring(&answered);
  return has_moved;
}

/* When to look again without being called; 0 for never. */
static uint64_t next_round(uint64_t pause) {
  if (atomic_load(&sent) > 0) return clock_now() + pause;
  return announced > 0 ? 0 : awake_until;
}

static void *serve(void *unused) {
  (void)unused;
  lock_take(&lock);
  for (uint64_t pause = SHORTEST_PAUSE; (announced > 0 || clock_now() < awake_until) && process_is_usable();) {
    if (make_round() || answers != requests || ready || bell_wait(&called, &lock, awake_until, next_round(pause)))
      pause = SHORTEST_PAUSE;
    else if (pause < LONGEST_PAUSE)
      pause += pause / 2;
  }
  answers = requests;
  bell_ring(&answered);
  has_thread = false;
  lock_drop(&lock);
  return NULL;
}

static interop_status announce(void) {
  pthread_t thread;
  if (!has_thread) {
    TRY(thread_start(&thread, "the thread that sends regions home", serve, NULL));
    pthread_detach(thread);
  }
  has_thread = true;
  announced++;
  return INTEROP_OK;
}

interop_status courier_announce(void) { return UNDER_LOCK(&lock, announce()); }

void courier_send(struct errand *errand) {
  lock_take(&lock);
  park(errand);
  /* While it polls it comes by soon enough, and a loop of releases would keep it from pausing. */
  if (atomic_fetch_add(&sent, 1) == 0 || ready) bell_ring(&called);
  lock_drop(&lock);
}

static bool make_due(struct errands *errands, uint64_t sequence) {
  if (sequence > errands->due) errands->due = sequence;
  return errands->heap && errands->heap->key <= sequence;
}

__attribute__((noinline)) static void see_out(const interop_queue *queue) {
  lock_take(&lock);
  bool must_wait = !queue || busy_for == queue->id;
  for (struct errands *errands = LIST_FIRST(&queues); errands; errands = LIST_NEXT(errands, link)) {
    const interop_queue *each = CONTAINER_OF(errands, interop_queue, errands);
    if (!queue) make_due(errands, atomic_load(&each->timeline.issued) + 1);
    if (each == queue) must_wait |= make_due(errands, atomic_load(&each->timeline.finished));
  }
  if (must_wait && atomic_load(&sent) > 0) {
    awake_until = clock_now() + AWAKE_AFTER_REQUEST;
    bell_ring(&called);
    for (const uint64_t request = ++requests; answers < request && process_is_usable();)
      bell_wait(&answered, &lock, awake_until, clock_now() + LOOK_FOR_EXIT);
  }
  lock_drop(&lock);
}

void courier_see_out(const interop_queue *queue) {
  if (UNLIKELY(atomic_load_explicit(&sent, memory_order_acquire) > 0)) see_out(queue);
}
