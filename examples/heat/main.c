/* Heat diffusion: a portable kernel takes the steps, and between them raw CUDA or OpenCL calls heat the plate. */
#include "heat/native_heater.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>

static const char usage[] = "Usage: heat [--size CELLS] [--steps COUNT] [SELECTOR]";

/* Returns the selector, or NULL for $INTEROP_DEVICE or else the best device. */
static const char *parse_arguments(int argc, char **argv, struct problem *problem) {
  static const struct option options[] = {{"size", required_argument, NULL, 'n'},
                                          {"steps", required_argument, NULL, 's'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
  for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    switch (option) {
    case 'n': problem->size = parse_number("--size", optarg, 16, 16384); break;
    case 's': problem->steps = parse_number("--steps", optarg, 1, 10000000); break;
    case 'h': puts(usage); exit(EXIT_SUCCESS);
    default: errx(EXIT_USAGE, "%s", usage);
    }
  }
  if (argc - optind > 1) errx(EXIT_USAGE, "%s", usage);
  return argv[optind];
}

static void draw(const float *cells, size_t size) {
  enum { COLUMNS = 64, LINES = 24 };
  static const char shades[] = " .:-=+*#%@";
  for (size_t line = 0; line < LINES; line++) {
    for (size_t column = 0; column < COLUMNS; column++) {
      const float warmth = (cells[line * size / LINES * size + column * size / COLUMNS] - COLD) / (HOT - COLD);
      putchar(shades[lroundf(fmaxf(warmth, 0) * (sizeof shades - 2))]);
    }
    putchar('\n');
  }
}

int main(int argc, char **argv) {
  struct problem problem = {.size = 512, .steps = 1000};
  interop_device *device;
  CHECK(interop_device_select(parse_arguments(argc, argv, &problem), &device));
  const interop_device_info *info = interop_device_get_info(device);
  const char *raw_call = native_heater_load(info->backend);

  float *result = allocate((size_t)problem.size * problem.size * sizeof *result);
  const double seconds =
      simulate_on_device(device, problem, raw_call != NULL ? heat_natively : heat_with_library, result);
  const float difference = check_against_host(problem, result);

  draw(result, problem.size);
  printf("Device:  %s (%s)\n", info->selector, info->name);
  printf("Work:    %u steps of %u x %u cells, heated by %s\n", problem.steps, problem.size, problem.size,
         raw_call != NULL ? raw_call : "interop_queue_fill");
  printf("Time:    %.1f ms, or %.1f us a step\n", seconds * 1e3, seconds * 1e6 / problem.steps);
  printf("Result:  matches the host; the largest difference is %g degrees\n", difference);
  free(result);
  return EXIT_SUCCESS;
}
