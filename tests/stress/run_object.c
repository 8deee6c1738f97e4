/* The steps that create and release objects. After an error, whatever they made is in its slot or gone. */
#include "native.h"
#include "run.h"

#include <stdlib.h>
#include <string.h>

static const struct site *site_of(const struct run *run, const struct object *object) {
  return &run->program->world->sites[object->site];
}

static const struct native_memory *memory_of(const struct run *run, const struct object *root) {
  const struct native_api *native = site_of(run, root)->native;
  return root->is_svm ? &native->svm : &native->memory;
}

static interop_status create_context(const struct site *site, const struct object *object, struct slot *slot) {
  TRY(interop_context_create(1, &site->device, &slot->context));
  return object->variety == WITH_PROGRAM ? world_build_program(slot->context, &slot->program) : INTEROP_OK;
}

static interop_status create_queue(struct run *run, const struct object *object, struct slot *slot) {
  const struct site *site = site_of(run, object);
  if (object->parent != NONE) {
    slot->program = interop_program_retain(run->slots[object->parent].program);
    return interop_queue_create(run->slots[object->parent].context, site->device, 0, &slot->queue);
  }
  if (object->variety == PLAIN || object->variety == PROFILING) {
    const uint32_t flags = object->variety == PLAIN ? 0 : INTEROP_QUEUE_PROFILING | INTEROP_QUEUE_HIGH_PRIORITY;
    return interop_queue_create(site->context, site->device, flags, &slot->queue);
  }
  const interop_ownership ownership = object->variety == TRANSFERRED ? INTEROP_TRANSFER : INTEROP_BORROW;
  slot->native = site->native->create_queue(site, object->variety == OUT_OF_ORDER);
  TRY(site->native->adopt_queue(site, slot->native, ownership, &slot->queue));
  if (ownership == INTEROP_TRANSFER) slot->native = NULL;
  return INTEROP_OK;
}

static interop_status wrap_memory(struct run *run, const struct object *object, struct slot *slot) {
  const uint32_t access = object->constant ? INTEROP_READ : INTEROP_READ_WRITE;
  uint32_t *words = words_from_salt(object->count, object->salt);
  if (object->variety == WRAPPED_HOST) {
    slot->native = words;
    return interop_buffer_make_from_host(words, object->count, sizeof *words, access, &slot->buffer);
  }
  const struct site *site = site_of(run, object);
  const interop_ownership ownership = object->variety == TRANSFERRED ? INTEROP_TRANSFER : INTEROP_BORROW;
  const struct native_memory *memory = memory_of(run, object);
  void *native = memory->allocate(site, words, object->count);
  const interop_status status =
      memory->adopt(run->slots[object->parent].queue, native, object->count, access, ownership, &slot->buffer);
  if (status != INTEROP_OK)
    memory->read_and_free(site, native, words, object->count);
  else if (ownership == INTEROP_BORROW)
    slot->native = native;
  free(words);
  return status;
}

static interop_status create_buffer(struct run *run, const struct object *object, struct slot *slot) {
  static const uint32_t flags[VARIETY_COUNT] = {[PINNED] = INTEROP_BUFFER_PINNED_HOST,
                                                [MANAGED] = INTEROP_BUFFER_MANAGED,
                                                [SHAREABLE] = INTEROP_BUFFER_SHAREABLE,
                                                [POINTER] = INTEROP_BUFFER_POINTER};
  const struct slot *parent = &run->slots[object->parent];
  const size_t word = sizeof(uint32_t);
  if (object->variety == VIEW) {
    const uint32_t start = object->offset - run->program->objects[object->parent].offset;
    return interop_buffer_view(parent->buffer, start * word, object->count * word, &slot->buffer);
  }
  if (starts_defined(object)) return wrap_memory(run, object, slot);
  return interop_buffer_create(parent->queue, object->count, word, flags[object->variety], &slot->buffer);
}

