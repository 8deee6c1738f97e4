/* Runs a grid on the calling thread. One fiber takes the work-items in turn, and another starts only when an item
 * stops at a barrier. This file is built without sanitizers, which don't follow a change of stack. */
#include "driver.h"
#include "kernel_abi.h"

#include <gnu/lib-names.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_SIZE = 128 << 10 };

struct fiber {
  ucontext_t context;
  struct kernel_index item;
  bool finished;
};

struct grid {
  const struct kernel_description *kernel;
  struct kernel_state *state;
  void *const *arguments;
  size_t blocks_left;
  unsigned next_item, item_count;
  bool trapped, block_has_barriers;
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
  grid->block_has_barriers = true;
  yield();
}

/* Backwards, because nothing may rely on the order of blocks. */
static bool start_block(void) {
  if (!grid->blocks_left || grid->trapped) return false;
  grid->state->block = index_in(grid->state->grid_size, --grid->blocks_left);
  grid->next_item = 0;
  grid->block_has_barriers = false;
  return true;
}

static void trap(void) {
  grid->trapped = true;
  yield();
}

static void run_items(void) {
  for (;;) {
    while (grid->next_item < grid->item_count || (!grid->block_has_barriers && start_block())) {
      grid->state->thread = grid->running->item = index_in(grid->state->block_size, grid->next_item++);
      grid->kernel->run_item(grid->arguments);
    }
    grid->running->finished = true;
    yield();
  }
}

static void fiber_start(struct fiber *fiber, void *stack) {
  getcontext(&fiber->context);
  fiber->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
  makecontext(&fiber->context, run_items, 0);
}

/* Returns whether the fiber stopped at a barrier. */
static bool resume(struct fiber *fiber) {
  if (fiber->finished || grid->trapped) return false;
  grid->running = fiber;
  grid->state->thread = fiber->item;
  switch_context(&grid->scheduler, &fiber->context);
  return !fiber->finished;
}

static void run_block(struct fiber *fibers, char *stacks, size_t *started) {
  size_t count = 0;
  for (; grid->next_item < grid->item_count && !grid->trapped; count++) {
    if (count == *started) fiber_start(&fibers[count], stacks + (*started)++ * STACK_SIZE);
    fibers[count].finished = false;
    resume(&fibers[count]);
  }
  for (bool waiting = true; waiting;) {
    waiting = false;
    for (size_t i = 0; i < count; i++) waiting |= resume(&fibers[i]);
  }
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

int grid_run(const struct kernel_description *kernel, struct kernel_index grid_size, struct kernel_index block_size,
             void *const *arguments) {
  struct grid launch = {.kernel = kernel, .state = kernel->state(), .arguments = arguments};
  launch.item_count = block_size.x * block_size.y * block_size.z;
  *launch.state =
      (struct kernel_state){.block_size = block_size, .grid_size = grid_size, .barrier = barrier, .trap = trap};
  struct arena *arena = thread_arena();
  size_t started = 0;
  grid = &launch;
  launch.blocks_left = (size_t)grid_size.x * grid_size.y * grid_size.z;
  while (start_block()) run_block(arena->fibers, arena->stacks, &started);
  grid = NULL;
  return !launch.trapped;
}
