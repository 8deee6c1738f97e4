#include "code/cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A file's name is its id in hexadecimal, and an ending. The files with the same first digit are a group, with bounds
 * of its own, so that a store examines only a sixteenth of the files. */
enum { ID_DIGITS = 16, NAME_CAPACITY = 32, GROUP_FILES = 256, GROUP_BYTES = BYTES_MAX_SIZE, ABANDONED_SECONDS = 600 };
static const char finished[] = ".build", unfinished[] = ".part";

struct name {
  char text[NAME_CAPACITY];
};

static struct name name_of(uint64_t id, const char *ending) {
  struct name name;
  (void)snprintf(name.text, sizeof name.text, "%016" PRIx64 "%s", id, ending);
  return name;
}

static bool is_ours(const char *name, const char *ending) {
  return strspn(name, "0123456789abcdef") == ID_DIGITS && strcmp(name + ID_DIGITS, ending) == 0;
}

/* Under sudo, $HOME may still be the user's, who couldn't write to a ~/.cache that root had made. */
static bool is_own_home(const char *home) {
  struct stat status;
  return home && *home && stat(home, &status) == 0 && (geteuid() != 0 || status.st_uid == 0);
}

static bool find_path(char path[PATH_MAX]) {
  const char *start = secure_getenv("INTEROP_CACHE"), *rest = "";
  if (!start || !*start) {
    start = secure_getenv("XDG_CACHE_HOME");
    rest = "/interop";
    if (!start || *start != '/') {
      start = secure_getenv("HOME");
      rest = "/.cache/interop";
      if (!is_own_home(start)) return false;
    }
  }
  return snprintf(path, PATH_MAX, "%s%s/builds-%u", start, rest, geteuid()) < PATH_MAX;
}

static void make_folders(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    (void)mkdir(path, S_IRWXU);
  }
  (void)mkdir(path, S_IRWXU);
}

int cache_folder_open(void) {
  static const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  char path[PATH_MAX];
  if (!find_path(path)) return -1;
  int folder = open(path, flags);
  if (folder < 0 && errno == ENOENT) {
    make_folders(path);
    folder = open(path, flags);
  }
  if (folder < 0) return -1;
  /* Whoever can write there chooses the code that we run. */
  struct stat status;
  if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
    return folder;
  close(folder);
  return -1;
}

bool cache_folder_read(int folder, uint64_t id, struct bytes *contents) {
  return bytes_add_file(contents, folder, name_of(id, finished).text);
}

void cache_folder_touch(int folder, uint64_t id) {
  const struct name name = name_of(id, finished);
  struct stat status;
  /* A thousand ranks needn't all tell the file server. */
  if (fstatat(folder, name.text, &status, 0) == 0 && status.st_mtime != time(NULL))
    (void)utimensat(folder, name.text, NULL, AT_SYMLINK_NOFOLLOW);
}

struct member {
  struct timespec used;
  size_t size;
  uint64_t id;
};

static int newest_first(const void *one, const void *other) {
  const struct timespec a = ((const struct member *)one)->used, b = ((const struct member *)other)->used;
  if (a.tv_sec != b.tv_sec) return a.tv_sec > b.tv_sec ? -1 : 1;
  return a.tv_nsec > b.tv_nsec ? -1 : a.tv_nsec < b.tv_nsec;
}

/* Lists the group's other files, and removes on the way what killed writers have left. */
static void list_group(int folder, const char *newest, struct bytes *members) {
  const int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *listing = own >= 0 ? fdopendir(own) : NULL;
  if (!listing) {
    if (own >= 0) close(own);
    return;
  }
  for (const struct dirent *entry; (entry = readdir(listing));) {
    const char *name = entry->d_name;
    const bool is_member = name[0] == newest[0] && is_ours(name, finished) && strcmp(name, newest) != 0;
    struct stat status;
    if (!(is_member || is_ours(name, unfinished)) || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (is_member)
      bytes_add(members, &(struct member){status.st_mtim, (size_t)status.st_size, strtoull(name, NULL, 16)},
                sizeof(struct member));
    else if (time(NULL) - status.st_mtime > ABANDONED_SECONDS)
      (void)unlinkat(folder, name, 0);
  }
  closedir(listing);
}

static void make_room(int folder, const char *newest, size_t size) {
  struct bytes list = {0};
  list_group(folder, newest, &list);
  struct member *members = (void *)list.data;
  const size_t count = list.size / sizeof *members;
  if (count > 0) qsort(members, count, sizeof *members, newest_first);
  for (size_t i = 0; i < count; i++)
    if ((size += members[i].size) > GROUP_BYTES || i + 1 >= GROUP_FILES)
      (void)unlinkat(folder, name_of(members[i].id, finished).text, 0);
  bytes_free(&list);
}

void cache_folder_write(int folder, uint64_t id, const struct bytes *contents) {
  /* Writing past this limit would end the process with a signal. */
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || contents->size > limit.rlim_cur) return;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  const uint64_t writer[] = {id, (uint64_t)getpid(), (uintptr_t)&now, (uint64_t)now.tv_sec, (uint64_t)now.tv_nsec};
  const struct name aside = name_of(bytes_hash(writer, sizeof writer), unfinished), name = name_of(id, finished);
  const int file = openat(folder, aside.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file >= 0) {
    /* There is no fsync, as the checksum finds what a crash has cut short. */
    const bool is_written = write(file, contents->data, contents->size) == (ssize_t)contents->size;
    if (close(file) != 0 || !is_written || renameat(folder, aside.text, folder, name.text) != 0)
      (void)unlinkat(folder, aside.text, 0);
  }
  /* Afterwards, so that the last of several writers sees the files of all. */
  make_room(folder, name.text, contents->size);
}
