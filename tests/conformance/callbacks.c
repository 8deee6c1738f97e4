/* What holds for native commands and host tasks alike, and then for each. */
#include "conformance.h"

#include <signal.h>
#include <stdalign.h>

SUITE(callbacks);

/* Runs the callback as a native command at once, as one behind a backlog, and as a host task. */
static void run_in_every_way(interop_queue *queue, int (*run)(interop_queue *, void *), void *closure,
                             interop_buffer *buffer, uint32_t access) {
  ASSERT_OK(submit(interop_queue_native_command, queue, run, closure, buffer, access));
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(submit(interop_queue_native_command, queue, run, closure, buffer, access));
  gate_open(gate);
  ASSERT_OK(submit(interop_queue_host_task, queue, run, closure, buffer, access));
  ASSERT_OK(interop_queue_wait(queue));
}

struct scene {
  interop_queue *queue, *other;
  interop_buffer *declared, *undeclared;
  interop_event *event;
  struct raw_queue native;
  struct raw_span span;
  int runs;
};

static void play(int (*run)(interop_queue *, void *), uint32_t access) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) other = test_queue();
  OWNED(buffer) declared = test_buffer(queue, WORDS, 1);
  OWNED(buffer) undeclared = test_buffer(queue, WORDS, 2);
  OWNED(event) event = test_event(queue);
  struct scene scene = {
      queue, other, declared, undeclared, event, raw_queue_of(queue), span_of(declared, queue, INTEROP_READ), 0};
  run_in_every_way(queue, run, &scene, declared, access);
  CHECK_EQUAL(scene.runs, 3);
  ASSERT_FILLED(other, declared, 1);
}

static int compare_handles(interop_queue *queue, void *closure) {
  struct scene *scene = closure;
  CHECK(queue == scene->queue);
  for (int i = 0; i < 100; i++) {
    const struct raw_queue native = raw_queue_of(queue);
    const struct raw_span span = span_of(scene->declared, queue, INTEROP_READ);
    CHECK(native.handle == scene->native.handle && native.place.context == scene->native.place.context);
    CHECK(span.handle == scene->span.handle && span.offset == scene->span.offset);
  }
  scene->runs++;
  return 0;
}

TEST(callbacks, get_the_same_handles_as_code_outside) { play(compare_handles, INTEROP_READ); }

static int overreach(interop_queue *queue, void *closure) {
  struct scene *scene = closure;
  struct raw_span span = {NULL, 0};
  void *data = NULL;
  ASSERT_ERROR(INVALID_ARGUMENT, "declare", raw()->buffer_get_native(scene->undeclared, queue, INTEROP_READ, &span));
  ASSERT_ERROR(INVALID_ARGUMENT, "declare", raw()->buffer_get_native(scene->declared, queue, INTEROP_WRITE, &span));
  ASSERT_ERROR(INVALID_STATE, "callback", raw()->buffer_get_native(scene->declared, scene->other, INTEROP_READ, &span));
  REFUSED(INVALID_STATE, "host task", interop_buffer_get_host(scene->declared, queue, &data));
  CHECK(!span.handle && !data);
  scene->runs++;
  return 0;
}

TEST(callbacks, get_only_the_buffers_and_access_that_they_declared) { play(overreach, INTEROP_READ); }

static int try_to_wait(interop_queue *queue, void *closure) {
  struct scene *scene = closure;
  const uint32_t word = 9;
  interop_queue *const queues[] = {queue, scene->other};
  for (size_t i = 0; i < COUNT_OF(queues); i++) {
    REFUSED(INVALID_STATE, "callback", interop_queue_wait(queues[i]));
    REFUSED(INVALID_STATE, "callback", interop_queue_flush(queues[i]));
    REFUSED(INVALID_STATE, "callback", interop_queue_clear_error(queues[i]));
  }
  REFUSED(INVALID_STATE, "callback", interop_event_wait(scene->event));

  const interop_status status = interop_queue_fill(queue, scene->undeclared, &word, sizeof word);
  const bool is_host_task = scene->runs == 2;
  if (is_host_task)
    ASSERT_OK(status);
  else
    ASSERT_ERROR(INVALID_STATE, "callback", status);
  has_finished(scene->event);
  scene->runs++;
  return 0;
}

TEST(callbacks, are_refused_calls_that_could_wait) { play(try_to_wait, INTEROP_READ_WRITE); }

struct parcel {
  alignas(max_align_t) char text[200];
  atomic_int *runs, *destroys;
};

static int open_parcel(interop_queue *queue, void *closure) {
  struct parcel *parcel = closure;
  CHECK((uintptr_t)closure % alignof(max_align_t) == 0);
  CHECK(strcmp(parcel->text, "as submitted") == 0);
  CHECK_EQUAL(*parcel->destroys, *parcel->runs);
  strcpy(parcel->text, "opened"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy): it fits */
  return count_run(queue, parcel->runs);
}

static void destroy_parcel(void *closure) {
  const struct parcel *parcel = closure;
  CHECK(strcmp(parcel->text, "opened") == 0);
  count_call(parcel->destroys);
}

