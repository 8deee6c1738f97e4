#include "conformance.h"

SUITE(graphs);

static interop_graph *end_recording(interop_queue *queue) {
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  return graph;
}

static interop_graph *record_mix(interop_queue *queue, interop_buffer *x, uint32_t value) {
  kernel_for(queue, "mix_in");
  ASSERT_OK(interop_queue_begin_recording(queue));
  run_kernel(queue, "mix_in", x, value);
  return end_recording(queue);
}

static void check_every_command(bool native) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) other = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(buffer) constant = new_buffer(queue, BYTES, 0);
  OWNED(buffer) result = test_buffer(queue, WORDS, 0);
  OWNED(kernel) mix_in = test_kernel(test_context(), "mix_in");
  kernel_for(queue, "sum");
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, constant, 5);
  run_sum(queue, x, x, constant);
  ASSERT_OK(native_fill(queue, constant, INTEROP_WRITE, 7, 0));
  run_sum(queue, x, x, constant);
  ASSERT_OK(test_launch(queue, mix_in, x, 3));
  copy_all(queue, result, x);
  drop_buffer(&constant);
  drop_kernel(&mix_in);
  OWNED(graph) graph = end_recording(queue);
  CHECK_EQUAL(interop_graph_is_native(graph), native);
  ASSERT_FILLED(queue, x, 1);
  ASSERT_FILLED(queue, result, 0);

  uint32_t expected = 1;
  for (int round = 0; round < 6; round++) {
    struct gate *gate = round % 3 == 2 ? gate_close(round % 2 ? other : queue, NULL) : NULL;
    ASSERT_OK(interop_queue_replay(round % 2 ? other : queue, graph));
    if (round == 5) drop_graph(&graph);
    if (gate) gate_open(gate);
    expected = mixed(expected + 12, 3);
  }
  ASSERT_FILLED(queue, result, expected);
}

static void check_tracking(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) x = test_buffer(peer, WORDS, 1);
  OWNED(graph) graph = record_mix(home, x, 2);
  uint32_t expected = 1;
  for (uint32_t round = 0; round < 3; round++) {
    ASSERT_OK(interop_queue_replay(home, graph));
    host_mix(peer, x, round);
    expected = mixed(mixed(expected, 2), round);
  }
  ASSERT_OK(interop_queue_replay(home, graph));
  ASSERT_FILLED(peer, x, mixed(expected, 2));
}

static void check_lifetimes(void) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  atomic_int destroys = 0, deletions = 0;
  ASSERT_OK(interop_buffer_add_deleter(x, count_call, &deletions));
  const interop_callback callback = {do_nothing, &destroys, 0, count_call};
  const interop_arg use = interop_arg_buffer(x, INTEROP_READ);
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(interop_queue_native_command(queue, &callback, 1, &use));
  test_fill(queue, x, 2);
  OWNED(graph) graph = end_recording(queue);
  drop_buffer(&x);
  CHECK(interop_graph_retain(graph) == graph);
  interop_graph_release(graph);
  for (int i = 0; i < 3; i++) ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(destroys == 0 && deletions == 0);
  drop_graph(&graph);
  CHECK(destroys == 1 && deletions == 1);

  ASSERT_OK(interop_queue_begin_recording(queue));
  graph = end_recording(queue);
  ASSERT_OK(interop_queue_replay(queue, graph));

  OWNED(queue) abandoned = test_queue();
  ASSERT_OK(interop_queue_begin_recording(abandoned));
  ASSERT_OK(interop_queue_native_command(abandoned, &callback, 0, NULL));
  drop_queue(&abandoned);
  CHECK_EQUAL(destroys, 2);
}

/* The callback runs when the recording ends, or else at the replay. */
static void check_failing_callback(void) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(graph) graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(native_fill(queue, x, INTEROP_WRITE, 2, 42));
  interop_status status = interop_queue_end_recording(queue, &graph);
  if (status == INTEROP_OK) status = interop_queue_replay(queue, graph);
  ASSERT_ERROR(CALLBACK, "42", status);
  ASSERT_OK(interop_queue_clear_error(queue));
  test_fill(queue, x, 3);
  ASSERT_FILLED(queue, x, 3);
}

