/* Whose commands a recording takes, and when it runs their callbacks. */
#include "conformance.h"

SUITE(recording);

struct step {
  interop_queue *queue;
  interop_buffer *x;
  interop_kernel *mix_in;
};

static void *launch_step(void *argument) {
  const struct step *step = argument;
  ASSERT_OK(test_launch(step->queue, step->mix_in, step->x, 3));
  return NULL;
}

TEST(recording, takes_the_commands_of_every_thread) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(graph) graph = NULL;
  struct step step = {queue, x, kernel_for(queue, "mix_in")};
  ASSERT_OK(interop_queue_begin_recording(queue));
  run_kernel(queue, "mix_in", x, 2);
  join_thread(start_thread(launch_step, &step));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_FILLED(queue, x, 1);
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, x, mixed(mixed(1, 2), 3));
}

TEST(recording, runs_a_callback_once_for_a_native_graph_and_at_each_replay_of_a_list) {
  enum { REPLAYS = 3 };
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(graph) graph = NULL;
  atomic_int runs = 0;
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, x, 2);
  ASSERT_OK(submit(interop_queue_native_command, queue, count_run, &runs, NULL, 0));
  CHECK_EQUAL(runs, 0);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  const bool is_native = interop_graph_is_native(graph);
  CHECK_EQUAL(runs, is_native ? 1 : 0);
  for (int i = 0; i < REPLAYS; i++) ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(runs, is_native ? 1 : REPLAYS);
}

TEST(recording, fixes_its_ranges_values_and_patterns) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 0);
  OWNED(graph) graph = NULL;
  interop_kernel *mix_in = kernel_for(queue, "mix_in");
  uint32_t value = 2;
  interop_range range = {.dimensions = 1, .global = {WORDS}};
  interop_arg args[] = {interop_arg_buffer(x, INTEROP_READ_WRITE), interop_arg_value(&value, sizeof value)};
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(interop_queue_fill(queue, x, &value, sizeof value));
  value = 3;
  ASSERT_OK(interop_queue_launch(queue, mix_in, &range, COUNT_OF(args), args));
  value = 4;
  range.global[0] = 1;
  memset(args, 0, sizeof args);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, x, mixed(2, 3));
}

static int fail_once(interop_queue *queue, void *is_armed) {
  (void)queue;
  return atomic_exchange((atomic_bool *)is_armed, false) ? 42 : 0;
}

static void check_is_spoiled(interop_buffer *buffer) {
  void *data = NULL;
  ASSERT_ERROR(CALLBACK, "42", interop_buffer_map(buffer, INTEROP_READ, &data));
}

/* A list fails between its commands. Any graph fails by reading what is spoiled, or behind a failed command. */
TEST(recording, whose_replay_fails_spoils_all_that_it_writes_and_nothing_else) {
  enum { IN_THE_MIDDLE, BY_ITS_INPUT, BY_ITS_QUEUE };
  OWNED(queue) queue = test_queue();
  OWNED(buffer) input = test_buffer(queue, WORDS, 1);
  OWNED(buffer) early = test_buffer(queue, WORDS, 0);
  OWNED(buffer) whole = test_buffer(queue, 2 * WORDS, 3);
  OWNED(buffer) late = test_region(whole, 0, BYTES);
  OWNED(buffer) beside = test_region(whole, BYTES, BYTES);
  OWNED(graph) graph = NULL;
  atomic_bool is_armed = false;
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, early, 2);
  ASSERT_OK(submit(interop_queue_native_command, queue, fail_once, &is_armed, NULL, 0));
  copy_all(queue, late, input);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));

  for (int way = interop_graph_is_native(graph) ? BY_ITS_INPUT : IN_THE_MIDDLE; way <= BY_ITS_QUEUE; way++) {
    OWNED(queue) other = test_queue();
    struct gate *gate = NULL;
    is_armed = way == IN_THE_MIDDLE;
    if (way != IN_THE_MIDDLE) gate = way == BY_ITS_INPUT ? gate_close(other, input) : gate_close(queue, NULL);
    const interop_status status = interop_queue_replay(queue, graph);
    if (gate) gate_fail(gate, 42);
    ASSERT_ERROR(CALLBACK, "42", status ? status : interop_queue_wait(queue));
    ASSERT_OK(interop_queue_clear_error(queue));
    check_is_spoiled(early);
    check_is_spoiled(late);
    ASSERT_FILLED(queue, beside, 3);
    if (way == BY_ITS_INPUT) test_fill(queue, input, 1);
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_FILLED(queue, early, 2);
    ASSERT_FILLED(queue, late, 1);
  }
}
