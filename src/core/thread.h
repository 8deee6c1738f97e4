/* What the calling thread is in the middle of, which decides whether a call may wait and when a release happens. */
#ifndef CORE_THREAD_H
#define CORE_THREAD_H

#include "base/lifetime.h"
#include "base/process.h"

struct command;

/* A callback that is running. */
struct frame {
  interop_queue *queue;
  const struct command *command;
  bool may_submit; /* a native command may be running under its queue's lock; a host task never is */
};

/* The end of an object whose last release came from a callback. It is part of the object, so it can't fail. */
struct ending {
  struct ending *next;
  void (*run)(struct ending *ending);
};

struct thread_state {
  const struct frame *frame;
  struct ending *deferred;
  bool serves_backlog; /* waiting for another queue here could mean waiting for itself */
  bool collecting;
};
extern _Thread_local __attribute__((visibility("hidden"))) struct thread_state this_thread;

static inline bool thread_may_wait(void) { return !this_thread.frame && !this_thread.serves_backlog; }

interop_status require_may_wait(void);

/* The body of every public release: drops a user, and ends the object now or when the callback returns. */
static inline void object_release(struct lifetime *lifetime, struct ending *ending) {
  if (!process_is_usable() || !count_down(&lifetime->users)) return;
  if (!this_thread.frame) {
    ending->run(ending);
    return;
  }
  ending->next = this_thread.deferred;
  this_thread.deferred = ending;
}

/* Call with no lock held, after anything that may have run a callback. */
void thread_run_deferred(void);

#endif
