/* Waits and signals keep their place in the queue without holding up the host. A call that blocked would hang here. */
#include "cases.h"

#include <semaphore.h>
#include <unistd.h>

/* Gives work that should be held back the time to run, so that it would be caught. */
static void pause_briefly(void) { usleep(50 * 1000); }

void wait_before_signal(struct scene *scene) {
  if (scene->kind == INTEROP_SEMAPHORE_BINARY) errx(EXIT_SKIPPED, "skipped: only a timeline allows that order");
  scene_import(scene, 0, false);
  interop_buffer *copy;
  must(interop_buffer_create(scene->queue, PIXELS, sizeof(uint32_t), 0, &copy));

  scene_draw(scene, scene->queue, scene->draw, 1);
  scene_signal(scene, INTEROP_WRITE);
  scene_wait(scene, INTEROP_WRITE);
  printf("the wait is submitted\n");
  must(interop_queue_copy(scene->queue, copy, 0, scene->pixels, 0, FRAME_SIZE));
  scene_draw(scene, scene->queue, scene->draw, 3);
  interop_event *drawn;
  must(interop_queue_record_event(scene->queue, &drawn));
  printf("so is the work behind it\n");
  bool finished;
  must(interop_event_wait_for(drawn, 200 * 1000 * 1000, &finished));
  expect(!finished, "work behind the wait finished before Vulkan was given the signal");

  screen_paint(&scene->screen, 2);
  scene_expect_read(scene, scene->queue, copy, 2);
  scene_expect_shown(scene, 3);
  interop_event_release(drawn);
  interop_buffer_release(copy);
}

struct held_task {
  const struct scene *scene;
  sem_t gate;
};

static int draw_when_let(interop_queue *queue, void *closure) {
  struct held_task *task = closure;
  void *pixels;
  if (sem_wait(&task->gate) != 0) return 1;
  must(interop_buffer_get_host(task->scene->pixels, queue, &pixels));
  draw_on_host(&task->scene->screen, pixels, 1);
  return 0;
}

void signal_behind_host_task(struct scene *scene) {
  scene_import(scene, 0, false);
  struct held_task task = {.scene = scene};
  sem_init(&task.gate, 0, 0);
  const interop_callback callback = {.run = draw_when_let, .closure = &task};
  const interop_arg use = interop_arg_buffer(scene->pixels, INTEROP_WRITE | INTEROP_DISCARD | INTEROP_ON_HOST);
  must(interop_queue_host_task(scene->queue, &callback, 1, &use));
  scene_signal(scene, INTEROP_READ);
  printf("the signal is submitted\n");

  if (scene->kind == INTEROP_SEMAPHORE_TIMELINE) {
    screen_show_and_keep(&scene->screen, false);
    pause_briefly();
    uint64_t value;
    VULKAN(vkGetSemaphoreCounterValue, vulkan.device, scene->screen.to_vulkan.semaphore, &value);
    expect(value == 0, "the signal overtook the host task");
    sem_post(&task.gate); /* and no call of the library follows until Vulkan has the frame */
  } else {
    sem_post(&task.gate);
    must(interop_queue_flush(scene->queue));
    screen_show_and_keep(&scene->screen, false);
  }
  expect_frame(&scene->screen, screen_get_picture(&scene->screen, 1), 1, "Vulkan's image");
  scene_wait(scene, INTEROP_READ);
  must(interop_queue_wait(scene->queue));
  sem_destroy(&task.gate);
}

/* Releases the buffer and both semaphores with a wait, a launch and a signal still to run. */
static void release_after_submitting(struct scene *scene, const interop_callback *task_ahead) {
  scene_import(scene, 0, false);
  scene_draw(scene, scene->queue, scene->draw, 1);
  scene_signal(scene, INTEROP_READ);
  must(interop_queue_flush(scene->queue));
  screen_show_and_keep(&scene->screen, true);

  if (task_ahead) must(interop_queue_host_task(scene->queue, task_ahead, 0, NULL));
  scene_wait(scene, INTEROP_READ);
  scene_draw(scene, scene->queue, scene->draw, 2);
  scene_signal(scene, INTEROP_READ);
  scene_release_handles(scene);
  printf("the handles are released\n");

  must(interop_queue_flush(scene->queue));
  screen_show_and_keep(&scene->screen, false);
  for (uint32_t frame = 1; frame <= 2; frame++)
    expect_frame(&scene->screen, screen_get_picture(&scene->screen, frame), frame, "Vulkan's image");
}

void early_release(struct scene *scene) { release_after_submitting(scene, NULL); }

static int pause_queue(interop_queue *queue, void *closure) {
  (void)queue, (void)closure;
  pause_briefly();
  return 0;
}

void early_release_in_backlog(struct scene *scene) {
  release_after_submitting(scene, &(interop_callback){.run = pause_queue});
}
