#include "native.h"
#include "workload.h"

#include <interop/external.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#if INTEROP_HAS_CUDA
#include <cuda_double.h>
#include <interop/cuda.h>
#endif
#if INTEROP_HAS_OPENCL
#include <interop/opencl.h>
#endif
#if INTEROP_HAS_LEVEL_ZERO
#include <interop/level_zero.h>
#endif
#if INTEROP_HAS_DLPACK
#include <dlpack/dlpack.h>

#include <interop/dlpack.h>
#endif

enum { SMALL_WORDS = 96, LARGE_WORDS = 5 << 19 /* several chunks of staging memory */, SALT = 0x5eed };

/* Holds all that a scene makes, so that a scene can return at the first error. */
struct scene {
  const struct site *site, *other;
  interop_context *context;
  interop_program *program;
  interop_kernel *kernel;
  interop_queue *queues[2];
  interop_buffer *buffers[2];
  interop_event *events[2];
  interop_graph *graphs[2];
  interop_semaphore *semaphore;
  int descriptor; /* of memory or of a semaphore, or -1 */
  uint32_t *sent, *received;
  int attachments;
};

static interop_status send(struct scene *scene, interop_context *context, uint32_t count) {
  scene->sent = words_from_salt(count, SALT);
  scene->received = allocate_zeroed(count, sizeof *scene->received);
  TRY(interop_queue_create(context, scene->site->device, INTEROP_QUEUE_PROFILING, &scene->queues[0]));
  TRY(interop_buffer_create(scene->queues[0], count, sizeof *scene->sent, 0, &scene->buffers[0]));
  return interop_queue_write(scene->queues[0], scene->buffers[0], 0, count * sizeof *scene->sent, scene->sent);
}

/* `sent` may change only after the wait, so what happened to the words since is given as an addend. */
static interop_status receive(struct scene *scene, interop_queue *queue, interop_buffer *buffer, uint32_t added) {
  const size_t size = interop_buffer_get_size(buffer);
  TRY(interop_queue_read(queue, buffer, 0, size, scene->received));
  TRY(interop_queue_wait(queue));
  for (size_t i = 0; i < size / sizeof added; i++)
    if (scene->received[i] != scene->sent[i] + added) die("word %zu is wrong, and no call failed", i);
  return INTEROP_OK;
}

static interop_status add_salt(interop_queue *queue, interop_kernel *kernel, interop_buffer *buffer) {
  const uint32_t values[] = {0, 0, SMALL_WORDS, ADD, SALT, 0};
  return world_launch(queue, kernel, interop_arg_buffer(buffer, INTEROP_READ_WRITE),
                      interop_arg_buffer(buffer, INTEROP_READ), values);
}

static interop_status add_with_kernel(struct scene *scene, interop_context *context) {
  TRY(send(scene, context, SMALL_WORDS));
  TRY(add_salt(scene->queues[0], scene->kernel, scene->buffers[0]));
  return receive(scene, scene->queues[0], scene->buffers[0], SALT);
}

static interop_status play_build(struct scene *scene) {
  TRY(world_build_program(scene->site->context, &scene->program));
  TRY(interop_kernel_create(scene->program, "apply", &scene->kernel));
  return add_with_kernel(scene, scene->site->context);
}

