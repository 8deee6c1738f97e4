#include "base/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

atomic_bool process_lost_drivers;
static bool forked;

uint32_t interop_version(void) { return INTEROP_VERSION; }

interop_status process_refuse(const char *call) {
  return FAIL(
      INTEROP_ERROR_INVALID_STATE, "%s: %s", call,
      forked ? "drivers don't survive a fork, and the parent had started one; exec first, or fork before the first call"
             : "the process is exiting, and the drivers may have shut down");
}

static void note_exit(void) { atomic_store(&process_lost_drivers, true); }

static void note_fork(void) {
  forked = true;
  atomic_store(&process_lost_drivers, true);
}

void process_watch(void) {
  /* Exit handlers run last to first, so one for each driver puts ours ahead of them all. */
  (void)atexit(note_exit);
  pthread_atfork(NULL, NULL, note_fork);
}

interop_status library_open(interop_backend backend, const char *const *names, const char *package, void **library) {
  const char *reason = NULL;
  /* The last name's error is the one that dlerror still has. */
  for (; *names; names++) {
    void *opened = dlopen(*names, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (opened) {
      *library = opened;
      return INTEROP_OK;
    }
    reason = dlerror();
  }
  return FAIL_NATIVE(INTEROP_ERROR_UNAVAILABLE, backend, 0, "%s; install %s", reason, package);
}

bool library_find(void *library, const char *name, void *slot) {
  void *address = dlsym(library, name);
  memcpy(slot, &address, sizeof address);
  return address != NULL;
}
