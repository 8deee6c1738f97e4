/* What a wait for a semaphore holds up until its signal comes, with the double's controls as Vulkan. */
#include "other_side.h"

#include <pthread.h>
#include <unistd.h>

static interop_queue *waiter, *other_queue;
static interop_semaphore *semaphore;
static int vulkan;

static void start(void) {
  suite_start();
  if (!fake) cr_skip_test("needs the driver double to play Vulkan");
  waiter = test_queue();
  other_queue = test_queue();
  vulkan = fake->new_semaphore(true);
  const interop_external_semaphore external = {.descriptor = vulkan, .kind = INTEROP_SEMAPHORE_TIMELINE};
  ASSERT_OK(interop_semaphore_import(waiter, &external, &semaphore));
}

static void finish(void) {
  if (!fake) return;
  interop_semaphore_release(semaphore);
  interop_queue_release(other_queue);
  interop_queue_release(waiter);
  close(vulkan);
}

TestSuite(late_signals, .init = start, .fini = finish);

Test(late_signals, hold_up_no_work_from_before_eight_waits) {
  enum { WAITS = 8 };
  interop_buffer *table = test_buffer(other_queue, COUNT, 1), *copy = test_buffer(waiter, COUNT, 0);
  ASSERT_OK(interop_queue_copy(waiter, copy, 0, table, 0, SIZE));
  for (uint64_t value = 1; value <= WAITS; value++) {
    ASSERT_OK(interop_queue_wait_semaphore(waiter, semaphore, value, 0, NULL));
    test_fill(waiter, copy, 3);
  }
  test_fill(other_queue, table, 2);
  ASSERT_FILLED(other_queue, table, 2);
  fake->signal_semaphore(vulkan, WAITS);
  ASSERT_FILLED(waiter, copy, 3);
  interop_buffer_release(copy);
  interop_buffer_release(table);
}

static void *write_and_signal_soon(void *other) {
  usleep(20000);
  enter_primary();
  other_side_fill(*(struct other_side *)other, 0, 2);
  fake->signal_semaphore(vulkan, 1);
  return NULL;
}

Test(late_signals, hold_up_maps_and_the_freeing_of_what_later_commands_use) {
  struct other_side other;
  atomic_int deleted = 0;
  pthread_t thread;
  interop_buffer *shared = share(waiter, IMPORTED, SIZE, &other), *scratch = test_buffer(waiter, COUNT, 0);
  ASSERT_OK(interop_buffer_add_deleter(scratch, count_call, &deleted));
  ASSERT_OK(interop_queue_wait_semaphore(waiter, semaphore, 1, ONE_BUFFER(shared, INTEROP_WRITE)));
  test_fill(waiter, scratch, 1);
  interop_buffer_release(scratch);
  ASSERT_OK(interop_queue_wait(other_queue));
  CHECK_EQUAL(deleted, 0);
  CHECK_EQUAL(pthread_create(&thread, NULL, write_and_signal_soon, &other), 0);
  CHECK_EQUAL(first_word_on_host(shared), 2);
  pthread_join(thread, NULL);
  ASSERT_OK(interop_queue_wait(waiter));
  CHECK_EQUAL(deleted, 1);
  stop_sharing(shared, other);
}
