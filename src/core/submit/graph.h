/* Recorded commands. */
#ifndef CORE_SUBMIT_GRAPH_H
#define CORE_SUBMIT_GRAPH_H

#include "core/resource/kernel.h"
#include "core/submit/command.h"

struct interop_graph {
  struct lifetime lifetime;
  struct place *place;
  struct command_list commands; /* they retain their buffers and kernels */
  size_t use_count, kernel_count, window_count;
  struct use *uses;         /* of all the commands together, by storage */
  struct window **windows;  /* held */
  interop_kernel **kernels; /* each once */
  bool has_callbacks, adopted, is_borrowed;
  bool blocks; /* one of its copies would block whoever replays it */
  void *native;
  struct lock lock; /* a driver's graph takes one launch at a time */
  struct launchers launchers;
  struct pending_release release;
};

/* Places and binds the regions, and fills in the graph's lists. Even if it fails, the caller must give `placed` to
 * uses_release_windows, and free it. `placed_count` starts as 0. */
interop_status graph_summarize(interop_graph *graph, struct use **placed, size_t *placed_count);

#endif
