#include "core/resource/kernel.h"

#include "code/guarded.h"
#include "code/signatures.h"
#include "core/timeline/await.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A queue that a kernel refers to records an event at its release, which is later asked about. That would be a third of
 * the cost of wrapping a stream for each launch. So a kernel that is used like that leaves the waiting to the backend.
 */
enum { MOST_TRACKED_BORROWERS = 64 };

static const struct backend *kernel_backend(const interop_kernel *kernel) {
  return kernel->program->context->places->backend;
}

static void free_kernel(interop_kernel *kernel) {
  free(kernel->function.parameters);
  free(kernel);
}

static void finish_kernel(struct pending_release *release) {
  interop_kernel *kernel = CONTAINER_OF(release, interop_kernel, release);
  if (kernel_backend(kernel)->function_destroy) kernel_backend(kernel)->function_destroy(&kernel->function);
  point_set_destroy(&kernel->launchers.queues);
  program_drop(kernel->program);
  pending_unclaim(&kernel->claim);
  free_kernel(kernel);
}

static bool next_launch(struct pending_release *release, struct point *point) {
  *point = point_set_pop(&CONTAINER_OF(release, interop_kernel, release)->launchers.queues);
  return true;
}

static bool frees_nothing(const interop_kernel *kernel) {
  const struct backend *backend = kernel_backend(kernel);
  return backend->counts_references ||
         (!(kernel->function.owned && backend->function_destroy) && !kernel->program->module.owned);
}

static void end_kernel(void *object) {
  interop_kernel *kernel = object;
  HOLD_OFF_CANCELLATION();
  interop_program *program = kernel->program;
  const struct backend *backend = kernel_backend(kernel);
  struct point_set *launches = &kernel->launchers.queues;
  object_release(kernel->guarded);
  launchers_close(&kernel->launchers);
  const bool owns_handle = kernel->function.owned && backend->function_destroy;
  if (thread_may_wait() && (kernel_is_borrowed(kernel) || (kernel->adopted && !kernel->function.owned))) {
    if (point_set_flush(launches) != INTEROP_OK) return; /* the process is exiting */
    /* Our handle in a borrowed module must go before the module can, and after its work. */
    for (size_t i = 0; owns_handle && i < launches->count; i++) (void)QUIETLY(point_wait(launches->items[i]));
  }
  if (kernel->launchers.outlives_release) program->module.may_be_running = true;
  if (kernel->launchers.outlives_release && point_set_is_issued(launches)) point_set_clear(launches);
  static const struct release_steps steps = {.next_point = next_launch, .finish = finish_kernel};
  kernel->release.steps = &steps;
  if (launches->count > 0) pending_claim(&kernel->claim, program->context, &kernel->release);
  pending_submit(&kernel->release);
  interop_program_release(program);
  pending_collect_some();
}

static interop_status new_kernel(interop_program *program, const char *name, interop_kernel **kernel) {
  const size_t natives_size = program->module.place_count * sizeof(void *);
  interop_kernel *made = calloc(1, sizeof *made + natives_size + strlen(name) + 1);
  if (!made) return FAIL_NO_MEMORY();
  char *own_name = memcpy((char *)made->natives + natives_size, name, strlen(name) + 1);
  *made = (interop_kernel){.lifetime = LIFETIME_ENDING_IN(end_kernel),
                           .program = program,
                           .function = {.module = &program->module, .name = own_name, .natives = made->natives}};
  launchers_init(&made->launchers);
  *kernel = made;
  return INTEROP_OK;
}

static struct parameter unknown_parameters[INTEROP_MAX_ARGS]; /* filled at run time, to keep 3 KiB out of the file */

static void fill_unknown_parameters(void) {
  for (size_t i = 0; i < INTEROP_MAX_ARGS; i++) unknown_parameters[i].kinds = PARAMETER_ANY;
}

static interop_status publish(interop_status status, interop_kernel *made, interop_kernel **kernel) {
  TRY_ELSE(status, free_kernel(made));
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_unknown_parameters);
  made->parameters = made->function.described ? made->function.parameters : unknown_parameters;
  atomic_init(&made->launchers.outlives_release, frees_nothing(made));
  if (kernel_backend(made)->unloads_in_flight) made->launchers.borrowers_left = MOST_TRACKED_BORROWERS;
  interop_program_retain(made->program);
  count_up(&made->program->lifetime.weak);
  *kernel = made;
  return INTEROP_OK;
}

