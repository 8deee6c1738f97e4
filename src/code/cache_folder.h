/* The cache's files. Many processes use them at once with no locks: a file is written aside and renamed into place. */
#ifndef CODE_CACHE_FOLDER_H
#define CODE_CACHE_FOLDER_H

#include "code/cache_bytes.h"

/* Gives a descriptor of a folder that only this user can write, made if need be; or -1. */
int cache_folder_open(void);

bool cache_folder_read(int folder, uint64_t id, struct bytes *contents);
/* Keeps the file from being the next to go. */
void cache_folder_touch(int folder, uint64_t id);
/* May do nothing. Removes other files to stay within the bounds. */
void cache_folder_write(int folder, uint64_t id, const struct bytes *contents);

#endif
