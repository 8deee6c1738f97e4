/* Deleters of buffers, and attachments of queues and contexts. */
#include "objects.h"

SUITE(destructors);

TEST(destructors, a_deleter_runs_once_after_gated_work) {
  OWNED(queue) queue = test_queue();
  for (int way = 0; way < 3; way++) {
    atomic_int deletions = 0;
    OWNED(buffer)
    x = way ? new_buffer(queue, BYTES, 0)
            : adopt_on(queue, RAW_MEMORY, raw()->memory_create(raw_queue_of(queue).place, BYTES), INTEROP_TRANSFER);
    ASSERT_OK(interop_buffer_add_deleter(x, count_call, &deletions));
    struct gate *gate = gate_close(queue, NULL);
    test_fill(queue, x, 1);
    OWNED(event) filled = test_event(queue);
    drop_buffer(&x);
    gate_wait_until_reached(gate);
    CHECK_EQUAL(deletions, 0);
    gate_open(gate);
    ASSERT_OK(way == 2 ? interop_event_wait(filled) : interop_queue_wait(queue));
    CHECK_EQUAL(deletions, 1);
    ASSERT_OK(interop_queue_wait(queue));
    CHECK_EQUAL(deletions, 1);
  }
}

struct witness {
  const uint32_t *words;
  atomic_int deletions;
};

static void check_work_is_done(void *data) {
  struct witness *witness = data;
  ASSERT_WORDS(witness->words, WORDS, 3);
  count_call(&witness->deletions);
}

static void check_deleter_after_device_work(interop_queue *home, interop_queue *peer) {
  uint32_t words[WORDS] = {0};
  struct witness witness = {words, 0};
  OWNED(buffer) x = test_buffer(home, WORDS, 1);
  ASSERT_OK(interop_buffer_add_deleter(x, check_work_is_done, &witness));
  run_kernel(home, "slow_add", x, 2);
  ASSERT_OK(interop_queue_read(peer, x, 0, BYTES, words));
  drop_buffer(&x);
  ASSERT_OK(interop_queue_wait(peer));
  CHECK_EQUAL(witness.deletions, 1);
}

TEST(destructors, a_deleter_runs_after_device_work_on_any_queue) { for_each_peer(check_deleter_after_device_work); }

static char journal[8];
static void write_journal(void *letter) { strncat(journal, letter, 1); }

TEST(destructors, deleters_of_an_idle_buffer_run_in_its_last_release_and_last_first) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(buffer) view = test_view(x, 4, 4);
  ASSERT_OK(interop_buffer_add_deleter(x, write_journal, "a"));
  ASSERT_OK(interop_buffer_add_deleter(view, write_journal, "b"));
  ASSERT_OK(interop_buffer_add_deleter(x, write_journal, "c"));
  ASSERT_OK(interop_queue_wait(queue));
  drop_buffer(&x);
  CHECK_EQUAL(strlen(journal), 0);
  drop_buffer(&view);
  CHECK(strcmp(journal, "cba") == 0);
}

static pthread_mutex_t interpreter_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int deleters_started, deleters_finished;

static void take_interpreter_lock(void *queue) {
  count_call(&deleters_started);
  pthread_mutex_lock(&interpreter_lock);
  interop_buffer_release(test_buffer(queue, WORDS, 0));
  pthread_mutex_unlock(&interpreter_lock);
  count_call(&deleters_finished);
}

static void *release_with_deleter(void *queue) {
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  ASSERT_OK(interop_buffer_add_deleter(x, take_interpreter_lock, queue));
  run_kernel(queue, "slow_add", x, 1);
  drop_buffer(&x);
  ASSERT_OK(interop_queue_wait(queue));
  return NULL;
}

TEST(destructors, a_deleter_may_wait_for_a_lock_whose_holder_uses_the_library_and_the_driver) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) own = test_queue();
  pthread_mutex_lock(&interpreter_lock);
  const pthread_t releaser = start_thread(release_with_deleter, queue);
  while (!deleters_started) usleep(200);
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  raw_fill(queue, x, INTEROP_WRITE, 2);
  ASSERT_RAW_FILLED(raw_queue_of(queue), span_of(x, queue, INTEROP_READ), 2);
  ASSERT_FILLED(own, x, 2);
  ASSERT_FILLED(queue, x, 2);
  CHECK_EQUAL(deleters_finished, 0);
  pthread_mutex_unlock(&interpreter_lock);
  join_thread(releaser);
  CHECK_EQUAL(deleters_finished, 1);
}

