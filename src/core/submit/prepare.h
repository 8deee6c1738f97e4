/* What a queue's thread does for the buffers of a command that is first in its backlog. */
#ifndef CORE_SUBMIT_PREPARE_H
#define CORE_SUBMIT_PREPARE_H

#include "core/submit/command.h"

/* At submission, gives the plan a ticket if it uses windows. Each such plan must later stop being expected, once. */
void prepare_expect(const interop_queue *queue, struct plan *plan);
void prepare_stop_expecting(struct plan *plan);

/* Waits for room for the windows that have no memory yet, and binds the arguments in them. */
interop_status prepare_windows(interop_queue *queue, struct command *command);

/* Brings the contents that the command needs. */
interop_status prepare_contents(interop_queue *queue, const struct command *command);
/* The last step before the command is issued, or else fails. */
interop_status prepare_overwrites(const struct plan *plan);

/* After `attempt` has run out of memory, since some drivers allocate at first use: frees some, and calls it again. */
interop_status prepare_try_again(interop_queue *queue, const struct plan *plan, interop_status (*attempt)(void *data),
                                 void *data);

#endif
