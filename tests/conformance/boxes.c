#include "conformance.h"

SUITE(boxes);

enum { GRID = 1 << 16, GAP = 0xee };

static size_t index_in(const interop_box *box, const size_t *extent, size_t nth) {
  const size_t row_pitch = box->row_pitch ? box->row_pitch : extent[0], row = nth / extent[0];
  const size_t slice_pitch = box->slice_pitch ? box->slice_pitch : row_pitch * extent[1];
  return box->offset + row / extent[1] * slice_pitch + row % extent[1] * row_pitch + nth % extent[0];
}

static void check_shapes(interop_queue *home, interop_queue *peer) {
  static const struct {
    interop_box to, from;
    size_t extent[3];
  } shapes[] = {{{3, 0, 0}, {1, 64, 0}, {4, 1000, 1}},       {{0, 100, 1001}, {7, 0, 0}, {9, 10, 60}},
                {{5, 5000, 0}, {2, 4099, 0}, {4097, 3, 4}},  {{GRID - 1, 0, 0}, {0, 0, 0}, {1, 1, 1}},
                {{0, 0, 300}, {9, 17, 200}, {17, 1, 200}},   {{0, 0, 0}, {0, 0, 0}, {64, 32, 32}},
                {{8, 32, 1024}, {4, 32, 1024}, {4, 30, 62}}, {{0, 1, 1}, {GRID, 0, 0}, {SIZE_MAX, 0, 2}}};
  static uint8_t source[GRID], expected[GRID], got[GRID];
  for (size_t i = 0; i < GRID; i++) source[i] = (uint8_t)(i % 233);
  OWNED(buffer) from = new_buffer(home, GRID, 0);
  OWNED(buffer) to = new_buffer(home, GRID, 0);
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    const size_t *extent = shapes[i].extent;
    ASSERT_OK(interop_queue_write(home, from, 0, GRID, source));
    test_fill(home, to, GAP * 0x01010101u);
    ASSERT_OK(interop_queue_copy_box(peer, to, &shapes[i].to, from, &shapes[i].from, extent));
    read_now(home, to, got);
    memset(expected, GAP, GRID);
    for (size_t nth = 0; nth < extent[0] * extent[1] * extent[2]; nth++)
      expected[index_in(&shapes[i].to, extent, nth)] = source[index_in(&shapes[i].from, extent, nth)];
    CHECK(memcmp(got, expected, GRID) == 0);
  }
}
TEST(boxes, copy_their_own_bytes_and_leave_the_gaps) { for_each_peer(check_shapes); }

TEST(boxes, may_be_interleaved_and_recorded) {
  uint32_t words[WORDS];
  for (uint32_t i = 0; i < WORDS; i++) words[i] = i;
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = wrap_words(words, WORDS, INTEROP_READ_WRITE);
  OWNED(graph) graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(queue));
  ASSERT_OK(interop_queue_copy_box(queue, x, &(interop_box){0, 8, 0}, x, &(interop_box){4, 8, 0},
                                   (size_t[]){4, WORDS / 2, 1}));
  ASSERT_OK(interop_queue_end_recording(queue, &graph));
  ASSERT_OK(interop_queue_replay(queue, graph));
  drop_graph(&graph);
  drop_buffer(&x);
  for (uint32_t i = 0; i < WORDS; i++) CHECK_EQUAL(words[i], i | 1);
}

