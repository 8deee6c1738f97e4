#include "producer.h"

#include <pthread.h>
#include <semaphore.h>

static interop_queue *queue;

static void open_queue(void) { queue = test_queue(); }
static void close_queue(void) { interop_queue_release(queue); }
TestSuite(import, .init = open_queue, .fini = close_queue, .timeout = 300);

static interop_buffer *import(struct producer *producer, enum form form) {
  interop_buffer *buffer = NULL;
  ASSERT_OK(producer_import(producer, form, queue, &buffer));
  return buffer;
}

static void check_deleted_once(struct producer *producer) {
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(producer->deletions == 1);
  producer_free(producer);
}

static void for_each_tensor(void (*check)(struct producer *producer, enum form form)) {
  FOR_EACH_FORM(form) {
    check(producer_create(queue), form);
    check(producer_create(NULL), form);
  }
}

static void check_kernel(struct producer *producer, enum form form) {
  producer->tensor.ndim = 2;
  producer->tensor.shape = NUMBERS(10, 20);
  interop_buffer *buffer = import(producer, form);
  CHECK(interop_buffer_get_size(buffer) == 200 * WORD && interop_buffer_get_element_size(buffer) == WORD);
  interop_kernel *add = test_kernel(test_context(), "add");
  ASSERT_OK(test_launch(queue, add, buffer, 5000));
  interop_kernel_release(add);
  interop_buffer_release(buffer);
  CHECK(producer_word(producer, 0) == 5000 && producer_word(producer, 199) == 5199);
  CHECK(producer_word(producer, 200) == 200);
  check_deleted_once(producer);
}

Test(import, a_kernel_updates_a_row_major_tensor_in_place) { for_each_tensor(check_kernel); }

static void check_negative_strides(struct producer *producer, enum form form) {
  producer->tensor.ndim = 2;
  producer->tensor.shape = NUMBERS(4, 3);
  producer->tensor.strides = NUMBERS(-6, 2);
  producer->tensor.byte_offset = 19 * WORD;
  interop_buffer *buffer = import(producer, form);
  CHECK(interop_buffer_get_size(buffer) == 23 * WORD);
  CHECK(read_word(queue, buffer, 0) == 1 && read_word(queue, buffer, 22) == 23);
  interop_buffer_release(buffer);
  check_deleted_once(producer);
}

Test(import, negative_strides_span_from_the_lowest_element) { for_each_tensor(check_negative_strides); }

static void check_empty(struct producer *producer, enum form form) {
  producer->shape = 0;
  producer->tensor.byte_offset = 64;
  if (form == VERSIONED) producer->tensor.data = NULL;
  interop_buffer *buffer = import(producer, form);
  CHECK(interop_buffer_get_size(buffer) == 0 && producer->deletions == 0);
  test_fill(queue, buffer, 9);
  interop_buffer_release(buffer);
  CHECK(producer_word(producer, 16) == 16);
  check_deleted_once(producer);
}

Test(import, an_empty_tensor_gives_an_empty_buffer) { for_each_tensor(check_empty); }

/* The neighbours change meanwhile, so a migration that brought them home too would undo that. */
static void check_migration(struct producer *producer, enum form form) {
  producer->shape = 10;
  producer->tensor.byte_offset = 5 * WORD;
  interop_buffer *buffer = import(producer, form);
  interop_queue *elsewhere = test_queue_elsewhere();
  CHECK(read_word(elsewhere, buffer, 0) == 5);
  for (size_t neighbour = 4; neighbour <= 15; neighbour += 11) {
    if (producer->queue.handle)
      raw()->fill(producer->queue, (struct raw_span){producer->memory, neighbour * WORD}, WORD, 88);
    else
      ((uint32_t *)producer->memory)[neighbour] = 88;
  }
  test_fill(elsewhere, buffer, 77);
  interop_buffer_release(buffer);
  ASSERT_OK(interop_queue_flush(queue));
  CHECK(producer_word(producer, 5) == 77 && producer_word(producer, 14) == 77);
  CHECK(producer_word(producer, 4) == 88 && producer_word(producer, 15) == 88);
  ASSERT_OK(interop_queue_wait(elsewhere));
  interop_queue_release(elsewhere);
  check_deleted_once(producer);
}

Test(import, contents_come_home_and_neighbours_are_left_alone) { for_each_tensor(check_migration); }

