#include "conformance.h"

SUITE(buffers);

static void number_bytes(uint8_t *bytes, size_t size, unsigned first) {
  for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(first + i * 7 + i / 256);
}

static void check_bytes(interop_queue *queue, interop_buffer *buffer, const uint8_t *expected) {
  uint8_t bytes[4 * BYTES];
  CHECK(interop_buffer_get_size(buffer) <= sizeof bytes);
  read_now(queue, buffer, bytes);
  for (size_t i = 0; i < interop_buffer_get_size(buffer); i++)
    if (bytes[i] != expected[i]) fail_test(__FILE__, __LINE__, "byte %zu is %u, not %u", i, bytes[i], expected[i]);
}

static void check_kind(interop_queue *queue, interop_buffer *x) {
  uint8_t expected[BYTES], patch[13], piece[5];
  number_bytes(expected, sizeof expected, 1);
  number_bytes(patch, sizeof patch, 100);
  ASSERT_OK(interop_queue_write(queue, x, 0, BYTES, expected));
  ASSERT_OK(interop_queue_write(queue, x, 3, sizeof patch, patch));
  ASSERT_OK(interop_queue_copy(queue, x, 501, x, 1, 99));
  ASSERT_OK(interop_queue_read(queue, x, BYTES - sizeof piece, sizeof piece, piece));
  ASSERT_OK(interop_queue_wait(queue));
  memcpy(expected + 3, patch, sizeof patch);
  memcpy(expected + 501, expected + 1, 99);
  CHECK(memcmp(piece, expected + BYTES - sizeof piece, sizeof piece) == 0);
  check_bytes(queue, x, expected);

  test_fill(queue, x, 2);
  run_kernel(queue, "mix_in", x, 3);
  host_mix(queue, x, 4);
  run_kernel(queue, "mix_in", x, 5);
  ASSERT_FILLED(queue, x, mixed(mixed(mixed(2, 3), 4), 5));
}

TEST(buffers, of_every_kind_take_every_command) {
  static const uint32_t kinds[] = {0, INTEROP_BUFFER_PINNED_HOST, INTEROP_BUFFER_MANAGED, INTEROP_BUFFER_SHAREABLE};
  OWNED(queue) queue = test_queue();
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    OWNED(buffer) x = new_buffer(queue, BYTES, kinds[i]);
    check_kind(queue, x);
  }
  uint32_t words[WORDS] = {0};
  OWNED(buffer) wrapped = wrap_words(words, WORDS, INTEROP_READ_WRITE);
  check_kind(queue, wrapped);
  OWNED(buffer)
  adopted = adopt_on(queue, RAW_MEMORY, raw()->memory_create(raw_queue_of(queue).place, BYTES), INTEROP_TRANSFER);
  check_kind(queue, adopted);
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  OWNED(buffer) parent = new_buffer(queue, 16 * alignment + 2 * BYTES, 0);
  OWNED(buffer) view = test_view(parent, 16 * alignment, BYTES);
  check_kind(queue, view);
}

TEST(buffers, and_views_describe_themselves) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = NULL;
  ASSERT_OK(interop_buffer_create(queue, 10, 12, 0, &x));
  CHECK_EQUAL(interop_buffer_get_size(x), 120);
  CHECK_EQUAL(interop_buffer_get_element_size(x), 12);
  CHECK_EQUAL(interop_buffer_get_access(x), INTEROP_READ_WRITE);
  static const size_t views[][3] = {{0, 120, 12}, {24, 36, 12}, {4, 36, 1}, {24, 30, 1}, {120, 0, 12}};
  for (size_t i = 0; i < COUNT_OF(views); i++) {
    OWNED(buffer) view = test_view(x, views[i][0], views[i][1]);
    CHECK_EQUAL(interop_buffer_get_size(view), views[i][1]);
    CHECK_EQUAL(interop_buffer_get_element_size(view), views[i][2]);
  }
}

TEST(buffers, take_patterns_of_any_size_at_any_offset) {
  static const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 64, 127, INTEROP_MAX_PATTERN_SIZE};
  static const size_t offsets[] = {0, 1, 4, 128}, repeats[] = {1, 13};
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, 2 * WORDS, 0);
  uint8_t expected[2 * BYTES] = {0}, pattern[INTEROP_MAX_PATTERN_SIZE];
  for (unsigned i = 0; i < COUNT_OF(sizes) * COUNT_OF(offsets) * COUNT_OF(repeats); i++) {
    const size_t size = sizes[i / 8], offset = offsets[i / 2 % 4], length = size * repeats[i % 2];
    OWNED(buffer) view = test_view(x, offset, length);
    number_bytes(pattern, size, i);
    for (size_t j = 0; j < length; j++) expected[offset + j] = pattern[j % size];
    ASSERT_OK(interop_queue_fill(queue, view, pattern, size));
    memset(pattern, 0xee, sizeof pattern);
    check_bytes(queue, x, expected);
  }
}

TEST(buffers, may_be_empty) {
  OWNED(queue) queue = test_queue();
  OWNED(queue) elsewhere = queue_elsewhere();
  OWNED(buffer) full = test_buffer(queue, WORDS, 5);
  interop_buffer *empties[] = {new_buffer(queue, 0, 0), test_view(full, BYTES, 0),
                               wrap_words(NULL, 0, INTEROP_READ_WRITE)};
  for (size_t i = 0; i < COUNT_OF(empties); i++) {
    OWNED(buffer) empty = empties[i];
    uint32_t word = 9;
    CHECK_EQUAL(interop_buffer_get_size(empty), 0);
    test_fill(queue, empty, 1);
    ASSERT_OK(interop_queue_write(queue, empty, 0, 0, &word));
    ASSERT_OK(interop_queue_read(elsewhere, empty, 0, 0, &word));
    copy_all(queue, full, empty);
    run_kernel(queue, "add", empty, 1);
    host_mix(elsewhere, empty, 1);
    span_of(empty, queue, INTEROP_READ);
    ASSERT_OK(interop_queue_wait(elsewhere));
    CHECK_EQUAL(word, 9);
  }
  ASSERT_FILLED(queue, full, 5);
}

