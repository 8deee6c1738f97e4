/* When releases that had to be put off take effect, and on which thread. */
#include "pending.h"

#include <interop/dlpack.h>
#include <time.h>

SUITE(pending_releases);

static void *wait_for_queue(void *queue) {
  ASSERT_OK(interop_queue_wait(queue));
  return NULL;
}

static void *open_latch_soon(void *latch) {
  pause_for_others();
  ((struct latch *)latch)->open = 1;
  return NULL;
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* One scene for both promises, as it takes a second to set. */
TEST(pending_releases, a_deleter_that_is_stuck_on_another_thread_holds_up_no_other_and_gets_a_second_from_each_wait) {
  OWNED(queue) queue = test_queue();
  struct latch stuck = {0};
  atomic_int deletions = 0;
  uint32_t words[WORDS] = {0};
  struct gate *gate = gate_close(queue, NULL);
  interop_buffer_release(buffer_with_deleter(queue, pass_latch, &stuck));
  interop_buffer_release(buffer_with_deleter(queue, count_call, &deletions));
  interop_buffer *wrapped = wrap_words(words, WORDS, INTEROP_READ_WRITE);
  test_fill(queue, wrapped, 7);
  release_in_task(queue, RAW_MEMORY, wrapped, true);
  gate_open(gate);
  const pthread_t other_waiter = start_thread(wait_for_queue, queue);
  AWAIT(&stuck.reached, NULL);

  RETURNS(wait_for_queue(queue));
  ASSERT_WORDS(words, WORDS, 7);
  CHECK_EQUAL(deletions, 1);

  const double start = seconds_now();
  const pthread_t opener = start_thread(open_latch_soon, &stuck);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(stuck.passed || seconds_now() - start >= 1);
  join_thread(opener);
  join_thread(other_waiter);
  CHECK_EQUAL(stuck.reached, 1);
}

/* The test stands for a waiter that holds the lock which the deleter wants. */
TEST(pending_releases, a_deleter_that_is_stuck_in_a_tasks_release_holds_up_neither_the_backlog_nor_a_wait_for_good) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) later = test_buffer(queue, WORDS, 1);
  struct latch stuck = {0};
  interop_buffer *buffer = buffer_with_deleter(queue, pass_latch, &stuck);
  ASSERT_OK(interop_queue_wait(queue));
  struct gate *gate = gate_close(queue, NULL);
  release_in_task(queue, RAW_MEMORY, buffer, false);
  test_fill(queue, later, 2);
  gate_open(gate);
  RETURNS(ASSERT_FILLED(queue, later, 2));
  CHECK(stuck.reached && !stuck.passed);
  stuck.open = 1;
  AWAIT(&stuck.passed, queue);
}

static int expect_one_deletion(interop_queue *queue, void *deletions) {
  (void)queue;
  return *(atomic_int *)deletions != 1;
}

TEST(pending_releases, a_task_that_releases_an_idle_buffer_has_its_deleter_run_before_the_next_task) {
  OWNED(queue) queue = test_queue();
  atomic_int deletions = 0;
  interop_buffer *buffer = buffer_with_deleter(queue, count_call, &deletions);
  ASSERT_OK(interop_queue_wait(queue));
  release_in_task(queue, RAW_MEMORY, buffer, false);
  const interop_callback check = {.run = expect_one_deletion, .closure = &deletions};
  ASSERT_OK(interop_queue_host_task(queue, &check, 0, NULL));
  ASSERT_OK(interop_queue_wait(queue));
}

TEST(pending_releases, one_release_runs_only_a_few_deleters_of_those_that_were_in_a_backlog) {
  enum { EARLIER = 200 };
  OWNED(queue) queue = test_queue();
  interop_buffer *last = test_buffer(queue, WORDS, 0);
  atomic_int deletions = 0;
  struct gate *gate = gate_close(queue, NULL);
  for (int i = 0; i < EARLIER; i++) interop_buffer_release(buffer_with_deleter(queue, count_call, &deletions));
  gate_open(gate);
  OWNED(event) idle = poll_until_idle(queue);
  interop_buffer_release(last);
  CHECK(deletions > 0 && deletions < EARLIER / 10);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(deletions, EARLIER);
}

