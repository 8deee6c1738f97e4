/* What the last release of each kind of object waits for, and what it completes. */
#include "pending.h"

SUITE(last_releases);

/* A gate with a task behind it, which shows whether a call has waited for the gate. */
struct obstacle {
  struct gate *gate;
  atomic_int passed;
};

static void obstruct(struct obstacle *obstacle, interop_queue *queue) {
  *obstacle = (struct obstacle){.gate = gate_close(queue, NULL)};
  ASSERT_OK(submit(interop_queue_host_task, queue, count_run, &obstacle->passed, NULL, 0));
}

static void check_release(struct obstacle *obstacle, bool waits, void (*release)(void *), void *object) {
  if (!waits) RETURNS(release(object));
  const pthread_t opener = waits ? open_soon(obstacle->gate) : 0;
  if (waits) release(object);
  CHECK_EQUAL(obstacle->passed, waits);
  if (waits)
    join_thread(opener);
  else
    gate_open(obstacle->gate);
  AWAIT(&obstacle->passed, NULL);
}

static void release_buffer(void *buffer) { interop_buffer_release(buffer); }
static void release_graph(void *graph) { interop_graph_release(graph); }

struct late_opener {
  struct device_gate *gate;
  atomic_int has_opened;
};

static void *open_late(void *closure) {
  struct late_opener *opener = closure;
  pause_for_others();
  opener->has_opened = 1;
  device_gate_open(opener->gate);
  return NULL;
}

TEST(last_releases, of_borrowed_memory_wait_for_the_device_only_if_the_queue_that_it_was_wrapped_on_is_gone) {
  require_device_gates();
  OWNED(queue) other = test_queue();
  for (int is_gone = 0; is_gone < 2; is_gone++) {
    OWNED(queue) origin = test_queue();
    const struct specimen memory = specimen_create(origin, RAW_MEMORY, INTEROP_BORROW);
    OWNED(buffer) x = specimen_adopt(&memory);
    test_fill(other, x, 1);
    ASSERT_OK(interop_queue_wait(other));
    struct late_opener opener = {.gate = device_gate_close(other)};
    test_fill(other, x, 2);
    if (is_gone) {
      drop_queue(&origin);
      const pthread_t thread = start_thread(open_late, &opener);
      drop_buffer(&x);
      CHECK(opener.has_opened);
      join_thread(thread);
    } else {
      RETURNS(drop_buffer(&x));
      const struct raw_queue native = raw_queue_of(origin);
      const pthread_t thread = start_thread(open_late, &opener);
      ASSERT_RAW_FILLED(native, ((struct raw_span){memory.handle, 0}), 2);
      join_thread(thread);
    }
    ASSERT_OK(interop_queue_wait(other));
    specimen_destroy(&memory, true);
  }
}

TEST(last_releases, of_transferred_memory_write_it_back_only_if_others_may_still_hold_the_handle) {
  OWNED(queue) home = test_queue();
  OWNED(queue) away = queue_elsewhere();
  const bool is_counted = raw()->retain != NULL;
  const struct specimen memory = specimen_create(home, RAW_MEMORY, INTEROP_TRANSFER);
  if (is_counted) raw()->retain(RAW_MEMORY, memory.handle);
  interop_buffer *x = specimen_adopt(&memory);
  struct obstacle obstacle;
  obstruct(&obstacle, away);
  test_fill(away, x, 2);
  check_release(&obstacle, is_counted, release_buffer, x);
  if (is_counted) ASSERT_RAW_FILLED(raw_queue_of(home), ((struct raw_span){memory.handle, 0}), 2);
  ASSERT_OK(interop_queue_wait(away));
  specimen_destroy(&memory, is_counted);
}

TEST(last_releases, of_wrapped_host_memory_wait_for_no_work_behind_an_event) {
  require_device_gates();
  OWNED(queue) queue = test_queue();
  OWNED(buffer) later = test_buffer(queue, WORDS, 0);
  /* The first round makes what a write-back needs, for which a driver may wait for its whole device. */
  for (uint32_t round = 1; round <= 2; round++) {
    uint32_t words[WORDS] = {0};
    OWNED(buffer) x = wrap_words(words, WORDS, INTEROP_READ_WRITE);
    test_fill(queue, x, round);
    OWNED(event) filled = test_event(queue);
    struct device_gate *gate = round == 2 ? device_gate_close(queue) : NULL;
    test_fill(queue, later, round);
    RETURNS(drop_buffer(&x));
    ASSERT_WORDS(words, WORDS, round);
    if (gate) device_gate_open(gate);
    ASSERT_FILLED(queue, later, round);
  }
}

