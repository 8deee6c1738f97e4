/* The CUDA conversions that both ABIs have, and those of the new one. */
#define INTEROP_EXPERIMENTAL
#include <interop/cuda.h>

#include "backends/cuda/driver.h"
#include "base/process.h"
#include "core/api/native.h"

#include <stdlib.h>
#include <string.h>

static const interop_backend backend = INTEROP_BACKEND_CUDA;

static CUdevice ordinal_of(const interop_device *device) {
  return ((const struct cuda_device *)device->state)->ordinal;
}

COLD static interop_status get_platform(interop_platform *platform, size_t capacity, CUdevice *natives, size_t *total) {
  TRY(require_backend("platform", interop_platform_get_backend(platform), backend));
  TRY(require_list(capacity, natives, total));
  interop_device *devices;
  TRY(backend_get_devices(backend, &devices, total));
  for (size_t i = 0; i < capacity && i < *total; i++) natives[i] = ordinal_of(&devices[i]);
  return INTEROP_OK;
}

interop_status interop_cuda_platform_get_native(interop_platform *platform, size_t capacity, CUdevice *natives,
                                                size_t *total) {
  return PUBLIC_CALL(get_platform(platform, capacity, natives, total));
}

COLD static interop_status make_platform(size_t count, const CUdevice *natives, interop_platform **platform) {
  REQUIRE_NOT_NULL(natives);
  REQUIRE_NOT_NULL(platform);
  REQUIRE(count > 0, "count is 0, and a platform needs a device");
  interop_device *device = NULL;
  for (size_t i = 0; i < count; i++) TRY(device_find(backend, cuda_device_handle(natives[i]), &device));
  *platform = device->platform;
  return INTEROP_OK;
}

interop_status interop_cuda_platform_make_from_native(size_t count, const CUdevice *natives,
                                                      interop_platform **platform) {
  return PUBLIC_CALL(make_platform(count, natives, platform));
}

static interop_status get_device(interop_device *device, CUdevice *native) {
  TRY(require_backend("device", interop_device_get_backend(device), backend));
  REQUIRE_NOT_NULL(native);
  *native = ordinal_of(device);
  return INTEROP_OK;
}

interop_status interop_cuda_device_get_native(interop_device *device, CUdevice *native) {
  return PUBLIC_CALL(get_device(device, native));
}

interop_status interop_cuda_device_make_from_native(CUdevice native, interop_device **device) {
  return PUBLIC_CALL(device_find(backend, cuda_device_handle(native), device));
}

COLD static interop_status get_contexts(interop_context *context, size_t capacity, CUcontext *natives, size_t *total) {
  struct place *places;
  size_t count;
  TRY(context_lend(context, backend, &places, &count));
  TRY(require_list(capacity, natives, total));
  for (size_t i = 0; i < capacity && i < count; i++) natives[i] = places[i].native;
  *total = count;
  return INTEROP_OK;
}

interop_status interop_cuda_context_get_native_v2(interop_context *context, size_t capacity, CUcontext *natives,
                                                  size_t *total) {
  return PUBLIC_CALL(get_contexts(context, capacity, natives, total));
}

static interop_status find_device_of(CUcontext native, interop_device **device) {
  size_t count;
  TRY(backend_get_devices(backend, device, &count));
  CUdevice ordinal;
  TRY(cuda_context_get_device(native, &ordinal));
  return device_find(backend, cuda_device_handle(ordinal), device);
}

COLD static interop_status make_context(CUcontext native, interop_ownership ownership, interop_context **context) {
  REQUIRE_NOT_NULL(native);
  interop_device *device;
  TRY(find_device_of(native, &device));
  return context_adopt(1, &device, native, ownership, context);
}

interop_status interop_cuda_context_make_from_native(CUcontext native, interop_ownership ownership,
                                                     interop_context **context) {
  return PUBLIC_CALL(make_context(native, ownership, context));
}

__attribute__((noinline)) static interop_status get_queue(interop_queue *queue, CUstream *native) {
  REQUIRE_NOT_NULL(native);
  const struct stream *stream;
  TRY(queue_lend(queue, backend, &stream));
  *native = stream->native;
  return INTEROP_OK;
}

