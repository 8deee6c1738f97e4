/* What a call that waits doesn't wait for, and how it ends when its thread or the process is told to stop. */
#include "pending.h"

#include <sys/wait.h>

SUITE(waits);

static void *release_context(void *context) {
  interop_context_release(context);
  return NULL;
}

TEST(waits, run_their_deleters_while_another_thread_waits_for_a_context_to_end) {
  require_device_gates();
  OWNED(queue) mine = test_queue();
  OWNED(queue) theirs = queue_in_new_context();
  interop_context *context = interop_context_retain(interop_queue_get_context(theirs));
  atomic_int my_deletions = 0, their_deletions = 0;
  interop_buffer *my_buffer = buffer_with_deleter(mine, count_call, &my_deletions);
  interop_buffer *their_buffer = buffer_with_deleter(theirs, count_call, &their_deletions);
  struct gate *my_gate = gate_close(mine, my_buffer);
  gate_wait_until_reached(my_gate);
  struct device_gate *their_gate = device_gate_close(theirs);
  test_fill(theirs, their_buffer, 1);
  interop_buffer_release(their_buffer);
  interop_buffer_release(my_buffer);
  drop_queue(&theirs);
  const pthread_t releaser = start_thread(release_context, context);
  pause_for_others();

  gate_open(my_gate);
  RETURNS(ASSERT_OK(interop_queue_wait(mine)));
  CHECK_EQUAL(my_deletions, 1);
  CHECK_EQUAL(their_deletions, 0);
  device_gate_open(their_gate);
  join_thread(releaser);
  CHECK_EQUAL(their_deletions, 1);
}

/* A thread that stays in a native command, which declares no buffer. */
struct occupant {
  interop_queue *queue;
  struct latch latch;
  pthread_t thread;
};

static int stay(interop_queue *queue, void *latch) {
  (void)queue;
  pass_latch(latch);
  return 0;
}

static void *enter(void *closure) {
  struct occupant *occupant = closure;
  ASSERT_OK(submit(interop_queue_native_command, occupant->queue, stay, &occupant->latch, NULL, 0));
  return NULL;
}

static void occupy(struct occupant *occupant) {
  occupant->thread = start_thread(enter, occupant);
  AWAIT(&occupant->latch.reached, NULL);
}

static void vacate(struct occupant *occupant) {
  occupant->latch.open = 1;
  join_thread(occupant->thread);
}

TEST(waits, need_no_unrelated_queue_that_has_pending_releases_and_is_in_a_native_command) {
  OWNED(queue) busy = queue_in_new_context();
  OWNED(queue) idle = queue_in_new_context();
  OWNED(event) event = test_event(idle);
  atomic_int deletions = 0;
  struct gate *gate = gate_close(busy, NULL);
  interop_buffer_release(buffer_with_deleter(busy, count_call, &deletions));
  gate_open(gate);
  ASSERT_OK(interop_queue_flush(busy));
  struct occupant occupant = {.queue = busy};
  occupy(&occupant);

  RETURNS(ASSERT_OK(interop_queue_wait(idle)));
  RETURNS(ASSERT_OK(interop_event_wait(event)));
  RETURNS(interop_buffer_release(test_buffer(idle, WORDS, 1)));
  RETURNS((drop_event(&event), drop_queue(&idle))); /* which ends the context */
  vacate(&occupant);
  ASSERT_OK(interop_queue_wait(busy));
  CHECK_EQUAL(deletions, 1);
}

static void check_undeclared_buffers_stay_usable(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) unused = new_buffer(home, BYTES, 0);
  OWNED(buffer) written = test_buffer(home, WORDS, 1);
  uint32_t words[WORDS] = {0};
  struct occupant occupant = {.queue = home};
  occupy(&occupant);
  RETURNS(test_fill(peer, unused, 2));
  RETURNS(ASSERT_OK(interop_queue_read(peer, written, 0, BYTES, words)));
  vacate(&occupant);
  ASSERT_FILLED(peer, unused, 2);
  ASSERT_WORDS(words, WORDS, 1);
}

TEST(waits, a_native_command_holds_up_no_submission_on_a_buffer_that_it_did_not_declare) {
  for_each_peer(check_undeclared_buffers_stay_usable);
}

TEST(waits, a_native_command_holds_up_no_release_of_a_buffer_that_it_did_not_declare) {
  OWNED(queue) queue = test_queue();
  atomic_int deletions = 0;
  interop_buffer *buffers[] = {new_buffer(queue, BYTES, 0), test_buffer(queue, WORDS, 1),
                               buffer_with_deleter(queue, count_call, &deletions)};
  struct occupant occupant = {.queue = queue};
  occupy(&occupant);
  for (size_t i = 0; i < COUNT_OF(buffers); i++) RETURNS(interop_buffer_release(buffers[i]));
  vacate(&occupant);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(deletions, 1);
}

/* The calls that wait for a backlog. Those with a status come first. */
enum call {
  QUEUE_WAIT,
  FLUSH,
  EVENT_WAIT,
  GET_QUEUE,
  GET_BUFFER,
  GET_EVENT,
  TIMED_WAIT,
  MAP,
  RELEASE_WRAPPED,
  RELEASE_QUEUE,
  CALLS
};

struct waiter {
  enum call call;
  const struct raw *driver;
  interop_queue *queue;
  interop_buffer *wrapped;
  interop_event *event;
  uint32_t words[WORDS];
  struct gate *gate;
  pthread_t thread;
  atomic_int started, returned;
  interop_status status;
};

