/* References that callbacks drop and take. */
#include "pending.h"

SUITE(callback_releases);

struct last_reference {
  interop_buffer *buffer;
  atomic_int deletions;
};

static int release_buffer(interop_queue *queue, void *closure) {
  (void)queue;
  struct last_reference *last = closure;
  drop_buffer(&last->buffer);
  CHECK_EQUAL(last->deletions, 0);
  return 0;
}

TEST(callback_releases, are_put_off_until_the_callback_returns) {
  OWNED(queue) queue = test_queue();
  for (size_t i = 0; i < COUNT_OF(callback_kinds); i++) {
    uint32_t words[WORDS] = {0};
    struct last_reference last = {wrap_words(words, WORDS, INTEROP_READ_WRITE), 0};
    ASSERT_OK(interop_buffer_add_deleter(last.buffer, count_call, &last.deletions));
    test_fill(queue, last.buffer, 8);
    ASSERT_OK(submit(callback_kinds[i], queue, release_buffer, &last, NULL, 0));
    ASSERT_OK(interop_queue_wait(queue));
    CHECK_EQUAL(last.deletions, 1);
    ASSERT_WORDS(words, WORDS, 8);
  }
}

struct revival {
  _Atomic(interop_queue *) kept;
  atomic_int runs, ends;
};

static void count_end(void *revival) { ((struct revival *)revival)->ends++; }

static int keep_queue(interop_queue *queue, void *revival) {
  interop_queue_release(interop_queue_retain(queue));
  ((struct revival *)revival)->kept = interop_queue_retain(queue);
  return 0;
}

static int keep_queue_later(interop_queue *queue, void *revival) {
  return submit(interop_queue_native_command, queue, keep_queue, revival, NULL, 0);
}

static int release_queue(interop_queue *running, void *queue) {
  (void)running;
  interop_queue_release(queue);
  return 0;
}

static void check_revival(submit_callback *kind, int (*keep)(interop_queue *, void *), bool release_can_wait) {
  struct revival revival = {.kept = NULL};
  OWNED(queue) other = test_queue();
  interop_queue *queue = test_queue();
  ASSERT_OK(interop_queue_set_attachment(queue, &revival, &revival, count_end));
  interop_event_release(test_event(queue));
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(submit(kind, queue, keep, &revival, NULL, 0));
  if (release_can_wait) {
    const pthread_t opener = open_soon(gate);
    interop_queue_release(queue);
    CHECK(revival.kept == queue);
    join_thread(opener);
  } else {
    ASSERT_OK(submit(interop_queue_host_task, other, release_queue, queue, NULL, 0));
    ASSERT_OK(interop_queue_wait(other));
    gate_open(gate);
    while (!revival.kept) usleep(1000);
  }

  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  host_mix(queue, x, 2);
  ASSERT_FILLED(queue, x, mixed(1, 2));
  CHECK_EQUAL(revival.ends, 0);

  /* The new reference's release is a last one like any other. */
  gate = gate_close(queue, NULL);
  ASSERT_OK(submit(interop_queue_host_task, queue, count_run, &revival.runs, NULL, 0));
  const pthread_t opener = open_soon(gate);
  interop_queue_release(queue);
  CHECK_EQUAL(revival.runs, 1);
  join_thread(opener);
  ASSERT_OK(interop_queue_wait(other));
  CHECK_EQUAL(revival.ends, 1);
}

TEST(callback_releases, a_callback_may_retain_its_queue_during_and_after_the_last_one) {
  for (int can_wait = 0; can_wait < 2; can_wait++) {
    check_revival(interop_queue_native_command, keep_queue, can_wait);
    check_revival(interop_queue_host_task, keep_queue, can_wait);
    check_revival(interop_queue_host_task, keep_queue_later, can_wait);
  }
}

static int release_own_queue(interop_queue *queue, void *closure) {
  (void)closure;
  interop_queue_release(queue);
  return 0;
}

TEST(callback_releases, may_be_the_last_of_the_callbacks_own_queue) {
  OWNED(queue) reader = test_queue();
  for (size_t i = 0; i < COUNT_OF(callback_kinds); i++) {
    interop_queue *queue = test_queue();
    struct gate *gate = gate_close(queue, NULL);
    ASSERT_OK(submit(callback_kinds[i], queue, release_own_queue, NULL, NULL, 0));
    OWNED(buffer) x = test_buffer(queue, WORDS, 4);
    gate_open(gate);
    ASSERT_FILLED(reader, x, 4);
  }
  ASSERT_OK(submit(interop_queue_native_command, test_queue(), release_own_queue, NULL, NULL, 0));
}

