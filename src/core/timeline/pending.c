#include "core/timeline/pending.h"

#include "base/clock.h"
#include "core/device/pool.h"
#include "core/timeline/await.h"
#include "core/timeline/courier.h"

enum {
  STEPS_PER_RELEASE = 4, /* more than the one that a release adds, so the lists shrink */
  DEEPEST_NESTING = 32,  /* of deleters that release objects with deleters; deeper ones wait their turn in a loop */
  PATIENCE_NANOSECONDS = 1000000000
};

STAILQ_HEAD(release_list, pending_release);

/* Only its holder takes releases out of `issued` heaps and queues off the list. It calls nothing that waits. */
static struct lock sweep_lock = LOCK_OF_RANK(RANK_SWEEP);

/* Guards what follows, queues' heaps and contexts' claims. Drivers' threads take it too. */
static struct lock lock = LOCK_OF_RANK(RANK_LEAF);
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static STAILQ_HEAD(, queue_releases) queues = STAILQ_HEAD_INITIALIZER(queues); /* each held */
static size_t queue_count;
static struct release_list to_free = STAILQ_HEAD_INITIALIZER(to_free);
/* Released on users' threads, and on queues' threads, which look only for their own. */
static struct release_list to_finish[] = {STAILQ_HEAD_INITIALIZER(to_finish[0]), STAILQ_HEAD_INITIALIZER(to_finish[1])};
static LIST_HEAD(, activity) activities;
static uint64_t last_ticket;
static size_t left_for_users;   /* releases that queues' threads have added on behalf of users' threads */
static size_t left_by_deleters; /* how many releases users' code has had to leave pending */
static atomic_bool has_work;

static _Thread_local struct {
  unsigned depth;                         /* of users' code that this file is running */
  struct pending_release *later;          /* those past DEEPEST_NESTING */
  size_t added;                           /* releases that this thread has had to leave pending */
  const struct pending_release *acts_for; /* whose releaser this thread's releases count as made by, or NULL */
  bool stands_in;                         /* for a queue's thread */
  size_t paid_for;                        /* how many of those it has collected others for */
} collector;

static void publish_and_unlock(void) {
  atomic_store_explicit(&has_work,
                        queue_count > 0 || !STAILQ_EMPTY(&to_free) || !STAILQ_EMPTY(&to_finish[0]) ||
                            !STAILQ_EMPTY(&to_finish[1]) || !LIST_EMPTY(&activities),
                        memory_order_release);
  pthread_cond_broadcast(&changed);
  lock_drop(&lock);
}

static void line_up(struct release_list *list, struct pending_release *release) {
  release->ticket = ++last_ticket;
  STAILQ_INSERT_TAIL(list, release, link);
}

static struct pending_release *pop_release(struct heap_node **heap, uint64_t limit) {
  struct heap_node *node = heap_pop(heap, limit);
  return node ? CONTAINER_OF(node, struct pending_release, node) : NULL;
}

static void push_issued(struct pending_release *release) {
  struct queue_releases *releases = &release->point.queue->releases;
  heap_push(&releases->issued, &release->node, release->point.sequence);
  release->is_waiting = true;
  if (releases->is_listed) return;
  releases->is_listed = true;
  queue_hold(release->point.queue);
  STAILQ_INSERT_TAIL(&queues, releases, link);
  queue_count++;
}

static void promote(interop_queue *queue, struct checkpoint checkpoint) {
  const uint64_t reached = atomic_load(&queue->timeline.issued) + 1;
  for (struct pending_release *release; (release = pop_release(&queue->releases.in_backlog, reached));) {
    atomic_fetch_sub(&queue->releases.in_backlog_count, 1);
    if (checkpoint.marker && checkpoint.sequence >= release->point.sequence)
      release->checkpoint = (struct checkpoint){marker_retain(checkpoint.marker), checkpoint.sequence};
    push_issued(release);
  }
}

void pending_note_issued(interop_queue *queue, bool is_finished) {
  /* A write, so that either this sees a release that comes at the same time, or that one sees what is issued. */
  if (atomic_fetch_add(&queue->releases.in_backlog_count, 0) == 0) return;
  lock_take(&lock);
  const struct heap_node *first = queue->releases.in_backlog;
  const bool is_due = first && point_is_issued((struct point){queue, first->key});
  lock_drop(&lock);
  if (!is_due) return;
  const struct checkpoint checkpoint = is_finished ? (struct checkpoint){0} : queue_checkpoint_ahead(queue);
  lock_take(&lock);
  promote(queue, checkpoint);
  publish_and_unlock();
}

