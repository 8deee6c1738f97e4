#include "scene.h"

#include "common/example.h"
#include "kinds.h"

#include <unistd.h>

enum { KEPT_TURNS = 2 };

void scene_open(struct scene *scene, const char *selector, interop_semaphore_kind kind, uint32_t width,
                uint32_t height) {
  *scene = (struct scene){
      .queue = open_queue_or_skip(selector), .kind = kind, .width = width, .size = sizeof(uint32_t) * width * height};
  vulkan_open(scene->queue);
  if (!takes_kind(scene->queue, kind)) errx(EXIT_SKIPPED, "skipped: only CUDA has timeline semaphores");
  scene->draw = create_kernel(scene->queue, "draw");
}

void scene_close(struct scene *scene) {
  must(interop_queue_wait(scene->queue));
  scene_release_handles(scene);
  interop_kernel_release(scene->draw);
  interop_queue_release(scene->queue);
  screen_close(&scene->screen);
  vulkan_close();
}

static interop_semaphore *import_semaphore(interop_queue *queue, const struct vulkan_semaphore *original) {
  const interop_external_semaphore external = vulkan_semaphore_export(original);
  interop_semaphore *semaphore;
  must(interop_semaphore_import(queue, &external, &semaphore));
  expect(close(external.descriptor) == 0, "interop_semaphore_import closed the caller's descriptor");
  return semaphore;
}

void scene_share(struct scene *scene, struct vulkan_buffer vulkans, interop_buffer *ours) {
  expect(vulkans.size == scene->size && interop_buffer_get_size(ours) == scene->size, "the two sides' sizes differ");
  scene->screen = screen_open(vulkans, scene->width, scene->kind, KEPT_TURNS);
  scene->pixels = ours;
  scene->to_vulkan = import_semaphore(scene->queue, &scene->screen.to_vulkan);
  scene->from_vulkan = import_semaphore(scene->queue, &scene->screen.from_vulkan);
}

void scene_import(struct scene *scene, size_t offset, bool is_dedicated) {
  const struct vulkan_buffer vulkans = vulkan_buffer_exportable(offset, scene->size, is_dedicated);
  const interop_external_memory memory = vulkan_buffer_export(&vulkans);
  interop_buffer *ours;
  must(interop_buffer_import(scene->queue, &memory, sizeof(uint32_t), INTEROP_READ_WRITE, &ours));
  expect(close(memory.descriptor) == 0, "interop_buffer_import closed the caller's descriptor");
  scene_share(scene, vulkans, ours);
}

void scene_release_handles(struct scene *scene) {
  interop_semaphore_release(scene->to_vulkan);
  interop_semaphore_release(scene->from_vulkan);
  interop_buffer_release(scene->pixels);
  scene->to_vulkan = scene->from_vulkan = NULL;
  scene->pixels = NULL;
}

void scene_draw(const struct scene *scene, interop_queue *queue, interop_kernel *draw, uint32_t frame) {
  const uint32_t delay = LONG_DELAY;
  const interop_range range = {.dimensions = 2, .global = {scene->screen.width, scene->screen.height}};
  const interop_arg args[] = {interop_arg_buffer(scene->pixels, INTEROP_WRITE), interop_arg_value(&frame, sizeof frame),
                              interop_arg_value(&delay, sizeof delay)};
  must(interop_queue_launch(queue, draw, &range, 3, args));
}

static uint64_t latest_value(const struct scene *scene) {
  return scene->kind == INTEROP_SEMAPHORE_TIMELINE ? scene->signals : 0;
}

void scene_signal(struct scene *scene, uint32_t access) {
  const interop_arg use = interop_arg_buffer(scene->pixels, access);
  scene->signals++;
  must(interop_queue_signal_semaphore(scene->queue, scene->to_vulkan, latest_value(scene), 1, &use));
}

void scene_wait(const struct scene *scene, uint32_t access) {
  const interop_arg use = interop_arg_buffer(scene->pixels, access);
  must(interop_queue_wait_semaphore(scene->queue, scene->from_vulkan, latest_value(scene), 1, &use));
}

static void signal_for_turn(struct scene *scene, uint32_t access) {
  scene_signal(scene, access);
  if (scene->kind == INTEROP_SEMAPHORE_BINARY) must(interop_queue_flush(scene->queue));
}

void scene_expect_shown(struct scene *scene, uint32_t frame) {
  printf("Vulkan reads frame %u\n", frame);
  signal_for_turn(scene, INTEROP_READ);
  screen_show_and_keep(&scene->screen, false);
  scene_wait(scene, INTEROP_READ);
  expect_frame(&scene->screen, screen_get_picture(&scene->screen, scene->screen.turns), frame, "Vulkan's image");
}

void scene_paint(struct scene *scene, uint32_t frame) {
  printf("Vulkan writes frame %u\n", frame);
  signal_for_turn(scene, INTEROP_WRITE);
  screen_paint(&scene->screen, frame);
  scene_wait(scene, INTEROP_WRITE);
}

void scene_expect_read(const struct scene *scene, interop_queue *queue, interop_buffer *buffer, uint32_t frame) {
  uint32_t *pixels = allocate(scene->size);
  printf("%s reads frame %u\n", interop_device_get_info(interop_queue_get_device(queue))->selector, frame);
  must(interop_queue_read(queue, buffer, 0, scene->size, pixels));
  must(interop_queue_wait(queue));
  expect_frame(&scene->screen, pixels, frame, "the library's read");
  free(pixels);
}

void scene_round_trip(struct scene *scene) {
  scene_draw(scene, scene->queue, scene->draw, 1);
  scene_expect_shown(scene, 1);
  scene_paint(scene, 2);
  scene_expect_read(scene, scene->queue, scene->pixels, 2);
}
