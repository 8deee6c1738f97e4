#include "core/api/native.h"
#include "core/memory/name.h"
#include "core/memory/window.h"

#include <stdlib.h>
#include <string.h>

HOT static void end_buffer(void *object) {
  interop_buffer *buffer = object;
  /* A callback in a backlog may retain it at any time, and tells by the count whether it had ended. */
  const bool is_sole = atomic_load(&buffer->lifetime.weak) == 1 && atomic_load(&buffer->lifetime.strong) == 1;
  if (!is_sole && atomic_fetch_sub(&buffer->lifetime.strong, 1) > 1) return;
  struct storage *storage = buffer->storage;
  if (buffer->is_in_region) region_leave(storage, buffer->scope);
  buffer_drop(buffer);
  object_release(storage);
}

/* It comes before its storage, so that nothing can fail once a handle has been taken over. */
static interop_buffer *new_buffer(size_t offset, size_t size, size_t element_size) {
  interop_buffer *buffer = malloc(sizeof *buffer);
  if (buffer)
    *buffer = (interop_buffer){
        .lifetime = LIFETIME_ENDING_IN(end_buffer), .offset = offset, .size = size, .element_size = element_size};
  return buffer;
}

static interop_status publish(interop_status status, interop_buffer *made, interop_buffer **buffer) {
  TRY_ELSE(status, free(made));
  made->storage->lifetime.end = storage_end;
  made->scope = &made->storage->whole;
  const bool reads = made->storage->access & INTEROP_READ, writes = made->storage->access & INTEROP_WRITE;
  made->allows[INTEROP_READ] = reads;
  made->allows[INTEROP_WRITE] = made->allows[INTEROP_WRITE | INTEROP_DISCARD] = writes;
  made->allows[INTEROP_READ_WRITE] = reads && writes;
  *buffer = made;
  return INTEROP_OK;
}

interop_status buffer_compute_size(size_t count, size_t element_size, size_t *size) {
  REQUIRE(element_size > 0, "element_size is 0");
  REQUIRE(!__builtin_mul_overflow(count, element_size, size) && *size <= PTRDIFF_MAX,
          "count %zu times element_size %zu overflows", count, element_size);
  return INTEROP_OK;
}

interop_status buffer_check_range(const char *name, const interop_buffer *buffer, size_t offset, size_t size) {
  REQUIRE(buffer, "%s is NULL", name);
  REQUIRE(offset <= buffer->size && size <= buffer->size - offset,
          "offset %zu and size %zu are out of range: `%s`%s has %zu bytes", offset, size, name,
          name_in_brackets(buffer->storage, buffer).text, buffer->size);
  return INTEROP_OK;
}

static interop_status create(interop_queue *queue, size_t count, size_t element_size, uint32_t flags,
                             interop_buffer **buffer) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(buffer);
  TRY(require_buffer_flags("flags", flags));
  size_t size;
  TRY(buffer_compute_size(count, element_size, &size));
  interop_buffer *made = new_buffer(0, size, element_size);
  if (!made) return FAIL_NO_MEMORY();
  return publish(storage_create(queue, size, flags, &made->storage), made, buffer);
}

interop_status interop_buffer_create(interop_queue *queue, size_t count, size_t element_size, uint32_t flags,
                                     interop_buffer **buffer) {
  return PUBLIC_CALL(create(queue, count, element_size, flags, buffer));
}

interop_status buffer_adopt(interop_queue *queue, const struct adoption *adoption, interop_buffer **buffer) {
  REQUIRE_NOT_NULL(buffer);
  TRY(require_access("access", adoption->access, 0));
  TRY(require_ownership(adoption->ownership));
  interop_buffer *made = new_buffer(adoption->offset, adoption->memory.size - adoption->offset, adoption->element_size);
  if (!made) return FAIL_NO_MEMORY();
  return publish(storage_adopt(queue, adoption, &made->storage), made, buffer);
}

