/* Puts a compiler's files into a key without loading them, which can take longer than all the rest of a hit. It isn't
 * worked out which one the loader would take: the key gets every file that it could, in order. */
#ifndef CODE_CACHE_LIBRARIES_H
#define CODE_CACHE_LIBRARIES_H

#include "code/cache_bytes.h"

/* The file's path and stamp, if it exists. */
void cache_add_file(struct bytes *key, const char *path);

/* The rest add the files whose names begin with one of `starts`. Lists end in NULL. */
void cache_add_folder(struct bytes *key, const char *folder, const char *const *starts);

/* Those that the library at `address` could open by a bare name. Listing the system's folders takes milliseconds, so
 * unless `signs` is NULL, only a folder that has a file with one of those names is listed. */
void cache_add_loadable(struct bytes *key, const void *address, const char *const *starts, const char *const *signs);

/* Those that are loaded, which the loader prefers to any other. `skips_known` leaves out paths that the key has. */
void cache_add_loaded(struct bytes *key, const char *const *starts, bool skips_known);

#endif
