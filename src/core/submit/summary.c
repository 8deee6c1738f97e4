/* Turns a graph's commands into one: what it does as a whole to which bytes, and in which replicas. */
#include "core/submit/stand_in.h"

#include <stdlib.h>
#include <string.h>

static int compare_numbers(uintptr_t one, uintptr_t other) { return (one > other) - (one < other); }

static int compare_kernels(const void *first, const void *second) {
  return compare_numbers((uintptr_t) * (interop_kernel *const *)first, (uintptr_t) * (interop_kernel *const *)second);
}

static interop_status list_kernels(interop_graph *graph, size_t command_count) {
  size_t count = 0;
  if (!(graph->kernels = malloc((command_count + 1) * sizeof(interop_kernel *)))) return FAIL_NO_MEMORY();
  for (const struct command *command = graph->commands.first; command; command = command->next)
    if (command->kind == COMMAND_LAUNCH) graph->kernels[count++] = command->kernel;
  qsort(graph->kernels, count, sizeof(interop_kernel *), compare_kernels);
  for (size_t i = 0; i < count; i++)
    if (i == 0 || graph->kernels[graph->kernel_count - 1] != graph->kernels[i])
      graph->kernels[graph->kernel_count++] = graph->kernels[i];
  return INTEROP_OK;
}

/* Until the summary is made, a use's `first_conflict` is the number of its command. */
static size_t command_number(const struct use *use) { return use->first_conflict; }

/* If no replica can align them all, any will do, as some need stand-ins anyway. */
static interop_status give_up_hopeless_alignment(const struct cluster *cluster, void *unused) {
  (void)unused;
  if (cluster_is_aligned_for(cluster, cluster_choose_base(cluster))) return INTEROP_OK;
  for (struct use *use = cluster->first; use != cluster->end; use++) use->needs_alignment = false;
  return INTEROP_OK;
}

static interop_status place_storage(interop_graph *graph, struct use *first, struct use *end) {
  (void)uses_visit_clusters(first, (size_t)(end - first), graph->place, give_up_hopeless_alignment, NULL);
  const interop_status status = uses_place(first, (size_t)(end - first), graph->place);
  for (struct use *use = first; use != end; use++) {
    struct window *window = window_of(use->replica);
    if (window && (use == first || use[-1].replica != use->replica))
      graph->windows[graph->window_count++] = object_retain(window);
  }
  return status;
}

static interop_status place(interop_graph *graph, struct use *uses, size_t count, struct command **commands) {
  qsort(uses, count, sizeof *uses, use_compare);
  for (struct use *first = uses, *end = uses; first != uses + count; first = end) {
    while (end != uses + count && end->storage == first->storage) end++;
    TRY(UNDER_LOCK(&first->storage->lock, place_storage(graph, first, end)));
  }
  for (const struct use *use = uses; use != uses + count; use++) {
    FOR_EACH_USE(own, &commands[command_number(use)]->plan) {
      if (own->position == use->position) own->replica = use->replica;
    }
  }
  return INTEROP_OK;
}

/* A stand-in gets a use of no bytes, so that it isn't freed while a replay runs. */
static interop_status add_stand_ins(interop_graph *graph, struct use *uses, size_t *count) {
  size_t next = graph->window_count;
  TRY(stand_ins_add(graph));
  for (; next < graph->window_count; next++) {
    struct window *window = graph->windows[next];
    uses[(*count)++] =
        (struct use){window->storage, .order = window->replica.range, .bytes = footprint_of((struct range){0, 0}),
                     .access = INTEROP_READ, .replica = &window->replica};
  }
  return INTEROP_OK;
}

static interop_status fill_and_bind(interop_graph *graph) {
  for (size_t i = 0; i < graph->window_count; i++) TRY(window_fill(graph->windows[i]));
  for (struct command *command = graph->commands.first; command; command = command->next)
    FOR_EACH_USE(use, &command->plan) TRY(UNDER_LOCK(&use->storage->lock, command_bind_use(command, use)));
  return INTEROP_OK;
}

/* By replica, and there in the order of the recording. A command reads before it overwrites. */
static int compare_histories(const void *first, const void *second) {
  const struct use *one = first, *other = second;
  if (one->storage != other->storage) return compare_numbers((uintptr_t)one->storage, (uintptr_t)other->storage);
  if (one->replica != other->replica) return compare_numbers((uintptr_t)one->replica, (uintptr_t)other->replica);
  return compare_numbers(2 * command_number(one) + (one->overwrite != KEEPS_SOME),
                         2 * command_number(other) + (other->overwrite != KEEPS_SOME));
}

/* Bytes that all the commands treat alike. */
struct piece {
  struct range_node node;
  uint32_t access;
  enum overwrite overwrite;
};

struct summary {
  struct use *uses;
  size_t count;
  struct piece *pieces;
  size_t piece_count;
  struct range_map map;
};

static struct piece *add_piece(struct summary *summary, struct piece piece, struct range range) {
  struct piece *added = &summary->pieces[summary->piece_count++];
  *added = piece;
  added->node.range = range;
  range_map_insert(&summary->map, &added->node);
  return added;
}

static void split_at(struct summary *summary, size_t at) {
  struct piece *piece = CONTAINER_OF(range_map_find(&summary->map, at), struct piece, node);
  const struct range range = piece->node.range;
  if (range.start == at) return;
  piece->node.range.end = at;
  add_piece(summary, *piece, (struct range){at, range.end});
}

