/* What holds for the whole process: forks, exit, $INTEROP_DISABLE and driver libraries. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/error.h"

#include <semaphore.h>
#include <stdatomic.h>

/* Set in the child of a fork, and once the drivers' own exit handlers may have run. No driver call is safe then. */
extern __attribute__((visibility("hidden"))) atomic_bool process_lost_drivers;

static ALWAYS_INLINE bool process_is_usable(void) {
  return !atomic_load_explicit(&process_lost_drivers, memory_order_relaxed);
}

COLD interop_status process_refuse(void);

static inline interop_status process_name_call(const char *call, interop_status status) {
  if (UNLIKELY(status != INTEROP_OK)) error_name_call(call);
  return status;
}

/* The body of every public function that returns a status: `return PUBLIC_CALL(work(arguments));`. */
#define PUBLIC_CALL(work) process_name_call(__func__, LIKELY(process_is_usable()) ? (work) : process_refuse())

/* Call once a driver has started, to be told of forks and of exit. */
COLD void process_watch(void);

/* Waits for the semaphore, or until the process begins to exit: an exit handler may want to join this thread. */
void process_sleep(sem_t *wake);

/* Opens the first of the NULL-terminated names that loads, for good. The error says that `package` provides it. */
COLD interop_status library_open(interop_backend backend, const char *const *names, const char *package,
                                 void **library);

/* Stores the function's address, or NULL, in the function pointer at `slot`. */
bool library_find(void *library, const char *name, void *slot);

#endif
