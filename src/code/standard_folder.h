/* A temporary folder with the headers that portable code can include, and copies of the user's. Every compiler takes a
 * folder, searches it after the user's own, and finds it from within the user's headers too. */
#ifndef CODE_STANDARD_FOLDER_H
#define CODE_STANDARD_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define COPY_NAME "interop/copy-%zu.h" /* of a user's header, by its index */

struct standard_folder {
  const char *parent;
  char path[PATH_MAX];
  int descriptor; /* or -1 */
  int error;      /* the first errno, or 0 */
  size_t copy_count;
};

/* Whatever `error` says afterwards, the folder must be removed. */
void standard_folder_create(struct standard_folder *folder, bool has_standard_headers);
void standard_folder_add_copy(struct standard_folder *folder, const char *original_path, const char *text);
void standard_folder_remove(const struct standard_folder *folder);

#endif
