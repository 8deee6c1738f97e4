/* interop-info: what libinterop can use on this machine, and why not the rest. */
#include "inventory.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static const char help[] =
    "Usage: interop-info [--json]\n"
    "Lists libinterop's backends with the reason for each that is missing, the devices with their\n"
    "selectors, which of them are the same hardware, and how buffers get from one to another.\n\n"
    "  --json      print JSON instead\n"
    "  --help      print this\n"
    "  --version   print the library's version\n\n"
    "INTEROP_DEVICE and INTEROP_DISABLE apply, as they do to any program.";

static int finish_output(void) {
  if (fclose(stdout) != 0) err(EXIT_FAILURE, "writing the output");
  return EXIT_SUCCESS;
}

static void print_version(void) {
  char version[32];
  format_library_version(version, sizeof version);
  printf("interop-info %s\n", version);
}

int main(int argc, char **argv) {
  static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'V'},
                                          {NULL, 0, NULL, 0}};
  void (*print)(const struct inventory *) = print_as_text;
  for (int option; (option = getopt_long(argc, argv, "hV", options, NULL)) != -1;) {
    switch (option) {
    case 'j': print = print_as_json; break;
    case 'h': puts(help); return finish_output();
    case 'V': print_version(); return finish_output();
    default: errx(EXIT_USAGE, "try --help");
    }
  }
  if (optind < argc) errx(EXIT_USAGE, "unexpected argument '%s'; try --help", argv[optind]);

  struct inventory inventory;
  inventory_take(&inventory);
  print(&inventory);
  inventory_free(&inventory);
  return finish_output();
}
