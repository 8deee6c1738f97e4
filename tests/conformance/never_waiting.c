/* A program that never waits stays bounded: for every kind of object, whichever thread makes its last release. */
#include "pending.h"

#include <limits.h>

#if INTEROP_HAS_CUDA
#include <cuda_double.h>
#endif

SUITE_WITH(never_waiting, skip_unless_thread_safe, NULL);

/* The first rounds fill what is bounded anyway, such as the events that a queue keeps. */
enum { FIRST_ROUNDS = 32, ROUNDS = 64, MOST_LEFT = ROUNDS / 2 };

struct scene {
  interop_queue *queue, *other;
  interop_buffer *scratch;
  atomic_int owed; /* deleters and destructors that haven't run */
};

static void settle(void *scene) { ((struct scene *)scene)->owed--; }

static void *owe(struct scene *scene) {
  scene->owed++;
  return scene;
}

static void *make_plain_buffer(struct scene *scene) { return test_buffer(scene->queue, WORDS, 0); }

static void *make_buffer(struct scene *scene) { return buffer_with_deleter(scene->queue, settle, owe(scene)); }

static void *make_view(struct scene *scene) {
  OWNED(buffer) whole = make_buffer(scene);
  return test_view(whole, 0, BYTES / 2);
}

static void use_buffer(struct scene *scene, void *buffer) { run_kernel(scene->queue, "add", buffer, 1); }

static void *make_program(struct scene *scene) { return test_program(interop_queue_get_context(scene->queue)); }

static void *make_kernel(struct scene *scene) { return test_kernel(interop_queue_get_context(scene->queue), "add"); }

static void use_kernel(struct scene *scene, void *kernel) {
  ASSERT_OK(test_launch(scene->queue, kernel, scene->scratch, 1));
}

static void use_program(struct scene *scene, void *program) {
  OWNED(kernel) kernel = kernel_of(program, "add");
  use_kernel(scene, kernel);
}

static void *make_graph(struct scene *scene) {
  interop_graph *graph = NULL;
  ASSERT_OK(interop_queue_begin_recording(scene->queue));
  test_fill(scene->queue, scene->scratch, 1);
  ASSERT_OK(
      interop_queue_native_command(scene->queue, &(interop_callback){do_nothing, owe(scene), 0, settle}, 0, NULL));
  ASSERT_OK(interop_queue_end_recording(scene->queue, &graph));
  return graph;
}

static void use_graph(struct scene *scene, void *graph) { ASSERT_OK(interop_queue_replay(scene->queue, graph)); }

static void *make_event(struct scene *scene) { return test_event(scene->other); }

static void use_event(struct scene *scene, void *event) { ASSERT_OK(interop_queue_depend_on(scene->queue, event)); }

/* The last release of a queue flushes it, so its work can't stay behind a gate. */
static void *make_queue(struct scene *scene) {
  interop_queue *queue = test_queue();
  ASSERT_OK(interop_queue_set_attachment(queue, scene, owe(scene), settle));
  run_kernel(queue, "add", scene->scratch, 1);
  return queue;
}

/* Follows that work, or a slow device would fall ever further behind. */
static void use_queue(struct scene *scene, void *queue) {
  (void)queue;
  run_kernel(scene->queue, "add", scene->scratch, 1);
}

static void *make_context(struct scene *scene) {
  interop_context *context = new_context();
  ASSERT_OK(interop_context_set_attachment(context, scene, owe(scene), settle));
  OWNED(queue) queue = queue_on(context, test_device());
  interop_buffer_release(buffer_with_deleter(queue, settle, owe(scene)));
  return context;
}

#define DEFINE_RELEASE(kind)                                                                                           \
  static void release_##kind(void *object) { interop_##kind##_release(object); }
DEFINE_RELEASE(buffer)
DEFINE_RELEASE(program)
DEFINE_RELEASE(kernel)
DEFINE_RELEASE(graph)
DEFINE_RELEASE(event)
DEFINE_RELEASE(queue)
DEFINE_RELEASE(context)

struct kind {
  void *(*make)(struct scene *scene);
  void (*use)(struct scene *scene, void *object); /* submits work that needs it to the scene's queue; may be NULL */
  void (*release)(void *object);
};

enum releaser { USER, TASK_OF_THE_QUEUE, TASK_OF_ANOTHER_QUEUE, DELETER, DELETER_IN_A_TASK, RELEASERS };
static const char *const releaser_names[RELEASERS] = {"the user's thread", "a task of their queue",
                                                      "a task of another queue", "a deleter", "a deleter in a task"};

struct release {
  void (*run)(void *object);
  void *object;
};

static int run_release(interop_queue *queue, void *closure) {
  (void)queue;
  const struct release *release = closure;
  release->run(release->object);
  return 0;
}

