/* frame_speed [CUDA_SELECTOR]: times a 32 MiB frame from CUDA to a Vulkan image, through the library and by hand. */
#include "common/example.h"
#include "raw_frames.h"
#include "scene.h"

enum { WIDTH = 4096, HEIGHT = 2048, FRAMES_IN_ROUND = 16, MOST_SAMPLES = 201 };
static const double seconds_of_samples = 0.8, target_ratio = 1.1, target_microseconds = 30;

enum side { LIBRARY, BY_HAND };

/* Both sides import the same memory and semaphores, so only the calls differ. */
struct contest {
  struct scene scene;
  struct raw_frames raw;
  interop_range range;
};

/* Microseconds for each frame: from start to end, and of the host in the wait, launch and signal calls. */
struct samples {
  double frame[MOST_SAMPLES], calls[MOST_SAMPLES];
};

static void library_submit(const struct contest *contest, uint32_t frame) {
  const struct scene *scene = &contest->scene;
  const uint32_t delay = 0;
  const interop_arg vulkan_reads = interop_arg_buffer(scene->pixels, INTEROP_READ);
  const interop_arg args[] = {interop_arg_buffer(scene->pixels, INTEROP_WRITE | INTEROP_DISCARD),
                              interop_arg_value(&frame, sizeof frame), interop_arg_value(&delay, sizeof delay)};
  CHECK(interop_queue_wait_semaphore(scene->queue, scene->from_vulkan, frame - 1, 1, &vulkan_reads));
  CHECK(interop_queue_launch(scene->queue, scene->draw, &contest->range, 3, args));
  CHECK(interop_queue_signal_semaphore(scene->queue, scene->to_vulkan, frame, 1, &vulkan_reads));
}

static void submit(const struct contest *contest, enum side side) {
  const uint32_t frame = contest->scene.screen.turns + 1;
  side == LIBRARY ? library_submit(contest, frame) : raw_frames_submit(&contest->raw, frame);
}

static void check_frame(struct contest *contest, enum side side) {
  struct screen *screen = &contest->scene.screen;
  submit(contest, side);
  screen_show_and_keep(screen, false);
  expect_frame(screen, screen_get_picture(screen, screen->turns), screen->turns,
               side == LIBRARY ? "the library's picture" : "the hand-written picture");
}

/* Adds half of a sample. */
static void run_round(struct contest *contest, enum side side, double *frame, double *calls) {
  const double scale = 1e6 / FRAMES_IN_ROUND / 2, start = seconds_now();
  for (int i = 0; i < FRAMES_IN_ROUND; i++) {
    const double before = seconds_now();
    submit(contest, side);
    *calls += (seconds_now() - before) * scale;
    screen_show(&contest->scene.screen);
  }
  vulkan_finish();
  *frame += (seconds_now() - start) * scale;
}

/* A sample is two pairs of rounds in opposite orders, which cancels drift and any gain from going second. */
static size_t take_samples(struct contest *contest, struct samples sides[2]) {
  static const enum side order[] = {LIBRARY, BY_HAND, BY_HAND, LIBRARY};
  const double end = seconds_now() + seconds_of_samples;
  size_t count = 0;
  for (; count < MOST_SAMPLES && seconds_now() < end; count++)
    for (size_t i = 0; i < 4; i++)
      run_round(contest, order[i], &sides[order[i]].frame[count], &sides[order[i]].calls[count]);
  return count;
}

static int ascending(const void *first, const void *second) {
  return (*(const double *)first > *(const double *)second) - (*(const double *)first < *(const double *)second);
}

static double sort_for_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void report(struct samples sides[2], size_t count) {
  double ratios[MOST_SAMPLES];
  for (size_t i = 0; i < count; i++) ratios[i] = sides[LIBRARY].frame[i] / sides[BY_HAND].frame[i];
  const double ratio = sort_for_median(ratios, count), calls = sort_for_median(sides[LIBRARY].calls, count);
  printf("medians of %zu samples, each of %d frames a side\n", count, 2 * FRAMES_IN_ROUND);
  printf("frame: library %.1f us, by hand %.1f us\n", sort_for_median(sides[LIBRARY].frame, count),
         sort_for_median(sides[BY_HAND].frame, count));
  printf("ratio: %.3f, quartiles %.3f to %.3f (target %g: %s)\n", ratio, ratios[count / 4], ratios[count * 3 / 4],
         target_ratio, ratio <= target_ratio ? "met" : "missed");
  printf("host's time in the calls: library %.2f us (target %g: %s), by hand %.2f us\n", calls, target_microseconds,
         calls <= target_microseconds ? "met" : "missed", sort_for_median(sides[BY_HAND].calls, count));
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  struct contest contest = {.range = {.dimensions = 2, .global = {WIDTH, HEIGHT}, .group = {256, 1}}};
  struct scene *scene = &contest.scene;
  scene_open(scene, argc > 1 ? argv[1] : "cuda", INTEROP_SEMAPHORE_TIMELINE, WIDTH, HEIGHT);
  scene_import(scene, 0, false);
  contest.raw = raw_frames_open(&scene->screen, scene->draw, interop_queue_get_device(scene->queue), &contest.range);

  check_frame(&contest, LIBRARY);
  check_frame(&contest, BY_HAND);
  static struct samples sides[2];
  report(sides, take_samples(&contest, sides));

  raw_frames_close(&contest.raw);
  scene_close(scene);
  return 0;
}
