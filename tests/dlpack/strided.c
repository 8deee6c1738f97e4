/* Contents that come back to a strided tensor leave the bytes between its elements alone. */
#include "../drivers/level_zero/control.h"
#include "producer.h"

#include <stdlib.h>

#if INTEROP_HAS_OPENCL
#include <interop/opencl.h>
#endif

static interop_queue *queue, *elsewhere;

static void open_queues(void) {
  queue = test_queue();
  elsewhere = test_queue_elsewhere();
}

static void close_queues(void) {
  interop_queue_release(elsewhere);
  interop_queue_release(queue);
}
TestSuite(strided, .init = open_queues, .fini = close_queues, .timeout = 300);

struct layout {
  int32_t dimensions;
  int64_t shape[4], strides[4];
};

/* The plain way: every index, one at a time. */
static void mark_elements(const struct layout *layout, size_t origin, bool *is_element) {
  int64_t total = 1;
  for (int32_t i = 0; i < layout->dimensions; i++) total *= layout->shape[i];
  for (int64_t number = 0; number < total; number++) {
    int64_t at = (int64_t)origin, rest = number;
    for (int32_t i = 0; i < layout->dimensions; rest /= layout->shape[i++])
      at += rest % layout->shape[i] * layout->strides[i];
    is_element[at] = true;
  }
}

/* Only the Level Zero test driver tells. */
static size_t device_bytes_so_far(void) {
  enum { DEVICE_MEMORY = 2 }; /* ZE_MEMORY_TYPE_DEVICE */
  return test_ze_control() ? test_ze_control()->allocated_bytes(DEVICE_MEMORY) : 0;
}

static void check_layout(struct layout layout, bool on_host) {
  enum { MARGIN = 3, GAP = 0x5a5a5a5a };
  const interop_dlpack_layout described = word_layout(layout.dimensions, layout.shape, layout.strides);
  size_t size = 0, origin = 0;
  ASSERT_OK(interop_dlpack_layout_get_span(&described, &size, &origin));
  const size_t count = size / WORD + 2 * MARGIN;
  uint32_t *words = malloc(count * WORD), *numbers = malloc(size);
  bool *is_element = calloc(count, sizeof *is_element);
  CHECK(words && numbers && is_element);
  mark_elements(&layout, MARGIN + origin / WORD, is_element);
  for (size_t i = 0; i < count; i++) words[i] = GAP;
  for (size_t i = 0; i < size / WORD; i++) numbers[i] = (uint32_t)(i + MARGIN);

  const struct raw_queue home = raw_queue_of(queue);
  const struct raw_span memory = {on_host ? words : raw()->memory_create(home.place, count * WORD), 0};
  if (!on_host) raw()->fill(home, memory, count * WORD, GAP);
  DLManagedTensor tensor = {.dl_tensor = {.data = memory.handle,
                                          .device = on_host ? (DLDevice){kDLCPU, 0} : expected_device(),
                                          .ndim = layout.dimensions,
                                          .dtype = {kDLUInt, 32, 1},
                                          .shape = layout.shape,
                                          .strides = layout.strides,
                                          .byte_offset = MARGIN * WORD + origin}};
  interop_buffer *buffer = NULL;
  const size_t allocated = device_bytes_so_far();
  ASSERT_OK(interop_buffer_from_dlpack_legacy(queue, &tensor, &buffer));
  ASSERT_OK(interop_queue_write(elsewhere, buffer, 0, size, numbers));
  interop_buffer_release(buffer);
  ASSERT_OK(interop_queue_wait(elsewhere));
  /* Besides the scratch memory, there is the tensor's copy. */
  CHECK(device_bytes_so_far() - allocated <= size + MARGIN * WORD + (16 << 20));
  if (!on_host) {
    raw()->read(home, memory, count * WORD, words);
    raw()->destroy(home.place, RAW_MEMORY, memory.handle);
  }
  for (size_t i = 0; i < count; i++)
    if (words[i] != (is_element[i] ? i : GAP)) fail_test(__FILE__, __LINE__, "word %zu is %u", i, words[i]);
  free(is_element);
  free(numbers);
  free(words);
}

static void check_on_host_and_device(struct layout layout) {
  check_layout(layout, true);
  check_layout(layout, false);
}

