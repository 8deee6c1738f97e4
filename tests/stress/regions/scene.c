#include "scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A graph has at most 32 branches, and a long one often has more tiles than that. */
enum { SHORT_GRAPH = 3, MOST_TILES = 24 * ARRAYS };

/* Disjoint regions that a long recording makes for itself. */
struct tiles {
  size_t count;
  struct part parts[MOST_TILES];
};

struct map {
  struct part part;
  uint8_t *data; /* NULL if the slot is free */
  uint32_t access;
};

/* The host's side of a read or write. */
struct transfer {
  size_t checked_size;
  uint8_t host[MOST_BYTES], expected[MOST_BYTES];
};

struct scene {
  const struct world *world;
  interop_kernel *const *kernels;
  uint64_t seed;
  size_t step;
  struct array arrays[ARRAYS];
  interop_queue *queues[QUEUES];
  size_t sites[QUEUES];
  struct part parts[PARTS]; /* the first are the arrays */
  uint16_t last_region;
  struct map maps[MAPS];
  interop_graph *graph;
  size_t graph_queue, graph_size;
  struct command graph_commands[GRAPH_COMMANDS];
  struct transfer transfers[MOST_STEPS];
};

bool scene_prints_steps;
#define PRINT(...) (scene_prints_steps ? (void)printf(__VA_ARGS__) : (void)0)

static uint64_t random_state;
void draw_from_seed(uint64_t seed) { random_state = seed * 0x9e3779b97f4a7c15u; }

size_t draw(size_t limit) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (size_t)(random_state >> 33) % limit;
}

static void expect(const struct scene *scene, interop_status status, interop_status expected) {
  if (status == expected) return;
  die("seed %" PRIu64 ", step %zu: %s in place of %s: %s", scene->seed, scene->step, interop_status_name(status),
      interop_status_name(expected), status ? interop_last_error()->message : "");
}

static void compare(const struct scene *scene, const char *what, const uint8_t *got, const uint8_t *model,
                    size_t size) {
  for (size_t i = 0; i < size; i++) {
    if (got[i] == model[i]) continue;
    fprintf(stderr, "\nseed %" PRIu64 ", step %zu: byte %zu of %s is %d, not %d\n", scene->seed, scene->step, i, what,
            got[i], model[i]);
    exit(1); /* rather than die, so that the trace is written */
  }
}

static void print_part(const struct scene *scene, const struct part *part, uint32_t access) {
  if (!part->array) return;
  PRINT(" | array %td %zu..%zu of scope %d %zu..%zu, access %u", part->array - scene->arrays, part->own.start,
        part->own.end, part->region, part->scope.start, part->scope.end, access);
}

static void print_command(const struct scene *scene, size_t queue, const struct command *command) {
  static const char *const names[KINDS] = {"fill", "copy", "box", "native", "kernel", "task", "write", "read", "raw"};
  PRINT("\n%zu: queue %zu %s %zux%zux%zu", scene->step, queue, names[command->kind], command->extent[0],
        command->extent[1], command->extent[2]);
  for (const struct side *side = &command->to; side; side = side == &command->to ? &command->from : NULL) {
    print_part(scene, &side->part, side->access);
    if (side->part.array) PRINT(", at %zu %zu %zu", side->box.offset, side->box.row_pitch, side->box.slice_pitch);
  }
}

