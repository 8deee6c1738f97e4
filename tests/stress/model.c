/* What a program gives when its steps run one after another on plain arrays. */
#include "program.h"

#include <stdlib.h>

void operation_apply(enum operation operation, uint32_t *to, const uint32_t *from, uint32_t count, uint32_t salt) {
  for (uint32_t i = 0; i < count; i++) {
    switch (operation) {
    case FILL: to[i] = salt; break;
    case MIX: to[i] = to[i] * 31 + (from[i] ^ salt); break;
    case ADD: to[i] += salt; break;
    case UPLOAD: to[i] = salt + i * 2654435761U; break;
    case COPY:
    case DOWNLOAD: to[i] = from[i]; break;
    }
  }
}

uint32_t *words_from_salt(uint32_t count, uint32_t salt) {
  uint32_t *words = allocate_zeroed(count, sizeof *words);
  operation_apply(UPLOAD, words, NULL, count, salt);
  return words;
}

static uint32_t *locate(const struct program *program, struct model *model, struct operand operand) {
  const struct object *buffer = &program->objects[operand.buffer];
  uint32_t **contents = &model->contents[buffer->root];
  if (!*contents) *contents = allocate_zeroed(program->objects[buffer->root].count, sizeof **contents);
  return *contents + buffer->offset + operand.offset;
}

static void run_command(const struct program *program, struct model *model, const struct command *command, int step) {
  if (command->operation == DOWNLOAD) model->downloads[step] = allocate_zeroed(command->count, sizeof(uint32_t));
  uint32_t *to = command->operation == DOWNLOAD ? model->downloads[step] : locate(program, model, command->to);
  const uint32_t *from = command->from.buffer == NONE ? to : locate(program, model, command->from);
  operation_apply(command->operation, to, from, command->count, command->salt);
}

void model_run(const struct program *program, int step_count, struct model *model) {
  *model = (struct model){0};
  for (int i = 0; i < step_count; i++) {
    const struct step *step = &program->steps[i];
    if (step->action == SUBMIT) run_command(program, model, &step->command, i);
    if (step->object == NONE) continue;
    const struct object *object = &program->objects[step->object];
    if (step->action == CREATE && object->kind == BUFFER && starts_defined(object))
      model->contents[step->object] = words_from_salt(object->count, object->salt);
    if (step->action == REPLAY)
      for (size_t j = 0; j < object->command_count; j++) run_command(program, model, &object->commands[j], i);
  }
}

void model_free(struct model *model) {
  for (int i = 0; i < MAX_OBJECTS; i++) free(model->contents[i]);
  for (int i = 0; i < MAX_STEPS; i++) free(model->downloads[i]);
}
