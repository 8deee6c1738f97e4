/* One buffer in several contexts and backends. */
#include "conformance.h"

SUITE(migration);

static const uint32_t kinds[] = {0, INTEROP_BUFFER_PINNED_HOST, INTEROP_BUFFER_MANAGED, INTEROP_BUFFER_SHAREABLE};

static void check_round_trips(interop_queue *home, interop_queue *peer) {
  for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
    OWNED(buffer) x = new_buffer(i % 2 ? peer : home, BYTES, kinds[i / 2]);
    test_fill(home, x, 1);
    const struct raw_span first = span_of(x, home, INTEROP_READ);
    uint32_t expected = 1;
    for (uint32_t step = 0; step < 5; step++) {
      run_kernel(step % 2 ? home : peer, "mix_in", x, step);
      expected = mixed(expected, step);
    }
    const struct raw_span again = span_of(x, home, INTEROP_READ);
    CHECK(again.handle == first.handle && again.offset == first.offset);
    ASSERT_RAW_FILLED(raw_queue_of(home), again, expected);
    host_mix(peer, x, 9);
    ASSERT_FILLED(home, x, mixed(expected, 9));
  }
}

static bool is_enabled(const char *feature) {
  const char *disabled = getenv("INTEROP_DISABLE");
  return !disabled || !strstr(disabled, feature);
}

static void check_route(interop_queue *from, interop_queue *to, uint32_t flags) {
  const interop_backend first = interop_queue_get_backend(from), second = interop_queue_get_backend(to);
  const bool one_context = first == second && raw_queue_of(from).place.context == raw_queue_of(to).place.context;
  const bool twins = interop_device_is_same_hardware(interop_queue_get_device(from), interop_queue_get_device(to));
  const bool can_share = twins && is_enabled("sharing");
  interop_route route = (interop_route)-1;
  ASSERT_OK(interop_queue_get_route(from, to, flags, &route));
  CHECK_EQUAL(route == INTEROP_ROUTE_SAME_MEMORY, one_context);
  if (route == INTEROP_ROUTE_SHARED) CHECK(can_share && flags == INTEROP_BUFFER_SHAREABLE);
  if (route == INTEROP_ROUTE_DEVICE_COPY) CHECK(can_share || (twins && first == second));
  if (twins && !one_context && first == INTEROP_BACKEND_CUDA && second == first)
    CHECK_EQUAL(route, INTEROP_ROUTE_DEVICE_COPY);
  if (!one_context && first != second && (first == INTEROP_BACKEND_LEVEL_ZERO || !twins))
    CHECK_EQUAL(route, INTEROP_ROUTE_STAGED);
  if (route == INTEROP_ROUTE_PEER_COPY) CHECK(!twins && first == second && is_enabled("peer"));

  const bool is_cuda_and_opencl =
      (1 << first | 1 << second) == (1 << INTEROP_BACKEND_CUDA | 1 << INTEROP_BACKEND_OPENCL);
  if (can_share && is_cuda_and_opencl && flags == 0) CHECK_EQUAL(route, INTEROP_ROUTE_DEVICE_COPY);
  if (can_share && is_cuda_and_opencl && flags == INTEROP_BUFFER_SHAREABLE) CHECK_EQUAL(route, INTEROP_ROUTE_SHARED);
}

static void check_routes(interop_queue *home, interop_queue *peer) {
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    check_route(home, peer, kinds[i]);
    check_route(peer, home, kinds[i]);
  }
}

TEST(migration, keeps_native_handles_and_brings_them_the_newest_contents) {
  for_each_peer(check_round_trips);
  for_each_peer(check_routes);
}

TEST_ALONE(migration, gives_the_same_results_with_the_fast_routes_disabled) {
  setenv("INTEROP_DISABLE", "sharing,peer", 1);
  for_each_peer(check_round_trips);
  for_each_peer(check_routes);
}

static void check_neighbours(interop_queue *home, interop_queue *peer) {
  enum { FIRST = 256 / sizeof(uint32_t), COUNT = 64 / sizeof(uint32_t) };
  for (uint32_t way = 0; way < 5; way++) {
    OWNED(buffer) x = test_buffer(peer, WORDS, 7);
    OWNED(buffer) view = test_view(x, 256, 64);
    uint32_t words[WORDS] = {0};
    static const uint32_t zeros[COUNT];
    test_fill(home, x, 1);
    if (way < 2) ASSERT_OK(native_fill(peer, view, way ? WRITE_ANEW : INTEROP_WRITE, 0, 0));
    if (way == 2) test_fill(peer, view, 0);
    if (way == 3) ASSERT_OK(interop_queue_write(peer, x, 256, sizeof zeros, zeros));
    if (way == 4) raw_fill(peer, view, WRITE_ANEW, 0);
    read_now(home, x, words);
    ASSERT_WORDS(words, FIRST, 1);
    ASSERT_WORDS(words + FIRST, COUNT, 0);
    ASSERT_WORDS(words + FIRST + COUNT, WORDS - FIRST - COUNT, 1);
  }
}

TEST(migration, keeps_the_neighbours_of_a_view_that_is_discarded) { for_each_peer(check_neighbours); }