static interop_status wrap_host(const void *data, size_t count, size_t element_size, uint32_t access,
                                interop_buffer **buffer) {
  REQUIRE(data || count == 0, "data is NULL");
  struct adoption adoption = {.memory.host = (void *)data, .element_size = element_size, .access = access};
  TRY(buffer_compute_size(count, element_size, &adoption.memory.size));
  return buffer_adopt(NULL, &adoption, buffer);
}

interop_status interop_buffer_make_from_host(const void *data, size_t count, size_t element_size, uint32_t access,
                                             interop_buffer **buffer) {
  return PUBLIC_CALL(wrap_host(data, count, element_size, access, buffer));
}

/* The caller gives it its scope. */
static interop_buffer *new_part(const interop_buffer *buffer, size_t offset, size_t size) {
  const bool keeps_elements = offset % buffer->element_size == 0 && size % buffer->element_size == 0;
  interop_buffer *made = new_buffer(buffer->offset + offset, size, keeps_elements ? buffer->element_size : 1);
  if (!made) return NULL;
  made->storage = buffer->storage;
  count_up(&made->storage->lifetime.strong);
  memcpy(made->allows, buffer->allows, sizeof made->allows);
  return made;
}

static interop_status make_view(interop_buffer *buffer, size_t offset, size_t size, interop_buffer **view) {
  TRY(buffer_check_range("buffer", buffer, offset, size));
  REQUIRE_NOT_NULL(view);
  interop_buffer *made = new_part(buffer, offset, size);
  if (!made) return FAIL_NO_MEMORY();
  made->is_view = true;
  made->scope = buffer->scope;
  made->is_in_region = buffer->is_in_region;
  if (made->is_in_region) count_up(&made->scope->live_buffers);
  if (made->is_in_region) count_up(&made->scope->buffers);
  *view = made;
  return INTEROP_OK;
}

interop_status interop_buffer_view(interop_buffer *buffer, size_t offset, size_t size, interop_buffer **view) {
  return PUBLIC_CALL(make_view(buffer, offset, size, view));
}

static interop_status make_region(interop_buffer *buffer, size_t offset, size_t size, interop_buffer **region) {
  TRY(buffer_check_range("buffer", buffer, offset, size));
  REQUIRE_NOT_NULL(region);
  struct scope *scope = malloc(sizeof *scope);
  interop_buffer *made = scope ? new_part(buffer, offset, size) : NULL;
  if (!made) return free(scope), FAIL_NO_MEMORY();
  *scope = (struct scope){.range = {made->offset, made->offset + size}, .live_buffers = 1, .buffers = 1};
  made->scope = scope;
  made->is_in_region = true;
  *region = made;
  return INTEROP_OK;
}

interop_status interop_buffer_region(interop_buffer *buffer, size_t offset, size_t size, interop_buffer **region) {
  return PUBLIC_CALL(make_region(buffer, offset, size, region));
}

interop_status interop_buffer_set_name(interop_buffer *buffer, const char *name) {
  return PUBLIC_CALL(buffer_set_name(buffer, name));
}

interop_buffer *interop_buffer_retain(interop_buffer *buffer) {
  if (buffer) buffer_retain(buffer);
  return buffer;
}

HOT void interop_buffer_release(interop_buffer *buffer) { object_release(buffer); }

size_t interop_buffer_get_size(const interop_buffer *buffer) { return buffer ? buffer->size : 0; }

size_t interop_buffer_get_element_size(const interop_buffer *buffer) { return buffer ? buffer->element_size : 0; }

uint32_t interop_buffer_get_access(const interop_buffer *buffer) { return buffer ? buffer->storage->access : 0; }

static interop_status add_deleter(interop_buffer *buffer, void (*deleter)(void *data), void *data) {
  REQUIRE_NOT_NULL(buffer);
  REQUIRE_NOT_NULL(deleter);
  return storage_add_deleter(buffer->storage, deleter, data);
}

interop_status interop_buffer_add_deleter(interop_buffer *buffer, void (*deleter)(void *data), void *data) {
  return PUBLIC_CALL(add_deleter(buffer, deleter, data));
}
