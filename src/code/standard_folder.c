#include "code/standard_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const unsigned char names_and_texts[] = {
#include "standard_headers.inc"
};

/* The program starts with the dialect, so that header can be empty. */
static const char subfolder[] = "interop", dialect[] = "interop/dialect.h";

static const char *next_string(const char *text) { return text + strlen(text) + 1; }

static bool write_header(int folder, const char *name, const char *text) {
  const int file = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return false;
  const bool is_written = dprintf(file, "%s", text) >= 0;
  return close(file) == 0 && is_written;
}

static bool fill(struct standard_folder *folder) {
  folder->descriptor = open(folder->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (folder->descriptor < 0 || mkdirat(folder->descriptor, subfolder, 0700) != 0) return false;
  for (const char *name = (const char *)names_and_texts; *name; name = next_string(next_string(name)))
    if (!write_header(folder->descriptor, name, next_string(name))) return false;
  return write_header(folder->descriptor, dialect, "");
}

interop_status standard_folder_create(struct standard_folder *folder) {
  const char *parent = secure_getenv("TMPDIR");
  if (!parent || !*parent) parent = P_tmpdir;
  char *path;
  if (asprintf(&path, "%s/interop-XXXXXX", parent) < 0) return FAIL_NO_MEMORY();
  *folder = (struct standard_folder){path, -1};
  if (mkdtemp(path) && fill(folder)) return INTEROP_OK;
  error_record(INTEROP_ERROR_UNAVAILABLE, INTEROP_BACKEND_NONE, errno,
               "the standard headers can't be written to %s (%s); set TMPDIR to a folder that has room", parent,
               strerror(errno));
  standard_folder_remove(folder);
  return INTEROP_ERROR_UNAVAILABLE;
}

void standard_folder_remove(struct standard_folder *folder) {
  if (!folder->path) return;
  if (folder->descriptor >= 0) {
    for (const char *name = (const char *)names_and_texts; *name; name = next_string(next_string(name)))
      unlinkat(folder->descriptor, name, 0);
    unlinkat(folder->descriptor, dialect, 0);
    unlinkat(folder->descriptor, subfolder, AT_REMOVEDIR);
    close(folder->descriptor);
  }
  rmdir(folder->path);
  free(folder->path);
  folder->path = NULL;
}
