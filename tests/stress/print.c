#include "program.h"

#include <inttypes.h>

static const char *const kinds[] = {"context", "queue", "buffer", "event", "graph"};
static const char *const varieties[] = {"plain",     "borrowed",     "transferred",  "with a program",
                                        "profiling", "out of order", "pinned",       "managed",
                                        "shareable", "pointer",      "wrapped host", "view"};
static const char *const actions[] = {"create",   "release", "submit", "replay", "depend on",
                                      "wait for", "poll",    "wait",   "flush"};
static const char *const doers[] = {"", ", by a task on ", ", by a deleter on ", ", by a deleter in a task on "};
static const char *const operations[] = {"fill", "copy", "mix", "add", "upload", "download"};
static const char *const means[] = {"built-in", "kernel", "native command", "raw call", "host task", "device task"};

const char *kind_name(const struct object *object) { return kinds[object->kind]; }

static void print_name(const struct program *program, const char *prefix, int object, FILE *file) {
  if (object != NONE) fprintf(file, "%s%s%d", prefix, kinds[program->objects[object].kind], object);
}

static void print_operand(const char *prefix, struct operand operand, FILE *file) {
  if (operand.buffer == NONE) return;
  fprintf(file, " %s buffer%d+%u%s", prefix, operand.buffer, operand.offset,
          operand.access & INTEROP_DISCARD ? " (discard)" : "");
}

static void print_command(const struct command *command, FILE *file) {
  fprintf(file, " %s: %s %u words", means[command->means], operations[command->operation], command->count);
  print_operand("to", command->to, file);
  print_operand("from", command->from, file);
  fprintf(file, ", salt %08x%s%s", command->salt, command->delay ? ", slow" : "",
          command->releases ? ", releases" : "");
}

static void print_object(const struct program *program, const struct object *object, FILE *file) {
  fprintf(file, ": %s", varieties[object->variety]);
  print_name(program, ", of ", object->parent, file);
  if (object->kind == CONTEXT || object->kind == QUEUE) {
    const interop_device *device = program->world->sites[object->site].device;
    fprintf(file, ", at site %zu on %s%s", object->site, interop_device_get_info(device)->selector,
            object->has_last_event ? ", awaited" : "");
  }
  if (object->kind == BUFFER)
    fprintf(file, ", %u words at %u, salt %08x%s%s", object->count, object->offset, object->salt,
            object->is_svm ? ", SVM" : "", object->constant ? ", constant" : "");
  if (object->by_buffers) fprintf(file, ", by buffers");
  if (object->is_watched) fprintf(file, ", watched for %u us", object->end_delay);
  for (size_t i = 0; i < object->command_count; i++) {
    fprintf(file, "\n%16s", "");
    print_command(&object->commands[i], file);
  }
}

void program_print(const struct program *program, FILE *file) {
  fprintf(file, "seed %" PRIu64 ", %u threads\n", program->seed, program->thread_count);
  for (int i = 0; i < program->step_count; i++) {
    const struct step *step = &program->steps[i];
    fprintf(file, "%4d thread%u ", i, step->thread);
    print_name(program, " ", step->queue, file);
    fprintf(file, " %s", actions[step->action]);
    print_name(program, " ", step->object, file);
    if (step->action == CREATE) print_object(program, &program->objects[step->object], file);
    if (step->action == SUBMIT) print_command(&step->command, file);
    if (step->witness != NONE) fprintf(file, ", covering step %d", step->witness);
    if (step->after != NONE) fprintf(file, ", after step %d", step->after);
    print_name(program, doers[step->doer], step->carrier, file);
    if (step->declares) fprintf(file, " that declares the buffers");
    fputc('\n', file);
  }
}