static void check_discard_beside_read(interop_queue *home, interop_queue *peer) {
  OWNED(buffer) x = test_buffer(peer, WORDS, 100);
  test_fill(home, x, 4);
  run_sum(peer, x, x, x);
  ASSERT_FILLED(home, x, 8);
}

TEST(migration, is_not_skipped_for_a_discard_that_another_argument_reads) { for_each_peer(check_discard_beside_read); }

/* A raw write under a read-only loan breaks the rules, and so shows whether a copy was refreshed. */
TEST(migration, leaves_fresh_and_discarded_copies_alone) {
  OWNED(queue) home = test_queue();
  OWNED(queue) peer = queue_elsewhere();
  OWNED(buffer) x = test_buffer(home, WORDS, 1);
  raw_fill(peer, x, INTEROP_READ, 77);
  ASSERT_FILLED(home, x, 1);
  ASSERT_FILLED(peer, x, 77);
  test_fill(home, x, 2);
  const struct raw_span span = span_of(x, peer, WRITE_ANEW);
  ASSERT_RAW_FILLED(raw_queue_of(peer), span, 77);
}

static void check_coming_home(interop_queue *home, interop_queue *peer) {
  const struct raw_queue native = raw_queue_of(home);
  const struct raw_span memory = {raw()->memory_create(native.place, BYTES), 0};
  kernel_for(peer, "slow_add");
  for (uint32_t home_is_gone = 0; home_is_gone < 2; home_is_gone++) {
    OWNED(queue) wrapper = adopt_on(home, RAW_QUEUE, native.handle, INTEROP_BORROW);
    raw()->fill(native, memory, BYTES, 5);
    OWNED(buffer) x = adopt_on(wrapper, RAW_MEMORY, memory.handle, INTEROP_BORROW);
    const pthread_t opener = open_soon(gate_close(peer, NULL));
    run_kernel(peer, "slow_add", x, 1 + home_is_gone);
    if (home_is_gone) drop_queue(&wrapper);
    drop_buffer(&x);
    ASSERT_RAW_FILLED(native, memory, 6 + home_is_gone);
    join_thread(opener);
  }
  raw()->destroy(native.place, RAW_MEMORY, memory.handle);

  uint32_t words[WORDS] = {0};
  OWNED(buffer) wrapped = wrap_words(words, WORDS, INTEROP_READ_WRITE);
  test_fill(home, wrapped, 1);
  run_kernel(peer, "slow_add", wrapped, 2);
  drop_buffer(&wrapped);
  ASSERT_WORDS(words, WORDS, 3);
}

TEST(migration, brings_borrowed_memory_its_newest_contents_on_release) { for_each_peer(check_coming_home); }

TEST(migration, returns_host_writes_to_borrowed_memory_on_release) {
  OWNED(queue) queue = test_queue();
  const struct raw_queue native = raw_queue_of(queue);
  const struct raw_span memory = {raw()->memory_create(native.place, BYTES), 0};
  raw()->fill(native, memory, BYTES, 5);
  OWNED(buffer) x = adopt_on(queue, RAW_MEMORY, memory.handle, INTEROP_BORROW);
  host_mix(queue, x, 6);
  drop_buffer(&x);
  ASSERT_RAW_FILLED(native, memory, mixed(5, 6));
  raw()->destroy(native.place, RAW_MEMORY, memory.handle);
}

/* More than all the staging memory of a pair, and not a whole number of chunks. */
enum { LARGE = (65 << 20) / sizeof(uint32_t) + 3 };
static uint32_t *large;

static void check_large(interop_queue *home, interop_queue *peer) {
  if (interop_queue_get_context(home) == interop_queue_get_context(peer)) return;
  for (uint32_t i = 0; i < LARGE; i++) large[i] = i;
  OWNED(buffer) x = new_buffer(home, LARGE * sizeof *large, 0);
  OWNED(buffer) head = test_view(x, 0, BYTES);
  ASSERT_OK(interop_queue_write(home, x, 0, LARGE * sizeof *large, large));
  test_fill(peer, head, 0);
  read_now(home, x, large);
  ASSERT_WORDS(large, WORDS, 0);
  for (uint32_t i = WORDS; i < LARGE; i++)
    if (large[i] != i) CHECK_EQUAL(large[i], i);
}

TEST(migration, moves_a_buffer_larger_than_the_staging_memory) {
  large = malloc(LARGE * sizeof *large);
  CHECK(large);
  for_each_peer(check_large);
  free(large);
}

TEST(migration, passes_one_buffer_around_every_device) {
  interop_device *devices[MOST_DEVICES];
  interop_queue *queues[MOST_DEVICES + 2] = {queue_elsewhere(), test_queue_elsewhere()};
  const size_t count = list_devices(devices) + 2;
  for (size_t i = 2; i < count; i++) queues[i] = queue_on(NULL, devices[i - 2]);
  OWNED(queue) home = test_queue();
  for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
    OWNED(buffer) x = new_buffer(home, BYTES, kinds[kind]);
    OWNED(buffer) seen = new_buffer(home, BYTES, 0);
    for (uint32_t writer = 0; writer < count; writer++) {
      test_fill(queues[writer], x, writer);
      for (size_t reader = 0; reader < count; reader++) copy_all(queues[reader], seen, x);
      ASSERT_FILLED(home, seen, writer);
    }
  }
  for (size_t i = 0; i < count; i++) interop_queue_release(queues[i]);
}
