/* The OpenCL conversions. A borrowed handle is retained last, when nothing else can fail. */
#include "backends/opencl/driver.h"
#include "base/process.h"
#include "core/api/native.h"

#include <interop/opencl.h>
#include <stdlib.h>

static const interop_backend backend = INTEROP_BACKEND_OPENCL;

enum { MAX_CONTEXT_DEVICES = 256 };

static interop_status require_handle(const void *native) {
  REQUIRE_NOT_NULL(native);
  interop_device *devices;
  size_t count;
  return backend_get_devices(backend, &devices, &count);
}

/* The context comes first: if it is another backend's, so may the handle be, and the driver would crash on that. */
static interop_status require_handle_in(const interop_context *context, const void *native) {
  if (context) TRY(require_backend("context", interop_context_get_backend(context), backend));
  return require_handle(native);
}

static interop_status get_platform(interop_platform *platform, cl_platform_id *native) {
  TRY(require_backend("platform", interop_platform_get_backend(platform), backend));
  REQUIRE_NOT_NULL(native);
  *native = platform->native;
  return INTEROP_OK;
}

interop_status interop_opencl_platform_get_native(interop_platform *platform, cl_platform_id *native) {
  return PUBLIC_CALL(get_platform(platform, native));
}

static interop_status make_platform(cl_platform_id native, interop_platform **platform) {
  TRY(require_handle(native));
  return platform_find(backend, native, platform);
}

interop_status interop_opencl_platform_make_from_native(cl_platform_id native, interop_platform **platform) {
  return PUBLIC_CALL(make_platform(native, platform));
}

static interop_status get_device(interop_device *device, cl_device_id *native) {
  TRY(require_backend("device", interop_device_get_backend(device), backend));
  REQUIRE_NOT_NULL(native);
  *native = device->native;
  return INTEROP_OK;
}

interop_status interop_opencl_device_get_native(interop_device *device, cl_device_id *native) {
  return PUBLIC_CALL(get_device(device, native));
}

static interop_status make_device(cl_device_id native, interop_device **device) {
  TRY(require_handle(native));
  REQUIRE_NOT_NULL(device);
  if (QUIETLY(device_find(backend, native, device)) == INTEROP_OK) return INTEROP_OK;
  interop_device *whole;
  TRY(device_find(backend, opencl_find_whole(native), &whole));
  return opencl_find_part(whole, native, device_name_part, device);
}

interop_status interop_opencl_device_make_from_native(cl_device_id native, interop_device **device) {
  return PUBLIC_CALL(make_device(native, device));
}

static interop_status get_context(interop_context *context, cl_context *native) {
  struct place *places;
  size_t count;
  TRY(context_lend(context, backend, &places, &count));
  REQUIRE_NOT_NULL(native);
  *native = places->native;
  return INTEROP_OK;
}

interop_status interop_opencl_context_get_native(interop_context *context, cl_context *native) {
  return PUBLIC_CALL(get_context(context, native));
}

static interop_status list_devices(cl_context native, interop_device **devices, size_t *count) {
  cl_device_id ids[MAX_CONTEXT_DEVICES];
  size_t size;
  TRY(OPENCL(GetContextInfo, native, CL_CONTEXT_DEVICES, sizeof ids, ids, &size));
  *count = size / sizeof(cl_device_id);
  for (size_t i = 0; i < *count; i++) TRY(make_device(ids[i], &devices[i]));
  return INTEROP_OK;
}

/* PoCL lists the whole device for a context of sub-devices. Unless `part` is NULL, it then takes that one's place. */
static interop_status make_context(cl_context native, interop_device *part, interop_ownership ownership,
                                   interop_context **context) {
  TRY(require_handle(native));
  interop_device *devices[MAX_CONTEXT_DEVICES];
  size_t count;
  TRY(list_devices(native, devices, &count));
  bool is_listed = !part;
  for (size_t i = 0; i < count; i++) is_listed |= devices[i] == part;
  for (size_t i = 0; i < count && !is_listed; i++)
    if (devices[i] == part->whole) devices[i] = part;
  TRY(context_adopt(count, devices, native, ownership, context));
  if (ownership == INTEROP_BORROW) cl.RetainContext(native);
  return INTEROP_OK;
}

interop_status interop_opencl_context_make_from_native(cl_context native, interop_ownership ownership,
                                                       interop_context **context) {
  return PUBLIC_CALL(make_context(native, NULL, ownership, context));
}