static void check_graphs(bool native) {
  check_every_command(native);
  for_each_peer(check_tracking);
  check_lifetimes();
  check_failing_callback();
}

TEST(graphs, replay_what_was_recorded) { check_graphs(test_backend() == INTEROP_BACKEND_CUDA); }

TEST_ALONE(graphs, replay_the_same_with_native_graphs_disabled) {
  setenv("INTEROP_DISABLE", "graphs", 1);
  check_graphs(false);
}

TEST(graphs, keep_the_untouched_bytes_of_a_buffer_that_was_elsewhere) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) elsewhere = queue_elsewhere();
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  OWNED(buffer) head = test_view(x, 0, 8);
  OWNED(buffer) tail = test_view(x, 8, BYTES - 8);
  OWNED(buffer) y = test_buffer(queue, WORDS, 0);
  OWNED(buffer) old_y = new_buffer(queue, BYTES, 0);
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, head, 1);
  copy_all(queue, old_y, y);
  test_fill(queue, y, 2);
  OWNED(graph) graph = end_recording(queue);
  test_fill(elsewhere, x, 3);
  test_fill(elsewhere, y, 4);
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(elsewhere, head, 1);
  ASSERT_FILLED(elsewhere, tail, 3);
  ASSERT_FILLED(elsewhere, y, 2);
  ASSERT_FILLED(elsewhere, old_y, 4);
}

TEST(graphs, refuse_by_name_what_they_can_not_record_and_go_on) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(event) earlier = test_event(queue);
  OWNED(graph) inner = record_mix(queue, x, 9);
  uint32_t word = 0;
  atomic_int calls = 0;
  const interop_callback task = {count_run, &calls, 0, count_call};
  interop_event *event = NULL;
  interop_graph *graph = NULL;
  struct raw_span span;
  REFUSED(INVALID_STATE, "recording", interop_queue_end_recording(queue, &graph));
  CHECK(!interop_queue_is_recording(queue));
  ASSERT_OK(interop_queue_begin_recording(queue));
  CHECK(interop_queue_is_recording(queue));
  run_kernel(queue, "mix_in", x, 2);

  REFUSED(UNSUPPORTED, "record", interop_queue_write(queue, x, 0, sizeof word, &word));
  REFUSED(UNSUPPORTED, "record", interop_queue_read(queue, x, 0, sizeof word, &word));
  REFUSED(UNSUPPORTED, "record", interop_queue_host_task(queue, &task, 0, NULL));
  REFUSED(UNSUPPORTED, "record", interop_queue_record_event(queue, &event));
  REFUSED(UNSUPPORTED, "record", interop_queue_depend_on(queue, earlier));
  REFUSED(UNSUPPORTED, "record", interop_queue_replay(queue, inner));
  ASSERT_ERROR(UNSUPPORTED, "record", raw()->buffer_get_native(x, queue, INTEROP_READ, &span));
  REFUSED(INVALID_STATE, "record", interop_queue_wait(queue));
  REFUSED(INVALID_STATE, "record", interop_queue_begin_recording(queue));
  INVALID("offset", interop_queue_copy(queue, x, BYTES, x, 0, 4));
  CHECK(!event && calls == 0);

  run_kernel(queue, "mix_in", x, 3);
  OWNED(graph) recorded = end_recording(queue);
  OWNED(queue) elsewhere = queue_elsewhere();
  REFUSED(CONTEXT_MISMATCH, "context", interop_queue_replay(elsewhere, recorded));
  ASSERT_OK(interop_queue_replay(queue, recorded));
  ASSERT_FILLED(elsewhere, x, mixed(mixed(1, 2), 3));
}

