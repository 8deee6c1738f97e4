#include "generator.h"

static const struct {
  enum means means;
  enum operation operation;
} forms[] = {
    {BUILT_IN, FILL},     {BUILT_IN, COPY},     {BUILT_IN, COPY},       {BUILT_IN, UPLOAD},     {BUILT_IN, DOWNLOAD},
    {BUILT_IN, DOWNLOAD}, {BUILT_IN, DOWNLOAD}, {KERNEL, FILL},         {KERNEL, COPY},         {KERNEL, MIX},
    {KERNEL, MIX},        {KERNEL, MIX},        {KERNEL, ADD},          {KERNEL, ADD},          {KERNEL, ADD},
    {RAW_CALL, FILL},     {RAW_CALL, COPY},     {NATIVE_COMMAND, FILL}, {NATIVE_COMMAND, COPY}, {DEVICE_TASK, FILL},
    {DEVICE_TASK, COPY},  {HOST_TASK, FILL},    {HOST_TASK, MIX},       {HOST_TASK, ADD},       {HOST_TASK, DOWNLOAD},
};

static bool queue_can(const struct generator *generator, const struct object *queue, enum means means) {
  const struct program *program = generator->program;
  if (means == KERNEL) return queue->parent == NONE || program->objects[queue->parent].variety == WITH_PROGRAM;
  if (means != RAW_CALL) return true;
  const bool others_submit = program->thread_count > 1 || generator->delegation_odds;
  if (program->world->sites[queue->site].native->single_threaded && others_submit) return false;
  /* Outside callbacks, keeping order on such a queue is up to the caller. */
  return queue->variety != OUT_OF_ORDER;
}

static bool is_recordable(const struct command *command) {
  if (command->means == BUILT_IN) return command->operation == FILL || command->operation == COPY;
  return command->means == KERNEL || command->means == NATIVE_COMMAND;
}

bool kernel_takes(const struct program *program, int queue, int buffer) {
  const struct object *view = &program->objects[buffer], *root = &program->objects[view->root];
  const bool asks_for_address = root->variety == POINTER || root->is_svm;
  return view->offset % program->world->view_alignment == 0 ||
         (asks_for_address && program->world->sites[program->objects[queue].site].has_pointers);
}

/* Chooses a buffer, and shortens the command to fit it. */
static bool choose_buffer(struct generator *generator, int queue, struct command *command, struct operand *operand) {
  const struct object *objects = generator->program->objects;
  const bool from_home = stays_home(generator);
  for (int tries = 0;; tries++) {
    operand->buffer = pick_object(generator, BUFFER);
    if (operand->buffer == NONE || tries == 8) return false;
    if (!from_home || objects[objects[operand->buffer].root].parent == queue) break;
  }
  const struct object *buffer = &objects[operand->buffer];
  if (buffer->count < command->count) command->count = buffer->count;
  if (operand == &command->to && buffer->constant) return false;
  return command->means != KERNEL || kernel_takes(generator->program, queue, operand->buffer);
}

static void choose_offset(struct generator *generator, struct operand *operand, uint32_t count) {
  if (operand->buffer == NONE) return;
  operand->offset = below(generator, generator->program->objects[operand->buffer].count - count + 1);
}

static bool operands_overlap(const struct program *program, const struct command *command) {
  if (command->to.buffer == NONE || command->from.buffer == NONE) return false;
  const struct object *to = &program->objects[command->to.buffer], *from = &program->objects[command->from.buffer];
  const uint32_t to_start = to->offset + command->to.offset, from_start = from->offset + command->from.offset;
  return to->root == from->root && to_start < from_start + command->count && from_start < to_start + command->count;
}

static uint32_t choose_target_access(struct generator *generator, const struct command *command) {
  if (command->operation == MIX || command->operation == ADD) return INTEROP_READ_WRITE;
  const bool whole = command->count == generator->program->objects[command->to.buffer].count;
  return whole && command->means != BUILT_IN && !one_in(generator, 3) ? INTEROP_WRITE | INTEROP_DISCARD : INTEROP_WRITE;
}

bool command_generate(struct generator *generator, int queue, bool recorded, struct command *command) {
  const struct program *program = generator->program;
  const size_t form = below(generator, COUNT_OF(forms));
  const enum operation operation = forms[form].operation;
  *command = (struct command){operation, forms[form].means, {NONE, 0, 0}, {NONE, 0, INTEROP_READ}, .count = UINT32_MAX};
  command->salt = random_word(generator);
  command->delay = one_in(generator, 4);
  command->releases = one_in(generator, 4);
  if (!queue_can(generator, &program->objects[queue], command->means)) return false;
  if (recorded && !is_recordable(command)) return false;

  const bool has_source = operation == COPY || operation == MIX || operation == DOWNLOAD;
  if (operation != DOWNLOAD && !choose_buffer(generator, queue, command, &command->to)) return false;
  if (has_source && !choose_buffer(generator, queue, command, &command->from)) return false;
  const bool always_whole = command->means == BUILT_IN && operation == FILL;
  if (!always_whole && one_in(generator, 2)) command->count = 1 + below(generator, command->count);
  choose_offset(generator, &command->to, command->count);
  choose_offset(generator, &command->from, command->count);
  if (operation != DOWNLOAD) command->to.access = choose_target_access(generator, command);
  return !operands_overlap(program, command);
}

void command_claim(const struct program *program, const struct command *command, struct claims *claims) {
  claims->uses |= bit(command->to.buffer) | bit(command->from.buffer);
  if (command->to.buffer != NONE)
    *(command->operation == ADD ? &claims->adds : &claims->writes) |= bit(program->objects[command->to.buffer].root);
  /* get_native covers raw work only until the buffer's next use, so even a raw read can't share it. */
  if (command->from.buffer != NONE)
    *(command->means == RAW_CALL ? &claims->writes : &claims->reads) |=
        bit(program->objects[command->from.buffer].root);
}
