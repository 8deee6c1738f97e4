#include "code/cache_libraries.h"

#include "code/stamp.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cache_add_file(struct bytes *key, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return;
  const struct stamp stamp = stamp_of(&status);
  bytes_add_text(key, path);
  bytes_add(key, &stamp, sizeof stamp);
}

static bool starts_like_any(const char *name, const char *const *starts) {
  while (*starts && strncmp(name, *starts, strlen(*starts)) != 0) starts++;
  return *starts != NULL;
}

static void add_in_folder(struct bytes *key, const char *folder, const char *name) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX) cache_add_file(key, path);
}

void cache_add_folder(struct bytes *key, const char *folder, const char *const *starts) {
  DIR *listing = opendir(folder);
  if (!listing) return;
  for (const struct dirent *entry; (entry = readdir(listing));)
    if (starts_like_any(entry->d_name, starts)) add_in_folder(key, folder, entry->d_name);
  closedir(listing);
}

/* The layout that ldconfig has written since glibc 2.2, which may follow a table of an older one. */
static void add_from_loaders_table(struct bytes *key, const char *const *starts) {
  static const char magic[] = "glibc-ld.so.cache1.1";
  enum { HEADER_SIZE = 48 };
  struct {
    uint32_t flags, name, path, unused[3];
  } entry;
  struct bytes file = {0};
  const bool is_read = bytes_add_file(&file, AT_FDCWD, "/etc/ld.so.cache");
  bytes_add_text(&file, "");
  const char *table = is_read && !file.is_spoiled ? memmem(file.data, file.size, magic, strlen(magic)) : NULL;
  const size_t size = table ? (size_t)(file.data + file.size - table) : 0;
  uint32_t count = 0;
  if (size >= HEADER_SIZE) memcpy(&count, table + strlen(magic), sizeof count);
  key->is_spoiled |= file.is_spoiled || (is_read && !table);
  for (size_t at = HEADER_SIZE; count > 0 && at + sizeof entry <= size; at += sizeof entry, count--) {
    memcpy(&entry, table + at, sizeof entry);
    if (entry.name < size && entry.path < size && starts_like_any(table + entry.name, starts))
      cache_add_file(key, table + entry.path);
  }
  bytes_free(&file);
}

/* From malloc, or NULL. */
static Dl_serinfo *search_path_of(const void *address) {
  Dl_info library;
  void *handle;
  Dl_serinfo size, *path = NULL;
  if (dladdr1(address, &library, &handle, RTLD_DL_LINKMAP) && dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) == 0 &&
      (path = malloc(size.dls_size < sizeof size ? sizeof size : size.dls_size))) {
    *path = size;
    if (dlinfo(handle, RTLD_DI_SERINFO, path) == 0) return path;
  }
  free(path);
  return NULL;
}

void cache_add_loadable(struct bytes *key, const void *address, const char *const *starts, const char *const *signs) {
  Dl_serinfo *path = search_path_of(address);
  key->is_spoiled |= !path;
  const Dl_serpath *folders = path ? (const void *)((const char *)path + offsetof(Dl_serinfo, dls_serpath)) : NULL;
  for (size_t i = 0; path && i < path->dls_cnt; i++) {
    const size_t before = key->size;
    for (const char *const *sign = signs; sign && *sign; sign++) add_in_folder(key, folders[i].dls_name, *sign);
    if (!signs || key->size > before) cache_add_folder(key, folders[i].dls_name, starts);
  }
  free(path);
  add_from_loaders_table(key, starts);
}

struct loaded_search {
  struct bytes *paths;
  const char *const *starts;
};

static int note_loaded(struct dl_phdr_info *library, size_t size, void *data) {
  const struct loaded_search *search = data;
  const char *slash = strrchr(library->dlpi_name, '/');
  (void)size;
  if (slash && starts_like_any(slash + 1, search->starts)) bytes_add_text(search->paths, library->dlpi_name);
  return 0;
}

void cache_add_loaded(struct bytes *key, const char *const *starts, bool skips_known) {
  struct bytes paths = {0};
  dl_iterate_phdr(note_loaded, &(struct loaded_search){&paths, starts});
  key->is_spoiled |= paths.is_spoiled;
  for (size_t at = 0; at < paths.size; at += strlen(paths.data + at) + 1) {
    const char *path = paths.data + at;
    if (skips_known && key->data && memmem(key->data, key->size, path, strlen(path) + 1)) continue;
    bytes_add_text(key, "loaded");
    cache_add_file(key, path);
  }
  bytes_free(&paths);
}
