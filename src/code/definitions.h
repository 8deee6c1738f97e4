/* The macros and typedefs of a source, and what they stand for as far as that is certain with no preprocessor. */
#ifndef CODE_DEFINITIONS_H
#define CODE_DEFINITIONS_H

#include "base/error.h"
#include "code/token.h"

struct definition {
  struct token name;
  /* Its meaning, which is only words and stars. Both are NULL if it is anything else, or there are several. */
  const char *start, *end;
  size_t macro_count;
  struct lexer *macros; /* one for each #define, just after the name */
  bool is_active;       /* for expansion.c, which is in the middle of this macro */
};

/* Starts as zeros. The texts must outlive it. */
struct definitions {
  void *names;        /* a tree for tsearch */
  size_t most_macros; /* of one name */
};

/* Every branch of an #if counts. */
interop_status definitions_add(struct definitions *definitions, const char *text);
struct definition *definitions_find(const struct definitions *definitions, struct token name);
void definitions_free(struct definitions *definitions);

#endif
