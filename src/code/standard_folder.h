/* A temporary folder with the headers that portable code can include. Every compiler takes a folder, searches it after
 * the user's own, and finds it from within the user's headers too. Headers in memory have none of these. */
#ifndef CODE_STANDARD_FOLDER_H
#define CODE_STANDARD_FOLDER_H

#include "base/error.h"

struct standard_folder {
  char *path; /* NULL if there is none */
  int descriptor;
};

interop_status standard_folder_create(struct standard_folder *folder);
void standard_folder_remove(struct standard_folder *folder);

#endif
