/* A kernel that starts early must still follow each kind of raw work before it. */
#include "overlap_kernels.h"

#include <string.h>
#include <unistd.h>

CUDA_SUITE(overlap_races);
CUDA_SUITE(provoking_overlap);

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
  Test(overlap_races, waits_for_##name) { race_with(precede, (struct race_options){__VA_ARGS__}); }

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