/* Wraps the native handles of the site's context, program and kernel in new objects. */
static interop_status play_conversions(struct scene *scene) {
  const struct site *site = scene->site;
  switch (interop_device_get_backend(site->device)) {
#if INTEROP_HAS_CUDA
  case INTEROP_BACKEND_CUDA: {
    CUmodule module = NULL;
    CUfunction function = NULL;
    TRY(interop_cuda_program_get_native(site->program, site->device, &module));
    TRY(interop_cuda_kernel_get_native(site->kernel, site->device, &function));
    TRY(interop_context_create(1, &site->device, &scene->context));
    TRY(interop_cuda_program_make_from_native(scene->context, site->device, module, INTEROP_BORROW, &scene->program));
    TRY(interop_cuda_kernel_make_from_native(scene->context, site->device, function, INTEROP_BORROW, &scene->kernel));
    break;
  }
#endif
#if INTEROP_HAS_OPENCL
  case INTEROP_BACKEND_OPENCL: {
    cl_context context = NULL;
    cl_program program = NULL;
    cl_kernel kernel = NULL;
    TRY(interop_opencl_context_get_native(site->context, &context));
    TRY(interop_opencl_program_get_native(site->program, &program));
    TRY(interop_opencl_kernel_get_native(site->kernel, &kernel));
    TRY(interop_opencl_context_make_from_native(context, INTEROP_BORROW, &scene->context));
    TRY(interop_opencl_program_make_from_native(scene->context, program, INTEROP_BORROW, &scene->program));
    TRY(interop_opencl_kernel_make_from_native(scene->context, kernel, INTEROP_BORROW, &scene->kernel));
    break;
  }
#endif
#if INTEROP_HAS_LEVEL_ZERO
  case INTEROP_BACKEND_LEVEL_ZERO: {
    ze_context_handle_t context = NULL;
    ze_device_handle_t device = NULL;
    ze_module_handle_t module = NULL;
    ze_kernel_handle_t kernel = NULL;
    TRY(interop_level_zero_context_get_native(site->context, &context));
    TRY(interop_level_zero_device_get_native(site->device, &device));
    TRY(interop_level_zero_program_get_native(site->program, site->device, &module));
    TRY(interop_level_zero_kernel_get_native(site->kernel, site->device, &kernel));
    TRY(interop_level_zero_context_make_from_native(context, 1, &device, INTEROP_BORROW, &scene->context));
    TRY(interop_level_zero_program_make_from_native(scene->context, site->device, module, INTEROP_BORROW,
                                                    &scene->program));
    TRY(interop_level_zero_kernel_make_from_native(scene->program, site->device, kernel, INTEROP_BORROW,
                                                   &scene->kernel));
    break;
  }
#endif
  default: die("no conversions for this backend");
  }
  return add_with_kernel(scene, scene->context);
}

static void detach(void *count) { --*(int *)count; }

static interop_status play_attachments_and_timing(struct scene *scene) {
  TRY(interop_context_create(1, &scene->site->device, &scene->context));
  TRY(interop_context_set_attachment(scene->context, scene, &scene->attachments, detach));
  scene->attachments++;
  TRY(send(scene, scene->context, SMALL_WORDS));
  TRY(interop_queue_set_attachment(scene->queues[0], scene, &scene->attachments, detach));
  scene->attachments++;
  TRY(interop_queue_record_event(scene->queues[0], &scene->events[0]));
  /* A pattern that no driver fills with by itself. */
  TRY(interop_buffer_create(scene->queues[0], SMALL_WORDS, 3, 0, &scene->buffers[1]));
  TRY(interop_queue_fill(scene->queues[0], scene->buffers[1], "abc", 3));
  TRY(interop_queue_record_event(scene->queues[0], &scene->events[1]));
  int64_t nanoseconds = -1;
  TRY(interop_event_get_elapsed(scene->events[0], scene->events[1], &nanoseconds));
  if (nanoseconds < 0) die("time ran backwards");
  return receive(scene, scene->queues[0], scene->buffers[0], 0);
}

static interop_status play_large_migration(struct scene *scene) {
  TRY(interop_context_create(1, &scene->site->device, &scene->context));
  TRY(send(scene, scene->context, LARGE_WORDS));
  TRY(interop_queue_create(scene->other->context, scene->other->device, 0, &scene->queues[1]));
  return receive(scene, scene->queues[1], scene->buffers[0], 0);
}

/* Each half of the buffer goes to the other site as a region, which is released while its command may still run. */
static interop_status play_regions(struct scene *scene) {
  enum { HALF = SMALL_WORDS / 2 * sizeof(uint32_t) };
  const uint32_t values[] = {0, 0, SMALL_WORDS / 2, ADD, SALT, 0};
  TRY(send(scene, scene->site->context, SMALL_WORDS));
  TRY(interop_buffer_set_name(scene->buffers[0], "halves"));
  TRY(interop_queue_create(scene->other->context, scene->other->device, 0, &scene->queues[1]));
  for (size_t offset = 0; offset <= HALF; offset += HALF) {
    TRY(interop_buffer_region(scene->buffers[0], offset, HALF, &scene->buffers[1]));
    TRY(world_launch(scene->queues[1], scene->other->kernel, interop_arg_buffer(scene->buffers[1], INTEROP_READ_WRITE),
                     interop_arg_buffer(scene->buffers[1], INTEROP_READ), values));
    interop_buffer_release(scene->buffers[1]);
    scene->buffers[1] = NULL;
    TRY(interop_queue_wait(scene->queues[1]));
  }
  return receive(scene, scene->queues[0], scene->buffers[0], SALT);
}