static void check_memory_comes_home(interop_queue *home, interop_queue *peer) {
  for (int declares = 0; declares < 2; declares++) {
    uint32_t words[WORDS] = {0};
    const struct specimen memory = specimen_create(home, RAW_MEMORY, INTEROP_BORROW);
    interop_buffer *lent[] = {wrap_words(words, WORDS, INTEROP_READ_WRITE), specimen_adopt(&memory)};
    struct gate *gate = gate_close(peer, NULL);
    for (size_t i = 0; i < COUNT_OF(lent); i++) {
      /* Behind the task, the fill is still in the backlog at the last release. */
      release_in_task(peer, RAW_MEMORY, lent[i], declares);
      test_fill(peer, lent[i], 7);
    }
    gate_open(gate);
    ASSERT_OK(interop_queue_wait(peer));
    ASSERT_WORDS(words, WORDS, 7);
    ASSERT_RAW_FILLED(raw_queue_of(home), ((struct raw_span){memory.handle, 0}), 7);
    specimen_destroy(&memory, true);
  }
}

TEST(pending_releases, a_wait_brings_home_lent_memory_that_a_task_released) { for_each_peer(check_memory_comes_home); }

static void attach_counter(interop_queue *queue, atomic_int *destroys) {
  ASSERT_OK(interop_context_set_attachment(interop_queue_get_context(queue), destroys, destroys, count_call));
}

TEST(pending_releases, a_queues_attachment_outlives_its_work_whoever_releases_it) {
  require_device_gates();
  OWNED(queue) other = test_queue();
  for (int in_task = 0; in_task < 2; in_task++) {
    interop_queue *queue = test_queue();
    atomic_int destroys = 0;
    ASSERT_OK(interop_queue_set_attachment(queue, &destroys, &destroys, count_call));
    struct device_gate *work = device_gate_close(queue);
    if (in_task)
      release_in_task(other, RAW_QUEUE, queue, false);
    else
      RETURNS(interop_queue_release(queue));
    RETURNS(wait_for_queue(other));
    CHECK_EQUAL(destroys, 0);
    device_gate_open(work);
    AWAIT(&destroys, other);
    CHECK_EQUAL(destroys, 1);
  }
}

TEST(pending_releases, a_contexts_attachment_outlives_the_work_of_a_queue_that_its_own_task_released) {
  require_device_gates();
  OWNED(queue) other = test_queue();
  interop_queue *queue = queue_in_new_context();
  atomic_int destroys = 0, issued = 0;
  attach_counter(queue, &destroys);
  struct gate *gate = gate_close(queue, NULL);
  release_in_task(queue, RAW_QUEUE, queue, false);
  struct device_gate *work = device_gate_close(queue);
  ASSERT_OK(submit(interop_queue_native_command, queue, count_run, &issued, NULL, 0));
  gate_open(gate);
  AWAIT(&issued, NULL);
  pause_for_others();
  RETURNS(wait_for_queue(other));
  CHECK_EQUAL(destroys, 0);
  device_gate_open(work);
  AWAIT(&destroys, other);
  CHECK_EQUAL(destroys, 1);
}

TEST(pending_releases, a_contexts_attachment_outlives_its_work_whichever_holder_a_task_releases_last) {
  require_device_gates();
  OWNED(queue) other = test_queue();
  FOR_EACH_KIND(kind) {
    /* NVIDIA's driver waits for the device when it unloads a module. */
    if (kind >= RAW_PROGRAM && test_backend() == INTEROP_BACKEND_CUDA) break;
    OWNED(queue) queue = queue_in_new_context();
    atomic_int destroys = 0;
    attach_counter(queue, &destroys);
    void *holder =
        kind == RAW_CONTEXT ? interop_context_retain(interop_queue_get_context(queue)) : object_create(queue, kind);
    ASSERT_OK(interop_queue_wait(queue));
    struct device_gate *work = device_gate_close(queue);
    drop_queue(&queue);
    release_in_task(other, kind, holder, false);
    RETURNS(wait_for_queue(other));
    CHECK_EQUAL(destroys, 0);
    device_gate_open(work);
    AWAIT(&destroys, other);
    CHECK_EQUAL(destroys, 1);
  }
}

struct handover {
  interop_buffer *buffer;
  interop_queue *next_stage;
  uint32_t result[WORDS];
};

static int mix_and_read_on_next_stage(interop_queue *queue, void *closure) {
  (void)queue;
  struct handover *handover = closure;
  host_mix(handover->next_stage, handover->buffer, 2);
  ASSERT_OK(interop_queue_read(handover->next_stage, handover->buffer, 0, BYTES, handover->result));
  return 0;
}

static struct gate *hand_on_behind_gate(interop_queue *queue, struct handover *handover) {
  struct gate *gate = gate_close(queue, NULL);
  test_fill(queue, handover->buffer, 7);
  ASSERT_OK(submit(interop_queue_host_task, queue, mix_and_read_on_next_stage, handover, handover->buffer,
                   INTEROP_READ_WRITE));
  return gate;
}

