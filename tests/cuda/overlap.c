/* Portable kernels that start while the kernel before them drains. */
#include "overlap_kernels.h"
#include "shape.h"

#include "backends/cuda/overlap.h"

#include <stdlib.h>
#include <string.h>

#define ENTRY(name, body)                                                                                              \
  "\n.visible .entry " name "(\n\t.param .u64 p\n)\n{\n\t.reg .b32 %r<4>;\n\n\tld.param.u64 %rd1, [p];\n" body         \
  "\tret;\n}\n"
#define WAIT "\t// begin inline asm\n\tgriddepcontrol.wait;\n\t// end inline asm\n"
#define LOAD "\tld.global.u32 %r1, [%rd1];\n"

Test(overlap_text, only_kernels_that_touch_nothing_before_their_wait_are_listed) {
  /* clang-format off */
  char ptx[] = ".version 8.0\n"
      ENTRY("first", "\tcvta.to.global.u64 %rd2, %rd1;\n" WAIT LOAD)
      ENTRY("never_waits", LOAD)
      ENTRY("loads_first", LOAD WAIT)
      ENTRY("may_skip", "\t@%p1 bra $L__BB0_2;\n" WAIT LOAD)
      ENTRY("loads_as_constant", WAIT "\tld.global.nc.u32 %r1, [%rd1];\n")
      ENTRY("calls", WAIT "\tcall.uni helper, ();\n")
      ENTRY("last", WAIT LOAD);
  /* clang-format on */
  overlap_list_kernels(ptx);
  cr_assert_str_eq(ptx, "first last ");
  cr_assert(overlap_is_listed(ptx, "first") && overlap_is_listed(ptx, "last"));
  cr_assert(!overlap_is_listed(ptx, "firs") && !overlap_is_listed(ptx, "first last") && !overlap_is_listed(ptx, ""));
}

/* A stream that the test owns, for the tests that open it. */
static struct {
  CUstream stream;
  interop_queue *queue;
  interop_program *program;
  interop_kernel *add;
  interop_buffer *x, *y;
} own;

static void close_own_stream(void) {
  interop_buffer_release(own.x);
  interop_buffer_release(own.y);
  interop_kernel_release(own.add);
  interop_program_release(own.program);
  interop_queue_release(own.queue);
}

TestSuite(overlap, .init = suite_start, .fini = close_own_stream);

enum { STEPS = 64, ITEMS = 1 << 16 };

/* Each step reads what a distant group of the step before wrote, and a few groups finish late. */
#define STEP(name, qualifier)                                                                                          \
  "INTEROP_KERNEL void " name "(INTEROP_GLOBAL uint32_t *" qualifier " to, INTEROP_GLOBAL const uint32_t *" qualifier  \
  " from) {\n"                                                                                                         \
  "  const size_t i = interop_global_id(0), count = interop_global_size(0);\n"                                         \
  "  uint32_t state = 1;\n"                                                                                            \
  "  for (int spin = i % 9973 == 0 ? 2000 : 0; spin > 0; spin--) state = state * 5 + (state >> 7) | 1;\n"              \
  "  to[i] = from[count - 1 - i] + (state & 1);\n"                                                                     \
  "}\n"
static const char steps[] = STEP("plain", "") STEP("restricted", "restrict");

/* Returns the edges that start a kernel early. A native command makes the graph a capture. */
static size_t replay_steps(const char *name, bool is_captured) {
  if (fake) cr_skip_test("needs a GPU: the double runs one kernel at a time");
  interop_queue *queue = test_queue();
  interop_kernel *step = kernel_from(INTEROP_FORMAT_PORTABLE, steps, strlen(steps), name);
  interop_buffer *sides[] = {test_buffer(queue, ITEMS, 0), test_buffer(queue, ITEMS, 0)};
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  test_fill(queue, sides[1], 0);
  for (int i = 0; i < STEPS; i++) {
    const interop_arg args[] = {interop_arg_buffer(sides[!(i % 2)], INTEROP_WRITE),
                                interop_arg_buffer(sides[i % 2], INTEROP_READ)};
    ASSERT_OK(interop_queue_launch(queue, step, &(interop_range){.dimensions = 1, .global = {ITEMS}}, 2, args));
  }
  if (is_captured) run_native(queue, do_nothing, sides[0]);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  for (uint32_t replay = 1; replay <= 50; replay++) {
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_FILLED(queue, sides[0], replay * STEPS);
  }
  const size_t early_edges = interop_graph_is_native(graph) ? shape_of_recording(graph).early_edges : 0;
  interop_graph_release(graph);
  for (int i = 0; i < 2; i++) interop_buffer_release(sides[i]);
  interop_kernel_release(step);
  interop_queue_release(queue);
  return early_edges;
}

