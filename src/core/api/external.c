/* Buffers that another API or process uses too, and the commands by which they change hands. */
#include "core/api/native.h"
#include "core/device/import.h"
#include "core/device/pool.h"
#include "core/memory/name.h"
#include "core/submit/submit.h"

#include <string.h>

static const struct memory *find_exportable(struct storage *storage) {
  FOR_EACH_NEAR_REPLICA(each, storage) {
    if (each->alias_of == &storage->home && each->memory.kind == MEMORY_SHAREABLE) return &each->memory;
  }
  return NULL;
}

static interop_status export(interop_buffer *buffer, interop_external_memory *memory) {
  REQUIRE_NOT_NULL(buffer);
  REQUIRE_NOT_NULL(memory);
  struct storage *storage = buffer->storage;
  const struct name name = name_in_brackets(storage, buffer);
  REQUIRE(!storage->adopted,
          "the buffer%s is imported or wrapped, and only memory that the library allocated with "
          "INTEROP_BUFFER_SHAREABLE can be exported",
          name.text);
  REQUIRE(storage->flags == INTEROP_BUFFER_SHAREABLE, "the buffer%s wasn't created with INTEROP_BUFFER_SHAREABLE",
          name.text);
  REQUIRE(buffer->size > 0, "the buffer%s is empty, so it has no memory to export", name.text);
  const struct memory *exported = find_exportable(storage);
  if (!exported)
    return FAIL(INTEROP_ERROR_UNSUPPORTED,
                "the buffer%s got ordinary memory on %s: only CUDA allocates memory that can be exported, for itself "
                "and for OpenCL on the same GPU, and not with INTEROP_DISABLE=sharing",
                name.text, storage->home.place->device->selector);
  interop_external_memory made = {.offset = buffer->offset, .size = buffer->size};
  memcpy(made.device_uuid, exported->place->device->info.uuid, sizeof made.device_uuid);
  TRY(exported->place->backend->memory_export(exported, &made.descriptor, &made.allocation_size));
  lock_take(&storage->lock);
  storage->is_external = true;
  residency_define_at_home(storage);
  lock_drop(&storage->lock);
  *memory = made;
  return INTEROP_OK;
}

interop_status interop_buffer_export(interop_buffer *buffer, interop_external_memory *memory) {
  return PUBLIC_CALL(export(buffer, memory));
}

static interop_status import(interop_queue *queue, const interop_external_memory *memory, size_t element_size,
                             uint32_t access, interop_buffer **buffer) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(memory);
  REQUIRE_NOT_NULL(buffer);
  TRY(require_access("access", access, 0));
  REQUIRE(!(memory->flags & ~(uint32_t)INTEROP_EXTERNAL_DEDICATED), "flags 0x%x has an unknown flag", memory->flags);
  REQUIRE(memory->size > 0, "size is 0");
  REQUIRE(memory->allocation_size <= PTRDIFF_MAX && memory->offset <= memory->allocation_size &&
              memory->size <= memory->allocation_size - memory->offset,
          "offset %zu and size %zu are out of range: allocation_size is %zu", memory->offset, memory->size,
          memory->allocation_size);
  REQUIRE(element_size > 0 && memory->size % element_size == 0, "element_size %zu doesn't divide the %zu bytes",
          element_size, memory->size);
  struct adoption adoption = {.memory = {.place = queue->stream.place,
                                         .size = memory->offset + memory->size,
                                         .kind = MEMORY_IMPORTED,
                                         .owned = true,
                                         .is_confined = true},
                              .offset = memory->offset,
                              .element_size = element_size,
                              .access = access,
                              .ownership = INTEROP_TRANSFER};
  TRY(import_memory(&adoption.memory, memory));
  TRY_ELSE(buffer_adopt(queue, &adoption, buffer), memory_dispose(&adoption.memory));
  return INTEROP_OK;
}

interop_status interop_buffer_import(interop_queue *queue, const interop_external_memory *memory, size_t element_size,
                                     uint32_t access, interop_buffer **buffer) {
  return PUBLIC_CALL(import(queue, memory, element_size, access, buffer));
}

/* The access is the other side's, so the buffer's own doesn't limit it. */
static interop_status check_buffer(const interop_arg *arg, size_t index) {
  REQUIRE(arg->kind == INTEROP_ARG_BUFFER && arg->data && arg->size == 0, "buffers[%zu] is NULL or not a buffer",
          index);
  TRY(require_access("the access of a buffer", arg->access, 0));
  const struct storage *storage = buffer_of(arg)->storage;
  REQUIRE(storage->adopted || storage->is_external,
          "buffers[%zu]%s is neither exported, imported nor wrapped, so nobody else can have it", index,
          name_in_brackets(buffer_of(arg)->storage, buffer_of(arg)).text);
  return INTEROP_OK;
}

static interop_status hand_over(interop_queue *queue, enum command_kind kind, interop_semaphore *semaphore,
                                uint64_t value, size_t count, const interop_arg *buffers) {
  REQUIRE_NOT_NULL(queue);
  TRY(require_declared(count, buffers));
  for (size_t i = 0; buffers && i < count; i++) TRY(check_buffer(&buffers[i], i));
  REQUIRE(semaphore || value == 0, "value isn't 0, but semaphore is NULL");
  if (semaphore) {
    const struct place *place = semaphore->import.place;
    TRY(require_backend("semaphore", place->backend->id, queue_backend(queue)->id));
    TRY(place_check(place));
    if (!places_share_programs(place, queue->stream.place))
      return FAIL(INTEROP_ERROR_CONTEXT_MISMATCH,
                  "semaphore was imported for another context or device than the queue's");
    REQUIRE(semaphore->import.is_timeline || value == 0,
            "value isn't 0, but the semaphore is binary and has no number");
  }
  return command_submit(queue, &(struct command){.kind = kind,
                                                 .arg_count = count,
                                                 .args = buffers ? buffers : no_args,
                                                 .hand_over = {semaphore, value}});
}

interop_status interop_queue_signal_semaphore(interop_queue *queue, interop_semaphore *semaphore, uint64_t value,
                                              size_t count, const interop_arg *buffers) {
  return PUBLIC_CALL(hand_over(queue, COMMAND_SIGNAL, semaphore, value, count, buffers));
}

interop_status interop_queue_wait_semaphore(interop_queue *queue, interop_semaphore *semaphore, uint64_t value,
                                            size_t count, const interop_arg *buffers) {
  return PUBLIC_CALL(hand_over(queue, COMMAND_AWAIT_SIGNAL, semaphore, value, count, buffers));
}
