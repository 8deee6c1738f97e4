/* The options that NVRTC gets: the user's, then those of the library's that the user hasn't set. */
#ifndef BACKENDS_CUDA_OPTIONS_H
#define BACKENDS_CUDA_OPTIONS_H

#include "backend.h"

struct options_wanted {
  const char *target;         /* a whole option */
  const char *const *folders; /* searched after the user's; NULL, or a list that ends in NULL */
  enum precision precision;
  bool is_portable, has_cache, has_designators;
  bool has_waits; /* portable kernels start with one; see overlap.h */
};

/* A list that ends in NULL, in one block from malloc; or NULL. */
const char **options_for_nvrtc(const char *users, struct options_wanted wanted, int *count);

#endif
