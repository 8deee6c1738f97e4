#include "producer.h"

#include <stdlib.h>

DLDevice expected_device(void) {
  static const int types[] = {
      [INTEROP_BACKEND_CUDA] = 2, [INTEROP_BACKEND_OPENCL] = 4, [INTEROP_BACKEND_LEVEL_ZERO] = 14};
  return (DLDevice){(DLDeviceType)types[test_backend()], (int32_t)interop_device_get_info(test_device())->index};
}

static void count_deletion(struct producer *producer) {
  if (producer->on_delete) producer->on_delete();
  producer->deletions++;
}

static void delete_versioned(struct DLManagedTensorVersioned *tensor) {
  count_deletion(((struct versioned_tensor *)tensor)->manager_ctx);
}

static void delete_legacy(DLManagedTensor *tensor) { count_deletion(tensor->manager_ctx); }

static void *upload(interop_queue *queue, struct raw_place place, const uint32_t *words) {
  const struct raw_adoption adoption = {.handle = raw()->memory_create(place, WORDS * WORD),
                                        .queue = queue,
                                        .size = WORDS * WORD,
                                        .access = INTEROP_WRITE};
  interop_buffer *buffer = NULL;
  ASSERT_OK(raw()->adopt(RAW_MEMORY, &adoption, &buffer));
  ASSERT_OK(interop_queue_write(queue, buffer, 0, WORDS * WORD, words));
  interop_buffer_release(buffer);
  ASSERT_OK(interop_queue_wait(queue));
  return adoption.handle;
}

struct producer *producer_create(interop_queue *queue) {
  struct producer *producer = calloc(1, sizeof *producer);
  uint32_t *words = malloc(WORDS * WORD);
  CHECK(producer && words);
  for (uint32_t i = 0; i < WORDS; i++) words[i] = i;
  producer->memory = words;
  if (queue) {
    producer->queue = raw_queue_of(queue);
    producer->memory = upload(queue, producer->queue.place, words);
    free(words);
  }
  producer->shape = WORDS;
  producer->tensor = (DLTensor){.data = producer->memory,
                                .device = queue ? expected_device() : (DLDevice){kDLCPU, 0},
                                .ndim = 1,
                                .dtype = {kDLUInt, 32, 1},
                                .shape = &producer->shape};
  return producer;
}

void producer_free(struct producer *producer) {
  if (producer->queue.handle) {
    raw()->finish(producer->queue);
    raw()->destroy(producer->queue.place, RAW_MEMORY, producer->memory);
  } else {
    free(producer->memory);
  }
  free(producer);
}

interop_status producer_import(struct producer *producer, enum form form, interop_queue *queue,
                               interop_buffer **buffer) {
  if (form == LEGACY) {
    producer->legacy = (DLManagedTensor){producer->tensor, producer, delete_legacy};
    return interop_buffer_from_dlpack_legacy(queue, &producer->legacy, buffer);
  }
  /* A later minor version keeps the layout. */
  producer->versioned = (struct versioned_tensor){1, 99, producer, delete_versioned, producer->flags, producer->tensor};
  return interop_buffer_from_dlpack(queue, (struct DLManagedTensorVersioned *)&producer->versioned, buffer);
}

uint32_t producer_word(const struct producer *producer, size_t index) {
  if (!producer->queue.handle) return ((const uint32_t *)producer->memory)[index];
  uint32_t word = 0;
  raw()->read(producer->queue, (struct raw_span){producer->memory, index * WORD}, WORD, &word);
  return word;
}

interop_dlpack_layout word_layout(int32_t dimensions, const int64_t *shape, const int64_t *strides) {
  return (interop_dlpack_layout){kDLUInt, 32, 1, dimensions, shape, strides};
}

interop_status consumer_export(struct consumer *consumer, interop_buffer *buffer, interop_queue *queue, uint32_t access,
                               interop_dlpack_layout layout) {
  return consumer->form == LEGACY ? interop_buffer_to_dlpack_legacy(buffer, queue, access, &layout, &consumer->legacy)
                                  : interop_buffer_to_dlpack(buffer, queue, access, &layout, &consumer->versioned);
}

const DLTensor *consumer_tensor(const struct consumer *consumer) {
  return consumer->form == LEGACY ? &consumer->legacy->dl_tensor
                                  : &((struct versioned_tensor *)consumer->versioned)->dl_tensor;
}

void consumer_delete(const struct consumer *consumer) {
  if (consumer->form == LEGACY)
    consumer->legacy->deleter(consumer->legacy);
  else
    ((struct versioned_tensor *)consumer->versioned)->deleter(consumer->versioned);
}

uint32_t read_word(interop_queue *queue, interop_buffer *buffer, size_t index) {
  uint32_t word = 0;
  ASSERT_OK(interop_queue_read(queue, buffer, index * WORD, WORD, &word));
  ASSERT_OK(interop_queue_wait(queue));
  return word;
}
