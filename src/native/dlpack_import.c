/* Tensors into buffers. */
#include "base/process.h"
#include "core/api/native.h"
#include "native/dlpack_strided.h"

#include <inttypes.h>
#include <stdlib.h>

/* Some producers count devices within their platform, not across the backend. */
static bool device_has_number(const interop_device *device, int32_t number) {
  interop_device *first = NULL;
  size_t total = 0;
  if (number < 0) return false;
  if (device->info.index == (uint32_t)number) return true;
  return interop_platform_get_devices(device->platform, 1, &first, &total) == INTEROP_OK &&
         device->info.index - first->info.index == (uint32_t)number;
}

static interop_status check_device_number(const struct place *place, const struct descriptor *descriptor) {
  /* Pinned and managed memory belong to no one device. */
  if (descriptor->device_type != dlpack_traits_of(descriptor->backend)->device_type) return INTEROP_OK;

  struct place *places = NULL;
  size_t count = 0;
  TRY(context_lend(place->context, descriptor->backend, &places, &count));
  for (size_t i = 0; i < count; i++) {
    const bool shares_memory = places[i].device == place->device || place->backend->memory_spans_context;
    if (shares_memory && device_has_number(places[i].device, descriptor->device_id)) return INTEROP_OK;
  }
  return FAIL(INTEROP_ERROR_CONTEXT_MISMATCH, "the tensor's device is %s %" PRId32 ", but the queue's is %s",
              dlpack_name_device_type(descriptor->device_type), descriptor->device_id, place->device->info.selector);
}

static interop_status check_memory(const struct stream *stream, const struct descriptor *descriptor,
                                   struct memory *memory) {
  TRY(stream->place->backend->memory_describe(stream, descriptor->data, descriptor->extent.size, memory));
  const struct dlpack_traits *traits = dlpack_traits_of(descriptor->backend);
  const char *type = dlpack_name_device_type(descriptor->device_type);
  REQUIRE(descriptor->device_type != traits->pinned_type || memory->kind == MEMORY_PINNED,
          "the tensor's device type is %s, but its memory isn't pinned host memory", type);
  REQUIRE(descriptor->device_type != traits->managed_type || memory->kind == MEMORY_MANAGED,
          "the tensor's device type is %s, but its memory isn't managed", type);
  const size_t end = descriptor->offset + descriptor->extent.size;
  REQUIRE(end <= memory->size, "the tensor ends at byte %zu, but its memory has %zu", end, memory->size);
  memory->size = end;
  return INTEROP_OK;
}

static interop_status adopt(interop_queue *queue, const struct descriptor *descriptor, struct adoption *adoption,
                            interop_buffer **buffer) {
  TRY(dlpack_create_mover(descriptor, &adoption->mover));
  const interop_status status = buffer_adopt(queue, adoption, buffer);
  if (status != INTEROP_OK) free(adoption->mover);
  return status;
}

static interop_status import(interop_queue *queue, const struct descriptor *descriptor, void (*deleter)(void *),
                             void *tensor, interop_buffer **buffer) {
  struct adoption adoption = {.offset = descriptor->offset,
                              .element_size = descriptor->extent.element_size,
                              .access = descriptor->access,
                              .ownership = INTEROP_BORROW,
                              .deleter = deleter,
                              .deleter_data = tensor};
  const bool is_pinned = descriptor->device_type == dlpack_traits_of(descriptor->backend)->pinned_type;
  if (descriptor->device_type == kDLCPU || (is_pinned && interop_queue_get_backend(queue) != descriptor->backend)) {
    adoption.memory = (struct memory){.host = descriptor->data, .size = descriptor->extent.size};
    return adopt(NULL, descriptor, &adoption, buffer);
  }

  const struct stream *stream = NULL;
  if (descriptor->device_type == dlpack_traits_of(interop_queue_get_backend(queue))->pointer_type) {
    /* Its device's number is SYCL's, which means nothing here, but the driver knows whose the memory is. */
    TRY(queue_get_stream(queue, interop_queue_get_backend(queue), &stream));
    TRY(stream->place->backend->address_describe(stream, descriptor->data, descriptor->extent.size, &adoption.memory));
    adoption.flags = INTEROP_BUFFER_POINTER;
    return adopt(queue, descriptor, &adoption, buffer);
  }
  TRY(queue_get_stream(queue, descriptor->backend, &stream));
  const struct place *place = stream->place;
  TRY(check_device_number(place, descriptor));
  if (descriptor->data) TRY(check_memory(stream, descriptor, &adoption.memory));
  TRY(adopt(queue, descriptor, &adoption, buffer));
  if (descriptor->data && place->backend->counts_references) place->backend->memory_retain(descriptor->data);
  return INTEROP_OK;
}

static void delete_versioned(void *tensor) { ((struct versioned_tensor *)tensor)->deleter(tensor); }
static void delete_legacy(void *tensor) { ((DLManagedTensor *)tensor)->deleter(tensor); }

static interop_status import_versioned(interop_queue *queue, struct versioned_tensor *tensor, interop_buffer **buffer) {
  REQUIRE_NOT_NULL(tensor);
  struct descriptor descriptor;
  TRY(dlpack_parse_versioned(tensor, &descriptor));
  return import(queue, &descriptor, tensor->deleter ? delete_versioned : NULL, tensor, buffer);
}

static interop_status import_legacy(interop_queue *queue, DLManagedTensor *tensor, interop_buffer **buffer) {
  REQUIRE_NOT_NULL(tensor);
  struct descriptor descriptor;
  TRY(dlpack_parse_legacy(tensor, &descriptor));
  return import(queue, &descriptor, tensor->deleter ? delete_legacy : NULL, tensor, buffer);
}

interop_status interop_buffer_from_dlpack(interop_queue *queue, struct DLManagedTensorVersioned *tensor,
                                          interop_buffer **buffer) {
  return PUBLIC_CALL(import_versioned(queue, (struct versioned_tensor *)tensor, buffer));
}

interop_status interop_buffer_from_dlpack_legacy(interop_queue *queue, struct DLManagedTensor *tensor,
                                                 interop_buffer **buffer) {
  return PUBLIC_CALL(import_legacy(queue, tensor, buffer));
}
