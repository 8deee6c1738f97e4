/* What a view and a region stand for: the bytes that order them, move with them and are mended by them. */
#include "conformance.h"

SUITE(parts);

typedef interop_buffer *cutter(interop_buffer *buffer, size_t offset, size_t size);

enum transfer { FILL, WRITE, COPY, BOX, READ, TRANSFERS };

/* Of BYTES bytes from `offset`, which is 0 for a fill. All but the read leave fives. */
static void transfer(enum transfer kind, interop_queue *queue, interop_buffer *x, size_t offset,
                     interop_buffer *fives) {
  static uint32_t words[WORDS], read[WORDS];
  for (size_t i = 0; i < WORDS && words[i] != 5; i++) words[i] = 5;
  if (kind == FILL) test_fill(queue, x, 5);
  if (kind == WRITE) ASSERT_OK(interop_queue_write(queue, x, offset, BYTES, words));
  if (kind == COPY) ASSERT_OK(interop_queue_copy(queue, x, offset, fives, 0, BYTES));
  if (kind == BOX)
    ASSERT_OK(interop_queue_copy_box(queue, x, &(interop_box){offset, 0, 0}, fives, &(interop_box){0},
                                     (size_t[]){BYTES / 4, 4, 1}));
  if (kind == READ) ASSERT_OK(interop_queue_read(queue, x, offset, BYTES, read));
}

/* A native command runs in its submission unless its queue has a backlog. */
static void check_waits_for(struct gate *gate, interop_queue *queue) {
  atomic_int runs = 0;
  ASSERT_OK(submit(interop_queue_native_command, queue, count_run, &runs, NULL, 0));
  usleep(2000); /* for a backlog that something else caused to pass */
  CHECK_EQUAL(runs, 0);
  gate_open(gate);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(runs, 1);
}

TEST(parts, a_transfer_is_ordered_by_the_buffer_that_it_gets_and_a_view_by_its_parent) {
  OWNED(queue) holder = test_queue();
  OWNED(queue) queue = test_queue();
  OWNED(buffer) fives = test_buffer(queue, WORDS, 5);
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) held = test_region(x, 0, BYTES);
  OWNED(buffer) region = test_region(x, BYTES, BYTES);
  OWNED(buffer) view = test_view(x, BYTES, BYTES);
  OWNED(buffer) view_of_region = test_view(region, 0, BYTES);
  for (enum transfer kind = FILL; kind < TRANSFERS; kind++) {
    struct gate *gate = gate_close(holder, held);
    transfer(kind, queue, region, 0, fives);
    transfer(kind, queue, view_of_region, 0, fives);
    ASSERT_OK(interop_queue_wait(queue));
    transfer(kind, queue, view, 0, fives);
    check_waits_for(gate, queue);
    if (kind == FILL) continue;
    gate = gate_close(holder, held);
    transfer(kind, queue, x, BYTES, fives);
    check_waits_for(gate, queue);
  }
  ASSERT_OK(interop_queue_wait(holder));
}

/* The copy's handle is read past the library, which shows what has arrived there. */
TEST(parts, a_kernel_or_callback_moves_a_views_parent_and_only_a_regions_own_bytes) {
  cutter *const cuts[] = {test_view, test_region};
  OWNED(queue) home = test_queue();
  OWNED(queue) peer = queue_elsewhere();
  for (size_t way = 0; way < 3 * COUNT_OF(cuts); way++) {
    atomic_int runs = 0;
    OWNED(buffer) x = test_buffer(home, 2 * WORDS, 1);
    OWNED(buffer) low = cuts[way % 2](x, 0, BYTES);
    const struct raw_span copy = span_of(x, peer, INTEROP_READ), rest = {copy.handle, copy.offset + BYTES};
    test_fill(home, x, 2);
    if (way / 2 == 0) run_kernel(peer, "add", low, 0);
    if (way / 2 == 1) ASSERT_OK(submit(interop_queue_native_command, peer, count_run, &runs, low, INTEROP_READ));
    if (way / 2 == 2) ASSERT_FILLED(peer, low, 2);
    ASSERT_OK(interop_queue_wait(peer));
    ASSERT_RAW_FILLED(raw_queue_of(peer), copy, 2);
    ASSERT_RAW_FILLED(raw_queue_of(peer), rest, cuts[way % 2] == test_view && way / 2 < 2 ? 2 : 1);
  }
}

