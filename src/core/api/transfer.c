/* Writes, reads, copies and fills. */
#include "core/api/native.h"
#include "core/memory/name.h"
#include "core/submit/submit.h"

static interop_arg destination(interop_buffer *buffer, size_t size) {
  return interop_arg_buffer(buffer, size == buffer->size ? INTEROP_WRITE | INTEROP_DISCARD : INTEROP_WRITE);
}

/* `offsets` are within the buffers of `args`, which are the destination, the source, or both. */
static ALWAYS_INLINE interop_status submit(interop_queue *queue, enum command_kind kind, const interop_arg *args,
                                           const size_t *offsets, size_t size, const void *host, size_t pattern_size,
                                           const struct box *box) {
  struct command command;
  const size_t count = kind == COMMAND_COPY || kind == COMMAND_COPY_BOX ? 2 : 1;
  command_start(&command, kind, count, args);
  for (size_t i = 0; i < count; i++) {
    TRY(command_check_buffer(&command, kind, &args[i], args[i].access & INTEROP_WRITE ? "to" : "from"));
    command.transfer.offsets[i] = buffer_of(&args[i])->offset + offsets[i];
  }
  command.transfer.size = size;
  command.transfer.host = host;
  command.transfer.pattern_size = pattern_size;
  if (box) command.transfer.box = *box;
  /* The others spend microseconds in the driver, and share one copy of what follows. */
  if (kind != COMMAND_FILL && kind != COMMAND_COPY) return command_submit(queue, &command);
  struct submission submission;
  TRY(submission_begin(&submission, queue, kind));
  for (size_t i = 0; i < count; i++)
    (void)submission_add(&submission, &command, kind, &args[i], buffer_of(&args[i]), args[i].access, NULL);
  return submission_end_or_retry(&submission, &command, kind);
}

static interop_status write_buffer(interop_queue *queue, interop_buffer *to, size_t offset, size_t size,
                                   const void *from) {
  REQUIRE_NOT_NULL(queue);
  TRY(buffer_check_range("to", to, offset, size));
  REQUIRE(from || size == 0, "from is NULL");
  const interop_arg arg = destination(to, size);
  return submit(queue, COMMAND_WRITE, &arg, &offset, size, from, 0, NULL);
}

interop_status interop_queue_write(interop_queue *queue, interop_buffer *to, size_t offset, size_t size,
                                   const void *from) {
  return PUBLIC_CALL(write_buffer(queue, to, offset, size, from));
}

static interop_status read_buffer(interop_queue *queue, interop_buffer *from, size_t offset, size_t size, void *to) {
  REQUIRE_NOT_NULL(queue);
  TRY(buffer_check_range("from", from, offset, size));
  REQUIRE(to || size == 0, "to is NULL");
  const interop_arg arg = interop_arg_buffer(from, INTEROP_READ);
  return submit(queue, COMMAND_READ, &arg, &offset, size, to, 0, NULL);
}

interop_status interop_queue_read(interop_queue *queue, interop_buffer *from, size_t offset, size_t size, void *to) {
  return PUBLIC_CALL(read_buffer(queue, from, offset, size, to));
}

static interop_status copy_buffer(interop_queue *queue, interop_buffer *to, size_t to_offset, interop_buffer *from,
                                  size_t from_offset, size_t size) {
  REQUIRE_NOT_NULL(queue);
  TRY(buffer_check_range("to", to, to_offset, size));
  TRY(buffer_check_range("from", from, from_offset, size));
  const size_t to_start = to->offset + to_offset, from_start = from->offset + from_offset;
  REQUIRE(to->storage != from->storage || to_start >= from_start + size || from_start >= to_start + size,
          "the %zu bytes to copy overlap their destination%s", size, name_in_brackets(to->storage, to).text);
  const interop_arg args[] = {destination(to, size), interop_arg_buffer(from, INTEROP_READ)};
  return submit(queue, COMMAND_COPY, args, (const size_t[]){to_offset, from_offset}, size, NULL, 0, NULL);
}

interop_status interop_queue_copy(interop_queue *queue, interop_buffer *to, size_t to_offset, interop_buffer *from,
                                  size_t from_offset, size_t size) {
  return PUBLIC_CALL(copy_buffer(queue, to, to_offset, from, from_offset, size));
}

