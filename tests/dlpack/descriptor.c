/* What needs no device: spans, and descriptors that must be refused. */
#include "producer.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

Test(descriptor, spans_reach_from_the_lowest_element_through_the_highest) {
  const struct {
    interop_dlpack_layout layout;
    size_t size, origin;
  } cases[] = {
      {word_layout(0, NULL, NULL), 4, 0},
      {word_layout(3, NUMBERS(2, 3, 4), NULL), 96, 0},
      {word_layout(2, NUMBERS(3, 4), NULL), 48, 0},
      {word_layout(2, NUMBERS(3, 0), NUMBERS(7, -2)), 0, 0},
      {word_layout(2, NUMBERS(3, 4), NUMBERS(1, 3)), 48, 0},
      {word_layout(2, NUMBERS(3, 4), NUMBERS(10, 2)), 108, 0},
      {word_layout(1, NUMBERS(5), NUMBERS(-2)), 36, 32},
      {word_layout(2, NUMBERS(4, 3), NUMBERS(-6, 2)), 92, 72},
      {word_layout(2, NUMBERS(INT64_MAX, 3), NUMBERS(0, 1)), 12, 0},
      {word_layout(2, NUMBERS(1, 3), NUMBERS(INT64_MIN, 1)), 12, 0},
      {word_layout(2, NUMBERS(INT64_MAX, 0), NUMBERS(INT64_MAX, -1)), 0, 0},
      {{kDLFloat, 32, 4, 1, NUMBERS(3), NULL}, 48, 0},
      {{kDLInt, 4, 1, 1, NUMBERS(7), NULL}, 4, 0},
      {{kDLInt, 6, 1, 1, NUMBERS(4), NUMBERS(-1)}, 4, 3},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    size_t size = 1, origin = 1;
    ASSERT_OK(interop_dlpack_layout_get_span(&cases[i].layout, &size, &origin));
    cr_assert(size == cases[i].size && origin == cases[i].origin, "case %zu: size %zu, origin %zu", i, size, origin);
  }
}

Test(descriptor, random_spans_equal_a_walk_over_every_element) {
  srandom(1);
  for (int round = 0; round < 2000; round++) {
    int64_t shape[3], strides[3], lowest = 0, highest = 0;
    for (int i = 0; i < 3; i++) {
      shape[i] = 1 + random() % 4;
      strides[i] = random() % 41 - 20;
    }
    for (int64_t n = 0; n < shape[0] * shape[1] * shape[2]; n++) {
      const int64_t at =
          n % shape[0] * strides[0] + n / shape[0] % shape[1] * strides[1] + n / shape[0] / shape[1] * strides[2];
      if (at < lowest) lowest = at;
      if (at > highest) highest = at;
    }
    const interop_dlpack_layout layout = word_layout(3, shape, strides);
    size_t size = 0, origin = 0;
    ASSERT_OK(interop_dlpack_layout_get_span(&layout, &size, &origin));
    CHECK(size == (size_t)(highest - lowest + 1) * WORD && origin == (size_t)-lowest * WORD);
  }
}

static void check_refused(struct producer *producer, enum form form, interop_status status, const char *words) {
  interop_buffer *buffer = NULL;
  check_status(producer_import(producer, form, NULL, &buffer), status, words, "the import", __FILE__, __LINE__);
  CHECK(buffer == NULL && producer->deletions == 0);
}

