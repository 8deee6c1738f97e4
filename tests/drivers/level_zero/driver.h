/* The inside of the test driver. One lock guards all of it. */
#ifndef TEST_ZE_DRIVER_H
#define TEST_ZE_DRIVER_H

#include "control.h"

#include <level_zero/ze_ddi.h>
#include <pthread.h>

#define EXPORT __attribute__((visibility("default")))

/* Defines the function from which the loader gets one table of entry points. */
#define TABLE(Name, name, ...)                                                                                         \
  EXPORT ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version, ze_##name##_dditable_t *table) {             \
    (void)version;                                                                                                     \
    __VA_ARGS__;                                                                                                       \
    return ZE_RESULT_SUCCESS;                                                                                          \
  }
#define ENTRY(Name, Function) table->pfn##Function = test_ze##Name##Function
/* For a call of API 1.`minor` that older headers lack. Its slot is the one after `previous`. */
#define NEWER_ENTRY(minor, previous, function)                                                                         \
  (offers_call_of(version, minor) ? (void)(((void (**)(void)) & table->previous)[1] = (void (*)(void))(function))      \
                                  : (void)0)

/* objects.c */

extern pthread_mutex_t driver_lock;
extern bool devices_are_lost;

__attribute__((noreturn, format(printf, 1, 2))) void violation(const char *format, ...);
#define RULE(condition, ...) ((condition) ? (void)0 : violation(__VA_ARGS__))

struct call {
  const char *function;
  long count;
  struct call *next;
};
ze_result_t call_enter(struct call *call, bool may_fail);
void call_leave(const ze_result_t *unused);

/* The first line of every entry point. It holds the lock until the function returns. */
#define BEGIN_AS(name, may_fail)                                                                                       \
  static struct call call = {name, 0, NULL};                                                                           \
  __attribute__((cleanup(call_leave))) const ze_result_t injected = call_enter(&call, may_fail);                       \
  if (injected != ZE_RESULT_SUCCESS) return injected
/* Entry points are named test_<function>, so that none binds to the loader's. */
#define BEGIN_CALL BEGIN_AS(&__func__[sizeof "test_" - 1], true)
#define BEGIN_DESTRUCTOR BEGIN_AS(&__func__[sizeof "test_" - 1], false)

struct object {
  uintptr_t handle;
  size_t extent; /* 1, or the size of an allocation, whose handle is its address */
  enum test_ze_kind kind;
  struct object *parent, *context;
  long children[TEST_ZE_KIND_COUNT];
  long uses;   /* by unfinished commands */
  bool in_use; /* by a call that other threads must not overlap */
};

/* `handle` is 0 for a fresh one. */
void *object_create(enum test_ze_kind kind, size_t size, struct object *parent, uintptr_t handle, size_t extent);
/* The live object with that handle, or the allocation with that address in it, or NULL. */
struct object *object_at(const void *handle);
void *object_get(enum test_ze_kind kind, const void *handle);
/* Checks that nothing needs the object any more, and frees it. */
void object_destroy(struct object *object);
/* For calls that aren't thread-safe on one handle: gives another thread the chance to overlap, and catches it. */
void object_claim(struct object *object);
void *allocate(size_t size);
uint32_t random_below(uint32_t bound);

/* device.c */

enum { MOST_DEVICES = 3, DISCRETE_DEVICE = 1, INTEGRATED_DEVICE = 2, MAX_PATTERN_SIZE = 16 };
enum { MAX_GROUP_SIZE = 256, MAX_GROUP_COUNT_YZ = 65535, LOCAL_MEMORY_SIZE = 65536, TICKS_PER_SECOND = 12000000 };
enum { COMPUTE_GROUP = 1, COPY_GROUP = 0, GROUP_COUNT = 2 }; /* not in the usual order, on purpose */
#define MAX_ALLOCATION (UINT64_C(1) << 30)

bool is_first_version(void);
int device_index(ze_device_handle_t device);
ze_device_handle_t device_handle(int index);
bool devices_are_peers(int first, int second);
size_t group_pattern_limit(uint32_t ordinal);
/* Answers a query for a list of `total` items, and gives the number to write. */
uint32_t clamp_count(uint32_t *count, const void *items, uint32_t total);

/* Whether the table that the loader asks for has room for a call of API 1.`minor`, and the driver has the call. */
bool offers_call_of(ze_api_version_t asked, int minor);

/* list.c */

long list_kept_patterns(const void *list);

/* memory.c */

struct allocation {
  struct object object;
  ze_memory_type_t type;
  int device; /* or -1 */
  char *bytes;
};

extern size_t bytes_allocated[ZE_MEMORY_TYPE_SHARED + 1];
/* The allocation with that address in it, or NULL. */
struct allocation *allocation_at(const void *address);

/* event.c */

struct event {
  struct object object;
  uint32_t index, timestamp;
  ze_event_scope_flags_t signal_scope, wait_scope;
  bool signalled;
};

/* For a list on `device` in `context`. */
struct event *event_get_for_list(ze_event_handle_t handle, const struct object *context, int device);
void event_signal(struct event *event);
void clock_set(uint32_t ticks);

/* module.c and opencl.c */

struct argument {
  enum { ARGUMENT_UNSET, ARGUMENT_POINTER, ARGUMENT_LOCAL, ARGUMENT_VALUE } kind;
  size_t size;
  void *data; /* the pointer, or a copy of the value */
};

struct kernel {
  struct object object;
  int device;
  char *name;
  void *checker, *runner; /* cl_kernels: one for callers and one for the driver's thread */
  ze_kernel_indirect_access_flags_t indirect_access;
  uint32_t argument_count, group[3], required_group[3], local_size;
  struct argument arguments[];
};

extern char build_flags[1024];
void argument_assign(struct argument *to, const struct argument *from);
void argument_clear(struct argument *argument);

/* engine.c */

enum { MOST_WAITS = 8 };

struct command {
  struct command *next;
  enum { COMMAND_BARRIER, COMMAND_COPY, COMMAND_ROWS, COMMAND_FILL, COMMAND_LAUNCH } type;
  char *to;
  const char *from; /* for a fill, NULL if it has a copy of its pattern */
  char pattern[MAX_PATTERN_SIZE];
  size_t size, pattern_size, rows, slices, to_pitch, from_pitch, to_slice_pitch, from_slice_pitch;
  struct {
    void *runner;
    size_t global[3], group[3];
    uint32_t argument_count;
    struct argument *arguments;
  } launch;
  ze_event_handle_t signal, waits[MOST_WAITS];
  uint32_t wait_count, use_count;
  uintptr_t *uses; /* the handles of all that it needs */
};

/* The unfinished commands of an immediate list or a queue. */
struct engine {
  struct command *first, *last;
  struct engine *next_busy;
};

void command_use(struct command *command, const struct object *object);
struct command *command_clone(const struct command *command);
void command_free(struct command *command);
void engine_start(void);
void engine_submit(struct engine *engine, struct command *command);
/* Waits until `*flag` is true, or with a NULL flag until the engine is empty. */
ze_result_t engine_wait(const bool *flag, const struct engine *engine, uint64_t timeout);
void engine_notify(void);
void engine_hold(bool held);
void engine_settle(void);
void engine_lose_devices(void);

/* The host's address of `size` bytes that a command names, which then uses their allocation. */
char *memory_resolve(struct command *command, const struct object *context, int device, const void *address,
                     size_t size, bool may_be_system);

#endif