/* Fills in the pitches that are 0, and checks that a box with some bytes lies within the buffer. */
static interop_status measure_side(const char *name, const interop_buffer *buffer, const interop_box *side,
                                   const struct box *box, struct pitches *pitches) {
  size_t slice_length, length;
  pitches->row = side->row_pitch ? side->row_pitch : box->width;
  REQUIRE(pitches->row >= box->width, "%s_box->row_pitch is %zu, less than the %zu bytes of a row", name, pitches->row,
          box->width);
  bool overflows = __builtin_mul_overflow(box->rows - 1, pitches->row, &slice_length);
  overflows |= __builtin_add_overflow(slice_length, box->width, &slice_length);
  pitches->slice = side->slice_pitch;
  if (!pitches->slice) overflows |= __builtin_mul_overflow(box->rows, pitches->row, &pitches->slice) && box->slices > 1;
  REQUIRE(overflows || !side->slice_pitch || pitches->slice >= slice_length,
          "%s_box->slice_pitch is %zu, less than the %zu bytes that a slice spans", name, pitches->slice, slice_length);
  overflows |= __builtin_mul_overflow(box->slices - 1, pitches->slice, &length);
  overflows |= __builtin_add_overflow(length, slice_length, &length);
  REQUIRE(!overflows, "%s_box is out of range: its extent and pitches overflow", name);
  return buffer_check_range(name, buffer, side->offset, length);
}

COLD static interop_status copy_box(interop_queue *queue, interop_buffer *to, const interop_box *to_box,
                                    interop_buffer *from, const interop_box *from_box, const size_t *extent) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(to_box);
  REQUIRE_NOT_NULL(from_box);
  REQUIRE_NOT_NULL(extent);
  struct box box = {.width = extent[0], .rows = extent[1], .slices = extent[2]};
  if (box.width == 0 || box.rows == 0 || box.slices == 0)
    return copy_buffer(queue, to, to_box->offset, from, from_box->offset, 0);
  REQUIRE_NOT_NULL(to);
  REQUIRE_NOT_NULL(from);
  TRY(measure_side("to", to, to_box, &box, &box.to));
  TRY(measure_side("from", from, from_box, &box, &box.from));
  if (to->storage == from->storage) {
    const struct footprint target = footprint_of_box(to->offset + to_box->offset, &box, box.to),
                           source = footprint_of_box(from->offset + from_box->offset, &box, box.from);
    REQUIRE(!footprints_overlap(&target, &source), "the two boxes overlap: they share bytes of one buffer%s",
            name_in_brackets(to->storage, to).text);
  }
  const size_t size = box.width * box.rows * box.slices;
  const interop_arg args[] = {destination(to, size), interop_arg_buffer(from, INTEROP_READ)};
  return submit(queue, COMMAND_COPY_BOX, args, (const size_t[]){to_box->offset, from_box->offset}, size, NULL, 0, &box);
}

interop_status interop_queue_copy_box(interop_queue *queue, interop_buffer *to, const interop_box *to_box,
                                      interop_buffer *from, const interop_box *from_box, const size_t extent[3]) {
  return PUBLIC_CALL(copy_box(queue, to, to_box, from, from_box, extent));
}

static interop_status fill_buffer(interop_queue *queue, interop_buffer *to, const void *pattern, size_t pattern_size) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(to);
  REQUIRE_NOT_NULL(pattern);
  REQUIRE(pattern_size > 0 && pattern_size <= INTEROP_MAX_PATTERN_SIZE, "pattern_size is %zu; it must be from 1 to %u",
          pattern_size, INTEROP_MAX_PATTERN_SIZE);
  REQUIRE(to->size % pattern_size == 0, "pattern_size %zu doesn't divide the buffer's %zu bytes", pattern_size,
          to->size);
  const interop_arg arg = destination(to, to->size);
  return submit(queue, COMMAND_FILL, &arg, &(const size_t){0}, to->size, pattern, pattern_size, NULL);
}

interop_status interop_queue_fill(interop_queue *queue, interop_buffer *to, const void *pattern, size_t pattern_size) {
  return PUBLIC_CALL(fill_buffer(queue, to, pattern, pattern_size));
}
