#include "base/trace.h"
#include "core/api/native.h"
#include "core/submit/backlog.h"
#include "core/submit/close.h"

#include <stdlib.h>

HOT static void end_queue(void *object) {
  interop_queue *queue = object;
  /* A stream that was borrowed and never used takes no lock and no wait to give back. */
  if (atomic_load(&queue->lifetime.weak) == 1 && !queue->stream.owned && !queue->backlog.has_thread) {
    queue_close(queue);
    return;
  }
  HOLD_OFF_CANCELLATION();
  event_end_spare(queue);
  if (backlog_stop(queue)) queue_close(queue);
}

static interop_status build_queue(const struct stream *stream, bool adopted, interop_queue **queue) {
  static _Atomic uint64_t last_id;
  interop_queue *made = malloc(sizeof *made);
  if (!made) return FAIL_NO_MEMORY();
  *made = (interop_queue){.lifetime = LIFETIME_ENDING_IN(end_queue),
                          .stream = *stream,
                          .lock = LOCK_OF_RANK(RANK_QUEUE),
                          .user_has_stream = adopted,
                          .is_capturing = adopted ? stream->place->backend->stream_is_capturing : NULL,
                          .backlog.grew = BELL_INITIALIZER};
  TRY_ELSE(adopted ? INTEROP_OK : stream->place->backend->stream_create(&made->stream), free(made));
  made->stream.issued = &made->timeline.issued;
  made->id = atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
  context_join(stream->place->context);
  if (trace_is_on) trace_queue(made->id, stream->place->device->selector, stream->place->device->name);
  *queue = made;
  return INTEROP_OK;
}

static interop_status create_queue(interop_context *context, interop_device *device, uint32_t flags,
                                   interop_queue **queue) {
  REQUIRE_NOT_NULL(device);
  REQUIRE_NOT_NULL(queue);
  REQUIRE(!(flags & ~(uint32_t)(INTEROP_QUEUE_PROFILING | INTEROP_QUEUE_HIGH_PRIORITY)),
          "flags 0x%x has an unknown flag", flags);
  struct stream stream = {.flags = flags, .owned = true};
  if (!context) TRY(context_get_default(device, true, &context));
  TRY(context_find_place(context, device, device->info.backend, &stream.place));
  return build_queue(&stream, false, queue);
}

interop_status interop_queue_create(interop_context *context, interop_device *device, uint32_t flags,
                                    interop_queue **queue) {
  return PUBLIC_CALL(create_queue(context, device, flags, queue));
}

HOT interop_status queue_adopt(const struct stream *stream, interop_ownership ownership, interop_queue **queue) {
  REQUIRE_NOT_NULL(queue);
  TRY(require_ownership(ownership));
  TRY(build_queue(stream, true, queue));
  (*queue)->stream.owned = ownership == INTEROP_TRANSFER;
  return INTEROP_OK;
}

interop_queue *interop_queue_retain(interop_queue *queue) { return object_retain(queue); }

HOT void interop_queue_release(interop_queue *queue) { object_release(queue); }

interop_backend interop_queue_get_backend(const interop_queue *queue) {
  if (!queue) return INTEROP_BACKEND_NONE;
  return queue_backend(queue)->id;
}

interop_context *interop_queue_get_context(const interop_queue *queue) {
  return queue ? queue->stream.place->context : NULL;
}

interop_device *interop_queue_get_device(const interop_queue *queue) {
  return queue ? queue->stream.place->device : NULL;
}

interop_status queue_get_stream(interop_queue *queue, interop_backend backend, const struct stream **stream) {
  REQUIRE_NOT_NULL(queue);
  if (queue_backend(queue)->id != backend) TRY(require_backend("queue", queue_backend(queue)->id, backend));
  *stream = &queue->stream;
  return place_check(queue->stream.place);
}

__attribute__((noinline)) interop_status queue_lend(interop_queue *queue, interop_backend backend,
                                                    const struct stream **stream) {
  TRY(queue_get_stream(queue, backend, stream));
  const struct frame *frame = this_thread.frame;
  if (!frame || frame->queue != queue) {
    if (queue_has_backlog(queue) || queue_failure(queue)) TRY(queue_flush_for_user(queue));
    atomic_store_explicit(&queue->is_capturing, queue_backend(queue)->stream_is_capturing, memory_order_relaxed);
    atomic_store_explicit(&queue->user_has_stream, true, memory_order_release);
  }
  return INTEROP_OK;
}

interop_status interop_queue_set_attachment(interop_queue *queue, const void *key, void *value,
                                            void (*destroy)(void *)) {
  return PUBLIC_CALL(queue ? attachments_set(&queue->attachments, key, value, destroy)
                           : FAIL(INTEROP_ERROR_INVALID_ARGUMENT, "queue is NULL"));
}

void *interop_queue_get_attachment(interop_queue *queue, const void *key) {
  return queue ? attachments_get(&queue->attachments, key) : NULL;
}
