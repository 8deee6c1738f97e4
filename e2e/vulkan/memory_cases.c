/* Every kind of shared memory holds the same bytes on both sides, wherever the library had its newest copy. */
#include "cases.h"
#include "common/example.h"

enum { OFFSET = (2 << 20) + 3 * 4096 }; /* past the drivers' first large page, and not at the start of another */

void plain_allocation(struct scene *scene) {
  scene_import(scene, 0, false);
  scene_round_trip(scene);
}

void dedicated_allocation(struct scene *scene) {
  scene_import(scene, 0, true);
  scene_round_trip(scene);
}

void offset_in_allocation(struct scene *scene) {
  scene_import(scene, OFFSET, false);
  scene_round_trip(scene);
}

static void export_to_vulkan(struct scene *scene, interop_buffer *buffer) {
  interop_external_memory memory;
  must(interop_buffer_export(buffer, &memory));
  printf("exported %zu bytes at %zu of %zu\n", memory.size, memory.offset, memory.allocation_size);
  scene_share(scene, vulkan_buffer_import(&memory), buffer);
}

void exported_buffer(struct scene *scene) {
  interop_buffer *buffer;
  must(interop_buffer_create(scene->queue, PIXELS, sizeof(uint32_t), INTEROP_BUFFER_SHAREABLE, &buffer));
  export_to_vulkan(scene, buffer);
  scene_round_trip(scene);
}

void exported_region(struct scene *scene) {
  interop_buffer *whole, *region;
  must(interop_buffer_create(scene->queue, OFFSET + FRAME_SIZE + OFFSET, 1, INTEROP_BUFFER_SHAREABLE, &whole));
  must(interop_buffer_region(whole, OFFSET, FRAME_SIZE, &region));
  interop_buffer_release(whole);
  export_to_vulkan(scene, region);
  scene_round_trip(scene);
}

static void expect_mapped(const struct scene *scene, uint32_t frame) {
  void *pixels;
  must(interop_buffer_map(scene->pixels, INTEROP_READ, &pixels));
  expect_frame(&scene->screen, pixels, frame, "the map");
  must(interop_buffer_unmap(scene->pixels, pixels));
}

void stale_host_copy(struct scene *scene) {
  scene_import(scene, 0, false);
  scene_draw(scene, scene->queue, scene->draw, 1);
  expect_mapped(scene, 1);
  scene_paint(scene, 2);
  expect_mapped(scene, 2);
  scene_paint(scene, 3);
  expect_mapped(scene, 3);
}

void written_on_host(struct scene *scene) {
  scene_import(scene, 0, false);
  void *pixels;
  must(interop_buffer_map(scene->pixels, INTEROP_WRITE | INTEROP_DISCARD, &pixels));
  draw_on_host(&scene->screen, pixels, 1);
  must(interop_buffer_unmap(scene->pixels, pixels));
  scene_expect_shown(scene, 1);
}

/* "opencl" is a GPU if there is one. */
static interop_queue *open_other_backend(const struct scene *scene) {
  return open_queue_or_skip(interop_queue_get_backend(scene->queue) == INTEROP_BACKEND_CUDA ? "opencl" : "cuda");
}

void read_by_other_backend(struct scene *scene) {
  interop_queue *other = open_other_backend(scene);
  scene_import(scene, 0, false);
  interop_buffer *copy;
  must(interop_buffer_create(other, PIXELS, sizeof(uint32_t), 0, &copy));
  /* From the second frame on, the other backend has old contents that it mustn't use. */
  for (uint32_t frame = 1; frame <= 3; frame++) {
    scene_paint(scene, frame);
    must(interop_queue_copy(other, copy, 0, scene->pixels, 0, FRAME_SIZE));
    scene_expect_read(scene, other, copy, frame);
  }
  interop_buffer_release(copy);
  interop_queue_release(other);
}

void written_by_other_backend(struct scene *scene) {
  interop_queue *other = open_other_backend(scene);
  interop_kernel *draw = create_kernel(other, "draw");
  scene_import(scene, 0, false);
  for (uint32_t frame = 1; frame <= 3; frame++) {
    scene_draw(scene, other, draw, frame);
    scene_expect_shown(scene, frame);
  }
  must(interop_queue_wait(other));
  interop_kernel_release(draw);
  interop_queue_release(other);
}
