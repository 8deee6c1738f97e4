#include "code/headers.h"

#include "base/options.h"
#include "base/text.h"
#include "code/headers_named.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A folder goes by the first path that led to it. Otherwise "../a/b.h" in a/b.h would give paths without end. */
struct folder {
  dev_t device;
  ino_t inode;
  bool is_system;
  char path[]; /* empty, or ends in a slash */
};

struct scan {
  struct headers *headers;
  struct header **end;
  const struct system_headers *system; /* NULL for headers_find */
  bool has_macro_folder;
  void *paths, *folders; /* trees of the headers' paths, and of struct folder */
  char *searched;        /* folders, each with a slash and a NUL, up to an empty one */
  size_t path_count, bytes;
};

static interop_status give_up(const struct scan *scan) {
  scan->headers->is_complete = false;
  return INTEROP_OK;
}

bool headers_option_brings_files(const char *option) {
  static const char *const starts[] = {
      "@",     "-i",        "--include", "--pre-include", "--imacros", "--sysroot",      "--config", "--options-file",
      "-optf", "--use-pch", "-use-pch",  "-fmodule",      "-Xclang",   "-Xpreprocessor", "-Wp,",     "-F"};
  for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
    if (strncmp(option, starts[i], strlen(starts[i])) == 0) return true;
  return false;
}

/* Copies the next word without its quotes, and gives the end of the copy. */
static char *copy_word(const char **options, char *to) {
  *options += strspn(*options, TEXT_SPACES);
  for (const char *end = *options + options_word_length(*options); *options < end; ++*options)
    if (**options != '"') *to++ = **options;
  *to = '\0';
  return to;
}

void headers_read_option(const char **options, char *to) {
  char *end = copy_word(options, to);
  if (end == to + 2 && to[0] == '-' && strchr("DIU", to[1])) copy_word(options, end);
}

static bool is_system_macro(const struct scan *scan, struct token name) {
  for (const char *const *start = scan->system ? scan->system->macros : NULL; start && *start; start++)
    if (token_starts_with(name, *start)) return true;
  return false;
}

/* Whether defining this macro could lead the system's macros out of their folder. */
static bool steers_system_macros(const struct scan *scan, struct lexer definition) {
  if (!scan->system || !scan->system->macro_folder) return false;
  const struct token name = token_next(&definition);
  const char *folder = scan->system->macro_folder, *part = memmem(folder, strlen(folder), name.start, name.length);
  return is_system_macro(scan, name) || (part && (part == folder || part[-1] == '/') && part[name.length] == '/');
}

static interop_status read_options(struct scan *scan, const char *options) {
  static const char intels[] = "include/"; /* Intel's compiler searches this unasked */
  const char *const *system = scan->system ? scan->system->folders : NULL;
  size_t size = strlen(options) + sizeof intels + 2;
  for (size_t i = 0; system && system[i]; i++) size += strlen(system[i]) + sizeof "/";
  char *to = scan->searched = malloc(size);
  if (!to) return FAIL_NO_MEMORY();
  while (*options) {
    headers_read_option(&options, to);
    /* Compilers disagree on what an equals sign after -I means. */
    if (headers_option_brings_files(to) || strncmp(to, "-I=", 3) == 0 || strcasestr(to, "_has_include")) give_up(scan);
    if (strncmp(to, "-D", 2) == 0 && steers_system_macros(scan, (struct lexer){.at = to + 2})) give_up(scan);
    if (strncmp(to, "-I", 2) != 0) continue;
    const size_t length = strlen(to + 2);
    to = stpcpy((char *)memmove(to, to + 2, length) + length, "/") + 1;
  }
  for (size_t i = 0; system && system[i]; i++) to = stpcpy(stpcpy(to, system[i]), "/") + 1;
  stpcpy(to, intels)[1] = '\0';
  return INTEROP_OK;
}

static bool is_system_folder(const struct scan *scan, const char *path) {
  char real[PATH_MAX], system[PATH_MAX];
  if (!scan->system || !scan->system->folders || !realpath(path, real)) return false;
  for (const char *const *folder = scan->system->folders; *folder; folder++)
    if (realpath(*folder, system) && strncmp(real, system, strlen(system)) == 0 && strchr("/", real[strlen(system)]))
      return true;
  return false;
}

static int compare_paths(const void *one, const void *other) { return strcmp(one, other); }

static int compare_folders(const void *one, const void *other) {
  const struct folder *a = one, *b = other;
  if (a->device != b->device) return a->device < b->device ? -1 : 1;
  return a->inode < b->inode ? -1 : a->inode > b->inode;
}

static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

