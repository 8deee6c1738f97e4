/* Repeats operations in their steady state, for count.py, which runs this under callgrind. Each argument names a case,
 * and each case makes one dump. The launch, the hop, the wrap and the native command are those of the benchmark. */
#include "../support/standalone.h"

#include <err.h>
#include <interop/cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/callgrind.h>

#define CUDA(call) ((call) == CUDA_SUCCESS ? (void)0 : errx(EXIT_FAILURE, "%s failed", #call))

enum { ITEMS = 32, BUFFERS = 3, SUM = 2, BYTES = ITEMS * sizeof(uint32_t), VIEW_OFFSET = 4096, REPEATS = 128 };

static const char source[] =
    "#define BUFFERS INTEROP_GLOBAL const uint32_t *a, INTEROP_GLOBAL const uint32_t *b, INTEROP_GLOBAL uint32_t *sum\n"
    "#define ADD sum[interop_global_id(0)] += a[interop_global_id(0)] + b[interop_global_id(0)]\n"
    "INTEROP_KERNEL void add(BUFFERS) { ADD; }\n"
    "INTEROP_KERNEL void add_with_local(BUFFERS, INTEROP_LOCAL_ARG(uint32_t) scratch) { ADD; }\n";

static const uint32_t initial[BUFFERS] = {1, 2, 0};
static const interop_range range = {1, {ITEMS}, {ITEMS}};

struct scene {
  interop_queue *queue, *other_queue;
  interop_kernel *kernel;
  interop_buffer *buffers[BUFFERS];
  interop_arg args[BUFFERS + 1];
  size_t arg_count;
  uint32_t host[BUFFERS][ITEMS];
  CUstream raw_stream; /* NULL unless the case works on that and `raw_words` */
  uint32_t *raw_words[BUFFERS];
  uint32_t expected; /* in each word of the sum */
};

static void release_program(void *program) { interop_program_release(program); }

static interop_kernel *kernel_for(interop_queue *queue, const char *name) {
  interop_context *context = interop_queue_get_context(queue);
  interop_program *program = interop_context_get_attachment(context, source);
  if (!program) {
    CHECK(interop_program_create(context, INTEROP_FORMAT_PORTABLE, source, sizeof source, NULL, &program));
    CHECK(interop_context_set_attachment(context, source, program, release_program));
  }
  interop_kernel *kernel;
  CHECK(interop_kernel_create(program, name, &kernel));
  return kernel;
}

/* As a CUDA program does. The library must then ask at each command whether the stream is being captured. */
static void hold_stream(interop_queue *queue) {
  CUstream stream;
  if (interop_queue_get_backend(queue) == INTEROP_BACKEND_CUDA) CHECK(interop_cuda_queue_get_native(queue, &stream));
}

static void make_context_current(interop_queue *queue) {
  if (interop_queue_get_backend(queue) != INTEROP_BACKEND_CUDA) return;
  CUcontext context;
  size_t total;
  CHECK(interop_cuda_context_get_native(interop_queue_get_context(queue), 1, &context, &total));
  CUDA(cuCtxSetCurrent(context));
}

/* The operations. */

static void launch_on(struct scene *scene, interop_queue *queue, interop_kernel *kernel) {
  CHECK(interop_queue_launch(queue, kernel, &range, scene->arg_count, scene->args));
  scene->expected += initial[0] + initial[1];
}

static void launch(struct scene *scene) { launch_on(scene, scene->queue, scene->kernel); }

static void hop(struct scene *scene) {
  interop_queue *next = scene->other_queue;
  scene->other_queue = scene->queue;
  scene->queue = next;
  launch(scene);
}

static void launch_and_event(struct scene *scene) {
  launch(scene);
  interop_event *event;
  CHECK(interop_queue_record_event(scene->queue, &event));
  interop_event_release(event);
}

static void launch_and_wait(struct scene *scene) {
  launch(scene);
  CHECK(interop_queue_wait(scene->queue));
}

static void launch_and_borrow(struct scene *scene) {
  CUstream stream;
  interop_queue *borrowed;
  launch(scene);
  CHECK(interop_cuda_queue_get_native(scene->queue, &stream));
  CHECK(interop_cuda_queue_make_from_native(NULL, interop_queue_get_device(scene->queue), stream, INTEROP_BORROW,
                                            &borrowed));
  interop_queue_release(borrowed);
}

