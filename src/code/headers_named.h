/* Reads the names of the files that one text includes or asks about. */
#ifndef CODE_HEADERS_NAMED_H
#define CODE_HEADERS_NAMED_H

#include "code/token.h"

enum naming {
  NAMING_END,
  NAMING_FILE,       /* `name` is what stands between the quotes or the angle brackets */
  NAMING_MACRO,      /* `name` is the first token of something that must be expanded */
  NAMING_MACRO_TEST, /* the same, in a __has_include */
  NAMING_OBSCURE
};

/* Goes on to the next #include, __has_include or the like. */
enum naming headers_next_name(struct lexer *lexer, struct token *name);

#endif
