#include "core/submit/capture.h"

#include "core/memory/name.h"
#include "core/submit/graph.h"

#include <stdlib.h>

struct captured {
  struct pending_release release;
  size_t count;
  struct lifetime *objects[];
};

static void release_captured(struct pending_release *release) {
  struct captured *captured = CONTAINER_OF(release, struct captured, release);
  for (size_t i = 0; i < captured->count; i++) object_release(captured->objects[i]);
  free(captured);
}

/* On a driver's thread, where no driver call and no deleter may run. So only last releases are left for later. */
static void graph_is_gone(void *data) {
  struct captured *captured = data;
  if (!process_is_usable()) return;
  while (captured->count > 0 && count_down_unless_last(&captured->objects[captured->count - 1]->strong))
    captured->count--;
  if (captured->count > 0)
    pending_post(&captured->release);
  else
    free(captured);
}

/* Whether other memory on the device has some of the bytes. The graph may have that too, and nothing would copy between
 * the two during a launch. */
static bool has_second_copy(const struct use *use) {
  const struct footprint scope = footprint_of(use->order);
  FOR_EACH_EXTENT(each, use->storage, &scope) {
    for (size_t i = 0; i < each->count; i++) {
      const struct replica *holder = each->holders[i];
      if (holder != use->replica->alias_of && !holder->is_leaving && replica_is_in(holder, use->replica->place) &&
          (replica_is_window(holder) || replica_is_window(use->replica)))
        return true;
    }
  }
  return false;
}

interop_status capture_pin_regions(const struct plan *plan) {
  FOR_EACH_USE(use, plan) {
    if (use_writes(use) && has_second_copy(use))
      return FAIL(INTEROP_ERROR_UNSUPPORTED,
                  "a captured command writes a buffer%s that overlaps other memory on the device; call get_native on "
                  "the whole buffer to write, then cut new regions",
                  name_in_brackets(use->storage, use->buffer).text);
  }
  FOR_EACH_USE(use, plan) TRY(use_pin_for_graph(use, &use->to_release));
  return INTEROP_OK;
}

__attribute__((noinline)) interop_status capture_hold_resources(interop_queue *queue, const struct command *command,
                                                                const struct plan *plan) {
  if (command->kind == COMMAND_ORDER) return INTEROP_OK;
  interop_kernel *const *kernels = command->kind == COMMAND_REPLAY ? command->graph->kernels : &command->kernel;
  const size_t kernel_count =
      command->kind == COMMAND_REPLAY ? command->graph->kernel_count : command->kind == COMMAND_LAUNCH;
  for (const struct use *use = plan->uses; use != plan->uses + plan->use_count; use++)
    if (storage_is_borrowed(use->storage) && use->replica != &use->storage->home)
      return FAIL(INTEROP_ERROR_UNSUPPORTED,
                  "the stream is being captured, and a borrowed buffer from elsewhere would need a migration");
  struct captured *captured =
      malloc(sizeof *captured + (2 * plan->use_count + kernel_count) * sizeof *captured->objects);
  if (!captured) return FAIL_NO_MEMORY();
  static const struct release_steps steps = {.finish = release_captured};
  *captured = (struct captured){.release = {.steps = &steps, .runs_user_code = true}};
  /* Borrowed things are their owner's to keep, and holding them would postpone their last release. */
  for (const struct use *use = plan->uses; use != plan->uses + plan->use_count; use++) {
    if (window_of(use->replica)) captured->objects[captured->count++] = &window_of(use->replica)->lifetime;
    if (!storage_is_borrowed(use->storage)) captured->objects[captured->count++] = &use->storage->lifetime;
  }
  for (size_t i = 0; i < kernel_count; i++)
    if (!kernel_is_borrowed(kernels[i])) captured->objects[captured->count++] = &kernels[i]->lifetime;
  if (captured->count == 0) {
    free(captured);
    return INTEROP_OK;
  }
  for (size_t i = 0; i < captured->count; i++) count_up(&captured->objects[i]->strong);
  return queue_backend(queue)->capture_hold(&queue->stream, graph_is_gone, captured);
}
