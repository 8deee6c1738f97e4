/* Which replicas have the newest contents of which bytes. All of these but the first need the storage's lock. */
#ifndef CORE_MEMORY_RESIDENCY_H
#define CORE_MEMORY_RESIDENCY_H

#include "core/memory/footprint.h"
#include "core/memory/storage.h"

/* For a new storage, whose scope is set. Its contents are undefined, unless they are at home. */
void residency_init(struct storage *storage, bool is_defined);

static inline struct extent *residency_find(struct storage *storage, size_t at) {
  if (LIKELY(storage->residency.map.count == 1)) return &storage->residency.first;
  return CONTAINER_OF(range_map_find(&storage->residency.map, at), struct extent, node);
}

/* The first extent with some of the bytes at or after `at`, or NULL. */
struct extent *residency_find_touched(struct storage *storage, const struct footprint *bytes, size_t at);
#define FOR_EACH_EXTENT(each, storage, bytes)                                                                          \
  for (struct extent * (each) = residency_find_touched(storage, bytes, 0); (each);                                     \
       (each) = residency_find_touched(storage, bytes, (each)->node.range.end))

bool extent_is_held_by(const struct extent *extent, const struct replica *replica);

static inline bool extent_is_stale_in(const struct extent *extent, const struct replica *replica) {
  return extent->written && extent->written != replica && !extent_is_held_by(extent, replica);
}

/* Whether writing it there again would change nothing here. */
static inline bool extent_is_only_in(const struct extent *extent, const struct replica *replica) {
  return extent->written == replica && extent->count == 1;
}

static inline void extent_note_written(struct extent *extent, struct replica *replica) {
  extent->written = replica;
  extent->holders[0] = replica->alias_of;
  extent->count = 1;
}

bool residency_is_stale(struct storage *storage, const struct footprint *bytes, const struct replica *replica);
/* Fails if a lost place has taken the contents that the replica lacks, or the replica's own memory. Contents that
 * aren't needed count only if the home has gone too. */
interop_status residency_check_places(struct storage *storage, const struct footprint *bytes,
                                      const struct replica *replica, bool needs_contents);

/* What a write does to earlier contents. */
enum overwrite {
  KEEPS_SOME,
  REPLACES_BYTES, /* all that it touches */
  REPLACES_SCOPE  /* and those are a whole buffer's or region's */
};

/* These two fail only for lack of host memory, and may then have done a part. */

/* Makes the other replicas stale. Contents that are replaced lose their poison. */
interop_status residency_note_written(struct storage *storage, const struct footprint *bytes, struct replica *replica,
                                      enum overwrite overwrite);
/* Makes `to` current wherever `from` is. */
interop_status residency_note_copied(struct storage *storage, const struct footprint *bytes, const struct replica *from,
                                     struct replica *to);

/* Bytes that are undefined count as written at home, as somebody else may write them there. */
void residency_define_at_home(struct storage *storage);

/* Bytes that only the window had become undefined. */
void residency_forget(struct storage *storage, const struct replica *window);

/* Fails the commands that read these bytes from now on. Keeps the first failure. */
void residency_spoil(struct storage *storage, struct range range, struct failure *failure);

#endif
