/* Two processes and the socket between them: the little of MPI that sharing a buffer needs. */
#ifndef E2E_RANKS_H
#define E2E_RANKS_H

#include <interop/external.h>

enum rank { EXPORTER, IMPORTER };

/* Returns in each of two new processes. The caller's own process waits for both, and exits with their outcome.
 * Call it before the library, which can't be used on both sides of a fork. */
enum rank start_ranks(void);

/* Sends `size` bytes and receives as many from the other rank's call. */
void exchange(const void *mine, void *theirs, size_t size);

/* Returns once both ranks have called it. */
void barrier(void);

/* The sender keeps its descriptor, and the receiver gets one of its own. */
void send_memory(const interop_external_memory *memory);
interop_external_memory receive_memory(void);

#endif
