/* Launches, events, conversions and graphs on CUDA. */
#include "raw_cuda.h"
#include "rows.h"

#include <pthread.h>

enum { GRAPH_KERNELS = 100, CONVERSIONS = 20000, CONVERSION_SAMPLES = 201 };

struct launches {
  struct cuda_workload cuda;
  interop_queue *queues[2]; /* the first is the workload's */
  CUstream streams[2];
  CUevent events[2];
  interop_graph *graph;
  CUgraphExec raw_graph;
};

static void open_launches(struct launches *on, void (*open)(struct cuda_workload *, interop_device *)) {
  *on = (struct launches){0};
  open(&on->cuda, need_device("cuda"));
  on->queues[0] = on->cuda.work.queue;
  CHECK(interop_queue_create(NULL, on->cuda.work.device, 0, &on->queues[1]));
  for (size_t i = 0; i < 2; i++) {
    CHECK(interop_cuda_queue_get_native(on->queues[i], &on->streams[i]));
    CUDA_CALL(cuEventCreate, &on->events[i], CU_EVENT_DISABLE_TIMING);
  }
}

static void close_launches(struct launches *on) {
  for (size_t i = 0; i < 2; i++) CUDA_CALL(cuEventDestroy, on->events[i]);
  interop_queue_release(on->queues[1]);
  workload_close(&on->cuda.work);
}

static void compare_launches(round_function *library, round_function *baseline) {
  struct launches on;
  open_launches(&on, cuda_workload_open);
  compare_rounds(library, baseline, &on);
  close_launches(&on);
}

void row_noise(void) { compare_launches(cuda_workload_round, cuda_workload_round); }

void row_launch(void) { compare_launches(workload_round, cuda_workload_round); }

void row_launch_portable(void) {
  struct cuda_workload cuda;
  cuda_workload_open_portable(&cuda, need_device("cuda"));
  compare_rounds(workload_round, cuda_workload_round, &cuda);
  workload_close(&cuda.work);
}

/* Before CUDA 13 the library has to make its context current, and restore the thread's, at every launch. */
static size_t library_without_context(void *state) {
  struct cuda_workload *cuda = state;
  CUDA_CALL(cuCtxSetCurrent, NULL);
  const size_t launches = workload_round(state);
  CUDA_CALL(cuCtxSetCurrent, cuda->context);
  return launches;
}

void row_launch_no_context(void) { compare_launches(library_without_context, cuda_workload_round); }

/* What each command on a kept stream can't do without: locks, and asking whether the stream is being captured. */
static void check_raw_command(CUstream stream, size_t locks) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  CUstreamCaptureStatus capture;
  CUDA_CALL(cuStreamIsCapturing, stream, &capture);
  if (capture != CU_STREAM_CAPTURE_STATUS_NONE) fail("wrong result: a capture");
  for (size_t i = 0; i < locks; i++) {
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
  }
}

static size_t library_events(void *state) {
  struct workload *work = state;
  for (size_t i = 0; i < work->round_size; i++) {
    workload_launch(work, work->queue);
    interop_event *event;
    CHECK(interop_queue_record_event(work->queue, &event));
    interop_event_release(event);
  }
  CHECK(interop_queue_wait(work->queue));
  return work->round_size;
}

static inline size_t launch_and_record(struct launches *on, bool with_checks) {
  for (size_t i = 0; i < on->cuda.work.round_size; i++) {
    if (with_checks) check_raw_command(on->streams[0], 1);
    cuda_workload_launch(&on->cuda, on->streams[0]);
    if (with_checks) check_raw_command(on->streams[0], 1);
    CUDA_CALL(cuEventRecord, on->events[0], on->streams[0]);
  }
  CUDA_CALL(cuStreamSynchronize, on->streams[0]);
  return on->cuda.work.round_size;
}

static size_t raw_events(void *state) { return launch_and_record(state, false); }

static size_t checked_raw_events(void *state) { return launch_and_record(state, true); }

void row_event_floor(void) { compare_launches(checked_raw_events, raw_events); }

void row_launch_event(void) { compare_launches(library_events, raw_events); }

static size_t library_waits(void *state) {
  struct workload *work = state;
  for (size_t i = 0; i < work->round_size / 4; i++) {
    workload_launch(work, work->queue);
    CHECK(interop_queue_wait(work->queue));
  }
  return work->round_size / 4;
}