static void check_read_only(struct producer *producer) {
  producer->flags = TENSOR_READ_ONLY;
  interop_buffer *whole = import(producer, VERSIONED);
  interop_buffer *buffers[] = {whole, test_view(whole, 0, 8 * WORD)};
  for (size_t i = 0; i < COUNT_OF(buffers); i++) {
    const uint32_t word = 1;
    const interop_dlpack_layout layout = word_layout(1, NUMBERS(8), NULL);
    CHECK(read_word(queue, buffers[i], 7) == 7);
    ASSERT_ERROR(INVALID_ARGUMENT, "read-only", interop_queue_fill(queue, buffers[i], &word, WORD));
    FOR_EACH_FORM(form) {
      struct consumer refused = {.form = form};
      ASSERT_ERROR(INVALID_ARGUMENT, "read-only",
                   consumer_export(&refused, buffers[i], queue, INTEROP_READ_WRITE, layout));
      ASSERT_ERROR(INVALID_ARGUMENT, "read-only",
                   consumer_export(&refused, buffers[i], NULL, INTEROP_READ_WRITE, layout));
    }
    struct consumer legacy = {.form = LEGACY}, versioned = {.form = VERSIONED};
    ASSERT_ERROR(INVALID_ARGUMENT, "read-only", consumer_export(&legacy, buffers[i], queue, INTEROP_READ, layout));
    ASSERT_OK(consumer_export(&versioned, buffers[i], queue, INTEROP_READ, layout));
    CHECK(((struct versioned_tensor *)versioned.versioned)->flags == TENSOR_READ_ONLY);
    consumer_delete(&versioned);
    interop_buffer_release(buffers[i]);
  }
  check_deleted_once(producer);
}

Test(import, a_read_only_tensor_stays_so_through_views_and_exports) {
  check_read_only(producer_create(queue));
  check_read_only(producer_create(NULL));
}

Test(import, a_tensor_aligned_to_four_bytes_is_used_where_it_lies) {
  FOR_EACH_FORM(form) {
    struct producer *producer = producer_create(queue);
    producer->shape = 8;
    if (test_backend() == INTEROP_BACKEND_OPENCL)
      producer->tensor.byte_offset = WORD;
    else
      producer->tensor.data = (char *)producer->memory + WORD;
    interop_buffer *buffer = import(producer, form);
    struct raw_span span;
    ASSERT_OK(raw()->buffer_get_native(buffer, queue, INTEROP_READ, &span));
    CHECK((uintptr_t)span.handle + span.offset == (uintptr_t)producer->memory + WORD);
    if (form == LEGACY && interop_device_get_info(test_device())->view_alignment > WORD) {
      interop_kernel *add = test_kernel(test_context(), "add");
      ASSERT_ERROR(INVALID_ARGUMENT, "align", test_launch(queue, add, buffer, 1));
      interop_kernel_release(add);
    }
    test_fill(queue, buffer, 99);
    CHECK(producer_word(producer, 0) == 0 && producer_word(producer, 1) == 99 && producer_word(producer, 9) == 9);
    interop_buffer_release(buffer);
    check_deleted_once(producer);
  }
}

Test(import, the_deleter_runs_in_the_release_if_the_work_is_done) {
  struct producer *producer = producer_create(queue);
  interop_buffer *buffer = import(producer, VERSIONED);
  test_fill(queue, buffer, 7);
  ASSERT_OK(interop_queue_wait(queue));
  interop_buffer_release(buffer);
  CHECK_EQUAL(producer->deletions, 1);
  check_deleted_once(producer);
}

Test(import, another_queue_sees_what_the_producer_had_enqueued) {
  struct producer *producer = producer_create(queue);
  interop_queue *reader = test_queue();
  interop_kernel *slow_add = test_kernel(test_context(), "slow_add");
  void *native = NULL;
  ASSERT_OK(raw()->get_native(RAW_KERNEL, slow_add, test_device(), &native));
  raw()->launch(producer->queue, native, producer->memory, 1, 300);
  interop_buffer *buffer = import(producer, VERSIONED);
  CHECK(read_word(reader, buffer, 0) == 300);
  interop_buffer_release(buffer);
  interop_queue_release(reader);
  check_deleted_once(producer);
  interop_kernel_release(slow_add);
}

