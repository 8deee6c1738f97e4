/* The data, ranges and right answers of the five kernels in kernels/. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include "job.h"

extern const struct problem triad_problem, dot_problem, stencil_problem, nbody_problem, histogram_problem;

#endif