HOT interop_status interop_cuda_queue_get_native(interop_queue *queue, CUstream *native) {
  if (UNLIKELY(!native || !queue_handle_is_ready(queue, &cuda_backend) || !process_is_usable() || cuda_is_careful()))
    return PUBLIC_CALL(get_queue(queue, native));
  *native = queue->stream.native;
  return INTEROP_OK;
}

static interop_status make_queue(interop_context *context, interop_device *device, CUstream native,
                                 interop_ownership ownership, interop_queue **queue) {
  struct stream stream = {.native = native};
  TRY(context_find_place(context, device, backend, &stream.place));
  TRY(cuda_stream_describe(&stream));
  return queue_adopt(&stream, ownership, queue);
}

HOT interop_status interop_cuda_queue_make_from_native(interop_context *context, interop_device *device,
                                                       CUstream native, interop_ownership ownership,
                                                       interop_queue **queue) {
  return PUBLIC_CALL(make_queue(context, device, native, ownership, queue));
}

static interop_status get_event(interop_event *event, CUevent *native) {
  REQUIRE_NOT_NULL(native);
  const struct marker *marker;
  TRY(event_lend(event, backend, &marker));
  TRY(cuda_require_place(marker->place));
  *native = marker->native;
  return INTEROP_OK;
}

interop_status interop_cuda_event_get_native(interop_event *event, CUevent *native) {
  return PUBLIC_CALL(get_event(event, native));
}

static interop_status make_event(interop_context *context, CUevent native, interop_ownership ownership,
                                 interop_event **event) {
  struct place *places;
  size_t count;
  TRY(context_lend(context, backend, &places, &count));
  REQUIRE_NOT_NULL(native);
  struct cuda_marker *marker = malloc(sizeof *marker);
  if (!marker) return FAIL_NO_MEMORY();
  /* Whether it has times shows only when they are asked for. */
  *marker = (struct cuda_marker){.marker = {.references = 1, .place = places, .native = native, .timed = true},
                                 .adopted = true,
                                 .owned = ownership == INTEROP_TRANSFER};
  const interop_status status = event_adopt(&marker->marker, ownership, event);
  if (status != INTEROP_OK) free(marker);
  return status;
}

interop_status interop_cuda_event_make_from_native(interop_context *context, CUevent native,
                                                   interop_ownership ownership, interop_event **event) {
  return PUBLIC_CALL(make_event(context, native, ownership, event));
}

__attribute__((noinline)) static interop_status
get_buffer(interop_buffer *buffer, interop_queue *queue, uint32_t access, size_t element_size, void *pointer_address) {
  REQUIRE_NOT_NULL(pointer_address);
  struct span span;
  void *address;
  TRY(buffer_lend(buffer, queue, backend, access, element_size, &span, &address));
  memcpy(pointer_address, &address, sizeof address);
  return INTEROP_OK;
}

HOT interop_status interop_cuda_buffer_get_native_v2(interop_buffer *buffer, interop_queue *queue, uint32_t access,
                                                     size_t element_size, void *pointer_address) {
  const void *address = buffer_find_declared(buffer, queue, &cuda_backend, access, element_size);
  if (UNLIKELY(!pointer_address || !address))
    return PUBLIC_CALL(get_buffer(buffer, queue, access, element_size, pointer_address));
  memcpy(pointer_address, &address, sizeof address);
  return INTEROP_OK;
}

static interop_status make_buffer(interop_queue *queue, const void *native, size_t count, size_t element_size,
                                  uint32_t access, interop_ownership ownership, interop_buffer **buffer) {
  const struct stream *stream;
  size_t size;
  TRY(queue_get_stream(queue, backend, &stream));
  TRY(buffer_compute_size(count, element_size, &size));
  struct adoption adoption = {.element_size = element_size, .access = access, .ownership = ownership};
  TRY(cuda_memory_describe(stream, native, size, &adoption.memory));
  if (ownership == INTEROP_TRANSFER && native) {
    REQUIRE(size > 0, "count is 0, and an empty buffer can't take over an allocation");
    REQUIRE(adoption.memory.detail,
            "native was allocated in a capture, so its graph owns it and it can't be transferred");
    REQUIRE(adoption.memory.detail == cuda_address(native),
            "native is not the start of its allocation, so it can't be transferred");
  }
  return buffer_adopt(queue, &adoption, buffer);
}

