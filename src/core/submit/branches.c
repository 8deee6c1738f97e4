/* Each command joins one of a few lanes, behind that lane's last command. So one number for each lane says all that a
 * command comes after, and the edges that others imply are dropped in constant time. That matters, as each edge between
 * branches costs the device time. */
#include "core/submit/branches.h"

#include <stdlib.h>

/* For each lane, one more than the number of one of its commands, which stands for the earlier ones too; or 0. */
struct frontier {
  uint32_t in[MOST_BRANCHES];
};

/* Bytes that have had the same uses. A piece's range counts through all the storages, one after the other. */
struct piece {
  struct range_node node;
  struct frontier writes, uses;
  struct piece *older;
};

struct lanes {
  struct frontier ends, native_commands;
  struct frontier *ancestors; /* of each command, with itself */
  struct range_map map;
  struct piece *newest;
  const struct storage **storages; /* sorted */
  size_t *starts, storage_count;   /* where each one's bytes start in the map */
};

static void frontier_add(struct frontier *frontier, const struct frontier *other) {
  for (size_t lane = 0; lane < MOST_BRANCHES; lane++)
    if (other->in[lane] > frontier->in[lane]) frontier->in[lane] = other->in[lane];
}

static interop_status add_piece(struct lanes *lanes, const struct piece *like, struct range range) {
  struct piece *piece = malloc(sizeof *piece);
  if (!piece) return FAIL_NO_MEMORY();
  *piece = *like;
  piece->node.range = range;
  piece->older = lanes->newest;
  lanes->newest = piece;
  range_map_insert(&lanes->map, &piece->node);
  return INTEROP_OK;
}

static struct piece *piece_within(struct range_node *node, struct range range) {
  return node && range_overlaps(node->range, range) ? CONTAINER_OF(node, struct piece, node) : NULL;
}
#define FOR_EACH_PIECE(each, lanes, bytes)                                                                             \
  for (struct piece * (each) = piece_within(range_map_find(&(lanes)->map, (bytes).start), bytes); (each);              \
       (each) = piece_within((each)->node.next, bytes))

static interop_status split_at(struct lanes *lanes, size_t at) {
  struct piece *piece = CONTAINER_OF(range_map_find(&lanes->map, at), struct piece, node);
  const struct range range = piece->node.range;
  if (range.start == at) return INTEROP_OK;
  piece->node.range.end = at;
  return add_piece(lanes, piece, (struct range){at, range.end});
}

static int compare_storages(const void *first, const void *second) {
  const uintptr_t one = (uintptr_t) * (const struct storage *const *)first,
                  other = (uintptr_t) * (const struct storage *const *)second;
  return (one > other) - (one < other);
}

static struct range range_of(const struct lanes *lanes, const struct use *use) {
  const struct storage **found =
      bsearch(&use->storage, lanes->storages, lanes->storage_count, sizeof(struct storage *), compare_storages);
  const size_t start = lanes->starts[found - lanes->storages];
  return (struct range){start + use->order.start, start + use->order.end};
}

static struct frontier ancestors_of(const struct lanes *lanes, const struct frontier *needed) {
  struct frontier all = {0};
  for (size_t lane = 0; lane < MOST_BRANCHES; lane++)
    if (needed->in[lane]) frontier_add(&all, &lanes->ancestors[needed->in[lane] - 1]);
  return all;
}

/* Best is a lane whose end the command follows anyway, then an empty one, and else the one that has rested longest. */
static size_t choose_lane(const struct lanes *lanes, const struct frontier *ancestors) {
  const uint32_t *ends = lanes->ends.in;
  size_t followed = MOST_BRANCHES, oldest = 0;
  for (size_t lane = 0; lane < MOST_BRANCHES; lane++) {
    if (ends[lane] && ancestors->in[lane] == ends[lane] && (followed == MOST_BRANCHES || ends[lane] > ends[followed]))
      followed = lane;
    if (ends[lane] < ends[oldest]) oldest = lane;
  }
  return followed < MOST_BRANCHES ? followed : oldest;
}

