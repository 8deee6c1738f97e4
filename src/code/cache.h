/* The disk cache of builds, for the compilers that the library drives. docs/cache.md has its rules.
 *
 * A backend opens it, adds its compiler and device to `key`, and calls cache_find. After a miss it calls cache_watch,
 * compiles, and calls cache_store. Nothing here fails: once the key is spoiled, each call does nothing. */
#ifndef CODE_CACHE_H
#define CODE_CACHE_H

#include "backend.h"
#include "code/cache_bytes.h"
#include "code/headers.h"

struct cache {
  struct bytes key; /* all that can change the code, other than headers; kept whole in the entry */
  struct bytes inputs;
  struct bytes entry; /* that was found */
  int folder;
};

struct cached_build {
  const void *code;
  size_t size;
  const char *log;
};

/* `harmless` are fnmatch patterns, up to a NULL, of the options that make the compiler read and write no other files.
 * -D, -U and -I needn't be among them. */
void cache_open(struct cache *cache, const struct source *source, const char *const *harmless);
void cache_close(struct cache *cache);

static inline bool cache_is_on(const struct cache *cache) { return !cache->key.is_spoiled; }
static inline void cache_turn_off(struct cache *cache) { cache->key.is_spoiled = true; }

/* Lends the build until cache_close. */
bool cache_find(struct cache *cache, struct cached_build *build);
/* Notes the files that the compiler could read. */
void cache_watch(struct cache *cache, const struct source *source, const struct system_headers *system);
/* Does nothing if one of those has changed meanwhile. */
void cache_store(struct cache *cache, struct cached_build build);

#endif
