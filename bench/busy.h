/* The portable kernels of kernels/busy.h on a CUDA queue, made to run for a given time. */
#ifndef BENCH_BUSY_H
#define BENCH_BUSY_H

#include "raw_cuda.h"

enum { BUSY_BLOCK_SIZE = 256 };

/* The size of a kernel: a number of blocks, and as many again for each multiprocessor. */
struct busy_size {
  size_t blocks, blocks_per_unit;
  double microseconds; /* from one plain launch to the next; 0 for as little work as there can be */
};

struct busy {
  struct cuda_workload cuda; /* for its queue, stream and context */
  interop_kernel *advance, *combine;
  CUfunction raw_advance;
  CUlaunchConfig config;
  interop_range range;
  size_t bytes; /* of a buffer */
  uint32_t steps;
  uint32_t factor, addend; /* all the steps as one */
};

/* The block of arguments of "advance", without the padding at its end. */
struct __attribute__((packed)) advance_arguments {
  CUdeviceptr words;
  uint32_t steps;
};

void busy_open(struct busy *busy, struct busy_size size);
void busy_close(struct busy *busy);

/* Launch through the library. */
void busy_advance(const struct busy *busy, interop_buffer *words);
void busy_combine(const struct busy *busy, interop_buffer *words, interop_buffer *a, interop_buffer *b,
                  interop_buffer *c);

static inline void busy_advance_raw(const struct busy *busy, const CUlaunchConfig *config, CUdeviceptr words) {
  struct advance_arguments arguments = {words, busy->steps};
  raw_cuda_launch(config, busy->raw_advance, &arguments, sizeof arguments);
}

/* What each kernel makes of a word. */
uint32_t busy_advanced(const struct busy *busy, uint32_t word);
uint32_t busy_combined(const struct busy *busy, uint32_t a, uint32_t b, uint32_t c);

#endif
