/* Gives a driver a copy of a file descriptor, so that the original stays its owner's. */
#ifndef CORE_DEVICE_IMPORT_H
#define CORE_DEVICE_IMPORT_H

#include "backend.h"

/* The caller has set `place`, and for memory what memory_allocate needs. */
interop_status import_memory(struct memory *memory, const interop_external_memory *external);
interop_status import_semaphore(struct semaphore *semaphore, const interop_external_semaphore *external);

#endif
