#include "probe.h"

static _Thread_local bool has_run_here;

static int note_run(interop_queue *queue, void *closure) {
  (void)queue, (void)closure;
  has_run_here = true;
  return 0;
}

bool runs_at_once(interop_queue *queue, interop_buffer *buffer, uint32_t access) {
  const interop_arg use = interop_arg_buffer(buffer, access);
  has_run_here = false;
  ASSERT_OK(interop_queue_native_command(queue, &(interop_callback){.run = note_run}, buffer != NULL, &use));
  return has_run_here;
}