TEST(graphs, can_be_recorded_behind_a_backlog_and_on_a_queue_that_is_gone) {
  OWNED(queue) recorder = test_queue();
  OWNED(queue) queue = test_queue();
  uint32_t words[WORDS] = {0};
  OWNED(buffer) x = wrap_words(words, WORDS, INTEROP_READ_WRITE);
  kernel_for(queue, "mix_in");
  const pthread_t opener = open_soon(gate_close(recorder, NULL));
  test_fill(recorder, x, 1);
  OWNED(graph) graph = record_mix(recorder, x, 2);
  drop_queue(&recorder);
  ASSERT_OK(interop_queue_replay(queue, graph));
  drop_graph(&graph);
  drop_buffer(&x);
  ASSERT_WORDS(words, WORDS, mixed(1, 2));
  join_thread(opener);
}

static void begin_by_buffers(interop_queue *queue) {
  ASSERT_OK(interop_queue_begin_recording_with(queue, INTEROP_RECORD_BY_BUFFERS));
}

/* In each of these the earlier command is held up by slow_add, so the later one overtakes it unless they are ordered.
 */
static void check_conflicts(void) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = new_buffer(queue, BYTES, 0);
  OWNED(buffer) y = new_buffer(queue, BYTES, 0);
  OWNED(buffer) x_copy = new_buffer(queue, BYTES, 0);
  OWNED(buffer) total = new_buffer(queue, BYTES, 0);
  begin_by_buffers(queue);
  test_fill(queue, x, 1);
  test_fill(queue, y, 2);
  run_kernel(queue, "slow_add", x, 10);
  copy_all(queue, x_copy, x);  /* reads after a write */
  run_sum(queue, total, x, y); /* joins two branches */
  test_fill(queue, y, 3);      /* writes after a read */
  test_fill(queue, x, 4);      /* writes after a write and two reads */
  OWNED(graph) graph = end_recording(queue);
  for (int round = 0; round < 2; round++) {
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_FILLED(queue, x_copy, 11);
    ASSERT_FILLED(queue, total, 13);
    ASSERT_FILLED(queue, y, 3);
    ASSERT_FILLED(queue, x, 4);
  }
}

static void check_parts(void) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) whole = test_buffer(queue, (size_t)4 * WORDS, 1);
  OWNED(buffer) first = test_region(whole, 0, BYTES);
  OWNED(buffer) second = test_region(whole, BYTES, BYTES);
  OWNED(buffer) both = test_region(whole, 0, (size_t)2 * BYTES);
  OWNED(buffer) view = test_view(whole, 0, BYTES);
  OWNED(buffer) rest = test_region(whole, (size_t)2 * BYTES, (size_t)2 * BYTES);
  begin_by_buffers(queue);
  run_kernel(queue, "slow_add", first, 1);
  run_kernel(queue, "mix_in", second, 2);
  run_kernel(queue, "mix_in", rest, 3);
  run_kernel(queue, "mix_in", both, 4);
  run_kernel(queue, "mix_in", view, 5);
  run_kernel(queue, "mix_in", whole, 6);
  run_kernel(queue, "mix_in", rest, 7);
  OWNED(graph) graph = end_recording(queue);
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, first, mixed(mixed(mixed(2, 4), 5), 6));
  ASSERT_FILLED(queue, second, mixed(mixed(mixed(1, 2), 4), 6));
  ASSERT_FILLED(queue, rest, mixed(mixed(mixed(1, 3), 6), 7));
}

/* More chains than a graph has branches, which all end in one total. */
static void check_many_chains(void) {
  enum { CHAINS = 40, LINKS = 3 };
  OWNED(queue) queue = test_queue();
  OWNED(buffer) total = test_buffer(queue, WORDS, 0);
  interop_buffer *chains[CHAINS];
  for (uint32_t i = 0; i < CHAINS; i++) chains[i] = new_buffer(queue, BYTES, 0);
  begin_by_buffers(queue);
  for (uint32_t i = 0; i < CHAINS; i++) test_fill(queue, chains[i], i);
  run_kernel(queue, "slow_add", chains[CHAINS - 1], 0);
  for (uint32_t i = 0; i < LINKS * CHAINS; i++) run_kernel(queue, "mix_in", chains[i % CHAINS], i / CHAINS);
  uint32_t expected = 0;
  for (uint32_t i = CHAINS; i-- > 0;) {
    run_sum(queue, total, total, chains[i]);
    drop_buffer(&chains[i]);
    expected += mixed(mixed(mixed(i, 0), 1), 2);
  }
  OWNED(graph) graph = end_recording(queue);
  for (int round = 0; round < 2; round++) ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, total, 2 * expected);
}