Test(strided, only_elements_come_home) {
  static const struct layout layouts[] = {
      {1, {40}, {2}},                    /* a column */
      {2, {5, 7}, {16, 1}},              /* a block of rows */
      {2, {7, 5}, {1, 16}},              /* transposed */
      {2, {4, 3}, {-9, 2}},              /* reversed */
      {3, {6, 9, 4}, {0, 7, 1}},         /* broadcast */
      {4, {6, 6, 3, 3}, {11, 1, 11, 1}}, /* sliding windows */
      {2, {9, 4}, {3, 5}},               /* overlapping, with holes at both ends */
      {3, {50, 2, 2}, {100, 30, 3}},     /* most rows along the outer axis */
      {2, {3, 70000}, {70001, 1}},       /* wide rows */
  };
  for (size_t i = 0; i < COUNT_OF(layouts); i++) check_on_host_and_device(layouts[i]);
}

Test(strided, a_tensor_of_tens_of_megabytes_comes_home_in_parts) {
  check_on_host_and_device((struct layout){3, {3, 601, 3001}, {3100003, 5003, 1}});
  check_on_host_and_device((struct layout){2, {2, 3}, {9000000, 2}});
}

Test(strided, random_layouts) {
  unsigned seed = 1;
  for (int round = 0; round < 60; round++) {
    struct layout layout = {.dimensions = 1 + rand_r(&seed) % 4};
    for (int32_t i = 0; i < layout.dimensions; i++) {
      layout.shape[i] = 1 + rand_r(&seed) % 6;
      layout.strides[i] = rand_r(&seed) % 2 ? rand_r(&seed) % 9 - 4 : rand_r(&seed) % 121 - 60;
    }
    check_on_host_and_device(layout);
  }
}

/* A command at home brings the contents back long before the release. */
Test(strided, two_columns_of_one_matrix_keep_each_others_results) {
  for (int on_host = 0; on_host < 2; on_host++) {
    struct producer *matrix = producer_create(on_host ? NULL : queue);
    DLManagedTensor columns[2];
    interop_buffer *buffers[2];
    int64_t rows = WORDS / 2, stride = 2;
    for (uint32_t i = 0; i < 2; i++) {
      columns[i] = (DLManagedTensor){.dl_tensor = matrix->tensor};
      columns[i].dl_tensor.shape = &rows;
      columns[i].dl_tensor.strides = &stride;
      columns[i].dl_tensor.byte_offset = i * WORD;
      ASSERT_OK(interop_buffer_from_dlpack_legacy(queue, &columns[i], &buffers[i]));
      test_fill(elsewhere, buffers[i], 70 + i);
    }
    for (uint32_t i = 0; i < 2; i++) CHECK_EQUAL(read_word(queue, buffers[i], 2), 70 + i);
    for (size_t i = 0; i < 2; i++) interop_buffer_release(buffers[i]);
    for (size_t i = 0; i < 8; i++) CHECK_EQUAL(producer_word(matrix, i), 70 + i % 2);
    producer_free(matrix);
  }
}

/* On OpenCL the tensor's handle is then a sub-buffer. */
Test(strided, a_tensor_in_a_part_of_an_allocation) {
  const size_t alignment = interop_device_get_info(test_device())->view_alignment;
  const size_t start = alignment > 64 ? alignment : 64;
  interop_buffer *whole = test_buffer(queue, start / WORD + 8, 1), *part = test_view(whole, start, 8 * WORD);
  void *handle = NULL;
#if INTEROP_HAS_OPENCL
  if (test_backend() == INTEROP_BACKEND_OPENCL)
    ASSERT_OK(interop_opencl_buffer_get_native(part, queue, INTEROP_READ_WRITE, (cl_mem *)&handle, NULL));
#endif
  struct raw_span span = {handle, 0};
  if (!handle) ASSERT_OK(raw()->buffer_get_native(part, queue, INTEROP_READ_WRITE, &span));
  DLManagedTensor tensor = {
      .dl_tensor = {span.handle, expected_device(), 1, {kDLUInt, 32, 1}, NUMBERS(4), NUMBERS(2), span.offset}};
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_from_dlpack_legacy(queue, &tensor, &buffer));
  test_fill(elsewhere, buffer, 2);
  interop_buffer_release(buffer);
  CHECK_EQUAL(read_word(queue, whole, 0), 1);
  for (size_t i = 0; i < 8; i++) CHECK_EQUAL(read_word(queue, part, i), 2 - i % 2);
  interop_buffer_release(part);
  interop_buffer_release(whole);
}

static int fill_on_host(interop_queue *own, void *buffer) {
  void *data = NULL;
  ASSERT_OK(interop_buffer_get_host(buffer, own, &data));
  for (size_t i = 0; i < interop_buffer_get_size(buffer) / WORD; i++) ((uint32_t *)data)[i] = 70;
  return 0;
}

