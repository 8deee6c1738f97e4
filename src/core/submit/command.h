/* A command on its way from a public call to the driver. It starts on the caller's stack, and is cloned only if it has
 * to wait in a backlog or a recording. */
#ifndef CORE_SUBMIT_COMMAND_H
#define CORE_SUBMIT_COMMAND_H

#include "core/memory/conflict.h"
#include "core/memory/use.h"

enum command_kind {
  COMMAND_LAUNCH,
  COMMAND_COPY,
  COMMAND_COPY_BOX,
  COMMAND_FILL,
  COMMAND_NATIVE,
  COMMAND_WRITE,
  COMMAND_READ,
  COMMAND_HOST_TASK,
  COMMAND_REPLAY,
  COMMAND_USERS_GRAPH, /* the one command of a graph that wraps the user's; it only declares the buffers */
  COMMAND_GET_NATIVE,  /* stands for the raw work that follows */
  COMMAND_SIGNAL,
  COMMAND_AWAIT_SIGNAL,
  COMMAND_DEPEND,
  COMMAND_RECORD_EVENT,
  COMMAND_ORDER /* only waits for the other uses of a storage that is being released */
};

struct command_traits {
  const char *name;
  bool is_recordable;
  bool is_always_planned; /* it is more than a use of its buffers on the device */
  bool has_spans, is_transfer, has_callback, has_event;
  bool has_launchers;   /* it uses a kernel, a graph or a semaphore, whose release waits for it */
  bool hands_over;      /* it stands for another API's or process's use of its buffers' homes */
  bool lends_buffers;   /* to the user, who asks for them later */
  bool ignores_failure; /* it goes through on a failed queue */
};

/* In the header, so that the compiler drops what a kind doesn't need. */
static const struct command_traits command_traits[] = {
    [COMMAND_LAUNCH] = {"launch", .is_recordable = true, .has_launchers = true},
    [COMMAND_COPY] = {"copy", .is_recordable = true, .has_spans = true, .is_transfer = true},
    [COMMAND_COPY_BOX] = {"copy_box", .is_recordable = true, .has_spans = true, .is_transfer = true},
    [COMMAND_FILL] = {"fill", .is_recordable = true, .has_spans = true},
    [COMMAND_NATIVE] = {"native_command", .is_recordable = true, .has_callback = true, .lends_buffers = true},
    [COMMAND_WRITE] = {"write", .has_spans = true, .is_transfer = true},
    [COMMAND_READ] = {"read", .has_spans = true, .is_transfer = true},
    [COMMAND_HOST_TASK] = {"host_task", .is_always_planned = true, .has_callback = true, .lends_buffers = true},
    [COMMAND_REPLAY] = {"replay", .is_always_planned = true, .has_launchers = true},
    [COMMAND_USERS_GRAPH] = {.name = "graph"},
    [COMMAND_GET_NATIVE] = {"get_native", .is_always_planned = true, .lends_buffers = true},
    [COMMAND_SIGNAL] = {"signal_semaphore", .is_always_planned = true, .has_launchers = true, .hands_over = true},
    [COMMAND_AWAIT_SIGNAL] = {"wait_semaphore", .is_always_planned = true, .has_launchers = true, .hands_over = true},
    [COMMAND_DEPEND] = {"depend_on", .is_always_planned = true, .has_event = true},
    [COMMAND_RECORD_EVENT] = {"record_event", .has_event = true, .ignores_failure = true},
    [COMMAND_ORDER] = {"release", .is_always_planned = true, .ignores_failure = true}};

/* What the planner works out. A command that needs no planner has none. */
struct plan {
  size_t use_count, conflict_count;
  struct use *uses;           /* in the order of use_compare */
  struct conflict *conflicts; /* held in a backlog */
  uint64_t sequence;
  struct ticket ticket; /* of a command in a backlog that uses windows; else its number is 0 */
  bool wants_checkpoint;
};

#define FOR_EACH_USE(each, plan)                                                                                       \
  for (struct use * (each) = (plan)->uses; (each) != (plan)->uses + (plan)->use_count; (each)++)

