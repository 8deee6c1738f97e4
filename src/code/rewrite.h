/* The changes that the library makes to portable source. None of them moves a line.
 *
 * - Each kernel starts with the wait that lets a replay start it early.
 * - Mends make it the same C everywhere: a local argument is a real pointer, `long long` has 64 bits, and structs
 *   have compound literals and designated initializers.
 * - A kernel that can't see its group gets a second form, with a guard, for ranges that are rounded up to whole groups.
 *   Its body becomes a function that both forms call. code/additions.h defines the names that they use. */
#ifndef CODE_REWRITE_H
#define CODE_REWRITE_H

#include "code/header_copies.h"
#include "code/long_long.h"
#include "code/outline.h"

struct rewriting {
  bool is_portable; /* else only its includes change, and the next three aren't used */
  bool mends;
  const struct long_longs *long_longs;
  const struct outline *outline; /* NULL for no guarded forms */
  struct header_copies *copies;  /* NULL to include the originals */

  /* What has been met so far. */
  bool has_mended, has_guarded, has_includes, has_designators;
  size_t changes;         /* mends and pieces of guarded forms */
  size_t long_long_count; /* tokens that make one, mended or not */
};

/* Gives the size of the new text, and writes that, with no NUL, unless `to` is NULL. `header` is NULL for the source.
 */
size_t rewrite(struct rewriting *rewriting, const struct header *header, const char *text, char *to);
/* Gives the new text from malloc, or NULL. */
char *rewrite_to_string(struct rewriting *rewriting, const struct header *header, const char *text);

#endif
