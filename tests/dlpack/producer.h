/* The other side of an exchange: tensors of uint32_t in either of DLPack's structs. */
#ifndef TESTS_DLPACK_PRODUCER_H
#define TESTS_DLPACK_PRODUCER_H

#include "native/dlpack_abi.h"
#include "raw.h"

#include <interop/dlpack.h>

enum form { VERSIONED, LEGACY };
#define FOR_EACH_FORM(form) for (enum form form = VERSIONED; (form) <= LEGACY; (form)++)

#define NUMBERS(...) ((int64_t[]){__VA_ARGS__})

/* The words of a producer's memory. Word i starts out as i. */
enum { WORDS = 1024, WORD = sizeof(uint32_t) };

/* Change `tensor` and `flags` before the import. At first the tensor has all the words, in one dimension. */
struct producer {
  DLTensor tensor;
  uint64_t flags;
  atomic_int deletions;
  void (*on_delete)(void); /* optional */

  struct raw_queue queue; /* its handle is NULL for host memory */
  void *memory;
  int64_t shape;
  struct versioned_tensor versioned;
  DLManagedTensor legacy;
};

/* The device under test, with its DLPack type written out, not asked of the library. */
DLDevice expected_device(void);

/* Memory from the queue's driver, or from the host for NULL. Free it before releasing the queue. */
struct producer *producer_create(interop_queue *queue);
void producer_free(struct producer *producer);
interop_status producer_import(struct producer *producer, enum form form, interop_queue *queue,
                               interop_buffer **buffer);
/* Reads past the library, after the raw queue's earlier work. */
uint32_t producer_word(const struct producer *producer, size_t index);

/* An exported tensor. */
struct consumer {
  enum form form;
  struct DLManagedTensorVersioned *versioned;
  DLManagedTensor *legacy;
};

interop_dlpack_layout word_layout(int32_t dimensions, const int64_t *shape, const int64_t *strides);
interop_status consumer_export(struct consumer *consumer, interop_buffer *buffer, interop_queue *queue, uint32_t access,
                               interop_dlpack_layout layout);
const DLTensor *consumer_tensor(const struct consumer *consumer);
void consumer_delete(const struct consumer *consumer);

uint32_t read_word(interop_queue *queue, interop_buffer *buffer, size_t index);

#endif