TEST(last_releases, of_a_graph_flush_its_replays_only_if_it_holds_something_wrapped_and_end_its_buffers) {
  OWNED(queue) queue = test_queue();
  for (int way = 0; way < 3; way++) {
    const interop_ownership ownership = way == 1 ? INTEROP_BORROW : INTEROP_TRANSFER;
    const struct specimen memory = way ? specimen_create(queue, RAW_MEMORY, ownership) : (struct specimen){0};
    OWNED(buffer) x = way ? specimen_adopt(&memory) : new_buffer(queue, BYTES, 0);
    OWNED(buffer) result = test_buffer(queue, WORDS, 0);
    atomic_int deletions = 0;
    interop_graph *graph = NULL;
    ASSERT_OK(interop_buffer_add_deleter(x, count_call, &deletions));
    ASSERT_OK(interop_queue_begin_recording(queue));
    test_fill(queue, x, 3);
    copy_all(queue, result, x);
    ASSERT_OK(interop_queue_end_recording(queue, &graph));
    drop_buffer(&x);
    ASSERT_OK(interop_queue_wait(queue));
    CHECK_EQUAL(deletions, 0);

    struct obstacle obstacle;
    obstruct(&obstacle, queue);
    ASSERT_OK(interop_queue_replay(queue, graph));
    check_release(&obstacle, way != 0, release_graph, graph);
    ASSERT_FILLED(queue, result, 3);
    CHECK_EQUAL(deletions, 1);
    if (way == 1) specimen_destroy(&memory, true);
  }
}

/* The buffer is all that still holds the context, and its last command is on a queue of another. */
static void check_end_of(interop_context *context, bool waits) {
  OWNED(queue) outside = queue_elsewhere();
  OWNED(queue) inside = queue_on(context, test_device());
  interop_context_release(context);
  interop_buffer *x = test_buffer(outside, WORDS, 1);
  ASSERT_FILLED(inside, x, 1);
  drop_queue(&inside);
  struct obstacle obstacle;
  obstruct(&obstacle, outside);
  test_fill(outside, x, 2);
  check_release(&obstacle, waits, release_buffer, x);
  ASSERT_OK(interop_queue_wait(outside));
}

TEST(last_releases, that_end_a_context_wait_for_host_tasks_ahead_of_its_buffers_on_any_queue) {
  check_end_of(interop_context_retain(test_context()), false);
  check_end_of(new_context(), true);

  OWNED(queue) queue = test_queue();
  const struct specimen native = specimen_create(queue, RAW_CONTEXT, INTEROP_BORROW);
  check_end_of(specimen_adopt(&native), test_backend() != INTEROP_BACKEND_OPENCL);
  atomic_int destroys = 0;
  interop_context *context = specimen_adopt(&native);
  ASSERT_OK(interop_context_set_attachment(context, &destroys, &destroys, count_call));
  check_end_of(context, true);
  CHECK_EQUAL(destroys, 1);
  specimen_destroy(&native, true);
}

/* Gives the event that it polled, as even a release might complete the pending one. */
static interop_event *leave_a_finished_release_pending(interop_queue *queue, atomic_int *deletions) {
  struct gate *gate = gate_close(queue, NULL);
  interop_buffer_release(buffer_with_deleter(queue, count_call, deletions));
  gate_open(gate);
  return poll_until_idle(queue);
}

static void release_kernel(void *kernel) { interop_kernel_release(kernel); }
static void release_queue(void *queue) { interop_queue_release(queue); }
static void release_context(void *context) { interop_context_release(context); }

static interop_graph *record_fill(interop_queue *queue, interop_buffer *buffer) {
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, buffer, 1);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  return graph;
}

struct holding {
  void (*release)(void *object);
  void *object;
};

enum { HOLDINGS = 5 };

