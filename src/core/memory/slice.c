/* A slice is its buffer's, unless it must outlast that. Then the storage keeps it on a stack, for all the buffers of
 * that range: where the device's slices must go newest first, and for shared memory, to see whether users kept one.
 * A window may go before the buffers in it, so it keeps their slices on a stack of its own. */
#include "core/memory/buffer.h"
#include "core/memory/name.h"

#include <search.h>
#include <stdlib.h>

/* On NVIDIA's OpenCL each launch takes longer for every slice that the buffer has. */
enum { STACK_HEIGHT_TO_TRIM = 32 };

static void free_slice(struct slice *slice) {
  if (slice->stacked)
    atomic_fetch_sub(&slice->stacked->buffer_count, 1);
  else
    slice->backend->slice_destroy(slice->native);
  free(slice);
}

void buffer_drop(interop_buffer *buffer) {
  if (!count_down(&buffer->lifetime.weak)) return;
  for (struct slice *slice = atomic_load(&buffer->slices), *next; slice; slice = next) {
    next = slice->next;
    free_slice(slice);
  }
  if (buffer->is_in_region && count_down(&buffer->scope->buffers)) {
    free(buffer->scope->name);
    free(buffer->scope);
  }
  if (buffer->name) free(buffer->name);
  free(buffer);
}

static int compare_slices(const void *first, const void *second) {
  const struct slice *one = first, *other = second;
  if (one->replica != other->replica) return (uintptr_t)one->replica < (uintptr_t)other->replica ? -1 : 1;
  if (one->offset != other->offset) return one->offset < other->offset ? -1 : 1;
  return (one->size > other->size) - (one->size < other->size);
}

void slice_stack_trim(struct slice_stack *stack) {
  for (struct slice *top; (top = atomic_load(&stack->newest)) && atomic_load(&top->buffer_count) == 0; stack->count--) {
    stack->import_is_retained |= top->replica->memory.kind == MEMORY_IMPORTED &&
                                 atomic_load(&top->replica->handle_given_out) &&
                                 top->backend->memory_is_retained(top->native);
    atomic_store(&stack->newest, top->next);
    tdelete(top, &stack->tree, compare_slices);
    free_slice(top);
  }
}

static struct slice *find_slice(const interop_buffer *buffer, const struct replica *replica) {
  struct slice *slice = atomic_load(&buffer->slices);
  while (slice && slice->replica != replica) slice = slice->next;
  return slice;
}

static interop_status create_native(struct slice *slice) {
  return slice->backend->memory_slice((struct span){&slice->replica->memory, slice->offset - slice->replica->base},
                                      slice->size, &slice->native);
}

interop_status buffer_check_alignment(const interop_buffer *buffer, const struct place *place, size_t base) {
  const interop_device *device = place->device;
  const size_t alignment = storage_alignment_in(buffer->storage, place);
  if (!place->backend->memory_is_handle || buffer->size == 0 || (buffer->offset - base) % alignment == 0)
    return INTEROP_OK;
  const struct name name = name_in_brackets(buffer->storage, buffer);
  if (buffer->is_in_region && (buffer->scope->range.start - base) % alignment != 0)
    return FAIL_NATIVE(
        INTEROP_ERROR_INVALID_ARGUMENT, device->info.backend, 0,
        "the region%s starts at byte %zu of memory that it shares with a buffer that overlaps it in this "
        "command, but a sub-buffer on %s needs an alignment of %zu bytes; align it, or use pointer memory",
        name.text, buffer->scope->range.start - base, device->selector, alignment);
  return FAIL_NATIVE(INTEROP_ERROR_INVALID_ARGUMENT, device->info.backend, 0,
                     "the %s%s starts at byte %zu%s, but a sub-buffer on %s needs an alignment of %zu bytes; a region "
                     "can start anywhere",
                     buffer->is_view ? "view" : "buffer", name.text,
                     buffer->offset - (buffer->is_in_region ? buffer->scope->range.start : 0),
                     buffer->is_in_region ? " of its region" : "", device->selector, alignment);
}

static interop_status new_slice(const interop_buffer *buffer, const struct replica *replica, struct slice **slice) {
  TRY(buffer_check_alignment(buffer, replica->place, replica->base));
  if (!(*slice = malloc(sizeof **slice))) return FAIL_NO_MEMORY();
  **slice = (struct slice){
      .replica = replica, .backend = replica->place->backend, .offset = buffer->offset, .size = buffer->size};
  return INTEROP_OK;
}

static interop_status find_or_push(struct slice_stack *stack, const interop_buffer *buffer,
                                   const struct replica *replica, struct slice **slice) {
  const struct slice wanted = {.replica = replica, .offset = buffer->offset, .size = buffer->size};
  struct slice *const *found = tfind(&wanted, &stack->tree, compare_slices);
  if ((*slice = found ? *found : NULL)) return INTEROP_OK;
  /* Buffers aren't counted in a window's slices, so those may all be in use. */
  if (!replica_is_window(replica) && stack->count >= STACK_HEIGHT_TO_TRIM) slice_stack_trim(stack);
  TRY(new_slice(buffer, replica, slice));
  TRY_ELSE(create_native(*slice), free(*slice));
  (*slice)->next = atomic_exchange(&stack->newest, *slice);
  stack->count++;
  return tsearch(*slice, &stack->tree, compare_slices) ? INTEROP_OK : FAIL_NO_MEMORY();
}

static interop_status add_slice(interop_buffer *buffer, const struct replica *replica, struct slice **added) {
  assert(lock_is_held(&buffer->storage->slices_lock));
  if ((*added = find_slice(buffer, replica))) return INTEROP_OK;
  struct slice *slice;
  TRY(new_slice(buffer, replica, &slice));
  if (replica->place->device->stacks_slices || replica->memory.kind == MEMORY_IMPORTED) {
    TRY_ELSE(find_or_push(&buffer->storage->home.slices, buffer, replica, &slice->stacked), free(slice));
    count_up(&slice->stacked->buffer_count);
    slice->native = slice->stacked->native;
  } else {
    TRY_ELSE(create_native(slice), free(slice));
  }
  slice->next = atomic_load(&buffer->slices);
  atomic_store(&buffer->slices, slice);
  *added = slice;
  return INTEROP_OK;
}

__attribute__((noinline)) interop_status buffer_get_slice(interop_buffer *buffer, struct replica *replica,
                                                          void **slice) {
  if (buffer->size == 0 || buffer->size == replica->memory.size) {
    *slice = buffer->size ? replica->memory.native : NULL;
    return INTEROP_OK;
  }
  struct lock *lock = &buffer->storage->slices_lock;
  struct slice *found;
  if (replica_is_window(replica))
    TRY(UNDER_LOCK(lock, find_or_push(&replica->slices, buffer, replica, &found)));
  else if (!(found = find_slice(buffer, replica)))
    TRY(UNDER_LOCK(lock, add_slice(buffer, replica, &found)));
  *slice = found->native;
  return INTEROP_OK;
}