Test(descriptor, a_bad_layout_is_refused_by_every_call_that_takes_one) {
  const struct {
    interop_dlpack_layout layout;
    const char *words;
  } cases[] = {
      {word_layout(-1, NUMBERS(1), NULL), "-1 dimensions"},
      {word_layout(INTEROP_MAX_TENSOR_DIMENSIONS + 1, NUMBERS(1), NULL), "65 dimensions"},
      {word_layout(1, NULL, NULL), "shape is NULL"},
      {word_layout(2, NUMBERS(0, -3), NULL), "shape[1] is negative"},
      {word_layout(2, NUMBERS(1LL << 32, 1LL << 32), NULL), "overflows"},
      {word_layout(1, NUMBERS(3), NUMBERS(INT64_MAX)), "overflows"},
      {word_layout(1, NUMBERS(2), NUMBERS(INT64_MAX)), "overflows"},
      {word_layout(1, NUMBERS(2), NUMBERS(INT64_MIN)), "overflows"},
      {word_layout(1, NUMBERS(2), NUMBERS(1LL << 62)), "overflows"},
      {word_layout(1, NUMBERS(2), NUMBERS(-(1LL << 62))), "overflows"},
      {{kDLUInt, 0, 1, 0, NULL, NULL}, "0 bits"},
      {{kDLUInt, 32, 0, 0, NULL, NULL}, "0 lanes"},
  };
  struct producer *producer = producer_create(NULL);
  uint32_t word = 0;
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_make_from_host(&word, 1, WORD, INTEROP_READ_WRITE, &buffer));
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const interop_dlpack_layout layout = cases[i].layout;
    size_t size = 7, origin = 7;
    ASSERT_ERROR(INVALID_ARGUMENT, cases[i].words, interop_dlpack_layout_get_span(&layout, &size, &origin));
    CHECK(size == 7 && origin == 7);

    producer->tensor.dtype = (DLDataType){layout.code, layout.bits, layout.lanes};
    producer->tensor.ndim = layout.dimensions;
    producer->tensor.shape = (int64_t *)layout.shape;
    producer->tensor.strides = (int64_t *)layout.strides;
    FOR_EACH_FORM(form) {
      check_refused(producer, form, INTEROP_ERROR_INVALID_ARGUMENT, cases[i].words);
      struct consumer consumer = {.form = form};
      ASSERT_ERROR(INVALID_ARGUMENT, cases[i].words,
                   consumer_export(&consumer, buffer, NULL, INTEROP_READ_WRITE, layout));
      CHECK(!consumer.versioned && !consumer.legacy);
    }
  }
  interop_buffer_release(buffer);
  producer_free(producer);
}

Test(descriptor, an_impossible_address_is_refused) {
  const struct {
    uintptr_t data;
    uint64_t byte_offset;
    int64_t stride;
    const char *words;
  } cases[] = {{0, 64, 1, "data is NULL"},
               {4096, UINT64_MAX, 1, "byte_offset overflows"},
               {64, 0, -1, "before the start"},
               {UINTPTR_MAX - 64, 0, 1, "address space"}};
  struct producer *producer = producer_create(NULL);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    producer->tensor.data = (void *)cases[i].data;
    producer->tensor.byte_offset = cases[i].byte_offset;
    producer->tensor.strides = NUMBERS(cases[i].stride);
    FOR_EACH_FORM(form) check_refused(producer, form, INTEROP_ERROR_INVALID_ARGUMENT, cases[i].words);
  }
  producer_free(producer);
}

Test(descriptor, other_device_types_are_refused_by_name) {
  const struct {
    int type;
    const char *words;
  } cases[] = {{kDLVulkan, "kDLVulkan"},     {kDLMetal, "kDLMetal"},   {kDLROCM, "kDLROCM"},
               {kDLROCMHost, "kDLROCMHost"}, {kDLExtDev, "kDLExtDev"}, {0, "type 0 (unknown)"},
               {5, "5 (unknown)"},           {-1, "-1 (unknown)"},     {1000, "1000 (unknown)"}};
  struct producer *producer = producer_create(NULL);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    producer->tensor.device.device_type = (DLDeviceType)cases[i].type;
    FOR_EACH_FORM(form) check_refused(producer, form, INTEROP_ERROR_UNSUPPORTED, cases[i].words);
    interop_device *device = NULL;
    ASSERT_ERROR(UNSUPPORTED, cases[i].words, interop_device_from_dlpack(cases[i].type, 0, &device));
  }
  producer_free(producer);
}

Test(descriptor, an_unknown_major_version_is_refused_with_nothing_else_read) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
  uint32_t *version = (uint32_t *)(pages + page) - 2;
  for (version[0] = 0; version[0] <= 2; version[0] += 2) {
    interop_buffer *buffer = NULL;
    ASSERT_ERROR(UNSUPPORTED, "major version",
                 interop_buffer_from_dlpack(NULL, (struct DLManagedTensorVersioned *)version, &buffer));
  }
  munmap(pages, 2 * page);
}

Test(descriptor, flags_say_how_small_elements_are_stored) {
  const struct {
    uint64_t flags;
    size_t size;
  } cases[] = {{0, WORDS / 2}, {TENSOR_IS_COPIED, WORDS / 2}, {TENSOR_IS_PADDED, WORDS}};
  struct producer *producer = producer_create(NULL);
  producer->tensor.dtype.bits = 4;
  check_refused(producer, LEGACY, INTEROP_ERROR_UNSUPPORTED, "4-bit");
  producer->flags = 8;
  check_refused(producer, VERSIONED, INTEROP_ERROR_UNSUPPORTED, "unknown flags 0x8");
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    producer->flags = cases[i].flags;
    interop_buffer *buffer = NULL;
    ASSERT_OK(producer_import(producer, VERSIONED, NULL, &buffer));
    CHECK(interop_buffer_get_size(buffer) == cases[i].size && interop_buffer_get_element_size(buffer) == 1);
    interop_buffer_release(buffer);
  }
  producer_free(producer);
}

