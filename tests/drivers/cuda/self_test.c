/* Shows that the double catches what it claims to, so that a suite which passes on it means something. */
#include "cuda_double.h"

#include <criterion/criterion.h>
#include <cudaTypedefs.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { COUNT = 256, SIZE = COUNT * sizeof(unsigned) };

#define OK(call) cr_assert_eq(call, CUDA_SUCCESS)
#define VIOLATES(call)                                                                                                 \
  do {                                                                                                                 \
    driver->tolerate_violations();                                                                                     \
    const size_t before = driver->violations();                                                                        \
    cr_assert_neq(call, CUDA_SUCCESS);                                                                                 \
    cr_assert_eq(driver->violations(), before + 1);                                                                    \
  } while (0)

static const struct cuda_double *driver;
static CUcontext context;
static CUstream stream, other_stream;
static CUdeviceptr memory;

static void start(void) {
  driver = cuda_double_find();
  cr_assert_not_null(driver);
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  OK(cuCtxSetCurrent(context));
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  OK(cuStreamCreate(&other_stream, CU_STREAM_NON_BLOCKING));
  OK(cuMemAlloc(&memory, SIZE));
}

TestSuite(cuda_double, .init = start, .timeout = 120);

static unsigned first_word(CUstream through) {
  unsigned word = 0;
  OK(cuMemcpyDtoHAsync(&word, memory, sizeof word, through));
  return word;
}

Test(cuda_double, a_missing_dependency_gives_old_data) {
  CUevent event;
  OK(cuEventCreate(&event, 0));
  OK(cuMemsetD32Async(memory, 1, COUNT, other_stream));
  struct cuda_double_gate *gate = driver->hold_stream(stream);
  OK(cuMemsetD32Async(memory, 2, COUNT, stream));
  OK(cuEventRecord(event, stream));
  cr_assert_eq(first_word(other_stream), 1);
  OK(cuStreamWaitEvent(other_stream, event, 0));
  cr_assert_eq(cuStreamQuery(other_stream), CUDA_ERROR_NOT_READY);
  driver->open_gate(gate);
  cr_assert_eq(first_word(other_stream), 2);
}

Test(cuda_double, kernels_run_with_shared_memory_barriers_and_atomics) {
  static const char ptx[] = ".version 8.0\n// CUDA C: extern \"C\" __global__ void total(char unit, unsigned *sum) {"
                            "  extern __shared__ unsigned ids[]; __shared__ unsigned last;"
                            "  ids[threadIdx.x] = threadIdx.x * unit; __syncthreads();"
                            "  if (threadIdx.x == 0) last = ids[blockDim.x - 1];"
                            "  __syncthreads(); atomicAdd(sum, last); }\n";
  CUmodule module;
  CUfunction total;
  char unit = 2;
  OK(cuModuleLoadData(&module, ptx));
  OK(cuModuleGetFunction(&total, module, "total"));
  OK(cuMemsetD32Async(memory, 0, 1, stream));
  struct cuda_double_gate *gate = driver->hold_stream(stream);
  OK(cuLaunchKernel(total, 3, 2, 1, COUNT, 1, 1, SIZE, stream, (void *[]){&unit, &memory}, NULL));
  VIOLATES(cuModuleUnload(module));
  driver->open_gate(gate);
  cr_assert_eq(first_word(stream), 6 * COUNT * (COUNT - 1) * 2);
}

Test(cuda_double, a_violation_ends_the_process, .signal = SIGABRT) {
  cr_assert_not_null(freopen("/dev/null", "w", stderr));
  cuStreamDestroy(stream);
  cuStreamDestroy(stream);
}

Test(cuda_double, stale_handles_and_frees_in_flight_are_violations) {
  struct cuda_double_gate *gate = driver->hold_stream(stream);
  OK(cuMemsetD32Async(memory, 2, COUNT, stream));
  VIOLATES(cuMemFree(memory));
  VIOLATES(cuMemsetD32Async(memory, 2, COUNT + 1, stream));
  driver->open_gate(gate);
  OK(cuStreamSynchronize(stream));
  OK(cuMemFree(memory));
  VIOLATES(cuMemFree(memory));
  VIOLATES(cuMemsetD32Async(memory, 2, COUNT, stream));
  OK(cuStreamDestroy(stream));
  VIOLATES(cuStreamQuery(stream));
}

