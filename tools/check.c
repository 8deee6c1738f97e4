/* interop-check: builds a portable source with every compiler that is installed. */
#include "check_log.h"

#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <interop/interop.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_TROUBLE = 2 };

static const char help[] =
    "Usage: interop-check [OPTION]... FILE\n"
    "Builds a portable kernel source with NVRTC, Intel's ocloc and each OpenCL driver, as far as they\n"
    "are installed, and prints each one's errors by file and line. It needs no GPU.\n\n"
    "  -D NAME[=VALUE], -U NAME, -I FOLDER, -ffast-math, -ffp-contract=fast\n"
    "              as in a program's options; the file's own folder is searched last\n"
    "  --help      print this\n"
    "  --version   print the library's version\n\n"
    "The exit status is 1 if a compiler refused the source, and 2 if the check couldn't be made.";

struct check {
  const char *file;
  char *text, *options;
  size_t size, passed, refused, troubles;
  FILE *report;
};

static void add_option(FILE *options, int flag, const char *value) {
  if (strchr(value, '"')) errx(EXIT_TROUBLE, "-%c%s has a double quote, which options can't carry", flag, value);
  fprintf(options, strpbrk(value, " \t\r\n\v\f") ? "-%c\"%s\" " : "-%c%s ", flag, value);
}

__attribute__((noreturn)) static void finish(FILE *report, int status) {
  if (fclose(report) != 0) err(EXIT_TROUBLE, "writing the output");
  exit(status);
}

static void read_arguments(int argc, char **argv, struct check *check) {
  static const struct option known[] = {{"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'V'}, {0}};
  const uint32_t version = interop_version();
  size_t size;
  FILE *options = open_memstream(&check->options, &size);
  if (!options) err(EXIT_TROUBLE, NULL);
  for (int option; (option = getopt_long(argc, argv, "hVD:U:I:f:", known, NULL)) != -1;) {
    if (option == 'h') puts(help);
    if (option == 'V') printf("interop-check %u.%u.%u\n", version / 1000000, version / 1000 % 1000, version % 1000);
    if (option == 'h' || option == 'V') finish(stdout, EXIT_SUCCESS);
    if (option == '?') errx(EXIT_TROUBLE, "try --help");
    if (option == 'f' && strcmp(optarg, "fast-math") != 0 && strcmp(optarg, "fp-contract=fast") != 0)
      errx(EXIT_TROUBLE, "-f%s is not an option of every compiler; try --help", optarg);
    if (!*optarg) errx(EXIT_TROUBLE, "-%c has no value", option);
    add_option(options, option, optarg);
  }
  if (optind + 1 != argc) errx(EXIT_TROUBLE, "give one file; try --help");
  check->file = argv[optind];
  add_option(options, 'I', dirname(strdupa(check->file)));
  if (fclose(options) != 0) err(EXIT_TROUBLE, NULL);
}

/* One byte past the limit is enough for the library to refuse it. */
static void read_source(struct check *check) {
  FILE *file = fopen(check->file, "re"), *text = open_memstream(&check->text, &check->size);
  if (!file || !text) err(EXIT_TROUBLE, "%s", check->file);
  char chunk[BUFSIZ];
  for (size_t length, total = 0; total <= INTEROP_MAX_PROGRAM_SIZE && (length = fread(chunk, 1, sizeof chunk, file));
       total += length)
    if (fwrite(chunk, 1, length, text) != length) err(EXIT_TROUBLE, "%s", check->file);
  if (ferror(file) || fclose(text) != 0) err(EXIT_TROUBLE, "%s", check->file);
  (void)fclose(file);
  if (check->size == 0) errx(EXIT_TROUBLE, "%s is empty", check->file);
}

/* Some compilers also print by themselves, and with no word of where the error is. */
static FILE *keep_output_to_ourselves(void) {
  FILE *report = fdopen(dup(STDOUT_FILENO), "w"), *complaints = fdopen(dup(STDERR_FILENO), "w");
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (!report || !complaints || nowhere < 0) err(EXIT_TROUBLE, "writing the output");
  stderr = complaints;
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  close(nowhere);
  return report;
}

static void report(struct check *check, const char *compiler, interop_status status) {
  const char *message = interop_last_error()->message, *cause = strstr(message, ": ");
  cause = cause ? cause + 2 : message;
  if (status == INTEROP_ERROR_INVALID_ARGUMENT) errx(EXIT_TROUBLE, "%s: %s", check->file, cause);
  if (status == INTEROP_OK) {
    check->passed++;
    fprintf(check->report, "%s: ok\n", compiler);
  } else if (status == INTEROP_ERROR_BUILD) {
    check->refused++;
    fprintf(check->report, "%s: FAILED\n", compiler);
    print_log(check->report, cause, check->file);
  } else {
    check->troubles += status != INTEROP_ERROR_UNAVAILABLE;
    fprintf(check->report, "%s: not checked: %s\n", compiler, cause);
  }
  (void)fflush(check->report);
}

static interop_status build_on(const struct check *check, interop_device *device) {
  interop_context *context;
  interop_program *program = NULL;
  interop_status status = interop_device_get_default_context(device, &context);
  if (status == INTEROP_OK)
    status =
        interop_program_create(context, INTEROP_FORMAT_PORTABLE, check->text, check->size, check->options, &program);
  interop_program_release(program);
  return status;
}

/* Devices of one name in a row have one compiler. */
static void check_opencl(struct check *check) {
  const interop_status status = interop_backend_check(INTEROP_BACKEND_OPENCL);
  if (status != INTEROP_OK) report(check, "opencl", status);
  const char *last_name = "";
  for (unsigned index = 0; status == INTEROP_OK; index++) {
    char title[320];
    interop_device *device;
    snprintf(title, sizeof title, "opencl:%u", index);
    if (interop_device_select(title, &device) != INTEROP_OK) break;
    const char *name = interop_device_get_info(device)->name;
    snprintf(title, sizeof title, "opencl:%u (%s)", index, name);
    if (strcmp(name, last_name) != 0) report(check, title, build_on(check, device));
    last_name = name;
  }
}

int main(int argc, char **argv) {
  static const struct {
    const char *title;
    interop_backend backend;
  } compilers[] = {{"cuda (NVRTC)", INTEROP_BACKEND_CUDA}, {"level_zero (ocloc)", INTEROP_BACKEND_LEVEL_ZERO}};
  struct check check = {0};
  read_arguments(argc, argv, &check);
  read_source(&check);
  check.report = keep_output_to_ourselves();
  for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++)
    report(&check, compilers[i].title,
           interop_source_check(compilers[i].backend, INTEROP_FORMAT_PORTABLE, check.text, check.size, check.options));
  check_opencl(&check);
  free(check.text);
  free(check.options);
  if (check.passed + check.refused == 0) warnx("no compiler could check %s", check.file);
  finish(check.report, check.refused ? EXIT_FAILURE : check.troubles || !check.passed ? EXIT_TROUBLE : EXIT_SUCCESS);
}
