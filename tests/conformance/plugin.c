/* The functions that host.c calls. */
#include "objects.h"

void work(void);
void migrate(void);
void abandon(void);
void release_at_exit(void);

void work(void) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  run_kernel(queue, "mix_in", x, 2);
  host_mix(queue, x, 3);
  ASSERT_FILLED(queue, x, mixed(mixed(1, 2), 3));
  ASSERT_ERROR(INVALID_ARGUMENT, "queue", interop_queue_wait(NULL));
  release_shared();
}

/* There and back, and the second read in each place finds its copy fresh. */
void migrate(void) {
  OWNED(queue) home = test_queue();
  OWNED(queue) elsewhere = test_queue_elsewhere();
  OWNED(buffer) x = test_buffer(home, WORDS, 1);
  for (int i = 0; i < 2; i++) ASSERT_FILLED(elsewhere, x, 1);
  test_fill(elsewhere, x, 2);
  for (int i = 0; i < 2; i++) ASSERT_FILLED(home, x, 2);
}

/* Volatile, so that a leak checker finds what is abandoned. */
static struct holdings {
  interop_queue *volatile queue;
  void *volatile objects[RAW_KIND_COUNT];
} holdings[3];

static void hold_one_of_each(struct holdings *held) {
  held->queue = test_queue();
  FOR_EACH_KIND(kind) {
    /* A kernel's native program would have to outlive the process. */
    if (kind == RAW_KERNEL) break;
    const struct specimen specimen = specimen_create(held->queue, kind, INTEROP_TRANSFER);
    held->objects[kind] = specimen_adopt(&specimen);
  }
  held->objects[RAW_KERNEL] = kernel_of(held->objects[RAW_PROGRAM], "add");
  host_mix(held->queue, held->objects[RAW_MEMORY], 1);
  test_fill(held->queue, held->objects[RAW_MEMORY], 2);
  ASSERT_OK(interop_queue_wait(held->queue));
}

void abandon(void) {
  hold_one_of_each(holdings);
  struct gate *gate = gate_close(holdings->queue, NULL);
  test_fill(holdings->queue, holdings->objects[RAW_MEMORY], 3);
  gate_wait_until_reached(gate);
}

static void release_all(const struct holdings *held) {
  FOR_EACH_KIND(kind) object_release(kind, held->objects[kind]);
  interop_queue_release(held->queue);
}

static void release_after_the_drivers(void) { release_all(&holdings[0]); }
static void release_before_the_drivers(void) { release_all(&holdings[1]); }
static bool has_static_holdings;

__attribute__((destructor)) static void release_statically(void) {
  if (has_static_holdings) release_all(&holdings[2]);
}

void release_at_exit(void) {
  CHECK_EQUAL(atexit(release_after_the_drivers), 0);
  for (size_t i = 0; i < COUNT_OF(holdings); i++) hold_one_of_each(&holdings[i]);
  has_static_holdings = true;
  CHECK_EQUAL(atexit(release_before_the_drivers), 0);
}