TEST(boxes, that_make_no_sense_are_refused) {
  OWNED(queue) queue = test_queue();
  OWNED(buffer) x = test_buffer(queue, WORDS, 1);
  OWNED(buffer) y = test_buffer(queue, WORDS, 2);
  OWNED(buffer) shifted = test_region(x, 8, BYTES - 8);
  const interop_box tight = {0}, *const sparse = &(interop_box){0, 16, 0};
  const size_t extent[] = {8, 4, 2};
  INVALID("row_pitch is", interop_queue_copy_box(queue, x, &(interop_box){0, 7, 0}, y, &tight, extent));
  INVALID("slice_pitch is", interop_queue_copy_box(queue, x, &tight, y, &(interop_box){0, 8, 31}, extent));
  INVALID("out of range", interop_queue_copy_box(queue, x, &(interop_box){BYTES - 63, 0, 0}, y, &tight, extent));
  INVALID("overflow", interop_queue_copy_box(queue, x, &tight, y, &(interop_box){0, SIZE_MAX / 2, 0}, extent));
  INVALID("two boxes overlap", interop_queue_copy_box(queue, x, sparse, shifted, &(interop_box){1, 16, 0}, extent));
  INVALID("out of range", interop_queue_copy_box(queue, x, &(interop_box){BYTES + 1, 0, 0}, y, &tight, (size_t[3]){0}));
  INVALID("to_box", interop_queue_copy_box(queue, x, NULL, y, &tight, extent));
  INVALID("from_box", interop_queue_copy_box(queue, x, &tight, y, NULL, extent));
  INVALID("extent", interop_queue_copy_box(queue, x, &tight, y, &tight, NULL));
  ASSERT_OK(interop_queue_copy_box(queue, x, sparse, shifted, sparse, extent));
  ASSERT_FILLED(queue, x, 1);
}

TEST(boxes, of_more_than_one_trip_arrive_whole) {
  enum { WIDTH = 200000, PITCH = WIDTH + 8, ROWS = 90, SIZE = (ROWS + 1) * PITCH };
  static const size_t slice_counts[] = {1, 2};
  OWNED(queue) queue = test_queue();
  OWNED(queue) elsewhere = queue_elsewhere();
  OWNED(buffer) from = new_buffer(queue, SIZE, 0);
  OWNED(buffer) to = new_buffer(elsewhere, ROWS * WIDTH, 0);
  for (size_t i = 0; i < COUNT_OF(slice_counts); i++) {
    const size_t extent[] = {WIDTH, ROWS / slice_counts[i], slice_counts[i]};
    const interop_box box = {0, PITCH, (extent[1] + 1) * PITCH};
    uint32_t *words = NULL;
    ASSERT_OK(interop_buffer_map(from, WRITE_ANEW, (void **)&words));
    for (size_t word = 0; word < SIZE / 4; word++) words[word] = (uint32_t)(word + i);
    ASSERT_OK(interop_buffer_unmap(from, words));
    ASSERT_OK(interop_queue_copy_box(elsewhere, to, &(interop_box){0}, from, &box, extent));
    ASSERT_OK(interop_buffer_map(to, INTEROP_READ, (void **)&words));
    for (size_t word = 0; word < ROWS * WIDTH / 4; word += 97)
      CHECK_EQUAL(words[word], index_in(&box, extent, 4 * word) / 4 + i);
    ASSERT_OK(interop_buffer_unmap(to, words));
  }
}

/* A raw write to the source's copy breaks the rules, and so shows whether the rows were moved again. */
TEST(boxes, of_more_than_64_rows_are_moved_at_each_read_elsewhere) {
  static const size_t extents[][3] = {{4, 64, 1}, {4, 65, 1}, {4, 8, 8}, {4, 13, 5}};
  OWNED(queue) home = test_queue();
  OWNED(queue) peer = queue_elsewhere();
  for (size_t i = 0; i < COUNT_OF(extents); i++) {
    const size_t rows = extents[i][1] * extents[i][2];
    const interop_box tight = {0}, sparse = {0, 8, 8 * extents[i][1] + 8};
    OWNED(buffer) from = test_buffer(home, WORDS, 1);
    OWNED(buffer) to = new_buffer(peer, 4 * rows, 0);
    const struct raw_span copy = span_of(from, peer, INTEROP_READ);
    test_fill(home, from, 2);
    ASSERT_OK(interop_queue_copy_box(peer, to, &tight, from, &sparse, extents[i]));
    ASSERT_FILLED(peer, to, 2);
    raw()->fill(raw_queue_of(peer), copy, BYTES, 77);
    raw()->finish(raw_queue_of(peer));
    ASSERT_OK(interop_queue_copy_box(peer, to, &tight, from, &sparse, extents[i]));
    ASSERT_FILLED(peer, to, rows > 64 ? 2 : 77);
  }
}
