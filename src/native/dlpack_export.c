/* Buffers into tensors. */
#include "base/process.h"
#include "core/api/native.h"
#include "native/dlpack_descriptor.h"

#include <stdlib.h>

/* An exported tensor and what it keeps alive. */
struct loan {
  union {
    struct versioned_tensor versioned;
    DLManagedTensor legacy;
  };
  interop_buffer *buffer;
  /* Consumers delete a tensor with work on it still enqueued. Only a live queue can order the free after that. */
  interop_queue *queue;
  int64_t shape_and_strides[];
};

static void end_loan(struct loan *loan) {
  interop_buffer_release(loan->buffer);
  interop_queue_release(loan->queue);
  free(loan);
}

static void delete_versioned(struct DLManagedTensorVersioned *tensor) {
  if (tensor) end_loan(((struct versioned_tensor *)tensor)->manager_ctx);
}

static void delete_legacy(DLManagedTensor *tensor) {
  if (tensor) end_loan(tensor->manager_ctx);
}

static interop_status lend_on_host(interop_buffer *buffer, uint32_t access, size_t origin, DLTensor *tensor) {
  void *data = NULL;
  TRY(buffer_lend_host(buffer, access, &data));
  tensor->device = (DLDevice){kDLCPU, 0};
  tensor->data = data ? (char *)data + origin : NULL;
  return INTEROP_OK;
}

static interop_status lend_on_queue(interop_buffer *buffer, interop_queue *queue, uint32_t access, size_t origin,
                                    DLTensor *tensor) {
  int32_t type = 0, number = 0;
  TRY(interop_device_to_dlpack(interop_queue_get_device(queue), &type, &number));
  struct span span;
  TRY(buffer_lend(buffer, queue, interop_queue_get_backend(queue), access, 1, &span, NULL));

  tensor->device = (DLDevice){(DLDeviceType)type, number};
  tensor->data = span.memory->native;
  const struct dlpack_traits *traits = dlpack_traits_of(interop_queue_get_backend(queue));
  if (traits->managed_type && span.memory->kind == MEMORY_MANAGED)
    tensor->device = (DLDevice){(DLDeviceType)traits->managed_type, 0};
  if (traits->pinned_type && span.memory->kind == MEMORY_PINNED) {
    tensor->device = (DLDevice){(DLDeviceType)traits->pinned_type, 0};
    tensor->data = span.memory->host;
  }
  const bool is_pointer = buffer_has_pointer_on(buffer, queue);
  if (is_pointer) {
    /* SYCL numbers the devices that it can use, which are usually those of one platform. */
    interop_device *first = NULL;
    size_t total = 0;
    TRY(interop_platform_get_devices(queue->stream.place->device->platform, 1, &first, &total));
    tensor->device = (DLDevice){(DLDeviceType)traits->pointer_type, number - (int32_t)first->info.index};
  }
  /* Most consumers of addresses ignore or refuse a byte_offset. But a handle has no other way to hold one, and dpnp
   * wants no element to lie before `data`. */
  const size_t offset = span.offset + origin;
  tensor->byte_offset = is_pointer ? origin : traits->data_is_handle ? offset : 0;
  if (tensor->data) tensor->data = (char *)tensor->data + (offset - tensor->byte_offset);
  return INTEROP_OK;
}

/* Describes the buffer in `tensor`, whose shape and strides lie in the new loan. */
static interop_status start_loan(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                 const interop_dlpack_layout *layout, enum packing packing, DLTensor *tensor,
                                 struct loan **started) {
  REQUIRE_NOT_NULL(buffer);
  REQUIRE_NOT_NULL(layout);
  struct tensor_extent extent;
  TRY(dlpack_measure(layout, packing, &extent));
  REQUIRE(extent.size <= interop_buffer_get_size(buffer), "layout spans %zu bytes, but the buffer has %zu", extent.size,
          interop_buffer_get_size(buffer));

  const size_t dimensions = (size_t)layout->dimensions;
  struct loan *loan = malloc(sizeof *loan + 2 * dimensions * sizeof(int64_t));
  if (!loan) return FAIL_NO_MEMORY();
  *tensor = (DLTensor){.ndim = layout->dimensions,
                       .dtype = {layout->code, layout->bits, layout->lanes},
                       .shape = loan->shape_and_strides,
                       .strides = loan->shape_and_strides + dimensions};
  for (size_t i = 0; i < dimensions; i++) tensor->shape[i] = layout->shape[i];

  /* Lending counts as a use, so it comes after all else that can fail. */
  interop_status status = dlpack_get_strides(layout, tensor->strides);
  if (status == INTEROP_OK)
    status = queue ? lend_on_queue(buffer, queue, access, extent.origin, tensor)
                   : lend_on_host(buffer, access, extent.origin, tensor);
  if (status != INTEROP_OK) {
    free(loan);
    return status;
  }
  if (extent.size == 0) {
    tensor->data = NULL;
    tensor->byte_offset = 0;
  }
  loan->buffer = interop_buffer_retain(buffer);
  loan->queue = interop_queue_retain(queue);
  *started = loan;
  return INTEROP_OK;
}

static interop_status export_versioned(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                       const interop_dlpack_layout *layout, struct DLManagedTensorVersioned **tensor) {
  REQUIRE_NOT_NULL(tensor);
  DLTensor lent;
  struct loan *loan = NULL;
  TRY(start_loan(buffer, queue, access, layout, PACKING_PACKED, &lent, &loan));
  loan->versioned = (struct versioned_tensor){.major = TENSOR_MAJOR_VERSION,
                                              .manager_ctx = loan,
                                              .deleter = delete_versioned,
                                              .flags = access & INTEROP_WRITE ? 0 : TENSOR_READ_ONLY,
                                              .dl_tensor = lent};
  *tensor = (struct DLManagedTensorVersioned *)&loan->versioned;
  return INTEROP_OK;
}

static interop_status export_legacy(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                    const interop_dlpack_layout *layout, DLManagedTensor **tensor) {
  REQUIRE_NOT_NULL(tensor);
  REQUIRE(access & INTEROP_WRITE, "access lacks INTEROP_WRITE, and a legacy tensor can't be marked read-only");
  DLTensor lent;
  struct loan *loan = NULL;
  TRY(start_loan(buffer, queue, access, layout, PACKING_UNKNOWN, &lent, &loan));
  loan->legacy = (DLManagedTensor){.dl_tensor = lent, .manager_ctx = loan, .deleter = delete_legacy};
  *tensor = &loan->legacy;
  return INTEROP_OK;
}

static interop_status get_span(const interop_dlpack_layout *layout, size_t *size, size_t *origin) {
  REQUIRE_NOT_NULL(layout);
  REQUIRE_NOT_NULL(size);
  REQUIRE_NOT_NULL(origin);
  struct tensor_extent extent;
  TRY(dlpack_measure(layout, PACKING_PACKED, &extent));
  *size = extent.size;
  *origin = extent.origin;
  return INTEROP_OK;
}

interop_status interop_dlpack_layout_get_span(const interop_dlpack_layout *layout, size_t *size, size_t *origin) {
  return PUBLIC_CALL(get_span(layout, size, origin));
}

interop_status interop_buffer_to_dlpack(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                        const interop_dlpack_layout *layout, struct DLManagedTensorVersioned **tensor) {
  return PUBLIC_CALL(export_versioned(buffer, queue, access, layout, tensor));
}

interop_status interop_buffer_to_dlpack_legacy(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                               const interop_dlpack_layout *layout, struct DLManagedTensor **tensor) {
  return PUBLIC_CALL(export_legacy(buffer, queue, access, layout, tensor));
}