Test(cuda_double, a_stream_ordered_free_must_follow_uses_in_other_streams) {
  driver->tolerate_violations();
  OK(cuMemAllocAsync(&memory, SIZE, stream));
  struct cuda_double_gate *gate = driver->hold_stream(other_stream);
  OK(cuMemsetD32Async(memory, 2, COUNT, other_stream));
  OK(cuMemFreeAsync(memory, stream));
  OK(cuStreamSynchronize(stream));
  cr_assert_eq(driver->violations(), 1);
  driver->open_gate(gate);
}

Test(cuda_double, a_wrong_or_missing_context_is_a_violation) {
  CUcontext second;
  OK(cuCtxSetCurrent(NULL));
  VIOLATES(cuMemsetD32Async(memory, 2, COUNT, stream));
  OK(cuDevicePrimaryCtxRetain(&second, 1));
  OK(cuCtxSetCurrent(second));
  VIOLATES(cuMemsetD32Async(memory, 2, COUNT, stream));
  VIOLATES(cuMemsetD32(memory, 2, COUNT));
  OK(cuCtxEnablePeerAccess(context, 0));
  OK(cuMemsetD32(memory, 2, COUNT));
}

static void *query_other_stream(void *mode) {
  cuThreadExchangeStreamCaptureMode(mode);
  cuStreamQuery(other_stream);
  return NULL;
}

static CUresult capture_beside(CUstreamCaptureMode capture_mode, CUstreamCaptureMode thread_mode) {
  pthread_t thread;
  CUgraph graph;
  OK(cuStreamBeginCapture(stream, capture_mode));
  cr_assert_eq(pthread_create(&thread, NULL, query_other_stream, &thread_mode), 0);
  pthread_join(thread, NULL);
  return cuStreamEndCapture(stream, &graph);
}

