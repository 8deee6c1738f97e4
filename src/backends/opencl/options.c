#include "backends/opencl/options.h"

#include "backends/opencl/driver.h"
#include "base/options.h"
#include "base/text.h"
#include "code/precision.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GROWTH = 8 }; /* a folder's option takes at least 4 characters, and at most 26 once it names a descriptor */

/* Opens the folder if the word is one in quotes, or gives -1. `scratch` has room for the word. */
static int open_quoted_folder(const char *word, size_t length, char *scratch) {
  if (!memchr(word, '"', length)) return -1;
  char *end = scratch;
  for (size_t i = 0; i < length; i++)
    if (word[i] != '"') *end++ = word[i];
  *end = '\0';
  return open(scratch, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* Drivers split options only at plain spaces. One that can't take quotes gets such a folder by its descriptor. */
static void append_words(struct opencl_options *options, const char *from, bool renames_folders) {
  char *to = strchr(options->text, '\0');
  for (bool awaits_folder = false; *(from += strspn(from, TEXT_SPACES));) {
    const size_t length = options_word_length(from), flag = !awaits_folder && strncmp(from, "-I", 2) == 0 ? 2 : 0;
    const int folder =
        renames_folders && (awaits_folder || flag) ? open_quoted_folder(from + flag, length - flag, to) : -1;
    if (folder >= 0) options->folders[options->folder_count++] = folder;
    to += folder >= 0 ? sprintf(to, "%.*s/proc/self/fd/%d ", (int)flag, from, folder)
                      : sprintf(to, "%.*s ", (int)length, from);
    awaits_folder = length == flag;
    from += length;
  }
  if (to > options->text) to[-1] = '\0';
}

interop_status opencl_options_create(const struct module *module, const struct source *source,
                                     struct opencl_options *options) {
  /* Argument information lets a launch be checked. */
  static const char describe[] = "-cl-kernel-arg-info ";
  bool rounds_correctly = true;
  for (size_t i = 0; i < module->place_count; i++)
    rounds_correctly &= opencl_device_of(&module->places[i])->rounds_correctly;

  const char *precision = precision_cl_options(source, rounds_correctly);
  const bool drops_restrict =
      source->format == INTEROP_FORMAT_PORTABLE && opencl_device_of(module->places)->trips_on_restrict;
  const char *quirks = drops_restrict ? "-Drestrict= -D__restrict= -D__restrict__= " : "";
  const size_t length = strlen(source->options);
  *options =
      (struct opencl_options){.text = malloc(sizeof describe + strlen(precision) + strlen(quirks) + GROWTH * length),
                              .folders = malloc((length / 4 + 1) * sizeof *options->folders)};
  if (!options->text || !options->folders) {
    free(options->text);
    free(options->folders);
    return FAIL_NO_MEMORY();
  }
  (void)sprintf(options->text, "%s%s%s", source->format < INTEROP_FORMAT_SPIRV ? describe : "", precision, quirks);
  options->without_description = options->text + (source->format < INTEROP_FORMAT_SPIRV ? strlen(describe) : 0);
  append_words(options, source->options, opencl_device_of(module->places)->misreads_quoted_folders);
  return INTEROP_OK;
}

static char *replace_all(const char *text, const char *old, const char *new) {
  size_t size = strlen(text) + 1;
  for (const char *at = text; (at = strstr(at, old)); at += strlen(old)) size += strlen(new);
  char *result = malloc(size), *to = result;
  if (!result) return NULL;
  for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
    to = stpcpy(mempcpy(to, text, (size_t)(at - text)), new);
  (void)stpcpy(to, text);
  return result;
}

void opencl_options_name_folders(const struct opencl_options *options, char **log) {
  for (size_t i = 0; *log && i < options->folder_count; i++) {
    char link[sizeof "/proc/self/fd/2147483647/"], folder[PATH_MAX + 1];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d/", options->folders[i]);
    if (!strstr(*log, link) || !realpath(link, folder)) continue;
    (void)stpcpy(strchr(folder, '\0'), "/");
    char *named = replace_all(*log, link, folder);
    if (!named) return;
    free(*log);
    *log = named;
  }
}

void opencl_options_destroy(struct opencl_options *options) {
  for (size_t i = 0; i < options->folder_count; i++) close(options->folders[i]);
  free(options->folders);
  free(options->text);
}
