/* Bytes that grow. Nothing in the cache is worth an error, so a failure only spoils them, and their user checks once.
 */
#ifndef CODE_CACHE_BYTES_H
#define CODE_CACHE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BYTES_MAX_SIZE = 32 << 20 };

/* Starts as zeros. */
struct bytes {
  char *data;
  size_t size, capacity;
  bool is_spoiled;
};

void bytes_add(struct bytes *bytes, const void *data, size_t size);
void bytes_add_text(struct bytes *bytes, const char *text); /* with its NUL */
void bytes_add_number(struct bytes *bytes, int64_t number);
/* Adds all of a regular file, and gives whether that worked. A relative path starts from the descriptor `folder`. */
bool bytes_add_file(struct bytes *bytes, int folder, const char *path);
void bytes_free(struct bytes *bytes);

/* Guards against accidents only. */
uint64_t bytes_hash(const void *data, size_t size);

#endif
