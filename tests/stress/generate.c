#include "generator.h"

#include <stdlib.h>

/* A move adds at most this many objects, and three times as many steps. */
enum { MOVE_OBJECTS = 4 };
/* A graph has at most 32 branches, so in a wide one some independent commands have to share. */
enum { SHORT_GRAPH = 4, WIDE_GRAPH = 36 };

static uint64_t live_of_kind(const struct generator *generator, enum object_kind kind) {
  uint64_t set = 0;
  for (int i = 0; i < generator->program->object_count; i++)
    if (generator->program->objects[i].kind == kind) set |= bit(i);
  return set & generator->live;
}

static int count_live(const struct generator *generator, enum object_kind kind) {
  return __builtin_popcountll(live_of_kind(generator, kind));
}

int pick_from(struct generator *generator, uint64_t set) {
  if (!set) return NONE;
  for (uint32_t skip = below(generator, (size_t)__builtin_popcountll(set)); skip > 0; skip--) set &= set - 1;
  return __builtin_ctzll(set);
}

int pick_object(struct generator *generator, enum object_kind kind) {
  return pick_from(generator, live_of_kind(generator, kind));
}

struct step *add_step(struct generator *generator, enum action action, int queue, int object) {
  struct program *program = generator->program;
  struct step *step = &program->steps[program->step_count++];
  *step = (struct step){action, below(generator, program->thread_count), queue, object, .witness = NONE};
  step->after = step->carrier = NONE;
  step->claims.uses = bit(queue) | bit(object);
  return step;
}

struct step *add_object(struct generator *generator, struct object object) {
  const int index = generator->program->object_count++;
  generator->program->objects[index] = object;
  generator->program->objects[index].has_last_event = object.kind == QUEUE;
  generator->live |= bit(index);
  generator->last_download[index] = NONE;
  struct step *step = add_step(generator, CREATE, NONE, index);
  step->claims = (struct claims){.uses = bit(object.parent), .owns = bit(index)};
  return step;
}

struct step *add_command(struct generator *generator, int queue, const struct command *command) {
  if (queue == NONE) abort();
  if (command->operation == DOWNLOAD) generator->last_download[queue] = generator->program->step_count;
  if (command->operation >= UPLOAD || is_task(command)) generator->awaited |= bit(queue);
  struct step *step = add_step(generator, SUBMIT, queue, NONE);
  step->command = *command;
  command_claim(generator->program, command, &step->claims);
  return step;
}

static void create_queue(struct generator *generator) {
  static const enum variety varieties[] = {PLAIN, PLAIN, PLAIN, PLAIN, PROFILING, BORROWED, TRANSFERRED, OUT_OF_ORDER};
  const struct program *program = generator->program;
  struct object queue = {QUEUE, PLAIN, below(generator, program->world->site_count), .parent = NONE};
  const int sibling = pick_object(generator, QUEUE);
  if (sibling != NONE && one_in(generator, 3)) {
    queue.site = program->objects[sibling].site;
    if (generator->live & bit(program->objects[sibling].parent)) queue.parent = program->objects[sibling].parent;
  } else if (one_in(generator, generator->shape->context_odds)) {
    const enum variety variety = one_in(generator, generator->shape->build_odds) ? WITH_PROGRAM : PLAIN;
    queue.parent = add_object(generator, (struct object){CONTEXT, variety, queue.site, .parent = NONE})->object;
  }
  if (is_in_shared_context(&queue)) queue.variety = varieties[below(generator, COUNT_OF(varieties))];
  add_object(generator, queue);
}

