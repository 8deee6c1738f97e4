/* The shape of recordings by buffers. The conformance suite has their results on every backend. */
#include "shape.h"

#include <unistd.h>

enum { BUFFERS = 40, MOST_BRANCHES = 32 };

static interop_queue *queue;
static interop_kernel *mix_in, *sum;
static interop_buffer *x[BUFFERS];
static interop_graph *graph;
static bool is_captured;

static void start(void) {
  suite_start();
  enter_primary();
  queue = test_queue();
  mix_in = test_kernel(test_context(), "mix_in");
  sum = test_kernel(test_context(), "sum");
  for (size_t i = 0; i < BUFFERS; i++) x[i] = test_buffer(queue, COUNT, 0);
}

static void finish(void) {
  interop_graph_release(graph);
  for (size_t i = 0; i < BUFFERS; i++) interop_buffer_release(x[i]);
  interop_kernel_release(sum);
  interop_kernel_release(mix_in);
  interop_queue_release(queue);
}

TestSuite(branches, .init = start, .fini = finish);

/* A graph is built node by node, unless it has a native command. These tests run both ways. */
#define BUILT_AND_CAPTURED(name)                                                                                       \
  static void name(void);                                                                                              \
  Test(branches, name##_when_built) { name(); }                                                                        \
  Test(branches, name##_when_captured) {                                                                               \
    is_captured = true;                                                                                                \
    name();                                                                                                            \
  }                                                                                                                    \
  static void name(void)

static void begin_with(uint32_t flags) {
  ASSERT_OK(interop_queue_begin_recording_with(queue, flags));
  if (is_captured) ASSERT_OK(interop_queue_native_command(queue, &(interop_callback){.run = do_nothing}, 0, NULL));
}

static void begin(void) { begin_with(INTEROP_RECORD_BY_BUFFERS); }

static struct shape end_and_replay(void) {
  interop_graph_release(graph);
  graph = NULL;
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  ASSERT_OK(interop_queue_wait(queue));
  return shape_of_recording(graph);
}

#define CHECK_SHAPE(shape, work_count, root_count, pair_count)                                                         \
  (CHECK_EQUAL((shape).work, work_count), CHECK_EQUAL((shape).roots, root_count),                                      \
   CHECK_EQUAL((shape).ordered_pairs, pair_count), CHECK_EQUAL((shape).implied_edges, 0))

static size_t pairs_in_line(size_t length) { return length * (length - 1) / 2; }

static void mix(interop_buffer *buffer, uint32_t value) { ASSERT_OK(test_launch(queue, mix_in, buffer, value)); }

static void add_up(interop_buffer *to, interop_buffer *a, interop_buffer *b, size_t count) {
  const interop_arg args[] = {interop_arg_buffer(to, INTEROP_WRITE), interop_arg_buffer(a, INTEROP_READ),
                              interop_arg_buffer(b, INTEROP_READ)};
  ASSERT_OK(interop_queue_launch(queue, sum, &(interop_range){.dimensions = 1, .global = {count}}, 3, args));
}

BUILT_AND_CAPTURED(eight_chains_have_eight_roots) {
  enum { CHAINS = 8, LINKS = 3 };
  begin();
  for (uint32_t i = 0; i < CHAINS * LINKS; i++) mix(x[i % CHAINS], 1 + i / CHAINS);
  const struct shape shape = end_and_replay();
  CHECK_SHAPE(shape, CHAINS * LINKS, CHAINS, CHAINS * pairs_in_line(LINKS));
  for (size_t i = 0; i < CHAINS; i++) ASSERT_FILLED(queue, x[i], mixed(mixed(1, 2), 3));
}

BUILT_AND_CAPTURED(a_line_stays_a_line) {
  begin();
  test_fill(queue, x[0], 1);
  mix(x[0], 2);
  ASSERT_OK(interop_queue_copy(queue, x[1], 0, x[0], 0, SIZE));
  add_up(x[2], x[0], x[1], COUNT);
  add_up(x[0], x[1], x[2], COUNT);
  const struct shape shape = end_and_replay();
  CHECK_SHAPE(shape, 5, 1, pairs_in_line(5));
  ASSERT_FILLED(queue, x[0], 3 * mixed(1, 2));
}

BUILT_AND_CAPTURED(the_next_recording_without_the_flag_is_a_line) {
  for (int has_flag = 1; has_flag >= 0; has_flag--) {
    begin_with(has_flag ? INTEROP_RECORD_BY_BUFFERS : 0);
    for (size_t i = 0; i < 4; i++) mix(x[i], 1);
    const struct shape shape = end_and_replay();
    CHECK_SHAPE(shape, 4, has_flag ? 4 : 1, has_flag ? 0 : pairs_in_line(4));
  }
}

BUILT_AND_CAPTURED(readers_fork_and_the_next_writer_joins_them) {
  enum { READERS = 5 };
  begin();
  mix(x[0], 7);
  for (size_t i = 1; i <= READERS; i++) add_up(x[i], x[0], x[0], COUNT);
  mix(x[0], 8);
  const struct shape shape = end_and_replay();
  CHECK_SHAPE(shape, READERS + 2, 1, 2 * READERS + 1);
  CHECK_EQUAL(shape.edges, 2 * READERS);
  for (size_t i = 1; i <= READERS; i++) ASSERT_FILLED(queue, x[i], 14);
  ASSERT_FILLED(queue, x[0], mixed(7, 8));
}

BUILT_AND_CAPTURED(disjoint_regions_are_independent_and_views_are_not) {
  for (size_t is_view = 0; is_view <= 1; is_view++) {
    begin();
    for (size_t i = 0; i < 4; i++) {
      interop_buffer *quarter = (is_view ? test_view : test_region)(x[is_view], i * SIZE / 4, SIZE / 4);
      mix(quarter, 1);
      interop_buffer_release(quarter);
    }
    mix(x[is_view], 2);
    const struct shape shape = end_and_replay();
    CHECK_SHAPE(shape, 5, is_view ? 1 : 4, is_view ? pairs_in_line(5) : 4);
    ASSERT_FILLED(queue, x[is_view], mixed(1, 2));
  }
}

BUILT_AND_CAPTURED(commands_past_the_most_branches_share_them) {
  begin();
  for (uint32_t i = 0; i < BUFFERS; i++) mix(x[i], i);
  const struct shape shape = end_and_replay();
  CHECK_EQUAL(shape.work, BUFFERS);
  CHECK_EQUAL(shape.roots, MOST_BRANCHES);
  CHECK_EQUAL(shape.ordered_pairs, BUFFERS - MOST_BRANCHES);
  for (uint32_t i = 0; i < BUFFERS; i++) ASSERT_FILLED(queue, x[i], i);
}

BUILT_AND_CAPTURED(empty_launches_add_no_work_and_lose_no_order) {
  begin();
  add_up(x[5], x[5], x[5], 0);
  mix(x[0], 1);
  mix(x[1], 2);
  add_up(x[0], x[0], x[0], 0);
  add_up(x[2], x[0], x[1], 0);
  add_up(x[2], x[0], x[1], 0);
  add_up(x[2], x[0], x[1], COUNT);
  add_up(x[2], x[2], x[2], 0);
  const struct shape shape = end_and_replay();
  CHECK_SHAPE(shape, 3, 2, 2);
  ASSERT_FILLED(queue, x[2], 3);
}

BUILT_AND_CAPTURED(a_graph_of_empty_launches_replays) {
  begin();
  for (size_t i = 0; i < 3; i++) add_up(x[i], x[0], x[0], 0);
  const struct shape shape = end_and_replay();
  CHECK_SHAPE(shape, 0, 0, 0);
}

/* A pattern of three words takes a memset for each, and then copies that double the result. */
BUILT_AND_CAPTURED(a_fill_of_many_parts_is_a_line_within_its_branch) {
  enum { WORDS = 3 * 4096 };
  static const uint32_t pattern[] = {1, 2, 3};
  static uint32_t words[WORDS];
  interop_buffer *large[] = {test_buffer(queue, WORDS, 0), test_buffer(queue, WORDS, 0)};
  begin();
  for (size_t i = 0; i < 2; i++) mix(large[i], 9);
  for (size_t i = 0; i < 2; i++) ASSERT_OK(interop_queue_fill(queue, large[i], pattern, sizeof pattern));
  for (size_t i = 0; i < 2; i++) mix(large[i], 4);
  const struct shape shape = end_and_replay();
  CHECK(shape.work > 2 * 3);
  CHECK_EQUAL(shape.roots, 2);
  CHECK_EQUAL(shape.ordered_pairs, 2 * pairs_in_line(shape.work / 2));
  for (size_t i = 0; i < 2; i++) {
    ASSERT_OK(interop_queue_read(queue, large[i], 0, sizeof words, words));
    ASSERT_OK(interop_queue_wait(queue));
    for (size_t word = 0; word < WORDS; word++) CHECK_EQUAL(words[word], mixed(pattern[word % 3], 4));
    interop_buffer_release(large[i]);
  }
}

/* The first buffer's left and right columns go to the two halves of the second. */
BUILT_AND_CAPTURED(boxes_into_disjoint_regions_are_independent) {
  enum { ROWS = 4, SLICES = 2, PITCH = SIZE / ROWS / SLICES, WIDTH = PITCH / 2 };
  begin();
  mix(x[0], 5);
  for (size_t i = 0; i < 2; i++) {
    interop_buffer *half = test_region(x[1], i * SIZE / 2, SIZE / 2);
    const interop_box to = {0, WIDTH, (size_t)ROWS * WIDTH}, from = {i * WIDTH, PITCH, (size_t)ROWS * PITCH};
    ASSERT_OK(interop_queue_copy_box(queue, half, &to, x[0], &from, (size_t[]){WIDTH, ROWS, SLICES}));
    interop_buffer_release(half);
  }
  mix(x[1], 6);
  const struct shape shape = end_and_replay();
  CHECK_SHAPE(shape, 4, 1, 5);
  ASSERT_FILLED(queue, x[1], mixed(5, 6));
}

static int set_to_seven(interop_queue *own, void *buffer) {
  return cuMemsetD32Async(address_of(buffer, own, INTEROP_WRITE), 7, COUNT, stream_of(own));
}

Test(branches, native_commands_keep_their_order_and_launches_pass_them) {
  begin();
  run_native(queue, set_to_seven, x[0]);
  mix(x[0], 1);
  mix(x[2], 2);
  run_native(queue, set_to_seven, x[1]);
  mix(x[1], 3);
  const struct shape shape = end_and_replay();
  CHECK_SHAPE(shape, 5, 2, 4);
  ASSERT_FILLED(queue, x[0], mixed(7, 1));
  ASSERT_FILLED(queue, x[1], mixed(7, 3));
  ASSERT_FILLED(queue, x[2], 2);
}

Test(branches, a_native_command_that_enqueues_nothing_still_joins_its_buffers) {
  const interop_arg both[] = {interop_arg_buffer(x[0], INTEROP_READ_WRITE),
                              interop_arg_buffer(x[1], INTEROP_READ_WRITE)};
  begin();
  for (size_t i = 0; i < 3; i++) mix(x[i], 1);
  ASSERT_OK(interop_queue_native_command(queue, &(interop_callback){.run = do_nothing}, 2, both));
  for (size_t i = 0; i < 3; i++) mix(x[i], 2);
  const struct shape shape = end_and_replay();
  CHECK_SHAPE(shape, 6, 3, 2 * 2 + 1);
  for (size_t i = 0; i < 3; i++) ASSERT_FILLED(queue, x[i], mixed(1, 2));
}

static CUstream side;
static CUevent forked, joined;

static int set_halves_on_two_streams(interop_queue *own, void *buffer) {
  const CUdeviceptr address = address_of(buffer, own, INTEROP_WRITE);
  CUstream stream = stream_of(own);
  CU(cuEventRecord(forked, stream));
  CU(cuStreamWaitEvent(side, forked, 0));
  CU(cuMemsetD32Async(address + SIZE / 2, 7, COUNT / 2, side));
  CU(cuEventRecord(joined, side));
  CU(cuMemsetD32Async(address, 7, COUNT / 2, stream));
  return cuStreamWaitEvent(stream, joined, 0);
}

/* The first such command is in the middle of a branch, and the second at the end of another. */
Test(branches, a_native_command_may_fork_to_a_second_stream_and_join_it) {
  side = new_stream();
  CU(cuEventCreate(&forked, CU_EVENT_DISABLE_TIMING));
  CU(cuEventCreate(&joined, CU_EVENT_DISABLE_TIMING));
  begin();
  mix(x[0], 1);
  run_native(queue, set_halves_on_two_streams, x[0]);
  mix(x[0], 2);
  run_native(queue, set_halves_on_two_streams, x[1]);
  mix(x[2], 3);
  const struct shape shape = end_and_replay();
  CHECK_EQUAL(shape.work, 7);
  CHECK_EQUAL(shape.roots, 2);
  /* Five nodes follow the first launch, and three follow each of the first two halves. */
  CHECK_EQUAL(shape.ordered_pairs, 5 + 2 * 3);
  ASSERT_FILLED(queue, x[0], mixed(7, 2));
  ASSERT_FILLED(queue, x[1], 7);
  ASSERT_FILLED(queue, x[2], 3);
  CU(cuEventDestroy(forked));
  CU(cuEventDestroy(joined));
  CU(cuStreamDestroy(side));
}

Test(branches, are_a_line_when_replayed_inside_the_users_capture) {
  CUgraph captured = NULL;
  begin();
  for (size_t i = 0; i < 4; i++) mix(x[i], 1);
  CHECK_EQUAL(end_and_replay().roots, 4);
  CU(cuStreamBeginCapture(stream_of(queue), CU_STREAM_CAPTURE_MODE_GLOBAL));
  ASSERT_OK(interop_queue_replay(queue, graph));
  CU(cuStreamEndCapture(stream_of(queue), &captured));
  const struct shape shape = shape_of(captured);
  CHECK_SHAPE(shape, 4, 1, pairs_in_line(4));
  CU(cuGraphDestroy(captured));
  /* A destructor that the driver calls once the process is exiting frees nothing, which would look like a leak. */
  while (fake && fake->live(CUDA_DOUBLE_USER_OBJECT)) usleep(100);
}
