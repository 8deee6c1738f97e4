/* Order between queues comes from the buffers that commands declare, and from events. */
#include "conformance.h"

#include <ctype.h>

SUITE(order);

/* Delays the queue's next command: on the host until the gate that it gives is opened, or on the device. */
static struct gate *delay(interop_queue *queue, bool on_host) {
  if (on_host) return gate_close(queue, NULL);
  OWNED(buffer) scratch = test_buffer(queue, WORDS, 0);
  for (int i = 0; i < 4; i++) run_kernel(queue, "slow_add", scratch, 1);
  return NULL;
}

static void check_held_then_open(interop_queue *queue, struct gate *gate) {
  if (!gate) return;
  OWNED(event) after = test_event(queue);
  CHECK(!has_finished(after));
  gate_open(gate);
}

/* Three rounds of each delay, since a buffer that has crossed queues before is tracked differently. */
static void check_hazards(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) x = test_buffer(home, WORDS, 0);
  OWNED(buffer) view = test_view(x, 0, BYTES);
  OWNED(buffer) seen = test_buffer(home, WORDS, 0);
  for (uint32_t round = 0; round < 6; round++) {
    const bool on_host = round % 2;
    interop_buffer *alias = round < 3 ? x : view;

    struct gate *gate = delay(home, on_host);
    test_fill(home, x, round + 10);
    copy_all(peer, seen, alias);
    check_held_then_open(peer, gate);
    ASSERT_FILLED(peer, seen, round + 10);

    gate = delay(home, on_host);
    copy_all(home, seen, x);
    test_fill(peer, alias, round + 20);
    if (gate) gate_open(gate);
    ASSERT_FILLED(home, seen, round + 10);

    gate = delay(home, on_host);
    test_fill(home, x, round + 30);
    test_fill(peer, alias, round + 40);
    if (gate) gate_open(gate);
    ASSERT_OK(interop_queue_wait(home));
    ASSERT_FILLED(home, x, round + 40);
  }
}

TEST(order, reads_follow_writes_and_writes_follow_both) { for_each_peer(check_hazards); }

/* k is a kernel and t a host task, on the home queue; capitals are on the peer. */
static void check_sequences(interop_queue *home, interop_queue *peer) {
  static const char *const sequences[] = {"tk", "kt", "ktk", "tTtTtT", "kTkTkT", "KtKtKt", "kKkKkK", "ttkkTTKK"};
  for (size_t i = 0; i < COUNT_OF(sequences); i++) {
    OWNED(buffer) x = test_buffer(home, WORDS, 1);
    uint32_t expected = 1;
    for (uint32_t step = 0; sequences[i][step]; step++) {
      interop_queue *queue = isupper(sequences[i][step]) ? peer : home;
      if (tolower(sequences[i][step]) == 'k')
        run_kernel(queue, "mix_in", x, step);
      else
        host_mix(queue, x, step);
      expected = mixed(expected, step);
    }
    ASSERT_FILLED(home, x, expected);
  }
}

TEST(order, kernels_and_host_tasks_alternate_between_contexts) { for_each_peer(check_sequences); }

static void check_native_rounds(interop_queue *home, interop_queue *peer) {
  const uint32_t rounds = interop_queue_get_context(home) == interop_queue_get_context(peer) ? 1000 : 50;
  OWNED(buffer) x = new_buffer(home, BYTES, 0);
  OWNED(buffer) total = test_buffer(peer, WORDS, 0);
  for (uint32_t round = 1; round <= rounds; round++) {
    ASSERT_OK(native_fill(home, x, WRITE_ANEW, round, 0));
    run_sum(peer, total, total, x);
  }
  ASSERT_FILLED(peer, total, rounds * (rounds + 1) / 2);
}

TEST(order, native_work_on_one_queue_precedes_its_readers_on_another) { for_each_peer(check_native_rounds); }

TEST(order, a_write_follows_the_reads_of_many_queues) {
  enum { READERS = 20 };
  OWNED(queue) writer = test_queue();
  OWNED(buffer) x = test_buffer(writer, WORDS, 1);
  static uint32_t seen[READERS][WORDS];
  interop_queue *readers[READERS];
  struct gate *gates[READERS];
  for (size_t i = 0; i < READERS; i++) {
    readers[i] = test_queue();
    gates[i] = gate_close(readers[i], NULL);
    ASSERT_OK(interop_queue_read(readers[i], x, 0, BYTES, seen[i]));
  }
  test_fill(writer, x, 2);
  OWNED(event) written = test_event(writer);
  for (size_t i = 0; i < READERS; i++) {
    const size_t reader = i * 7 % READERS;
    CHECK(!has_finished(written));
    gate_open(gates[reader]);
    ASSERT_OK(interop_queue_wait(readers[reader]));
    ASSERT_WORDS(seen[reader], WORDS, 1);
    interop_queue_release(readers[reader]);
  }
  ASSERT_FILLED(writer, x, 2);
}

TEST(order, readers_and_unrelated_work_do_not_wait_for_each_other) {
  OWNED(queue) held = test_queue();
  OWNED(queue) free_running = test_queue();
  OWNED(buffer) x = test_buffer(held, WORDS, 1);
  OWNED(buffer) copy = new_buffer(held, BYTES, 0);
  struct gate *gate = gate_close(held, NULL);
  copy_all(held, copy, x);
  ASSERT_FILLED(free_running, x, 1);
  OWNED(buffer) unrelated = test_buffer(free_running, WORDS, 2);
  ASSERT_FILLED(free_running, unrelated, 2);
  gate_open(gate);
  ASSERT_FILLED(held, copy, 1);
}

