#include "core/resource/program.h"

#include "code/guarded.h"
#include "code/source.h"
#include "core/timeline/pending.h"

#include <stdlib.h>
#include <string.h>

static bool has_natives(const struct module *module) {
  for (size_t i = 0; i < module->place_count; i++)
    if (module->natives[i]) return true;
  return false;
}

void program_drop(interop_program *program) {
  if (!count_down(&program->lifetime.weak)) return;
  if (has_natives(&program->module)) program->context->places->backend->module_destroy(&program->module);
  context_drop(program->context);
  free(program->module.log);
  free(program->guarded_kernels);
  bytes_free(&program->signatures);
  free(program);
}

static void end_program(void *object) {
  interop_program *program = object;
  HOLD_OFF_CANCELLATION();
  context_leave(program->context);
  program_drop(program);
}

interop_status program_allocate(interop_context *context, interop_program **program) {
  interop_program *made = calloc(1, sizeof *made + context->place_count * sizeof *made->natives);
  if (!made) return FAIL_NO_MEMORY();
  *made = (interop_program){
      .lifetime = LIFETIME_ENDING_IN(end_program),
      .context = context,
      .module = {.places = context->places, .place_count = context->place_count, .natives = made->natives}};
  context_join(context);
  *program = made;
  return INTEROP_OK;
}

struct request {
  interop_context *context;
  interop_program **program;
};

static interop_status build_once(const struct source *source, const struct request *request) {
  interop_context *context = request->context;
  interop_program *made;
  TRY(program_allocate(context, &made));
  made->module.owned = true;
  TRY_ELSE(guarded_list_kernels(source, &made->guarded_kernels), object_release(made));
  TRY_ELSE(context->places->backend->module_build(&made->module, source),
           (memset(made->natives, 0, context->place_count * sizeof *made->natives), object_release(made)));
  *request->program = made;
  return INTEROP_OK;
}

static interop_status build(const struct source *source, void *data) {
  const struct request *request = data;
  const interop_status status = build_once(source, request);
  if (status != INTEROP_ERROR_OUT_OF_MEMORY) return status;
  pending_reclaim_memory(request->context->places);
  return build_once(source, request);
}

static interop_status create(interop_context *context, interop_format format, const void *code, size_t size,
                             const char *options, interop_program **program) {
  REQUIRE_NOT_NULL(context);
  REQUIRE_NOT_NULL(program);
  struct bytes signatures = {0};
  TRY_ELSE(source_build(format, code, size, options, build, &(struct request){context, program}, &signatures),
           bytes_free(&signatures));
  (*program)->signatures = signatures;
  return INTEROP_OK;
}

interop_status interop_program_create(interop_context *context, interop_format format, const void *code, size_t size,
                                      const char *options, interop_program **program) {
  return PUBLIC_CALL(create(context, format, code, size, options, program));
}

interop_status natives_lend(const struct module *module, void *const *natives, interop_device *device, void **native) {
  const struct backend *backend = module->places->backend;
  if (device || !backend->memory_spans_context)
    TRY(require_backend("device", interop_device_get_backend(device), backend->id));
  for (size_t i = 0; i < module->place_count; i++) {
    if (!natives[i] || (device && module->places[i].device != device)) continue;
    TRY(place_check(&module->places[i]));
    *native = natives[i];
    return INTEROP_OK;
  }
  return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, backend->id, 0, "it was not built for device %s in its context",
                     device ? device->selector : "");
}

void natives_adopt(const struct place *place, void **natives, void *native) {
  for (size_t i = 0; i < place->context->place_count; i++)
    if (place->backend->memory_spans_context || &place->context->places[i] == place) natives[i] = native;
}

interop_status program_lend(interop_program *program, interop_device *device, interop_backend backend, void **native) {
  TRY(require_backend("program", interop_program_get_backend(program), backend));
  return natives_lend(&program->module, program->natives, device, native);
}

interop_status program_adopt(struct place *place, void *native, interop_ownership ownership,
                             interop_program **program) {
  REQUIRE_NOT_NULL(native);
  REQUIRE_NOT_NULL(program);
  TRY(require_ownership(ownership));
  TRY(program_allocate(place->context, program));
  (*program)->module.owned = ownership == INTEROP_TRANSFER;
  natives_adopt(place, (*program)->natives, native);
  return INTEROP_OK;
}

interop_program *interop_program_retain(interop_program *program) { return object_retain(program); }

void interop_program_release(interop_program *program) { object_release(program); }

interop_backend interop_program_get_backend(const interop_program *program) {
  return interop_context_get_backend(interop_program_get_context(program));
}

interop_context *interop_program_get_context(const interop_program *program) {
  return program ? program->context : NULL;
}

const char *interop_program_get_build_log(const interop_program *program) {
  return !program ? NULL : program->module.log ? program->module.log : "";
}