TEST(callbacks, get_an_aligned_copy_of_the_closure_that_is_destroyed_once) {
  OWNED(queue) queue = test_queue();
  for (size_t way = 0; way < 4; way++) {
    atomic_int runs = 0, destroys = 0;
    struct parcel parcel = {"as submitted", &runs, &destroys};
    const interop_callback callback = {open_parcel, &parcel, sizeof parcel, destroy_parcel};
    struct gate *gate = way / 2 ? gate_close(queue, NULL) : NULL;
    ASSERT_OK(callback_kinds[way % 2](queue, &callback, 0, NULL));
    CHECK(strcmp(parcel.text, "as submitted") == 0);
    memset(&parcel, 0, sizeof parcel);
    if (gate) gate_open(gate);
    ASSERT_OK(interop_queue_wait(queue));
    CHECK(runs == 1 && destroys == 1);
  }
}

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

TEST(callbacks, defer_releases_until_they_return) {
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
  struct revival revival = {0};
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

TEST(callbacks, may_retain_their_queue_during_and_after_its_last_release) {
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

TEST(callbacks, may_drop_the_last_reference_to_their_own_queue) {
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

static int note_thread(interop_queue *queue, void *thread) {
  (void)queue;
  *(pthread_t *)thread = pthread_self();
  return 0;
}

TEST(callbacks, run_on_the_callers_thread_only_as_a_native_command_with_no_backlog) {
  OWNED(queue) queue = test_queue();
  pthread_t at_once = 0, held = 0, task = 0;
  ASSERT_OK(submit(interop_queue_native_command, queue, note_thread, &at_once, NULL, 0));
  CHECK(pthread_equal(at_once, pthread_self()));
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(submit(interop_queue_native_command, queue, note_thread, &held, NULL, 0));
  ASSERT_OK(submit(interop_queue_host_task, queue, note_thread, &task, NULL, 0));
  gate_wait_until_reached(gate);
  CHECK(!held && !task);
  gate_open(gate);
  ASSERT_OK(interop_queue_flush(queue));
  CHECK(held && pthread_equal(held, task) && !pthread_equal(task, pthread_self()));
}

TEST(callbacks, a_slow_native_write_precedes_events_and_readers_on_other_queues) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) reader = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  const struct raw_span span = span_of(x, queue, INTEROP_READ);
  native_slow_add(queue, x, 1);
  OWNED(event) written = test_event(queue);
  poll_until_finished(written);
  ASSERT_RAW_FILLED(raw_queue_of(reader), span, 2);
  native_slow_add(queue, x, 1);
  ASSERT_FILLED(reader, x, 3);
}

static int fill_and_finish(interop_queue *queue, void *buffer) {
  raw_fill(queue, buffer, INTEROP_WRITE, 13);
  raw()->finish(raw_queue_of(queue));
  return 0;
}

TEST(callbacks, a_native_fill_in_a_host_task_is_visible_afterwards) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) reader = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  ASSERT_OK(submit(interop_queue_host_task, queue, fill_and_finish, x, x, INTEROP_WRITE));
  ASSERT_FILLED(reader, x, 13);
}

static int read_on_host_and_write_on_device(interop_queue *queue, void *buffer) {
  void *data = NULL;
  ASSERT_OK(interop_buffer_get_host(buffer, queue, &data));
  ASSERT_WORDS(data, WORDS, 21);
  return fill_and_finish(queue, buffer);
}

TEST(callbacks, a_host_task_can_read_a_buffer_on_the_host_and_write_it_on_the_device) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 21);
  const interop_arg uses[] = {interop_arg_buffer(x, INTEROP_READ | INTEROP_ON_HOST),
                              interop_arg_buffer(x, INTEROP_WRITE)};
  const interop_callback task = {read_on_host_and_write_on_device, x, 0, NULL};
  ASSERT_OK(interop_queue_host_task(queue, &task, COUNT_OF(uses), uses));
  host_mix(queue, x, 1);
  ASSERT_FILLED(queue, x, mixed(13, 1));
}

static int check_arrived(interop_queue *queue, void *words) {
  (void)queue;
  ASSERT_WORDS(words, WORDS, 3);
  return 0;
}

TEST(callbacks, a_host_task_runs_after_earlier_work_has_finished) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  uint32_t words[WORDS] = {0};
  run_kernel(queue, "slow_add", x, 2);
  ASSERT_OK(interop_queue_read(queue, x, 0, BYTES, words));
  ASSERT_OK(submit(interop_queue_host_task, queue, check_arrived, words, NULL, 0));
  ASSERT_OK(interop_queue_wait(queue));
}

static int explain(interop_queue *queue, void *result) {
  (void)queue;
  interop_callback_set_message("replaced");
  char text[] = "the disk is 100% full";
  interop_callback_set_message(text);
  text[0] = 0;
  return *(const int *)result;
}

static int fail_silently(interop_queue *queue, void *closure) {
  (void)queue, (void)closure;
  return 7;
}

