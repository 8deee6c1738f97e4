#include "code/standard_folder.h"

#include "code/inflate.h"
#include "standard_headers.inc"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The program starts with the dialect, so that header can be empty. */
static const char subfolder[] = "interop", dialect[] = "interop/dialect.h";

static void unpack_headers(void) {
  inflate_text(packed_standard_headers, standard_headers);
  for (char *end = standard_headers; (end = strchr(end, '\f'));) *end++ = '\0';
}

/* Each ends in a NUL, and an empty name is last. */
static const char *names_and_texts(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, unpack_headers);
  return standard_headers;
}

static const char *next_string(const char *text) { return text + strlen(text) + 1; }

static void write_header(struct standard_folder *folder, const char *name, const char *original_path,
                         const char *text) {
  if (folder->error) return;
  const int file = openat(folder->descriptor, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0 || (original_path && dprintf(file, "#line 1 \"%s\"\n", original_path) < 0) ||
      dprintf(file, "%s", text) < 0)
    folder->error = errno;
  if (file >= 0 && close(file) != 0) folder->error = errno;
}

void standard_folder_create(struct standard_folder *folder, bool has_standard_headers) {
  const char *parent = secure_getenv("TMPDIR");
  *folder = (struct standard_folder){.parent = parent && *parent ? parent : P_tmpdir, .descriptor = -1};
  (void)snprintf(folder->path, sizeof folder->path, "%s/interop-XXXXXX", folder->parent);
  if (!mkdtemp(folder->path)) {
    folder->error = errno;
    *folder->path = '\0';
    return;
  }
  folder->descriptor = open(folder->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (folder->descriptor < 0 || mkdirat(folder->descriptor, subfolder, 0700) != 0) folder->error = errno;
  if (!has_standard_headers) return;
  for (const char *name = names_and_texts(); *name; name = next_string(next_string(name)))
    write_header(folder, name, NULL, next_string(name));
  write_header(folder, dialect, NULL, "");
}

void standard_folder_add_copy(struct standard_folder *folder, const char *original_path, const char *text) {
  char name[sizeof COPY_NAME + 20];
  (void)snprintf(name, sizeof name, COPY_NAME, folder->copy_count++);
  write_header(folder, name, original_path, text);
}

static void remove_contents(const struct standard_folder *folder) {
  for (const char *name = names_and_texts(); *name; name = next_string(next_string(name)))
    unlinkat(folder->descriptor, name, 0);
  for (size_t i = 0; i < folder->copy_count; i++) {
    char name[sizeof COPY_NAME + 20];
    (void)snprintf(name, sizeof name, COPY_NAME, i);
    unlinkat(folder->descriptor, name, 0);
  }
  unlinkat(folder->descriptor, dialect, 0);
  unlinkat(folder->descriptor, subfolder, AT_REMOVEDIR);
  close(folder->descriptor);
}

void standard_folder_remove(const struct standard_folder *folder) {
  if (folder->descriptor >= 0) remove_contents(folder);
  if (*folder->path) rmdir(folder->path);
}
