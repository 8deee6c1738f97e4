/* Transfers whose two sides are both in host memory, or whose host side is partly registered. */
#include "probe.h"
#include "suite.h"

#include <stdlib.h>

CUDA_SUITE(host_transfers);
CUDA_SUITE(provoking_host_transfers);

enum { LARGE = 1 << 18 };

static void check_none_blocks(uint32_t *host, size_t count) {
  const size_t size = count * sizeof *host;
  interop_queue *queue = test_queue();
  interop_buffer *first = buffer_of_kind(queue, count, INTEROP_BUFFER_PINNED_HOST, 0),
                 *second = buffer_of_kind(queue, count, INTEROP_BUFFER_PINNED_HOST, 0);
  for (size_t i = 0; i < count; i++) host[i] = 5;
  struct hold *hold = hold_queue(queue);
  ASSERT_OK(interop_queue_write(queue, first, 0, size, host));
  let_go(hold);
  hold = hold_queue(queue);
  ASSERT_OK(interop_queue_copy(queue, second, 0, first, 0, size));
  let_go(hold);
  hold = hold_queue(queue);
  host[0] = host[count - 1] = 0;
  ASSERT_OK(interop_queue_read(queue, second, 0, size, host));
  let_go(hold);
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_WORDS(host, count, 5);
  interop_buffer_release(second);
  interop_buffer_release(first);
  interop_queue_release(queue);
}

Test(host_transfers, with_a_little_pageable_memory_block_no_submitter) {
  uint32_t words[COUNT];
  check_none_blocks(words, COUNT);
}

Test(host_transfers, with_pinned_memory_block_no_submitter) {
  void *words = NULL;
  enter_primary();
  CU(cuMemHostAlloc(&words, LARGE * sizeof(uint32_t), 0));
  check_none_blocks(words, LARGE);
}

Test(host_transfers, in_a_fill_or_a_replay_block_no_submitter) {
  const uint32_t pattern[] = {1, 2};
  static uint32_t words[LARGE];
  interop_queue *queue = test_queue();
  interop_buffer *first = buffer_of_kind(queue, LARGE, INTEROP_BUFFER_PINNED_HOST, 0),
                 *second = buffer_of_kind(queue, LARGE, INTEROP_BUFFER_PINNED_HOST, 0);
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(interop_queue_copy(queue, second, 0, first, 0, sizeof words));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  struct hold *hold = hold_queue(queue);
  ASSERT_OK(interop_queue_fill(queue, first, pattern, sizeof pattern));
  ASSERT_OK(interop_queue_replay(queue, graph));
  let_go(hold);
  ASSERT_OK(interop_queue_read(queue, second, 0, sizeof words, words));
  ASSERT_OK(interop_queue_wait(queue));
  for (size_t i = 0; i < LARGE; i++) CHECK_EQUAL(words[i], pattern[i % 2]);
  interop_graph_release(graph);
  interop_buffer_release(second);
  interop_buffer_release(first);
  interop_queue_release(queue);
}

Test(host_transfers, on_a_stream_that_the_user_holds_precede_raw_work) {
  enter_primary();
  CUstream stream = new_stream();
  interop_queue *queue = borrow_stream(stream);
  interop_buffer *from = buffer_of_kind(queue, COUNT, INTEROP_BUFFER_PINNED_HOST, 0),
                 *to = buffer_of_kind(queue, COUNT, INTEROP_BUFFER_PINNED_HOST, 0);
  const CUdeviceptr address = address_of(to, queue, INTEROP_READ);
  for (uint32_t round = 1; round <= 20; round++) {
    test_fill(queue, from, round);
    ASSERT_OK(interop_queue_copy(queue, to, 0, from, 0, SIZE));
    ASSERT_RAW_FILLED(stream, address, round);
  }
  interop_buffer_release(to);
  interop_buffer_release(from);
  interop_queue_release(queue);
}

/* Each bit of `registered` stands for a quarter of the array, which gets a registration of its own. */
static void check_partly_registered(unsigned registered) {
  enum { PART = LARGE / 4 };
  uint32_t *array = aligned_alloc(4096, LARGE * sizeof *array);
  for (uint32_t i = 0; i < LARGE; i++) array[i] = i;
  for (size_t i = 0; i < 4; i++)
    if (registered >> i & 1) CU(cuMemHostRegister(array + i * PART, PART * sizeof *array, 0));
  interop_queue *queue = test_queue();
  interop_kernel *add = test_kernel(test_context(), "add");
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_make_from_host(array, LARGE, sizeof *array, INTEROP_READ_WRITE, &buffer));
  ASSERT_OK(test_launch(queue, add, buffer, 7));
  interop_buffer_release(buffer);
  for (uint32_t i = 0; i < LARGE; i++) CHECK_EQUAL(array[i], i + 7);

  buffer = test_buffer(queue, LARGE, 3);
  struct hold *hold = hold_queue(queue);
  ASSERT_OK(interop_queue_read(queue, buffer, 0, LARGE * sizeof *array, array));
  let_go(hold);
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_WORDS(array, LARGE, 3);
  interop_buffer_release(buffer);
  interop_kernel_release(add);
  interop_queue_release(queue);
  for (size_t i = 0; i < 4; i++)
    if (registered >> i & 1) CU(cuMemHostUnregister(array + i * PART));
  free(array);
}

