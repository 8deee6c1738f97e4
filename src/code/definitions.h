/* What the macros and typedefs of a source stand for, as far as that is certain with no preprocessor. */
#ifndef CODE_DEFINITIONS_H
#define CODE_DEFINITIONS_H

#include "base/error.h"
#include "code/token.h"

struct definition {
  struct token name;
  const char *start,
      *end; /* its meaning, which is only words; both NULL if it is anything else, or there are several */
  bool is_macro;
};

/* Starts as zeros. The texts must outlive it. */
struct definitions {
  struct definition *items;
  size_t count, capacity;
};

/* Every branch of an #if counts. */
interop_status definitions_add(struct definitions *definitions, const char *text);
/* Call once, after the last text. */
void definitions_sort(struct definitions *definitions);
const struct definition *definitions_find(const struct definitions *definitions, struct token name);
void definitions_free(struct definitions *definitions);

#endif
