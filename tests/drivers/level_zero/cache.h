/* Compilers' results, kept beside PoCL's in $POCL_CACHE_DIR, since every test is a new process. */
#ifndef TEST_ZE_CACHE_H
#define TEST_ZE_CACHE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CACHE_KEY_START UINT64_C(0xcbf29ce484222325)

uint64_t cache_mix(uint64_t key, const void *bytes, size_t size);
void cache_path(uint64_t key, const char *extension, char path[PATH_MAX]);
/* From malloc, or NULL if there is no such file. */
void *cache_read(const char *path, size_t *size);
/* Readers see the whole file or none. */
void cache_write(const char *path, const void *bytes, size_t size);
/* Runs a compiler, and tells whether it succeeded. */
bool cache_run(const char *const *command);

#endif
