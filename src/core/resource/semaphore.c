#include "core/resource/semaphore.h"

#include "core/device/import.h"

#include <stdlib.h>

static bool next_use(struct pending_release *release, struct point *point) {
  *point = point_set_pop(&CONTAINER_OF(release, interop_semaphore, release)->launchers.queues);
  return true;
}

static void finish_semaphore(struct pending_release *release) {
  interop_semaphore *semaphore = CONTAINER_OF(release, interop_semaphore, release);
  struct place *place = semaphore->import.place;
  place->backend->semaphore_destroy(&semaphore->import);
  point_set_destroy(&semaphore->launchers.queues);
  context_drop(place->context);
  pending_unclaim(&semaphore->claim);
  free(semaphore);
}

static void end_semaphore(void *object) {
  static const struct release_steps steps = {.next_point = next_use, .finish = finish_semaphore};
  interop_semaphore *semaphore = object;
  interop_context *context = semaphore->import.place->context;
  launchers_close(&semaphore->launchers);
  semaphore->release.steps = &steps;
  pending_claim(&semaphore->claim, context, &semaphore->release);
  pending_submit(&semaphore->release);
  context_leave(context);
  pending_collect_some();
}

static interop_status import(interop_queue *queue, const interop_external_semaphore *external,
                             interop_semaphore **semaphore) {
  REQUIRE_NOT_NULL(queue);
  REQUIRE_NOT_NULL(external);
  REQUIRE_NOT_NULL(semaphore);
  REQUIRE(external->kind == INTEROP_SEMAPHORE_BINARY || external->kind == INTEROP_SEMAPHORE_TIMELINE,
          "kind %d is neither INTEROP_SEMAPHORE_BINARY nor INTEROP_SEMAPHORE_TIMELINE", (int)external->kind);
  interop_semaphore *made = malloc(sizeof *made);
  if (!made) return FAIL_NO_MEMORY();
  *made = (interop_semaphore){.lifetime = LIFETIME_ENDING_IN(end_semaphore), .import.place = queue->stream.place};
  TRY_ELSE(import_semaphore(&made->import, external), free(made));
  launchers_init(&made->launchers);
  context_join(queue->stream.place->context);
  *semaphore = made;
  return INTEROP_OK;
}

interop_status interop_semaphore_import(interop_queue *queue, const interop_external_semaphore *external,
                                        interop_semaphore **semaphore) {
  return PUBLIC_CALL(import(queue, external, semaphore));
}

interop_semaphore *interop_semaphore_retain(interop_semaphore *semaphore) { return object_retain(semaphore); }

void interop_semaphore_release(interop_semaphore *semaphore) { object_release(semaphore); }