static void check_hand_on(interop_queue *home, interop_queue *peer) {
  for (int way = 0; way < 4; way++) {
    const bool has_deleter = way & 1, is_view = way & 2;
    atomic_int deletions = 0;
    OWNED(buffer) whole = test_buffer(home, WORDS, 0);
    if (has_deleter) ASSERT_OK(interop_buffer_add_deleter(whole, count_call, &deletions));
    struct handover handover = {is_view ? test_view(whole, 0, BYTES) : interop_buffer_retain(whole), peer, {0}};
    struct gate *next_gate = gate_close(peer, NULL), *gate = hand_on_behind_gate(home, &handover);
    drop_buffer(&whole);
    interop_buffer_release(handover.buffer);
    gate_open(gate);
    ASSERT_OK(interop_queue_wait(home));
    CHECK_EQUAL(deletions, 0);
    OWNED(buffer) successor = test_buffer(home, WORDS, 99);
    ASSERT_FILLED(home, successor, 99);
    gate_open(next_gate);
    ASSERT_OK(interop_queue_wait(peer));
    ASSERT_WORDS(handover.result, WORDS, mixed(7, 2));
    CHECK_EQUAL(deletions, has_deleter);
  }
}

TEST(pending_releases, a_task_can_hand_on_a_buffer_that_it_declared_and_its_submitter_released) {
  for_each_peer(check_hand_on);
}

static void check_release_waits_for_handed_on_work(interop_queue *home, interop_queue *peer) {
  uint32_t words[WORDS] = {0};
  struct handover handover = {wrap_words(words, WORDS, INTEROP_READ_WRITE), peer, {0}};
  const pthread_t opener = open_soon(hand_on_behind_gate(home, &handover));
  interop_buffer_release(handover.buffer);
  ASSERT_WORDS(words, WORDS, mixed(7, 2));
  ASSERT_WORDS(handover.result, WORDS, mixed(7, 2));
  join_thread(opener);
}

TEST(pending_releases, the_release_of_wrapped_memory_also_waits_for_what_its_tasks_hand_on) {
  for_each_peer(check_release_waits_for_handed_on_work);
}

/* Recursion through so many links would need far more stack than this. */
enum { LINKS = 1000, MOST_STACK = 64 << 10 };

static struct chain {
  pthread_t thread; /* whose stack the two frames are on */
  uintptr_t highest_frame, lowest_frame;
  atomic_int ended;
} chain;

static void note_frame(void *unused) {
  (void)unused;
  const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  if (!chain.ended || !pthread_equal(chain.thread, pthread_self())) chain.highest_frame = chain.lowest_frame = frame;
  chain.thread = pthread_self();
  if (frame > chain.highest_frame) chain.highest_frame = frame;
  if (frame < chain.lowest_frame) chain.lowest_frame = frame;
  if (chain.highest_frame - chain.lowest_frame > MOST_STACK)
    fail_test(__FILE__, __LINE__, "the chain recurses: %d links take over %d bytes of stack", chain.ended, MOST_STACK);
  chain.ended++;
}

static void release_next_buffer(void *next) {
  note_frame(NULL);
  interop_buffer_release(next);
}

static interop_buffer *new_chain_of_buffers(interop_queue *queue) {
  chain = (struct chain){0};
  interop_buffer *first = NULL;
  for (int i = 0; i < LINKS; i++) first = buffer_with_deleter(queue, release_next_buffer, first);
  return first;
}

TEST(pending_releases, a_chain_of_idle_buffers_ends_in_its_release_without_recursion) {
  OWNED(queue) queue = test_queue();
  interop_buffer *first = new_chain_of_buffers(queue);
  ASSERT_OK(interop_queue_wait(queue));
  interop_buffer_release(first);
  CHECK_EQUAL(chain.ended, LINKS);

  release_in_task(queue, RAW_MEMORY, new_chain_of_buffers(queue), false);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(chain.ended, LINKS);
}

TEST(pending_releases, a_chain_of_busy_buffers_ends_in_one_wait_without_recursion) {
  OWNED(queue) queue = test_queue();
  struct gate *gate = gate_close(queue, NULL);
  interop_buffer_release(new_chain_of_buffers(queue));
  CHECK_EQUAL(chain.ended, 0);
  gate_open(gate);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(chain.ended, LINKS);
}

static void release_next_context(void *next) {
  note_frame(NULL);
  interop_context_release(next);
}

TEST(pending_releases, a_chain_of_attachments_ends_without_recursion) {
  OWNED(queue) queue = test_queue();
  void *native = raw_queue_of(queue).place.context;
  chain = (struct chain){0};
  interop_context *first = NULL;
  for (int i = 0; i < LINKS; i++) {
    interop_context *context = adopt_on(queue, RAW_CONTEXT, native, INTEROP_BORROW);
    ASSERT_OK(interop_context_set_attachment(context, &chain, first, release_next_context));
    first = context;
  }
  interop_context_release(first);
  CHECK_EQUAL(chain.ended, LINKS);
}

