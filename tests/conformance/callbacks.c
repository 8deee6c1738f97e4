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
    REFUSED(INVALID_STATE, "callback", interop_queue_begin_recording(queues[i]));
    REFUSED(INVALID_STATE, "callback", interop_queue_end_recording(queues[i], &(interop_graph *){NULL}));
  }
  REFUSED(INVALID_STATE, "callback", interop_event_wait(scene->event));
  REFUSED(INVALID_STATE, "callback", interop_event_wait_for(scene->event, 1, &(bool){false}));
  REFUSED(INVALID_STATE, "callback", interop_event_get_elapsed(scene->event, scene->event, &(int64_t){0}));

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

static void check_parts(interop_buffer *(*part)(interop_buffer *, size_t, size_t)) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) declared = part(x, 0, BYTES);
  OWNED(buffer) inside = part(x, BYTES / 2, BYTES / 2);
  OWNED(buffer) outside = part(x, BYTES, BYTES);
  run_in_every_way(queue, reach_for_views, (interop_buffer *[]){inside, outside}, declared, INTEROP_READ_WRITE);
  ASSERT_FILLED(queue, inside, 13);
  ASSERT_FILLED(queue, outside, 1);
}

TEST(callbacks, get_views_and_regions_within_what_they_declared_and_no_others) {
  check_parts(test_view);
  check_parts(test_region);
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

static int count_and_fail(interop_queue *queue, void *counter) { return count_run(queue, counter) - 5; }

TEST(callbacks, that_fail_are_still_destroyed_once) {
  OWNED(queue) queue = test_queue();
  for (size_t way = 0; way < 3; way++) {
    atomic_int calls = 0;
    const interop_callback callback = {count_and_fail, &calls, 0, count_call};
    struct gate *gate = way ? gate_close(queue, NULL) : NULL;
    CHECK_EQUAL(callback_kinds[way / 2](queue, &callback, 0, NULL), gate ? INTEROP_OK : INTEROP_ERROR_CALLBACK);
    if (gate) gate_open(gate);
    ASSERT_ERROR(CALLBACK, "returned -5", interop_queue_wait(queue));
    CHECK(interop_last_error()->native_code == -5 && calls == 2);
    ASSERT_OK(interop_queue_clear_error(queue));
  }
}

static int create_buffer(interop_queue *queue, void *made) {
  interop_buffer ***next = made;
  *(*next)++ = new_buffer(queue, BYTES, 0);
  return 0;
}

TEST(callbacks, may_create_buffers_on_their_own_queue) {
  OWNED(queue) queue = test_queue();
  interop_buffer *made[3], **next = made;
  run_in_every_way(queue, create_buffer, (void *)&next, NULL, 0);
  for (uint32_t i = 0; i < COUNT_OF(made); i++) {
    test_fill(queue, made[i], i);
    ASSERT_FILLED(queue, made[i], i);
    interop_buffer_release(made[i]);
  }
}
