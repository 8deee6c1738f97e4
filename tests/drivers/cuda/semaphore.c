/* Semaphores that are imported by descriptor. */
#include "descriptor.h"
#include "driver.h"

#include <fcntl.h>
#include <unistd.h>

struct semaphore {
  struct object object;
  struct payload *payload;
};

struct operation {
  struct payload *payload;
  uint64_t value;
  const char *(*perform)(struct payload *payload, uint64_t value);
};

static void semaphore_free(struct object *object) { payload_close(((struct semaphore *)object)->payload); }

CUresult cuImportExternalSemaphore(CUexternalSemaphore *handle,
                                   const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC *description) {
  ENTER(NEEDS_CONTEXT | UNSAFE);
  REQUIRE(handle && description && description->flags == 0 && IS_ZERO(description->reserved));
  const bool is_timeline = description->type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD;
  if (!is_timeline && description->type != CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD) return CUDA_ERROR_NOT_SUPPORTED;
  TRY(context_current()->fault);
  if (fcntl(description->handle.fd, F_GETFD) < 0) return CUDA_ERROR_OPERATING_SYSTEM;
  struct payload *payload = payload_open(description->handle.fd);
  if (!payload) return CUDA_ERROR_INVALID_HANDLE;
  if (payload_is_timeline(payload) != is_timeline) {
    payload_close(payload);
    return CUDA_ERROR_INVALID_HANDLE;
  }
  close(description->handle.fd);

  struct semaphore *semaphore = object_new(sizeof *semaphore, context_current());
  semaphore->object.on_free = semaphore_free;
  semaphore->payload = payload;
  *handle = object_publish(&semaphore->object, CUDA_DOUBLE_SEMAPHORE);
  return CUDA_SUCCESS;
}

CUresult cuDestroyExternalSemaphore(CUexternalSemaphore handle) {
  ENTER(NEVER_FAILS | UNSAFE);
  struct object *semaphore;
  FIND(semaphore, SEMAPHORE, handle);
  return object_destroy_idle(semaphore);
}

static CUresult run_operation(void *data) {
  const struct operation *operation = data;
  const char *broken_rule = operation->perform(operation->payload, operation->value);
  LOCK_SCOPE();
  if (broken_rule) violation(CUDA_ERROR_ILLEGAL_STATE, "%s", broken_rule);
  return CUDA_SUCCESS;
}

static CUresult submit(CUexternalSemaphore handle, bool signals, uint64_t value, CUstream stream_handle) {
  struct semaphore *semaphore;
  struct stream *stream;
  FIND(semaphore, SEMAPHORE, handle);
  TRY(stream_find_current(stream_handle, &stream));
  TRY(context_require(semaphore->object.context));
  /* A real capture takes them, and each replay would then use the same value. The library must never do that. */
  if (stream->capture) return violation(CUDA_ERROR_NOT_SUPPORTED, "a semaphore inside a capture");
  TRY(stream->object.context->fault);
  const char *broken_rule = signals ? NULL : payload_submit_wait(semaphore->payload);
  if (broken_rule) return violation(CUDA_ERROR_INVALID_VALUE, "%s", broken_rule);
  if (signals) payload_submit_signal(semaphore->payload);

  const struct operation operation = {semaphore->payload, value, signals ? payload_signal : payload_wait};
  struct work *work = work_new(run_operation, &operation, sizeof operation);
  work_use(work, &semaphore->object);
  return stream_submit(stream, work);
}

CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore *handles,
                                         const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS *signals, unsigned count,
                                         CUstream stream) {
  ENTER(0);
  REQUIRE(handles && signals && count);
  for (unsigned i = 0; i < count; i++) {
    REQUIRE(signals[i].flags == 0 && IS_ZERO(signals[i].reserved) && IS_ZERO(signals[i].params.reserved));
    TRY(submit(handles[i], true, signals[i].params.fence.value, stream));
  }
  return CUDA_SUCCESS;
}

CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore *handles,
                                       const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *waits, unsigned count,
                                       CUstream stream) {
  ENTER(0);
  REQUIRE(handles && waits && count);
  for (unsigned i = 0; i < count; i++) {
    REQUIRE(waits[i].flags == 0 && IS_ZERO(waits[i].reserved) && IS_ZERO(waits[i].params.reserved));
    TRY(submit(handles[i], false, waits[i].params.fence.value, stream));
  }
  return CUDA_SUCCESS;
}
