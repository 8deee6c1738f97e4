/* Usage: build_source TEXT OPTIONS. Builds portable text on the default device, to fill the cache for another process.
 */
#include <err.h>
#include <interop/interop.h>
#include <string.h>

int main(int argc, char **argv) {
  if (argc != 3) errx(2, "give a text and its options");
  interop_device *device;
  interop_context *context;
  interop_program *program;
  if (interop_device_select(NULL, &device) != INTEROP_OK ||
      interop_device_get_default_context(device, &context) != INTEROP_OK ||
      interop_program_create(context, INTEROP_FORMAT_PORTABLE, argv[1], strlen(argv[1]), argv[2], &program) !=
          INTEROP_OK)
    errx(1, "%s", interop_last_error()->message);
  interop_program_release(program);
  return 0;
}
