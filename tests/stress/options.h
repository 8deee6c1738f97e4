/* Command lines of the form `program [--name NUMBER]... [SELECTOR]...`. */
#ifndef STRESS_OPTIONS_H
#define STRESS_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

struct number_option {
  const char *name, *meaning;
  uint64_t *value; /* holds the default */
  uint64_t lowest, highest;
};

/* Returns the index of the first selector. Prints the usage and exits for --help or a mistake. */
int options_parse(int argc, char **argv, const char *purpose, size_t count, const struct number_option *options);

double seconds_now(void);

#endif
