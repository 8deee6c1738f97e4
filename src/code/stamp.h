/* Tells that a file has changed, without reading it. It has no device or inode, as those differ between the nodes that
 * share a file system. */
#ifndef CODE_STAMP_H
#define CODE_STAMP_H

#include <stdint.h>
#include <sys/stat.h>

struct stamp {
  int64_t size;
  struct timespec modified, changed;
};

static inline struct stamp stamp_of(const struct stat *status) {
  return (struct stamp){status->st_size, status->st_mtim, status->st_ctim};
}

#endif
