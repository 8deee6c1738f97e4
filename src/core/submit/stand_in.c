#include "core/submit/stand_in.h"

#include "base/trace.h"
#include "core/memory/migration.h"

#include <search.h>
#include <string.h>

struct stand_ins {
  interop_graph *graph;
  void *tree; /* of the windows so far */
};

static int compare_windows(const void *first, const void *second) {
  const struct window *one = first, *other = second;
  if (one->storage != other->storage) return (uintptr_t)one->storage < (uintptr_t)other->storage ? -1 : 1;
  if (one->replica.base != other->replica.base) return one->replica.base < other->replica.base ? -1 : 1;
  return memcmp(&one->replica.range, &other->replica.range, sizeof one->replica.range);
}

static interop_status add_if_misaligned(const struct cluster *cluster, struct stand_ins *all) {
  if (!cluster->are_regions || cluster_is_aligned_for(cluster, cluster->first->replica->base)) return INTEROP_OK;
  const struct window wanted = {.replica = {.base = cluster_choose_base(cluster), .range = cluster->range},
                                .storage = cluster->first->storage};
  struct window *const *found = tfind(&wanted, &all->tree, compare_windows), *window = found ? *found : NULL;
  if (!window) {
    TRY(window_create(wanted.storage, cluster->place, cluster->place, wanted.replica.base, cluster->range, &window));
    all->graph->windows[all->graph->window_count++] = window;
    if (!tsearch(window, &all->tree, compare_windows)) return FAIL_NO_MEMORY();
  }
  for (struct use *use = cluster->first; use != cluster->end; use++) use->stand_in = &window->replica;
  return INTEROP_OK;
}

static interop_status visit(const struct cluster *cluster, void *all) {
  return UNDER_LOCK(&cluster->first->storage->lock, add_if_misaligned(cluster, all));
}

static void keep_window(void *window) { (void)window; }

interop_status stand_ins_add(interop_graph *graph) {
  struct stand_ins all = {graph, NULL};
  interop_status status = INTEROP_OK;
  for (const struct command *command = graph->commands.first; command && status == INTEROP_OK; command = command->next)
    status = uses_visit_clusters(command->plan.uses, command->plan.use_count, graph->place, visit, &all);
  tdestroy(all.tree, keep_window);
  return status;
}

interop_status stand_ins_copy(interop_queue *queue, const struct command *command, enum stand_in_step step) {
  const bool loads = step == STAND_IN_LOAD;
  FOR_EACH_USE(use, &command->plan) {
    if (!use->stand_in || use->bytes.width == 0 || !(loads ? use_needs_contents(use) : use_writes(use))) continue;
    struct replica *to = loads ? use->stand_in : use->replica, *from = loads ? use->replica : use->stand_in;
    const uint64_t start = trace_is_on ? clock_now() : 0;
    TRY(queue_backend(queue)->copy(&queue->stream, (struct span){&to->memory, use->bytes.start - to->base},
                                   (struct span){&from->memory, use->bytes.start - from->base}, use->bytes.width));
    if (start)
      migration_trace_copy(&(struct refresh){use->storage, to, use->bytes, .queue = queue->id, .buffer = use->buffer},
                           start);
  }
  return INTEROP_OK;
}