struct command {
  enum command_kind kind;
  bool accepted, cloned; /* what became of a submission */
  size_t arg_count;
  const interop_arg *args;   /* the buffers of every kind of command, as the user gave them */
  struct replica **replicas; /* where `lends_buffers`: one for each of `args`, once bound */
  union {
    struct {
      size_t offsets[2];    /* in their storages, one for each of `args` */
      struct span spans[2]; /* the same, once bound */
      size_t size, pattern_size;
      const void *host; /* of a write or a read, or a fill's pattern */
      struct box box;   /* of COMMAND_COPY_BOX, unless `size` is 0 */
    } transfer;
    struct {
      interop_kernel *kernel;
      struct launch launch; /* its `args` are those above, with each buffer's `data` bound */
    };
    struct {
      interop_semaphore *semaphore; /* or NULL */
      uint64_t value;
    } hand_over;
    interop_callback callback;
    interop_event *event;
    interop_graph *graph;
    bool needs_slice;        /* of COMMAND_GET_NATIVE */
    struct storage *storage; /* of COMMAND_ORDER */
  };
  struct plan plan; /* this and the next only in a clone */
  struct command *next;
};

/* For a command with none, as adding even 0 to NULL is undefined. */
static const interop_arg no_args[1];

static inline void command_start(struct command *command, enum command_kind kind, size_t count,
                                 const interop_arg *args) {
  command->kind = kind;
  command->accepted = command->cloned = false;
  command->arg_count = count;
  command->args = args;
}

static inline interop_buffer *buffer_of(const interop_arg *arg) { return (interop_buffer *)arg->data; }

__attribute__((cold)) interop_status command_refuse_buffer(const struct command *command, size_t index,
                                                           const char *name);

/* Checks args[index], a buffer. `name` is for messages, and NULL means "args[index]" or "buffers[index]". */
static ALWAYS_INLINE interop_status command_check_buffer(const struct command *command, enum command_kind kind,
                                                         const interop_arg *arg, const char *name) {
  const uint32_t access = kind == COMMAND_HOST_TASK ? arg->access & ~(uint32_t)INTEROP_ON_HOST : arg->access;
  if (LIKELY(arg->data && !arg->size && access < INTEROP_ON_HOST && buffer_of(arg)->allows[access])) return INTEROP_OK;
  (void)command_refuse_buffer(command, (size_t)(arg - command->args), name);
  return INTEROP_ERROR_INVALID_ARGUMENT;
}

/* For a command whose arguments are all buffers. */
static ALWAYS_INLINE interop_status command_check_declared(const struct command *command, enum command_kind kind,
                                                           const interop_arg *arg) {
  REQUIRE(arg->kind == INTEROP_ARG_BUFFER, "buffers[%zu] has kind %u, and is not a buffer",
          (size_t)(arg - command->args), arg->kind);
  return command_check_buffer(command, kind, arg, NULL);
}

/* Where a launch's argument goes for the driver. */
static ALWAYS_INLINE interop_arg *command_bound(const struct command *command, enum command_kind kind, size_t index) {
  return kind == COMMAND_LAUNCH ? (interop_arg *)&command->launch.args[index] : NULL;
}

/* Turns args[index], a buffer, into what the driver takes, once its replica in the queue's place is known. */
static ALWAYS_INLINE interop_status command_bind(struct command *command, enum command_kind kind, size_t index,
                                                 interop_buffer *buffer, struct replica *replica, interop_arg *bound) {
  void *slice;
  if (kind == COMMAND_LAUNCH) bound->kind = replica->argument_kind;
  if (command_traits[kind].has_spans)
    command->transfer.spans[index] = (struct span){&replica->memory, command->transfer.offsets[index] - replica->base};
  else if (kind == COMMAND_LAUNCH)
    return buffer_get_argument(buffer, replica, (void **)&bound->data);
  else if (command_traits[kind].lends_buffers)
    command->replicas[index] = replica; /* NOLINT(clang-analyzer-core.NullDereference): it can't read the traits */
  if (kind == COMMAND_GET_NATIVE && command->needs_slice && replica->slice_mask)
    return buffer_get_slice(buffer, replica, &slice);
  return INTEROP_OK;
}

/* One use for each buffer among the arguments, sorted. Fails if two of them can't both be done. */
interop_status command_list_uses(const struct command *command, struct use *uses, size_t *count);
/* Binds the argument of a use that has its replica, or only checks it if that has no memory yet. Needs the storage's
 * lock. */
interop_status command_bind_use(struct command *command, const struct use *use);

/* One allocation, with the plan, the values, the pattern and the closure. It takes no references. */
struct command *command_clone(const struct command *command, const struct plan *plan);

static inline void command_list_append(struct command_list *list, struct command *command) {
  *(list->first ? &list->last->next : &list->first) = command;
  list->last = command;
}

#endif
