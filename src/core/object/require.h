/* Argument checks that several objects share. */
#ifndef CORE_OBJECT_REQUIRE_H
#define CORE_OBJECT_REQUIRE_H

#include "backend.h"

/* `name` is the argument's, for the message. */
interop_status require_backend(const char *name, interop_backend actual, interop_backend expected);
interop_status require_ownership(interop_ownership ownership);
/* Checks the (capacity, items, total) of a list. */
interop_status require_list(size_t capacity, const void *items, const size_t *total);

/* READ, WRITE or both; DISCARD only with WRITE alone; and the bits of `also`. */
static inline bool access_is_valid(uint32_t access, uint32_t also) {
  access &= ~also;
  return (access >= INTEROP_READ && access <= INTEROP_READ_WRITE) || access == (INTEROP_WRITE | INTEROP_DISCARD);
}

/* For a list of arguments that is NULL. */
interop_status require_none(const char *name, size_t count);

/* Checks the (count, buffers) that a command declares. */
static inline interop_status require_declared(size_t count, const interop_arg *buffers) {
  REQUIRE(count <= INTEROP_MAX_ARGS, "count is %zu, past the limit of %u buffers", count, INTEROP_MAX_ARGS);
  return LIKELY(buffers) ? INTEROP_OK : require_none("buffers", count);
}

interop_status require_access(const char *name, uint32_t access, uint32_t also);

interop_status require_buffer_flags(const char *name, uint32_t flags);

const char *access_name(uint32_t access);

#endif
