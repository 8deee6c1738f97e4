/* A raw launch from a native command. */
#include "raw_cuda.h"
#include "rows.h"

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

static void compare_native_commands(void (*open)(struct cuda_workload *, interop_device *)) {
  struct cuda_workload cuda;
  open(&cuda, need_device("cuda"));
  compare_rounds(library_native_commands, cuda_workload_round, &cuda);
  workload_close(&cuda.work);
}

void row_launch_native(void) { compare_native_commands(cuda_workload_open_unseen); }

void row_launch_native_kept(void) { compare_native_commands(cuda_workload_open); }
