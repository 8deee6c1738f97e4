/* Graphs that are recorded with INTEROP_RECORD_BY_BUFFERS: what their branches gain, and that no shape loses. */
#include "busy.h"
#include "rows.h"

enum { COMMANDS = 128, WIDTH = 8, MAX_BUFFERS = COMMANDS };

/* A launch of "advance" on a buffer, or of "combine" into it. The numbers are indices of buffers. */
struct command {
  size_t output;
  bool combines;
  size_t inputs[3];
};

static struct command one_chain(size_t index) {
  (void)index;
  return (struct command){.output = 0};
}

static struct command interleaved_chains(size_t index) { return (struct command){.output = index % WIDTH}; }

static struct command all_apart(size_t index) { return (struct command){.output = index}; }

static struct command diamonds(size_t index) {
  enum { A, B, C, D };
  static const struct command diamond[] = {
      {A, true, {D, D, D}}, {B, true, {A, A, A}}, {C, true, {A, A, A}}, {D, true, {B, C, C}}};
  return diamond[index % COUNT_OF(diamond)];
}

/* Each step reads one row of WIDTH buffers and writes the other. At an end, a buffer is its own neighbour. */
static struct command stencil(size_t index) {
  const size_t column = index % WIDTH, middle = index % (2 * (size_t)WIDTH);
  return (struct command){
      (middle + WIDTH) % (2 * (size_t)WIDTH), true, {middle - (column > 0), middle, middle + (column < WIDTH - 1)}};
}

struct shape {
  struct command (*command)(size_t index);
  size_t buffer_count;
  bool is_regions; /* of one buffer */
};

static const struct shape single_chain = {one_chain, 1, false}, chains = {interleaved_chains, WIDTH, false},
                          chains_on_regions = {interleaved_chains, WIDTH, true}, apart = {all_apart, COMMANDS, false},
                          repeated_diamonds = {diamonds, 4, false}, stencil_steps = {stencil, 2 * (size_t)WIDTH, true};

static const struct busy_size empty = {.blocks = 1}, small = {.blocks = 16, .microseconds = 10},
                              filling = {.blocks_per_unit = 16, .microseconds = 40};

struct branches {
  struct busy busy;
  const struct shape *shape;
  interop_queue *queue;
  interop_buffer *buffers[MAX_BUFFERS];
  interop_graph *by_buffers, *in_line;
  CUgraphExec by_hand;
  size_t replays;
};

/* Each buffer starts with its own index in every word. */
static void create_buffers(struct branches *on) {
  const size_t bytes = on->busy.bytes, count = on->shape->buffer_count;
  interop_buffer *whole = on->shape->is_regions ? create_zeroed(on->queue, count * bytes) : NULL;
  for (uint32_t i = 0; i < count; i++) {
    CHECK(whole != NULL ? interop_buffer_region(whole, i * bytes, bytes, &on->buffers[i])
                        : interop_buffer_create(on->queue, bytes, 1, 0, &on->buffers[i]));
    CHECK(interop_queue_fill(on->queue, on->buffers[i], &i, sizeof i));
  }
  interop_buffer_release(whole);
  CHECK(interop_queue_wait(on->queue));
}

/* The host runs every replay again, in the order of recording, on one word of each buffer. */
static void check_and_release_buffers(const struct branches *on) {
  uint32_t words[MAX_BUFFERS];
  for (uint32_t i = 0; i < MAX_BUFFERS; i++) words[i] = i;
  for (size_t i = 0; i < on->replays * COMMANDS; i++) {
    const struct command command = on->shape->command(i % COMMANDS);
    const size_t *in = command.inputs;
    words[command.output] = command.combines ? busy_combined(&on->busy, words[in[0]], words[in[1]], words[in[2]])
                                             : busy_advanced(&on->busy, words[command.output]);
  }
  for (size_t i = 0; i < on->shape->buffer_count; i++) {
    expect_words(on->queue, on->buffers[i], words[i]);
    interop_buffer_release(on->buffers[i]);
  }
}