static void submit_release(interop_queue *queue, struct release release) {
  ASSERT_OK(interop_queue_host_task(queue, &(interop_callback){run_release, &release, sizeof release, NULL}, 0, NULL));
}

/* The object's work is behind a gate when it is released, and has finished by the end of the round. */
static void play_round(struct scene *scene, const struct kind *kind, enum releaser releaser) {
  void *object = kind->make(scene);
  struct release release = {kind->release, object};
  if (releaser >= DELETER)
    release = (struct release){release_buffer, buffer_with_deleter(scene->other, kind->release, object)};
  struct gate *gate = gate_close(scene->queue, NULL);
  if (releaser == TASK_OF_THE_QUEUE) submit_release(scene->queue, release);
  if (kind->use) kind->use(scene, object);
  if (releaser == USER || releaser == DELETER) release.run(release.object);
  if (releaser == TASK_OF_ANOTHER_QUEUE || releaser == DELETER_IN_A_TASK) submit_release(scene->other, release);
  OWNED(event) released = poll_until_idle(scene->other);
  gate_open(gate);
  OWNED(event) finished = poll_until_idle(scene->queue);
}

/* 0 on any driver but the CUDA double, as the others can't tell. */
static long count_driver_objects(void) {
  long count = 0;
#if INTEROP_HAS_CUDA
  const struct cuda_double *driver = test_backend() == INTEROP_BACKEND_CUDA ? cuda_double_find() : NULL;
  for (enum cuda_double_kind kind = 0; driver && kind < CUDA_DOUBLE_KINDS; kind++) count += (long)driver->live(kind);
#endif
  return count;
}

static void wait_until_settled(struct scene *scene) {
  do ASSERT_OK(interop_queue_wait(scene->queue));
  while (scene->owed != 0);
}

static void check_bounded(struct kind kind) {
  for (enum releaser releaser = 0; releaser < RELEASERS; releaser++) {
    struct scene scene = {.queue = test_queue(), .other = test_queue()};
    scene.scratch = test_buffer(scene.queue, WORDS, 0);
    run_kernel(scene.queue, "add", scene.scratch, 1);
    for (int round = 0; round < FIRST_ROUNDS; round++) play_round(&scene, &kind, releaser);
    /* A thread that falls behind on a busy machine fills the caches further, once. A leak goes on growing. */
    long growth = LONG_MAX;
    for (int attempt = 0; attempt < 3 && (growth > MOST_LEFT || scene.owed > MOST_LEFT); attempt++) {
      const long before = count_driver_objects();
      for (int round = 0; round < ROUNDS; round++) play_round(&scene, &kind, releaser);
      growth = count_driver_objects() - before;
    }
    if (scene.owed > MOST_LEFT || growth > MOST_LEFT)
      fail_test(__FILE__, __LINE__, "releases by %s leave %d destructors, and %ld more driver objects after %d rounds",
                releaser_names[releaser], scene.owed, growth, ROUNDS);

    drop_buffer(&scene.scratch);
    drop_queue(&scene.other);
    RETURNS(wait_until_settled(&scene));
    drop_queue(&scene.queue);
  }
}

/* For objects that have no destructor to count. */
static void check_bounded_in_driver(struct kind kind) {
  test_context(); /* which the double counts */
  if (count_driver_objects() == 0) skip_test("only the CUDA double counts its objects");
  check_bounded(kind);
}

TEST(never_waiting, buffers_with_deleters_stay_bounded) {
  check_bounded((struct kind){make_buffer, use_buffer, release_buffer});
}

TEST(never_waiting, views_stay_bounded) { check_bounded((struct kind){make_view, use_buffer, release_buffer}); }

TEST(never_waiting, graphs_stay_bounded) { check_bounded((struct kind){make_graph, use_graph, release_graph}); }

TEST(never_waiting, queues_stay_bounded) { check_bounded((struct kind){make_queue, use_queue, release_queue}); }

TEST(never_waiting, contexts_stay_bounded) {
  if (test_backend() == INTEROP_BACKEND_OPENCL && interop_device_get_info(test_device())->kind == INTEROP_DEVICE_GPU)
    skip_test("hundreds of OpenCL contexts take minutes on a GPU");
  check_bounded((struct kind){make_context, NULL, release_context});
}

TEST(never_waiting, plain_buffers_stay_bounded) {
  check_bounded_in_driver((struct kind){make_plain_buffer, use_buffer, release_buffer});
}

TEST(never_waiting, kernels_stay_bounded) {
  check_bounded_in_driver((struct kind){make_kernel, use_kernel, release_kernel});
}

TEST(never_waiting, programs_stay_bounded) {
  check_bounded_in_driver((struct kind){make_program, use_program, release_program});
}

TEST(never_waiting, events_stay_bounded) {
  check_bounded_in_driver((struct kind){make_event, use_event, release_event});
}
