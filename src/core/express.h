/* The short way to the driver, for a queue that is up to date and buffers that only it has used.
 *
 * A driver's launch runs through more code than the instruction cache holds, so every line that we add is a miss.
 * Anything unusual, every bad argument included, is left to command_submit, which gives the same result. */
#ifndef CORE_EXPRESS_H
#define CORE_EXPRESS_H

#include "base/trace.h"
#include "core/command.h"

enum { EXPRESS_ARGS = 24 };

/* Called under the plan's lock when a command has gone to the driver the long way. */
static inline void express_admit(interop_queue *queue, struct storage *storage) {
  const bool is_plain = atomic_load_explicit(&storage->guard, memory_order_relaxed) == queue &&
                        !copy_next(&storage->home) && atomic_load_explicit(&storage->written, memory_order_relaxed) &&
                        !atomic_load_explicit(&storage->poison, memory_order_relaxed);
  if (!is_plain || storage->write.sequence == SEQUENCE_OPEN) return;
  if (storage->reads.count == 0 || storage->reads.items->sequence != SEQUENCE_OPEN)
    atomic_store_explicit(&storage->express, queue, memory_order_relaxed);
}

/* Locks the queue and gives a sequence number if commands can go this way; else 0. */
static inline __attribute__((always_inline)) uint64_t express_begin(interop_queue *queue) {
  if (__builtin_expect(trace_is_on || this_thread.frame, 0)) return 0;
  pthread_mutex_lock(&queue->lock);
  if (__builtin_expect(!atomic_load_explicit(&queue->needs_flush, memory_order_relaxed) && !queue->recording &&
                           !queue_is_capturing(queue),
                       1))
    return queue_next_sequence(queue);
  pthread_mutex_unlock(&queue->lock);
  return 0;
}

/* Whether the buffer can go this way, and if so, counts the use. Should the command then not run, the use is that of a
 * command that did nothing, which harms nobody: the storage has one copy, and one queue. */
static inline bool express_use(const interop_queue *queue, uint64_t sequence, const interop_arg *arg) {
  const interop_buffer *buffer = arg->data;
  if (!buffer || arg->size || arg->access >= INTEROP_ON_HOST || !(buffer->express_access >> arg->access & 1))
    return false;
  struct storage *storage = buffer->storage;
  if (atomic_load_explicit(&storage->express, memory_order_relaxed) != queue) return false;
  *(arg->access & INTEROP_WRITE ? &storage->write.sequence : &storage->express_read) = sequence;
  return true;
}

/* A guess that needs no lock, and spares a command that goes the long way a second one. */
static inline bool express_is_likely(const interop_queue *queue, size_t count, const interop_arg *args) {
  if (count == 0 || args->kind != INTEROP_ARG_BUFFER) return count <= EXPRESS_ARGS;
  const interop_buffer *first = args->data;
  return count <= EXPRESS_ARGS && first &&
         atomic_load_explicit(&first->storage->express, memory_order_relaxed) == queue;
}

static inline void express_end(interop_queue *queue, uint64_t sequence) {
  queue->last_work = sequence;
  queue_note_issued(queue, sequence);
  pthread_mutex_unlock(&queue->lock);
}

/* Whether the running callback asks for exactly what it declared, in the buffer's home: then that is `address`. */
static inline bool express_lends(const interop_buffer *buffer, const interop_queue *queue,
                                 const struct backend *backend, uint32_t access, size_t element_size) {
  const struct frame *frame = this_thread.frame;
  if (!frame || frame->queue != queue) return false;
  const struct place *place = queue->stream.place;
  const interop_arg *args = frame->command->args;
  for (size_t i = 0; i < frame->command->arg_count; i++)
    if (args[i].data == buffer)
      return args[i].access == access && access < INTEROP_ON_HOST && buffer->element_size == element_size &&
             buffer->storage->home.place == place && place->backend == backend;
  return false;
}

#endif
