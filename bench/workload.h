/* A kernel so small that only the cost of launching it shows. It counts its runs, so a lost launch fails the row. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "bench.h"

#include <semaphore.h>

enum { WORKLOAD_ITEMS = 32, WORKLOAD_BUFFERS = 3 };

struct workload {
  interop_device *device;
  interop_queue *queue;
  interop_kernel *kernel;
  interop_buffer *buffers[WORKLOAD_BUFFERS];
  interop_arg args[WORKLOAD_BUFFERS];
  interop_range range;
  size_t round_size; /* launches in a round: fewer than a driver queues before it blocks */
  size_t launches;   /* by either side, so far */
};

/* Creates a kernel of `text`, which is built once for each device and so must be static. */
interop_kernel *kernel_of(interop_device *device, interop_format format, const char *text, const char *name);

/* Creates the portable "accumulate" or "increment". */
interop_kernel *workload_kernel(interop_device *device, const char *name);

/* With the portable "accumulate". */
void workload_open(struct workload *work, interop_device *device);
/* With another kernel that does the same, which the workload takes over. */
void workload_open_with(struct workload *work, interop_device *device, interop_kernel *accumulate);
/* Checks the sums against `launches`. */
void workload_close(struct workload *work);

static inline void workload_launch(struct workload *work, interop_queue *queue) {
  CHECK(interop_queue_launch(queue, work->kernel, &work->range, WORKLOAD_BUFFERS, work->args));
  work->launches++;
}

/* Launches through the library, then waits. `state` starts with a workload. */
round_function workload_round;

/* Keeps the queue's later commands in its backlog until `gate` is posted. */
void hold_at_gate(interop_queue *queue, sem_t *gate);

/* Launches the "increment" kernel over all the buffer's words, which must be whole groups. */
void launch_increment(interop_queue *queue, interop_kernel *increment, interop_buffer *words, size_t group_size);

/* Waits for the fill, so that the memory is really there and any queue or raw call can use it. */
interop_buffer *create_zeroed(interop_queue *queue, size_t size);

/* The driver's own pinned memory, on any backend: a pinned buffer that stays mapped. */
interop_buffer *create_pinned(interop_queue *queue, size_t size, void **memory);
void release_pinned(interop_buffer *owner, void *memory);

/* Fails the row unless every word of the buffer is `expected`. */
void expect_words(interop_queue *queue, interop_buffer *buffer, uint32_t expected);

#endif