static void keep_with_its_queue(struct pending_release *release) {
  interop_queue *queue = release->point.queue;
  lock_take(&lock);
  release->last_queue = queue->id;
  left_by_deleters += collector.depth > 0;
  if (point_is_issued(release->point) || !queue_has_backlog(queue)) {
    push_issued(release);
  } else {
    heap_push(&queue->releases.in_backlog, &release->node, release->point.sequence);
    release->is_waiting = true;
    atomic_fetch_add(&queue->releases.in_backlog_count, 1);
    if (point_is_issued(release->point)) promote(queue, (struct checkpoint){0});
  }
  publish_and_unlock();
}

/* Goes on from a point that is over. True if all are; otherwise the release is no longer the caller's. */
static bool pass_finished_points(struct pending_release *release) {
  do {
    struct point point = release->point;
    interop_queue *passed = point.queue;
    marker_release(release->checkpoint.marker);
    release->checkpoint.marker = NULL;
    release->point = (struct point){0};
    const bool goes_on = release->steps->next_point(release, &point);
    queue_drop(passed);
    if (!goes_on || !point.queue) return goes_on;
    release->point = point;
  } while (point_is_over(release->point, &release->checkpoint));
  keep_with_its_queue(release);
  return false;
}

/* Called and returns with the lock held, like the other functions that collect. */
static void sweep_queue(struct queue_releases *releases) {
  for (struct pending_release *release; (release = pop_release(&releases->issued, SEQUENCE_OPEN));) {
    release->is_waiting = false;
    lock_drop(&lock);
    const bool has_passed = point_is_over(release->point, &release->checkpoint),
               is_done = has_passed && pass_finished_points(release);
    lock_take(&lock);
    if (is_done) line_up(&to_free, release);
    if (has_passed) continue;
    push_issued(release);
    STAILQ_INSERT_TAIL(&queues, releases, link);
    return;
  }
  releases->is_listed = false;
  queue_count--;
  lock_drop(&lock);
  queue_drop(CONTAINER_OF(releases, interop_queue, releases));
  lock_take(&lock);
}

/* Lines up the finished releases of the next few queues. Takes the lock, and gives up the sweep's. */
static void sweep(size_t most_queues) {
  lock_take(&lock);
  for (size_t left = most_queues < queue_count ? most_queues : queue_count; left > 0; left--) {
    struct queue_releases *releases = STAILQ_FIRST(&queues);
    STAILQ_REMOVE_HEAD(&queues, link);
    sweep_queue(releases);
  }
  lock_drop(&sweep_lock);
  pthread_cond_broadcast(&changed);
}

static void run_finish_here(struct pending_release *release) {
  if (release->runs_user_code && collector.depth >= DEEPEST_NESTING) {
    lock_take(&lock);
    release->runner = &collector;
    lock_drop(&lock);
    STAILQ_NEXT(release, link) = collector.later;
    collector.later = release;
    return;
  }
  collector.depth++;
  release->steps->finish(release);
  while (collector.depth == 1 && (release = collector.later)) {
    collector.later = STAILQ_NEXT(release, link);
    release->steps->finish(release);
  }
  collector.depth--;
}

static void *stand_in(void *release) {
  struct activity activity;
  this_thread.serves_queue = ((struct pending_release *)release)->released_by;
  collector.stands_in = true;
  pending_begin_activity(&activity);
  run_finish_here(release);
  if (process_is_usable() && collector.added > 0) pending_collect_some();
  pending_end_activity(&activity);
  return NULL;
}

/* A deleter may want the lock of somebody who waits for the backlog. So a queue's thread has a new thread run it, and
 * gives that a second, as a wait does. */
static void run_finish(struct pending_release *release) {
  assert(!release->runs_user_code || lock_none_is_held());
  if (release->runs_user_code && this_thread.serves_queue && release->released_by != this_thread.serves_queue) {
    pending_post(release);
    return;
  }
  pthread_t thread;
  if (!release->runs_user_code || !this_thread.serves_queue || collector.stands_in ||
      pthread_create(&thread, NULL, stand_in, release) != 0) {
    run_finish_here(release);
    return;
  }
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  if (pthread_timedjoin_np(thread, NULL, &deadline) != 0) pthread_detach(thread);
}

static void begin_activity(struct activity *activity) {
  activity->thread = &collector;
  LIST_INSERT_HEAD(&activities, activity, link);
  publish_and_unlock();
}