Test(provoking_host_transfers, an_array_goes_both_ways_whichever_parts_other_code_has_registered) {
  static const unsigned layouts[] = {0x1, 0x3, 0x5, 0x6, 0x8, 0xf};
  enter_primary();
  for (size_t i = 0; i < COUNT_OF(layouts); i++) check_partly_registered(layouts[i]);
}

Test(host_transfers, for_a_map_wait_for_a_queues_later_work_only_the_first_time) {
  interop_queue *queue = test_queue();
  interop_buffer *mapped = test_buffer(queue, COUNT, 0), *other = test_buffer(queue, COUNT, 0);
  for (uint32_t round = 0; round < 3; round++) {
    struct hold *hold = NULL;
    void *data = NULL;
    test_fill(queue, mapped, round);
    if (round > 0)
      ASSERT_OK(
          interop_queue_native_command(queue, &(interop_callback){.run = hold_from_inside, .closure = &hold}, 0, NULL));
    for (int i = 0; i < 2; i++) test_fill(queue, other, round);
    ASSERT_OK(interop_buffer_map(mapped, INTEROP_READ, &data));
    ASSERT_WORDS(data, COUNT, round);
    ASSERT_OK(interop_buffer_unmap(mapped, data));
    if (hold) let_go(hold);
  }
  interop_buffer_release(other);
  interop_buffer_release(mapped);
  interop_queue_release(queue);
}

enum transfer { WRITE, READ, COPY, BOX };

static interop_status submit_transfer(interop_queue *queue, enum transfer transfer, interop_buffer *buffer, size_t size,
                                      void *host) {
  const size_t half = interop_buffer_get_size(buffer) / 2;
  switch (transfer) {
  case WRITE: return interop_queue_write(queue, buffer, 0, size, host);
  case READ: return interop_queue_read(queue, buffer, 0, size, host);
  case COPY: return interop_queue_copy(queue, buffer, 0, buffer, half, size);
  default:
    return interop_queue_copy_box(queue, buffer, &(interop_box){0}, buffer, &(interop_box){.offset = half},
                                  (size_t[]){size, 1, 1});
  }
}

/* Only the double is sure to keep the queue's thread in each of those calls. */
Test(host_transfers, on_a_busy_stream_use_the_backlog_exactly_if_they_would_block) {
  enum { SMALL = 64 << 10, PINNED = INTEROP_BUFFER_PINNED_HOST };
  static const struct {
    enum transfer transfer;
    uint32_t flags;
    size_t size;
    bool is_host_pinned, blocks;
  } cases[] = {{WRITE, 0, SMALL, false, false},    {WRITE, 0, SMALL + 1, false, true}, {READ, 0, 1, false, true},
               {WRITE, 0, SMALL + 1, true, false}, {READ, 0, SMALL + 1, true, false},  {WRITE, PINNED, 1, true, true},
               {READ, PINNED, 1, true, true},      {COPY, PINNED, 1, false, true},     {BOX, PINNED, 1, false, true},
               {COPY, 0, SMALL + 1, false, false}};
  static char pageable[SMALL + 1];
  void *pinned = NULL;
  require_double();
  enter_primary();
  CU(cuMemHostAlloc(&pinned, sizeof pageable, 0));
  interop_queue *queue = test_queue();
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    interop_buffer *buffer = buffer_of_kind(queue, SMALL, cases[i].flags, 0);
    struct hold *hold = hold_queue(queue);
    ASSERT_OK(
        submit_transfer(queue, cases[i].transfer, buffer, cases[i].size, cases[i].is_host_pinned ? pinned : pageable));
    cr_expect_eq(runs_at_once(queue, NULL, 0), !cases[i].blocks, "case %zu", i);
    let_go(hold);
    ASSERT_OK(interop_queue_wait(queue));
    interop_buffer_release(buffer);
  }
  interop_queue_release(queue);
  CU(cuMemFreeHost(pinned));
}
