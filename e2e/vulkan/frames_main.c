/* frames DEVICE_SELECTOR [FILE]: shows frames in Vulkan with each kind of semaphore that the device takes, checks every
 * pixel of each, and saves the last as a PPM. */
#include "common/example.h"
#include "frames.h"
#include "kinds.h"

enum { WIDTH = 1280, HEIGHT = 720, FRAMES = 9 };

static void save_picture(const uint32_t *pixels, const char *path) {
  FILE *file = fopen(path, "wb");
  if (file == NULL) err(EXIT_FAILURE, "%s", path);
  fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT);
  for (size_t i = 0; i < WIDTH * HEIGHT; i++) fwrite(&pixels[i], 3, 1, file);
  if (ferror(file) || fclose(file) != 0) err(EXIT_FAILURE, "%s", path);
}

static void show_frames(interop_queue *queue, interop_semaphore_kind kind, const char *path) {
  const struct vulkan_buffer pixels = vulkan_buffer_exportable(0, WIDTH * HEIGHT * sizeof(uint32_t), false);
  struct screen screen = screen_open(pixels, WIDTH, kind, FRAMES);
  printf("drawing %d frames with %s semaphores\n", FRAMES, kind_name(kind));
  draw_frames(queue, &screen, FRAMES);
  for (uint32_t frame = 1; frame <= FRAMES; frame++)
    expect_frame(&screen, screen_get_picture(&screen, frame), frame, "Vulkan's image");
  printf("every pixel is right\n");
  if (path) save_picture(screen_get_picture(&screen, FRAMES), path);
  screen_close(&screen);
}

int main(int argc, char **argv) {
  if (argc != 2 && argc != 3) errx(EXIT_USAGE, "usage: frames DEVICE_SELECTOR [FILE]");
  setvbuf(stdout, NULL, _IOLBF, 0);
  interop_queue *queue = open_queue_or_skip(argv[1]);
  vulkan_open(queue);
  if (takes_kind(queue, INTEROP_SEMAPHORE_TIMELINE)) show_frames(queue, INTEROP_SEMAPHORE_TIMELINE, argv[2]);
  if (takes_kind(queue, INTEROP_SEMAPHORE_BINARY)) show_frames(queue, INTEROP_SEMAPHORE_BINARY, argv[2]);
  interop_queue_release(queue);
  vulkan_close();
  return 0;
}