struct waiting_deleter {
  interop_queue *idle;
  interop_buffer *buffer;
  atomic_int runs;
};

static void try_to_wait_in_deleter(void *closure) {
  struct waiting_deleter *deleter = closure;
  ASSERT_ERROR(INVALID_STATE, "", interop_queue_wait(deleter->idle));
  deleter->runs++;
}

static int set_off_deleter(interop_queue *queue, void *deleter) {
  (void)queue;
  drop_buffer(&((struct waiting_deleter *)deleter)->buffer);
  return 0;
}

TEST(callback_releases, set_off_deleters_that_can_not_wait_either) {
  uint32_t word = 0;
  OWNED(queue) queue = test_queue();
  OWNED(queue) idle = test_queue();
  struct waiting_deleter deleter = {idle, wrap_words(&word, 1, INTEROP_READ), 0};
  ASSERT_OK(interop_buffer_add_deleter(deleter.buffer, try_to_wait_in_deleter, &deleter));
  ASSERT_OK(submit(interop_queue_host_task, queue, set_off_deleter, &deleter, NULL, 0));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(deleter.runs, 1);
}

struct keeper {
  interop_buffer *declared;
  _Atomic(interop_buffer *) kept;
};

static int keep_buffer(interop_queue *queue, void *closure) {
  (void)queue;
  struct keeper *keeper = closure;
  keeper->kept = interop_buffer_retain(keeper->declared);
  return 0;
}

static void check_kept_buffer(interop_queue *home, interop_queue *peer) {
  for (int way = 0; way < 4; way++) {
    atomic_int deletions = 0;
    OWNED(buffer) whole = buffer_with_deleter(home, count_call, &deletions);
    struct keeper keeper = {.declared = way & 2 ? test_region(whole, 0, BYTES / 2) : interop_buffer_retain(whole)};
    struct gate *gate = gate_close(peer, NULL);
    test_fill(peer, keeper.declared, 7);
    ASSERT_OK(submit(callback_kinds[way & 1], peer, keep_buffer, &keeper, keeper.declared, INTEROP_READ));
    drop_buffer(&whole);
    interop_buffer_release(keeper.declared);
    gate_open(gate);
    ASSERT_OK(interop_queue_wait(peer));

    OWNED(buffer) successor = test_buffer(home, WORDS, 99);
    host_mix(home, keeper.kept, 2);
    ASSERT_FILLED(peer, keeper.kept, mixed(7, 2));
    CHECK_EQUAL(deletions, 0);
    interop_buffer_release(keeper.kept);
    AWAIT(&deletions, peer);
    CHECK_EQUAL(deletions, 1);
  }
}

TEST(callback_releases, a_callback_may_retain_a_declared_buffer_after_the_last_one) {
  for_each_peer(check_kept_buffer);
}

static int note_task_thread(interop_queue *queue, void *thread) {
  (void)queue;
  *(pid_t *)thread = gettid();
  return 0;
}

static void note_deleter_thread(void *thread) { note_task_thread(NULL, thread); }

TEST(callback_releases, on_a_queues_thread_have_a_new_thread_for_each_deleter) {
  OWNED(queue) queue = test_queue();
  pid_t task = 0, deleters[2] = {0, 0};
  interop_buffer *buffers[2];
  for (size_t i = 0; i < 2; i++) buffers[i] = buffer_with_deleter(queue, note_deleter_thread, &deleters[i]);
  ASSERT_OK(interop_queue_wait(queue));
  for (size_t i = 0; i < 2; i++) release_in_task(queue, RAW_MEMORY, buffers[i], false);
  ASSERT_OK(submit(interop_queue_host_task, queue, note_task_thread, &task, NULL, 0));
  ASSERT_OK(interop_queue_wait(queue));
  for (size_t i = 0; i < 2; i++) CHECK(deleters[i] && deleters[i] != task && deleters[i] != gettid());
  CHECK(deleters[0] != deleters[1]);
}