/* Each tensor's deleter releases the buffer that it was made from, and raw work may follow each export. */
TEST(pending_releases, a_chain_of_tensors_ends_in_one_wait_without_recursion) {
  OWNED(queue) queue = test_queue();
  const int64_t shape = WORDS;
  const interop_dlpack_layout layout = {.bits = 32, .lanes = 1, .dimensions = 1, .shape = &shape};
  chain = (struct chain){0};
  interop_buffer *buffer = buffer_with_deleter(queue, note_frame, NULL);
  for (uint32_t i = 1; i < LINKS; i++) {
    struct DLManagedTensorVersioned *tensor = NULL;
    ASSERT_OK(interop_buffer_to_dlpack(buffer, queue, INTEROP_READ_WRITE, &layout, &tensor));
    interop_buffer_release(buffer);
    ASSERT_OK(interop_buffer_from_dlpack(queue, tensor, &buffer));
    ASSERT_OK(interop_buffer_add_deleter(buffer, note_frame, NULL));
    if (i % 100 == 0) test_fill(queue, buffer, i);
  }
  struct gate *gate = gate_close(queue, buffer);
  interop_buffer_release(buffer);
  gate_open(gate);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(chain.ended, LINKS);
}

struct sighting {
  pthread_t thread;
  atomic_int count;
};

static void note_thread(void *closure) {
  struct sighting *sighting = closure;
  sighting->thread = pthread_self();
  sighting->count++;
}

TEST(pending_releases, neither_a_submission_nor_a_queues_thread_runs_the_deleter_of_another_threads_release) {
  skip_unless_thread_safe();
  OWNED(queue) queue = test_queue();
  OWNED(queue) elsewhere = queue_elsewhere();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  atomic_int own_deletions = 0;
  interop_buffer *released_by_tasks[8];
  for (size_t i = 0; i < COUNT_OF(released_by_tasks); i++)
    released_by_tasks[i] = buffer_with_deleter(queue, count_call, &own_deletions);
  run_kernel(queue, "add", x, 1);
  struct sighting sighting = {0};
  struct gate *gate = gate_close(queue, NULL);
  interop_buffer_release(buffer_with_deleter(queue, note_thread, &sighting));
  gate_open(gate);
  OWNED(event) work_finished = poll_until_idle(queue);

  run_kernel(queue, "add", x, 1);
  host_mix(elsewhere, x, 1);
  test_fill(elsewhere, x, 2);
  for (size_t i = 0; i < COUNT_OF(released_by_tasks); i++)
    release_in_task(i % 2 ? elsewhere : queue, RAW_MEMORY, released_by_tasks[i], i < 4);
  OWNED(event) idle_elsewhere = poll_until_idle(elsewhere);
  OWNED(event) idle = poll_until_idle(queue);
  CHECK_EQUAL(sighting.count, 0);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(sighting.count == 1 && pthread_equal(sighting.thread, pthread_self()));
  CHECK_EQUAL(own_deletions, COUNT_OF(released_by_tasks));
}

/* Like a library's state for each thread, such as Python's or a BLAS handle. */
static pthread_key_t thread_state;

static int set_thread_state(interop_queue *queue, void *state) {
  (void)queue;
  return pthread_setspecific(thread_state, state);
}

static int check_thread_state(interop_queue *queue, void *state) {
  (void)queue;
  CHECK(pthread_getspecific(thread_state) == state);
  return 0;
}

TEST(pending_releases, a_thread_that_has_run_a_callback_stays_until_its_queue_is_released) {
  CHECK_EQUAL(pthread_key_create(&thread_state, count_call), 0);
  for (size_t kind = 0; kind < COUNT_OF(callback_kinds); kind++) {
    OWNED(queue) queue = test_queue();
    OWNED(queue) other = test_queue();
    atomic_int thread_exits = 0;
    struct gate *gate = gate_close(other, NULL);
    OWNED(event) opened = test_event(other);
    ASSERT_OK(interop_queue_depend_on(queue, opened));
    ASSERT_OK(submit(callback_kinds[kind], queue, set_thread_state, &thread_exits, NULL, 0));
    gate_open(gate);
    ASSERT_OK(interop_queue_wait(queue));
    pause_for_others();
    ASSERT_OK(submit(interop_queue_host_task, queue, check_thread_state, &thread_exits, NULL, 0));
    ASSERT_OK(interop_queue_wait(queue));
    CHECK_EQUAL(thread_exits, 0);
    drop_queue(&queue);
    AWAIT(&thread_exits, NULL);
  }
  CHECK_EQUAL(pthread_key_delete(thread_state), 0);
}
