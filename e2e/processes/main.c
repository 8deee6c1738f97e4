/* processes EXPORTER_SELECTOR IMPORTER_SELECTOR: two processes on one GPU share buffers, as MPI ranks would.
 * Both run the functions below, and each keeps its own account of what the words should be. */
#include "../vendor_test.h"
#include "common/example.h"
#include "kernels.h"
#include "ranks.h"

#include <string.h>
#include <unistd.h>

enum { COUNT = 300 * 1024, SIZE = COUNT * sizeof(uint32_t), TURNS = 8, MARGIN = 17 * 4096 };
static const uint32_t first_word = 0x11111111, other_word = 0x77777777;

static enum rank rank;
static interop_queue *queue;
static interop_kernel *kernel;
static uint32_t expected[COUNT];

static void expect_words(const uint32_t *words, size_t count, const char *when) {
  for (size_t i = 0; i < count; i++)
    if (words[i] != expected[i])
      errx(EXIT_FAILURE, "FAILED: the %s, %s: word %zu is %#x, not %#x", rank == EXPORTER ? "exporter" : "importer",
           when, i, words[i], expected[i]);
}

static void check_by_read(interop_buffer *buffer, const char *when) {
  static uint32_t words[COUNT];
  must(interop_queue_read(queue, buffer, 0, SIZE, words));
  must(interop_queue_wait(queue));
  expect_words(words, COUNT, when);
}

static void check_by_map(interop_buffer *buffer, const char *when) {
  void *words;
  must(interop_buffer_map(buffer, INTEROP_READ, &words));
  expect_words(words, COUNT, when);
  must(interop_buffer_unmap(buffer, words));
}

static void expect_everywhere(uint32_t word) {
  for (size_t i = 0; i < COUNT; i++) expected[i] = word;
}

static void advance_on_host(uint32_t *words, uint32_t turn) {
  for (uint32_t i = 0; i < COUNT; i++) words[i] = next_word(words[i], i, turn);
}

static void advance_by_kernel(interop_buffer *buffer, uint32_t turn) {
  const interop_range range = {.dimensions = 1, .global = {COUNT}};
  const interop_arg args[] = {interop_arg_buffer(buffer, INTEROP_READ_WRITE), interop_arg_value(&turn, sizeof turn)};
  must(interop_queue_launch(queue, kernel, &range, 2, args));
}

static void advance_by_map(interop_buffer *buffer, uint32_t turn) {
  void *words;
  must(interop_buffer_map(buffer, INTEROP_READ_WRITE, &words));
  advance_on_host(words, turn);
  must(interop_buffer_unmap(buffer, words));
}

/* A barrier between these two passes a buffer from one rank to the other. */
static void hand_over(interop_buffer *buffer) {
  const interop_arg use = interop_arg_buffer(buffer, INTEROP_READ_WRITE);
  must(interop_queue_signal_semaphore(queue, NULL, 0, 1, &use));
  must(interop_queue_wait(queue));
}

static void take_back(interop_buffer *buffer) {
  const interop_arg use = interop_arg_buffer(buffer, INTEROP_READ_WRITE);
  must(interop_queue_wait_semaphore(queue, NULL, 0, 1, &use));
}

static interop_buffer *create_filled(size_t size, uint32_t word) {
  interop_buffer *buffer;
  must(interop_buffer_create(queue, size / sizeof word, sizeof word, INTEROP_BUFFER_SHAREABLE, &buffer));
  must(interop_queue_fill(queue, buffer, &word, sizeof word));
  return buffer;
}

/* Only on OpenCL may a device lack the feature. */
static void must_or_skip(interop_status status) {
  if (status == INTEROP_ERROR_UNSUPPORTED && interop_queue_get_backend(queue) != INTEROP_BACKEND_CUDA)
    errx(EXIT_SKIPPED, "skipped: %s", interop_last_error()->message);
  must(status);
}

static interop_buffer *export_and_send(interop_buffer *buffer) {
  interop_external_memory memory;
  must_or_skip(interop_buffer_export(buffer, &memory));
  hand_over(buffer);
  send_memory(&memory);
  close(memory.descriptor);
  return buffer;
}

static interop_buffer *import_and_close(interop_external_memory memory) {
  interop_buffer *buffer;
  must_or_skip(interop_buffer_import(queue, &memory, sizeof(uint32_t), INTEROP_READ_WRITE, &buffer));
  expect(close(memory.descriptor) == 0, "the import closed the caller's descriptor");
  expect(interop_buffer_get_size(buffer) == SIZE, "the imported buffer has another size than the exported one");
  return buffer;
}

static interop_buffer *share_new_buffer(void) {
  return rank == EXPORTER ? export_and_send(create_filled(SIZE, first_word)) : import_and_close(receive_memory());
}

