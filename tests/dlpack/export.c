#include "producer.h"

#include <pthread.h>

/* `buffer` is an imported tensor, so that its address and the end of its life can be seen. */
static interop_queue *queue;
static struct producer *producer;
static interop_buffer *buffer;

static void set_up(void) {
  queue = test_queue();
  producer = producer_create(queue);
  ASSERT_OK(producer_import(producer, VERSIONED, queue, &buffer));
}

static void tear_down(void) {
  interop_buffer_release(buffer);
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(producer->deletions == 1);
  producer_free(producer);
  interop_queue_release(queue);
}

TestSuite(export, .init = set_up, .fini = tear_down, .timeout = 300);

static struct consumer export(enum form form, interop_buffer *from, interop_queue *on, interop_dlpack_layout layout) {
  struct consumer consumer = {.form = form};
  ASSERT_OK(consumer_export(&consumer, from, on, INTEROP_READ_WRITE, layout));
  return consumer;
}

static struct raw_span span_of(const struct consumer *consumer) {
  return (struct raw_span){consumer_tensor(consumer)->data, consumer_tensor(consumer)->byte_offset};
}

static void check_origin(const DLTensor *tensor, size_t offset) {
  if (test_backend() == INTEROP_BACKEND_OPENCL)
    CHECK(tensor->data == producer->memory && tensor->byte_offset == offset);
  else
    CHECK(tensor->data == (char *)producer->memory + offset && tensor->byte_offset == 0);
}

Test(export, a_tensor_has_the_buffers_memory_and_its_own_shape_and_strides) {
  FOR_EACH_FORM(form) {
    int64_t shape[] = {2, 3, 4};
    const struct consumer consumer =
        export(form, buffer, queue, (interop_dlpack_layout){kDLFloat, 16, 2, 3, shape, NULL});
    shape[1] = 0;
    const DLTensor *tensor = consumer_tensor(&consumer);
    check_origin(tensor, 0);
    CHECK(tensor->device.device_type == expected_device().device_type);
    CHECK(tensor->device.device_id == expected_device().device_id);
    CHECK(tensor->dtype.code == kDLFloat && tensor->dtype.bits == 16 && tensor->dtype.lanes == 2 && tensor->ndim == 3);
    CHECK(tensor->shape[0] == 2 && tensor->shape[1] == 3 && tensor->shape[2] == 4);
    CHECK(tensor->strides[0] == 12 && tensor->strides[1] == 4 && tensor->strides[2] == 1);
    const struct versioned_tensor *versioned = (struct versioned_tensor *)consumer.versioned;
    CHECK(form == LEGACY || (versioned->major == 1 && versioned->flags == 0));
    consumer_delete(&consumer);
  }
}

Test(export, a_views_offset_goes_into_an_address_or_beside_a_handle) {
  interop_buffer *view = test_view(buffer, 3 * WORD, 23 * WORD);
  FOR_EACH_FORM(form) {
    const struct consumer scalar = export(form, view, queue, word_layout(0, NULL, NULL));
    const struct consumer reversed = export(form, view, queue, word_layout(2, NUMBERS(4, 3), NUMBERS(-6, 2)));
    check_origin(consumer_tensor(&scalar), 3 * WORD);
    check_origin(consumer_tensor(&reversed), 21 * WORD);
    CHECK(consumer_tensor(&reversed)->strides[0] == -6 && consumer_tensor(&reversed)->strides[1] == 2);
    consumer_delete(&scalar);
    consumer_delete(&reversed);
  }
  interop_buffer_release(view);
}

Test(export, an_empty_tensor_has_no_data) {
  interop_buffer *empties[] = {test_buffer(queue, 0, 0), test_view(buffer, 64, 0)};
  interop_queue *queues[] = {queue, NULL};
  for (size_t i = 0; i < 4; i++) {
    FOR_EACH_FORM(form) {
      const struct consumer consumer = export(form, empties[i / 2], queues[i % 2], word_layout(2, NUMBERS(3, 0), NULL));
      const DLTensor *tensor = consumer_tensor(&consumer);
      CHECK(tensor->data == NULL && tensor->byte_offset == 0 && tensor->shape[0] == 3 && tensor->strides[1] == 1);
      consumer_delete(&consumer);
    }
  }
  interop_buffer_release(empties[0]);
  interop_buffer_release(empties[1]);
}