static interop_graph *record(const struct branches *on, uint32_t flags) {
  interop_buffer *const *buffers = on->buffers;
  CHECK(interop_queue_begin_recording_with(on->queue, flags));
  for (size_t i = 0; i < COMMANDS; i++) {
    const struct command command = on->shape->command(i);
    const size_t *in = command.inputs;
    if (command.combines)
      busy_combine(&on->busy, buffers[command.output], buffers[in[0]], buffers[in[1]], buffers[in[2]]);
    else
      busy_advance(&on->busy, buffers[command.output]);
  }
  interop_graph *graph;
  CHECK(interop_queue_end_recording(on->queue, &graph));
  return graph;
}

/* For shapes that are chains: each node follows the last one on its buffer. */
static CUgraphExec build_by_hand(const struct branches *on) {
  CUgraph graph;
  CUgraphNode last[MAX_BUFFERS] = {NULL};
  CUDA_CALL(cuGraphCreate, &graph, 0);
  for (size_t i = 0; i < COMMANDS; i++) {
    const size_t chain = on->shape->command(i).output;
    CUdeviceptr words = cuda_address_of(on->buffers[chain], on->queue);
    uint32_t steps = on->busy.steps;
    void *parameters[] = {&words, &steps};
    const CUDA_KERNEL_NODE_PARAMS kernel = {
        on->busy.raw_advance, on->busy.config.gridDimX, 1, 1, BUSY_BLOCK_SIZE, 1, 1, .kernelParams = parameters};
    CUgraphNode before = last[chain];
    CUDA_CALL(cuGraphAddKernelNode, &last[chain], graph, &before, before != NULL, &kernel);
  }
  CUgraphExec executable;
  CUDA_CALL(cuGraphInstantiateWithFlags, &executable, graph, 0);
  CUDA_CALL(cuGraphDestroy, graph);
  return executable;
}

static size_t replay(struct branches *on, interop_graph *graph) {
  CHECK(interop_queue_replay(on->queue, graph));
  CHECK(interop_queue_wait(on->queue));
  on->replays++;
  return 1;
}

static size_t replay_by_buffers(void *state) { return replay(state, ((struct branches *)state)->by_buffers); }

static size_t replay_in_line(void *state) { return replay(state, ((struct branches *)state)->in_line); }

static size_t replay_by_hand(void *state) {
  struct branches *on = state;
  CUDA_CALL(cuGraphLaunch, on->by_hand, on->busy.cuda.stream);
  CUDA_CALL(cuStreamSynchronize, on->busy.cuda.stream);
  on->replays++;
  return 1;
}

static void compare_graphs(const struct shape *shape, struct busy_size size, round_function *baseline) {
  struct branches on = {.shape = shape};
  busy_open(&on.busy, size);
  on.queue = on.busy.cuda.work.queue;
  create_buffers(&on);
  on.by_buffers = record(&on, INTEROP_RECORD_BY_BUFFERS);
  if (baseline == replay_by_hand)
    on.by_hand = build_by_hand(&on);
  else
    on.in_line = record(&on, 0);

  compare_rounds(replay_by_buffers, baseline, &on);
  if (on.by_hand != NULL) CUDA_CALL(cuGraphExecDestroy, on.by_hand);
  interop_graph_release(on.in_line);
  interop_graph_release(on.by_buffers);
  check_and_release_buffers(&on);
  busy_close(&on.busy);
}

void row_branches_gain(void) { compare_graphs(&chains, small, replay_in_line); }
void row_branches(void) { compare_graphs(&chains, small, replay_by_hand); }
void row_branches_regions(void) { compare_graphs(&chains_on_regions, small, replay_by_hand); }

void row_branches_empty(void) { compare_graphs(&chains, empty, replay_in_line); }
void row_branches_full(void) { compare_graphs(&chains, filling, replay_in_line); }
void row_branches_single(void) { compare_graphs(&single_chain, empty, replay_in_line); }
void row_branches_apart(void) { compare_graphs(&apart, empty, replay_in_line); }
void row_branches_diamonds(void) { compare_graphs(&repeated_diamonds, empty, replay_in_line); }
void row_branches_diamonds_10(void) { compare_graphs(&repeated_diamonds, small, replay_in_line); }
void row_branches_stencil(void) { compare_graphs(&stencil_steps, empty, replay_in_line); }
