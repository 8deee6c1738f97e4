#ifndef GEMM_H
#define GEMM_H

#include <interop/interop.h>

/* Row-major float matrices: `a` is m by k, `b` is k by n, and `c` is m by n. */
struct product {
  int m, n, k;
  interop_buffer *a, *b, *c;
};

/* Submits c = a b to the vendor library of the queue's backend. */
interop_status gemm(interop_queue *queue, struct product product);

#endif