/* The other site copies each odd word over the even one before it, and a map of a region adds to the first word. */
static interop_status play_box_and_map(struct scene *scene) {
  void *data = NULL;
  TRY(send(scene, scene->site->context, SMALL_WORDS));
  TRY(interop_queue_create(scene->other->context, scene->other->device, 0, &scene->queues[1]));
  TRY(interop_queue_copy_box(scene->queues[1], scene->buffers[0], &(interop_box){0, 8, 0}, scene->buffers[0],
                             &(interop_box){4, 8, 0}, (size_t[]){4, SMALL_WORDS / 2, 1}));
  TRY(interop_buffer_region(scene->buffers[0], 0, 64, &scene->buffers[1]));
  TRY(interop_buffer_map(scene->buffers[1], INTEROP_READ_WRITE, &data));
  ++*(uint32_t *)data;
  TRY(interop_buffer_unmap(scene->buffers[1], data));
  for (size_t i = 0; i < SMALL_WORDS; i += 2) scene->sent[i] = scene->sent[i + 1] + (i == 0);
  return receive(scene, scene->queues[0], scene->buffers[0], 0);
}

#if INTEROP_HAS_CUDA
static bool is_on_cuda(const struct site *site) {
  return interop_device_get_backend(site->device) == INTEROP_BACKEND_CUDA;
}

/* Whether the site is a GPU of the CUDA double, under CUDA or OpenCL. */
static bool has_descriptors(const struct site *site) {
  interop_device *gpu = NULL;
  if (!cuda_double_find() || interop_device_select("cuda:0", &gpu) != INTEROP_OK) return false;
  return is_on_cuda(site) || interop_device_is_same_hardware(site->device, gpu);
}

/* The other site adds to an import of the site's own export, so each hand-over has contents to move. */
static interop_status play_export_and_import(struct scene *scene) {
  interop_external_memory memory;
  scene->sent = words_from_salt(SMALL_WORDS, SALT);
  scene->received = allocate_zeroed(SMALL_WORDS, sizeof *scene->received);
  TRY(interop_queue_create(scene->site->context, scene->site->device, 0, &scene->queues[0]));
  TRY(interop_queue_create(scene->other->context, scene->other->device, 0, &scene->queues[1]));
  interop_queue *queue = scene->queues[0];
  TRY(interop_buffer_create(queue, SMALL_WORDS, sizeof *scene->sent, INTEROP_BUFFER_SHAREABLE, &scene->buffers[0]));
  const interop_status status = interop_buffer_export(scene->buffers[0], &memory);
  if (status == INTEROP_ERROR_UNSUPPORTED && fault_has_struck()) return INTEROP_OK; /* it got ordinary memory */
  TRY(status);
  scene->descriptor = memory.descriptor;
  TRY(interop_buffer_import(queue, &memory, sizeof *scene->sent, INTEROP_READ_WRITE, &scene->buffers[1]));

  const interop_arg exported = interop_arg_buffer(scene->buffers[0], INTEROP_READ_WRITE);
  const interop_arg imported = interop_arg_buffer(scene->buffers[1], INTEROP_READ_WRITE);
  TRY(interop_queue_write(scene->queues[1], scene->buffers[0], 0, memory.size, scene->sent));
  TRY(interop_queue_signal_semaphore(queue, NULL, 0, 1, &exported));
  TRY(interop_queue_wait_semaphore(queue, NULL, 0, 1, &imported));
  TRY(add_salt(scene->queues[1], scene->other->kernel, scene->buffers[1]));
  TRY(interop_queue_signal_semaphore(queue, NULL, 0, 1, &imported));
  TRY(interop_queue_wait_semaphore(queue, NULL, 0, 1, &exported));
  return receive(scene, scene->queues[1], scene->buffers[0], SALT);
}

static int do_nothing(interop_queue *queue, void *closure) {
  (void)queue, (void)closure;
  return 0;
}

/* A wait at once, and a signal from the backlog. The semaphore is released while they may still be pending. */
static interop_status play_semaphore(struct scene *scene) {
  const struct cuda_double *vulkan = cuda_double_find();
  const interop_external_semaphore external = {.descriptor = vulkan->new_semaphore(false)};
  scene->descriptor = external.descriptor;
  vulkan->signal_semaphore(external.descriptor, 0);
  TRY(send(scene, scene->site->context, SMALL_WORDS));
  TRY(interop_semaphore_import(scene->queues[0], &external, &scene->semaphore));
  TRY(interop_queue_wait_semaphore(scene->queues[0], scene->semaphore, 0, 0, NULL));
  TRY(interop_queue_host_task(scene->queues[0], &(interop_callback){.run = do_nothing}, 0, NULL));
  TRY(interop_queue_signal_semaphore(scene->queues[0], scene->semaphore, 0, 0, NULL));
  interop_semaphore_release(scene->semaphore);
  scene->semaphore = NULL;
  TRY(receive(scene, scene->queues[0], scene->buffers[0], 0));
  if (vulkan->semaphore_value(external.descriptor) != 1) die("the semaphore isn't signalled, and no call failed");
  return INTEROP_OK;
}

