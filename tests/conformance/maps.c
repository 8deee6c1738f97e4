#include "conformance.h"

SUITE(maps);

static uint32_t *map_words(interop_buffer *buffer, uint32_t access) {
  void *data = NULL;
  ASSERT_OK(interop_buffer_map(buffer, access, &data));
  return data;
}

static void check_round_trip(interop_queue *home, interop_queue *peer) {
  for (uint32_t flags = 0; flags <= INTEROP_BUFFER_PINNED_HOST; flags++) {
    OWNED(buffer) x = new_buffer(home, 2 * BYTES, flags);
    OWNED(buffer) region = test_region(x, BYTES, BYTES);
    OWNED(buffer) view = test_view(x, BYTES, BYTES);
    interop_buffer *const parts[] = {region, view};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
      test_fill(home, x, 1);
      run_kernel(peer, "slow_add", x, 2);
      uint32_t *words = map_words(parts[i], INTEROP_READ_WRITE);
      ASSERT_WORDS(words, WORDS, 3);
      words[1] = 8;
      ASSERT_OK(interop_buffer_unmap(parts[i], words));
      run_kernel(peer, "add", x, 1);
      words = map_words(x, INTEROP_READ);
      ASSERT_WORDS(words, WORDS + 1, 4);
      CHECK_EQUAL(words[WORDS + 1], 9);
      ASSERT_OK(interop_buffer_unmap(x, words));
    }
  }
}
TEST(maps, wait_for_writers_and_pass_changes_on) { for_each_peer(check_round_trip); }

TEST(maps, of_wrapped_memory_are_the_array_and_hold_the_buffer) {
  uint32_t words[2 * WORDS] = {0};
  atomic_int deletions = 0;
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = wrap_words(words, COUNT_OF(words), INTEROP_READ_WRITE);
  interop_buffer *high = test_region(x, BYTES, BYTES);
  ASSERT_OK(interop_buffer_add_deleter(x, count_call, &deletions));
  run_kernel(queue, "slow_add", x, 2);
  CHECK(map_words(high, INTEROP_READ) == words + WORDS);
  ASSERT_WORDS(words + WORDS, WORDS, 2);
  drop_buffer(&x);
  interop_buffer_release(high);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(deletions, 0);
  ASSERT_OK(interop_buffer_unmap(high, words + WORDS));
  CHECK_EQUAL(deletions, 1);
  ASSERT_WORDS(words, COUNT_OF(words), 2);
}

TEST(maps, of_a_region_wait_for_none_of_its_neighbours) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) low = test_region(x, 0, BYTES);
  OWNED(buffer) high = test_region(x, BYTES, BYTES);
  ASSERT_OK(interop_queue_wait(queue));
  struct gate *gate = gate_close(queue, low);
  uint32_t *words = map_words(high, INTEROP_READ_WRITE);
  ASSERT_WORDS(words, WORDS, 1);
  gate_open(gate);
  run_kernel(queue, "add", low, 2);
  ASSERT_FILLED(queue, low, 3);
  ASSERT_OK(interop_buffer_unmap(high, words));
}

TEST(maps, keep_out_what_conflicts_and_nothing_else) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) high = test_region(x, BYTES, BYTES);
  const uint32_t two = 2;
  void *other = NULL;
  uint32_t *first = map_words(high, INTEROP_READ), *second = map_words(x, INTEROP_READ), word = 0;
  ASSERT_FILLED(queue, x, 1);
  REFUSED(INVALID_STATE, "are mapped", interop_queue_fill(queue, high, &two, sizeof two));
  REFUSED(INVALID_STATE, "mapped already", interop_buffer_map(high, INTEROP_WRITE, &other));
  ASSERT_OK(interop_buffer_unmap(x, second));
  ASSERT_ERROR(INVALID_STATE, "are mapped", test_launch(queue, kernel_for(queue, "add"), x, 2));
  ASSERT_OK(interop_buffer_unmap(high, first));

  first = map_words(high, INTEROP_READ_WRITE);
  REFUSED(INVALID_STATE, "are mapped", interop_queue_read(queue, x, BYTES - 3, sizeof word, &word));
  REFUSED(INVALID_STATE, "mapped already", interop_buffer_map(x, INTEROP_READ, &other));
  struct raw_span span;
  ASSERT_ERROR(INVALID_STATE, "are mapped", raw()->buffer_get_native(high, queue, INTEROP_READ, &span));
  ASSERT_OK(interop_queue_read(queue, x, BYTES - 4, sizeof word, &word));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(word == 1 && !other);
  ASSERT_OK(interop_buffer_unmap(high, first));
  ASSERT_FILLED(queue, x, 1);
}

TEST(maps, end_once_and_only_by_their_own_pointer) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(buffer) view = test_view(x, 0, BYTES);
  uint32_t *words = map_words(x, INTEROP_READ);
  INVALID("which no map of", interop_buffer_unmap(x, words + 1));
  REFUSED(INVALID_STATE, "is not mapped", interop_buffer_unmap(view, words));
  ASSERT_OK(interop_buffer_unmap(x, words));
  REFUSED(INVALID_STATE, "is not mapped", interop_buffer_unmap(x, words));
  INVALID("buffer", interop_buffer_unmap(NULL, words));
  test_fill(queue, x, 2);
  ASSERT_FILLED(queue, x, 2);
}