Test(cuda_double, an_unsafe_call_on_another_thread_spoils_a_global_capture) {
  OK(capture_beside(CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_RELAXED));
  OK(capture_beside(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, CU_STREAM_CAPTURE_MODE_GLOBAL));
  cr_assert_eq(capture_beside(CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_GLOBAL),
               CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

Test(cuda_double, the_nth_call_fails_once) {
  driver->fail_call(NULL, 2, CUDA_ERROR_UNKNOWN);
  OK(cuStreamSynchronize(stream));
  cr_assert_eq(cuMemsetD32Async(memory, 2, COUNT, stream), CUDA_ERROR_UNKNOWN);
  OK(cuStreamSynchronize(stream));
  cr_assert_str_eq(driver->failed_call(), "cuMemsetD32Async");
  cr_assert_eq(driver->calls("cuStreamSynchronize"), 2);
}

static bool is_open(int descriptor) { return fcntl(descriptor, F_GETFD) >= 0; }

Test(cuda_double, imported_memory_is_shared_and_only_a_success_takes_the_descriptor) {
  enum { UNIT = 2 << 20 };
  const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                          .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                          .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUDA_EXTERNAL_MEMORY_HANDLE_DESC description = {CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, {STDERR_FILENO}, .size = 1};
  CUmemGenericAllocationHandle physical;
  CUexternalMemory external;
  CUdeviceptr whole;
  cr_assert_eq(cuImportExternalMemory(&external, &description), CUDA_ERROR_INVALID_HANDLE);
  OK(cuMemCreate(&physical, UNIT, &properties, 0));
  OK(cuMemExportToShareableHandle(&description.handle.fd, physical, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  OK(cuMemRelease(physical));
  description.size = UNIT + 1;
  cr_assert_eq(cuImportExternalMemory(&external, &description), CUDA_ERROR_INVALID_VALUE);
  description.size = UNIT;
  OK(cuImportExternalMemory(&external, &description));
  cr_assert(is_open(STDERR_FILENO) && !is_open(description.handle.fd));

  OK(cuExternalMemoryGetMappedBuffer(&whole, external, &(CUDA_EXTERNAL_MEMORY_BUFFER_DESC){.size = UNIT}));
  OK(cuExternalMemoryGetMappedBuffer(&memory, external,
                                     &(CUDA_EXTERNAL_MEMORY_BUFFER_DESC){.offset = SIZE, .size = 4}));
  struct cuda_double_gate *gate = driver->hold_stream(stream);
  OK(cuMemsetD32Async(whole + SIZE, 7, 1, stream));
  VIOLATES(cuDestroyExternalMemory(external));
  driver->open_gate(gate);
  cr_assert_eq(first_word(stream), 7);
  OK(cuMemFree(whole));
  OK(cuDestroyExternalMemory(external));
  VIOLATES(cuMemsetD32Async(memory, 7, 1, stream));
  OK(cuMemFree(memory));
}

static CUexternalSemaphore import_semaphore(int descriptor, CUexternalSemaphoreHandleType type) {
  CUexternalSemaphore semaphore;
  const int copy = dup(descriptor);
  OK(cuImportExternalSemaphore(&semaphore, &(CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC){type, .handle.fd = copy}));
  cr_assert(!is_open(copy));
  return semaphore;
}

static CUresult wait_for(CUexternalSemaphore semaphore, uint64_t value) {
  const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS wait = {.params.fence.value = value};
  return cuWaitExternalSemaphoresAsync(&semaphore, &wait, 1, stream);
}

static CUresult signal_with(CUexternalSemaphore semaphore, uint64_t value) {
  const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS signal = {.params.fence.value = value};
  return cuSignalExternalSemaphoresAsync(&semaphore, &signal, 1, stream);
}

Test(cuda_double, a_stream_waits_for_a_timeline_and_raises_it) {
  const int vulkan = driver->new_semaphore(true);
  CUexternalSemaphore semaphore = import_semaphore(vulkan, CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD);
  OK(wait_for(semaphore, 2));
  OK(signal_with(semaphore, 5));
  driver->signal_semaphore(vulkan, 1);
  VIOLATES(cuDestroyExternalSemaphore(semaphore));
  cr_assert_eq(driver->semaphore_value(vulkan), 1);
  driver->signal_semaphore(vulkan, 3);
  driver->await_semaphore(vulkan, 5);
  OK(signal_with(semaphore, 4));
  OK(cuStreamSynchronize(stream));
  cr_assert(driver->violations() == 2 && driver->semaphore_value(vulkan) == 5);
  OK(cuDestroyExternalSemaphore(semaphore));
}

Test(cuda_double, each_wait_for_a_binary_semaphore_needs_a_signal_that_was_submitted_before) {
  const int vulkan = driver->new_semaphore(false);
  CUexternalSemaphore semaphore = import_semaphore(vulkan, CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD);
  driver->submit_signal(vulkan);
  OK(wait_for(semaphore, 0));
  VIOLATES(wait_for(semaphore, 0));
  cr_assert_eq(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
  driver->finish_signal(vulkan, 0);
  OK(cuStreamSynchronize(stream));
  cr_assert_eq(driver->semaphore_value(vulkan), 0);
  OK(signal_with(semaphore, 0));
  driver->await_semaphore(vulkan, 0);
  cr_assert_eq(driver->violations(), 1);
}

static CUgraphNode add_fill(CUgraph graph, unsigned value, const CUgraphNode *dependencies, size_t count) {
  const CUDA_MEMSET_NODE_PARAMS fill = {.dst = memory, .value = value, .elementSize = 4, .width = 1, .height = 1};
  CUgraphNode node;
  OK(cuGraphAddMemsetNode(&node, graph, dependencies, count, &fill, context));
  return node;
}

/* Has a bit for each value that some launch left in the first word. */
static unsigned outcomes(CUgraph graph, int launches) {
  CUgraphExec executable;
  unsigned seen = 0;
  OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
  while (launches--) {
    OK(cuGraphLaunch(executable, stream));
    seen |= 1U << first_word(stream);
  }
  OK(cuGraphExecDestroy(executable));
  return seen;
}

Test(cuda_double, a_graph_runs_in_any_order_that_its_edges_allow_and_first_in_the_worst) {
  CUgraph graph, parent;
  CUgraphNode join, child;
  OK(cuGraphCreate(&graph, 0));
  const CUgraphNode branches[] = {add_fill(graph, 1, NULL, 0), add_fill(graph, 2, NULL, 0)};
  cr_assert_eq(outcomes(graph, 1), 1 << 1);
  cr_assert_eq(outcomes(graph, 50), 1 << 1 | 1 << 2);
  OK(cuGraphAddEmptyNode(&join, graph, branches, 2));
  add_fill(graph, 3, &join, 1);
  cr_assert_eq(outcomes(graph, 50), 1 << 3);

  OK(cuGraphCreate(&parent, 0));
  OK(cuGraphAddChildGraphNode(&child, parent, (CUgraphNode[]){add_fill(parent, 4, NULL, 0)}, 1, graph));
  cr_assert_eq(cuGraphAddEmptyNode(&join, parent, branches, 1), CUDA_ERROR_INVALID_VALUE);
  OK(cuGraphDestroy(graph));
  VIOLATES(cuGraphAddEmptyNode(&join, parent, branches, 1));
  cr_assert_eq(outcomes(parent, 50), 1 << 3);
  OK(cuGraphDestroy(parent));
  cr_assert_eq(driver->live(CUDA_DOUBLE_GRAPH) + driver->live(CUDA_DOUBLE_GRAPH_NODE), 0);
}

/* With CUDA 12.0's signature, as the library calls it. */
#define CALL_12(name, version, ...)                                                                                    \
  do {                                                                                                                 \
    PFN_##name##_v##version function;                                                                                  \
    OK(cuGetProcAddress(#name, (void **)&function, 12000, 0, NULL));                                                   \
    OK(function(__VA_ARGS__));                                                                                         \
  } while (0)

Test(cuda_double, a_capture_has_the_edges_of_its_forks_and_joins_and_takes_nodes_added_by_hand) {
  CUevent event;
  CUgraph graph;
  CUstreamCaptureStatus status;
  const CUgraphNode *dependencies;
  size_t count, edges;
  OK(cuEventCreate(&event, 0));
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuMemsetD32Async(memory, 1, 1, stream));
  OK(cuEventRecord(event, stream));
  OK(cuStreamWaitEvent(other_stream, event, 0));
  OK(cuMemsetD32Async(memory, 2, 1, stream));
  OK(cuMemsetD32Async(memory, 3, 1, other_stream));
  OK(cuEventRecord(event, other_stream));
  OK(cuStreamWaitEvent(stream, event, 0));
  CALL_12(cuStreamGetCaptureInfo, 11030, stream, &status, NULL, &graph, &dependencies, &count);
  cr_assert_eq(count, 2);
  CUgraphNode added = add_fill(graph, 4, dependencies, count);
  CALL_12(cuStreamUpdateCaptureDependencies, 11030, stream, &added, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  OK(cuMemsetD32Async(memory, 5, 1, stream));
  OK(cuStreamEndCapture(stream, &graph));
  CALL_12(cuGraphGetEdges, 10000, graph, NULL, NULL, &edges);
  cr_assert(edges == 5 && outcomes(graph, 50) == 1 << 5);

  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuEventRecord(event, stream));
  OK(cuStreamWaitEvent(other_stream, event, 0));
  OK(cuMemsetD32Async(memory, 3, 1, other_stream));
  cr_assert_eq(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
}

Test(cuda_double, a_launch_that_starts_early_is_counted_and_captured_with_a_programmatic_edge) {
  CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                             .value.programmaticStreamSerializationAllowed = 1};
  const CUlaunchConfig config = {1, 1, 1, 1, 1, 1, 0, stream, &early, 1};
  CUmodule module;
  CUfunction count;
  CUgraph graph;
  OK(cuModuleLoadData(&module, ".version 8.0\n// CUDA C: extern \"C\" __global__ void count(unsigned *n) { ++*n; }\n"));
  OK(cuModuleGetFunction(&count, module, "count"));
  OK(cuLaunchKernelEx(&config, count, (void *[]){&memory}, NULL));
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuMemsetD32Async(memory, 0, 1, stream));
  for (int i = 0; i < 2; i++) OK(cuLaunchKernelEx(&config, count, (void *[]){&memory}, NULL));
  OK(cuStreamEndCapture(stream, &graph));
  cr_assert(driver->early_launches() == 3 && outcomes(graph, 9) == 1 << 2);
#if CUDA_VERSION >= 12030
  CUgraphNode from[2], to[2];
  CUgraphEdgeData data[2];
  size_t edges = 2;
  cr_assert_eq(cuGraphGetEdges_v2(graph, from, to, NULL, &edges), CUDA_ERROR_LOSSY_QUERY);
  OK(cuGraphGetEdges_v2(graph, from, to, data, &edges));
  cr_assert(data[0].type == CU_GRAPH_DEPENDENCY_TYPE_DEFAULT && data[1].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC);
#endif
}

Test(cuda_double, no_two_streams_ever_have_the_same_id) {
  unsigned long long first, again, second;
  OK(cuStreamGetId(stream, &first));
  OK(cuStreamGetId(stream, &again));
  OK(cuStreamDestroy(stream));
  OK(cuStreamCreate(&stream, 0));
  OK(cuStreamGetId(stream, &second));
  cr_assert(first == again && first != second);
}

Test(cuda_double, a_variable_is_device_memory_until_its_module_is_unloaded) {
  CUmodule module;
  CUdeviceptr table;
  size_t size;
  OK(cuModuleLoadData(&module, ".version 8.0\n// CUDA C: __constant__ unsigned table[3];\n"));
  cr_assert_eq(cuModuleGetGlobal(&table, &size, module, "absent"), CUDA_ERROR_NOT_FOUND);
  OK(cuModuleGetGlobal(&table, &size, module, "table"));
  cr_assert_eq(size, 3 * sizeof(unsigned));
  VIOLATES(cuMemsetD32Async(table, 0, 4, stream));
  OK(cuModuleUnload(module));
  cr_assert_not(driver->is_live(CUDA_DOUBLE_MEMORY, (void *)table));
}

/* The grid meets at a barrier, except for the block that the argument names. */
static CUfunction load_meeting(void) {
  CUmodule module;
  CUfunction meet;
  OK(cuModuleLoadData(&module, ".version 8.0\n// CUDA C: extern \"C\" __global__ void meet(unsigned absent) {"
                               "if (blockIdx.x != absent) host_kernels::state.grid_barrier(); }\n"));
  OK(cuModuleGetFunction(&meet, module, "meet"));
  return meet;
}

Test(cuda_double, a_cooperative_grid_must_fit_and_all_of_it_must_meet) {
  CUfunction meet = load_meeting();
  void *nobody[] = {&(unsigned){99}}, *second[] = {&(unsigned){1}};
  cr_assert_eq(cuLaunchCooperativeKernel(meet, 17, 1, 1, 256, 1, 1, 0, stream, nobody),
               CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  OK(cuLaunchCooperativeKernel(meet, 16, 1, 1, 256, 1, 1, 0, stream, nobody));
  OK(cuStreamSynchronize(stream));
  OK(cuLaunchCooperativeKernel(meet, 3, 1, 1, 2, 1, 1, 0, stream, second));
  cr_assert_eq(cuStreamSynchronize(stream), CUDA_ERROR_LAUNCH_FAILED);
}

Test(cuda_double, a_grid_barrier_traps_in_an_ordinary_launch) {
  OK(cuLaunchKernel(load_meeting(), 1, 1, 1, 2, 1, 1, 0, stream, (void *[]){&(unsigned){99}}, NULL));
  cr_assert_eq(cuStreamSynchronize(stream), CUDA_ERROR_LAUNCH_FAILED);
}