Test(import, a_tensor_that_contradicts_its_memory_or_queue_stays_the_callers) {
  struct producer *producer = producer_create(queue);
  const long references = raw()->references(producer->queue.place, RAW_MEMORY, producer->memory);
  const DLTensor good = producer->tensor;
  interop_queue *elsewhere = test_queue_elsewhere();
  interop_buffer *buffer = NULL;
  FOR_EACH_FORM(form) {
    ASSERT_ERROR(INVALID_ARGUMENT, "queue is NULL", producer_import(producer, form, NULL, &buffer));
    ASSERT_ERROR(INVALID_ARGUMENT, "buffer is NULL", producer_import(producer, form, queue, NULL));
    ASSERT_ERROR(CONTEXT_MISMATCH, "context", producer_import(producer, form, elsewhere, &buffer));
    producer->tensor.device.device_id++;
    ASSERT_ERROR(CONTEXT_MISMATCH, "the tensor's device", producer_import(producer, form, queue, &buffer));
    producer->tensor.device.device_id = -1;
    ASSERT_ERROR(CONTEXT_MISMATCH, "-1", producer_import(producer, form, queue, &buffer));
    producer->tensor.device.device_type = test_backend() == INTEROP_BACKEND_CUDA ? kDLOpenCL : kDLCUDA;
    ASSERT_ERROR(BACKEND_MISMATCH, "queue", producer_import(producer, form, queue, &buffer));
    producer->tensor = good;
    producer->tensor.shape = NUMBERS(1LL << 40);
    ASSERT_ERROR(INVALID_ARGUMENT, "", producer_import(producer, form, queue, &buffer));
    producer->tensor = good;
  }
  CHECK(buffer == NULL && producer->deletions == 0);
  CHECK(raw()->references(producer->queue.place, RAW_MEMORY, producer->memory) == references);

  interop_buffer_release(import(producer, LEGACY));
  ASSERT_OK(interop_queue_wait(queue));
  CHECK(raw()->references(producer->queue.place, RAW_MEMORY, producer->memory) == references);
  interop_queue_release(elsewhere);
  check_deleted_once(producer);
}

Test(import, pinned_memory_is_host_memory_without_a_cuda_queue) {
  struct producer *producer = producer_create(NULL);
  producer->tensor.device.device_type = kDLCUDAHost;
  interop_buffer *buffer = NULL;
  ASSERT_OK(producer_import(producer, VERSIONED, test_backend() == INTEROP_BACKEND_CUDA ? NULL : queue, &buffer));
  test_fill(queue, buffer, 6);
  interop_buffer_release(buffer);
  ASSERT_WORDS(producer->memory, WORDS, 6);
  check_deleted_once(producer);
}

Test(import, the_deleter_waits_for_gated_work) {
  FOR_EACH_FORM(form) {
    struct producer *producer = producer_create(queue);
    interop_buffer *buffer = import(producer, form);
    struct gate *gate = gate_close(queue, NULL);
    test_fill(queue, buffer, 7);
    interop_buffer_release(buffer);
    gate_wait_until_reached(gate);
    CHECK(producer->deletions == 0);
    gate_open(gate);
    ASSERT_OK(interop_queue_wait(queue));
    CHECK(producer->deletions == 1 && producer_word(producer, WORDS - 1) == 7);
    check_deleted_once(producer);
  }
}

static pthread_mutex_t interpreter_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t deleter_started;

static void take_interpreter_lock(void) {
  sem_post(&deleter_started);
  pthread_mutex_lock(&interpreter_lock);
  pthread_mutex_unlock(&interpreter_lock);
}

static void *use_and_release(void *buffer) {
  struct gate *gate = gate_close(queue, NULL);
  test_fill(queue, buffer, 7);
  interop_buffer_release(buffer);
  gate_open(gate);
  ASSERT_OK(interop_queue_wait(queue));
  return NULL;
}

Test(import, a_deleter_that_waits_for_a_lock_stops_neither_the_driver_nor_the_library) {
  struct producer *producer = producer_create(queue);
  producer->on_delete = take_interpreter_lock;
  interop_queue *other = test_queue();
  pthread_t thread;
  CHECK(sem_init(&deleter_started, 0, 0) == 0);
  pthread_mutex_lock(&interpreter_lock);
  CHECK(pthread_create(&thread, NULL, use_and_release, import(producer, VERSIONED)) == 0);
  CHECK(sem_wait(&deleter_started) == 0);

  CHECK(producer_word(producer, 0) == 7);
  raw()->destroy(producer->queue.place, RAW_MEMORY, raw()->memory_create(producer->queue.place, WORD));
  interop_buffer *buffer = test_buffer(other, 16, 3);
  ASSERT_FILLED(other, buffer, 3);
  test_fill(queue, buffer, 4);
  ASSERT_OK(interop_queue_flush(queue));
  ASSERT_FILLED(other, buffer, 4);
  CHECK(producer->deletions == 0);

  pthread_mutex_unlock(&interpreter_lock);
  CHECK(pthread_join(thread, NULL) == 0);
  interop_buffer_release(buffer);
  interop_queue_release(other);
  check_deleted_once(producer);
}
