#include "code/cache_inputs.h"

#include "code/token.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A record is one of these bytes, a folder, a name and a text, each with a NUL, and for the last two kinds a stamp. */
enum input_kind {
  INPUT_NOTHING,     /* stands for every path below it too */
  INPUT_NO_FILE,     /* nothing, or a folder */
  INPUT_SAME_FOLDER, /* the folder is the one in the text */
  INPUT_SYSTEM_FILE, /* known by its stamp, as a build may read a thousand */
  INPUT_USERS_FILE   /* known by its text, as an edit needn't change the stamp */
};

struct input {
  enum input_kind kind;
  const struct header *header;
  size_t folder_length, length; /* of the start of its path that is recorded */
};

static bool is_missing(void) { return errno == ENOENT || errno == ENOTDIR; }

static size_t folder_length(const char *path, size_t length) {
  const char *slash = memrchr(path, '/', length);
  return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Thousands of paths begin with the same few folders that don't exist. */
static struct input input_of_missing(const struct header *header) {
  char path[PATH_MAX];
  struct stat status;
  struct input input = {INPUT_NO_FILE, header, 0, strlen(header->path)};
  (void)snprintf(path, sizeof path, "%s", header->path);
  for (char *slash; (slash = strrchr(path, '/')) && slash > path;) {
    *slash = '\0';
    if (stat(path, &status) == 0 || !is_missing()) break;
    if (slash[-1] != '/') input = (struct input){INPUT_NOTHING, header, 0, (size_t)(slash - path)};
  }
  input.folder_length = folder_length(header->path, input.length);
  return input;
}

static struct input input_of(const struct header *header) {
  const size_t length = strlen(header->path), folder = folder_length(header->path, length);
  if (header->same_as) return (struct input){INPUT_SAME_FOLDER, header, folder, folder};
  if (!header->text) return input_of_missing(header);
  return (struct input){header->is_system ? INPUT_SYSTEM_FILE : INPUT_USERS_FILE, header, folder, length};
}

static int by_folder(const void *one, const void *other) {
  const struct input *a = one, *b = other;
  if (a->folder_length != b->folder_length) return a->folder_length < b->folder_length ? -1 : 1;
  const int order = memcmp(a->header->path, b->header->path, a->length < b->length ? a->length : b->length);
  if (order != 0) return order;
  return a->length != b->length ? (a->length < b->length ? -1 : 1) : (int)a->kind - (int)b->kind;
}

static void add_part(struct bytes *inputs, const char *start, size_t length) {
  bytes_add(inputs, start, length);
  bytes_add_text(inputs, "");
}

static void add_input(struct bytes *inputs, const struct input *input) {
  const struct header *header = input->header, *other = header->same_as;
  bytes_add(inputs, &(char){(char)input->kind}, 1);
  add_part(inputs, header->path, input->folder_length);
  add_part(inputs, header->path + input->folder_length, input->length - input->folder_length);
  if (other)
    add_part(inputs, other->path, folder_length(other->path, strlen(other->path)));
  else
    bytes_add_text(inputs, input->kind == INPUT_USERS_FILE ? header->text : "");
  if (input->kind >= INPUT_SYSTEM_FILE) bytes_add(inputs, &header->stamp, sizeof header->stamp);
}

static void add_headers(struct bytes *inputs, const struct header *first) {
  struct bytes list = {0};
  for (const struct header *header = first; header; header = header->next) {
    const struct input input = input_of(header);
    bytes_add(&list, &input, sizeof input);
  }
  struct input *sorted = (void *)list.data;
  const size_t count = list.size / sizeof *sorted;
  if (count > 0) qsort(sorted, count, sizeof *sorted, by_folder);
  for (size_t i = 0; i < count; i++)
    if (i == 0 || by_folder(&sorted[i - 1], &sorted[i]) != 0) add_input(inputs, &sorted[i]);
  inputs->is_spoiled |= list.is_spoiled;
  bytes_free(&list);
}

/* Where the text pastes tokens, the first part of such a name counts too. */
static bool reads_clock(const char *text) {
  static const char *const macros[] = {"__DATE__", "__TIME__", "__TIMESTAMP__"};
  if (!strstr(text, "__DA") && !strstr(text, "__TI")) return false;
  struct lexer lexer = {.at = text};
  for (struct token token; (token = token_next(&lexer)).kind != TOKEN_END;)
    for (size_t i = 0; i < sizeof macros / sizeof *macros; i++)
      if (token.length >= strlen("__DA") && strncmp(macros[i], token.start, token.length) == 0) return true;
  return false;
}

static bool is_predictable(const char *source, const char *options, const struct headers *headers) {
  for (const struct header *header = headers->first; header; header = header->next)
    if (header->text && reads_clock(header->text)) return false;
  return !reads_clock(source) && !strstr(options, "__DA") && !strstr(options, "__TI");
}

void cache_inputs_record(const char *source, const char *options, const struct system_headers *system,
                         struct bytes *inputs) {
  struct headers headers;
  if (QUIETLY(headers_find_all_or_none(source, options, system, &headers)) == INTEROP_OK && headers.is_complete &&
      is_predictable(source, options, &headers))
    add_headers(inputs, headers.first);
  else
    inputs->is_spoiled = true;
  headers_free(&headers);
}

struct record {
  enum input_kind kind;
  const char *folder, *name, *text, *stamp;
};

/* Gives where the next record starts, or NULL if this one is cut short. */
static const char *read_record(const char *at, const char *end, struct record *record) {
  record->kind = (enum input_kind) * at++;
  const char **const parts[] = {&record->folder, &record->name, &record->text};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    *parts[i] = at;
    if (!(at = memchr(at, '\0', (size_t)(end - at)))) return NULL;
    at++;
  }
  record->stamp = at;
  const size_t size = record->kind >= INPUT_SYSTEM_FILE ? sizeof(struct stamp) : 0;
  return size <= (size_t)(end - at) ? at + size : NULL;
}

