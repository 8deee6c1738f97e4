/* Three queues for the library and three for hand-written code, on one device. A row that moves large chunks is written
 * once against these, and runs on CUDA and OpenCL: beside such a copy, a call through a pointer costs nothing. */
#ifndef BENCH_LANES_H
#define BENCH_LANES_H

#include "bench.h"

enum { LANES = 3, CHUNK_GROUP_SIZE = 256 };

/* One lane's native handles. */
struct raw_lane {
  void *queue, *kernel;
  void *marker; /* an event to record again and again, where the driver allows that */
};

/* `follow` orders a lane's later work after all that `earlier` has been given. Only `finish` waits. */
struct raw_driver {
  const char *selector;
  struct raw_lane (*open)(interop_queue *queue, interop_kernel *kernel);
  void (*close)(const struct raw_lane *lane);
  void *(*memory_of)(interop_buffer *buffer, interop_queue *queue);
  void (*upload)(const struct raw_lane *lane, void *memory, size_t offset, size_t size, const void *from);
  void (*download)(const struct raw_lane *lane, void *memory, size_t offset, size_t size, void *to);
  void (*increment)(const struct raw_lane *lane, void *memory, size_t offset, size_t size);
  /* For any other kernel. Every argument is a scalar value, so a buffer's is what `memory_of` gave. */
  void (*launch)(const struct raw_lane *lane, const interop_range *range, size_t count, const interop_arg *values);
  void (*follow)(const struct raw_lane *lane, const struct raw_lane *earlier);
  void (*finish)(const struct raw_lane *lane);
};

extern const struct raw_driver cuda_driver, opencl_cpu_driver;

struct lanes {
  const struct raw_driver *driver;
  interop_kernel *increment;
  interop_queue *queues[LANES];
  /* The baseline has other queues, because the library treats one differently once its handle is out. */
  interop_queue *lent_queues[LANES];
  struct raw_lane raw[LANES];
};

/* Skips the row if the driver has no device. */
void lanes_open(struct lanes *lanes, const struct raw_driver *driver);
void lanes_close(const struct lanes *lanes);

/* Each waits for all three queues of its side. */
void lanes_wait(const struct lanes *lanes);
void lanes_finish_raw(const struct lanes *lanes);

/* Device memory for the baseline, zeroed. Release `owner` to free it. */
struct raw_memory {
  interop_buffer *owner;
  void *handle;
};

struct raw_memory lanes_allocate_raw(const struct lanes *lanes, size_t size);

#endif