static void hold_one_of_each(struct holding held[HOLDINGS], interop_queue *queue, interop_buffer *recorded) {
  held[0] = (struct holding){release_buffer, test_buffer(queue, WORDS, 0)};
  held[1] = (struct holding){release_queue, test_queue()};
  held[2] = (struct holding){release_kernel, test_kernel(test_context(), "add")};
  held[3] = (struct holding){release_graph, record_fill(queue, recorded)};
  held[4] = (struct holding){release_context, new_context()};
}

TEST(last_releases, of_a_buffer_queue_kernel_graph_or_context_complete_earlier_ones) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) recorded = test_buffer(queue, WORDS, 0);
  struct holding held[HOLDINGS];
  hold_one_of_each(held, queue, recorded);
  for (size_t i = 0; i < HOLDINGS; i++) {
    atomic_int deletions = 0;
    ASSERT_OK(interop_queue_wait(queue));
    OWNED(event) idle = leave_a_finished_release_pending(queue, &deletions);
    CHECK_EQUAL(deletions, 0);
    held[i].release(held[i].object);
    if (deletions != 1) fail_test(__FILE__, __LINE__, "release %zu completes nothing", i);
  }
}

TEST(last_releases, that_are_pending_on_a_released_queue_are_completed_by_a_wait_for_another) {
  require_device_gates();
  OWNED(queue) queue = test_queue();
  OWNED(queue) other = test_queue();
  atomic_int deletions = 0;
  OWNED(buffer) x = buffer_with_deleter(queue, count_call, &deletions);
  struct device_gate *gate = device_gate_close(queue);
  test_fill(queue, x, 1);
  OWNED(event) filled = test_event(queue);
  drop_buffer(&x);
  RETURNS(drop_queue(&queue));
  RETURNS(ASSERT_OK(interop_queue_wait(other)));
  device_gate_open(gate);
  poll_until_finished(filled);
  CHECK_EQUAL(deletions, 0);
  ASSERT_OK(interop_queue_wait(other));
  CHECK_EQUAL(deletions, 1);
}

TEST(last_releases, stay_pending_for_later_work_only_if_no_event_is_behind_their_own) {
  require_device_gates();
  OWNED(queue) queue = test_queue();
  for (int has_event = 0; has_event < 2; has_event++) {
    atomic_int deletions = 0;
    OWNED(buffer) x = buffer_with_deleter(queue, count_call, &deletions);
    OWNED(event) filled = has_event ? poll_until_idle(queue) : NULL;
    raw()->finish(raw_queue_of(queue));
    struct device_gate *later = device_gate_close(queue);
    drop_buffer(&x);
    CHECK_EQUAL(deletions, has_event);
    device_gate_open(later);
    ASSERT_OK(interop_queue_wait(queue));
    CHECK_EQUAL(deletions, 1);
  }
}

static void pass_cancellation_point(void *passed) {
  pthread_testcancel();
  count_call(passed);
}

static void *release_while_cancelled(void *holdings) {
  struct holding *held = holdings;
  pthread_cancel(pthread_self());
  for (size_t i = 0; i < HOLDINGS; i++) {
    held[i].release(held[i].object);
    held[i].object = NULL;
  }
  pthread_testcancel();
  return NULL;
}

TEST(last_releases, are_no_cancellation_points_even_in_their_deleters) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) recorded = test_buffer(queue, WORDS, 0);
  struct holding held[HOLDINGS];
  atomic_int passed = 0;
  hold_one_of_each(held, queue, recorded);
  ASSERT_OK(interop_buffer_add_deleter(held[0].object, pass_cancellation_point, &passed));
  ASSERT_OK(interop_queue_set_attachment(held[1].object, held, &passed, pass_cancellation_point));
  ASSERT_OK(interop_context_set_attachment(held[4].object, held, &passed, pass_cancellation_point));
  ASSERT_OK(interop_queue_wait(queue));
  void *result = NULL;
  CHECK_EQUAL(pthread_join(start_thread(release_while_cancelled, held), &result), 0);
  CHECK(result == PTHREAD_CANCELED && passed == 3);
  for (size_t i = 0; i < HOLDINGS; i++) CHECK(!held[i].object);
}