static void add_buffer(struct generator *generator, bool constant) {
  static const enum variety varieties[] = {PLAIN,   PLAIN,        PINNED,   MANAGED,    SHAREABLE,
                                           POINTER, WRAPPED_HOST, BORROWED, TRANSFERRED};
  const struct program *program = generator->program;
  const int queue = pick_object(generator, QUEUE);
  struct object buffer = {BUFFER,
                          varieties[below(generator, COUNT_OF(varieties))],
                          program->objects[queue].site,
                          queue,
                          .root = program->object_count,
                          .constant = constant};
  if (buffer.variety <= TRANSFERRED && !is_in_shared_context(&program->objects[queue])) buffer.variety = PLAIN;
  const struct site *site = &program->world->sites[buffer.site];
  if (buffer.variety == POINTER && !site->has_pointers) buffer.variety = PLAIN;
  if (buffer.variety == BORROWED || buffer.variety == TRANSFERRED)
    buffer.is_svm = one_in(generator, 2) && site->native->has_svm && site->has_pointers && !site->avoids_raw_svm;
  if (buffer.variety == BORROWED) generator->awaited |= bit(queue);
  /* Some are long enough for a kernel to take a view that doesn't start at 0. */
  buffer.count = one_in(generator, 3) ? program->world->view_alignment : 0;
  buffer.count = (buffer.count + 1 + below(generator, 32)) * generator->shape->scale;
  buffer.salt = random_word(generator);
  add_object(generator, buffer);
  if (starts_defined(&buffer)) return;
  const enum operation operation = one_in(generator, 2) ? UPLOAD : FILL;
  const struct command first = {operation,    BUILT_IN,     {buffer.root, 0, INTEROP_WRITE},
                                {NONE, 0, 0}, buffer.count, .salt = buffer.salt};
  add_command(generator, stays_home(generator) || one_in(generator, 2) ? queue : pick_object(generator, QUEUE), &first);
}

static void create_buffer(struct generator *generator) { add_buffer(generator, false); }

static void create_view(struct generator *generator) {
  const int parent = pick_object(generator, BUFFER);
  if (parent == NONE) return;
  struct object view = generator->program->objects[parent];
  uint32_t start = below(generator, view.count);
  if (one_in(generator, 2)) start = view.count - 1 - (view.count - 1) % generator->program->world->view_alignment;
  view.variety = VIEW;
  view.parent = parent;
  view.offset += start;
  view.count = one_in(generator, 2) ? view.count - start : 1 + below(generator, view.count - start);
  add_object(generator, view);
}

int add_event(struct generator *generator, int queue) {
  const struct object *source = &generator->program->objects[queue];
  const enum variety variety = is_in_shared_context(source) &&
                                       generator->program->world->sites[source->site].native->record_event &&
                                       one_in(generator, 4)
                                   ? TRANSFERRED
                                   : PLAIN;
  const int witness = generator->last_download[queue];
  add_object(generator, (struct object){EVENT, variety, source->site, queue, .witness = witness})->witness = witness;
  return generator->program->object_count - 1;
}

static void create_event(struct generator *generator) { add_event(generator, pick_object(generator, QUEUE)); }

static void submit(struct generator *generator) {
  const int queue = pick_object(generator, QUEUE);
  struct command command;
  for (int tries = 0; tries < 4; tries++) {
    if (!command_generate(generator, queue, false, &command)) continue;
    delegate_by_chance(generator, add_command(generator, queue, &command));
    /* A burst of the same addition on other queues and threads is the sharpest race there is. */
    while (command.operation == ADD && command.means == KERNEL && !stays_home(generator) && tries++ < 3) {
      const int other = pick_object(generator, QUEUE);
      if (other != NONE && is_in_shared_context(&generator->program->objects[other]) &&
          kernel_takes(generator->program, other, command.to.buffer))
        add_command(generator, other, &command);
    }
    return;
  }
}

struct claims claim_contents(const struct program *program, const struct object *object) {
  struct claims claims = {.writes = object->kind == BUFFER ? bit(object->root) : 0};
  for (size_t i = 0; i < object->command_count; i++) command_claim(program, &object->commands[i], &claims);
  return claims;
}

static void add_replay(struct generator *generator, int graph) {
  const struct object *objects = generator->program->objects, *recorder = &objects[objects[graph].parent];
  uint64_t queues = live_of_kind(generator, QUEUE);
  for (int i = 0; i < generator->program->object_count; i++)
    if (objects[i].site != recorder->site || objects[i].parent != recorder->parent) queues &= ~bit(i);
  if (!queues) return;
  struct step *step = add_step(generator, REPLAY, pick_from(generator, queues), graph);
  step->claims = claim_contents(generator->program, &objects[graph]);
  step->claims.uses = bit(step->queue) | bit(graph);
  delegate_by_chance(generator, step);
}

static void replay(struct generator *generator) {
  const int graph = pick_object(generator, GRAPH);
  if (graph != NONE) add_replay(generator, graph);
}