static void wrap(struct scene *scene) {
  interop_queue *queue;
  interop_buffer *buffers[BUFFERS];
  CHECK(interop_cuda_queue_make_from_native(NULL, interop_queue_get_device(scene->queue), scene->raw_stream,
                                            INTEROP_BORROW, &queue));
  for (size_t i = 0; i < BUFFERS; i++) {
    const uint32_t access = scene->args[i].access;
    CHECK(interop_cuda_buffer_make_from_native(queue, scene->raw_words[i], ITEMS, access, INTEROP_BORROW, &buffers[i]));
    scene->args[i] = interop_arg_buffer(buffers[i], access);
  }
  launch_on(scene, queue, scene->kernel);
  for (size_t i = 0; i < BUFFERS; i++) interop_buffer_release(buffers[i]);
  interop_queue_release(queue);
  /* Or the count would depend on how far the double's thread has fallen behind. */
  CUDA(cuStreamSynchronize(scene->raw_stream));
}

static void fill(struct scene *scene) {
  scene->expected++;
  CHECK(interop_queue_fill(scene->queue, scene->buffers[SUM], &scene->expected, sizeof scene->expected));
}

static void copy(struct scene *scene) {
  CHECK(interop_queue_copy(scene->queue, scene->buffers[SUM], 0, scene->buffers[0], 0, BYTES));
  scene->expected = initial[0];
}

static int fill_natively(interop_queue *queue, void *closure) {
  struct scene *scene = closure;
  CUstream stream;
  uint32_t *words[BUFFERS];
  CHECK(interop_cuda_queue_get_native(queue, &stream));
  for (size_t i = 0; i < BUFFERS; i++)
    CHECK(interop_cuda_buffer_get_native(scene->buffers[i], queue, scene->args[i].access, &words[i]));
  return (int)cuMemsetD32Async((CUdeviceptr)words[SUM], ++scene->expected, ITEMS, stream);
}

static void native_command(struct scene *scene) {
  const interop_callback callback = {.run = fill_natively, .closure = scene};
  CHECK(interop_queue_native_command(scene->queue, &callback, BUFFERS, scene->args));
}

/* What sets a case apart from ordinary buffers on one queue. */

static void use_buffer(struct scene *scene, size_t index, interop_buffer *buffer) {
  CHECK(interop_queue_fill(scene->queue, buffer, &initial[index], sizeof *initial));
  interop_buffer_release(scene->buffers[index]);
  scene->buffers[index] = buffer;
  scene->args[index] = interop_arg_buffer(buffer, index == SUM ? INTEROP_READ_WRITE : INTEROP_READ);
}

static void use_host_memory(struct scene *scene) {
  for (size_t i = 0; i < BUFFERS; i++) {
    interop_buffer *buffer;
    CHECK(interop_buffer_make_from_host(scene->host[i], ITEMS, sizeof(uint32_t), INTEROP_READ_WRITE, &buffer));
    use_buffer(scene, i, buffer);
  }
}

static void use_parts(struct scene *scene, interop_status (*cut)(interop_buffer *, size_t, size_t, interop_buffer **)) {
  for (size_t i = 0; i < BUFFERS; i++) {
    interop_buffer *whole, *part;
    CHECK(interop_buffer_create(scene->queue, VIEW_OFFSET + BYTES, 1, 0, &whole));
    CHECK(cut(whole, VIEW_OFFSET, BYTES, &part));
    interop_buffer_release(whole);
    use_buffer(scene, i, part);
  }
}

static void use_views(struct scene *scene) { use_parts(scene, interop_buffer_view); }

static void use_regions(struct scene *scene) { use_parts(scene, interop_buffer_region); }

static void use_raw_handles(struct scene *scene) {
  CUDA(cuStreamCreate(&scene->raw_stream, CU_STREAM_NON_BLOCKING));
  for (size_t i = 0; i < BUFFERS; i++) {
    CUDA(cuMemAlloc((CUdeviceptr *)&scene->raw_words[i], BYTES));
    CUDA(cuMemsetD32Async((CUdeviceptr)scene->raw_words[i], initial[i], ITEMS, scene->raw_stream));
  }
}

static void add_queue(struct scene *scene) {
  scene->other_queue = queue_on(interop_device_get_info(interop_queue_get_device(scene->queue))->selector);
  hold_stream(scene->other_queue);
}

/* The other queue lives on, and so do the copies of the two buffers that it only read. */
static void launch_on_other_queue(struct scene *scene) {
  interop_kernel *kernel = kernel_for(scene->other_queue, "add");
  launch(scene);
  launch_on(scene, scene->other_queue, kernel);
  interop_kernel_release(kernel);
}

static void share_once(struct scene *scene) {
  add_queue(scene);
  launch_on_other_queue(scene);
}

static void migrate_once(struct scene *scene) {
  scene->other_queue = queue_on("cuda:1");
  launch_on_other_queue(scene);
}

