#ifndef CORE_RESOURCE_SEMAPHORE_H
#define CORE_RESOURCE_SEMAPHORE_H

#include "core/timeline/launchers.h"

struct interop_semaphore {
  struct lifetime lifetime;
  struct semaphore import;
  struct launchers launchers; /* the queues that have waited for it or signalled it */
  struct pending_release release;
  struct context_claim claim;
};

#endif
