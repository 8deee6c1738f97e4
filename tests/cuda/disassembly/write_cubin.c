/* Usage: write_cubin portable|cuda TEXT OPTIONS FILE. Writes the library's cubin for sm_90 to FILE, and prints the
 * kernels that it would start early. Exits with 77 if there is no NVRTC.
 *
 * It is the library's own objects, with this in place of backends/cuda/check.c, which throws the result away. */
#include "backends/cuda/driver.h"

#include <err.h>
#include <interop/interop.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ANY_DRIVER = 20000, SKIPPED = 77 };

static struct cuda_image *image;

interop_status cuda_source_check(const struct source *source) {
  static struct cuda_device device = {.architecture = 90};
  const struct cuda_driver_traits driver = {.version = ANY_DRIVER, .records_overlap = true};
  char *log = NULL;
  const interop_status status = cuda_compile(source, &device, driver, &image, &log);
  free(log);
  return status;
}

int main(int argc, char **argv) {
  if (argc != 5) errx(2, "give a format, a text, its options and a file");
  const interop_format format = strcmp(argv[1], "portable") == 0 ? INTEROP_FORMAT_PORTABLE : INTEROP_FORMAT_CUDA_C;
  const interop_status status = interop_source_check(INTEROP_BACKEND_CUDA, format, argv[2], strlen(argv[2]), argv[3]);
  if (status != INTEROP_OK)
    errx(status == INTEROP_ERROR_UNAVAILABLE ? SKIPPED : 1, "%s", interop_last_error()->message);
  FILE *file = fopen(argv[4], "we");
  if (!file || fwrite(image->bytes, 1, image->size, file) != image->size || fclose(file) != 0) err(1, "%s", argv[4]);
  puts(image->bytes + image->size);
  free(image);
  return 0;
}