/* The first place of the context that a handle of `owner` goes in. Its context is retained, for leave_context. `device`
 * is a queue's, or NULL. */
static interop_status enter_context(interop_context *context, cl_context owner, interop_device *device,
                                    struct place **place) {
  size_t count;
  if (context) {
    TRY(context_lend(context, backend, place, &count));
    TRY(opencl_require_owner(*place, owner));
    interop_context_retain(context);
    return INTEROP_OK;
  }
  interop_device *devices[MAX_CONTEXT_DEVICES];
  TRY(list_devices(owner, devices, &count));
  context = count == 1 ? atomic_load(&(device ? device : devices[0])->default_context) : NULL;
  if (context) TRY(context_lend(context, backend, place, &count));
  if (context && (*place)->native == owner) return INTEROP_OK;
  TRY(make_context(owner, device, INTEROP_BORROW, &context));
  return context_lend(context, backend, place, &count);
}

static interop_status leave_context(const struct place *place, interop_status status) {
  interop_context_release(place->context);
  return status;
}

static interop_status get_queue(interop_queue *queue, cl_command_queue *native) {
  REQUIRE_NOT_NULL(native);
  const struct stream *stream;
  TRY(queue_lend(queue, backend, &stream));
  *native = stream->native;
  return INTEROP_OK;
}

interop_status interop_opencl_queue_get_native(interop_queue *queue, cl_command_queue *native) {
  return PUBLIC_CALL(get_queue(queue, native));
}

static interop_status adopt_queue(interop_context *context, interop_device *device, cl_command_queue native,
                                  interop_ownership ownership, interop_queue **queue) {
  struct stream stream = {.native = native};
  if (QUIETLY(context_find_place(context, device, backend, &stream.place)) != INTEROP_OK)
    TRY(context_find_place(context, device->whole, backend, &stream.place));
  TRY(opencl_stream_wrap(&stream));
  const interop_status status = queue_adopt(&stream, ownership, queue);
  if (status != INTEROP_OK) opencl_stream_unwrap(&stream);
  if (status == INTEROP_OK && ownership == INTEROP_BORROW) cl.RetainCommandQueue(native);
  return status;
}

static interop_status make_queue(interop_context *context, cl_command_queue native, interop_ownership ownership,
                                 interop_queue **queue) {
  cl_context owner;
  struct place *place;
  TRY(require_handle_in(context, native));
  TRY(OPENCL_GET(CommandQueue, native, CL_QUEUE_CONTEXT, owner));
  cl_device_id id;
  interop_device *device;
  TRY(OPENCL_GET(CommandQueue, native, CL_QUEUE_DEVICE, id));
  TRY(make_device(id, &device));
  TRY(enter_context(context, owner, device, &place));
  return leave_context(place, adopt_queue(place->context, device, native, ownership, queue));
}

interop_status interop_opencl_queue_make_from_native(interop_context *context, cl_command_queue native,
                                                     interop_ownership ownership, interop_queue **queue) {
  return PUBLIC_CALL(make_queue(context, native, ownership, queue));
}

static interop_status get_event(interop_event *event, cl_event *native) {
  REQUIRE_NOT_NULL(native);
  const struct marker *marker;
  TRY(event_lend(event, backend, &marker));
  *native = marker->native;
  return INTEROP_OK;
}

interop_status interop_opencl_event_get_native(interop_event *event, cl_event *native) {
  return PUBLIC_CALL(get_event(event, native));
}

static interop_status adopt_event(struct place *place, cl_event native, interop_ownership ownership,
                                  interop_event **event) {
  cl_command_queue queue; /* none for a user event */
  cl_int state;
  TRY(OPENCL_GET(Event, native, CL_EVENT_COMMAND_QUEUE, queue));
  TRY(opencl_check("clGetEventInfo", opencl_adopted_event_state(native, &state)));
  /* Or polling the event, and waiting for it on another queue, might never end. */
  if (queue && state == CL_QUEUED) TRY(OPENCL(Flush, queue));
  struct opencl_marker *marker = malloc(sizeof *marker);
  if (!marker) return FAIL_NO_MEMORY();
  /* The queue's handle may have been released, so it isn't asked whether it keeps order. */
  *marker = (struct opencl_marker){.marker = {.references = 1,
                                              .place = place,
                                              .native = native,
                                              .timed = queue != NULL,
                                              .host_only = !queue || state < 0},
                                   .is_polled = opencl_is_fragile(place, queue != NULL),
                                   .is_adopted = true};
  interop_status status = queue && state > CL_COMPLETE ? doubts_create(native, &marker->doubts) : INTEROP_OK;
  if (status == INTEROP_OK) status = event_adopt(&marker->marker, ownership, event);
  if (status != INTEROP_OK) {
    doubts_release(marker->doubts);
    free(marker);
  }
  if (status == INTEROP_OK && ownership == INTEROP_BORROW) cl.RetainEvent(native);
  return status;
}

