/* A user's headers can't be rewritten where they are, so a build includes rewritten copies instead. */
#ifndef CODE_HEADER_COPIES_H
#define CODE_HEADER_COPIES_H

#include "code/headers.h"
#include "code/token.h"

struct header_copies {
  const char *options;
  size_t count;
  struct header_copy {
    char *real_path;
    const struct header *original;
  } * items;
  bool is_ambiguous; /* nothing tells what some include means, so the originals must do */
  bool are_needed;   /* even with no rewriting, as some compiler would miss or refuse an original */
  bool has_rivals;   /* some compiler would take the current folder's file of a name, and not the one that is meant */
};

/* `headers` and `options` must outlive the list. */
interop_status header_copies_list(const struct headers *headers, const char *options, struct header_copies *copies);
void header_copies_free(struct header_copies *copies);

/* The index of the file that an include means, or SIZE_MAX for none. `name` has its quotes or angle brackets.
 * `includer` is NULL for the source itself, which counts as being in the current folder. */
size_t header_copies_resolve(struct header_copies *copies, const struct header *includer, struct token name);

#endif
