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