static interop_status make_event(interop_context *context, cl_event native, interop_ownership ownership,
                                 interop_event **event) {
  cl_context owner;
  struct place *place;
  TRY(require_handle_in(context, native));
  TRY(OPENCL_GET(Event, native, CL_EVENT_CONTEXT, owner));
  TRY(enter_context(context, owner, NULL, &place));
  return leave_context(place, adopt_event(place, native, ownership, event));
}

interop_status interop_opencl_event_make_from_native(interop_context *context, cl_event native,
                                                     interop_ownership ownership, interop_event **event) {
  return PUBLIC_CALL(make_event(context, native, ownership, event));
}

static interop_status get_program(interop_program *program, cl_program *native) {
  REQUIRE_NOT_NULL(native);
  void *handle;
  TRY(program_lend(program, NULL, backend, &handle));
  *native = handle;
  return INTEROP_OK;
}

interop_status interop_opencl_program_get_native(interop_program *program, cl_program *native) {
  return PUBLIC_CALL(get_program(program, native));
}

static interop_status make_program(interop_context *context, cl_program native, interop_ownership ownership,
                                   interop_program **program) {
  cl_context owner;
  struct place *place;
  size_t kernel_count;
  TRY(require_handle_in(context, native));
  TRY(OPENCL_GET(Program, native, CL_PROGRAM_CONTEXT, owner));
  const cl_int code = cl.GetProgramInfo(native, CL_PROGRAM_NUM_KERNELS, sizeof kernel_count, &kernel_count, NULL);
  if (code == CL_INVALID_PROGRAM_EXECUTABLE)
    return FAIL_NATIVE(INTEROP_ERROR_INVALID_ARGUMENT, backend, code,
                       "native has not been built; call clBuildProgram first");
  TRY(enter_context(context, owner, NULL, &place));
  TRY(leave_context(place, program_adopt(place, native, ownership, program)));
  if (ownership == INTEROP_BORROW) cl.RetainProgram(native);
  return INTEROP_OK;
}

interop_status interop_opencl_program_make_from_native(interop_context *context, cl_program native,
                                                       interop_ownership ownership, interop_program **program) {
  return PUBLIC_CALL(make_program(context, native, ownership, program));
}

static interop_status get_kernel(interop_kernel *kernel, cl_kernel *native) {
  REQUIRE_NOT_NULL(native);
  void *handle;
  TRY(kernel_lend(kernel, NULL, backend, &handle));
  *native = handle;
  return INTEROP_OK;
}

interop_status interop_opencl_kernel_get_native(interop_kernel *kernel, cl_kernel *native) {
  return PUBLIC_CALL(get_kernel(kernel, native));
}

static interop_status adopt_kernel(struct place *place, cl_kernel native, interop_ownership ownership,
                                   interop_kernel **kernel) {
  size_t size;
  TRY(OPENCL(GetKernelInfo, native, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size));
  char *name = calloc(size + 1, 1);
  if (!name) return FAIL_NO_MEMORY();
  interop_status status = OPENCL(GetKernelInfo, native, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
  if (status == INTEROP_OK) status = kernel_adopt(place, NULL, native, name, ownership, kernel);
  free(name);
  if (status == INTEROP_OK && ownership == INTEROP_BORROW) cl.RetainKernel(native);
  return status;
}

static interop_status make_kernel(interop_context *context, cl_kernel native, interop_ownership ownership,
                                  interop_kernel **kernel) {
  cl_context owner;
  struct place *place;
  TRY(require_handle_in(context, native));
  TRY(OPENCL_GET(Kernel, native, CL_KERNEL_CONTEXT, owner));
  TRY(enter_context(context, owner, NULL, &place));
  return leave_context(place, adopt_kernel(place, native, ownership, kernel));
}

interop_status interop_opencl_kernel_make_from_native(interop_context *context, cl_kernel native,
                                                      interop_ownership ownership, interop_kernel **kernel) {
  return PUBLIC_CALL(make_kernel(context, native, ownership, kernel));
}
