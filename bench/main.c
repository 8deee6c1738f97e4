/* interop-bench and its arguments. */
#include "bench.h"
#include "processes.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

struct options options = {.seconds = 1};

static struct {
  const char *json_path;
  char **patterns;
  int pattern_count;
} request;

static void print_help(void) {
  puts("Usage: interop-bench [OPTION]... [ROW]...\n"
       "Times libinterop against hand-written driver code, and prints a table and JSON.\n"
       "A ROW is a name or a pattern, such as 'launch*'. The default is all of them.\n\n"
       "  --json FILE     write the JSON there instead\n"
       "  --seconds N     sample each comparison for N seconds in all (default 1)\n"
       "  --processes N   take each figure as the median of N processes\n"
       "                  (default 5, but fewer for slow rows, and 1 with --quick)\n"
       "  --quick         only check that the rows work, on tiny sizes\n"
       "  --help          print this\n\n"
       "The exit status is 1 if a row failed. A missed target is not a failure.\n\nRows:");
  for (size_t i = 0; i < row_count; i++) printf("  %-20s %s\n", rows[i].name, rows[i].description);
}

static bool matches(const char *pattern, size_t row) { return fnmatch(pattern, rows[row].name, FNM_CASEFOLD) == 0; }

static double parse_seconds(const char *text) {
  char *end;
  const double seconds = strtod(text, &end);
  if (*end != 0 || !(seconds > 0 && seconds <= 60)) errx(EXIT_USAGE, "--seconds is '%s', not from 0 to 60", text);
  return seconds;
}

static size_t parse_processes(const char *text) {
  char *end;
  const long count = strtol(text, &end, 10);
  if (*end != 0 || count < 1 || count > MAX_PROCESSES)
    errx(EXIT_USAGE, "--processes is '%s', not from 1 to %d", text, MAX_PROCESSES);
  return (size_t)count;
}

static void parse_arguments(int argc, char **argv) {
  static const struct option known[] = {{"json", required_argument, NULL, 'j'},
                                        {"seconds", required_argument, NULL, 's'},
                                        {"processes", required_argument, NULL, 'p'},
                                        {"quick", no_argument, NULL, 'q'},
                                        {"help", no_argument, NULL, 'h'},
                                        {NULL, 0, NULL, 0}};
  for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
    switch (option) {
    case 'j': request.json_path = optarg; break;
    case 's': options.seconds = parse_seconds(optarg); break;
    case 'p': options.processes = parse_processes(optarg); break;
    case 'q': options.is_quick = true; break;
    case 'h': print_help(); exit(EXIT_SUCCESS);
    default: errx(EXIT_USAGE, "try --help");
    }
  }
  request.patterns = argv + optind;
  request.pattern_count = argc - optind;
  for (int i = 0; i < request.pattern_count; i++) {
    size_t row = 0;
    while (row < row_count && !matches(request.patterns[i], row)) row++;
    if (row == row_count) errx(EXIT_USAGE, "no row matches '%s'; --help lists them", request.patterns[i]);
  }
}

static bool is_requested(size_t row) {
  for (int i = 0; i < request.pattern_count; i++)
    if (matches(request.patterns[i], row)) return true;
  return request.pattern_count == 0;
}

int main(int argc, char **argv) {
  /* A child would print again whatever was still buffered at the fork. */
  setvbuf(stdout, NULL, _IOLBF, 0);
  parse_arguments(argc, argv);
  print_table_head();
  const struct result *results = run_in_processes(is_requested);
  putchar('\n');
  if (!write_json(request.json_path, results))
    err(EXIT_FAILURE, "%s", request.json_path ? request.json_path : "stdout");
  for (size_t row = 0; row < row_count; row++)
    if (results[row].outcome == FAILED) return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
