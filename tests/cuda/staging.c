/* Large transfers of pageable memory. */
#include "suite.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

CUDA_SUITE(staging);

enum { LARGE = (5 << 20) + 3, LARGE_SIZE = LARGE * sizeof(uint32_t) };

static uint32_t sent[LARGE], received[LARGE];

static int pretended_processors;

/* Takes the place of libc's, for the library too. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *allowed) {
  CPU_ZERO_S(size, allowed);
  for (int cpu = 0; cpu < pretended_processors; cpu++) CPU_SET_S(cpu, size, allowed);
  return pretended_processors || syscall(SYS_sched_getaffinity, process, size, allowed) > 0 ? 0 : -1;
}

static cpu_set_t require_two_processors(void) {
  cpu_set_t allowed;
  CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  if (CPU_COUNT(&allowed) < 2) cr_skip_test("staging needs two processors");
  return allowed;
}

/* Returns how many copies the double saw. */
static size_t round_trip(void) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, LARGE + 1, 7);
  for (uint32_t i = 0; i < LARGE; i++) sent[i] = i * 2654435761u;
  ASSERT_OK(interop_queue_write(queue, buffer, sizeof *sent, LARGE_SIZE, sent));
  ASSERT_OK(interop_queue_read(queue, buffer, 0, LARGE_SIZE, received));
  ASSERT_OK(interop_queue_wait(queue));
  for (size_t i = 0; i < LARGE; i++) CHECK_EQUAL(received[i], i ? sent[i - 1] : 7);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
  if (!fake) return 0;
  CHECK_EQUAL(fake->calls("cuMemHostRegister"), 0);
  return fake->calls("cuMemcpyAsync");
}

Test(staging, goes_in_chunks_and_locks_no_page_of_the_users) {
  require_two_processors();
  const size_t copies = round_trip();
  CHECK(!fake || copies > 8);
}

Test(staging, can_be_turned_off) {
  require_double();
  setenv("INTEROP_DISABLE", "Staging", 1);
  CHECK_EQUAL(round_trip(), 2);
}

Test(staging, is_left_to_the_driver_on_one_processor) {
  require_double();
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
  CHECK_EQUAL(round_trip(), 2);
}

Test(staging, stays_ahead_of_later_raw_work) {
  require_two_processors();
  enter_primary();
  CUstream stream = new_stream();
  interop_queue *queue = borrow_stream(stream);
  interop_buffer *buffer = test_buffer(queue, LARGE, 0);
  const CUdeviceptr address = address_of(buffer, queue, INTEROP_READ);
  for (size_t i = 0; i < LARGE; i++) sent[i] = 5;
  ASSERT_OK(interop_queue_write(queue, buffer, 0, LARGE_SIZE, sent));
  ASSERT_RAW_FILLED(stream, address + LARGE_SIZE - SIZE, 5);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(staging, reports_a_chunk_that_fails) {
  require_double();
  require_two_processors();
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, LARGE, 0);
  fake->fail_call("cuMemcpyAsync", 4, CUDA_ERROR_UNKNOWN);
  const interop_status submitted = interop_queue_write(queue, buffer, 0, LARGE_SIZE, sent);
  CHECK_EQUAL(submitted ? submitted : interop_queue_wait(queue), INTEROP_ERROR_DRIVER);
  ASSERT_OK(interop_queue_clear_error(queue));
  void *data = NULL;
  CHECK_EQUAL(interop_buffer_map(buffer, INTEROP_READ, &data), INTEROP_ERROR_DRIVER);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

enum { SMALLEST = 16 << 20 };

Test(staging, takes_writes_reads_and_migrations_of_pageable_memory_from_16_mebibytes_up) {
  require_double();
  require_two_processors();
  interop_queue *queue = test_queue();
  interop_buffer *buffer = NULL, *wrapped = NULL;
  void *pinned = NULL;
  size_t copies = 0;
  ASSERT_OK(interop_buffer_create(queue, SMALLEST, 1, 0, &buffer));
  for (size_t size = SMALLEST - 1; size <= SMALLEST; size++) {
    ASSERT_OK(interop_queue_write(queue, buffer, 0, size, sent));
    ASSERT_OK(interop_queue_wait(queue));
    CHECK_EQUAL(calls_since("cuMemcpyAsync", &copies) > 1, size == SMALLEST);
    ASSERT_OK(interop_queue_read(queue, buffer, 0, size, received));
    ASSERT_OK(interop_queue_wait(queue));
    CHECK_EQUAL(calls_since("cuMemcpyAsync", &copies) > 1, size == SMALLEST);
  }

  ASSERT_OK(interop_buffer_make_from_host(sent, SMALLEST, 1, INTEROP_READ_WRITE, &wrapped));
  address_of(wrapped, queue, INTEROP_READ_WRITE);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(calls_since("cuMemcpyAsync", &copies) > 1);
  interop_buffer_release(wrapped);
  CHECK(calls_since("cuMemcpyAsync", &copies) > 1);
  CHECK_EQUAL(fake->calls("cuMemHostRegister"), 0);

  enter_primary();
  CU(cuMemHostAlloc(&pinned, SMALLEST, 0));
  ASSERT_OK(interop_queue_read(queue, buffer, 0, SMALLEST, pinned));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(calls_since("cuMemcpyAsync", &copies), 1);
  CU(cuMemFreeHost(pinned));
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

/* The transfer is large enough for more threads than `most`. The queue's own thread is one of those that feed it. */
static void check_most_threads(int processors, size_t most) {
  static char zeros[36 << 20];
  const size_t size = most < 4 ? SMALLEST : sizeof zeros;
  require_double();
  pretended_processors = processors;
  interop_queue *queue = test_queue();
  interop_buffer *buffer = test_buffer(queue, size / sizeof(uint32_t), 0);
  void *data = NULL;
  ASSERT_OK(interop_buffer_map(buffer, INTEROP_READ, &data)); /* starts the stream that moves use */
  ASSERT_OK(interop_buffer_unmap(buffer, data));
  struct gate *gate = gate_close(queue, NULL);
  gate_wait_until_reached(gate);
  const size_t before = count_threads();
  ASSERT_OK(interop_queue_write(queue, buffer, 0, size, zeros));
  interop_event *written = test_event(queue);
  gate_open(gate);
  while (!has_finished(written)) CHECK(count_threads() < before + most);
  while (count_threads() > before) sched_yield();
  interop_event_release(written);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

Test(staging, takes_no_more_threads_than_processors_and_keeps_none) { check_most_threads(2, 2); }

Test(staging, takes_no_more_than_eight_threads) { check_most_threads(64, 8); }
