/* Streams, and the implicit order between the legacy stream and the blocking ones. */
#include "driver.h"

/* Destroyed streams stay here until their work has finished. */
struct stream *open_streams;

static void stream_free(struct object *object) {
  struct stream *stream = (struct stream *)object, **link = &open_streams;
  while (*link != stream) link = &(*link)->next_open;
  *link = stream->next_open;
  pthread_cond_destroy(&stream->has_work);
}

void stream_close(struct object *object) {
  struct stream *stream = (struct stream *)object;
  object->destroyed = true;
  if (stream->capture) capture_leave(stream);
  pthread_cond_signal(&stream->has_work);
}

struct stream *stream_new(struct context *context, unsigned flags) {
  static unsigned long long last_id;
  struct stream *stream = object_new(sizeof *stream, context);
  stream->object.on_destroy = stream_close;
  stream->object.on_free = stream_free;
  stream->flags = flags;
  stream->id = ++last_id;
  pthread_cond_init(&stream->has_work, NULL);
  stream->next_open = open_streams;
  open_streams = stream;
  return stream;
}

static bool is_builtin(CUstream handle) { return (uintptr_t)handle <= 2; }
static bool is_legacy(const struct stream *stream) { return stream == stream->object.context->legacy; }

/* The per-thread stream is served by the legacy one, which orders at least as much. */
CUresult stream_find(CUstream handle, struct stream **stream) {
  if (!is_builtin(handle)) {
    FIND(*stream, STREAM, handle);
    return CUDA_SUCCESS;
  }
  TRY(context_require_any());
  /* A green context's default stream has no order with the primary context's. */
  struct context *green = context_current_green(), *context = green ? green : context_current();
  if (!context->legacy) {
    context->legacy = stream_new(context_current(), green ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT);
    context->legacy->green = green ? green->object.handle : 0;
  }
  tally.legacy_stream_uses++;
  *stream = context->legacy;
  return CUDA_SUCCESS;
}

CUresult stream_find_current(CUstream handle, struct stream **stream) {
  TRY(stream_find(handle, stream));
  return context_require((*stream)->object.context);
}

static CUresult follow_implicit_order(struct stream *stream) {
  const struct context *context = stream->object.context;
  if (!is_legacy(stream)) {
    if (stream->flags == CU_STREAM_DEFAULT && context->legacy) stream_push_wait(stream, context->legacy->tail);
    return CUDA_SUCCESS;
  }
  TRY(capture_check_context(context, true));
  for (struct stream *other = open_streams; other; other = other->next_open)
    if (other != stream && other->object.context == context && other->flags == CU_STREAM_DEFAULT)
      stream_push_wait(stream, other->tail);
  return CUDA_SUCCESS;
}

CUresult stream_submit(struct stream *stream, struct work *work) {
  if (stream->capture) return capture_add(stream, work);
  CUresult result = stream->object.context->fault;
  if (!result) result = follow_implicit_order(stream);
  if (result)
    object_release(&work->object);
  else
    stream_push(stream, work);
  return result;
}

CUresult stream_drain(struct stream *stream) {
  struct context *context = object_retain(&stream->object.context->object);
  if (stream->tail) work_wait(stream->tail);
  const CUresult fault = context->fault;
  object_release(&context->object);
  return fault;
}

void context_drain(struct context *context) {
  struct stream *collector = stream_new(NULL, CU_STREAM_NON_BLOCKING);
  for (const struct stream *stream = open_streams; stream; stream = stream->next_open)
    if (stream->object.context == context) stream_push_wait(collector, stream->tail);
  if (collector->tail) work_wait(collector->tail);
  stream_close(&collector->object);
  object_release(&collector->object);
}

static CUresult create(CUstream *handle, unsigned flags, int priority) {
  REQUIRE(flags <= CU_STREAM_NON_BLOCKING);
  TRY(context_current()->fault);
  struct stream *stream = stream_new(context_current(), flags);
  stream->priority = priority;
  stream->green = context_current_green() ? context_current_green()->object.handle : 0;
  *handle = object_publish(&stream->object, CUDA_DOUBLE_STREAM);
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  return create(handle, flags, 0);
}

CUresult cuStreamCreateWithPriority(CUstream *handle, unsigned flags, int priority) {
  ENTER(NEEDS_CONTEXT);
  return create(handle, flags, priority);
}

CUresult cuStreamDestroy(CUstream handle) {
  ENTER(NEVER_FAILS);
  if (is_builtin(handle)) return violation(CUDA_ERROR_INVALID_HANDLE, "a built-in stream can't be destroyed");
  struct stream *stream;
  FIND(stream, STREAM, handle);
  object_destroy(&stream->object);
  return CUDA_SUCCESS;
}

static CUresult find_to_observe(CUstream handle, struct stream **stream) {
  TRY(stream_find(handle, stream));
  if ((*stream)->capture) return capture_invalidate((*stream)->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  return is_legacy(*stream) ? follow_implicit_order(*stream) : CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
  ENTER(UNSAFE);
  struct stream *stream;
  TRY(find_to_observe(handle, &stream));
  return stream_drain(stream);
}

CUresult cuStreamQuery(CUstream handle) {
  ENTER(UNSAFE);
  struct stream *stream;
  TRY(find_to_observe(handle, &stream));
  return stream->head ? CUDA_ERROR_NOT_READY : stream->object.context->fault;
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext *context) {
  ENTER(0);
  struct stream *stream;
  TRY(stream_find(handle, &stream));
  *context = as_pointer(stream->green ? stream->green : stream->object.context->object.handle);
  return CUDA_SUCCESS;
}

CUresult cuStreamGetId(CUstream handle, unsigned long long *id) {
  ENTER(0);
  struct stream *stream;
  REQUIRE(id);
  TRY(stream_find(handle, &stream));
  *id = stream->id;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream handle, unsigned *flags) {
  ENTER(0);
  struct stream *stream;
  TRY(stream_find(handle, &stream));
  *flags = stream->flags;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetPriority(CUstream handle, int *priority) {
  ENTER(0);
  struct stream *stream;
  TRY(stream_find(handle, &stream));
  *priority = stream->priority;
  return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void *argument) {
  ENTER(0);
  struct stream *stream;
  TRY(stream_find(handle, &stream));
  return stream_submit(stream, work_calling(function, argument));
}
