/* Has the library look for NVRTC, on a double of the driver with the given GPU and version. Prints the outcome, and
 * then the libraries that are loaded, in their order. Usage: find_nvrtc DOUBLE ARCHITECTURE DRIVER_VERSION */
#include "cuda_double.h"

#include <err.h>
#include <interop/interop.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

static int print_library(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  return puts(library->dlpi_name) < 0;
}

int main(int argc, char **argv) {
  const struct cuda_double *fake = argc == 4 && dlopen(argv[1], RTLD_NOW) ? cuda_double_find() : NULL;
  if (!fake) errx(2, "give the double's file, an architecture and a driver's version");
  const int architecture = (int)strtol(argv[2], NULL, 10);
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, architecture / 10);
  fake->set_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, architecture % 10);
  fake->set_driver_version((int)strtol(argv[3], NULL, 10));

  interop_device *device;
  interop_context *context;
  interop_program *program;
  if (interop_device_select("cuda", &device) != INTEROP_OK ||
      interop_device_get_default_context(device, &context) != INTEROP_OK)
    errx(1, "%s", interop_last_error()->message);
  /* The header needs a temporary folder. Any NVRTC refuses the option before it compiles. */
  static const char source[] = "#include <math.h>\n";
  const interop_status status =
      interop_program_create(context, INTEROP_FORMAT_PORTABLE, source, sizeof source, "--unknown", &program);
  printf("%s %s\n", status == INTEROP_ERROR_BUILD ? "found" : "none", getauxval(AT_SECURE) ? "secure" : "plain");
  return dl_iterate_phdr(print_library, NULL);
}
