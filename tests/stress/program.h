/* A random program: a list of steps whose serial execution defines the right result.
 *
 * Steps are dealt out to threads. A step waits only until the earlier steps that conflict with it have been submitted,
 * so everything else really races, and all order between devices is left to the library. Sizes count 32-bit words. */
#ifndef STRESS_PROGRAM_H
#define STRESS_PROGRAM_H

#include "world.h"

#include <stdio.h>

enum { NONE = -1, MAX_OBJECTS = 64, MAX_STEPS = 256, MAX_THREADS = 8, MAX_GRAPH_COMMANDS = 80 };

/* ADD commutes with itself, so threads add to one buffer at once, and the library must put them in some order. */
enum operation { FILL, COPY, MIX, ADD, UPLOAD, DOWNLOAD };
enum means { BUILT_IN, KERNEL, NATIVE_COMMAND, RAW_CALL, HOST_TASK, DEVICE_TASK, MEANS_COUNT };

struct operand {
  int buffer; /* or NONE */
  uint32_t offset, access;
};

struct command {
  enum operation operation;
  enum means means;
  struct operand to, from;
  uint32_t count, salt;
  uint32_t delay; /* before a kernel or a task does its work, in units of some microseconds */
  bool releases;  /* a launch makes and drops a kernel of its own, and a task drops a reference to a buffer */
};

enum object_kind { CONTEXT, QUEUE, BUFFER, EVENT, GRAPH };
enum variety {
  PLAIN,
  BORROWED,     /* queues and buffers */
  TRANSFERRED,  /* queues, buffers and events */
  WITH_PROGRAM, /* contexts */
  PROFILING,    /* queues */
  OUT_OF_ORDER,
  PINNED, /* buffers */
  MANAGED,
  SHAREABLE,
  POINTER,
  WRAPPED_HOST,
  VIEW,
  VARIETY_COUNT
};

/* What stands between a root, a queue or a context and its end. All are sets of objects. */
struct lifetime {
  uint64_t holders;     /* whose releases it waits for, itself included */
  uint64_t queues;      /* all of whose work it waits for */
  uint64_t roots;       /* likewise */
  uint64_t open_queues; /* where a root may have work until its release: raw work, or ordering its home queue */
  bool returns_late;    /* lent memory whose last release may be unable to wait */
  bool may_end_in_task;
};

struct object {
  enum object_kind kind;
  enum variety variety;
  size_t site;
  int parent; /* a view's buffer; a queue's context if that is not the site's; else the queue it is made on */

  bool has_last_event; /* a queue that the test waits for in the end, through an event from just before its release */
  bool is_watched;     /* a root with a deleter, or a queue or a context with an attachment */
  uint32_t end_delay;  /* the microseconds that the deleter or destructor takes */
  int release;         /* the step */
  struct lifetime lifetime;

  int root; /* the buffer that holds a buffer's memory */
  uint32_t offset, count, salt;
  bool constant; /* only read once it has its first contents */
  bool is_svm;   /* the kind of a borrowed or transferred root's memory */

  int witness; /* a download that has finished when an event has, or NONE */

  bool by_buffers; /* a graph's commands are ordered by nothing else */
  size_t command_count;
  struct command commands[MAX_GRAPH_COMMANDS];
};

enum action { CREATE, RELEASE, SUBMIT, REPLAY, DEPEND, WAIT_EVENT, POLL_EVENT, WAIT_QUEUE, FLUSH, ACTION_COUNT };

/* Sets of objects. */
struct claims {
  uint64_t uses, owns;          /* handles */
  uint64_t reads, adds, writes; /* the contents of roots */
};

/* A step's thread does it, or leaves it to a host task, to a deleter, or to the deleter of a task's release. */
enum doer { BY_THREAD, BY_TASK, BY_DELETER, BY_DELETER_IN_TASK, DOER_COUNT };

struct step {
  enum action action;
  unsigned thread;
  int queue, object;
  int witness;
  struct command command;
  uint64_t returns; /* the roots whose memory a release hands back to its owner */
  struct claims claims;
  int after; /* a step that must have been done or handed over first, or NONE */

  enum doer doer;
  int carrier;   /* the queue of that task, or of the buffer with that deleter */
  bool declares; /* the task declares the command's buffers, so they may be released before it runs */
};

/* What a step gives to a queue. */
struct work {
  int queue;              /* or NONE */
  uint64_t reads, writes; /* roots */
};

struct program {
  const struct world *world;
  uint64_t seed;
  unsigned thread_count;
  int object_count, step_count;
  int prologue; /* the steps that make the first queue and the constant buffer */
  struct object objects[MAX_OBJECTS];
  struct step steps[MAX_STEPS];
  struct work work[MAX_STEPS], carrier_work[MAX_STEPS];
};

struct shape {
  unsigned max_threads, max_steps;
  uint32_t scale;        /* multiplies the size of buffers */
  unsigned context_odds; /* one queue in so many gets a context of its own */
  unsigned build_odds;   /* one such context in so many builds a program; 0 for none */
  bool delegates;        /* tasks and deleters submit and release, deleters are slow, and there are attachments */
  uint64_t stall_period; /* a seed that is a multiple has a deleter that outlasts a wait's patience; 0 for none */
  uint32_t large_count;  /* the size of buffers of which a CUDA device holds only one; 0 for none */
  bool has_long_graphs;  /* some have tens of commands, and some programs start with a very wide one */
};

void program_generate(const struct world *world, const struct shape *shape, uint64_t seed, struct program *program);
/* Fills in the work of each step and the lifetime of each object. */
void program_find_lifetimes(struct program *program);
void program_print(const struct program *program, FILE *file);
const char *kind_name(const struct object *object);

static inline uint64_t bit(int object) { return object == NONE ? 0 : UINT64_C(1) << object; }
static inline bool is_root(const struct object *object) { return object->kind == BUFFER && object->variety != VIEW; }
static inline bool is_task(const struct command *command) { return command->means >= HOST_TASK; }
static inline bool is_lent(const struct object *root) {
  return root->variety == BORROWED || root->variety == WRAPPED_HOST;
}
static inline bool starts_defined(const struct object *root) { return is_lent(root) || root->variety == TRANSFERRED; }

/* Whether it is a task with a reference of its own to its target, which may turn out to be the last. */
static inline bool drops_reference(const struct program *program, const struct command *command) {
  return command->releases && is_task(command) && command->to.buffer != NONE &&
         !is_lent(&program->objects[program->objects[command->to.buffer].root]);
}

static inline int first_from(uint64_t set, int index) {
  return index < MAX_OBJECTS && set >> index ? index + __builtin_ctzll(set >> index) : NONE;
}
#define FOR_EACH_IN(index, set)                                                                                        \
  for (int(index) = first_from(set, 0); (index) != NONE; (index) = first_from(set, (index) + 1))

/* Serial execution, in model.c. */
struct model {
  uint32_t *contents[MAX_OBJECTS]; /* of roots that are defined */
  uint32_t *downloads[MAX_STEPS];
};
void operation_apply(enum operation operation, uint32_t *to, const uint32_t *from, uint32_t count, uint32_t salt);
uint32_t *words_from_salt(uint32_t count, uint32_t salt);
void model_run(const struct program *program, int step_count, struct model *model);
void model_free(struct model *model);

#endif
