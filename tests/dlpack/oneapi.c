/* kDLOneAPI tensors on OpenCL, whose `data` is an address. SVM stands in for SYCL's USM. */
#include "producer.h"
#include "raw_opencl.h"

#define ONE_API ((DLDeviceType)14) /* DLPack 0.6 has no name for it */

static interop_queue *queue, *elsewhere;
static interop_kernel *mix_in;

static void open_queues(void) {
  if (test_backend() != INTEROP_BACKEND_OPENCL) cr_skip_test("the device isn't OpenCL's");
  raw();
  cl_bitfield abilities = 0;
  cl.GetDeviceInfo(raw_opencl_device(test_device()), CL_DEVICE_SVM_CAPABILITIES, sizeof abilities, &abilities, NULL);
  if (!abilities) cr_skip_test("the driver has no SVM");
  queue = test_queue();
  elsewhere = test_queue_elsewhere();
  mix_in = test_kernel(test_context(), "mix_in");
}

static void close_queues(void) {
  interop_kernel_release(mix_in);
  interop_queue_release(elsewhere);
  interop_queue_release(queue);
}
TestSuite(oneapi, .init = open_queues, .fini = close_queues, .timeout = 300);

static void copy_raw(void *to, const void *from, size_t size) {
  CHECK_CL(cl.EnqueueSVMMemcpy(raw_queue_of(queue).handle, CL_TRUE, to, from, size, 0, NULL, NULL));
}

/* SYCL's number for the device can be anything, so this one is no device's. */
static struct producer *create_in_svm(void) {
  struct producer *producer = producer_create(NULL);
  producer->tensor.data = cl.SVMAlloc(raw_queue_of(queue).place.context, CL_MEM_READ_WRITE, WORDS * WORD, 0);
  producer->tensor.device = (DLDevice){ONE_API, 99};
  CHECK(producer->tensor.data);
  copy_raw(producer->tensor.data, producer->memory, WORDS * WORD);
  return producer;
}

/* Word i must be expected[i]. */
static void check_and_free(struct producer *producer, const uint32_t *expected) {
  uint32_t words[WORDS];
  copy_raw(words, producer->tensor.data, sizeof words);
  for (size_t i = 0; i < WORDS; i++)
    if (words[i] != expected[i]) fail_test(__FILE__, __LINE__, "word %zu is %u, not %u", i, words[i], expected[i]);
  ASSERT_OK(interop_queue_wait(queue));
  cl.SVMFree(raw_queue_of(queue).place.context, producer->tensor.data);
  producer_free(producer);
}

static uint32_t *pointer_of(interop_buffer *buffer) {
  void *pointer = NULL;
  ASSERT_OK(interop_opencl_buffer_get_pointer(buffer, queue, INTEROP_READ, &pointer));
  return pointer;
}

/* A cl_mem could not start there. */
Test(oneapi, a_kernel_works_in_place_at_any_offset) {
  FOR_EACH_FORM(form) {
    struct producer *producer = create_in_svm();
    uint32_t *expected = producer->memory;
    producer->tensor.byte_offset = 3 * WORD;
    producer->shape = 100;
    interop_buffer *buffer = NULL;
    ASSERT_OK(producer_import(producer, form, queue, &buffer));
    CHECK(pointer_of(buffer) == (uint32_t *)producer->tensor.data + 3);
    CHECK_EQUAL(interop_buffer_get_size(buffer), 100 * WORD);

    ASSERT_OK(test_launch(queue, mix_in, buffer, 7));
    for (size_t i = 3; i < 103; i++) expected[i] = mixed(expected[i], 7);
    CHECK_EQUAL(producer->deletions, 0);
    interop_buffer_release(buffer);
    ASSERT_OK(interop_queue_wait(queue));
    CHECK_EQUAL(producer->deletions, 1);
    check_and_free(producer, expected);
  }
}

/* The kernel elsewhere changes the gaps of its copy too. */
Test(oneapi, only_the_elements_of_a_strided_tensor_come_home) {
  enum { ORIGIN = 500 };
  static const struct {
    int64_t shape[2], strides[2];
  } layouts[] = {{{40, 1}, {3, 1}}, {{5, 7}, {16, 1}}, {{7, 5}, {1, 16}}, {{4, 3}, {-9, 2}}, {{6, 6}, {-32, -3}}};
  interop_kernel *mix_elsewhere = test_kernel(interop_queue_get_context(elsewhere), "mix_in");
  for (size_t i = 0; i < COUNT_OF(layouts); i++) {
    int64_t shape[] = {layouts[i].shape[0], layouts[i].shape[1]};
    int64_t strides[] = {layouts[i].strides[0], layouts[i].strides[1]};
    struct producer *producer = create_in_svm();
    producer->tensor.ndim = 2;
    producer->tensor.shape = shape;
    producer->tensor.strides = strides;
    producer->tensor.byte_offset = ORIGIN * WORD;
    interop_buffer *buffer = NULL;
    ASSERT_OK(producer_import(producer, VERSIONED, queue, &buffer));
    ASSERT_OK(test_launch(elsewhere, mix_elsewhere, buffer, 7));
    interop_buffer_release(buffer);
    ASSERT_OK(interop_queue_wait(elsewhere));

    uint32_t *expected = producer->memory;
    for (int64_t row = 0; row < shape[0]; row++)
      for (int64_t column = 0; column < shape[1]; column++) {
        const int64_t at = ORIGIN + row * strides[0] + column * strides[1];
        expected[at] = mixed(expected[at], 7);
      }
    check_and_free(producer, expected);
  }
  interop_kernel_release(mix_elsewhere);
}

