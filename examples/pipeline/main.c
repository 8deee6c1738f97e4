/* An image pipeline whose three stages can each run on any device of any backend. There is no copy, event or wait
 * between them here: each stage says what it reads and writes, and the library orders them and moves the data. */
#include "common/example.h"

#include <getopt.h>
#include <stdio.h>

enum { STAGE_COUNT = 3, BYTES_PER_PIXEL = 3 };

static const char usage[] = "Usage: pipeline [--size PIXELS] [--output FILE.ppm] [RENDER [BLUR [SHADE]]]\n"
                            "Each stage takes a selector, such as cuda or opencl:1, or else the default device.";

struct stage {
  const char *name;
  size_t element_size; /* of its output */
  const char *selector;
  interop_queue *queue;
  interop_kernel *kernel;
  interop_buffer *output;
};

struct picture {
  int32_t size;
  const char *path;
};

static void parse_arguments(int argc, char **argv, struct picture *picture, struct stage *stages) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                          {"size", required_argument, NULL, 'n'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
  for (int option; (option = getopt_long(argc, argv, "ho:", options, NULL)) != -1;) {
    switch (option) {
    case 'o': picture->path = optarg; break;
    case 'n': picture->size = (int32_t)parse_number("--size", optarg, 1, 16384); break;
    case 'h': puts(usage); exit(EXIT_SUCCESS);
    default: errx(EXIT_USAGE, "%s", usage);
    }
  }
  if (argc - optind > STAGE_COUNT) errx(EXIT_USAGE, "%s", usage);
  for (int i = optind; i < argc; i++) stages[i - optind].selector = argv[i];
}

static void open_stage(struct stage *stage, size_t pixels) {
  interop_device *device;
  CHECK(interop_device_select(stage->selector, &device));
  CHECK(interop_queue_create(NULL, device, 0, &stage->queue));
  stage->kernel = create_kernel(stage->queue, stage->name);
  /* If the next stage is the same GPU under the other API, it uses this very memory. */
  CHECK(interop_buffer_create(stage->queue, pixels, stage->element_size, INTEROP_BUFFER_SHAREABLE, &stage->output));
}

/* `input` is the previous stage's output, or NULL for the first. */
static void submit_stage(const struct stage *stage, interop_buffer *input, int32_t size) {
  const interop_range range = range_covering((size_t)size, (size_t)size);
  const interop_arg args[] = {
      interop_arg_buffer(stage->output, INTEROP_WRITE | INTEROP_DISCARD),
      interop_arg_value(&size, sizeof size),
      interop_arg_buffer(input, INTEROP_READ),
  };
  CHECK(interop_queue_launch(stage->queue, stage->kernel, &range, input != NULL ? 3 : 2, args));
}

static void print_stage(const struct stage *stage, const struct stage *previous) {
  const interop_device_info *info = interop_device_get_info(interop_queue_get_device(stage->queue));
  printf("%-7s on %s (%s)", stage->name, info->selector, info->name);
  if (previous != NULL) {
    interop_route route;
    CHECK(interop_queue_get_route(previous->queue, stage->queue, INTEROP_BUFFER_SHAREABLE, &route));
    printf(", by the route %s", interop_route_name(route));
  }
  putchar('\n');
}

static void write_picture(struct picture picture, const struct stage *last) {
  const size_t size = interop_buffer_get_size(last->output);
  void *pixels = allocate(size);
  CHECK(interop_queue_read(last->queue, last->output, 0, size, pixels));
  CHECK(interop_queue_wait(last->queue));

  FILE *file = fopen(picture.path, "wb");
  if (file == NULL) err(EXIT_FAILURE, "%s", picture.path);
  fprintf(file, "P6\n%d %d\n255\n", picture.size, picture.size);
  if (fwrite(pixels, 1, size, file) != size || fclose(file) != 0) err(EXIT_FAILURE, "%s", picture.path);
  free(pixels);
  printf("Wrote %s\n", picture.path);
}

int main(int argc, char **argv) {
  struct picture picture = {.size = 1024, .path = "pipeline.ppm"};
  struct stage stages[STAGE_COUNT] = {{.name = "render", .element_size = sizeof(uint16_t)},
                                      {.name = "blur", .element_size = sizeof(uint16_t)},
                                      {.name = "shade", .element_size = BYTES_PER_PIXEL}};
  parse_arguments(argc, argv, &picture, stages);

  for (int i = 0; i < STAGE_COUNT; i++) open_stage(&stages[i], (size_t)picture.size * (size_t)picture.size);
  for (int i = 0; i < STAGE_COUNT; i++) submit_stage(&stages[i], i > 0 ? stages[i - 1].output : NULL, picture.size);
  for (int i = 0; i < STAGE_COUNT; i++) print_stage(&stages[i], i > 0 ? &stages[i - 1] : NULL);
  write_picture(picture, &stages[STAGE_COUNT - 1]);

  for (int i = 0; i < STAGE_COUNT; i++) {
    interop_buffer_release(stages[i].output);
    interop_kernel_release(stages[i].kernel);
    interop_queue_release(stages[i].queue);
  }
  return EXIT_SUCCESS;
}