static void make_array(struct scene *scene, size_t index, struct allowance *allowance) {
  static const uint32_t flags[] = {
      0, 0, 0, INTEROP_BUFFER_PINNED_HOST, INTEROP_BUFFER_MANAGED, INTEROP_BUFFER_SHAREABLE, INTEROP_BUFFER_POINTER};
  struct array *array = &scene->arrays[index];
  struct part *whole = &scene->parts[index];
  const size_t size = array->size = 1 + draw(MOST_BYTES), queue = draw(QUEUES);
  const uint32_t kind = flags[draw(COUNT_OF(flags))];
  *whole = (struct part){.array = array, .own = {0, size}, .scope = {0, size}};
  array->allowance = allowance;
  for (size_t i = 0; i < size; i++) array->model[i] = (uint8_t)draw(256);
  if (draw(3) == 0) {
    array->home = HOST;
    array->wrapped = memcpy(allocate_zeroed(size, 1), array->model, size);
    MUST(interop_buffer_make_from_host(array->wrapped, size, 1, INTEROP_READ_WRITE, &whole->buffer));
  } else {
    array->home = scene->sites[queue];
    array->host_may_use_home = kind & (INTEROP_BUFFER_PINNED_HOST | INTEROP_BUFFER_MANAGED);
    array->is_pointer = kind == INTEROP_BUFFER_POINTER && scene->world->sites[array->home].has_pointers;
    const interop_status status = interop_buffer_create(scene->queues[queue], size, 1, kind, &whole->buffer);
    if (status == INTEROP_ERROR_UNSUPPORTED && !array->is_pointer)
      MUST(interop_buffer_create(scene->queues[queue], size, 1, 0, &whole->buffer));
    else
      expect(scene, status, INTEROP_OK);
    MUST(interop_queue_write(scene->queues[queue], whole->buffer, 0, size, array->model));
    MUST(interop_queue_wait(scene->queues[queue]));
  }
  memset(array->in_whole[array->home], true, size);
  char name[32];
  snprintf(name, sizeof name, "%" PRIu64 " %zu", scene->seed, index);
  MUST(interop_buffer_set_name(whole->buffer, name));
  PRINT("\narray %zu: %zu bytes at %zu, flags %u", index, size, array->home, array->wrapped ? 0 : kind);
}

static struct part *draw_part(struct scene *scene) {
  struct part *part = &scene->parts[draw(PARTS)];
  return part->buffer ? part : draw_part(scene);
}

static bool takes_any_offset_on_all_queues(const struct scene *scene, const struct array *array) {
  for (size_t i = 0; i < QUEUES; i++)
    if (!takes_any_offset(scene->world, array, scene->sites[i])) return false;
  return true;
}

static struct part make_part(struct scene *scene, const struct part *parent, size_t offset, size_t size, bool is_view) {
  struct part made = *parent;
  made.own = (struct bytes){parent->own.start + offset, parent->own.start + offset + size};
  if (!is_view) made.scope = made.own, made.region = ++scene->last_region, made.has_given_handle = false;
  MUST((is_view ? interop_buffer_view : interop_buffer_region)(parent->buffer, offset, size, &made.buffer));
  return made;
}

static void release_part(const struct part *part) {
  interop_buffer_release(part->buffer);
  allow_release(part);
}

static void replace_part(struct scene *scene) {
  const struct part *parent = draw(2) ? &scene->parts[draw(ARRAYS)] : draw_part(scene);
  struct part *slot = &scene->parts[ARRAYS + draw(PARTS - ARRAYS)];
  const bool is_view = draw(4) == 0, must_align = is_view && !takes_any_offset_on_all_queues(scene, parent->array);
  const size_t unit = must_align || draw(2) ? scene->world->view_alignment * 4 : draw(2) ? 4 : 1;
  const size_t offset = draw(length_of(parent->own)) / unit * unit, left = length_of(parent->own) - offset;
  const size_t size = draw(4) ? 1 + draw(draw(2) ? left : (left + 3) / 4) : left;
  const struct part made = make_part(scene, parent, offset, size, is_view);
  PRINT("\n%zu: make, release", scene->step);
  print_part(scene, &made, 0);
  print_part(scene, slot, 0);
  release_part(slot);
  *slot = made;
}

static bool is_mapped(const struct scene *scene, const struct array *array, const bool *marks, uint32_t access) {
  for (const struct map *map = scene->maps; map != scene->maps + MAPS; map++)
    if (map->data && map->part.array == array && ((map->access | access) & INTEROP_WRITE) &&
        memchr(marks + map->part.scope.start, true, length_of(map->part.scope)))
      return true;
  return false;
}