TEST(order, survives_the_release_of_the_queue_that_wrote) {
  OWNED(queue) reader = test_queue();
  for (int borrowed = 0; borrowed < 2; borrowed++) {
    const struct raw_place place = raw_queue_of(reader).place;
    void *native = raw()->queue_create(place);
    OWNED(queue) writer = adopt_on(reader, RAW_QUEUE, native, borrowed ? INTEROP_BORROW : INTEROP_TRANSFER);
    OWNED(buffer) x = test_buffer(writer, WORDS, 0);
    for (int i = 0; i < 4; i++) run_kernel(writer, "slow_add", x, 1);
    drop_queue(&writer);
    ASSERT_FILLED(reader, x, 4);
    if (borrowed) raw()->destroy(place, RAW_QUEUE, native);
  }
}

/* The queues share no buffer, so nothing but the event orders them. */
static void check_event_dependency(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) from = new_buffer(home, BYTES, 0);
  for (uint32_t on_host = 0; on_host < 2; on_host++) {
    uint32_t words[WORDS] = {0};
    struct gate *gate = delay(home, on_host);
    test_fill(home, from, 5 + on_host);
    ASSERT_OK(interop_queue_read(home, from, 0, BYTES, words));
    OWNED(event) arrived = test_event(home);
    ASSERT_OK(interop_queue_depend_on(peer, arrived));
    drop_event(&arrived);
    check_held_then_open(peer, gate);
    ASSERT_OK(interop_queue_wait(peer));
    ASSERT_WORDS(words, WORDS, 5 + on_host);
  }
}

TEST(order, comes_from_an_event_of_any_backend) { for_each_peer(check_event_dependency); }

TEST(order, comes_from_events_of_three_native_queues_finishing_in_any_order) {
  static const uint32_t lengths[][3] = {{1, 2, 3}, {1, 3, 2}, {2, 1, 3}, {2, 3, 1}, {3, 1, 2}, {3, 2, 1}};
  OWNED(queue) queue = test_queue();
  const struct raw_place place = raw_queue_of(queue).place;
  void *slow_add = native_kernel_for(queue, "slow_add");
  for (size_t order = 0; order < COUNT_OF(lengths); order++) {
    OWNED(buffer) total = test_buffer(queue, WORDS, 0);
    struct raw_queue sources[3];
    void *memories[3];
    for (size_t i = 0; i < 3; i++) {
      sources[i] = (struct raw_queue){place, raw()->queue_create(place)};
      memories[i] = raw()->memory_create(place, BYTES);
      raw()->fill(sources[i], (struct raw_span){memories[i], 0}, BYTES, 0);
    }
    for (size_t i = 0; i < 3; i++) {
      for (uint32_t j = 0; j < lengths[order][i]; j++) raw()->launch(sources[i], slow_add, memories[i], WORDS, 1);
      OWNED(event) done = adopt_on(queue, RAW_EVENT, raw()->event_record(sources[i]), INTEROP_TRANSFER);
      ASSERT_OK(interop_queue_depend_on(queue, done));
    }
    for (size_t i = 0; i < 3; i++) {
      OWNED(buffer) part = adopt_on(queue, RAW_MEMORY, memories[i], INTEROP_TRANSFER);
      run_sum(queue, total, total, part);
    }
    ASSERT_FILLED(queue, total, 6);
    for (size_t i = 0; i < 3; i++) raw()->destroy(place, RAW_QUEUE, sources[i].handle);
  }
}

/* After a while both readers skip the planner, and a writer must still find the last read of each. */
TEST(order, a_write_follows_two_queues_that_have_long_taken_turns_to_read) {
  OWNED(queue) writer = test_queue();
  OWNED(queue) first = test_queue();
  OWNED(queue) second = test_queue();
  interop_queue *const readers[] = {first, second};
  OWNED(buffer) one = test_buffer(first, WORDS, 0);
  OWNED(buffer) other = test_buffer(second, WORDS, 0);
  interop_buffer *const sums[] = {one, other};
  for (size_t slow = 0; slow < 2; slow++) {
    OWNED(buffer) input = test_buffer(writer, WORDS, 1);
    for (size_t i = 0; i < 200; i++) run_sum(readers[i % 2], sums[i % 2], input, input);
    for (size_t i = 0; i < 2; i++) ASSERT_OK(interop_queue_wait(readers[i]));
    run_kernel(readers[slow], "slow_add", sums[slow], 1);
    run_sum(readers[slow], sums[slow], input, input);
    test_fill(writer, input, 9);
    ASSERT_FILLED(readers[slow], sums[slow], 2);
  }
}

/* Making room for the read forgets the released queues, while the write is about to wait for them. */
TEST(order, a_command_that_writes_and_reads_one_buffer_follows_readers_that_are_gone) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, (size_t)2 * WORDS, 1);
  OWNED(buffer) to = test_view(x, 0, BYTES);
  OWNED(buffer) from = test_view(x, BYTES, BYTES);
  ASSERT_OK(interop_queue_wait(queue));
  for (size_t i = 0; i < 2; i++) {
    OWNED(queue) reader = test_queue();
    static atomic_int reads;
    ASSERT_OK(submit(interop_queue_native_command, reader, count_run, &reads, x, INTEROP_READ));
  }
  usleep(20000); /* for their work to finish without the library learning of it */
  struct gate *gate = gate_close(queue, NULL);
  copy_all(queue, to, from);
  gate_open(gate);
  ASSERT_FILLED(queue, x, 1);
}