Test(overlap, joins_each_launch_to_the_one_before_and_changes_no_result) {
  require_overlap();
  CHECK_EQUAL(replay_steps("plain", false), STEPS - 1);
  CHECK_EQUAL(replay_steps("plain", true), STEPS - 1);
}

Test(overlap, leaves_out_kernels_whose_loads_could_move_ahead_of_the_wait) {
  CHECK_EQUAL(replay_steps("restricted", true), 0);
}

Test(overlap, can_be_disabled) {
  setenv("INTEROP_DISABLE", "overlap", 1);
  CHECK_EQUAL(replay_steps("plain", true), 0);
}

Test(overlap, changes_no_result_of_a_list_either) {
  setenv("INTEROP_DISABLE", "graphs", 1);
  replay_steps("plain", false);
}

static const char adding[] =
    "INTEROP_KERNEL void add(INTEROP_GLOBAL unsigned *x, unsigned value) { x[" ITEM "] += value; }\n"
    "INTEROP_KERNEL void add_first(INTEROP_GLOBAL unsigned *restrict x, INTEROP_GLOBAL const unsigned *restrict y) {\n"
    "  x[" ITEM "] += y[0];\n"
    "}\n";

static void open_own_stream(void) {
  enter_primary();
  own.stream = new_stream();
  own.queue = borrow_stream(own.stream);
  own.program = real_program(INTEROP_FORMAT_PORTABLE, adding);
  own.add = kernel_of(own.program, "add");
  own.x = test_buffer(own.queue, COUNT, 0);
  own.y = test_buffer(own.queue, COUNT, 1);
}

static void add_times(size_t count) {
  while (count-- > 0) ASSERT_OK(test_launch(own.queue, own.add, own.x, 1));
}

static interop_graph *record_additions(size_t count) {
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(own.queue));
  add_times(count);
  ASSERT_OK(interop_queue_end_recording(own.queue, &graph));
  return graph;
}

