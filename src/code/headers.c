#include "code/headers.h"

#include "base/options.h"
#include "base/text.h"
#include "code/headers_named.h"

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
  char path[]; /* empty, or ends in a slash */
};

struct scan {
  struct headers *headers;
  struct header **end;
  void *paths, *folders; /* trees of the headers' paths, and of struct folder */
  char *searched;        /* the options' folders, each with a slash and a NUL, up to an empty one */
  size_t path_count, bytes;
};

static interop_status give_up(const struct scan *scan) {
  scan->headers->is_complete = false;
  return INTEROP_OK;
}

static bool brings_files(const char *option) {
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

static interop_status read_options(struct scan *scan, const char *options) {
  char *to = scan->searched = malloc(strlen(options) + 2);
  if (!to) return FAIL_NO_MEMORY();
  while (*options) {
    char *end = copy_word(&options, to);
    if (end == to + 2 && to[0] == '-' && strchr("DIU", to[1])) end = copy_word(&options, end);
    /* Compilers disagree on what an equals sign after -I means. */
    if (brings_files(to) || strncmp(to, "-I=", 3) == 0 || strstr(to, "__has_include")) give_up(scan);
    if (strncmp(to, "-I", 2) != 0) continue;
    memmove(to, to + 2, (size_t)(end - to - 2));
    to = stpcpy(end - 2, "/") + 1;
  }
  *to = '\0';
  return INTEROP_OK;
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
static interop_status find_first_path(struct scan *scan, const char *path, char first_path[PATH_MAX]) {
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
  if (!known || *known != folder) free(folder);
  if (!known) return FAIL_NO_MEMORY();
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
  if (strncmp(text, byte_order_mark, 3) == 0) memmove(text, text + 3, size - 2);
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
  bool is_new;
  TRY(list_path(scan, path, &header, &is_new));
  if (!is_new) return INTEROP_OK;
  struct stat status;
  if (stat(path, &status) != 0) return errno == ENOENT || errno == ENOTDIR ? INTEROP_OK : give_up(scan);
  if (S_ISDIR(status.st_mode)) return INTEROP_OK; /* compilers pass over it */
  if (!S_ISREG(status.st_mode)) return give_up(scan);
  TRY(find_first_path(scan, header->path, path));
  if (!*path) return give_up(scan);
  TRY(list_path(scan, path, &first, &is_new));
  if (first != header) header->same_as = first;
  return is_new || first == header ? read_text(scan, first, (size_t)status.st_size) : INTEROP_OK;
}

static interop_status probe_everywhere(struct scan *scan, const char *includer, struct token name) {
  TRY(probe(scan, "", 0, name));
  if (*name.start == '/') return INTEROP_OK;
  for (const char *folder = scan->searched; *folder; folder += strlen(folder) + 1)
    TRY(probe(scan, folder, (int)strlen(folder), name));
  return probe(scan, includer, folder_length(includer), name);
}

static interop_status follow_includes(struct scan *scan, const char *path, const char *text) {
  /* Some compilers end a line at a carriage return alone, and the lexer doesn't. */
  for (const char *at = text; (at = strchr(at, '\r'));)
    if (*++at != '\n') give_up(scan);
  struct lexer lexer = {.at = text};
  struct token name;
  for (enum naming naming; (naming = headers_next_name(&lexer, &name)) != NAMING_END;)
    TRY(naming == NAMING_FILE ? probe_everywhere(scan, path, name) : give_up(scan));
  return INTEROP_OK;
}

static void keep(void *path) { (void)path; }
static void free_folder(void *folder) { free(folder); }

interop_status headers_find(const char *source, const char *options, struct headers *headers) {
  *headers = (struct headers){.is_complete = true};
  struct scan scan = {.headers = headers, .end = &headers->first};
  interop_status status = read_options(&scan, options);
  if (status == INTEROP_OK) status = follow_includes(&scan, "", source);
  for (const struct header *header = headers->first; header && status == INTEROP_OK; header = header->next)
    if (header->text) status = follow_includes(&scan, header->path, header->text);
  tdestroy(scan.paths, keep);
  tdestroy(scan.folders, free_folder);
  free(scan.searched);
  if (status != INTEROP_OK) headers_free(headers);
  return status;
}

void headers_free(struct headers *headers) {
  for (struct header *header; (header = headers->first);) {
    headers->first = header->next;
    free((void *)header->text);
    free(header);
  }
}
