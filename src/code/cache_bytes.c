#include "code/cache_bytes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool reserve(struct bytes *bytes, size_t more) {
  bytes->is_spoiled |= more > BYTES_MAX_SIZE - bytes->size;
  if (bytes->is_spoiled) return false;
  if (bytes->size + more < bytes->capacity) return true;
  const size_t capacity = 2 * bytes->size + more + 256;
  char *larger = realloc(bytes->data, capacity);
  if (larger) *bytes = (struct bytes){larger, bytes->size, capacity, false};
  bytes->is_spoiled = !larger;
  return larger != NULL;
}

void bytes_add(struct bytes *bytes, const void *data, size_t size) {
  if (size == 0 || !reserve(bytes, size)) return;
  memcpy(bytes->data + bytes->size, data, size);
  bytes->size += size;
}

void bytes_add_text(struct bytes *bytes, const char *text) { bytes_add(bytes, text, strlen(text) + 1); }

void bytes_add_number(struct bytes *bytes, int64_t number) { bytes_add(bytes, &number, sizeof number); }

bool bytes_add_file(struct bytes *bytes, int folder, const char *path) {
  const int file = openat(folder, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (file < 0) return false;
  struct stat status;
  const bool is_read = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && reserve(bytes, (size_t)status.st_size) &&
                       read(file, bytes->data + bytes->size, (size_t)status.st_size + 1) == status.st_size;
  close(file);
  if (is_read) bytes->size += (size_t)status.st_size;
  return is_read;
}

void bytes_free(struct bytes *bytes) {
  free(bytes->data);
  *bytes = (struct bytes){0};
}

/* It can be undone, so a change within one word always changes the hash. */
static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 29;
}

uint64_t bytes_hash(const void *data, size_t size) {
  uint64_t hash = size, word;
  const char *at = data;
  for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
    memcpy(&word, at, sizeof word);
    hash = mix(hash, word);
  }
  word = 0;
  memcpy(&word, at, size);
  return mix(mix(hash, word), 0);
}
