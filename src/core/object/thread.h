/* What the calling thread is in the middle of, which decides whether a call may wait and when a release happens. */
#ifndef CORE_OBJECT_THREAD_H
#define CORE_OBJECT_THREAD_H

#include "backend.h"
#include "base/count.h"
#include "base/process.h"

/* A callback that is running. */
struct frame {
  interop_queue *queue;
  const interop_arg *buffers, *buffers_end, *next_asked;
  struct replica *const *replicas; /* one for each of the buffers */
  bool is_host_task; /* which may submit, as unlike a native command it never runs under its queue's lock */
  char *message;     /* from interop_callback_set_message and malloc, or NULL */
};

/* The first member of every counted object. An object ends when its last strong reference goes. Its struct stays while
 * there are weak ones, and the strong ones together count as one of those. Pending work has only weak ones, so the
 * caller's last release really is the last. */
struct lifetime {
  atomic_size_t strong, weak;
  void (*end)(void *object); /* called with `strong` still 1 and no lock held, outside callbacks */
  struct lifetime *next_deferred;
};
#define LIFETIME_ENDING_IN(function)                                                                                   \
  { 1, 1, function, NULL }

struct thread_state {
  struct frame *frame;
  struct lifetime *deferred; /* last releases that the callback has made, newest first */
  uint64_t serves_queue;     /* the id of the queue whose thread this is, or 0 */
};
extern _Thread_local __attribute__((visibility("hidden"))) struct thread_state this_thread;

/* Each mention of `this_thread` is a call, and the compiler would rather repeat that than keep the result. */
static inline struct thread_state *thread_find(void) {
  struct thread_state *thread = &this_thread;
  __asm__("" : "+r"(thread));
  return thread;
}

/* On a queue's thread, waiting for another queue could mean waiting for itself. */
static inline bool thread_may_wait(void) { return !this_thread.frame && !this_thread.serves_queue; }

interop_status require_may_wait(void);

/* Starts a thread of the library's, which leaves the application's signals to its own threads. `what` is for errors. */
interop_status thread_start(pthread_t *thread, const char *what, void *(*run)(void *argument), void *argument);

/* Ends the object now, or when the callback returns. */
void object_release_last(struct lifetime *lifetime);

/* These two accept NULL. */
static inline void *object_retain(void *object) {
  if (object) count_up(&((struct lifetime *)object)->strong);
  return object;
}

static inline void object_release(void *object) {
  struct lifetime *lifetime = object;
  if (object && process_is_usable() && !count_down_unless_last(&lifetime->strong)) object_release_last(lifetime);
}

/* Makes the releases that a callback has put off. Call with no lock held, after anything that may have run one. */
void thread_run_deferred(void);

/* Until the end of the block, pthread_cancel takes no effect. A thread that left in a wait would keep its locks. */
#define HOLD_OFF_CANCELLATION()                                                                                        \
  __attribute__((cleanup(thread_restore_cancellation))) int cancellation;                                              \
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation)
static inline void thread_restore_cancellation(const int *state) { pthread_setcancelstate(*state, NULL); }

/* Runs users' code with the place's native context current. */
static inline int stream_run(const struct stream *stream, user_function *run, interop_queue *queue, void *closure) {
  const struct backend *backend = stream->place->backend;
  return LIKELY(backend->context_run) ? backend->context_run(stream, run, queue, closure) : run(queue, closure);
}

#endif
