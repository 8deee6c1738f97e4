#include "code/cache.h"

#include "base/options.h"
#include "base/settings.h"
#include "code/cache_folder.h"
#include "code/cache_inputs.h"
#include "code/cache_libraries.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An entry is this, and then its parts in order. */
enum part { PART_KEY, PART_INPUTS, PART_LOG, PART_CODE, PART_COUNT };
struct entry_header {
  uint64_t checksum; /* of all that follows it */
  uint64_t sizes[PART_COUNT];
};

static bool matches_any(const char *option, const char *const *patterns) {
  while (*patterns && fnmatch(*patterns, option, 0) != 0) patterns++;
  return *patterns != NULL;
}

/* Compilers split options differently around single quotes and backslashes, so those could hide a folder. */
static bool is_harmless(const char *option, const char *const *harmless) {
  static const char *const everywhere[] = {"-[DUI]?*", NULL};
  if (strncmp(option, "-I", 2) == 0 && strpbrk(option, "'\\")) return false;
  return matches_any(option, everywhere) || matches_any(option, harmless);
}

static void add_options(struct cache *cache, const struct source *source, const char *const *harmless, char *option) {
  static const char *const debugging[] = {"-[gG]*", "*line*info", "--device-debug", NULL};
  bool names_folder = false;
  for (const char *rest = source->users_options; *rest;) {
    headers_read_option(&rest, option);
    if (!is_harmless(option, harmless)) cache_turn_off(cache);
    names_folder |= matches_any(option, debugging);
  }
  bytes_add_text(&cache->key, source->users_options);
  /* The library's own folder of headers has another name each time, and the code stands for what is in it. */
  for (const char *rest = source->options; *rest;) {
    headers_read_option(&rest, option);
    if (strncmp(option, "-I", 2) != 0) bytes_add_text(&cache->key, option);
  }
  char folder[PATH_MAX] = "";
  if (names_folder && !getcwd(folder, sizeof folder)) cache_turn_off(cache);
  bytes_add_text(&cache->key, "");
  bytes_add_text(&cache->key, folder);
}

/* Two builds of the library may have one version, and yet treat a source or lay out an entry differently. */
static void add_library(struct bytes *key) {
  static const char inside = 0;
  Dl_info library;
  if (dladdr(&inside, &library)) cache_add_file(key, library.dli_fname);
}

void cache_open(struct cache *cache, const struct source *source, const char *const *harmless) {
  *cache = (struct cache){.folder = feature_is_enabled(FEATURE_CACHE) ? cache_folder_open() : -1};
  char *option = cache->folder >= 0 ? malloc(strlen(source->options) + strlen(source->users_options) + 1) : NULL;
  if (!option) {
    cache_turn_off(cache);
    return;
  }
  const int64_t numbers[] = {INTEROP_VERSION, source->format, source->precision, (int64_t)source->size};
  bytes_add(&cache->key, numbers, sizeof numbers);
  add_library(&cache->key);
  add_options(cache, source, harmless, option);
  free(option);
  bytes_add(&cache->key, source->code, source->size);
}

void cache_close(struct cache *cache) {
  bytes_free(&cache->key);
  bytes_free(&cache->inputs);
  bytes_free(&cache->entry);
  if (cache->folder >= 0) close(cache->folder);
}

static uint64_t checksum_of(const struct bytes *entry) {
  return bytes_hash(entry->data + sizeof(uint64_t), entry->size - sizeof(uint64_t));
}

static bool split_entry(const struct bytes *entry, struct entry_header *header, const char *parts[PART_COUNT]) {
  if (entry->size < sizeof *header) return false;
  memcpy(header, entry->data, sizeof *header);
  if (header->checksum != checksum_of(entry)) return false;
  size_t at = sizeof *header;
  for (size_t i = 0; i < PART_COUNT; at += header->sizes[i++]) {
    if (header->sizes[i] > entry->size - at) return false;
    parts[i] = entry->data + at;
  }
  return memchr(parts[PART_LOG], '\0', header->sizes[PART_LOG]) != NULL;
}

bool cache_find(struct cache *cache, struct cached_build *build) {
  if (!cache_is_on(cache)) return false;
  const uint64_t id = bytes_hash(cache->key.data, cache->key.size);
  struct entry_header header;
  const char *parts[PART_COUNT];
  if (!cache_folder_read(cache->folder, id, &cache->entry) || !split_entry(&cache->entry, &header, parts) ||
      header.sizes[PART_KEY] != cache->key.size || memcmp(parts[PART_KEY], cache->key.data, cache->key.size) != 0 ||
      !cache_inputs_hold(parts[PART_INPUTS], header.sizes[PART_INPUTS], false))
    return false;
  cache_folder_touch(cache->folder, id);
  *build = (struct cached_build){parts[PART_CODE], header.sizes[PART_CODE], parts[PART_LOG]};
  return true;
}

void cache_watch(struct cache *cache, const struct source *source, const struct system_headers *system) {
  if (cache_is_on(cache)) cache_inputs_record(source->code, source->users_options, system, &cache->inputs);
  if (cache->inputs.is_spoiled) cache_turn_off(cache);
}

void cache_store(struct cache *cache, struct cached_build build) {
  if (!cache_is_on(cache) || !cache_inputs_hold(cache->inputs.data, cache->inputs.size, true)) return;
  const struct entry_header header = {
      .sizes = {cache->key.size, cache->inputs.size, strlen(build.log) + 1, build.size}};
  const void *const parts[PART_COUNT] = {cache->key.data, cache->inputs.data, build.log, build.code};
  struct bytes entry = {0};
  bytes_add(&entry, &header, sizeof header);
  for (size_t i = 0; i < PART_COUNT; i++) bytes_add(&entry, parts[i], header.sizes[i]);
  if (!entry.is_spoiled) {
    memcpy(entry.data, &(uint64_t){checksum_of(&entry)}, sizeof header.checksum);
    cache_folder_write(cache->folder, bytes_hash(cache->key.data, cache->key.size), &entry);
  }
  bytes_free(&entry);
}
