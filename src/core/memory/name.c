#include "core/memory/name.h"

#include "core/memory/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct lock lock = LOCK_OF_RANK(RANK_LEAF); /* guards every name */

interop_status buffer_set_name(interop_buffer *buffer, const char *name) {
  REQUIRE_NOT_NULL(buffer);
  REQUIRE(!name || strnlen(name, INTEROP_MAX_NAME_LENGTH + 1) <= INTEROP_MAX_NAME_LENGTH,
          "name is past the limit of %u bytes", INTEROP_MAX_NAME_LENGTH);
  char *copy = NULL, **slot = buffer->is_view ? &buffer->name : &buffer->scope->name;
  if (name && *name && !(copy = strdup(name))) return FAIL_NO_MEMORY();
  lock_take(&lock);
  char *old = *slot;
  *slot = copy;
  lock_drop(&lock);
  free(old);
  return INTEROP_OK;
}

static struct name enclose(const struct storage *storage, const interop_buffer *buffer, const char *before,
                           const char *before_if_inherited, const char *after) {
  struct name name = {""};
  lock_take(&lock);
  const char *text = !buffer ? NULL : buffer->name ? buffer->name : buffer->scope->name;
  if (!text) text = storage->whole.name;
  if (buffer && text != (buffer->is_view ? buffer->name : buffer->scope->name)) before = before_if_inherited;
  if (text) (void)snprintf(name.text, sizeof name.text, "%s%s%s", before, text, after);
  lock_drop(&lock);
  return name;
}

struct name name_of_buffer(const struct storage *storage, const interop_buffer *buffer) {
  return enclose(storage, buffer, "", "", "");
}

struct name name_in_brackets(const struct storage *storage, const interop_buffer *buffer) {
  return enclose(storage, buffer, " (\"", " (part of \"", "\")");
}