static bool meets_a_map(const struct scene *scene, const struct command *command) {
  bool to[MOST_BYTES], from[MOST_BYTES];
  command_footprint(command, &command->to, to);
  command_footprint(command, &command->from, from);
  return is_mapped(scene, command->to.part.array, to, command->to.access) ||
         is_mapped(scene, command->from.part.array, from, command->from.access);
}

static enum kind draw_kind(size_t kinds) { return draw(4) ? (enum kind)draw(kinds) : KERNEL; }

static void draw_command(struct scene *scene, size_t kinds, struct command *command) {
  const enum kind kind = draw_kind(kinds);
  for (int tries = 0;; tries++) {
    const struct part to = *draw_part(scene), from = *draw_part(scene);
    if (command_draw(tries < 20 ? kind : FILL, to, from, command)) return;
  }
}

static size_t start_to_align(const struct scene *scene, size_t queue, const struct part *part) {
  return !part->array || takes_any_offset(scene->world, part->array, scene->sites[queue]) ? 0 : part->scope.start;
}

/* OpenCL can't cut two overlapping kernel arguments from one cl_mem unless both are aligned in it. */
static bool was_misaligned(const struct scene *scene, size_t queue, interop_status status,
                           const struct command *command) {
  const struct part *to = &command->to.part, *from = &command->from.part;
  const size_t starts = start_to_align(scene, queue, to) | start_to_align(scene, queue, from);
  return command->kind == KERNEL && to->array == from->array && bytes_overlap(to->scope, from->scope) &&
         status == INTEROP_ERROR_INVALID_ARGUMENT && starts % (scene->world->view_alignment * 4) != 0 &&
         interop_queue_get_backend(scene->queues[queue]) == INTEROP_BACKEND_OPENCL &&
         strstr(interop_last_error()->message, "overlap");
}

static interop_status submit(struct scene *scene, size_t queue, const struct command *command) {
  const size_t site = scene->sites[queue];
  print_command(scene, queue, command);
  return command_submit(command, &scene->world->sites[site], scene->kernels[site], scene->queues[queue],
                        scene->transfers[scene->step].host);
}

static void run_command(struct scene *scene) {
  struct command command;
  const size_t queue = draw(QUEUES);
  draw_command(scene, KINDS, &command);
  const struct part *to = &command.to.part, *from = &command.from.part;
  const interop_status status = submit(scene, queue, &command);
  if (was_misaligned(scene, queue, status, &command)) {
    allow_new_memory(scene->world, scene->sites[queue], 1, &command);
    return;
  }
  expect(scene, status, meets_a_map(scene, &command) ? INTEROP_ERROR_INVALID_STATE : INTEROP_OK);
  if (status != INTEROP_OK) return;
  struct transfer *transfer = &scene->transfers[scene->step];
  if (command.kind == READ)
    memcpy(transfer->expected, from->array->model + from->own.start + command.from.box.offset,
           transfer->checked_size = command.extent[0]);
  allow_commands(scene->world, scene->sites[queue], 1, &command, false);
  command_apply_to_model(&command);
  for (struct part *part = scene->parts; command.kind == RAW && part != scene->parts + PARTS; part++)
    part->has_given_handle |= part->region == to->region;
}

static void cut_tiles(struct scene *scene, struct tiles *tiles) {
  const size_t most = draw(2) ? MOST_TILES / ARRAYS : 1 + draw(MOST_TILES / ARRAYS);
  for (const struct part *whole = scene->parts; whole != scene->parts + ARRAYS; whole++) {
    const size_t size = length_of(whole->own), unit = sizeof(uint32_t) * (draw(2) ? 1 : scene->world->view_alignment);
    const size_t pitch = ((size - 1) / most / unit + 1) * unit;
    for (size_t start = 0; start < size; start += pitch)
      tiles->parts[tiles->count++] = make_part(scene, whole, start, size - start < pitch ? size - start : pitch, false);
  }
}

static const struct part *draw_mostly_tile(struct scene *scene, const struct tiles *tiles) {
  const size_t tile = draw(tiles->count + tiles->count / 8 + 1);
  return tile < tiles->count ? &tiles->parts[tile] : draw_part(scene);
}

