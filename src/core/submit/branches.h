/* Which of a graph's commands must come after which. */
#ifndef CORE_SUBMIT_BRANCHES_H
#define CORE_SUBMIT_BRANCHES_H

#include "core/submit/command.h"

/* Fills in `count` + 1 steps: one for each command, and an end that follows them all. Without `by_buffers` each follows
 * the one before. */
interop_status branches_find(struct command *const *commands, size_t count, bool by_buffers, struct graph_step *steps);

#endif
