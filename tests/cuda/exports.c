/* interop_buffer_export. */
#include "other_side.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

CUDA_SUITE(exports);

static interop_buffer *shareable(interop_queue *queue, size_t count, uint32_t value) {
  interop_buffer *buffer = buffer_of_kind(queue, count, INTEROP_BUFFER_SHAREABLE, value);
  ASSERT_OK(interop_queue_wait(queue));
  return buffer;
}

TEST_ON_BOTH(exports, describe_the_buffer_with_a_new_descriptor_each_time) {
  interop_buffer *buffer = shareable(queue, COUNT, 5);
  interop_external_memory first, second;
  CUuuid uuid;
  memset(&first, 0xFF, sizeof first);
  ASSERT_OK(interop_buffer_export(buffer, &first));
  ASSERT_OK(interop_buffer_export(buffer, &second));
  CU(cuDeviceGetUuid(&uuid, 0));
  CHECK(first.flags == 0 && first.size == SIZE && first.offset + first.size <= first.allocation_size);
  CHECK(memcmp(first.device_uuid, uuid.bytes, sizeof uuid.bytes) == 0);
  CHECK(first.descriptor != second.descriptor);
  CHECK_EQUAL(fcntl(first.descriptor, F_GETFD), FD_CLOEXEC);
  CHECK_EQUAL(close(first.descriptor), 0);

  const struct other_side other = other_side_open(&second);
  hand_over(queue, buffer, INTEROP_READ);
  ASSERT_OTHER_SIDE_SEES(other, 0, 5);
  other_side_close(other);
  interop_buffer_release(buffer);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(close(second.descriptor), 0);
}

TEST_ON_BOTH(exports, of_views_and_regions_give_their_own_bytes) {
  interop_buffer *buffer = shareable(queue, 4 * COUNT, 0);
  interop_buffer *view = test_view(buffer, SIZE, SIZE), *region = test_region(buffer, 2 * SIZE, 2 * SIZE);
  interop_buffer *parts[] = {view, region, test_view(region, SIZE, SIZE)};
  interop_external_memory whole, part;
  ASSERT_OK(interop_buffer_export(buffer, &whole));
  for (uint32_t i = 0; i < COUNT_OF(parts); i++) {
    ASSERT_OK(interop_buffer_export(parts[i], &part));
    CHECK_EQUAL(part.offset, whole.offset + (i + 1) * SIZE);
    CHECK(part.size == interop_buffer_get_size(parts[i]) && part.allocation_size == whole.allocation_size);
    const struct other_side other = other_side_open(&part);
    test_fill(queue, parts[i], 10 + i);
    hand_over(queue, parts[i], INTEROP_READ);
    ASSERT_OTHER_SIDE_SEES(other, 0, 10 + i);
    other_side_close(other);
    close(part.descriptor);
  }
  close(whole.descriptor);
  for (size_t i = 0; i < COUNT_OF(parts); i++) interop_buffer_release(parts[i]);
  interop_buffer_release(buffer);
}

Test(exports, move_no_contents_and_wait_for_nothing) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = shareable(queue, COUNT, 1);
  interop_external_memory memory;
  fill_on_host(buffer, 2);
  const struct other_side other = other_side_of(buffer);
  ASSERT_OK(interop_queue_wait(queue));
  ASSERT_OTHER_SIDE_SEES(other, 0, 1);

  struct gate *gate = gate_close(queue, buffer);
  ASSERT_OK(interop_buffer_export(buffer, &memory));
  gate_open(gate);
  ASSERT_FILLED(queue, buffer, 2);
  close(memory.descriptor);
  other_side_close(other);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}

/* Any of these would get the memory if it had gone back to the pool. */
static void overwrite_free_memory(interop_queue *queue) {
  interop_buffer *buffers[4];
  ASSERT_OK(interop_queue_wait(queue));
  for (size_t i = 0; i < COUNT_OF(buffers); i++) buffers[i] = shareable(queue, 2 * COUNT, 0xBAD);
  for (size_t i = 0; i < COUNT_OF(buffers); i++) interop_buffer_release(buffers[i]);
}

TEST_ON_BOTH(exports, keep_their_memory_after_the_buffer_and_it_is_never_reused) {
  for (int by_region = 0; by_region < 2; by_region++) {
    overwrite_free_memory(queue);
    interop_buffer *buffer = shareable(queue, 2 * COUNT, 7);
    interop_buffer *exported = by_region ? test_region(buffer, SIZE, SIZE) : interop_buffer_retain(buffer);
    interop_external_memory memory;
    ASSERT_OK(interop_buffer_export(exported, &memory));
    hand_over(queue, exported, INTEROP_READ);
    interop_buffer_release(exported);
    interop_buffer_release(buffer);
    overwrite_free_memory(queue);

    const struct other_side other = other_side_open(&memory);
    close(memory.descriptor);
    overwrite_free_memory(queue);
    ASSERT_OTHER_SIDE_SEES(other, 0, 7);
    other_side_close(other);
  }
}