Test(export, bad_arguments_leave_the_buffer_usable) {
  const interop_dlpack_layout too_long = word_layout(1, NUMBERS(WORDS + 1), NULL), scalar = word_layout(0, NULL, NULL);
  const interop_dlpack_layout empty = word_layout(3, NUMBERS(0, INT64_MAX, 2), NULL);
  const interop_dlpack_layout packed = {kDLInt, 4, 1, 1, NUMBERS(8 * WORDS), NULL};
  interop_queue *queues[] = {queue, NULL};
  for (size_t i = 0; i < 4; i++) {
    struct consumer consumer = {.form = i < 2 ? VERSIONED : LEGACY};
    interop_queue *on = queues[i % 2];
    ASSERT_ERROR(INVALID_ARGUMENT, "4100 bytes", consumer_export(&consumer, buffer, on, INTEROP_READ_WRITE, too_long));
    ASSERT_ERROR(INVALID_ARGUMENT, "overflows", consumer_export(&consumer, buffer, on, INTEROP_READ_WRITE, empty));
    ASSERT_ERROR(INVALID_ARGUMENT, "access", consumer_export(&consumer, buffer, on, 0, scalar));
    ASSERT_ERROR(INVALID_ARGUMENT, "access", consumer_export(&consumer, buffer, on, INTEROP_WRITE | 64, scalar));
    CHECK(!consumer.versioned && !consumer.legacy);
  }
  struct consumer consumer = {.form = LEGACY};
  ASSERT_ERROR(UNSUPPORTED, "packed", consumer_export(&consumer, buffer, queue, INTEROP_READ_WRITE, packed));
  consumer = export(VERSIONED, buffer, queue, packed);
  consumer_delete(&consumer);
  CHECK(read_word(queue, buffer, 5) == 5);
}

Test(export, the_consumers_queue_is_ordered_after_earlier_uses_and_before_later_ones) {
  interop_kernel *slow_add = test_kernel(test_context(), "slow_add");
  interop_queue *consumers[] = {test_queue(), test_queue_elsewhere()};
  for (uint32_t i = 0; i < 4; i++) {
    const struct raw_queue native = raw_queue_of(consumers[i / 2]);
    test_fill(queue, buffer, i);
    ASSERT_OK(test_launch(queue, slow_add, buffer, 100));
    const struct consumer consumer =
        export(i % 2 ? LEGACY : VERSIONED, buffer, consumers[i / 2], word_layout(1, NUMBERS(WORDS), NULL));
    uint32_t first = 0;
    raw()->read(native, span_of(&consumer), WORD, &first);
    CHECK(first == 100 + i);
    raw()->fill(native, span_of(&consumer), WORDS * WORD, 200 + i);
    consumer_delete(&consumer);
    ASSERT_FILLED(queue, buffer, 200 + i);
  }
  interop_queue_release(consumers[0]);
  interop_queue_release(consumers[1]);
  interop_kernel_release(slow_add);
}

Test(export, without_a_queue_the_newest_contents_are_on_the_host) {
  interop_buffer *view = test_view(buffer, 8 * WORD, 4 * WORD);
  FOR_EACH_FORM(form) {
    test_fill(queue, view, 40 + form);
    const struct consumer consumer = export(form, view, NULL, word_layout(1, NUMBERS(4), NUMBERS(-1)));
    const DLTensor *tensor = consumer_tensor(&consumer);
    CHECK(tensor->device.device_type == kDLCPU && tensor->device.device_id == 0 && tensor->byte_offset == 0);
    uint32_t *origin = tensor->data;
    ASSERT_WORDS(origin - 3, 4, 40 + form);
    *origin = 50 + form;
    consumer_delete(&consumer);
    CHECK(read_word(queue, buffer, 11) == 50 + form && read_word(queue, buffer, 12) == 12);
  }
  interop_buffer_release(view);
}

static void *delete_tensor(void *consumer) {
  consumer_delete(consumer);
  return NULL;
}