HOT __attribute__((flatten)) interop_status
interop_cuda_buffer_make_from_native_v2(interop_queue *queue, const void *native, size_t count, size_t element_size,
                                        uint32_t access, interop_ownership ownership, interop_buffer **buffer) {
  return PUBLIC_CALL(make_buffer(queue, native, count, element_size, access, ownership, buffer));
}

static interop_status get_program(interop_program *program, interop_device *device, CUmodule *native) {
  REQUIRE_NOT_NULL(native);
  void *module;
  TRY(program_lend(program, device, backend, &module));
  *native = module;
  return INTEROP_OK;
}

interop_status interop_cuda_program_get_native(interop_program *program, interop_device *device, CUmodule *native) {
  return PUBLIC_CALL(get_program(program, device, native));
}

COLD static interop_status make_program(interop_context *context, interop_device *device, CUmodule native,
                                        interop_ownership ownership, interop_program **program) {
  struct place *place;
  TRY(context_find_place(context, device, backend, &place));
  return program_adopt(place, native, ownership, program);
}

interop_status interop_cuda_program_make_from_native(interop_context *context, interop_device *device, CUmodule native,
                                                     interop_ownership ownership, interop_program **program) {
  return PUBLIC_CALL(make_program(context, device, native, ownership, program));
}

static interop_status get_kernel(interop_kernel *kernel, interop_device *device, CUfunction *native) {
  REQUIRE_NOT_NULL(native);
  void *function;
  TRY(kernel_lend(kernel, device, backend, &function));
  *native = function;
  return INTEROP_OK;
}

interop_status interop_cuda_kernel_get_native(interop_kernel *kernel, interop_device *device, CUfunction *native) {
  return PUBLIC_CALL(get_kernel(kernel, device, native));
}

COLD static interop_status make_kernel(interop_context *context, interop_device *device, CUfunction native,
                                       interop_ownership ownership, interop_kernel **kernel) {
  struct place *place;
  TRY(context_find_place(context, device, backend, &place));
  REQUIRE_NOT_NULL(native);
  CUDA_ENTER(place);
  /* A launch takes a CUkernel in place of a CUfunction, but no other call does. */
  int limit;
  if (cu.FuncGetAttribute(&limit, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, native) == CUDA_ERROR_INVALID_HANDLE)
    TRY(CUDA(KernelGetFunction, &native, (CUkernel)native));
  const char *name = "";
  if (cu.FuncGetName) TRY(CUDA(FuncGetName, &name, native));
  return kernel_adopt(place, NULL, native, name, ownership, kernel);
}

interop_status interop_cuda_kernel_make_from_native(interop_context *context, interop_device *device, CUfunction native,
                                                    interop_ownership ownership, interop_kernel **kernel) {
  return PUBLIC_CALL(make_kernel(context, device, native, ownership, kernel));
}

static interop_status get_graph(interop_graph *graph, CUgraph *native) {
  REQUIRE_NOT_NULL(native);
  void *own;
  TRY(graph_lend(graph, backend, &own));
  *native = ((const struct cuda_graph *)own)->graph;
  return INTEROP_OK;
}

interop_status interop_cuda_graph_get_native(interop_graph *graph, CUgraph *native) {
  return PUBLIC_CALL(get_graph(graph, native));
}

COLD static interop_status make_graph(interop_context *context, interop_device *device, CUgraph native, size_t count,
                                      const interop_arg *buffers, interop_ownership ownership, interop_graph **graph) {
  struct place *place;
  struct cuda_graph *own;
  TRY(context_find_place(context, device, backend, &place));
  REQUIRE_NOT_NULL(native);
  TRY(cuda_graph_instantiate(place, native, false, &own));
  TRY_ELSE(graph_adopt(place, own, count, buffers, ownership, graph), cuda_graph_destroy(place, own));
  own->owned = ownership == INTEROP_TRANSFER;
  return INTEROP_OK;
}

interop_status interop_cuda_graph_make_from_native(interop_context *context, interop_device *device, CUgraph native,
                                                   size_t count, const interop_arg *buffers,
                                                   interop_ownership ownership, interop_graph **graph) {
  return PUBLIC_CALL(make_graph(context, device, native, count, buffers, ownership, graph));
}