static void spoil(interop_queue *queue, interop_buffer *buffer) {
  gate_fail(gate_close(queue, buffer), 7);
  ASSERT_ERROR(CALLBACK, "7", interop_queue_wait(queue));
  ASSERT_OK(interop_queue_clear_error(queue));
}

static bool is_spoiled(interop_buffer *buffer) {
  void *data = NULL;
  const interop_status status = interop_buffer_map(buffer, INTEROP_READ, &data);
  if (status == INTEROP_OK)
    ASSERT_OK(interop_buffer_unmap(buffer, data));
  else
    ASSERT_ERROR(CALLBACK, "spoiled", status);
  return status != INTEROP_OK;
}

TEST(parts, a_spoiled_region_is_mended_by_any_transfer_that_covers_it) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) fives = test_buffer(queue, WORDS, 5);
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) low = test_region(x, 0, BYTES);
  OWNED(buffer) view = test_view(x, 0, BYTES);
  interop_buffer *const targets[] = {low, view, x};
  for (size_t i = 0; i < COUNT_OF(targets); i++) {
    for (enum transfer kind = FILL; kind < READ; kind++) {
      spoil(queue, low);
      CHECK(is_spoiled(low));
      transfer(kind, queue, targets[i], 0, fives);
      ASSERT_FILLED(queue, low, 5);
    }
  }
}

TEST(parts, a_part_of_a_spoiled_buffer_is_mended_through_a_region) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) fives = test_buffer(queue, WORDS, 5);
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) low = test_region(x, 0, BYTES);
  OWNED(buffer) high = test_region(x, BYTES, BYTES);
  for (enum transfer kind = FILL; kind < READ; kind++) {
    spoil(queue, x);
    transfer(kind, queue, low, 0, fives);
    ASSERT_FILLED(queue, low, 5);
    CHECK(is_spoiled(high));
  }
}

TEST(parts, a_kernel_or_map_that_discards_mends_a_region_or_the_whole_but_not_a_view) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) ones = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) low = test_region(x, 0, BYTES);
  OWNED(buffer) view = test_view(x, 0, BYTES);
  interop_buffer *const targets[] = {low, view, x};
  for (size_t way = 0; way < 2 * COUNT_OF(targets); way++) {
    interop_buffer *target = targets[way / 2];
    void *data = NULL;
    spoil(queue, low);
    if (way % 2) {
      run_sum(queue, target, ones, ones);
    } else {
      ASSERT_OK(interop_buffer_map(target, WRITE_ANEW, &data));
      memset(data, 0, interop_buffer_get_size(target));
      ASSERT_OK(interop_buffer_unmap(target, data));
    }
    CHECK_EQUAL(is_spoiled(low), target == view);
  }
}

/* Where a callback finds two buffers. */
struct meeting {
  interop_buffer *buffers[2];
  struct raw_span spans[2];
};

static int note_spans(interop_queue *queue, void *closure) {
  struct meeting *meeting = closure;
  for (size_t i = 0; i < 2; i++) meeting->spans[i] = span_of(meeting->buffers[i], queue, INTEROP_READ);
  return 0;
}

/* Whether `second` lies `distance` bytes into the memory of `first`, in one command. */
static bool lie_apart_by(size_t distance, interop_queue *queue, interop_buffer *first, interop_buffer *second,
                         uint32_t access) {
  struct meeting meeting = {.buffers = {first, second}};
  const interop_arg uses[] = {interop_arg_buffer(first, INTEROP_READ), interop_arg_buffer(second, access)};
  ASSERT_OK(interop_queue_native_command(queue, &(interop_callback){.run = note_spans, .closure = &meeting}, 2, uses));
  ASSERT_OK(interop_queue_wait(queue));
  const struct raw_span *spans = meeting.spans;
  if (test_backend() == INTEROP_BACKEND_OPENCL && spans[0].handle != spans[1].handle) return false;
  return (uintptr_t)spans[0].handle + spans[0].offset + distance == (uintptr_t)spans[1].handle + spans[1].offset;
}