static interop_status look_up(interop_program *program, const char *name, interop_kernel **kernel) {
  interop_kernel *made;
  TRY(new_kernel(program, name, &made));
  const struct backend *backend = program->context->places->backend;
  made->function.owned = true;
  interop_status status = backend->function_create(&made->function, name);
  if (status == INTEROP_OK && (status = backend->function_describe(&made->function)) != INTEROP_OK &&
      backend->function_destroy)
    backend->function_destroy(&made->function);
  return publish(status, made, kernel);
}

static interop_status look_up_guarded(interop_kernel *plain) {
  char *name;
  if (asprintf(&name, GUARDED_PREFIX "%s", plain->function.name) < 0) return FAIL_NO_MEMORY();
  /* An #if may have left that form out. Any other failure comes again, to be reported. */
  interop_status status = QUIETLY(look_up(plain->program, name, &plain->guarded));
  if (status != INTEROP_OK && status != INTEROP_ERROR_INVALID_ARGUMENT)
    status = look_up(plain->program, name, &plain->guarded);
  free(name);
  if (plain->guarded) plain->guarded->function.name += strlen(GUARDED_PREFIX); /* for messages and the trace */
  return status == INTEROP_ERROR_INVALID_ARGUMENT ? INTEROP_OK : status;
}

static interop_status create(interop_program *program, const char *name, interop_kernel **kernel) {
  REQUIRE_NOT_NULL(program);
  REQUIRE_NOT_NULL(name);
  REQUIRE_NOT_NULL(kernel);
  interop_kernel *made;
  TRY(look_up(program, name, &made));
  if (made->function.described && guarded_is_listed(program->guarded_kernels, name))
    TRY_ELSE(look_up_guarded(made), object_release(made));
  made->types = signatures_find(&program->signatures, name, &made->type_count);
  if (made->function.described && made->function.parameter_count != made->type_count) made->types = NULL;
  *kernel = made;
  return INTEROP_OK;
}

interop_status interop_kernel_create(interop_program *program, const char *name, interop_kernel **kernel) {
  return PUBLIC_CALL(create(program, name, kernel));
}

static interop_status adopt_in(struct place *place, interop_program *program, void *native, const char *name,
                               interop_ownership ownership, interop_kernel **kernel) {
  interop_kernel *made;
  TRY(new_kernel(program, name, &made));
  made->adopted = true;
  made->function.owned = ownership == INTEROP_TRANSFER;
  natives_adopt(place, made->natives, native);
  return publish(place->backend->function_describe(&made->function), made, kernel);
}

interop_status kernel_adopt(struct place *place, interop_program *program, void *native, const char *name,
                            interop_ownership ownership, interop_kernel **kernel) {
  REQUIRE_NOT_NULL(native);
  REQUIRE_NOT_NULL(kernel);
  TRY(require_ownership(ownership));
  if (program) return adopt_in(place, program, native, name, ownership, kernel);
  TRY(program_allocate(place->context, &program));
  const interop_status status = adopt_in(place, program, native, name, ownership, kernel);
  interop_program_release(program);
  return status;
}

interop_status kernel_lend(interop_kernel *kernel, interop_device *device, interop_backend backend, void **native) {
  TRY(require_backend("kernel", interop_kernel_get_backend(kernel), backend));
  return natives_lend(kernel->function.module, kernel->natives, device, native);
}

interop_status kernel_refuse_place(const interop_kernel *kernel, const struct place *place) {
  TRY(require_backend("kernel", kernel_backend(kernel)->id, place->backend->id));
  const struct module *module = kernel->function.module;
  for (size_t i = 0; i < module->place_count; i++) TRY(place_check(&module->places[i]));
  return FAIL_NATIVE(INTEROP_ERROR_CONTEXT_MISMATCH, place->backend->id, 0,
                     "kernel \"%s\" was built for another context or device than the queue's", kernel->function.name);
}

interop_kernel *interop_kernel_retain(interop_kernel *kernel) { return object_retain(kernel); }

void interop_kernel_release(interop_kernel *kernel) { object_release(kernel); }

interop_backend interop_kernel_get_backend(const interop_kernel *kernel) {
  if (!kernel) return INTEROP_BACKEND_NONE;
  return kernel_backend(kernel)->id;
}

interop_context *interop_kernel_get_context(const interop_kernel *kernel) {
  return kernel ? kernel->program->context : NULL;
}

const char *interop_kernel_get_name(const interop_kernel *kernel) { return kernel ? kernel->function.name : NULL; }

size_t interop_kernel_get_max_group_size(const interop_kernel *kernel) {
  return kernel ? kernel->function.max_group_size : 0;
}

const char *interop_kernel_get_parameter_type(const interop_kernel *kernel, size_t index) {
  if (!kernel || !kernel->types || index >= kernel->type_count) return NULL;
  const char *type = kernel->types;
  while (index-- > 0) type += strlen(type) + 1;
  return type;
}