/* Imports words 0, 2, 4 and 6, and fills the buffer with 70. */
static void fill_with_gaps(struct producer *producer, interop_queue *on, bool in_host_task) {
  static int64_t stride = 2;
  interop_buffer *buffer = NULL;
  producer->shape = 4;
  producer->tensor.strides = &stride;
  ASSERT_OK(producer_import(producer, VERSIONED, queue, &buffer));
  const interop_arg use = interop_arg_buffer(buffer, INTEROP_WRITE | INTEROP_ON_HOST);
  if (in_host_task)
    ASSERT_OK(interop_queue_host_task(on, &(interop_callback){.run = fill_on_host, .closure = buffer}, 1, &use));
  else
    test_fill(on, buffer, 70);
  ASSERT_OK(interop_queue_wait(on));
  interop_buffer_release(buffer);
  ASSERT_OK(interop_queue_wait(queue));
}

static bool fill_covers_gaps(struct producer *producer, interop_queue *on, bool in_host_task) {
  fill_with_gaps(producer, on, in_host_task);
  CHECK(producer_word(producer, 6) == 70 && producer_word(producer, 7) == 7);
  const uint32_t gap = producer_word(producer, 1);
  CHECK(gap == 70 || gap == 1);
  producer_free(producer);
  return gap == 70;
}

Test(strided, a_command_on_the_tensors_own_memory_covers_the_gaps) {
  interop_queue *sibling = test_queue();
  CHECK(fill_covers_gaps(producer_create(queue), sibling, false));
  CHECK(!fill_covers_gaps(producer_create(queue), sibling, true));
  CHECK(!fill_covers_gaps(producer_create(NULL), sibling, false));
  CHECK(fill_covers_gaps(producer_create(NULL), sibling, true));
  interop_queue_release(sibling);
}

Test(strided, pinned_and_managed_tensors_are_their_own_memory_on_the_device_and_the_host) {
  static const uint32_t kinds[] = {INTEROP_BUFFER_PINNED_HOST, INTEROP_BUFFER_MANAGED};
  if (test_backend() != INTEROP_BACKEND_CUDA) cr_skip_test("only CUDA has their device types");
  for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
    interop_buffer *owner = NULL;
    struct raw_span span;
    ASSERT_OK(interop_buffer_create(queue, WORDS, WORD, kinds[i / 2], &owner));
    struct producer *producer = producer_create(NULL);
    ASSERT_OK(interop_queue_write(queue, owner, 0, WORDS * WORD, producer->memory));
    ASSERT_OK(raw()->buffer_get_native(owner, queue, INTEROP_READ_WRITE, &span));
    ASSERT_OK(interop_queue_wait(queue));
    producer->tensor.data = span.handle;
    producer->tensor.device.device_type = i / 2 ? kDLCUDAManaged : kDLCUDAHost;
    fill_with_gaps(producer, queue, i % 2);
    ASSERT_WORDS(span.handle, 7, 70);
    producer_free(producer);
    interop_buffer_release(owner);
  }
}

static void check_not_written_back(struct producer *producer, const char *reason) {
  interop_buffer *buffer = NULL;
  const uint8_t ones = 0xff;
  ASSERT_OK(producer_import(producer, VERSIONED, queue, &buffer));
  ASSERT_OK(interop_queue_fill(queue, buffer, &ones, 1));
  interop_buffer_release(buffer);
  ASSERT_ERROR(UNSUPPORTED, reason, interop_queue_wait(queue));
  CHECK_EQUAL(producer_word(producer, 1), 1);
  producer_free(producer);
}

Test(strided, packed_elements_that_share_bytes_with_gaps_fail_the_write_back) {
  struct producer *producer = producer_create(NULL);
  producer->tensor.dtype.bits = 4;
  producer->shape = 16;
  producer->tensor.strides = NUMBERS(3);
  check_not_written_back(producer, "share bytes with its gaps");
}

Test(strided, packed_elements_with_gaps_and_a_negative_stride_fail_the_write_back) {
  struct producer *producer = producer_create(NULL);
  producer->tensor.dtype.bits = 4;
  producer->shape = 16;
  producer->tensor.strides = NUMBERS(-4);
  producer->tensor.byte_offset = 32;
  check_not_written_back(producer, "share bytes with its gaps");
}

Test(strided, strides_that_name_each_byte_very_often_fail_the_write_back) {
  enum { DIMENSIONS = 30 };
  int64_t shape[DIMENSIONS], strides[DIMENSIONS];
  for (int i = 0; i < DIMENSIONS; i++) {
    shape[i] = 2;
    strides[i] = 100 + i;
  }
  struct producer *producer = producer_create(NULL);
  producer->tensor.dtype.bits = 8;
  producer->tensor.ndim = DIMENSIONS;
  producer->tensor.shape = shape;
  producer->tensor.strides = strides;
  check_not_written_back(producer, "too many times");
}