TEST(callbacks, a_message_goes_with_its_own_failure_only) {
  int good = 0, bad = 3;
  interop_callback_set_message("outside a callback");
  for (size_t i = 0; i < COUNT_OF(callback_kinds); i++) {
    OWNED(queue) queue = test_queue();
    ASSERT_OK(submit(callback_kinds[i], queue, explain, &good, NULL, 0));
    (void)submit(callback_kinds[i], queue, fail_silently, NULL, NULL, 0);
    ASSERT_ERROR(CALLBACK, "returned 7", interop_queue_wait(queue));
    CHECK(!strstr(interop_last_error()->message, "7:"));
    ASSERT_OK(interop_queue_clear_error(queue));
    (void)submit(callback_kinds[i], queue, explain, &bad, NULL, 0);
    ASSERT_ERROR(CALLBACK, "returned 3: the disk is 100% full", interop_queue_wait(queue));
  }
}

static int check_signals_are_blocked(interop_queue *queue, void *runs) {
  sigset_t mask;
  CHECK_EQUAL(pthread_sigmask(SIG_SETMASK, NULL, &mask), 0);
  CHECK(sigismember(&mask, SIGINT) && sigismember(&mask, SIGTERM) && sigismember(&mask, SIGUSR1));
  return count_run(queue, runs);
}

TEST(callbacks, on_the_queues_thread_leave_signals_to_the_application) {
  sigset_t mask, original;
  atomic_int runs = 0;
  sigemptyset(&mask);
  CHECK_EQUAL(pthread_sigmask(SIG_SETMASK, &mask, &original), 0);
  OWNED(queue) queue = test_queue();
  ASSERT_OK(submit(interop_queue_host_task, queue, check_signals_are_blocked, &runs, NULL, 0));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(pthread_sigmask(SIG_SETMASK, &original, &mask), 0);
  CHECK(runs == 1 && !sigismember(&mask, SIGINT));
}

static int submit_a_step(interop_queue *queue, void *buffer) {
  host_mix(queue, buffer, 3);
  return 0;
}

TEST(callbacks, a_host_task_submits_to_the_end_of_its_own_queue) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(submit(interop_queue_host_task, queue, submit_a_step, x, NULL, 0));
  host_mix(queue, x, 2);
  gate_open(gate);
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_FILLED(queue, x, mixed(mixed(1, 2), 3));
}

static int reach_for_views(interop_queue *queue, void *closure) {
  interop_buffer *const *views = closure, *inside = views[0], *outside = views[1];
  struct raw_span span;
  ASSERT_ERROR(INVALID_ARGUMENT, "declare", raw()->buffer_get_native(outside, queue, INTEROP_READ, &span));
  return fill_and_finish(queue, inside);
}

TEST(callbacks, get_views_within_what_they_declared_and_no_others) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) declared = test_view(x, 0, BYTES);
  OWNED(buffer) inside = test_view(x, BYTES / 2, BYTES / 2);
  OWNED(buffer) outside = test_view(x, BYTES, BYTES);
  run_in_every_way(queue, reach_for_views, (interop_buffer *[]){inside, outside}, declared, INTEROP_READ_WRITE);
  ASSERT_FILLED(queue, inside, 13);
  ASSERT_FILLED(queue, outside, 1);
}

static int check_last_byte(interop_queue *queue, void *closure) {
  (void)queue;
  return ((const char *)closure)[INTEROP_MAX_CLOSURE_SIZE - 1] != 'z';
}

TEST(callbacks, take_a_closure_and_buffers_up_to_their_limits) {
  static char closure[INTEROP_MAX_CLOSURE_SIZE + 1];
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  interop_arg uses[INTEROP_MAX_ARGS];
  for (size_t i = 0; i < COUNT_OF(uses); i++) uses[i] = interop_arg_buffer(x, INTEROP_READ);
  closure[INTEROP_MAX_CLOSURE_SIZE - 1] = 'z';
  for (size_t i = 0; i < COUNT_OF(callback_kinds); i++) {
    interop_callback callback = {check_last_byte, closure, sizeof closure, NULL};
    ASSERT_ERROR(INVALID_ARGUMENT, "closure_size", callback_kinds[i](queue, &callback, 0, NULL));
    callback.closure_size--;
    ASSERT_OK(callback_kinds[i](queue, &callback, COUNT_OF(uses), uses));
  }
  ASSERT_OK(interop_queue_wait(queue));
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

TEST(callbacks, set_off_deleters_that_can_not_wait_either) {
  uint32_t word = 0;
  OWNED(queue) queue = test_queue();
  OWNED(queue) idle = test_queue();
  struct waiting_deleter deleter = {idle, wrap_words(&word, 1, INTEROP_READ), 0};
  ASSERT_OK(interop_buffer_add_deleter(deleter.buffer, try_to_wait_in_deleter, &deleter));
  ASSERT_OK(submit(interop_queue_host_task, queue, set_off_deleter, &deleter, NULL, 0));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(deleter.runs, 1);
}