static void list_nearest(const struct lanes *lanes, const struct frontier *needed, struct graph_step *step) {
  step->count = 0;
  for (size_t lane = 0; lane < MOST_BRANCHES; lane++) {
    bool is_implied = !needed->in[lane];
    for (size_t other = 0; other < MOST_BRANCHES && !is_implied; other++)
      is_implied =
          other != lane && needed->in[other] && lanes->ancestors[needed->in[other] - 1].in[lane] >= needed->in[lane];
    if (!is_implied) step->after[step->count++] = needed->in[lane] - 1;
  }
}

static interop_status add_command(struct lanes *lanes, const struct command *command, uint32_t number,
                                  struct graph_step *step) {
  /* Native commands may share a vendor's workspace, which no buffer stands for. */
  const bool is_native = command->kind == COMMAND_NATIVE;
  struct frontier needed = is_native ? lanes->native_commands : (struct frontier){0};
  FOR_EACH_USE(use, &command->plan) {
    const struct range range = range_of(lanes, use);
    TRY(split_at(lanes, range.start));
    TRY(split_at(lanes, range.end));
    FOR_EACH_PIECE(each, lanes, range) frontier_add(&needed, use_writes(use) ? &each->uses : &each->writes);
  }
  const struct frontier ancestors = ancestors_of(lanes, &needed);
  const size_t lane = choose_lane(lanes, &ancestors);
  needed.in[lane] = lanes->ends.in[lane];
  list_nearest(lanes, &needed, step);

  lanes->ancestors[number] = ancestors_of(lanes, &needed);
  lanes->ancestors[number].in[lane] = lanes->ends.in[lane] = number + 1;
  if (is_native) lanes->native_commands.in[lane] = number + 1;
  FOR_EACH_USE(use, &command->plan) {
    const struct range range = range_of(lanes, use);
    FOR_EACH_PIECE(each, lanes, range) {
      each->uses.in[lane] = number + 1;
      if (use_writes(use)) each->writes.in[lane] = number + 1;
    }
  }
  return INTEROP_OK;
}

/* The storages all lie in one address space, so their sizes add up without overflow. */
static void line_up_storages(struct lanes *lanes, struct command *const *commands, size_t count) {
  size_t listed = 0, start = 0;
  for (size_t i = 0; i < count; i++) FOR_EACH_USE(use, &commands[i]->plan) lanes->storages[listed++] = use->storage;
  qsort(lanes->storages, listed, sizeof(struct storage *), compare_storages);
  for (size_t i = 0; i < listed; i++) {
    if (i > 0 && lanes->storages[i] == lanes->storages[lanes->storage_count - 1]) continue;
    lanes->starts[lanes->storage_count] = start;
    lanes->storages[lanes->storage_count++] = lanes->storages[i];
    start += lanes->storages[i]->whole.range.end;
  }
}

static interop_status add_commands(struct lanes *lanes, struct command *const *commands, size_t count,
                                   struct graph_step *steps) {
  if (!lanes->ancestors || !lanes->storages || !lanes->starts) return FAIL_NO_MEMORY();
  line_up_storages(lanes, commands, count);
  TRY(add_piece(lanes, &(struct piece){0}, (struct range){0, SIZE_MAX}));
  for (size_t i = 0; i < count; i++) TRY(add_command(lanes, commands[i], (uint32_t)i, &steps[i]));
  list_nearest(lanes, &lanes->ends, &steps[count]);
  return INTEROP_OK;
}

interop_status branches_find(struct command *const *commands, size_t count, bool by_buffers, struct graph_step *steps) {
  if (!by_buffers) {
    for (size_t i = 0; i <= count; i++) steps[i] = (struct graph_step){i > 0, {(uint32_t)i - 1}};
    return INTEROP_OK;
  }
  size_t use_count = 1;
  for (size_t i = 0; i < count; i++) use_count += commands[i]->plan.use_count;
  struct lanes lanes = {.ancestors = calloc(count + 1, sizeof *lanes.ancestors),
                        .storages = malloc(use_count * sizeof(struct storage *)),
                        .starts = malloc(use_count * sizeof *lanes.starts)};
  const interop_status status = add_commands(&lanes, commands, count, steps);
  for (struct piece *piece = lanes.newest, *older; piece; piece = older) {
    older = piece->older;
    free(piece);
  }
  free(lanes.ancestors);
  free(lanes.storages);
  free(lanes.starts);
  return status;
}
