/* Rows run in child processes, so that one that fails, crashes or hangs costs only itself. Each runs in several, since
 * a figure moves more from one process to the next than within one. */
#ifndef BENCH_PROCESSES_H
#define BENCH_PROCESSES_H

#include "bench.h"

/* Prints each row when it is finished, and gives a result for each of `rows`. Those not requested stay NOT_RUN. */
const struct result *run_in_processes(bool (*is_requested)(size_t row));

#endif