static size_t raw_waits(void *state) {
  struct cuda_workload *cuda = state;
  for (size_t i = 0; i < cuda->work.round_size / 4; i++) {
    cuda_workload_launch(cuda, cuda->stream);
    CUDA_CALL(cuStreamSynchronize, cuda->stream);
  }
  return cuda->work.round_size / 4;
}

void row_launch_wait(void) { compare_launches(library_waits, raw_waits); }

static size_t library_hops(void *state) {
  struct launches *on = state;
  const size_t hops = on->cuda.work.round_size / 2;
  for (size_t i = 0; i < hops; i++) workload_launch(&on->cuda.work, on->queues[i % 2]);
  CHECK(interop_queue_wait(on->queues[(hops - 1) % 2]));
  return hops;
}

static inline size_t hop_by_hand(struct launches *on, bool with_checks) {
  const size_t hops = on->cuda.work.round_size / 2;
  for (size_t i = 0; i < hops; i++) {
    if (with_checks) check_raw_command(on->streams[i % 2], 2 + WORKLOAD_BUFFERS); /* both queues, and each buffer */
    if (i > 0) CUDA_CALL(cuStreamWaitEvent, on->streams[i % 2], on->events[(i - 1) % 2], 0);
    cuda_workload_launch(&on->cuda, on->streams[i % 2]);
    CUDA_CALL(cuEventRecord, on->events[i % 2], on->streams[i % 2]);
  }
  CUDA_CALL(cuStreamSynchronize, on->streams[(hops - 1) % 2]);
  return hops;
}

static size_t raw_hops(void *state) { return hop_by_hand(state, false); }

static size_t checked_raw_hops(void *state) { return hop_by_hand(state, true); }

void row_hop_floor(void) { compare_launches(checked_raw_hops, raw_hops); }

void row_hop(void) { compare_launches(library_hops, raw_hops); }

static size_t get_streams(void *state) {
  const struct cuda_workload *cuda = state;
  CUstream stream = NULL;
  for (size_t i = 0; i < CONVERSIONS; i++) CHECK(interop_cuda_queue_get_native(cuda->work.queue, &stream));
  if (stream != cuda->stream) fail("wrong result: the queue's stream changed");
  return CONVERSIONS;
}

void row_get_native(void) {
  struct cuda_workload cuda;
  cuda_workload_open(&cuda, need_device("cuda"));
  time_rounds(get_streams, &cuda, CONVERSION_SAMPLES);
  workload_close(&cuda.work);
}

static size_t library_replay(void *state) {
  struct launches *on = state;
  CHECK(interop_queue_replay(on->queues[0], on->graph));
  CHECK(interop_queue_wait(on->queues[0]));
  on->cuda.work.launches += GRAPH_KERNELS;
  return 1;
}

static size_t raw_replay(void *state) {
  struct launches *on = state;
  CUDA_CALL(cuGraphLaunch, on->raw_graph, on->streams[0]);
  CUDA_CALL(cuStreamSynchronize, on->streams[0]);
  on->cuda.work.launches += GRAPH_KERNELS;
  return 1;
}

static size_t raw_plain_launches(void *state) {
  struct cuda_workload *cuda = state;
  for (size_t i = 0; i < GRAPH_KERNELS; i++) cuda_workload_launch(cuda, cuda->stream);
  CUDA_CALL(cuStreamSynchronize, cuda->stream);
  return 1;
}

static void compare_replays(round_function *baseline) {
  struct launches on;
  open_launches(&on, cuda_workload_open_portable);
  CHECK(interop_queue_begin_recording(on.queues[0]));
  for (size_t i = 0; i < GRAPH_KERNELS; i++) workload_launch(&on.cuda.work, on.queues[0]);
  CHECK(interop_queue_end_recording(on.queues[0], &on.graph));

  CUgraph captured;
  CUDA_CALL(cuStreamBeginCapture, on.streams[1], CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  for (size_t i = 0; i < GRAPH_KERNELS; i++) cuda_workload_launch(&on.cuda, on.streams[1]);
  CUDA_CALL(cuStreamEndCapture, on.streams[1], &captured);
  CUDA_CALL(cuGraphInstantiateWithFlags, &on.raw_graph, captured, 0);
  on.cuda.work.launches = 0; /* recording runs nothing */

  compare_rounds(library_replay, baseline, &on);
  CUDA_CALL(cuGraphExecDestroy, on.raw_graph);
  CUDA_CALL(cuGraphDestroy, captured);
  interop_graph_release(on.graph);
  close_launches(&on);
}

void row_replay(void) { compare_replays(raw_replay); }

void row_replay_gain(void) { compare_replays(raw_plain_launches); }