/* The importer goes first. Each rank ends its turn with a check, which after a map leaves it a copy on the host that
 * the other's turn makes stale. */
static void take_turns(interop_buffer *buffer, void (*check)(interop_buffer *, const char *),
                       void (*change)(interop_buffer *, uint32_t)) {
  expect_everywhere(first_word);
  for (uint32_t turn = 1; turn <= TURNS; turn++) {
    const bool is_mine = turn % 2 == rank;
    if (is_mine) {
      take_back(buffer);
      check(buffer, "at the start of its turn");
    }
    advance_on_host(expected, turn);
    if (is_mine) {
      change(buffer, turn);
      check(buffer, "at the end of its turn");
      hand_over(buffer);
    }
    barrier();
  }
  take_back(buffer);
  check(buffer, "after the last turn");
  interop_buffer_release(buffer);
}

static void share_between_kernels(void) { take_turns(share_new_buffer(), check_by_read, advance_by_kernel); }

static void read_through_maps(void) { take_turns(share_new_buffer(), check_by_map, advance_by_kernel); }

static void write_through_maps(void) { take_turns(share_new_buffer(), check_by_map, advance_by_map); }

static void share_region(void) {
  if (rank == IMPORTER) {
    take_turns(import_and_close(receive_memory()), check_by_map, advance_by_kernel);
    return;
  }
  interop_buffer *whole = create_filled(MARGIN + SIZE + MARGIN, other_word), *region;
  must(interop_buffer_region(whole, MARGIN, SIZE, &region));
  must(interop_queue_fill(queue, region, &first_word, sizeof first_word));
  take_turns(export_and_send(region), check_by_map, advance_by_kernel);

  void *words;
  must(interop_buffer_map(whole, INTEROP_READ, &words));
  const uint32_t *before = words, *inside = before + MARGIN / sizeof *before, *after = inside + COUNT;
  expect_words(inside, COUNT, "in the region's parent");
  expect_everywhere(other_word);
  expect_words(before, MARGIN / sizeof *before, "before the region");
  expect_words(after, MARGIN / sizeof *after, "after the region");
  must(interop_buffer_unmap(whole, words));
  interop_buffer_release(whole);
}

/* A pool would give the new buffer the memory of the old one, which the importer still has. */
static void replace_exported_buffer(void) {
  interop_buffer *old = export_and_send(create_filled(SIZE, first_word));
  barrier();
  interop_buffer_release(old);
  must(interop_queue_wait(queue));
  interop_buffer *replacement = create_filled(SIZE, other_word);
  must(interop_queue_wait(queue));
  barrier();
  barrier();
  expect_everywhere(other_word);
  check_by_read(replacement, "in its new buffer");
  interop_buffer_release(replacement);
}

static void use_replaced_buffer(bool imports_late) {
  const interop_external_memory memory = receive_memory();
  interop_buffer *buffer = imports_late ? NULL : import_and_close(memory);
  barrier();
  barrier();
  if (imports_late) buffer = import_and_close(memory);
  take_back(buffer);
  expect_everywhere(first_word);
  check_by_read(buffer, "after the exporter's release");
  advance_on_host(expected, 1);
  advance_by_kernel(buffer, 1);
  check_by_read(buffer, "after writing to the old memory");
  barrier();
  interop_buffer_release(buffer);
}

static void keep_by_import(void) { rank == EXPORTER ? replace_exported_buffer() : use_replaced_buffer(false); }

static void keep_by_descriptor(void) { rank == EXPORTER ? replace_exported_buffer() : use_replaced_buffer(true); }

static void need_one_gpu(void) {
  const interop_device_info *info = interop_device_get_info(interop_queue_get_device(queue));
  uint8_t other[sizeof info->uuid];
  exchange(info->uuid, other, sizeof other);
  if (memcmp(info->uuid, other, sizeof other) != 0) errx(EXIT_SKIPPED, "skipped: the two devices aren't one GPU");
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } parts[] = {{"kernels take turns", share_between_kernels},
               {"maps read between the turns", read_through_maps},
               {"maps write", write_through_maps},
               {"a region is shared alone", share_region},
               {"an import outlives the exported buffer", keep_by_import},
               {"a descriptor outlives the exported buffer", keep_by_descriptor}};
  if (argc != 3) errx(EXIT_USAGE, "usage: processes EXPORTER_SELECTOR IMPORTER_SELECTOR");
  setvbuf(stdout, NULL, _IOLBF, 0);
  rank = start_ranks();
  queue = open_queue_or_skip(argv[1 + rank]);
  need_one_gpu();
  kernel = create_kernel(queue, "advance");

  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    if (rank == EXPORTER) printf("%s\n", parts[i].name);
    parts[i].run();
    barrier();
  }
  if (rank == EXPORTER) printf("every word was right in both processes\n");
  interop_kernel_release(kernel);
  interop_queue_release(queue);
  return 0;
}