/* First an independent command for each tile, and then commands between them. Half are kernels, which mostly keep the
 * traces of a wrong order. On CUDA one native command is enough to have the whole graph captured, and not built. */
static void draw_long_graph(struct scene *scene, const struct tiles *tiles) {
  const size_t kinds = draw(2) ? NATIVE : NATIVE + 1, width = draw(2) ? tiles->count : 0;
  scene->graph_size = width + 16 + draw(GRAPH_COMMANDS - MOST_TILES - 16);
  for (size_t i = 0; i < scene->graph_size; i++) {
    const struct part *to = i < width ? &tiles->parts[i] : draw_mostly_tile(scene, tiles);
    const struct part *from = i < width ? to : draw_mostly_tile(scene, tiles);
    while (!command_draw(draw(3) ? draw_kind(kinds) : KERNEL, *to, *from, &scene->graph_commands[i])) continue;
  }
}

static void record(struct scene *scene, bool is_long) {
  interop_graph_release(scene->graph);
  scene->graph = NULL;
  for (size_t i = 0; i < scene->graph_size; i++) {
    allow_release(&scene->graph_commands[i].to.part);
    allow_release(&scene->graph_commands[i].from.part);
  }
  const size_t queue = scene->graph_queue = draw(QUEUES);
  const uint32_t flags = is_long || draw(2) ? INTEROP_RECORD_BY_BUFFERS : 0;
  struct tiles tiles = {0};
  if (is_long) {
    cut_tiles(scene, &tiles);
    draw_long_graph(scene, &tiles);
  } else {
    scene->graph_size = 1 + draw(SHORT_GRAPH);
    for (size_t i = 0; i < scene->graph_size; i++) draw_command(scene, KERNEL + 1, &scene->graph_commands[i]);
  }
  PRINT("\n%zu: record %zu, flags %u", scene->step, scene->graph_size, flags);
  MUST(interop_queue_begin_recording_with(scene->queues[queue], flags));
  size_t count = 0;
  for (const struct command *each = scene->graph_commands; each != scene->graph_commands + scene->graph_size; each++) {
    const interop_status status = submit(scene, queue, each);
    if (was_misaligned(scene, queue, status, each)) continue;
    expect(scene, status, INTEROP_OK);
    scene->graph_commands[count++] = *each;
  }
  scene->graph_size = count;
  expect(scene, interop_queue_end_recording(scene->queues[queue], &scene->graph), INTEROP_OK);
  allow_new_memory(scene->world, scene->sites[queue], count, scene->graph_commands);
  for (size_t i = 0; i < tiles.count; i++) release_part(&tiles.parts[i]);
}

static void replay(struct scene *scene) {
  if (!scene->graph) return;
  PRINT("\n%zu: replay", scene->step);
  bool is_refused = false;
  for (size_t i = 0; i < scene->graph_size; i++) is_refused |= meets_a_map(scene, &scene->graph_commands[i]);
  expect(scene, interop_queue_replay(scene->queues[scene->graph_queue], scene->graph),
         is_refused ? INTEROP_ERROR_INVALID_STATE : INTEROP_OK);
  if (is_refused) return;
  allow_commands(scene->world, scene->sites[scene->graph_queue], scene->graph_size, scene->graph_commands, true);
  for (size_t i = 0; i < scene->graph_size; i++) command_apply_to_model(&scene->graph_commands[i]);
}

static bool is_held(const struct scene *scene, const struct part *part) {
  for (size_t i = 0; i < PARTS; i++)
    if (scene->parts[i].region == part->region) return true;
  return false;
}

static void unmap(const struct scene *scene, struct map *map) {
  if (!map->data || !map->part.array) return;
  PRINT("\n%zu: unmap", scene->step);
  print_part(scene, &map->part, map->access);
  compare(scene, "a map that ends", map->data, map->part.array->model + map->part.own.start, length_of(map->part.own));
  MUST(interop_buffer_unmap(map->part.buffer, map->data));
  map->data = NULL;
  if (!is_held(scene, &map->part)) allow_release(&map->part);
}

