#include "core/object/require.h"

interop_status require_backend(const char *name, interop_backend actual, interop_backend expected) {
  if (actual == expected) return INTEROP_OK;
  REQUIRE(actual != INTEROP_BACKEND_NONE, "%s is NULL", name);
  return FAIL_NATIVE(INTEROP_ERROR_BACKEND_MISMATCH, actual, 0, "%s belongs to the %s backend, not to %s", name,
                     interop_backend_name(actual), interop_backend_name(expected));
}

interop_status require_ownership(interop_ownership ownership) {
  REQUIRE(ownership == INTEROP_BORROW || ownership == INTEROP_TRANSFER,
          "ownership %d is neither INTEROP_BORROW nor INTEROP_TRANSFER", (int)ownership);
  return INTEROP_OK;
}

interop_status require_list(size_t capacity, const void *items, const size_t *total) {
  REQUIRE_NOT_NULL(total);
  REQUIRE(items || capacity == 0, "the list is NULL, but capacity is %zu", capacity);
  return INTEROP_OK;
}

__attribute__((noinline)) interop_status require_none(const char *name, size_t count) {
  REQUIRE(count == 0, "%s is NULL, but count is %zu", name, count);
  return INTEROP_OK;
}

interop_status require_access(const char *name, uint32_t access, uint32_t also) {
  if (access_is_valid(access, also)) return INTEROP_OK;
  const char *cause = "it needs INTEROP_READ, INTEROP_WRITE or both";
  if (access & INTEROP_DISCARD) cause = "INTEROP_DISCARD goes with INTEROP_WRITE and without INTEROP_READ";
  if (access & INTEROP_ON_HOST & ~also) cause = "INTEROP_ON_HOST is only for the buffers of a host task";
  if (access >= INTEROP_ON_HOST * 2) cause = "it has an unknown flag";
  return FAIL(INTEROP_ERROR_INVALID_ARGUMENT, "%s is 0x%x: %s", name, access, cause);
}

const char *access_name(uint32_t access) {
  static const char *const names[] = {"no", "read-only", "write-only", "read-write"};
  return names[access & INTEROP_READ_WRITE];
}

interop_status require_buffer_flags(const char *name, uint32_t flags) {
  const uint32_t known =
      INTEROP_BUFFER_PINNED_HOST | INTEROP_BUFFER_MANAGED | INTEROP_BUFFER_SHAREABLE | INTEROP_BUFFER_POINTER;
  REQUIRE(!(flags & ~known), "%s 0x%x has an unknown flag", name, flags);
  REQUIRE(!(flags & (flags - 1)), "%s 0x%x asks for more than one kind of memory", name, flags);
  return INTEROP_OK;
}