Test(overlap, leaves_only_ordinary_edges_in_a_users_capture_of_launches_and_replays) {
  require_overlap();
  open_own_stream();
  interop_graph *recorded = record_additions(3);
  CHECK_EQUAL(shape_of_recording(recorded).early_edges, 2);
  CUgraph captured = NULL;
  CUgraphExec executable = NULL;
  CU(cuStreamBeginCapture(own.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  add_times(2);
  ASSERT_OK(interop_queue_replay(own.queue, recorded));
  add_times(2);
  CU(cuStreamEndCapture(own.stream, &captured));
  /* Every launch is a node of the capture itself, so no child graph hides an edge. */
  const struct shape shape = shape_of(captured);
  CHECK_EQUAL(shape.work, 7);
  CHECK_EQUAL(shape.edges, 6);
  CHECK_EQUAL(shape.early_edges, 0);
  if (fake) CHECK_EQUAL(fake->early_launches(), 0);
  CU(cuGraphInstantiateWithFlags(&executable, captured, 0));
  CU(cuGraphLaunch(executable, own.stream));
  ASSERT_FILLED(own.queue, own.x, 7);
  add_times(1);
  if (fake) CHECK_EQUAL(fake->early_launches(), 1);
  ASSERT_FILLED(own.queue, own.x, 8);
  CU(cuGraphExecDestroy(executable));
  CU(cuGraphDestroy(captured));
  interop_graph_release(recorded);
}

Test(overlap, in_a_recording_by_buffers_is_for_launches_that_follow_only_launches) {
  require_overlap();
  open_own_stream();
  interop_buffer *left = test_region(own.x, 0, SIZE / 2), *right = test_region(own.x, SIZE / 2, SIZE / 2);
  for (int is_captured = 0; is_captured <= 1; is_captured++) {
    interop_graph *graph = NULL;
    ASSERT_OK(interop_queue_begin_recording_with(own.queue, INTEROP_RECORD_BY_BUFFERS));
    if (is_captured) run_native(own.queue, do_nothing, own.y);
    test_fill(own.queue, left, 1);
    ASSERT_OK(test_launch(own.queue, own.add, right, 0));
    test_fill(own.queue, right, 0);
    ASSERT_OK(test_launch(own.queue, own.add, right, 1));
    add_times(1);                                         /* after a fill and a launch */
    ASSERT_OK(test_launch(own.queue, own.add, left, 1));  /* one early edge */
    ASSERT_OK(test_launch(own.queue, own.add, right, 1)); /* one */
    add_times(1);                                         /* two */
    ASSERT_OK(interop_queue_end_recording(own.queue, &graph));
    CHECK_EQUAL(shape_of_recording(graph).early_edges, 4);
    ASSERT_OK(interop_queue_replay(own.queue, graph));
    ASSERT_FILLED(own.queue, own.x, 4);
    interop_graph_release(graph);
  }
  interop_buffer_release(left);
  interop_buffer_release(right);
}

Test(overlap, is_asked_for_by_plain_launches_and_those_of_a_list_but_not_from_a_backlog) {
  require_double();
  setenv("INTEROP_DISABLE", "graphs", 1);
  open_own_stream();
  add_times(1);
  CHECK_EQUAL(fake->early_launches(), 1);
  struct gate *gate = gate_close(own.queue, NULL);
  add_times(2);
  gate_open(gate);
  ASSERT_FILLED(own.queue, own.x, 3);
  CHECK_EQUAL(fake->early_launches(), 1); /* the queue's thread doesn't ask whether the stream is being captured */
  interop_graph *list = record_additions(4);
  ASSERT_OK(interop_queue_replay(own.queue, list));
  ASSERT_FILLED(own.queue, own.x, 7);
  CHECK_EQUAL(fake->early_launches(), 1 + 4);
  interop_graph_release(list);
}

Test(overlap, is_not_asked_for_by_kernels_that_are_not_known_to_wait) {
  require_double();
  open_own_stream();
  interop_kernel *add_first = kernel_of(own.program, "add_first");
  const interop_arg args[] = {interop_arg_buffer(own.x, INTEROP_READ_WRITE), interop_arg_buffer(own.y, INTEROP_READ)};
  ASSERT_OK(interop_queue_launch(own.queue, add_first, &(interop_range){.dimensions = 1, .global = {COUNT}}, 2, args));
  interop_kernel_release(add_first);

  static char cubin[1 << 16];
  size_t size = 0;
  CUfunction function = NULL;
  ASSERT_OK(interop_program_get_binary(own.program, test_device(), sizeof cubin, cubin, &size));
  CHECK(size <= sizeof cubin);
  interop_kernel *others[3] = {kernel_from(INTEROP_FORMAT_NATIVE, cubin, size, "add"),
                               real_kernel(INTEROP_FORMAT_CUDA_C,
                                           "extern \"C\" __global__ void add(unsigned *x, unsigned value) {\n"
                                           "  x[blockIdx.x * blockDim.x + threadIdx.x] += value;\n}\n",
                                           "add")};
  ASSERT_OK(interop_cuda_kernel_get_native(own.add, test_device(), &function));
  ASSERT_OK(interop_cuda_kernel_make_from_native(NULL, test_device(), function, INTEROP_BORROW, &others[2]));
  for (size_t i = 0; i < COUNT_OF(others); i++) ASSERT_OK(test_launch(own.queue, others[i], own.x, 1));
  ASSERT_FILLED(own.queue, own.x, 4);
  CHECK_EQUAL(fake->early_launches(), 0);
  for (size_t i = 0; i < COUNT_OF(others); i++) interop_kernel_release(others[i]);
}

static void check_launch_is_ordinary(void) {
  open_own_stream();
  add_times(2);
  ASSERT_FILLED(own.queue, own.x, 2);
  CHECK_EQUAL(fake->early_launches(), 0);
}

Test(overlap, is_not_asked_for_when_disabled) {
  require_double();
  setenv("INTEROP_DISABLE", "overlap", 1);
  check_launch_is_ordinary();
}

Test(overlap, is_not_asked_for_before_sm_90) {
  require_double();
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8);
  check_launch_is_ordinary();
}
