/* Puts together what a compiler gets: the library's own lines, the rewritten source and a folder of headers. */
#ifndef CODE_ASSEMBLY_H
#define CODE_ASSEMBLY_H

#include "code/rewrite.h"
#include "code/source.h"
#include "code/standard_folder.h"

/* The first four members are the caller's to set, and the rest start as zeros. */
struct assembly {
  const struct source *plain;
  source_builder *build;
  void *data;
  const char *options; /* in place of the plain source's */

  struct bytes front; /* the lines before the source */
  struct bytes note;  /* those after it */
};

void assembly_add_to_front(struct assembly *assembly, const char *text);

/* Writes the copies of headers that `rewriting` has, if any. A failure to write is left in the folder's `error`. */
interop_status assembly_add_copies(struct assembly *assembly, struct rewriting *rewriting,
                                   struct standard_folder *folder);

/* `folder` is a descriptor, or -1. */
interop_status assembly_build(const struct assembly *assembly, struct rewriting *rewriting, int folder);
void assembly_free(struct assembly *assembly);

/* Adds to the thread's error, if `status` is that of a failed build, that the folder couldn't be written. */
interop_status assembly_blame_folder(interop_status status, const struct standard_folder *folder);

#endif
