#include "code/guarded.h"

#include "code/token.h"

#include <stdlib.h>

/* Writes each name with a NUL after it, unless `to` is NULL. */
static size_t copy_names(const struct source *source, char *to) {
  const char *at = source->code, *end = at + source->size;
  size_t size = 0;
  while ((at = memmem(at, (size_t)(end - at), GUARDED_PREFIX, strlen(GUARDED_PREFIX)))) {
    const size_t length = token_word_length(at += strlen(GUARDED_PREFIX));
    if (to) memcpy(to + size, at, length);
    size += length + (length > 0);
    at += length;
  }
  return size;
}

interop_status guarded_list_kernels(const struct source *source, char **list) {
  const size_t size = copy_names(source, NULL);
  *list = size > 0 ? calloc(size + 1, 1) : NULL;
  if (size > 0 && !*list) return FAIL_NO_MEMORY();
  if (size > 0) copy_names(source, *list);
  return INTEROP_OK;
}

bool guarded_is_listed(const char *list, const char *kernel) {
  for (; list && *list; list += strlen(list) + 1)
    if (strcmp(list, kernel) == 0) return true;
  return false;
}
