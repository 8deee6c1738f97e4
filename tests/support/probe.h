/* Shows whether a command goes to its queue's backlog. */
#ifndef TESTS_PROBE_H
#define TESTS_PROBE_H

#include "support.h"

/* Submits a native command that enqueues nothing, and says whether it ran during the submission, on this thread.
 * With a NULL buffer, that tells whether the backlog was empty. */
bool runs_at_once(interop_queue *queue, interop_buffer *buffer, uint32_t access);

#endif
