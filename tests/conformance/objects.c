#include "objects.h"

struct specimen specimen_create(interop_queue *queue, enum raw_kind kind, interop_ownership ownership) {
  const struct raw *driver = raw_of(queue);
  const struct raw_queue native = raw_queue_of(queue);
  struct specimen made = {.kind = kind, .place = native.place};
  switch (kind) {
  case RAW_CONTEXT: made.handle = made.place.context = driver->context_create(native.place.device); break;
  case RAW_QUEUE: made.handle = driver->queue_create(native.place); break;
  case RAW_MEMORY: made.handle = driver->memory_create(native.place, BYTES); break;
  case RAW_EVENT: made.handle = driver->event_record(native); break;
  case RAW_PROGRAM: made.handle = driver->program_create(native.place); break;
  default:
    made.program = driver->program_create(native.place);
    made.handle = driver->kernel_create(native.place, made.program);
  }
  ASSERT_OK(interop_queue_wait(queue));
  made.adoption = adoption_on(queue, made.handle, ownership);
  made.adoption.program = made.program;
  return made;
}

static const struct raw *driver_of(const struct specimen *specimen) {
  return raw_for(interop_device_get_backend(specimen->place.device));
}

void *specimen_adopt(const struct specimen *specimen) {
  void *object = NULL;
  ASSERT_OK(driver_of(specimen)->adopt(specimen->kind, &specimen->adoption, (void *)&object));
  return object;
}

long specimen_references(const struct specimen *specimen) {
  return driver_of(specimen)->references(specimen->place, specimen->kind, specimen->handle);
}

void specimen_destroy(const struct specimen *specimen, bool with_handle) {
  if (with_handle) driver_of(specimen)->destroy(specimen->place, specimen->kind, specimen->handle);
  if (specimen->program) driver_of(specimen)->destroy(specimen->place, RAW_PROGRAM, specimen->program);
}

void specimen_use(const struct specimen *specimen) {
  const struct raw *driver = driver_of(specimen);
  const struct raw_place place = specimen->place;
  const enum raw_kind kind = specimen->kind;
  void *handle = specimen->handle;
  const struct raw_queue queue = {place, kind == RAW_QUEUE ? handle : driver->queue_create(place)};
  const struct raw_span memory = {kind == RAW_MEMORY ? handle : driver->memory_create(place, BYTES), 0};
  void *kernel = kind == RAW_KERNEL ? handle : kind == RAW_PROGRAM ? driver->kernel_create(place, handle) : NULL;
  if (kind == RAW_EVENT) driver->event_wait(place, handle);
  driver->fill(queue, memory, BYTES, 30);
  if (kernel) driver->launch(queue, kernel, memory.handle, WORDS, 3);
  ASSERT_RAW_FILLED(queue, memory, kernel ? 33 : 30);
  if (kind == RAW_PROGRAM) driver->destroy(place, RAW_KERNEL, kernel);
  if (kind != RAW_MEMORY) driver->destroy(place, RAW_MEMORY, memory.handle);
  if (kind != RAW_QUEUE) driver->destroy(place, RAW_QUEUE, queue.handle);
}

void *object_create(interop_queue *queue, enum raw_kind kind) {
  interop_context *context = interop_queue_get_context(queue);
  switch (kind) {
  case RAW_CONTEXT: return new_context();
  case RAW_QUEUE: return queue_on(context, interop_queue_get_device(queue));
  case RAW_MEMORY: return test_buffer(queue, WORDS, 0);
  case RAW_EVENT: {
    /* A queue keeps its latest native events, to order other queues with. */
    OWNED(queue) recorder = queue_on(context, interop_queue_get_device(queue));
    interop_event *event = test_event(recorder);
    ASSERT_OK(interop_event_wait(event));
    return event;
  }
  case RAW_PROGRAM: return test_program(context);
  default: return test_kernel(context, "add");
  }
}

void *object_retain(enum raw_kind kind, void *object) {
  switch (kind) {
  case RAW_CONTEXT: return interop_context_retain(object);
  case RAW_QUEUE: return interop_queue_retain(object);
  case RAW_MEMORY: return interop_buffer_retain(object);
  case RAW_EVENT: return interop_event_retain(object);
  case RAW_PROGRAM: return interop_program_retain(object);
  default: return interop_kernel_retain(object);
  }
}

void object_release(enum raw_kind kind, void *object) {
  switch (kind) {
  case RAW_CONTEXT: interop_context_release(object); break;
  case RAW_QUEUE: interop_queue_release(object); break;
  case RAW_MEMORY: interop_buffer_release(object); break;
  case RAW_EVENT: interop_event_release(object); break;
  case RAW_PROGRAM: interop_program_release(object); break;
  default: interop_kernel_release(object);
  }
}

interop_status object_get_native(interop_queue *queue, enum raw_kind kind, void *object, void **native) {
  if (kind != RAW_MEMORY) return raw_of(queue)->get_native(kind, object, interop_queue_get_device(queue), native);
  struct raw_span span = {NULL, 0};
  const interop_status status = raw_of(queue)->buffer_get_native(object, queue, INTEROP_READ, native ? &span : NULL);
  if (native && span.handle) *native = span.handle;
  return status;
}

void object_use(interop_queue *queue, enum raw_kind kind, void *object) {
  OWNED(queue)
  used = kind == RAW_CONTEXT ? queue_on(object, interop_queue_get_device(queue))
                             : interop_queue_retain(kind == RAW_QUEUE ? object : queue);
  OWNED(buffer) x = kind == RAW_MEMORY ? interop_buffer_retain(object) : new_buffer(used, BYTES, 0);
  OWNED(kernel)
  kernel = kind == RAW_PROGRAM ? kernel_of(object, "add") : interop_kernel_retain(kind == RAW_KERNEL ? object : NULL);
  if (kind == RAW_EVENT) ASSERT_OK(interop_queue_depend_on(used, object));
  if (kind == RAW_EVENT) ASSERT_OK(interop_event_wait(object));
  test_fill(used, x, 20);
  if (kernel) ASSERT_OK(test_launch(used, kernel, x, 2));
  ASSERT_FILLED(used, x, kernel ? 22 : 20);
  /* Lent memory isn't pooled, where PoCL would have it keep its last event, and with that the queue, alive. */
  span_of(x, used, INTEROP_READ);
}
