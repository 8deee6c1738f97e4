/* $INTEROP_DISABLE. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include <interop/types.h>

/* The low bits are the backends', each 1 << its interop_backend. */
enum feature {
  FEATURE_GRAPHS = 1 << 8,
  FEATURE_SHARING = 1 << 9,
  FEATURE_PEER = 1 << 10,
  FEATURE_POOLS = 1 << 11,
  FEATURE_OVERLAP = 1 << 12,
  FEATURE_STAGING = 1 << 13,
  FEATURE_CACHE = 1 << 14
};

/* Parses names separated by commas or spaces, in any letter case. */
interop_status settings_parse_disabled(const char *text, uint32_t *features);

/* Reads the variable once. Device discovery reports its error, so later code need only ask what is on. */
interop_status settings_check(void);
bool feature_is_enabled(enum feature feature);

#endif