static void export_and_close(interop_queue *queue) {
  interop_buffer *buffer = shareable(queue, COUNT, 1);
  interop_external_memory memory;
  ASSERT_OK(interop_buffer_export(buffer, &memory));
  CHECK_EQUAL(close(memory.descriptor), 0);
  ASSERT_FILLED(queue, buffer, 1);
  interop_buffer_release(buffer);
}

TEST_ON_BOTH(exports, leak_no_descriptor_and_no_memory) {
  check_leaks_no_descriptor(export_and_close, queue);
  if (fake) CHECK_EQUAL(fake->live(CUDA_DOUBLE_PHYSICAL_MEMORY) + fake->live(CUDA_DOUBLE_ADDRESS_RANGE), 0);
}

static void check_is_unsupported(interop_buffer *buffer) {
  interop_external_memory memory;
  ASSERT_ERROR(UNSUPPORTED, "ordinary", interop_buffer_export(buffer, &memory));
  interop_buffer_release(buffer);
}

static void check_needs_the_flag(interop_buffer *buffer) {
  interop_external_memory memory;
  ASSERT_ERROR(INVALID_ARGUMENT, "INTEROP_BUFFER_SHAREABLE", interop_buffer_export(buffer, &memory));
  interop_buffer_release(buffer);
}

Test(exports, of_any_other_memory_are_refused) {
  static const uint32_t kinds[] = {0, INTEROP_BUFFER_PINNED_HOST, INTEROP_BUFFER_MANAGED};
  static uint32_t array[COUNT];
  interop_queue *queue = test_queue();
  interop_buffer *on_host = NULL;
  enter_primary();
  for (size_t i = 0; i < COUNT_OF(kinds); i++) check_needs_the_flag(buffer_of_kind(queue, COUNT, kinds[i], 1));
  check_needs_the_flag(wrap_words(queue, new_words(stream_of(queue), 1), INTEROP_TRANSFER));
  ASSERT_OK(interop_buffer_make_from_host(array, COUNT, sizeof *array, INTEROP_READ_WRITE, &on_host));
  check_needs_the_flag(on_host);
  interop_queue_release(queue);
}

TEST_ON_BOTH(exports, of_an_ordinary_buffer_are_refused_even_after_it_has_crossed_backends) {
  interop_queue *cuda = test_queue();
  interop_buffer *buffer = test_buffer(queue, COUNT, 1);
  ASSERT_FILLED(cuda, buffer, 1);
  check_needs_the_flag(buffer);
  interop_queue_release(cuda);
}

Test(exports, are_unsupported_on_a_driver_without_them) {
  require_double();
  fake->hide_symbol("cuMemExportToShareableHandle");
  interop_queue *queue = test_queue();
  check_is_unsupported(shareable(queue, COUNT, 1));
  interop_queue_release(queue);
}

Test(exports, are_unsupported_on_a_device_without_cuda) {
  require_double();
  fake->set_device_count(0);
  interop_device *device = NULL;
  if (interop_device_select("opencl", &device) != INTEROP_OK) cr_skip_test("needs an OpenCL device");
  interop_queue *queue = queue_on(NULL, device);
  check_is_unsupported(shareable(queue, COUNT, 1));
  interop_queue_release(queue);
}

Test(exports, refuse_null_and_report_the_drivers_failure) {
  interop_queue *queue = test_queue();
  interop_buffer *buffer = shareable(queue, COUNT, 1);
  interop_external_memory memory;
  ASSERT_ERROR(INVALID_ARGUMENT, "buffer", interop_buffer_export(NULL, &memory));
  ASSERT_ERROR(INVALID_ARGUMENT, "memory", interop_buffer_export(buffer, NULL));
  if (fake) {
    fake->fail_call("cuMemExportToShareableHandle", 1, CUDA_ERROR_UNKNOWN);
    ASSERT_ERROR(DRIVER, "cuMemExportToShareableHandle", interop_buffer_export(buffer, &memory));
  }
  ASSERT_OK(interop_buffer_export(buffer, &memory));
  close(memory.descriptor);
  interop_buffer_release(buffer);
  interop_queue_release(queue);
}