Test(export, a_tensor_outlives_the_buffer_and_the_queue_and_is_deleted_on_any_thread) {
  FOR_EACH_FORM(form) {
    interop_queue *own = test_queue();
    interop_buffer *owned = test_buffer(own, 16, 9);
    atomic_int frees = 0;
    ASSERT_OK(interop_buffer_add_deleter(owned, count_call, &frees));
    struct consumer consumer = export(form, owned, own, word_layout(1, NUMBERS(16), NULL));
    const struct raw_queue native = raw_queue_of(own);
    interop_event *filled = test_event(own);
    interop_buffer_release(owned);
    interop_queue_release(own);
    ASSERT_OK(interop_event_wait(filled));
    interop_event_release(filled);

    uint32_t words[16];
    raw()->read(native, span_of(&consumer), sizeof words, words);
    ASSERT_WORDS(words, 16, 9);
    CHECK(frees == 0);
    interop_queue_retain(own);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, delete_tensor, &consumer) == 0 && pthread_join(thread, NULL) == 0);
    ASSERT_OK(interop_queue_wait(own));
    CHECK(frees == 1);
    interop_queue_release(own);
  }
}

Test(export, every_kind_of_memory_has_its_device_type_and_comes_back_as_the_same_memory) {
  const struct {
    uint32_t flags;
    DLDeviceType cuda_type;
  } kinds[] = {{0, kDLCUDA},
               {INTEROP_BUFFER_SHAREABLE, kDLCUDA},
               {INTEROP_BUFFER_PINNED_HOST, kDLCUDAHost},
               {INTEROP_BUFFER_MANAGED, kDLCUDAManaged}};
  const bool is_cuda = test_backend() == INTEROP_BACKEND_CUDA;
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    interop_buffer *original = NULL, *again = NULL;
    const interop_status status = interop_buffer_create(queue, 16, WORD, kinds[i].flags, &original);
    if (status == INTEROP_ERROR_UNSUPPORTED && !is_cuda && kinds[i].flags == INTEROP_BUFFER_MANAGED) continue;
    ASSERT_OK(status);
    test_fill(queue, original, 1);
    const struct consumer consumer = export(LEGACY, original, queue, word_layout(1, NUMBERS(16), NULL));
    DLDevice *device = &consumer.legacy->dl_tensor.device;
    const DLDeviceType type = is_cuda ? kinds[i].cuda_type : expected_device().device_type;
    CHECK(device->device_type == type);
    for (size_t other = 2; is_cuda && other < COUNT_OF(kinds); other++) {
      if (other == i) continue;
      device->device_type = kinds[other].cuda_type;
      ASSERT_ERROR(INVALID_ARGUMENT, "its memory isn't",
                   interop_buffer_from_dlpack_legacy(queue, consumer.legacy, &again));
    }
    device->device_type = type;
    if (type == kDLCUDAHost || type == kDLCUDAManaged) device->device_id = 99;

    ASSERT_OK(interop_buffer_from_dlpack_legacy(queue, consumer.legacy, &again));
    ASSERT_FILLED(queue, again, 1);
    test_fill(queue, again, 2);
    ASSERT_FILLED(queue, original, 2);

    test_fill(queue, original, 3);
    const struct consumer on_host = export(VERSIONED, original, NULL, word_layout(1, NUMBERS(16), NULL));
    CHECK_EQUAL(consumer_tensor(&on_host)->device.device_type, kDLCPU);
    ASSERT_WORDS(consumer_tensor(&on_host)->data, 16, 3);
    consumer_delete(&on_host);
    interop_buffer_release(original);
    interop_buffer_release(again);
  }
}

Test(export, of_a_region_away_from_home_stays_where_it_is_when_the_whole_arrives) {
  interop_queue *elsewhere = test_queue_elsewhere();
  interop_buffer *region = test_region(buffer, 64 * WORD, 16 * WORD);
  const struct consumer consumer = export(VERSIONED, region, elsewhere, word_layout(1, NUMBERS(16), NULL));
  test_fill(elsewhere, buffer, 5);
  test_fill(elsewhere, region, 6);
  ASSERT_OK(interop_queue_wait(elsewhere));
  interop_buffer_release(region);
  uint32_t words[16];
  raw()->read(raw_queue_of(elsewhere), span_of(&consumer), sizeof words, words);
  ASSERT_WORDS(words, 16, 6);
  consumer_delete(&consumer);
  ASSERT_OK(interop_queue_wait(elsewhere));
  interop_queue_release(elsewhere);
}