Test(descriptor, takes_64_dimensions_any_dtype_code_and_any_number_for_the_host) {
  int64_t shape[INTEROP_MAX_TENSOR_DIMENSIONS];
  for (size_t i = 0; i < COUNT_OF(shape); i++) shape[i] = i < 3 ? 2 : 1;
  const interop_dlpack_layout layout = {200, 16, 3, 64, shape, NULL};
  struct producer *producer = producer_create(NULL);
  producer->tensor = (DLTensor){producer->memory, {kDLCPU, 99}, 64, {200, 16, 3}, shape, NULL, 0};
  FOR_EACH_FORM(form) {
    interop_buffer *buffer = NULL;
    struct consumer consumer = {.form = form};
    ASSERT_OK(producer_import(producer, form, NULL, &buffer));
    CHECK(interop_buffer_get_element_size(buffer) == 6 && interop_buffer_get_size(buffer) == 48);
    ASSERT_OK(consumer_export(&consumer, buffer, NULL, INTEROP_READ_WRITE, layout));
    CHECK(consumer_tensor(&consumer)->dtype.code == 200 && consumer_tensor(&consumer)->ndim == 64);
    consumer_delete(&consumer);
    producer->deletions = 0;
    interop_buffer_release(buffer);
    CHECK_EQUAL(producer->deletions, 1);
  }
  producer_free(producer);
}

Test(descriptor, a_tensor_needs_no_deleter) {
  uint32_t word = 0;
  const DLTensor scalar = {.data = &word, .device = {kDLCPU, 0}, .dtype = {kDLUInt, 32, 1}};
  struct versioned_tensor versioned = {.major = 1, .dl_tensor = scalar};
  DLManagedTensor legacy = {.dl_tensor = scalar};
  interop_buffer *buffers[2];
  ASSERT_OK(interop_buffer_from_dlpack(NULL, (struct DLManagedTensorVersioned *)&versioned, &buffers[0]));
  ASSERT_OK(interop_buffer_from_dlpack_legacy(NULL, &legacy, &buffers[1]));
  for (size_t i = 0; i < 2; i++) {
    CHECK(interop_buffer_get_size(buffers[i]) == WORD);
    interop_buffer_release(buffers[i]);
  }
}

Test(descriptor, null_arguments_are_named) {
  struct producer *producer = producer_create(NULL);
  const interop_dlpack_layout layout = word_layout(0, NULL, NULL);
  interop_buffer *buffer = NULL;
  DLManagedTensor *tensor = NULL;
  size_t size = 0;
  ASSERT_ERROR(INVALID_ARGUMENT, "interop_buffer_from_dlpack", interop_buffer_from_dlpack(NULL, NULL, &buffer));
  ASSERT_ERROR(INVALID_ARGUMENT, "tensor is NULL", interop_buffer_from_dlpack_legacy(NULL, NULL, &buffer));
  FOR_EACH_FORM(form) ASSERT_ERROR(INVALID_ARGUMENT, "buffer is NULL", producer_import(producer, form, NULL, NULL));
  CHECK(producer->deletions == 0);
  ASSERT_ERROR(INVALID_ARGUMENT, "layout is NULL", interop_dlpack_layout_get_span(NULL, &size, &size));
  ASSERT_ERROR(INVALID_ARGUMENT, "size is NULL", interop_dlpack_layout_get_span(&layout, NULL, &size));
  ASSERT_ERROR(INVALID_ARGUMENT, "origin is NULL", interop_dlpack_layout_get_span(&layout, &size, NULL));

  ASSERT_OK(producer_import(producer, LEGACY, NULL, &buffer));
  const uint32_t access = INTEROP_READ_WRITE;
  ASSERT_ERROR(INVALID_ARGUMENT, "buffer is NULL",
               interop_buffer_to_dlpack_legacy(NULL, NULL, access, &layout, &tensor));
  ASSERT_ERROR(INVALID_ARGUMENT, "layout is NULL",
               interop_buffer_to_dlpack_legacy(buffer, NULL, access, NULL, &tensor));
  ASSERT_ERROR(INVALID_ARGUMENT, "tensor is NULL",
               interop_buffer_to_dlpack_legacy(buffer, NULL, access, &layout, NULL));
  ASSERT_ERROR(INVALID_ARGUMENT, "tensor is NULL", interop_buffer_to_dlpack(buffer, NULL, access, &layout, NULL));
  interop_buffer_release(buffer);
  producer_free(producer);
}