/* Once bytes are overwritten, the graph needs no earlier contents of them, whatever it reads later. */
static void add_to_pieces(struct summary *summary, const struct use *use) {
  const struct range range = footprint_bounds(&use->bytes);
  split_at(summary, range.start);
  split_at(summary, range.end);
  for (struct range_node *node = range_map_find(&summary->map, range.start); node->range.start < range.end;
       node = node->next) {
    struct piece *piece = CONTAINER_OF(node, struct piece, node);
    if (piece->overwrite == KEEPS_SOME) piece->access |= use->access;
    if (use->overwrite > piece->overwrite) piece->overwrite = use->overwrite;
  }
}

static void add_use(struct summary *summary, const struct use *like, struct range order, struct footprint bytes,
                    uint32_t access, enum overwrite overwrite) {
  summary->uses[summary->count++] = (struct use){like->storage,    .order = order,         .bytes = bytes,
                                                 .access = access, .overwrite = overwrite, .replica = like->replica};
}

static void summarize_replica(struct summary *summary, const struct use *first, const struct use *end) {
  summary->piece_count = 0;
  summary->map = (struct range_map){0};
  const struct piece *untouched = add_piece(summary, (struct piece){0}, (struct range){0, SIZE_MAX});
  for (const struct use *use = first; use != end; use++) {
    const bool is_one_run = use->bytes.rows == 1 && use->bytes.width > 0;
    if (is_one_run) add_to_pieces(summary, use);
    /* A box stays as it is. A transfer also keeps the order of the bytes that it doesn't touch. */
    if (!is_one_run || !range_equals(footprint_bounds(&use->bytes), use->order))
      add_use(summary, use, use->order, is_one_run ? footprint_of((struct range){0, 0}) : use->bytes, use->access,
              use->overwrite);
  }
  for (const struct range_node *node = &untouched->node; node; node = node->next) {
    const struct piece *piece = CONTAINER_OF(node, const struct piece, node);
    if (piece->access) add_use(summary, first, node->range, footprint_of(node->range), piece->access, piece->overwrite);
  }
}

/* By storage first, which is the order of locks. Any order does for the rest, which has no padding. */
static int compare_summaries(const void *first, const void *second) {
  const struct use *one = first, *other = second;
  int order = compare_numbers((uintptr_t)one->storage, (uintptr_t)other->storage);
  if (!order) order = compare_numbers((uintptr_t)one->replica, (uintptr_t)other->replica);
  if (!order) order = memcmp(&one->order, &other->order, sizeof one->order);
  if (!order) order = memcmp(&one->bytes, &other->bytes, sizeof one->bytes);
  if (!order) order = compare_numbers(one->access, other->access);
  return order ? order : compare_numbers(one->overwrite, other->overwrite);
}

/* Each use adds at most two pieces and one use of its own. */
static interop_status summarize_uses(interop_graph *graph, struct use *uses, size_t count) {
  struct summary summary = {.uses = graph->uses = malloc((3 * count + 1) * sizeof *uses),
                            .pieces = malloc((2 * count + 1) * sizeof *summary.pieces)};
  if (!summary.uses || !summary.pieces) return free(summary.pieces), FAIL_NO_MEMORY();
  qsort(uses, count, sizeof *uses, compare_histories);
  for (const struct use *first = uses, *end = uses; first != uses + count; first = end) {
    while (end != uses + count && end->replica == first->replica) end++;
    summarize_replica(&summary, first, end);
  }
  free(summary.pieces);
  qsort(summary.uses, summary.count, sizeof *uses, compare_summaries);
  for (size_t i = 0; i < summary.count; i++)
    if (i == 0 || compare_summaries(&graph->uses[graph->use_count - 1], &summary.uses[i]) != 0)
      graph->uses[graph->use_count++] = summary.uses[i];
  struct use *trimmed = realloc(graph->uses, (graph->use_count + 1) * sizeof *uses);
  if (trimmed) graph->uses = trimmed;
  return INTEROP_OK;
}

static interop_status summarize(interop_graph *graph, struct use *uses, struct command **commands, size_t *count) {
  size_t command_count = 0;
  for (struct command *command = graph->commands.first; command; command = command->next) {
    FOR_EACH_USE(use, &command->plan) {
      uses[*count] = *use;
      uses[(*count)++].first_conflict = command_count;
    }
    graph->has_callbacks |= command_traits[command->kind].has_callback;
    commands[command_count++] = command;
  }
  TRY(list_kernels(graph, command_count));
  TRY(place(graph, uses, *count, commands));
  TRY(add_stand_ins(graph, uses, count));
  TRY(fill_and_bind(graph));
  return summarize_uses(graph, uses, *count);
}

interop_status graph_summarize(interop_graph *graph, struct use **placed, size_t *placed_count) {
  size_t use_count = 1, command_count = 1;
  for (const struct command *command = graph->commands.first; command; command = command->next, command_count++)
    use_count += 2 * command->plan.use_count; /* each may have a stand-in */
  struct command **commands = malloc(command_count * sizeof(struct command *));
  *placed = malloc(use_count * sizeof **placed);
  graph->windows = malloc(use_count * sizeof(struct window *));
  const interop_status status =
      commands && *placed && graph->windows ? summarize(graph, *placed, commands, placed_count) : FAIL_NO_MEMORY();
  free(commands);
  return status;
}