/* Leaves `first_path` empty if the file's folder can't be examined, or the path would be too long. */
static interop_status find_first_path(struct scan *scan, const char *path, char first_path[PATH_MAX], bool *is_system) {
  const int length = folder_length(path);
  struct folder *folder = calloc(1, sizeof *folder + (size_t)length + 1);
  if (!folder) return FAIL_NO_MEMORY();
  memcpy(folder->path, path, (size_t)length);
  struct stat status;
  *first_path = '\0';
  if (stat(length ? folder->path : ".", &status) != 0) return free(folder), INTEROP_OK;
  folder->device = status.st_dev;
  folder->inode = status.st_ino;
  struct folder *const *known = tsearch(folder, &scan->folders, compare_folders);
  if (known && *known == folder)
    folder->is_system = is_system_folder(scan, length ? folder->path : ".");
  else
    free(folder);
  if (!known) return FAIL_NO_MEMORY();
  *is_system = (*known)->is_system;
  if (snprintf(first_path, PATH_MAX, "%s%s", (*known)->path, path + length) >= PATH_MAX) *first_path = '\0';
  return INTEROP_OK;
}

/* Whether the file has exactly `size` bytes, and no NUL. */
static bool read_whole(const char *path, char *text, size_t size) {
  const int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (file < 0) return false;
  const bool is_whole = read(file, text, size + 1) == (ssize_t)size;
  close(file);
  text[size] = '\0';
  return is_whole && strlen(text) == size;
}

static interop_status read_text(struct scan *scan, struct header *header, size_t size) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  if (size > HEADERS_MAX_BYTES - scan->bytes) return give_up(scan);
  scan->bytes += size;
  char *text = malloc(size + 1);
  if (!text) return FAIL_NO_MEMORY();
  if (!read_whole(header->path, text, size)) return free(text), give_up(scan);
  header->has_byte_order_mark = strncmp(text, byte_order_mark, 3) == 0;
  if (header->has_byte_order_mark) memmove(text, text + 3, size - 2);
  header->text = text;
  return INTEROP_OK;
}

/* Gives the path's entry, which is added if there is none. Past the limit it gives NULL. */
static interop_status list_path(struct scan *scan, const char *path, struct header **header, bool *is_new) {
  char *const *known = tfind(path, &scan->paths, compare_paths);
  *header = known ? (void *)(*known - offsetof(struct header, path)) : NULL;
  *is_new = false;
  if (known) return INTEROP_OK;
  if (scan->path_count == HEADERS_MAX_PATHS) return give_up(scan);
  struct header *made = calloc(1, sizeof *made + strlen(path) + 1);
  if (!made) return FAIL_NO_MEMORY();
  *scan->end = *header = made;
  scan->end = &made->next;
  scan->path_count++;
  *is_new = true;
  return tsearch(memcpy(made->path, path, strlen(path) + 1), &scan->paths, compare_paths) ? INTEROP_OK
                                                                                          : FAIL_NO_MEMORY();
}

static interop_status probe(struct scan *scan, const char *folder, int length, struct token name) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%.*s%.*s", length, folder, (int)name.length, name.start) >= PATH_MAX)
    return give_up(scan);
  struct header *header, *first;
  bool is_new, is_system = false;
  TRY(list_path(scan, path, &header, &is_new));
  if (!is_new) return INTEROP_OK;
  struct stat status;
  if (stat(path, &status) != 0) return errno == ENOENT || errno == ENOTDIR ? INTEROP_OK : give_up(scan);
  if (S_ISDIR(status.st_mode)) return INTEROP_OK; /* compilers pass over it */
  if (!S_ISREG(status.st_mode)) return give_up(scan);
  TRY(find_first_path(scan, header->path, path, &is_system));
  if (!*path) return give_up(scan);
  TRY(list_path(scan, path, &first, &is_new));
  if (first != header) header->same_as = first;
  if (!is_new && first != header) return INTEROP_OK;
  first->stamp = stamp_of(&status);
  first->is_system = is_system;
  return read_text(scan, first, (size_t)status.st_size);
}

static interop_status probe_folders(struct scan *scan, const char *includer, struct token name) {
  TRY(probe(scan, "", 0, name));
  if (*name.start == '/') return INTEROP_OK;
  for (const char *folder = scan->searched; *folder; folder += strlen(folder) + 1)
    TRY(probe(scan, folder, (int)strlen(folder), name));
  return probe(scan, includer, folder_length(includer), name);
}

static interop_status probe_everywhere(struct scan *scan, const char *includer, struct token name) {
  TRY(probe_folders(scan, includer, name));
  if (name.length >= PATH_MAX || memchr(name.start, '.', name.length)) return INTEROP_OK;
  /* NVRTC also tries this ending for a name that has none. */
  char longer[PATH_MAX + sizeof ".stdh"];
  const int length = snprintf(longer, sizeof longer, "%.*s.stdh", (int)name.length, name.start);
  return probe_folders(scan, includer, (struct token){.start = longer, .length = (uint32_t)length});
}

