/* Runs a grid on the calling thread. One fiber takes the work-items in turn, and another starts only when an item
 * stops at a barrier or to meet its warp. This file is built without sanitizers, which don't follow a change of stack.
 */
#include "driver.h"
#include "kernel_abi.h"

#include <gnu/lib-names.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_SIZE = 128 << 10 };

struct fiber {
  ucontext_t context;
  struct kernel_index item;
  unsigned number; /* of the item in its block */
  enum { READY, AT_BARRIER, AT_MEETING, FINISHED } state;
  unsigned mask;            /* the lanes that it is to meet */
  unsigned long long value; /* what it brings them */
  struct kernel_meeting meeting;
};

/* The blocks of a cooperative launch. */
struct team {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  struct kernel_index grid_size, block_size;
  size_t size, arrivals; /* at all its barriers so far */
  bool has_lost_block;
};

struct grid {
  const struct kernel_description *kernel;
  struct kernel_state *state;
  void *const *arguments;
  struct team *team; /* NULL in an ordinary launch */
  size_t first_block, blocks_left;
  unsigned next_item, item_count;
  bool trapped, block_has_waits;
  ucontext_t scheduler;
  struct fiber *running;
};

static _Thread_local struct grid *grid;
static int (*switch_context)(ucontext_t *, const ucontext_t *);

/* Straight from the C library, past AddressSanitizer's wrapper and its warning. */
__attribute__((constructor)) static void find_switch_context(void) {
  *(void **)&switch_context = dlsym(dlopen(LIBC_SO, RTLD_NOW), "swapcontext");
}

static struct kernel_index index_in(struct kernel_index size, size_t number) {
  return (struct kernel_index){(unsigned)(number % size.x), (unsigned)(number / size.x % size.y),
                               (unsigned)(number / size.x / size.y)};
}

static void yield(void) { switch_context(&grid->running->context, &grid->scheduler); }

static void barrier(void) {
  grid->block_has_waits = true;
  grid->running->state = AT_BARRIER;
  yield();
}

static const struct kernel_meeting *meet(unsigned mask, unsigned long long value) {
  struct fiber *fiber = grid->running;
  grid->block_has_waits = true;
  grid->trapped |= !(mask >> fiber->number % WARP_SIZE & 1);
  fiber->state = AT_MEETING;
  fiber->mask = mask;
  fiber->value = value;
  yield();
  return &fiber->meeting;
}

/* Backwards, because nothing may rely on the order of blocks. */
static bool start_block(void) {
  if (!grid->blocks_left || grid->trapped) return false;
  grid->state->block = index_in(grid->state->grid_size, grid->first_block + --grid->blocks_left);
  grid->next_item = 0;
  grid->block_has_waits = false;
  return true;
}

static void trap(void) {
  grid->trapped = true;
  yield();
}

/* Returns false if some block has ended instead of coming. */
static bool await_team(struct team *team) {
  pthread_mutex_lock(&team->lock);
  const size_t needed = (team->arrivals++ / team->size + 1) * team->size;
  pthread_cond_broadcast(&team->changed);
  while (team->arrivals < needed && !team->has_lost_block) pthread_cond_wait(&team->changed, &team->lock);
  const bool all_came = team->arrivals >= needed;
  pthread_mutex_unlock(&team->lock);
  return all_came;
}

/* Traps in an ordinary launch, as on a GPU, and also where a GPU would hang. */
static void grid_barrier(void) {
  barrier();
  if (grid->running->number == 0 && !(grid->team && await_team(grid->team))) trap();
  barrier();
}

static void run_items(void) {
  for (;;) {
    while (grid->next_item < grid->item_count || (!grid->block_has_waits && start_block())) {
      grid->running->number = grid->next_item;
      grid->state->thread = grid->running->item = index_in(grid->state->block_size, grid->next_item++);
      grid->kernel->run_item(grid->arguments);
    }
    grid->running->state = FINISHED;
    yield();
  }
}

static void fiber_start(struct fiber *fiber, void *stack) {
  getcontext(&fiber->context);
  fiber->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
  makecontext(&fiber->context, run_items, 0);
}

static void resume(struct fiber *fiber) {
  if (fiber->state != READY || grid->trapped) return;
  grid->running = fiber;
  grid->state->thread = fiber->item;
  switch_context(&grid->scheduler, &fiber->context);
}

