/* One execution of a program on the library. A wrong result prints the program and ends the process. */
#ifndef STRESS_RUN_H
#define STRESS_RUN_H

#include "program.h"

#include <pthread.h>
#include <stdatomic.h>

/* What the test holds for an object of the program. */
struct slot {
  interop_context *context;
  interop_program *program;
  interop_queue *queue;
  interop_buffer *buffer;
  interop_event *event; /* of a queue: recorded just before its release */
  interop_graph *graph;
  void *native; /* a borrowed handle, or wrapped host memory */
};

/* Counts the destructors that the library still owes. It outlives the run, as an abandoned queue's work may. */
struct ledger {
  atomic_int references;
};

struct run {
  const struct program *program;
  struct model model;
  struct slot slots[MAX_OBJECTS];
  uint32_t *words[MAX_STEPS]; /* the host side of uploads and downloads */
  struct ledger *ledger;
  bool failed;   /* an injected fault was reported, so results no longer count */
  bool patient;  /* a fault may yet be reported, and excuse lent memory that came back wrong */
  bool is_stale; /* and some did */

  pthread_mutex_t lock; /* guards `done`; nothing is locked under it */
  pthread_cond_t progress;
  bool done[MAX_STEPS];
};

/* All of it, on the program's threads. */
void run_program(const struct program *program);

/* The same in parts, for a caller that expects errors. run_settle_queues() waits for the work of released queues. */
void run_begin(const struct program *program, struct run *run);
interop_status run_step(struct run *run, int index);
interop_status run_settle_queues(struct run *run);
void run_end(struct run *run);

/* Has a crash, a hang or a kill print the program that was running. */
void run_watch(void);
extern uint64_t run_hang_seconds;
/* If set, callbacks ask it for their result before they do anything. */
extern int (*run_callback_fault)(void);

__attribute__((noreturn, format(printf, 2, 3))) void run_fail(const struct run *run, const char *format, ...);
void run_compare(const struct run *run, const char *what, int index, const uint32_t *actual, const uint32_t *expected,
                 uint32_t count);
void run_check_download(const struct run *run, int step);

struct ledger *ledger_retain(struct ledger *ledger);
void ledger_release(void *ledger);

interop_status run_create(struct run *run, int index);
interop_status run_release(struct run *run, const struct step *step);
/* `step` is NONE while recording. */
interop_status run_command(struct run *run, int queue, const struct command *command, int step);
/* Submits a host task that checks the download of step `witness`. */
interop_status run_check_in_task(struct run *run, int queue, int witness);

#endif