/* The first `width` commands are independent, if the dice allow. */
static void add_graph(struct generator *generator, size_t length, size_t width) {
  const int queue = pick_object(generator, QUEUE);
  const bool is_long = length > SHORT_GRAPH;
  /* On CUDA one native command is enough to have the whole graph captured, and not built. */
  const bool has_native_commands = !is_long || one_in(generator, 2);
  struct object graph = {GRAPH, PLAIN, generator->program->objects[queue].site, .parent = queue};
  graph.by_buffers = is_long || one_in(generator, 2);
  struct claims claims = {0};
  for (size_t tries = (is_long ? 6 : 3) * length + 50 * width; tries > 0 && graph.command_count < length; tries--) {
    struct command *command = &graph.commands[graph.command_count];
    if (!command_generate(generator, queue, true, command)) continue;
    if (command->means == NATIVE_COMMAND && !has_native_commands) continue;
    /* These would erase most of what a wrong order has done. */
    if (is_long && command->operation <= COPY && one_in(generator, 2)) continue;
    struct claims own = {0};
    command_claim(generator->program, command, &own);
    const bool stands_alone = !own.reads && !((own.adds | own.writes) & (claims.adds | claims.writes));
    if (graph.command_count < width && !stands_alone) continue;
    command_claim(generator->program, command, &claims);
    graph.command_count++;
  }
  struct step *step = add_object(generator, graph);
  step->claims.uses |= claims.uses;
  step->claims.owns |= bit(queue);
  if (is_long) add_replay(generator, step->object);
}

static void create_graph(struct generator *generator) {
  const bool is_long = generator->shape->has_long_graphs && one_in(generator, 3);
  add_graph(generator, is_long ? 20 + below(generator, 40) : SHORT_GRAPH, 0);
}

static void create_wide_graph(struct generator *generator) {
  for (int i = 0; i < WIDE_GRAPH; i++) create_buffer(generator);
  add_graph(generator, MAX_GRAPH_COMMANDS, WIDE_GRAPH);
}

static void add_event_use(struct generator *generator, int event) {
  static const enum action actions[] = {DEPEND, DEPEND, DEPEND, WAIT_EVENT, POLL_EVENT};
  const struct object *objects = generator->program->objects;
  const enum action action = actions[below(generator, COUNT_OF(actions))];
  int queue = action == DEPEND ? pick_object(generator, QUEUE) : NONE;
  /* Mostly a neighbour, which waits on the device. */
  for (int tries = 0; queue != NONE && tries < 3; tries++)
    if (queue == objects[event].parent || objects[queue].site != objects[event].site)
      queue = pick_object(generator, QUEUE);
  generator->awaited |= bit(queue);
  add_step(generator, action, queue, event)->witness = objects[event].witness;
}

static void use_event(struct generator *generator) {
  const int event = pick_object(generator, EVENT);
  if (event != NONE) add_event_use(generator, event);
}

/* Chance alone would seldom use an event while the download that it covers is still far from done. */
static void race_event(struct generator *generator) {
  const int queue = pick_object(generator, QUEUE);
  struct command command;
  for (int tries = 0; tries < 8; tries++) {
    if (!command_generate(generator, queue, false, &command) || command.means != KERNEL) continue;
    command.delay = LONG_DELAY;
    add_command(generator, queue, &command);
    const struct operand result = {command.to.buffer, command.to.offset, INTEROP_READ};
    add_command(generator, queue, &(struct command){DOWNLOAD, BUILT_IN, {NONE, 0, 0}, result, .count = command.count});
    add_event_use(generator, add_event(generator, queue));
    return;
  }
}

static void synchronize(struct generator *generator) {
  const int queue = pick_object(generator, QUEUE);
  if (one_in(generator, 2))
    add_step(generator, FLUSH, queue, NONE);
  else
    add_step(generator, WAIT_QUEUE, queue, NONE)->witness = generator->last_download[queue];
}

static uint64_t roots_held_by(const struct program *program, uint64_t holders) {
  uint64_t roots = 0;
  for (int i = 0; i < program->object_count; i++) {
    if (!(holders & bit(i))) continue;
    const struct claims claims = claim_contents(program, &program->objects[i]);
    roots |= claims.reads | claims.adds | claims.writes;
  }
  return roots;
}

