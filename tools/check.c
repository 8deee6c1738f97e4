/* interop-check: builds a portable source with every compiler that is installed. */
#include "check_child.h"
#include "check_log.h"

#include <err.h>
#include <getopt.h>
#include <interop/interop.h>
#include <libgen.h>
#include <signal.h>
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

/* One compiler's turn. The child that runs the compiler fills in the rest. */
struct trial {
  interop_backend backend;
  unsigned index; /* of an OpenCL device */
  char title[320];
  bool is_skipped, is_last;
  interop_status status;
  char message[1 << 26]; /* only the pages that it fills take memory */
};

struct check {
  const char *file;
  char *text, *options;
  size_t size, passed, refused, troubles;
  struct trial *trial;
};

static void add_option(FILE *options, int flag, const char *value) {
  if (strchr(value, '"')) errx(EXIT_TROUBLE, "-%c%s has a double quote, which options can't carry", flag, value);
  fprintf(options, strpbrk(value, " \t\r\n\v\f") ? "-%c\"%s\" " : "-%c%s ", flag, value);
}

__attribute__((noreturn)) static void finish(int status) {
  if (fclose(stdout) != 0) err(EXIT_TROUBLE, "writing the output");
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
    if (option == 'h' || option == 'V') finish(EXIT_SUCCESS);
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

static void report(struct check *check) {
  const struct trial *trial = check->trial;
  const char *cause = strstr(trial->message, ": ");
  cause = cause ? cause + 2 : trial->message;
  if (trial->status == INTEROP_ERROR_INVALID_ARGUMENT) errx(EXIT_TROUBLE, "%s: %s", check->file, cause);
  if (trial->status == INTEROP_OK) {
    check->passed++;
    printf("%s: ok\n", trial->title);
  } else if (trial->status == INTEROP_ERROR_BUILD) {
    check->refused++;
    printf("%s: FAILED\n", trial->title);
    print_log(stdout, cause, check->file);
  } else {
    check->troubles += trial->status != INTEROP_ERROR_UNAVAILABLE;
    printf("%s: not checked: %s\n", trial->title, cause);
  }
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

static interop_device *opencl_device(unsigned index) {
  char selector[32];
  interop_device *device;
  snprintf(selector, sizeof selector, "opencl:%u", index);
  return interop_device_select(selector, &device) == INTEROP_OK ? device : NULL;
}

static interop_status build_on_opencl(const struct check *check, struct trial *trial) {
  const interop_status status = interop_backend_check(INTEROP_BACKEND_OPENCL);
  if (status != INTEROP_OK) return status;
  interop_device *device = opencl_device(trial->index);
  trial->is_skipped = !device;
  if (!device) return INTEROP_OK;
  const char *name = interop_device_get_info(device)->name;
  snprintf(trial->title, sizeof trial->title, "opencl:%u (%s)", trial->index, name);
  trial->is_last = !opencl_device(trial->index + 1);
  /* Devices of one name in a row have one compiler. */
  const interop_device *before = trial->index > 0 ? opencl_device(trial->index - 1) : NULL;
  trial->is_skipped = before && strcmp(name, interop_device_get_info(before)->name) == 0;
  return trial->is_skipped ? INTEROP_OK : build_on(check, device);
}

static void build(void *data) {
  const struct check *check = data;
  struct trial *trial = check->trial;
  trial->status =
      trial->backend == INTEROP_BACKEND_OPENCL
          ? build_on_opencl(check, trial)
          : interop_source_check(trial->backend, INTEROP_FORMAT_PORTABLE, check->text, check->size, check->options);
  snprintf(trial->message, sizeof trial->message, "%s", interop_last_error()->message);
}

/* Only the children start drivers, which a forked child couldn't use. */
static void check_backend(struct check *check, interop_backend backend, const char *title) {
  struct trial *trial = check->trial;
  unsigned index = 0;
  do {
    trial->backend = backend;
    trial->index = index++;
    trial->is_skipped = false;
    trial->is_last = true;
    snprintf(trial->title, sizeof trial->title, "%s", title);
    struct death death;
    if (!run_in_child(build, check, &death)) {
      check->refused++;
      printf("%s: FAILED\n", trial->title);
      print_death(stdout, &death, check->file);
    } else if (!trial->is_skipped) {
      report(check);
    }
  } while (!trial->is_last);
}

int main(int argc, char **argv) {
  struct check check = {.trial = share_with_children(sizeof *check.trial)};
  read_arguments(argc, argv, &check);
  read_source(&check);
  (void)signal(SIGCHLD, SIG_DFL); /* a parent that ignores it would leave no child to wait for */
  check_backend(&check, INTEROP_BACKEND_CUDA, "cuda (NVRTC)");
  check_backend(&check, INTEROP_BACKEND_LEVEL_ZERO, "level_zero (ocloc)");
  check_backend(&check, INTEROP_BACKEND_OPENCL, "opencl");
  free(check.text);
  free(check.options);
  if (check.passed + check.refused == 0) warnx("no compiler could check %s", check.file);
  finish(check.refused ? EXIT_FAILURE : check.troubles || !check.passed ? EXIT_TROUBLE : EXIT_SUCCESS);
}
