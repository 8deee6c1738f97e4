/* Threads yield the processor for a while before they sleep. */
#include "pending.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>

SUITE(staying_awake);

/* A thread may lose the processor between two yields, or sleep on a lock, so one good attempt is enough. */
enum { ATTEMPTS = 20, WAITER_MICROSECONDS = 2900, QUEUE_MICROSECONDS = 90 };

struct sleeper {
  interop_queue *queue;
  interop_event *event;
  int status_file;
  int64_t start;
  atomic_int has_started;
};

static _Thread_local bool is_watched;
static _Atomic int64_t last_yield; /* of the watched thread */

static int64_t microseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Stands in for the C library's. On a busy machine an observer would come too late to see who was awake. */
__attribute__((visibility("default"))) int sched_yield(void) {
  const int result = (int)syscall(SYS_sched_yield);
  if (is_watched) last_yield = microseconds_now();
  return result;
}

static int start_clock(interop_queue *queue, void *closure) {
  (void)queue;
  struct sleeper *sleeper = closure;
  sleeper->status_file = open("/proc/thread-self/stat", O_RDONLY);
  last_yield = sleeper->start = microseconds_now();
  is_watched = true;
  sleeper->has_started = 1;
  return 0;
}

static int64_t time_until_asleep(struct sleeper *sleeper) {
  char text[128] = "";
  AWAIT(&sleeper->has_started, NULL);
  while (!strstr(text, ") S ")) CHECK(pread(sleeper->status_file, text, sizeof text - 1, 0) > 0 && usleep(200) == 0);
  const int64_t awake = last_yield - sleeper->start;
  close(sleeper->status_file);
  return awake;
}

static void *wait_for_queue(void *sleeper) {
  start_clock(NULL, sleeper);
  ASSERT_OK(interop_queue_wait(((struct sleeper *)sleeper)->queue));
  return NULL;
}

static void *flush_queue(void *sleeper) {
  start_clock(NULL, sleeper);
  ASSERT_OK(interop_queue_flush(((struct sleeper *)sleeper)->queue));
  return NULL;
}

static void *wait_for_event(void *sleeper) {
  start_clock(NULL, sleeper);
  ASSERT_OK(interop_event_wait(((struct sleeper *)sleeper)->event));
  return NULL;
}

static int64_t time_waiter(interop_queue *queue, void *(*wait)(void *)) {
  struct gate *gate = gate_close(queue, NULL);
  gate_wait_until_reached(gate);
  OWNED(event) event = test_event(queue);
  struct sleeper sleeper = {.queue = queue, .event = event};
  const pthread_t thread = start_thread(wait, &sleeper);
  const int64_t awake = time_until_asleep(&sleeper);
  gate_open(gate);
  join_thread(thread);
  return awake;
}

TEST(staying_awake, a_thread_that_waits_for_a_backlog_sleeps_only_after_3_ms) {
  void *(*const waits[])(void *) = {wait_for_queue, flush_queue, wait_for_event};
  OWNED(queue) queue = test_queue();
  for (size_t i = 0; i < COUNT_OF(waits); i++)
    for (int attempt = 1; time_waiter(queue, waits[i]) < WAITER_MICROSECONDS; attempt++)
      if (attempt == ATTEMPTS) fail_test(__FILE__, __LINE__, "wait %zu sleeps too soon", i);
}

TEST(staying_awake, a_queues_thread_sleeps_only_after_100_microseconds) {
  OWNED(queue) queue = test_queue();
  for (int64_t attempt = 0, awake = 0; awake < QUEUE_MICROSECONDS; attempt++) {
    CHECK(attempt < ATTEMPTS);
    struct sleeper sleeper = {0};
    ASSERT_OK(submit(interop_queue_host_task, queue, start_clock, &sleeper, NULL, 0));
    awake = time_until_asleep(&sleeper);
    ASSERT_OK(interop_queue_wait(queue));
  }
}