struct step *add_release(struct generator *generator, int index) {
  struct program *program = generator->program;
  generator->live &= ~bit(index);
  struct step *step = add_step(generator, RELEASE, NONE, index);
  step->claims.owns = bit(index);
  program->objects[index].release = program->step_count - 1;
  /* The test looks at lent memory after its last release, so it has to know which release is the last. */
  const uint64_t held = roots_held_by(program, bit(index)), still_held = roots_held_by(program, generator->live);
  for (int root = 0; root < program->object_count; root++) {
    if (!(held & bit(root)) || !is_lent(&program->objects[root])) continue;
    step->claims.writes |= bit(root);
    if (still_held & bit(root)) continue;
    step->returns |= bit(root);
    if (program->objects[root].variety == BORROWED) step->claims.uses |= bit(program->objects[root].parent);
  }
  return step;
}

static void release(struct generator *generator) {
  const int index = pick_from(generator, generator->live);
  if (index == NONE) return;
  struct object *object = &generator->program->objects[index];
  if (object->kind == QUEUE && count_live(generator, QUEUE) == 1) return;
  const bool is_awaited = generator->awaited & bit(index);
  delegate_by_chance(generator, add_release(generator, index));
  object->has_last_event &= is_awaited;
}

static void add_epilogue(struct generator *generator) {
  for (uint64_t rest = live_of_kind(generator, BUFFER); rest; rest &= rest - 1) {
    const int index = __builtin_ctzll(rest);
    const struct object *buffer = &generator->program->objects[index];
    /* Lent memory is checked when it comes back, and a download now would do some of the release's work. */
    if (is_lent(&generator->program->objects[buffer->root])) continue;
    const struct command download = {
        DOWNLOAD, BUILT_IN, {NONE, 0, 0}, {index, 0, INTEROP_READ}, .count = buffer->count};
    add_command(generator, pick_object(generator, QUEUE), &download);
  }
  while (generator->live) delegate_by_chance(generator, add_release(generator, pick_from(generator, generator->live)));
}

static void make_common_move(struct generator *generator) {
  static const struct {
    void (*make)(struct generator *generator);
    uint32_t percent;
  } moves[] = {{submit, 48},     {race_event, 3},   {create_queue, 4}, {create_buffer, 4},
               {create_view, 6}, {create_event, 6}, {replay, 7},       {create_graph, 4},
               {use_event, 8},   {synchronize, 3},  {release, 7}};
  size_t move = 0;
  for (uint32_t roll = below(generator, 100); roll >= moves[move].percent; move++) roll -= moves[move].percent;
  moves[move].make(generator);
}

static void make_move(struct generator *generator) {
  if (generator->shape->large_count && one_in(generator, 4))
    use_large_buffer(generator);
  else if (generator->delegation_odds && one_in(generator, 30))
    hand_on(generator);
  else if (generator->delegation_odds && one_in(generator, 2 * generator->shape->context_odds))
    use_context_briefly(generator);
  else
    make_common_move(generator);
}

static bool has_room(const struct program *program) {
  const int objects = program->object_count + MOVE_OBJECTS;
  /* The epilogue takes up to two steps for each object. */
  return objects <= MAX_OBJECTS && program->step_count + 3 * MOVE_OBJECTS + 2 * objects <= MAX_STEPS;
}

void program_generate(const struct world *world, const struct shape *shape, uint64_t seed, struct program *program) {
  struct generator generator = {program, shape, .random = seed, .large_queue = NONE, .large_release = NONE};
  program->world = world;
  program->seed = seed;
  program->thread_count = 1 + below(&generator, shape->max_threads);
  program->object_count = program->step_count = 0;
  generator.homely = one_in(&generator, 3);
  /* Some programs have no delegation, whose tasks keep queues off the short cuts. */
  if (shape->delegates) generator.delegation_odds = 4 * below(&generator, 3);

  create_queue(&generator);
  add_buffer(&generator, true);
  program->prologue = program->step_count;
  for (uint32_t queues = 1 + below(&generator, generator.homely ? 1 : 3); queues > 0; queues--)
    create_queue(&generator);
  for (uint32_t buffers = 1 + below(&generator, generator.homely ? 6 : 3); buffers > 0; buffers--)
    create_buffer(&generator);
  if (shape->has_long_graphs && !generator.homely && one_in(&generator, 10)) create_wide_graph(&generator);
  const uint32_t moves = shape->max_steps - below(&generator, shape->max_steps * 3 / 4);
  for (uint32_t i = 0; i < moves && has_room(program); i++) make_move(&generator);
  add_epilogue(&generator);
  program_find_lifetimes(program);
  choose_watchers(&generator);
}
