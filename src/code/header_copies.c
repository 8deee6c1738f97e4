#include "code/header_copies.h"

#include "base/options.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int compare_copies(const void *first, const void *second) {
  const struct header_copy *one = first, *other = second;
  return strcmp(one->real_path, other->real_path);
}

/* An -I folder may well have the installed dialect, which its guard empties, as the program starts with it. */
static bool is_users(const struct header *header) {
  return header->text && !strstr(header->path, "interop/dialect.h") && !strstr(header->path, "interop/detail/");
}

static interop_status add_copy(struct header_copies *copies, const struct header *header) {
  char real_path[PATH_MAX];
  /* The copy names its original in a #line. */
  if (!realpath(header->path, real_path) || strpbrk(header->path, "\"\\\r\n")) {
    copies->is_ambiguous = true;
    return INTEROP_OK;
  }
  struct header_copy *copy = &copies->items[copies->count++];
  copies->are_needed |= header->has_byte_order_mark; /* which NVRTC refuses */
  *copy = (struct header_copy){strdup(real_path), header};
  return copy->real_path ? INTEROP_OK : FAIL_NO_MEMORY();
}

interop_status header_copies_list(const struct headers *headers, const char *options, struct header_copies *copies) {
  *copies = (struct header_copies){.options = options, .is_ambiguous = !headers->is_complete};
  size_t count = 0;
  for (const struct header *header = headers->first; header; header = header->next) count += is_users(header);
  if (!(copies->items = calloc(count + 1, sizeof *copies->items))) return FAIL_NO_MEMORY();
  for (const struct header *header = headers->first; header; header = header->next)
    if (is_users(header)) TRY_ELSE(add_copy(copies, header), header_copies_free(copies));
  qsort(copies->items, copies->count, sizeof *copies->items, compare_copies);
  for (size_t i = 1; i < copies->count; i++)
    copies->is_ambiguous |= compare_copies(&copies->items[i - 1], &copies->items[i]) == 0;
  return INTEROP_OK;
}

void header_copies_free(struct header_copies *copies) {
  for (size_t i = 0; i < copies->count; i++) free(copies->items[i].real_path);
  free(copies->items);
  *copies = (struct header_copies){0};
}

static size_t find_in(const struct header_copies *copies, const char *folder, size_t length, struct token name) {
  char path[PATH_MAX], real_path[PATH_MAX];
  if (snprintf(path, sizeof path, "%.*s%.*s", (int)length, folder, (int)name.length, name.start) >= PATH_MAX ||
      !realpath(path, real_path))
    return SIZE_MAX;
  const struct header_copy *found = bsearch(&(struct header_copy){real_path, NULL}, copies->items, copies->count,
                                            sizeof *copies->items, compare_copies);
  return found ? (size_t)(found - copies->items) : SIZE_MAX;
}

static size_t find_in_options(const struct header_copies *copies, struct token name) {
  char folder[PATH_MAX];
  size_t found = SIZE_MAX;
  for (const char *options = copies->options;
       found == SIZE_MAX && options_next_value(&options, 'I', folder, sizeof folder - 1);) {
    const size_t length = strlen(folder);
    folder[length] = '/';
    found = find_in(copies, folder, length + 1, name);
  }
  return found;
}

size_t header_copies_resolve(struct header_copies *copies, const struct header *includer, struct token name) {
  const bool is_quoted = *name.start == '"';
  name.start++;
  name.length -= 2;
  const size_t here = find_in(copies, "", 0, name);
  if (*name.start == '/') return here;
  const char *slash = includer ? strrchr(includer->path, '/') : NULL;
  const size_t beside = slash ? find_in(copies, includer->path, (size_t)(slash + 1 - includer->path), name) : here;
  if (is_quoted && includer && beside != SIZE_MAX) return beside;
  if (is_quoted && !includer && here != SIZE_MAX) return here;
  /* PoCL searches the current folder before those of -I, ocloc after them, and NVRTC not at all. */
  const size_t given = find_in_options(copies, name);
  copies->are_needed |= here != SIZE_MAX && here != given;
  copies->has_rivals |= here != SIZE_MAX && given != SIZE_MAX && here != given;
  return given != SIZE_MAX ? given : here;
}