static interop_status attach(enum raw_kind kind, void *object, const void *key, void *value, void (*destroy)(void *)) {
  return kind == RAW_QUEUE ? interop_queue_set_attachment(object, key, value, destroy)
                           : interop_context_set_attachment(object, key, value, destroy);
}

static void *attached(enum raw_kind kind, void *object, const void *key) {
  return kind == RAW_QUEUE ? interop_queue_get_attachment(object, key) : interop_context_get_attachment(object, key);
}

TEST(destructors, an_attachment_is_set_once_and_destroyed_once) {
  static const char keys[20];
  OWNED(queue) queue = test_queue();
  for (enum raw_kind kind = RAW_CONTEXT; kind <= RAW_QUEUE; kind++) {
    void *object = object_create(queue, kind);
    atomic_int destroys[COUNT_OF(keys)] = {0}, latecomer = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
      CHECK(!attached(kind, object, &keys[i]));
      ASSERT_OK(attach(kind, object, &keys[i], &destroys[i], i ? count_call : NULL));
    }
    ASSERT_ERROR(INVALID_STATE, "key", attach(kind, object, &keys[3], &latecomer, count_call));
    for (size_t i = 0; i < COUNT_OF(keys); i++) CHECK(attached(kind, object, &keys[i]) == &destroys[i] && !destroys[i]);
    object_release(kind, object);
    for (size_t i = 0; i < COUNT_OF(keys); i++) CHECK_EQUAL(destroys[i], i != 0);
    CHECK_EQUAL(latecomer, 0);
  }
}

/* Like a vendor library's handle: it holds memory of the context, and work reads it. */
struct plan {
  interop_queue *queue;
  struct raw_place place;
  void *workspaces[2];
  uint32_t result[WORDS];
  atomic_int destroys;
};

static void destroy_plan(void *value) {
  struct plan *plan = value;
  ASSERT_WORDS(plan->result, WORDS, 2);
  raw()->destroy(plan->place, RAW_MEMORY, plan->workspaces[atomic_fetch_add(&plan->destroys, 1)]);
}

static int attach_plan(interop_queue *queue, void *closure) {
  struct plan *plan = closure;
  plan->place = raw_queue_of(queue).place;
  for (size_t i = 0; i < 2; i++) plan->workspaces[i] = raw()->memory_create(plan->place, BYTES);
  ASSERT_OK(interop_queue_set_attachment(queue, plan, plan, destroy_plan));
  ASSERT_OK(interop_context_set_attachment(interop_queue_get_context(queue), plan, plan, destroy_plan));
  return 0;
}

static void *attach_and_leave(void *closure) {
  struct plan *plan = closure;
  ASSERT_OK(submit(interop_queue_native_command, plan->queue, attach_plan, plan, NULL, 0));
  return NULL;
}

TEST(destructors, attachments_of_a_short_lived_thread_end_after_the_work_and_before_the_context) {
  struct plan plan = {.queue = test_queue_elsewhere()};
  join_thread(start_thread(attach_and_leave, &plan));
  OWNED(kernel) slow_add = test_kernel(interop_queue_get_context(plan.queue), "slow_add");
  OWNED(buffer) x = test_buffer(plan.queue, WORDS, 1);
  ASSERT_OK(test_launch(plan.queue, slow_add, x, 1));
  ASSERT_OK(interop_queue_read(plan.queue, x, 0, BYTES, plan.result));
  drop_buffer(&x);
  drop_kernel(&slow_add);
  CHECK_EQUAL(plan.destroys, 0);
  drop_queue(&plan.queue);
  CHECK_EQUAL(plan.destroys, 2);
}

TEST(destructors, a_context_lives_as_long_as_anything_made_in_it) {
  for (enum raw_kind kind = RAW_QUEUE; kind < RAW_KIND_COUNT; kind++) {
    atomic_int destroys = 0;
    OWNED(context) context = new_context();
    ASSERT_OK(interop_context_set_attachment(context, &destroys, &destroys, count_call));
    OWNED(queue) queue = queue_on(context, test_device());
    void *object = object_create(queue, kind);
    drop_queue(&queue);
    drop_context(&context);
    CHECK_EQUAL(destroys, 0);
    object_release(kind, object);
    CHECK_EQUAL(destroys, 1);
  }
}