static size_t aligned_size(void) {
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  return alignment > BYTES ? alignment : BYTES;
}

TEST(parts, a_region_uses_the_wholes_memory_or_else_that_of_a_region_around_it) {
  const size_t part = aligned_size();
  OWNED(queue) home = test_queue();
  OWNED(queue) peer = queue_elsewhere();
  OWNED(buffer) x = test_buffer(home, part, 1);
  OWNED(buffer) view = test_view(x, part, 3 * part);
  OWNED(buffer) outer = test_region(view, 0, 2 * part);
  OWNED(buffer) inner = test_region(x, 2 * part, part);
  CHECK(lie_apart_by(2 * part, home, x, inner, INTEROP_READ));
  ASSERT_FILLED(peer, outer, 1);
  CHECK(lie_apart_by(part, peer, outer, inner, INTEROP_READ));
  OWNED(buffer) newer = test_region(x, 2 * part, 2 * part);
  ASSERT_FILLED(peer, newer, 1);
  CHECK(lie_apart_by(0, peer, newer, inner, INTEROP_READ));
  ASSERT_FILLED(peer, x, 1);
  CHECK(lie_apart_by(part, peer, x, outer, INTEROP_READ));
  CHECK(lie_apart_by(2 * part, peer, x, inner, INTEROP_READ));
}

TEST(parts, a_region_that_is_not_aligned_gets_a_window_at_home) {
  if (test_backend() != INTEROP_BACKEND_OPENCL) skip_test("only a handle shows it");
  if (interop_device_get_info(test_device())->view_alignment == 1) skip_test("every offset is aligned");
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 1);
  OWNED(buffer) region = test_region(x, 1, BYTES);
  CHECK(!lie_apart_by(1, queue, x, region, INTEROP_READ));
}

TEST(parts, that_overlap_in_a_command_that_writes_share_one_allocation) {
  const size_t part = aligned_size();
  OWNED(queue) home = test_queue();
  OWNED(queue) peer = queue_elsewhere();
  OWNED(buffer) x = test_buffer(home, part, 1);
  OWNED(buffer) first = test_region(x, 0, 2 * part);
  OWNED(buffer) second = test_region(x, part, 2 * part);
  OWNED(buffer) view = test_view(x, 0, 2 * part);
  (void)span_of(first, peer, INTEROP_READ);
  (void)span_of(second, peer, INTEROP_READ);
  CHECK(!lie_apart_by(part, peer, first, second, INTEROP_READ));
  CHECK(lie_apart_by(part, peer, first, second, INTEROP_READ_WRITE));
  CHECK(lie_apart_by(part, peer, view, second, INTEROP_READ_WRITE));
}

TEST(parts, in_an_opencl_context_of_two_devices_regions_are_ordered_and_copied_whole) {
  interop_device *devices[MOST_DEVICES];
  size_t count = 0;
  skip_unless_opencl();
  ASSERT_OK(interop_platform_get_devices(interop_device_get_platform(test_device()), MOST_DEVICES, devices, &count));
  if (count < 2) skip_test("the platform has one device");
  OWNED(context) context = NULL;
  ASSERT_OK(interop_context_create(2, devices, &context));
  OWNED(queue) holder = queue_on(context, devices[0]);
  OWNED(queue) queue = queue_on(context, devices[1]);
  OWNED(queue) peer = queue_elsewhere();
  const size_t part = aligned_size();
  OWNED(buffer) x = test_buffer(queue, 2 * part / sizeof(uint32_t), 1);
  OWNED(buffer) low = test_region(x, 0, part);
  OWNED(buffer) high = test_region(x, part, part);
  struct gate *gate = gate_close(holder, low);
  test_fill(queue, high, 2);
  check_waits_for(gate, queue);
  CHECK(lie_apart_by(part, peer, low, high, INTEROP_READ));
  ASSERT_FILLED(peer, high, 2);
}
