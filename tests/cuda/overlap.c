/* Portable kernels that start while the kernel before them drains. */
#include "kernel_abi.h"
#include "shape.h"

#include "backends/cuda/overlap.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
CUDA_SUITE(provoking_overlap);

static void require_overlap(void) {
  int major = 0, version = 0;
  enter_primary();
  CUdevice device;
  CU(cuCtxGetDevice(&device));
  CU(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  CU(cuDriverGetVersion(&version));
  if (major < 9 || version < 12030) cr_skip_test("needs sm_90 and CUDA 12.3");
}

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

#define DOUBLE_NVRTC(name, ...)                                                                                        \
  do {                                                                                                                 \
    __typeof__(name) *function = NULL; /* NOLINT(bugprone-macro-parentheses) */                                        \
    raw_find_symbol(NVRTC_DOUBLE, #name, (void *)&function);                                                           \
    CHECK_EQUAL(function(__VA_ARGS__), NVRTC_SUCCESS);                                                                 \
  } while (0)

/* Only the real NVRTC's PTX tells the library which kernels wait, and the double runs only what its own NVRTC has built
 * for the host. So the double's NVRTC builds the source too, and the real cubin carries the name of the result. */
static char *add_name_of_host_code(const char *source) {
  static const char dialect[] =
      "#define INTEROP_KERNEL extern \"C\" __global__\n#define INTEROP_GLOBAL\n#define restrict\n"
      "#define interop_group_id(d) blockIdx.x\n#define interop_group_size(d) blockDim.x\n"
      "#define interop_local_id(d) threadIdx.x\n";
  char *text = NULL, ptx[1 << 14];
  nvrtcProgram program = NULL;
  CHECK(asprintf(&text, "%s%s", dialect, source) > 0);
  DOUBLE_NVRTC(nvrtcCreateProgram, &program, text, "source", 0, NULL, NULL);
  DOUBLE_NVRTC(nvrtcCompileProgram, program, 0, NULL);
  DOUBLE_NVRTC(nvrtcGetPTX, program, ptx);
  DOUBLE_NVRTC(nvrtcDestroyProgram, &program);
  free(text);
  const char *name = strstr(ptx, IMAGE_OPENING);
  CHECK(name &&
        asprintf(&text, "%s__device__ char host_code[] = \"%.*s\";\n", source, (int)strcspn(name, "\n"), name) > 0);
  return text;
}

static interop_program *real_program(interop_format format, const char *source) {
  use_real_nvrtc();
  interop_program *program = NULL;
  char *text = fake ? add_name_of_host_code(source) : strdup(source);
  ASSERT_OK(interop_program_create(test_context(), format, text, strlen(text), NULL, &program));
  free(text);
  return program;
}

static interop_kernel *kernel_of(interop_program *program, const char *name) {
  interop_kernel *kernel = NULL;
  ASSERT_OK(interop_kernel_create(program, name, &kernel));
  return kernel;
}

static interop_kernel *real_kernel(interop_format format, const char *source, const char *name) {
  interop_program *program = real_program(format, source);
  interop_kernel *kernel = kernel_of(program, name);
  interop_program_release(program);
  return kernel;
}

/* A kernel that sees its group gets no guarded form, which that host code would lack. */
#define ITEM "interop_group_id(0) * interop_group_size(0) + interop_local_id(0)"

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

/* Raw work slowly copies `from` to `to`. The portable launch right behind it reads `to` and overwrites `from`. */
static const char following[] =
    "INTEROP_KERNEL void follow(INTEROP_GLOBAL unsigned *seen, INTEROP_GLOBAL unsigned *to,\n"
    "                           INTEROP_GLOBAL unsigned *from) {\n"
    "  seen[" ITEM "] = to[" ITEM "];\n"
    "  from[" ITEM "] = 0xbad;\n"
    "}\n";

static const char preceding[] =
    "__device__ void copy_after(unsigned *to, unsigned *from, long long cycles) {\n"
    "  for (const long long start = clock64(); threadIdx.x == 0 && clock64() - start < cycles;) continue;\n"
    "  __syncthreads();\n"
    "  if (to) to[threadIdx.x] = from[threadIdx.x];\n"
    "}\n"
    "extern \"C\" __global__ void copy(unsigned *to, unsigned *from, long long cycles) { copy_after(to, from, cycles); "
    "}\n"
    "extern \"C\" __global__ void trigger_and_copy(unsigned *to, unsigned *from, long long cycles) {\n"
    "  asm(\"griddepcontrol.launch_dependents;\" ::: \"memory\");\n"
    "  copy_after(to, from, cycles);\n"
    "}\n";

enum { ROUNDS = 20, HEAD_START_CYCLES = 200000, SLOW_CYCLES = 1000000, TRANSFER_WORDS = 1 << 23 };

/* Kernels work on the last COUNT words of the two arrays, which a transfer is likely to reach last. */
static struct {
  CUstream stream, other;
  CUevent event;
  CUfunction copy, trigger_and_copy;
  size_t words;
  CUdeviceptr to, from; /* of those last words */
  uint32_t value;       /* of `from` */
} race;

static void launch_raw(CUstream stream, CUfunction kernel, CUdeviceptr to, CUdeviceptr from, long long cycles,
                       bool starts_early) {
  CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                             .value.programmaticStreamSerializationAllowed = 1};
  const CUlaunchConfig config = {1, 1, 1, COUNT, 1, 1, 0, stream, &early, starts_early};
  CU(cuLaunchKernelEx(&config, kernel, (void *[]){&to, &from, &cycles}, NULL));
}

static void trigger_and_copy_on(CUstream stream) {
  launch_raw(stream, race.trigger_and_copy, race.to, race.from, SLOW_CYCLES, false);
}

struct race_options {
  uint32_t to_flags, from_flags;
  bool is_on_legacy_stream, other_is_legacy_stream;
  bool follows_without_waiting; /* a raw kernel takes the place of the portable one */
};

static CUfunction function_of(interop_kernel *kernel) {
  CUfunction function = NULL;
  ASSERT_OK(interop_cuda_kernel_get_native(kernel, test_device(), &function));
  return function;
}

static size_t count_stream_order_calls(void) {
  return fake->calls("cuEventRecord") + fake->calls("cuStreamWaitEvent") + host_waits();
}

static void launch_follower(interop_queue *queue, interop_kernel *follow, interop_buffer *const *buffers) {
  const size_t early_launches = fake ? fake->early_launches() : 0, order_calls = fake ? count_stream_order_calls() : 0;
  interop_arg args[3];
  for (size_t i = 0; i < COUNT_OF(args); i++) args[i] = interop_arg_buffer(buffers[i], INTEROP_READ_WRITE);
  ASSERT_OK(interop_queue_launch(queue, follow, &(interop_range){.dimensions = 1, .global = {COUNT}}, 3, args));
  /* Or the test would show nothing on a GPU. */
  if (fake) CHECK(fake->early_launches() == early_launches + 1 && count_stream_order_calls() == order_calls);
}

static uint32_t last_word_of(interop_queue *queue, interop_buffer *buffer) {
  uint32_t word = 0;
  ASSERT_OK(interop_queue_read(queue, buffer, SIZE - sizeof word, sizeof word, &word));
  ASSERT_OK(interop_queue_wait(queue));
  return word;
}

static void open_race_streams(struct race_options options) {
  const bool meets_legacy_stream = options.is_on_legacy_stream || options.other_is_legacy_stream;
  const unsigned flags = meets_legacy_stream ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
  if (!options.is_on_legacy_stream) CU(cuStreamCreate(&race.stream, flags));
  if (!options.other_is_legacy_stream) CU(cuStreamCreate(&race.other, flags));
  CU(cuEventCreate(&race.event, CU_EVENT_DISABLE_TIMING));
}

/* Returns the rounds in which the raw follower ran too soon. It fails the test if the portable one does. */
static size_t race_with(void (*precede)(void), struct race_options options) {
  require_overlap();
  open_race_streams(options);
  interop_queue *queue = borrow_stream(race.stream);
  interop_kernel *follow = real_kernel(INTEROP_FORMAT_PORTABLE, following, "follow");
  interop_kernel *copy = real_kernel(INTEROP_FORMAT_CUDA_C, preceding, "copy");
  interop_kernel *trigger_and_copy = real_kernel(INTEROP_FORMAT_CUDA_C, preceding, "trigger_and_copy");
  race.copy = function_of(copy), race.trigger_and_copy = function_of(trigger_and_copy);
  race.words = fake ? 2 * COUNT : TRANSFER_WORDS;
  interop_buffer *all_to = buffer_of_kind(queue, race.words, options.to_flags, 0);
  interop_buffer *all_from = buffer_of_kind(queue, race.words, options.from_flags, 0);
  const size_t last = race.words * sizeof(uint32_t) - SIZE;
  interop_buffer *seen = test_buffer(queue, COUNT, 0), *to = test_view(all_to, last, SIZE);
  interop_buffer *from = test_view(all_from, last, SIZE);
  size_t too_soon = 0;
  for (race.value = 1; race.value <= (fake ? 2 : ROUNDS); race.value++) {
    test_fill(queue, from, race.value);
    ASSERT_OK(interop_queue_wait(queue));
    race.to = address_of(to, queue, INTEROP_READ_WRITE), race.from = address_of(from, queue, INTEROP_READ_WRITE);
    const CUdeviceptr seen_address = address_of(seen, queue, INTEROP_READ_WRITE);
    /* The device is busy until the host has enqueued the rest. */
    launch_raw(race.stream, race.copy, 0, 0, HEAD_START_CYCLES, false);
    precede();
    if (options.follows_without_waiting) {
      launch_raw(race.stream, race.copy, seen_address, race.to, 0, true);
      too_soon += last_word_of(queue, seen) != race.value;
      continue;
    }
    launch_follower(queue, follow, (interop_buffer *[]){seen, to, from});
    cr_assert_eq(last_word_of(queue, to), race.value, "round %u: it wrote what the raw work had yet to read",
                 race.value);
    cr_assert_eq(last_word_of(queue, seen), race.value, "round %u: it read before the raw work wrote", race.value);
    ASSERT_FILLED(queue, to, race.value);
    ASSERT_FILLED(queue, seen, race.value);
  }
  interop_buffer *const buffers[] = {seen, to, from, all_to, all_from};
  interop_kernel *const kernels[] = {follow, copy, trigger_and_copy};
  for (size_t i = 0; i < COUNT_OF(buffers); i++) interop_buffer_release(buffers[i]);
  for (size_t i = 0; i < COUNT_OF(kernels); i++) interop_kernel_release(kernels[i]);
  interop_queue_release(queue);
  return too_soon;
}

#define RACE(name, precede, ...)                                                                                       \
  Test(overlap, waits_for_##name) { race_with(precede, (struct race_options){__VA_ARGS__}); }

static void copy_slowly(void) { launch_raw(race.stream, race.copy, race.to, race.from, SLOW_CYCLES, false); }
RACE(a_slow_raw_kernel, copy_slowly, 0)

static void trigger_and_copy(void) { trigger_and_copy_on(race.stream); }
RACE(a_raw_kernel_that_triggers_its_dependents_before_it_works, trigger_and_copy, 0)

/* Shows that the set-up lets a kernel run too soon. */
Test(provoking_overlap, lets_a_raw_kernel_that_never_waits_read_stale_words) {
  if (fake) cr_skip_test("needs a GPU: the double runs one kernel at a time");
  CHECK(race_with(trigger_and_copy, (struct race_options){.follows_without_waiting = true}) > 0);
}

static void trigger_and_copy_behind_a_kernel_that_never_waits(void) {
  trigger_and_copy();
  launch_raw(race.stream, race.copy, 0, 0, 0, true);
}
RACE(a_triggering_kernel_behind_one_that_never_waits, trigger_and_copy_behind_a_kernel_that_never_waits, 0)

static void trigger_and_copy_behind_a_kernel_that_only_triggers(void) {
  trigger_and_copy();
  launch_raw(race.stream, race.trigger_and_copy, 0, 0, 0, true);
}
RACE(a_triggering_kernel_behind_one_that_only_triggers, trigger_and_copy_behind_a_kernel_that_only_triggers, 0)

static CUdeviceptr start_of(CUdeviceptr last_words) { return last_words + SIZE - race.words * sizeof(uint32_t); }

static void copy_all_words(void) {
  CU(cuMemcpyAsync(start_of(race.to), start_of(race.from), race.words * sizeof(uint32_t), race.stream));
}
RACE(a_raw_copy, copy_all_words, 0)
RACE(a_raw_upload, copy_all_words, .from_flags = INTEROP_BUFFER_PINNED_HOST)
RACE(a_raw_download, copy_all_words, .to_flags = INTEROP_BUFFER_PINNED_HOST)

static void set_all_words(void) { CU(cuMemsetD32Async(start_of(race.to), race.value, race.words, race.stream)); }
RACE(a_raw_memset, set_all_words, 0)

static void launch_graph(void) {
  static CUgraphExec executable;
  if (!executable) {
    CUgraph graph = NULL;
    CU(cuStreamBeginCapture(race.other, CU_STREAM_CAPTURE_MODE_RELAXED));
    trigger_and_copy_on(race.other);
    CU(cuStreamEndCapture(race.other, &graph));
    CU(cuGraphInstantiateWithFlags(&executable, graph, 0));
    CU(cuGraphDestroy(graph));
  }
  CU(cuGraphLaunch(executable, race.stream));
}
RACE(a_raw_graph, launch_graph, 0)

static void copy_late_on_host(void *unused) {
  (void)unused;
  usleep(1000);
  memcpy((void *)race.to, (const void *)race.from, SIZE);
}

static void call_host(void) { CU(cuLaunchHostFunc(race.stream, copy_late_on_host, NULL)); }
RACE(a_host_function, call_host, INTEROP_BUFFER_PINNED_HOST, .from_flags = INTEROP_BUFFER_PINNED_HOST)

static void copy_on_other_stream(void) { trigger_and_copy_on(race.other); }
RACE(a_blocking_stream_from_the_legacy_stream, copy_on_other_stream, .is_on_legacy_stream = true)
RACE(the_legacy_stream_from_a_blocking_stream, copy_on_other_stream, .other_is_legacy_stream = true)

static void wait_for_other_stream(void) {
  copy_on_other_stream();
  CU(cuEventRecord(race.event, race.other));
  CU(cuStreamWaitEvent(race.stream, race.event, 0));
}
RACE(an_event_behind_a_kernel_of_another_stream, wait_for_other_stream, 0)