TEST(buffers, views_of_views_add_their_offsets_and_keep_the_memory) {
  OWNED(queue) queue = test_queue();
  uint8_t bytes[BYTES];
  number_bytes(bytes, sizeof bytes, 0);
  OWNED(buffer) x = new_buffer(queue, BYTES, 0);
  ASSERT_OK(interop_queue_write(queue, x, 0, BYTES, bytes));
  OWNED(buffer) outer = test_view(x, 100, 500);
  OWNED(buffer) inner = test_view(outer, 23, 77);
  drop_buffer(&x);
  drop_buffer(&outer);
  OWNED(buffer) reuser = test_buffer(queue, WORDS, 0);
  check_bytes(queue, inner, bytes + 123);
}

TEST(buffers, a_view_at_byte_4_works_or_is_refused_by_alignment_but_never_rounded) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS + 2, 1);
  OWNED(buffer) view = test_view(x, 4, BYTES);
  OWNED(buffer) copy = new_buffer(queue, BYTES, 0);
  ASSERT_OK(native_fill(queue, view, INTEROP_WRITE, 2, 0));
  copy_all(queue, copy, view);
  ASSERT_FILLED(queue, copy, 2);

  const bool aligned = interop_device_get_info(test_device())->view_alignment <= 4;
  const interop_status status = test_launch(queue, kernel_for(queue, "add"), view, 5);
  if (aligned)
    ASSERT_OK(status);
  else
    ASSERT_ERROR(INVALID_ARGUMENT, "align", status);
  uint32_t words[WORDS + 2];
  read_now(queue, x, words);
  CHECK(words[0] == 1 && words[WORDS + 1] == 1);
  ASSERT_WORDS(words + 1, WORDS, aligned ? 7 : 2);
}

TEST(buffers, outlive_their_queue_and_context) {
  OWNED(queue) first = test_queue_elsewhere();
  OWNED(buffer) x = test_buffer(first, WORDS, 3);
  drop_queue(&first);
  OWNED(queue) second = test_queue();
  ASSERT_FILLED(second, x, 3);
}

TEST(buffers, wrapped_host_memory_has_the_newest_contents_after_the_last_release) {
  OWNED(queue) queue = test_queue();
  uint32_t words[WORDS + 2] = {0};
  OWNED(buffer) x = wrap_words(words + 1, WORDS, INTEROP_READ_WRITE);
  OWNED(buffer) view = test_view(x, 0, BYTES);
  kernel_for(queue, "slow_add");
  const pthread_t opener = open_soon(gate_close(queue, NULL));
  run_kernel(queue, "slow_add", x, 4);
  drop_buffer(&x);
  run_kernel(queue, "slow_add", view, 5);
  drop_buffer(&view);
  ASSERT_WORDS(words + 1, WORDS, 9);
  CHECK(words[0] == 0 && words[WORDS + 1] == 0);
  join_thread(opener);
}

TEST(buffers, wrapped_host_memory_follows_kernels_and_raw_writes_with_no_dirty_flag) {
  OWNED(queue) queue = test_queue();
  uint32_t words[WORDS];
  for (size_t i = 0; i < WORDS; i++) words[i] = 10;
  OWNED(buffer) x = wrap_words(words, WORDS, INTEROP_READ_WRITE);
  run_kernel(queue, "add", x, 1);
  ASSERT_FILLED(queue, x, 11);
  raw_fill(queue, x, INTEROP_WRITE, 20);
  ASSERT_FILLED(queue, x, 20);
  raw_fill(queue, x, INTEROP_WRITE, 30);
  drop_buffer(&x);
  ASSERT_WORDS(words, WORDS, 30);
}

TEST(buffers, read_only_host_memory_is_never_written) {
  static const uint32_t constants[WORDS] = {1, 2, 3}; /* in a segment that can't be written */
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = wrap_words(constants, WORDS, INTEROP_READ);
  OWNED(buffer) doubled = new_buffer(queue, BYTES, 0);
  CHECK_EQUAL(interop_buffer_get_access(x), INTEROP_READ);
  run_sum(queue, doubled, x, x);
  uint32_t words[WORDS];
  read_now(queue, doubled, words);
  for (size_t i = 0; i < WORDS; i++) CHECK_EQUAL(words[i], 2 * constants[i]);
}

TEST(buffers, write_only_host_memory_keeps_the_bytes_that_are_not_touched) {
  OWNED(queue) queue = test_queue();
  uint32_t words[WORDS] = {7};
  OWNED(buffer) x = wrap_words(words, WORDS, INTEROP_WRITE);
  OWNED(buffer) rest = test_view(x, 4, BYTES - 4);
  test_fill(queue, rest, 8);
  drop_buffer(&rest);
  drop_buffer(&x);
  CHECK_EQUAL(words[0], 7);
  ASSERT_WORDS(words + 1, WORDS - 1, 8);

  x = wrap_words(words, WORDS, WRITE_ANEW);
  test_fill(queue, x, 9);
  drop_buffer(&x);
  ASSERT_WORDS(words, WORDS, 9);
}
