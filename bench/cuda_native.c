/* A raw launch from a native command. */
#include "raw_cuda.h"
#include "rows.h"

#include <pthread.h>

/* As a user writes it: the stream and the three pointers are looked up every time. */
static int launch_natively(interop_queue *queue, void *closure) {
  struct cuda_workload *cuda = closure;
  cuda_workload_take_handles(queue, cuda);
  cuda_workload_launch(cuda, cuda->stream);
  return 0;
}

static size_t library_native_commands(void *state) {
  struct workload *work = state;
  const interop_callback callback = {.run = launch_natively, .closure = state};
  for (size_t i = 0; i < work->round_size; i++)
    CHECK(interop_queue_native_command(work->queue, &callback, WORKLOAD_BUFFERS, work->args));
  CHECK(interop_queue_wait(work->queue));
  return work->round_size;
}

/* What no native command can do without: the queue's lock, whether the stream is being captured, and the thread's
 * context before and after the callback. */
static size_t raw_launches_with_checks(void *state) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  struct cuda_workload *cuda = state;
  for (size_t i = 0; i < cuda->work.round_size; i++) {
    CUstreamCaptureStatus capture;
    CUcontext before, after;
    pthread_mutex_lock(&lock);
    CUDA_CALL(cuStreamIsCapturing, cuda->stream, &capture);
    CUDA_CALL(cuCtxGetCurrent, &before);
    cuda_workload_launch(cuda, cuda->stream);
    CUDA_CALL(cuCtxGetCurrent, &after);
    pthread_mutex_unlock(&lock);
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE || before != after)
      fail("wrong result: a capture, or another context");
  }
  CUDA_CALL(cuStreamSynchronize, cuda->stream);
  return cuda->work.round_size;
}

static void compare_with_raw_launches(round_function *round, void (*open)(struct cuda_workload *, interop_device *)) {
  struct cuda_workload cuda;
  open(&cuda, need_device("cuda"));
  compare_rounds(round, cuda_workload_round, &cuda);
  workload_close(&cuda.work);
}

void row_launch_native(void) { compare_with_raw_launches(library_native_commands, cuda_workload_open_unseen); }

void row_launch_native_kept(void) { compare_with_raw_launches(library_native_commands, cuda_workload_open); }

void row_native_floor(void) { compare_with_raw_launches(raw_launches_with_checks, cuda_workload_open); }
