/* A graph keeps regions that overlap in one replica, where a kernel or callback may not be able to take them all: a
 * sub-buffer must be aligned. Such a command works on a stand-in, which is a window that only the graph knows. The
 * bytes are copied there before the command and back after it, so the window never counts as having contents.
 *
 * Only regions that the graph writes, or that overlap those, share a replica. So two replays never run side by side. */
#ifndef CORE_SUBMIT_STAND_IN_H
#define CORE_SUBMIT_STAND_IN_H

#include "core/submit/graph.h"

/* For a graph whose commands have their replicas. Adds the windows to the graph's, with no memory yet. Commands on the
 * same bytes share a window. */
interop_status stand_ins_add(interop_graph *graph);

enum stand_in_step { STAND_IN_LOAD, STAND_IN_STORE };
interop_status stand_ins_copy(interop_queue *queue, const struct command *command, enum stand_in_step step);

#endif