Test(oneapi, a_read_only_tensor_is_not_written) {
  struct producer *producer = create_in_svm();
  producer->flags = TENSOR_READ_ONLY;
  interop_buffer *buffer = NULL;
  ASSERT_OK(producer_import(producer, VERSIONED, queue, &buffer));
  ASSERT_ERROR(INVALID_ARGUMENT, "read-only", test_launch(queue, mix_in, buffer, 7));
  CHECK_EQUAL(read_word(elsewhere, buffer, 5), 5);
  interop_buffer_release(buffer);
  check_and_free(producer, producer->memory);
}

Test(oneapi, a_refused_tensor_stays_the_producers) {
  struct producer *producer = create_in_svm();
  interop_buffer *buffer = NULL;
  ASSERT_ERROR(INVALID_ARGUMENT, "queue", producer_import(producer, VERSIONED, NULL, &buffer));
  producer->shape = WORDS + 1;
  ASSERT_ERROR(INVALID_ARGUMENT, "out of range", producer_import(producer, VERSIONED, queue, &buffer));
  CHECK_EQUAL(producer->deletions, 0);
  check_and_free(producer, producer->memory);
}

Test(oneapi, an_empty_tensor_needs_no_memory) {
  DLManagedTensor tensor = {.dl_tensor = {NULL, {ONE_API, 0}, 1, {kDLUInt, 32, 1}, NUMBERS(0), NULL, 0}};
  interop_buffer *buffer = NULL;
  ASSERT_OK(interop_buffer_from_dlpack_legacy(queue, &tensor, &buffer));
  CHECK_EQUAL(interop_buffer_get_size(buffer), 0);
  interop_buffer_release(buffer);
}

static int32_t number_in_platform(void) {
  interop_device *devices[64];
  size_t count = 0;
  ASSERT_OK(interop_platform_get_devices(interop_device_get_platform(test_device()), 64, devices, &count));
  int32_t number = 0;
  while ((size_t)number < count && devices[number] != test_device()) number++;
  return number;
}

Test(oneapi, a_pointer_buffer_is_exported_by_its_address) {
  FOR_EACH_FORM(form) {
    interop_buffer *whole = NULL;
    ASSERT_OK(interop_buffer_create(queue, WORDS, WORD, INTEROP_BUFFER_POINTER, &whole));
    interop_buffer *part = test_view(whole, 3 * WORD, 9 * WORD);
    test_fill(queue, whole, 1);
    test_fill(elsewhere, part, 2);
    struct consumer consumer = {.form = form};
    ASSERT_OK(consumer_export(&consumer, part, queue, INTEROP_READ_WRITE, word_layout(1, NUMBERS(5), NUMBERS(-2))));
    const DLTensor *tensor = consumer_tensor(&consumer);
    CHECK_EQUAL(tensor->device.device_type, ONE_API);
    CHECK_EQUAL(tensor->device.device_id, number_in_platform());

    CHECK_EQUAL(tensor->byte_offset, 8 * WORD);
    uint32_t *first = (uint32_t *)((char *)tensor->data + tensor->byte_offset);
    uint32_t word = 0;
    copy_raw(&word, first, WORD);
    CHECK_EQUAL(word, 2);
    copy_raw(first, &(uint32_t){3}, WORD);
    CHECK_EQUAL(read_word(elsewhere, whole, 3 + 8), 3);
    CHECK(first == pointer_of(whole) + 3 + 8);
    interop_buffer_release(part);
    interop_buffer_release(whole);

    copy_raw(&word, first, WORD); /* the tensor holds the memory */
    CHECK_EQUAL(word, 3);
    consumer_delete(&consumer);
  }
}

Test(oneapi, an_imported_tensor_is_exported_as_the_same_memory) {
  struct producer *producer = create_in_svm();
  interop_buffer *buffer = NULL;
  ASSERT_OK(producer_import(producer, VERSIONED, queue, &buffer));
  struct consumer consumer = {.form = VERSIONED};
  ASSERT_OK(consumer_export(&consumer, buffer, queue, INTEROP_READ, word_layout(1, NUMBERS(WORDS), NULL)));
  interop_buffer_release(buffer);
  CHECK_EQUAL(consumer_tensor(&consumer)->device.device_type, ONE_API);
  CHECK(consumer_tensor(&consumer)->data == producer->tensor.data);
  CHECK_EQUAL(producer->deletions, 0);
  consumer_delete(&consumer);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK_EQUAL(producer->deletions, 1);
  check_and_free(producer, producer->memory);
}