static void map(struct scene *scene, struct map *slot, const struct part *part, uint32_t access) {
  bool marks[MOST_BYTES] = {false};
  void *data = NULL;
  unmap(scene, slot);
  PRINT("\n%zu: map", scene->step);
  print_part(scene, part, access);
  memset(marks + part->scope.start, true, length_of(part->scope));
  const bool is_refused = is_mapped(scene, part->array, marks, access);
  expect(scene, interop_buffer_map(part->buffer, access, &data), is_refused ? INTEROP_ERROR_INVALID_STATE : INTEROP_OK);
  if (is_refused) return;
  *slot = (struct map){*part, data, access};
  allow_map(scene->world, part, access);
  uint8_t *model = part->array->model + part->own.start;
  if (!(access & INTEROP_DISCARD)) compare(scene, "a map", data, model, length_of(part->own));
  for (size_t i = 0; (access & INTEROP_WRITE) && i < length_of(part->own); i += access & INTEROP_DISCARD ? 1 : 3)
    slot->data[i] = model[i] = (uint8_t)draw(256);
}

static void take_step(struct scene *scene) {
  static const uint32_t accesses[] = {INTEROP_READ, INTEROP_READ, INTEROP_READ_WRITE, INTEROP_WRITE | INTEROP_DISCARD};
  const size_t choice = draw(100);
  struct map *slot = &scene->maps[draw(MAPS)];
  const struct part *part = draw_part(scene);
  if (choice < 14 || scene->step < 4)
    replace_part(scene);
  else if (choice < 19)
    map(scene, slot, part, accesses[draw(COUNT_OF(accesses))]);
  else if (choice < 21)
    record(scene, false);
  else if (choice < 22)
    record(scene, true), replay(scene);
  else if (choice < 28)
    replay(scene);
  else if (choice < 30)
    expect(scene, interop_queue_wait(scene->queues[draw(QUEUES)]), INTEROP_OK);
  else
    run_command(scene);
  if (draw(2)) unmap(scene, slot);
}

static void finish(struct scene *scene) {
  for (size_t i = 0; i < MAPS; i++) unmap(scene, &scene->maps[i]);
  interop_graph_release(scene->graph);
  for (size_t i = ARRAYS; i < PARTS; i++) interop_buffer_release(scene->parts[i].buffer);
  for (size_t i = 0; i < ARRAYS; i++) {
    struct array *array = &scene->arrays[i];
    if (!array->wrapped) map(scene, scene->maps, &scene->parts[i], INTEROP_READ);
    unmap(scene, scene->maps);
    allow_write_back(array);
    interop_buffer_release(scene->parts[i].buffer);
    if (array->wrapped) compare(scene, "a wrapped array", array->wrapped, array->model, array->size);
    free(array->wrapped);
  }
  for (size_t i = 0; i < QUEUES; i++) {
    expect(scene, interop_queue_wait(scene->queues[i]), INTEROP_OK);
    interop_queue_release(scene->queues[i]);
  }
  while (scene->step-- > 0) {
    const struct transfer *transfer = &scene->transfers[scene->step];
    compare(scene, "a read", transfer->host, transfer->expected, transfer->checked_size);
  }
}

void scene_run(const struct world *world, interop_kernel *const *kernels, uint64_t seed, size_t steps,
               struct allowance allowances[ARRAYS]) {
  struct scene *scene = allocate_zeroed(1, sizeof *scene);
  scene->world = world, scene->kernels = kernels, scene->seed = seed;
  draw_from_seed(seed);
  for (size_t i = 0; i < QUEUES; i++) {
    const size_t site = scene->sites[i] = i > 0 && draw(3) == 0 ? scene->sites[i - 1] : draw(world->site_count);
    MUST(interop_queue_create(world->sites[site].context, world->sites[site].device, 0, &scene->queues[i]));
    PRINT("\nqueue %zu: site %zu", i, site);
  }
  for (size_t i = 0; i < ARRAYS; i++) make_array(scene, i, &allowances[i]);
  for (const size_t last = 1 + draw(steps); scene->step < last; scene->step++) take_step(scene);
  finish(scene);
  PRINT("\n");
  free(scene);
}
