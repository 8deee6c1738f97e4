/* How a driver call gets its context. Only driver.h includes this. */
#ifndef BACKENDS_CUDA_SCOPE_H
#define BACKENDS_CUDA_SCOPE_H

/* Whether every call must set its context, and ask if that was reset. It is so on drivers before CUDA 13, and from the
 * first sign that skipping either is unsafe. */
static inline bool cuda_is_careful(void) {
  return atomic_load_explicit(&cu.last_slow_stream, memory_order_relaxed) == UINTPTR_MAX;
}

static inline void cuda_become_careful(void) { atomic_store(&cu.last_slow_stream, UINTPTR_MAX); }

/* Whether the stream is the legacy one or calls are careful, in one comparison, since a launch asks twice. */
static inline bool cuda_needs_context(const struct stream *stream) {
  return (uintptr_t)stream->native <= atomic_load_explicit(&cu.last_slow_stream, memory_order_relaxed);
}

/* If so, none of its handles may reach the driver. */
static inline bool cuda_place_is_lost(const struct place *place) {
  return UNLIKELY(cuda_is_careful()) && cuda_place_was_reset(place);
}

static inline interop_status cuda_require_place(const struct place *place) {
  return cuda_place_is_lost(place) ? place_refuse_lost(place) : INTEROP_OK;
}

/* The legacy stream's handle means the default stream of whatever is current, and a green context has its own. */
static inline CUcontext cuda_context_of(const struct stream *stream) {
  return UNLIKELY(cuda_is_legacy(stream->native)) && stream->state ? stream->state : stream->place->native;
}

/* A context that is current until the end of a block. */
struct cuda_scope {
  CUresult result;
  bool switched, relaxed;
  CUstreamCaptureMode mode;
  CUcontext previous;
};

static inline struct cuda_scope cuda_scope_open(CUcontext context, bool relaxed) {
  struct cuda_scope scope = {.mode = CU_STREAM_CAPTURE_MODE_RELAXED};
  scope.result = cu.CtxGetCurrent(&scope.previous);
  if (UNLIKELY(scope.result == CUDA_SUCCESS && scope.previous != context))
    scope.switched = (scope.result = cu.CtxSetCurrent(context)) == CUDA_SUCCESS;
  scope.relaxed = relaxed && cu.ThreadExchangeStreamCaptureMode(&scope.mode) == CUDA_SUCCESS;
  return scope;
}

struct cuda_scope cuda_scope_open_in(const struct place *place, CUcontext context, bool relaxed);

static inline void cuda_scope_close(struct cuda_scope *scope) {
  if (scope->relaxed) cu.ThreadExchangeStreamCaptureMode(&scope->mode);
  if (UNLIKELY(scope->switched)) cu.CtxSetCurrent(scope->previous);
}

/* The error of a scope that didn't open. */
COLD interop_status cuda_scope_refuse(const struct place *place, CUresult result);

static inline interop_status cuda_scope_check(const struct place *place, CUresult result) {
  return LIKELY(result == CUDA_SUCCESS) ? INTEROP_OK : cuda_scope_refuse(place, result);
}

/* Each of these declares `scope`. Make no call with a place's handles unless its `result` is CUDA_SUCCESS.
 * `relaxed` is for calls that allocate, query or wait: any would end a capture that some thread began in global mode.
 */
#define CUDA_SCOPE_FROM(opened) __attribute__((cleanup(cuda_scope_close), unused)) struct cuda_scope scope = (opened)
#define CUDA_SCOPE(place, relaxed) CUDA_SCOPE_FROM(cuda_scope_open_in(place, (place)->native, relaxed))
#define CUDA_STREAM_SCOPE(stream, relaxed)                                                                             \
  CUDA_SCOPE_FROM(cuda_scope_open_in((stream)->place, cuda_context_of(stream), relaxed))

/* The same, but these return the error themselves. */
#define CUDA_ENTER(place)                                                                                              \
  CUDA_SCOPE(place, true);                                                                                             \
  TRY(cuda_scope_check(place, scope.result))
#define CUDA_ENTER_STREAM(stream, relaxed)                                                                             \
  CUDA_STREAM_SCOPE(stream, relaxed);                                                                                  \
  TRY(cuda_scope_check((stream)->place, scope.result))

static inline bool cuda_refuses_context(CUresult code) {
  return code == CUDA_ERROR_INVALID_CONTEXT || code == CUDA_ERROR_INVALID_HANDLE ||
         code == CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

/* Tries a launch, a record or a wait without setting the context, and returns unless that must be done. The drivers of
 * CUDA 13 take the context from the stream, which saves up to three calls. Nothing promises that, so after one refusal
 * the context is always set. */
#define CUDA_TRY_DIRECTLY(stream, name, ...)                                                                           \
  do {                                                                                                                 \
    if (UNLIKELY(cuda_needs_context(stream))) break;                                                                   \
    const CUresult code = cu.name(__VA_ARGS__);                                                                        \
    if (LIKELY(code == CUDA_SUCCESS)) return INTEROP_OK;                                                               \
    if (!cuda_refuses_context(code)) return cuda_fail("cu" #name, code);                                               \
    cuda_become_careful();                                                                                             \
  } while (0)

#endif
