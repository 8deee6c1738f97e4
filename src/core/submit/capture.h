/* Commands on a stream that its owner is capturing. */
#ifndef CORE_SUBMIT_CAPTURE_H
#define CORE_SUBMIT_CAPTURE_H

#include "core/submit/command.h"

/* Keeps what the library owns and the command uses alive for as long as the graph. Needs the queue's lock. */
interop_status capture_hold_resources(interop_queue *queue, const struct command *command, const struct plan *plan);

/* Refuses uses whose writes the user's launches could lose, and pins the rest. Needs the storages' locks. */
interop_status capture_pin_regions(const struct plan *plan);

#endif