void pending_begin_activity(struct activity *activity) {
  *activity = (struct activity){.is_user_code = true};
  lock_take(&lock);
  begin_activity(activity);
}

void pending_end_activity(struct activity *activity) {
  lock_take(&lock);
  LIST_REMOVE(activity, link);
  publish_and_unlock();
}

static bool free_next(uint64_t newest) {
  struct pending_release *release = STAILQ_FIRST(&to_free);
  if (!release || release->ticket > newest) return false;
  STAILQ_REMOVE_HEAD(&to_free, link);
  const bool runs_user_code = release->runs_user_code;
  struct activity activity = {.ticket = release->ticket,
                              .last_queue = release->last_queue,
                              .is_visible = runs_user_code || release->writes_back};
  begin_activity(&activity);
  if (release->steps->free_resources) release->steps->free_resources(release);
  if (!runs_user_code) release->steps->finish(release);
  lock_take(&lock);
  if (runs_user_code) line_up(&to_finish[release->released_by != 0], release);
  LIST_REMOVE(&activity, link);
  pthread_cond_broadcast(&changed);
  return true;
}

static bool finish_next(uint64_t newest) {
  const uint64_t served = this_thread.serves_queue;
  for (struct release_list *list = &to_finish[served != 0]; list != to_finish + 2; list++) {
    struct pending_release *release = STAILQ_FIRST(list);
    while (served && release && release->released_by != served) release = STAILQ_NEXT(release, link);
    if (!release || release->ticket > newest) continue;
    STAILQ_REMOVE(list, release, pending_release, link);
    release->runner = &collector;
    struct activity activity = {.ticket = release->ticket, .is_user_code = true};
    begin_activity(&activity);
    run_finish(release);
    lock_take(&lock);
    LIST_REMOVE(&activity, link);
    pthread_cond_broadcast(&changed);
    return true;
  }
  return false;
}

/* Of frees that nobody can see, only the waited queue's count: a driver may wait for the whole device in one. */
static bool others_are_busy(bool in_user_code, uint64_t newest, const interop_queue *waited) {
  bool found = false;
  for (const struct activity *other = LIST_FIRST(&activities); other; other = LIST_NEXT(other, link)) {
    /* Two threads that collect inside the same step would wait for each other. */
    if (other->thread == &collector && other->is_user_code == in_user_code) return false;
    found |= other->thread != &collector && other->is_user_code == in_user_code && other->ticket <= newest &&
             (in_user_code || !waited || other->is_visible || other->last_queue == waited->id);
  }
  return found;
}

/* Takes the lock. */
static void free_all_finished(const interop_queue *waited) {
  lock_take(&sweep_lock);
  sweep(SIZE_MAX);
  const uint64_t newest = last_ticket;
  while (free_next(newest)) continue;
  while (others_are_busy(false, newest, waited)) lock_wait(&lock, &changed, 0);
}

static void finish_all(uint64_t newest, uint64_t *deadline) {
  do {
    while (finish_next(newest)) continue;
    if (!others_are_busy(true, newest, NULL)) return;
    if (!*deadline) *deadline = clock_now() + PATIENCE_NANOSECONDS;
  } while (lock_wait(&lock, &changed, *deadline));
}

__attribute__((noinline)) static bool collect_all(const interop_queue *queue) {
  const size_t added = collector.added;
  uint64_t deadline = 0;
  lock_take(&lock);
  finish_all(0, &deadline); /* what pending_begin_activity brackets has no ticket, and may still add a release */
  /* A deleter on another thread may have looked at its release's work just before that finished. */
  for (size_t round = 0, seen = 0; round == 0 || (round == 1 && seen != left_by_deleters); round++) {
    seen = left_by_deleters;
    lock_drop(&lock);
    free_all_finished(queue);
    finish_all(last_ticket, &deadline);
  }
  publish_and_unlock();
  return collector.added != added;
}

bool pending_collect_all(const interop_queue *queue) {
  courier_see_out(queue);
  return UNLIKELY(atomic_load_explicit(&has_work, memory_order_acquire)) && collect_all(queue);
}

void pending_collect_some(void) {
  if (LIKELY(!atomic_load_explicit(&has_work, memory_order_acquire)) || collector.depth > 0) return;
  HOLD_OFF_CANCELLATION();
  if (lock_try(&sweep_lock))
    sweep(STEPS_PER_RELEASE);
  else
    lock_take(&lock);
  if (!this_thread.serves_queue) {
    collector.added += left_for_users;
    left_for_users = 0;
  }
  /* Deleters that run here may add releases of their own. */
  for (size_t steps = 0; steps < STEPS_PER_RELEASE * (collector.added - collector.paid_for + 1); steps++) {
    const bool has_freed = free_next(last_ticket);
    if (!finish_next(last_ticket) && !has_freed) break;
  }
  collector.paid_for = collector.added;
  publish_and_unlock();
}