static void add_local_argument(struct scene *scene) {
  interop_kernel_release(scene->kernel);
  scene->kernel = kernel_for(scene->queue, "add_with_local");
  scene->args[scene->arg_count++] = interop_arg_local(BYTES);
}

static const struct test_case {
  const char *name, *device;
  void (*operation)(struct scene *);
  void (*prepare)(struct scene *);
} cases[] = {
    {"launch", "cuda:0", launch, NULL},
    {"launch_host_memory", "cuda:0", launch, use_host_memory},
    {"launch_once_shared", "cuda:0", launch, share_once},
    {"launch_once_migrated", "cuda:0", launch, migrate_once},
    {"launch_views", "cuda:0", launch, use_views},
    {"launch_regions", "cuda:0", launch, use_regions},
    {"launch_local", "cuda:0", launch, add_local_argument},
    {"launch_event", "cuda:0", launch_and_event, NULL},
    {"launch_wait", "cuda:0", launch_and_wait, NULL},
    {"launch_borrow", "cuda:0", launch_and_borrow, NULL},
    {"wrap", "cuda:0", wrap, use_raw_handles},
    {"hop", "cuda:0", hop, add_queue},
    {"fill", "cuda:0", fill, NULL},
    {"copy", "cuda:0", copy, NULL},
    {"native_command", "cuda:0", native_command, NULL},
    {"opencl_launch", "opencl:cpu", launch, NULL},
    {"opencl_launch_views", "opencl:cpu", launch, use_views},
};

static void open_scene(struct scene *scene, const struct test_case *test) {
  *scene = (struct scene){.queue = queue_on(test->device), .arg_count = BUFFERS};
  make_context_current(scene->queue);
  if (test->operation != native_command) hold_stream(scene->queue);
  scene->kernel = kernel_for(scene->queue, "add");
  for (size_t i = 0; i < BUFFERS; i++) {
    interop_buffer *buffer;
    CHECK(interop_buffer_create(scene->queue, ITEMS, sizeof(uint32_t), 0, &buffer));
    use_buffer(scene, i, buffer);
  }
  if (test->prepare) test->prepare(scene);
}

static void wait_for_scene(const struct scene *scene) {
  CHECK(interop_queue_wait(scene->queue));
  if (scene->raw_stream) CUDA(cuStreamSynchronize(scene->raw_stream));
}

static void close_raw_handles(const struct scene *scene) {
  for (size_t i = 0; i < BUFFERS; i++) CUDA(cuMemFree((CUdeviceptr)scene->raw_words[i]));
  CUDA(cuStreamDestroy(scene->raw_stream));
}

static void close_scene(struct scene *scene) {
  uint32_t sums[ITEMS];
  if (scene->raw_stream)
    CUDA(cuMemcpyDtoHAsync(sums, (CUdeviceptr)scene->raw_words[SUM], sizeof sums, scene->raw_stream));
  else
    CHECK(interop_queue_read(scene->queue, scene->buffers[SUM], 0, sizeof sums, sums));
  wait_for_scene(scene);
  for (size_t i = 0; i < ITEMS; i++)
    if (sums[i] != scene->expected) errx(EXIT_FAILURE, "word %zu is %u, not %u", i, sums[i], scene->expected);
  for (size_t i = 0; i < BUFFERS; i++) interop_buffer_release(scene->buffers[i]);
  if (scene->raw_stream) close_raw_handles(scene);
  interop_kernel_release(scene->kernel);
  interop_queue_release(scene->other_queue);
  interop_queue_release(scene->queue);
}

static void repeat(const struct test_case *test, struct scene *scene) {
  for (int i = 0; i < REPEATS; i++) test->operation(scene);
}

static void count(const struct test_case *test) {
  char label[64];
  snprintf(label, sizeof label, "%s %d", test->name, REPEATS);
  struct scene scene;
  open_scene(&scene, test);
  repeat(test, &scene);
  wait_for_scene(&scene);
  CALLGRIND_START_INSTRUMENTATION;
  repeat(test, &scene); /* the first commands after a wait are not the steady state */
  CALLGRIND_ZERO_STATS;
  repeat(test, &scene);
  CALLGRIND_DUMP_STATS_AT(label);
  CALLGRIND_STOP_INSTRUMENTATION;
  close_scene(&scene);
}

int main(int argc, char **argv) {
  const struct test_case *end = cases + sizeof cases / sizeof *cases;
  for (int i = 1; i < argc; i++) {
    const struct test_case *test = cases;
    while (test < end && strcmp(test->name, argv[i]) != 0) test++;
    if (test == end) errx(EXIT_FAILURE, "there is no case named '%s'", argv[i]);
    count(test);
  }
  return EXIT_SUCCESS;
}
