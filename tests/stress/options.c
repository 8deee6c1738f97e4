#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_OPTIONS = 16 };

static bool parse_number(const char *text, const struct number_option *option) {
  char *end = NULL;
  errno = 0;
  const uint64_t value = strtoull(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end || errno || value < option->lowest || value > option->highest) {
    fprintf(stderr, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'\n", option->name, option->lowest,
            option->highest, text);
    return false;
  }
  *option->value = value;
  return true;
}

int options_parse(int argc, char **argv, const char *purpose, size_t count, const struct number_option *options) {
  struct option known[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
  for (size_t i = 0; i < count; i++) known[i + 1] = (struct option){options[i].name, required_argument, NULL, (int)i};
  int found = 0;
  do {
    found = getopt_long(argc, argv, "h", known, NULL);
    if (found == -1) return optind;
  } while ((size_t)found < count && parse_number(optarg, &options[found]));

  FILE *file = found == 'h' ? stdout : stderr;
  fprintf(file, "usage: %s [OPTION]... [SELECTOR]...\n%s\nWithout a selector it uses every device.\n", *argv, purpose);
  for (size_t i = 0; i < count; i++)
    fprintf(file, "  --%-9s N  %s (%" PRIu64 ")\n", options[i].name, options[i].meaning, *options[i].value);
  exit(found == 'h' ? 0 : 2);
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
