/* A byte may move to where it is needed, unless it is sure to be there. Where the manual leaves open which memory a
 * region uses, the model assumes the worse. */
#include "scene.h"

#include <string.h>

struct usage {
  const struct part *part;
  size_t location;
  bool marks[MOST_BYTES];
  bool needs_contents, writes;
  uint16_t holder; /* tells a region's memories apart; WHOLE if it may be any, such as a graph's */
};

static bool may_share_memory(const struct world *world, size_t a, size_t b) {
  return a == HOST || b == HOST ? a == b : world->sites[a].native == world->sites[b].native;
}

/* A use of one part can make other regions change over to its memory. */
static void forget_regions(const struct world *world, struct array *array, size_t location, uint16_t kept) {
  for (size_t each = 0; each < LOCATIONS; each++) {
    if ((each >= world->site_count && each != HOST) || !may_share_memory(world, each, location)) continue;
    uint16_t *holders = array->in_region[each];
    for (size_t i = 0; i < array->size; i++) holders[i] = each == location && holders[i] == kept ? kept : WHOLE;
  }
}

static bool is_aligned(const struct world *world, const struct part *part, size_t location) {
  return takes_any_offset(world, part->array, location) ||
         part->scope.start % (world->view_alignment * sizeof(uint32_t)) == 0;
}

static bool is_there(const struct world *world, const struct usage *usage, size_t byte) {
  const struct part *part = usage->part;
  const bool in_whole = part->array->in_whole[usage->location][byte];
  if (part->region == WHOLE) return in_whole;
  if (usage->holder == WHOLE) return false;
  const bool takes_whole = is_aligned(world, part, usage->location) && !part->has_given_handle;
  return part->array->in_region[usage->location][byte] == usage->holder || (takes_whole && in_whole);
}

static void note_there(const struct usage *usage, size_t byte) {
  struct array *array = usage->part->array;
  if (usage->location == HOST && array->host_may_use_home) return;
  if (usage->part->region == WHOLE)
    array->in_whole[usage->location][byte] = true;
  else
    array->in_region[usage->location][byte] = usage->holder;
}

static void allow_reading(const struct world *world, const struct usage *usage) {
  struct array *array = usage->part->array;
  forget_regions(world, array, usage->location, usage->holder);
  for (size_t i = 0; usage->needs_contents && i < array->size; i++) {
    if (!usage->marks[i]) continue;
    array->allowance->bytes[usage->location] += !is_there(world, usage, i);
    if (usage->location == HOST && array->host_may_use_home)
      array->allowance->bytes[array->home] += !array->in_whole[array->home][i] || usage->part->region != WHOLE;
    note_there(usage, i);
  }
}

/* What a region writes is paid home at once, whether its release or a later command sends it there. */
static void allow_writing(const struct usage *usage) {
  struct array *array = usage->part->array;
  for (size_t i = 0; usage->writes && i < array->size; i++) {
    if (!usage->marks[i]) continue;
    for (size_t each = 0; each < LOCATIONS; each++) array->in_whole[each][i] = false, array->in_region[each][i] = WHOLE;
    note_there(usage, i);
    if (usage->part->region == WHOLE) continue;
    array->allowance->bytes[array->home]++;
    array->in_whole[array->home][i] = true;
  }
}

static void describe(struct usage *usage, const struct part *part, size_t location, uint32_t access, bool is_exact) {
  *usage = (struct usage){part, location, .writes = access & INTEROP_WRITE};
  /* A transfer needs no alignment, so it may use memory that a kernel or callback can't. */
  usage->holder = part->region == WHOLE ? WHOLE : (uint16_t)(2 * part->region + is_exact);
  usage->needs_contents = !(access & INTEROP_DISCARD) || !(is_exact || length_of(part->own) == length_of(part->scope));
}

/* In a replay, a region may be copied to aligned memory and back around each command. */
static void allow_stand_in(const struct world *world, const struct usage *usage) {
  const struct part *part = usage->part;
  if (part->region != WHOLE && !takes_any_offset(world, part->array, usage->location) &&
      interop_device_get_backend(world->sites[usage->location].device) != INTEROP_BACKEND_CUDA)
    part->array->allowance->bytes[usage->location] +=
        (uint32_t)length_of(part->scope) * (usage->needs_contents + usage->writes);
}

void allow_commands(const struct world *world, size_t site, size_t count, const struct command *commands,
                    bool is_graph) {
  static struct usage usages[2 * GRAPH_COMMANDS];
  struct usage *end = usages;
  for (const struct command *command = commands; command != commands + count; command++) {
    const struct part *to = &command->to.part, *from = &command->from.part;
    const struct side *const sides[] = {&command->to, &command->from};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
      if (!sides[i]->part.array) continue;
      describe(end, &sides[i]->part, command->kind == HOST_TASK ? HOST : site, sides[i]->access,
               is_transfer(command->kind));
      command_footprint(command, sides[i], end->marks);
      if (is_graph && !is_transfer(command->kind)) allow_stand_in(world, end);
      if (is_graph || (to->array == from->array && to->region != from->region)) end->holder = WHOLE;
      end++;
    }
  }
  for (const struct usage *usage = usages; usage != end; usage++) allow_reading(world, usage);
  for (const struct usage *usage = usages; usage != end; usage++) allow_writing(usage);
}

void allow_map(const struct world *world, const struct part *part, uint32_t access) {
  struct usage usage;
  describe(&usage, part, HOST, access, false);
  memset(usage.marks + part->scope.start, true, length_of(part->scope));
  allow_reading(world, &usage);
  allow_writing(&usage);
}

/* Other regions may have been using its memory, which can be larger than itself. */
void allow_release(const struct part *part) {
  if (part->array && part->region != WHOLE) memset(part->array->in_region, WHOLE, sizeof part->array->in_region);
}

void allow_write_back(struct array *array) {
  for (size_t i = 0; array->wrapped && i < array->size; i++) array->allowance->bytes[HOST] += !array->in_whole[HOST][i];
}

void allow_new_memory(const struct world *world, size_t site, size_t count, const struct command *commands) {
  for (const struct command *command = commands; command != commands + count; command++) {
    if (command->to.part.array) forget_regions(world, command->to.part.array, site, WHOLE);
    if (command->from.part.array) forget_regions(world, command->from.part.array, site, WHOLE);
  }
}
