/* Expands a program's own macros, to learn which of its tokens end up side by side or pasted together.
 *
 * It doesn't evaluate conditionals, so a macro may have several definitions. The texts are then expanded several times,
 * with each definition in turn. */
#ifndef CODE_EXPANSION_H
#define CODE_EXPANSION_H

#include "base/error.h"
#include "code/token.h"

/* A token after expansion. */
struct piece {
  struct token token;
  struct token first, last; /* what it was pasted from, in the texts; both are `token` if it wasn't */
  const char *origin;       /* in the texts: the token, or else the outermost macro that stands for nothing more */
  unsigned depth;           /* how many macros deep the origin is */
  bool is_final;            /* it names a macro within that macro */
  struct definition *ended; /* only in expansion.c: set if this just marks the end of that macro's tokens */
};

/* Gets one stretch of code after another, each up to a comma or semicolon outside parentheses, and each macro's body
 * with "?" for each parameter. Pasted tokens are valid only during the call. */
typedef interop_status expansion_visitor(const struct piece *pieces, size_t count, bool is_body, void *data);

/* `is_complete` is false if macros were left unexpanded, because they grow too much or nest too deep. */
interop_status expansion_visit(const char *const *texts, size_t count, expansion_visitor *visit, void *data,
                               bool *is_complete);

#endif