COLD void pending_reclaim_memory(struct place *place) {
  HOLD_OFF_CANCELLATION();
  courier_see_out(NULL);
  free_all_finished(NULL);
  publish_and_unlock();
  pool_give_back(place);
}

void pending_submit(struct pending_release *release) {
  HOLD_OFF_CANCELLATION();
  release->released_by = collector.acts_for ? collector.acts_for->released_by : this_thread.serves_queue;
  if (!pass_finished_points(release)) {
    collector.added++;
    if (collector.depth == 0) collector.paid_for = collector.added - 1; /* only deleters run up a debt */
    return;
  }
  if (release->steps->free_resources) release->steps->free_resources(release);
  run_finish(release);
}

void pending_finish_for_releaser(struct pending_release *release) {
  const struct pending_release *outer = collector.acts_for, releaser = {.released_by = release->released_by};
  const size_t added = collector.added;
  collector.acts_for = &releaser;
  run_finish(release);
  collector.acts_for = outer;
  if (releaser.released_by == this_thread.serves_queue) return;
  lock_take(&lock);
  left_for_users += collector.added - added;
  lock_drop(&lock);
}

void pending_post(struct pending_release *release) {
  lock_take(&lock);
  line_up(&to_finish[release->released_by != 0], release);
  left_for_users++;
  publish_and_unlock();
}

void pending_claim(struct context_claim *claim, interop_context *context, struct pending_release *release) {
  if (context->is_default) return;
  *claim = (struct context_claim){.context = context, .release = release};
  lock_take(&lock);
  LIST_INSERT_HEAD(&context->claims, claim, link);
  lock_drop(&lock);
}

void pending_unclaim(struct context_claim *claim) {
  if (!claim->context) return;
  lock_take(&lock);
  LIST_REMOVE(claim, link);
  struct pending_release *end = LIST_EMPTY(&claim->context->claims) ? claim->context->waiting_end : NULL;
  /* With no ticket, so that a wait that is collecting this claim's release collects the context too. */
  if (end) STAILQ_INSERT_HEAD(&to_finish[end->released_by != 0], end, link);
  claim->context = NULL;
  publish_and_unlock();
}

/* Waits until the first claim's release can go a step further. False if it never will for this thread. */
static bool await_first_claim(const interop_context *context, uint64_t deadline) {
  const struct pending_release *release = LIST_FIRST(&context->claims)->release;
  if (release->runner == &collector) return false;
  if (!release->is_waiting) {
    const bool can_collect = !STAILQ_EMPTY(&to_free) || !STAILQ_EMPTY(&to_finish[0]) || !STAILQ_EMPTY(&to_finish[1]);
    return can_collect || lock_wait(&lock, &changed, deadline);
  }
  const struct point point = {queue_hold(release->point.queue), release->point.sequence};
  lock_drop(&lock);
  const interop_status status = QUIETLY(point_wait(point));
  queue_drop(point.queue);
  lock_take(&lock);
  return status != INTEROP_ERROR_UNSUPPORTED && process_is_usable();
}

COLD void pending_end_context(interop_context *context, struct pending_release *release, bool waits) {
  release->released_by = collector.acts_for ? collector.acts_for->released_by : this_thread.serves_queue;
  lock_take(&lock);
  for (uint64_t deadline = 0; waits && !LIST_EMPTY(&context->claims);) {
    /* A borrowed context may be destroyed next. Any other can end later, if a destructor keeps it for a second. */
    if (LIST_FIRST(&context->claims)->release->is_waiting)
      deadline = 0;
    else if (!deadline && !context_is_borrowed(context))
      deadline = clock_now() + PATIENCE_NANOSECONDS;
    if (!await_first_claim(context, deadline)) break;
    lock_drop(&lock);
    free_all_finished(NULL);
    for (const uint64_t newest = last_ticket; finish_next(newest);) continue;
  }
  const bool is_free = LIST_EMPTY(&context->claims);
  if (!is_free) context->waiting_end = release;
  publish_and_unlock();
  /* Also sees out the threads that were collecting, with their weak references to the context. */
  if (waits && process_is_usable()) (void)pending_collect_all(NULL);
  if (is_free) run_finish(release);
}