static bool has_text(int folder, const char *name, const char *text) {
  struct bytes file = {0};
  bool is_same = bytes_add_file(&file, folder, name);
  const size_t mark = is_same && file.size >= 3 && memcmp(file.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
  is_same = is_same && file.size - mark == strlen(text) && memcmp(file.data + mark, text, file.size - mark) == 0;
  bytes_free(&file);
  return is_same;
}

static bool record_holds(int folder, const struct record *record, bool is_strict) {
  struct stat status, other;
  if (fstatat(folder, record->name, &status, AT_EMPTY_PATH) != 0) return record->kind <= INPUT_NO_FILE && is_missing();
  const struct stamp stamp = stamp_of(&status);
  switch (record->kind) {
  case INPUT_NO_FILE: return S_ISDIR(status.st_mode);
  case INPUT_SAME_FOLDER:
    return stat(*record->text ? record->text : ".", &other) == 0 && other.st_dev == status.st_dev &&
           other.st_ino == status.st_ino;
  case INPUT_SYSTEM_FILE: return memcmp((const char *)&stamp, record->stamp, sizeof stamp) == 0;
  case INPUT_USERS_FILE:
    return S_ISREG(status.st_mode) && (!is_strict || memcmp((const char *)&stamp, record->stamp, sizeof stamp) == 0) &&
           has_text(folder, record->name, record->text);
  default: return false;
  }
}

/* Walking a long path takes most of a stat's time, so each folder is opened once. */
bool cache_inputs_hold(const char *inputs, size_t size, bool is_strict) {
  const char *opened = NULL;
  int folder = -1;
  bool holds = true, folder_is_missing = false;
  struct record record;
  for (const char *at = inputs; holds && size > 0 && at < inputs + size;) {
    if (!(holds = (at = read_record(at, inputs + size, &record)) != NULL)) break;
    if (!opened || strcmp(opened, record.folder) != 0) {
      if (folder >= 0) close(folder);
      opened = record.folder;
      folder = open(*opened ? opened : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
      folder_is_missing = folder < 0 && is_missing();
    }
    holds = folder >= 0 ? record_holds(folder, &record, is_strict) : folder_is_missing && record.kind <= INPUT_NO_FILE;
  }
  if (folder >= 0) close(folder);
  return holds;
}
