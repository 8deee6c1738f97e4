/* What a CUDA graph looks like, in numbers that don't depend on the order in which the driver lists its nodes. */
#ifndef CUDA_SHAPE_H
#define CUDA_SHAPE_H

#include "suite.h"

struct shape {
  size_t work;          /* nodes that aren't empty ones */
  size_t ordered_pairs; /* of those nodes, with a path from one to the other */
  size_t roots, edges;
  size_t early_edges;   /* which carry data, and so let a kernel start early */
  size_t implied_edges; /* whose ends are joined by a longer path too */
};

/* These skip the test on a driver from before CUDA 12.3. */
struct shape shape_of(CUgraph graph);
struct shape shape_of_recording(interop_graph *graph);

#endif