struct workspace_fill {
  struct raw_span workspace;
  uint32_t value;
};

static int fill_workspace(interop_queue *queue, void *closure) {
  const struct workspace_fill *fill = closure;
  raw()->fill(raw_queue_of(queue), fill->workspace, BYTES, fill->value);
  return 0;
}

/* They share memory that no buffer stands for, as a vendor's library does. */
static void check_order_of_native_commands(void) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  const struct raw_queue native = raw_queue_of(queue);
  const struct raw_span workspace = {raw()->memory_create(native.place, BYTES), 0};
  struct workspace_fill first = {workspace, 1}, second = {workspace, 2};
  begin_by_buffers(queue);
  run_kernel(queue, "slow_add", x, 1);
  ASSERT_OK(submit(interop_queue_native_command, queue, fill_workspace, &first, x, INTEROP_READ));
  ASSERT_OK(submit(interop_queue_native_command, queue, do_nothing, NULL, NULL, 0));
  ASSERT_OK(submit(interop_queue_native_command, queue, fill_workspace, &second, NULL, 0));
  OWNED(graph) graph = end_recording(queue);
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, x, 1);
  ASSERT_RAW_FILLED(raw_queue_of(queue), workspace, 2);
  drop_graph(&graph);
  raw()->destroy(native.place, RAW_MEMORY, workspace.handle);
}

TEST(graphs, by_buffers_order_commands_that_conflict) { check_conflicts(); }
TEST(graphs, by_buffers_order_regions_views_and_their_parent) { check_parts(); }
TEST(graphs, by_buffers_take_any_number_of_chains) { check_many_chains(); }
TEST(graphs, by_buffers_keep_native_commands_in_order) { check_order_of_native_commands(); }

TEST_ALONE(graphs, by_buffers_replay_the_same_with_native_graphs_disabled) {
  setenv("INTEROP_DISABLE", "graphs", 1);
  check_conflicts();
  check_parts();
  check_many_chains();
  check_order_of_native_commands();
}

static void check_branches_as_one_command(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) slow = test_buffer(peer, WORDS, 1);
  OWNED(buffer) quick = test_buffer(peer, WORDS, 2);
  begin_by_buffers(home);
  run_kernel(home, "slow_add", slow, 3);
  run_kernel(home, "mix_in", quick, 4);
  OWNED(graph) graph = end_recording(home);
  run_kernel(peer, "mix_in", quick, 5);
  ASSERT_OK(interop_queue_replay(home, graph));
  run_kernel(peer, "mix_in", slow, 6);
  ASSERT_FILLED(peer, slow, mixed(4, 6));
  ASSERT_FILLED(peer, quick, mixed(mixed(2, 5), 4));
}

TEST(graphs, by_buffers_are_one_command_to_other_queues) { for_each_peer(check_branches_as_one_command); }

TEST(graphs, by_buffers_may_be_empty_and_take_no_other_flag) {
  OWNED(queue) queue = test_queue();
  INVALID("flag", interop_queue_begin_recording_with(queue, INTEROP_RECORD_BY_BUFFERS << 1));
  CHECK(!interop_queue_is_recording(queue));
  begin_by_buffers(queue);
  REFUSED(INVALID_STATE, "record", interop_queue_begin_recording_with(queue, 0));
  OWNED(graph) graph = end_recording(queue);
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_OK(interop_queue_wait(queue));
}
