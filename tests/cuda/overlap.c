/* Kernels of a replay that start while the one before them drains. */
#include "suite.h"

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

CUDA_SUITE(overlap);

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

static size_t early_edges;

static int count_early_edges(interop_queue *queue, void *closure) {
  (void)closure;
#if CUDA_VERSION >= 13000
  CUresult (*get_edges)(CUgraph, CUgraphNode *, CUgraphNode *, CUgraphEdgeData *, size_t *);
  __typeof__(cuStreamGetCaptureInfo) *get_capture;
  raw_find_symbol("libcuda.so.1", "cuGraphGetEdges_v2", &get_edges);
  raw_find_symbol("libcuda.so.1", "cuStreamGetCaptureInfo_v3", &get_capture);
  CUstreamCaptureStatus status;
  CUgraph graph;
  CUgraphNode from[2 * STEPS], to[2 * STEPS];
  CUgraphEdgeData edges[2 * STEPS];
  size_t count = COUNT_OF(edges);
  CU(get_capture(stream_of(queue), &status, NULL, &graph, NULL, NULL, NULL));
  CU(get_edges(graph, from, to, edges, &count));
  for (size_t i = 0; i < count; i++) early_edges += edges[i].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
#else
  (void)queue;
#endif
  return 0;
}

static void replay_steps(const char *name, bool counts_edges) {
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
  if (counts_edges) run_native(queue, count_early_edges, sides[0]);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  for (uint32_t replay = 1; replay <= 50; replay++) {
    ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_FILLED(queue, sides[0], replay * STEPS);
  }
  interop_graph_release(graph);
  for (int i = 0; i < 2; i++) interop_buffer_release(sides[i]);
  interop_kernel_release(step);
  interop_queue_release(queue);
}

Test(overlap, joins_each_launch_to_the_one_before_and_changes_no_result) {
  int major = 0, version = 0;
  enter_primary();
  CUdevice device;
  CU(cuCtxGetDevice(&device));
  CU(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  CU(cuDriverGetVersion(&version));
  if (major < 9 || version < 13000 || CUDA_VERSION < 13000) cr_skip_test("needs sm_90 and CUDA 13");
  replay_steps("plain", true);
  CHECK_EQUAL(early_edges, STEPS - 1);
}

Test(overlap, leaves_out_kernels_whose_loads_could_move_ahead_of_the_wait) {
  replay_steps("restricted", true);
  CHECK_EQUAL(early_edges, 0);
}

Test(overlap, can_be_disabled) {
  setenv("INTEROP_DISABLE", "overlap", 1);
  replay_steps("plain", true);
  CHECK_EQUAL(early_edges, 0);
}

Test(overlap, changes_no_result_of_a_list_either) {
  setenv("INTEROP_DISABLE", "graphs", 1);
  replay_steps("plain", false);
}