static interop_status create_graph(struct run *run, const struct object *object, struct slot *slot) {
  interop_queue *queue = run->slots[object->parent].queue;
  TRY(interop_queue_begin_recording_with(queue, object->by_buffers ? INTEROP_RECORD_BY_BUFFERS : 0));
  interop_status status = INTEROP_OK;
  for (size_t i = 0; i < object->command_count && status == INTEROP_OK; i++)
    status = run_command(run, object->parent, &object->commands[i], NONE);
  TRY(interop_queue_end_recording(queue, &slot->graph));
  return status;
}

static interop_status create_event(struct run *run, const struct object *object, struct slot *slot) {
  const struct site *site = site_of(run, object);
  interop_queue *queue = run->slots[object->parent].queue;
  if (object->variety == TRANSFERRED) return site->native->record_event(site, queue, &slot->event);
  slot->recorded = run_tick(run, NULL);
  return interop_queue_record_event(queue, &slot->event);
}

interop_status run_create(struct run *run, int index) {
  const struct object *object = &run->program->objects[index];
  struct slot *slot = &run->slots[index];
  switch (object->kind) {
  case CONTEXT: TRY(create_context(site_of(run, object), object, slot)); break;
  case QUEUE: TRY(create_queue(run, object, slot)); break;
  case BUFFER: TRY(create_buffer(run, object, slot)); break;
  case GRAPH: return create_graph(run, object, slot);
  case EVENT: return create_event(run, object, slot);
  }
  run->buffers[index] = slot->buffer;
  return run_watch_object(run, index);
}

static interop_status release_queue(struct run *run, const struct step *step) {
  const struct object *object = &run->program->objects[step->object];
  struct slot *slot = &run->slots[step->object];
  slot->recorded = run_tick(run, NULL);
  if (slot->queue && object->has_last_event && !run->failed) TRY(interop_queue_record_event(slot->queue, &slot->event));
  interop_queue_release(slot->queue);
  slot->queue = NULL;
  if (step->doer == BY_THREAD) run_take_back(run, step->object);
  return INTEROP_OK;
}

static void take_back_memory(struct run *run, int root) {
  const struct object *object = &run->program->objects[root];
  uint32_t *words = run->slots[root].native;
  if (object->variety == BORROWED) {
    words = allocate_zeroed(object->count, sizeof *words);
    memory_of(run, object)->read_and_free(site_of(run, object), run->slots[root].native, words, object->count);
  }
  if (run->patient)
    run->is_stale |= memcmp(words, run->model.contents[root], object->count * sizeof *words) != 0;
  else
    run_compare(run, "the memory of buffer", root, words, run->model.contents[root], object->count);
  free(words);
}

void run_take_back(struct run *run, int index) {
  const struct object *object = &run->program->objects[index];
  struct slot *slot = &run->slots[index];
  if (!slot->native) return;
  if (object->kind == QUEUE)
    site_of(run, object)->native->destroy_queue(site_of(run, object), slot->native);
  else
    take_back_memory(run, index);
  slot->native = NULL;
}

interop_status run_release(struct run *run, const struct step *step) {
  const struct object *objects = run->program->objects, *object = &objects[step->object];
  struct slot *slot = &run->slots[step->object];
  if (object->kind == QUEUE) TRY(release_queue(run, step));
  if (object->kind == EVENT) interop_event_release(slot->event);
  if (object->kind == EVENT) slot->event = NULL;
  interop_context_release(slot->context);
  interop_program_release(slot->program);
  interop_buffer_release(slot->buffer);
  interop_graph_release(slot->graph);
  slot->context = NULL;
  slot->program = NULL;
  slot->buffer = NULL;
  slot->graph = NULL;
  FOR_EACH_IN(root, step->returns) {
    if (objects[root].lifetime.returns_late || !run->slots[root].native) continue;
    const int home = objects[root].parent;
    if (objects[root].variety == BORROWED && !run->failed)
      TRY(run->slots[home].queue ? run_wait_for_queue(run, home) : run_wait_for_event(run, home));
    run_take_back(run, root);
  }
  return INTEROP_OK;
}