static int map_from_inside(interop_queue *queue, void *buffer) {
  void *data = NULL;
  (void)queue;
  return interop_buffer_map(buffer, INTEROP_READ, &data) != INTEROP_ERROR_INVALID_STATE;
}

TEST(maps, with_bad_access_or_in_a_callback_are_refused) {
  const uint32_t words[WORDS] = {0};
  void *data = NULL;
  OWNED(queue) queue = test_queue();
  OWNED(buffer) constant = wrap_words(words, WORDS, INTEROP_READ);
  INVALID("access", interop_buffer_map(constant, INTEROP_READ_WRITE, &data));
  INVALID("access", interop_buffer_map(constant, 0, &data));
  INVALID("data", interop_buffer_map(constant, INTEROP_READ, NULL));
  INVALID("buffer", interop_buffer_map(NULL, INTEROP_READ, &data));
  for (size_t i = 0; i < COUNT_OF(callback_kinds); i++)
    ASSERT_OK(submit(callback_kinds[i], queue, map_from_inside, constant, NULL, 0));
  ASSERT_OK(interop_queue_wait(queue));
}

struct mapping {
  interop_buffer *buffer;
  void *data;
};

static void *unmap(void *argument) {
  const struct mapping *mapping = argument;
  ASSERT_OK(interop_buffer_unmap(mapping->buffer, mapping->data));
  return NULL;
}

TEST(maps, of_a_view_hold_its_whole_parent_and_end_on_any_thread) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) view = test_view(x, 0, BYTES);
  OWNED(buffer) beside = test_region(x, BYTES, BYTES);
  const uint32_t two = 2;
  struct mapping mapping = {view, map_words(view, INTEROP_READ)};
  REFUSED(INVALID_STATE, "are mapped", interop_queue_fill(queue, beside, &two, sizeof two));
  join_thread(start_thread(unmap, &mapping));
  test_fill(queue, beside, 2);
  ASSERT_FILLED(queue, beside, 2);
}

TEST(maps, wait_for_readers_only_if_they_write) {
  atomic_int runs = 0;
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  ASSERT_OK(interop_buffer_unmap(x, map_words(x, INTEROP_READ))); /* the first map may wait for more */
  struct gate *gate = gate_close(queue, NULL);
  ASSERT_OK(submit(interop_queue_host_task, queue, count_run, &runs, x, INTEROP_READ));
  ASSERT_OK(interop_buffer_unmap(x, map_words(x, INTEROP_READ)));
  CHECK_EQUAL(runs, 0);
  const pthread_t opener = open_soon(gate);
  uint32_t *words = map_words(x, INTEROP_WRITE);
  CHECK_EQUAL(runs, 1);
  ASSERT_WORDS(words, WORDS, 1);
  ASSERT_OK(interop_buffer_unmap(x, words));
  join_thread(opener);
}

TEST(maps, keep_out_a_recorded_command_at_each_replay_and_not_before) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 3 * WORDS, 1);
  OWNED(buffer) written = test_region(x, 0, BYTES);
  OWNED(buffer) read = test_region(x, BYTES, BYTES);
  OWNED(buffer) unused = test_region(x, 2 * BYTES, BYTES);
  OWNED(buffer) replays = test_buffer(queue, WORDS, 0);
  OWNED(graph) graph = NULL;
  kernel_for(queue, "add");
  uint32_t *words = map_words(x, INTEROP_READ_WRITE), expected = 0;
  ASSERT_OK(interop_queue_begin_recording(queue));
  run_kernel(queue, "add", replays, 1);
  copy_all(queue, written, read);
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_buffer_unmap(x, words));

  const struct {
    interop_buffer *mapped;
    uint32_t access;
    bool conflicts;
  } cases[] = {{written, INTEROP_READ, true},
               {read, INTEROP_READ, false},
               {read, INTEROP_WRITE, true},
               {unused, INTEROP_WRITE, false},
               {x, INTEROP_READ, true}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    words = map_words(cases[i].mapped, cases[i].access);
    if (cases[i].conflicts)
      REFUSED(INVALID_STATE, "are mapped", interop_queue_replay(queue, graph));
    else
      ASSERT_OK(interop_queue_replay(queue, graph));
    ASSERT_OK(interop_buffer_unmap(cases[i].mapped, words));
    ASSERT_OK(interop_queue_replay(queue, graph));
    expected += cases[i].conflicts ? 1 : 2;
    ASSERT_FILLED(queue, replays, expected);
  }
}

TEST(maps, of_a_view_that_discards_keep_the_rest_of_its_parent) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) low = test_view(x, 0, BYTES);
  OWNED(buffer) high = test_view(x, BYTES, BYTES);
  uint32_t *words = map_words(high, WRITE_ANEW);
  memset(words, 0, BYTES);
  ASSERT_OK(interop_buffer_unmap(high, words));
  ASSERT_FILLED(queue, low, 1);
  ASSERT_FILLED(queue, high, 0);
}