/* Gives the waiter a queue of its own, with a fill and an event behind a gate. */
static void prepare(struct waiter *waiter, enum call call) {
  *waiter = (struct waiter){.call = call, .driver = raw(), .queue = test_queue()};
  waiter->wrapped = wrap_words(waiter->words, WORDS, INTEROP_READ_WRITE);
  waiter->gate = gate_close(waiter->queue, NULL);
  gate_wait_until_reached(waiter->gate);
  test_fill(waiter->queue, waiter->wrapped, 7);
  waiter->event = test_event(waiter->queue);
}

static interop_status map_and_unmap(interop_buffer *buffer) {
  void *data = NULL;
  const interop_status status = interop_buffer_map(buffer, INTEROP_READ, &data);
  return status == INTEROP_OK ? interop_buffer_unmap(buffer, data) : status;
}

static interop_status make_call(struct waiter *waiter) {
  interop_device *device = interop_queue_get_device(waiter->queue);
  struct raw_span span;
  switch (waiter->call) {
  case QUEUE_WAIT: return interop_queue_wait(waiter->queue);
  case FLUSH: return interop_queue_flush(waiter->queue);
  case EVENT_WAIT: return interop_event_wait(waiter->event);
  case GET_QUEUE: return waiter->driver->get_native(RAW_QUEUE, waiter->queue, device, &span.handle);
  case GET_BUFFER: return waiter->driver->buffer_get_native(waiter->wrapped, waiter->queue, INTEROP_READ, &span);
  case GET_EVENT: return waiter->driver->get_native(RAW_EVENT, waiter->event, device, &span.handle);
  case TIMED_WAIT: return interop_event_wait_for(waiter->event, UINT64_MAX, &(bool){false});
  case MAP: return map_and_unmap(waiter->wrapped);
  case RELEASE_WRAPPED: drop_buffer(&waiter->wrapped); return INTEROP_OK;
  default: drop_queue(&waiter->queue); return INTEROP_OK;
  }
}

static void *wait_in_call(void *closure) {
  struct waiter *waiter = closure;
  waiter->started = 1;
  waiter->status = make_call(waiter);
  waiter->returned = 1;
  return NULL;
}

/* The request is pending all through the call, so the first cancellation point in it would end the thread. */
static void *wait_while_cancelled(void *waiter) {
  pthread_cancel(pthread_self());
  wait_in_call(waiter);
  pthread_testcancel();
  return NULL;
}

static void check_call_finishes_and_queue_works(struct waiter *waiter) {
  void *result = NULL;
  RETURNS(CHECK_EQUAL(pthread_join(waiter->thread, &result), 0));
  if (!waiter->returned) fail_test(__FILE__, __LINE__, "the thread was cancelled inside call %d", waiter->call);
  CHECK(waiter->status == INTEROP_OK && result == PTHREAD_CANCELED);
  if (waiter->queue) {
    OWNED(buffer) x = test_buffer(waiter->queue, WORDS, 1);
    host_mix(waiter->queue, x, 2);
    ASSERT_FILLED(waiter->queue, x, mixed(1, 2));
  }
  drop_buffer(&waiter->wrapped);
  ASSERT_WORDS(waiter->words, WORDS, 7);
  drop_event(&waiter->event);
  drop_queue(&waiter->queue);
}

TEST(waits, for_a_backlog_are_not_cancellation_points) {
  static struct waiter waiters[CALLS];
  for (enum call call = 0; call < CALLS; call++) {
    prepare(&waiters[call], call);
    waiters[call].thread = start_thread(wait_while_cancelled, &waiters[call]);
    AWAIT(&waiters[call].started, NULL);
  }
  pause_for_others();
  for (enum call call = 0; call < CALLS; call++) gate_open(waiters[call].gate);
  for (enum call call = 0; call < CALLS; call++) check_call_finishes_and_queue_works(&waiters[call]);
}

TEST(waits, for_the_device_are_not_cancellation_points) {
  require_device_gates();
  static const enum call calls[] = {QUEUE_WAIT, EVENT_WAIT, RELEASE_WRAPPED};
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    struct waiter waiter = {.call = calls[i], .queue = test_queue()};
    waiter.wrapped = wrap_words(waiter.words, WORDS, INTEROP_READ_WRITE);
    test_fill(waiter.queue, waiter.wrapped, 1);
    struct device_gate *gate = device_gate_close(waiter.queue);
    test_fill(waiter.queue, waiter.wrapped, 7);
    waiter.event = test_event(waiter.queue);
    waiter.thread = start_thread(wait_while_cancelled, &waiter);
    AWAIT(&waiter.started, NULL);
    pause_for_others();
    device_gate_open(gate);
    check_call_finishes_and_queue_works(&waiter);
  }
}

static struct waiter waiters_at_exit[CALLS];

/* As the destructor of a static thread pool does. */
static void join_waiters(void) {
  for (enum call call = 0; call < CALLS; call++) {
    RETURNS(join_thread(waiters_at_exit[call].thread));
    if (call < RELEASE_WRAPPED) CHECK_EQUAL(waiters_at_exit[call].status, INTEROP_ERROR_INVALID_STATE);
  }
  _exit(0);
}

__attribute__((noreturn)) static void exit_with_waiters(void) {
  /* Before the library starts, so that this handler runs after the library's. */
  CHECK_EQUAL(atexit(join_waiters), 0);
  for (enum call call = 0; call < CALLS; call++) {
    prepare(&waiters_at_exit[call], call);
    waiters_at_exit[call].thread = start_thread(wait_in_call, &waiters_at_exit[call]);
    AWAIT(&waiters_at_exit[call].started, NULL);
  }
  pause_for_others();
  exit(1);
}

TEST_ALONE(waits, for_a_backlog_end_with_an_error_when_the_process_exits) {
  const pid_t child = fork();
  if (child == 0) exit_with_waiters();
  int status = -1;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  CHECK_EQUAL(status, 0);
}
