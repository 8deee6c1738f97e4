#include "backends/cuda/overlap.h"

#include "base/text.h"

#include <string.h>

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static const char *next_line(const char *text) {
  const char *end = strchrnul(text, '\n');
  return end + (*end != '\0');
}

/* Whether the wait comes before any instruction that could touch memory or skip it. */
static bool waits_first(const char *body) {
  static const char *const harmless[] = {"//", ".", "$", "ld.param", "mov.", "cvt", "add."};
  for (const char *line = body; *line; line = next_line(line)) {
    line += strspn(line, TEXT_SPACES);
    if (starts_with(line, "griddepcontrol.wait;")) return true;
    size_t i = 0;
    while (i < sizeof harmless / sizeof *harmless && !starts_with(line, harmless[i])) i++;
    if (i == sizeof harmless / sizeof *harmless) return false;
  }
  return false;
}

/* The instruction, and not a part of a name. */
static bool has_call(const char *text, size_t size) {
  static const char call[] = "call";
  for (const char *at = text + 1, *end = text + size; (at = memmem(at, (size_t)(end - at), call, sizeof call - 1));
       at++)
    if (strchr(TEXT_SPACES "{;", at[-1]) && strchr(TEXT_SPACES ".(", at[sizeof call - 1])) return true;
  return false;
}

void overlap_list_kernels(char *ptx) {
  /* The assembler takes such a load for one of a constant, and may move it ahead of the wait. */
  static const char entry[] = "\n.visible .entry ", early_load[] = ".nc.";
  const bool any_loads_early = strstr(ptx, early_load) != NULL;
  char *list = ptx;
  for (char *name = strstr(ptx, entry), *next; name; name = next) {
    name += sizeof entry - 1;
    next = strstr(name, entry);
    const size_t size = next ? (size_t)(next - name) : strlen(name), length = strcspn(name, "(" TEXT_SPACES);
    const char *body = memchr(name, '{', size);
    const bool loads_early =
        any_loads_early && (memmem(name, size, early_load, sizeof early_load - 1) || has_call(name, size));
    if (!body || loads_early || !waits_first(body + 1)) continue;
    list = (char *)memmove(list, name, length) + length;
    *list++ = ' ';
  }
  *list = '\0';
}

bool overlap_is_listed(const char *list, const char *kernel) {
  const size_t wanted = strlen(kernel);
  for (size_t length; (length = strcspn(list, " ")) > 0; list += length + 1)
    if (length == wanted && memcmp(list, kernel, length) == 0) return true;
  return false;
}
