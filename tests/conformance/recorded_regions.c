/* Regions at any offset in a recording, which on OpenCL can't all be sub-buffers of one allocation. */
#include "conformance.h"

SUITE(recorded_regions);

enum { STRIPS = 3, STRIP = 33, LENGTH = STRIPS * STRIP + 2, STEPS = 4 };

static interop_buffer *words_of(interop_buffer *whole, size_t first, size_t count) {
  interop_buffer *region = NULL;
  ASSERT_OK(interop_buffer_region(whole, first * sizeof(uint32_t), count * sizeof(uint32_t), &region));
  return region;
}

static void number(uint32_t words[LENGTH]) {
  for (uint32_t i = 0; i < LENGTH; i++) words[i] = i * i;
}

/* Each word becomes the sum of its neighbours, strip by strip. */
static void submit_stencil(interop_queue *queue, interop_buffer *to, interop_buffer *from) {
  for (size_t first = 1; first < LENGTH - 1; first += STRIP) {
    OWNED(buffer) middle = words_of(to, first, STRIP);
    OWNED(buffer) left = words_of(from, first - 1, STRIP);
    OWNED(buffer) right = words_of(from, first + 1, STRIP);
    run_sum(queue, middle, left, right);
  }
}

static void check_stencil(interop_queue *home, interop_queue *peer) {
  uint32_t model[2][LENGTH], got[LENGTH];
  OWNED(buffer) even = new_buffer(home, sizeof got, 0);
  OWNED(buffer) odd = new_buffer(home, sizeof got, 0);
  OWNED(graph) graph = NULL;
  number(model[0]), number(model[1]);
  ASSERT_OK(interop_queue_write(home, even, 0, sizeof got, model[0]));
  copy_all(home, odd, even);
  ASSERT_OK(interop_queue_wait(home));
  ASSERT_OK(interop_queue_begin_recording(peer));
  submit_stencil(peer, odd, even);
  submit_stencil(peer, even, odd);
  ASSERT_OK(interop_queue_end_recording(peer, &graph));
  for (int step = 0; step < STEPS; step += 2) ASSERT_OK(interop_queue_replay(peer, graph));
  drop_graph(&graph);

  for (int step = 0; step < STEPS; step++)
    for (size_t i = 1; i < LENGTH - 1; i++) model[!(step % 2)][i] = model[step % 2][i - 1] + model[step % 2][i + 1];
  read_now(home, even, got);
  CHECK(memcmp(got, model[0], sizeof got) == 0);
  read_now(home, odd, got);
  CHECK(memcmp(got, model[1], sizeof got) == 0);
}

TEST(recorded_regions, run_a_stencil_on_strips_of_any_length) { for_each_peer(check_stencil); }

TEST(recorded_regions, take_turns_with_the_whole_buffer_and_with_callbacks) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) whole = test_buffer(queue, WORDS, 1);
  OWNED(buffer) inner = words_of(whole, 1, WORDS - 2);
  OWNED(buffer) tail = words_of(whole, WORDS - 3, 3);
  OWNED(graph) graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  run_kernel(queue, "mix_in", inner, 2);
  run_kernel(queue, "mix_in", whole, 3);
  ASSERT_OK(native_fill(queue, tail, WRITE_ANEW, 4, 0));
  run_kernel(queue, "mix_in", inner, 5);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  uint32_t got[WORDS];
  read_now(queue, whole, got);
  CHECK_EQUAL(got[0], mixed(1, 3));
  for (size_t i = 1; i < WORDS - 1; i++) CHECK_EQUAL(got[i], mixed(i < WORDS - 3 ? mixed(mixed(1, 2), 3) : 4, 5));
  CHECK_EQUAL(got[WORDS - 1], 4);
}

TEST(recorded_regions, are_refused_by_the_launch_that_could_not_run_directly_either) {
  skip_unless_opencl();
  OWNED(queue) queue = test_queue();
  OWNED(buffer) whole = test_buffer(queue, WORDS, 1);
  OWNED(buffer) first = words_of(whole, 0, WORDS - 1);
  OWNED(buffer) second = words_of(whole, 1, WORDS - 1);
  OWNED(graph) graph = NULL;
  const interop_range range = {.dimensions = 1, .global = {1}};
  ASSERT_OK(interop_queue_begin_recording(queue));
  interop_buffer *const others[] = {first, whole};
  for (size_t i = 0; i < COUNT_OF(others); i++) {
    const interop_arg read = interop_arg_buffer(others[i], INTEROP_READ);
    const interop_arg args[] = {interop_arg_buffer(second, INTEROP_WRITE), read, read};
    INVALID("overlaps it in this command", interop_queue_launch(queue, kernel_for(queue, "sum"), &range, 3, args));
  }
  run_kernel(queue, "mix_in", whole, 2);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_FILLED(queue, whole, mixed(1, 2));
}

TEST(recorded_regions, leave_their_results_for_raw_calls_once_the_whole_buffer_is_asked_for) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) whole = test_buffer(queue, WORDS + 1, mixed(1, 2));
  OWNED(buffer) rest = words_of(whole, 1, WORDS);
  OWNED(graph) graph = NULL;
  test_fill(queue, rest, 1);
  ASSERT_OK(interop_queue_begin_recording(queue));
  run_kernel(queue, "mix_in", rest, 2);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  const struct raw_span span = span_of(whole, queue, INTEROP_READ);
  ASSERT_RAW_FILLED(raw_queue_of(queue), span, mixed(1, 2));
}