/* Probes each name below `name` in one folder. `name` is the end of `path`, which has room for PATH_MAX bytes. */
static interop_status probe_below(struct scan *scan, char *path, const char *name,
                                  int levels) { /* NOLINT(misc-no-recursion): three levels */
  DIR *listing = opendir(path);
  if (!listing) return errno == ENOENT || errno == ENOTDIR ? INTEROP_OK : give_up(scan);
  const size_t length = strlen(path);
  interop_status status = length + NAME_MAX + 2 < PATH_MAX ? INTEROP_OK : give_up(scan);
  for (const struct dirent *entry; status == INTEROP_OK && scan->headers->is_complete && (entry = readdir(listing));) {
    if (entry->d_name[0] == '.') continue;
    char *end = stpcpy(path + length, entry->d_name);
    status = probe_everywhere(scan, "", (struct token){.start = name, .length = (uint32_t)(end - name)});
    stpcpy(end, "/");
    if (status == INTEROP_OK && levels > 1) status = probe_below(scan, path, name, levels - 1);
  }
  closedir(listing);
  return status;
}

static interop_status probe_macro_folder(struct scan *scan) {
  char path[PATH_MAX];
  if (scan->has_macro_folder) return INTEROP_OK;
  scan->has_macro_folder = true;
  for (const char *folder = scan->searched; *folder; folder += strlen(folder) + 1) {
    if (snprintf(path, sizeof path, "%s%s", folder, scan->system->macro_folder) >= PATH_MAX) return give_up(scan);
    TRY(probe_below(scan, path, path + strlen(folder), 3));
  }
  return INTEROP_OK;
}

static interop_status follow_name(struct scan *scan, const struct header *includer, enum naming naming,
                                  struct token name) {
  const bool is_system = includer && includer->is_system;
  /* Angle brackets never mean the includer's folder, and the system's headers are many. */
  if (naming == NAMING_FILE)
    return probe_everywhere(scan, !includer || (is_system && name.start[-1] == '<') ? "" : includer->path, name);
  if (is_system && naming == NAMING_MACRO && is_system_macro(scan, name)) return probe_macro_folder(scan);
  /* The definition of a wrapper, whose uses are followed. */
  if (is_system && naming == NAMING_MACRO_TEST && strstr(includer->text, "_HAS_INCLUDE(")) return INTEROP_OK;
  return give_up(scan);
}

static bool defines_steering_macro(const struct scan *scan, const char *text) {
  struct lexer lexer = {.at = text};
  for (struct token token; (token = token_next(&lexer)).kind != TOKEN_END;)
    if (token.kind == TOKEN_DIRECTIVE && token_is(token_next(&lexer), "define") && steers_system_macros(scan, lexer))
      return true;
  return false;
}

/* The source has no `header`. */
static interop_status follow_includes(struct scan *scan, const struct header *header, const char *text) {
  if (scan->system && !scan->headers->is_complete) return INTEROP_OK;
  /* Some compilers end a line at a carriage return alone, and the lexer doesn't. */
  for (const char *at = text; (at = strchr(at, '\r'));)
    if (*++at != '\n') give_up(scan);
  if (scan->system && !(header && header->is_system) && defines_steering_macro(scan, text)) give_up(scan);
  struct lexer lexer = {.at = text};
  struct token name = {0};
  for (enum naming naming; (naming = headers_next_name(&lexer, &name)) != NAMING_END;)
    TRY(follow_name(scan, header, naming, name));
  return INTEROP_OK;
}

static void keep(void *path) { (void)path; }
static void free_folder(void *folder) { free(folder); }

interop_status headers_find_all_or_none(const char *source, const char *options, const struct system_headers *system,
                                        struct headers *headers) {
  *headers = (struct headers){.is_complete = true};
  struct scan scan = {.headers = headers, .end = &headers->first, .system = system};
  interop_status status = read_options(&scan, options);
  if (status == INTEROP_OK) status = follow_includes(&scan, NULL, source);
  for (const struct header *header = headers->first; header && status == INTEROP_OK; header = header->next)
    if (header->text) status = follow_includes(&scan, header, header->text);
  tdestroy(scan.paths, keep);
  tdestroy(scan.folders, free_folder);
  free(scan.searched);
  if (status != INTEROP_OK) headers_free(headers);
  return status;
}

interop_status headers_find(const char *source, const char *options, struct headers *headers) {
  return headers_find_all_or_none(source, options, NULL, headers);
}

void headers_free(struct headers *headers) {
  for (struct header *header; (header = headers->first);) {
    headers->first = header->next;
    free((void *)header->text);
    free(header);
  }
}