/* Wraps a recording's CUgraph in a second graph, and replays both. */
static interop_status play_graph_conversions(struct scene *scene) {
  const struct site *site = scene->site;
  CUgraph native = NULL;
  TRY(send(scene, site->context, SMALL_WORDS));
  TRY(interop_queue_begin_recording(scene->queues[0]));
  const interop_status recorded = add_salt(scene->queues[0], site->kernel, scene->buffers[0]);
  TRY(interop_queue_end_recording(scene->queues[0], &scene->graphs[0]));
  TRY(recorded);
  if (!interop_graph_is_native(scene->graphs[0]) && fault_has_struck()) return INTEROP_OK;
  TRY(interop_cuda_graph_get_native(scene->graphs[0], &native));
  const interop_arg use = interop_arg_buffer(scene->buffers[0], INTEROP_READ_WRITE);
  TRY(interop_cuda_graph_make_from_native(site->context, site->device, native, 1, &use, INTEROP_BORROW,
                                          &scene->graphs[1]));
  for (size_t i = 0; i < 2; i++) TRY(interop_queue_replay(scene->queues[0], scene->graphs[i]));
  return receive(scene, scene->queues[0], scene->buffers[0], 2 * SALT);
}
#endif

#if INTEROP_HAS_DLPACK
static interop_status pass_by_dlpack(struct scene *scene, bool on_host) {
  const int64_t shape[] = {SMALL_WORDS / 4, 4};
  const interop_dlpack_layout layout = {kDLUInt, 32, 1, 2, shape, NULL};
  TRY(send(scene, scene->site->context, SMALL_WORDS));
  interop_queue *queue = on_host ? NULL : scene->queues[0];
  struct DLManagedTensor *tensor = NULL;
  TRY(interop_buffer_to_dlpack_legacy(scene->buffers[0], queue, INTEROP_READ_WRITE, &layout, &tensor));
  const interop_status status = interop_buffer_from_dlpack_legacy(queue, tensor, &scene->buffers[1]);
  if (status == INTEROP_OK) return receive(scene, scene->queues[0], scene->buffers[1], 0);
  tensor->deleter(tensor);
  return status;
}

static interop_status play_device_tensor(struct scene *scene) { return pass_by_dlpack(scene, false); }

static interop_status play_host_tensor(struct scene *scene) { return pass_by_dlpack(scene, true); }
#endif

const struct named_scene scenes[] = {
    {"build", play_build, NULL},
    {"conversions", play_conversions, NULL},
    {"attachments and timing", play_attachments_and_timing, NULL},
    {"large migration", play_large_migration, NULL},
    {"regions", play_regions, NULL},
    {"box and map", play_box_and_map, NULL},
#if INTEROP_HAS_CUDA
    {"export and import", play_export_and_import, has_descriptors},
    {"semaphore", play_semaphore, has_descriptors},
    {"graph conversions", play_graph_conversions, is_on_cuda},
#endif
#if INTEROP_HAS_DLPACK
    {"device tensor", play_device_tensor, NULL},
    {"host tensor", play_host_tensor, NULL},
#endif
};
const size_t scene_count = COUNT_OF(scenes);

void workload_scene(const struct named_scene *named, const struct site *site, const struct site *other,
                    struct fault *fault) {
  struct scene scene = {site, .other = other, .descriptor = -1};
  fault_arm(fault->kind, fault->nth);
  const interop_status status = named->play(&scene);
  if (status != INTEROP_OK) fault_conclude(fault, status);
  for (size_t i = 0; i < 2 && status != INTEROP_OK && scene.queues[i]; i++) {
    MUST(interop_queue_clear_error(scene.queues[i]));
    (void)interop_queue_wait(scene.queues[i]);
  }

  for (size_t i = 2; i-- > 0;) interop_graph_release(scene.graphs[i]); /* the second borrows from the first */
  interop_semaphore_release(scene.semaphore);
  interop_kernel_release(scene.kernel);
  interop_program_release(scene.program);
  for (size_t i = 0; i < 2; i++) {
    interop_event_release(scene.events[i]);
    interop_buffer_release(scene.buffers[i]);
    interop_queue_release(scene.queues[i]);
  }
  interop_context_release(scene.context);
  if (status == INTEROP_OK) fault_conclude(fault, status);
  if (scene.attachments != 0) die("%d attachments outlived their context", scene.attachments);
  if (scene.descriptor >= 0 && close(scene.descriptor) != 0) die("the library closed the test's descriptor");
  free(scene.sent);
  free(scene.received);
}