/* Lets a fiber and the lanes that it names go on, if all have come. The fibers are in the order of their items. */
static bool hold_meeting(struct fiber *caller, const struct fiber *start, const struct fiber *end) {
  const unsigned warp = caller->number / WARP_SIZE, mask = caller->mask;
  struct fiber *first = caller;
  while (first > start && first[-1].number / WARP_SIZE == warp) first--;
  struct fiber *members[WARP_SIZE];
  struct kernel_meeting meeting = {0};
  size_t count = 0;
  for (struct fiber *fiber = first; fiber < end && fiber->number / WARP_SIZE == warp; fiber++) {
    const unsigned lane = fiber->number % WARP_SIZE;
    if (!(mask >> lane & 1) || fiber->state == FINISHED) continue;
    if (fiber->state != AT_MEETING || fiber->mask != mask) return false;
    meeting.lanes |= 1U << lane;
    meeting.values[lane] = fiber->value;
    members[count++] = fiber;
  }
  for (size_t i = 0; i < count; i++) {
    members[i]->meeting = meeting;
    members[i]->state = READY;
  }
  return true;
}

/* Returns whether any fiber can go on. Where a GPU would hang, the kernel traps. */
static bool end_waits(struct fiber *fibers, size_t count) {
  bool has_meetings = false, goes_on = false;
  for (size_t i = 0; i < count; i++) {
    if (fibers[i].state != AT_MEETING) continue;
    has_meetings = true;
    goes_on |= hold_meeting(&fibers[i], fibers, fibers + count);
  }
  grid->trapped |= has_meetings && !goes_on;
  for (size_t i = 0; i < count && !has_meetings; i++) {
    if (fibers[i].state != AT_BARRIER) continue;
    fibers[i].state = READY;
    goes_on = true;
  }
  return goes_on && !grid->trapped;
}

static void run_block(struct fiber *fibers, char *stacks, size_t *started) {
  size_t count = 0;
  for (; grid->next_item < grid->item_count && !grid->trapped; count++) {
    if (count == *started) fiber_start(&fibers[count], stacks + (*started)++ * STACK_SIZE);
    fibers[count].state = READY;
    resume(&fibers[count]);
  }
  while (end_waits(fibers, count))
    for (size_t i = 0; i < count; i++) resume(&fibers[i]);
}

/* Each stream's thread maps room for the largest block once, and touches only what it uses. */
struct arena {
  char stacks[MAX_BLOCK_SIZE * STACK_SIZE];
  struct fiber fibers[MAX_BLOCK_SIZE];
};
static pthread_key_t arena_key;

static void arena_free(void *arena) { munmap(arena, sizeof(struct arena)); }

__attribute__((constructor)) static void create_arena_key(void) { pthread_key_create(&arena_key, arena_free); }

static struct arena *thread_arena(void) {
  struct arena *arena = pthread_getspecific(arena_key);
  if (arena) return arena;
  arena = mmap(NULL, sizeof *arena, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) checked(NULL);
  madvise(arena, sizeof *arena, MADV_NOHUGEPAGE);
  pthread_setspecific(arena_key, arena);
  return arena;
}

static void run_blocks(struct grid *launch, struct kernel_index grid_size, struct kernel_index block_size) {
  launch->state = launch->kernel->state();
  launch->item_count = block_size.x * block_size.y * block_size.z;
  *launch->state = (struct kernel_state){.block_size = block_size,
                                         .grid_size = grid_size,
                                         .barrier = barrier,
                                         .grid_barrier = grid_barrier,
                                         .trap = trap,
                                         .meet = meet};
  struct arena *arena = thread_arena();
  size_t started = 0;
  grid = launch;
  while (start_block()) run_block(arena->fibers, arena->stacks, &started);
  grid = NULL;
}

int grid_run(const struct kernel_description *kernel, struct kernel_index grid_size, struct kernel_index block_size,
             void *const *arguments) {
  struct grid launch = {.kernel = kernel, .arguments = arguments};
  launch.blocks_left = (size_t)grid_size.x * grid_size.y * grid_size.z;
  run_blocks(&launch, grid_size, block_size);
  return !launch.trapped;
}

static void *run_member(void *data) {
  struct grid *member = data;
  struct team *team = member->team;
  run_blocks(member, team->grid_size, team->block_size);
  pthread_mutex_lock(&team->lock);
  team->has_lost_block = true;
  pthread_cond_broadcast(&team->changed);
  pthread_mutex_unlock(&team->lock);
  return NULL;
}

int grid_run_together(const struct kernel_description *kernel, struct kernel_index grid_size,
                      struct kernel_index block_size, void *const *arguments) {
  const size_t count = (size_t)grid_size.x * grid_size.y * grid_size.z;
  struct team team = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, grid_size, block_size, .size = count};
  struct grid members[count];
  pthread_t threads[count];
  for (size_t i = 0; i < count; i++) {
    members[i] =
        (struct grid){.kernel = kernel, .arguments = arguments, .team = &team, .first_block = i, .blocks_left = 1};
    if (pthread_create(&threads[i], NULL, run_member, &members[i])) abort();
  }
  bool trapped = false;
  for (size_t i = 0; i < count; i++) {
    pthread_join(threads[i], NULL);
    trapped |= members[i].trapped;
  }
  return !trapped;
}
