/* OpenCL C gives `long long` 128 bits. This finds the tokens that make one, also through macros, so that the rewriting
 * can make it a `long`. */
#ifndef CODE_LONG_LONG_H
#define CODE_LONG_LONG_H

#include "base/error.h"
#include "code/token.h"

enum long_long_role {
  LONG_LONG_NONE,
  LONG_LONG_SPARE,   /* one of a type's two `long`s, or a macro for it, which can go */
  LONG_LONG_SUFFIX,  /* it is pasted into a constant, and must lose an L */
  LONG_LONG_CONSTANT /* a whole one */
};

/* Starts as zeros. */
struct long_longs {
  void *marks; /* a tree for tsearch */
  const char
      *suffixes[2];  /* signed and unsigned, spelled like no macro or parameter; NULL if all spellings are taken */
  bool is_beyond_us; /* some `long long` is made of tokens that must all stay as they are */
  bool is_complete;  /* all macros could be followed */
};

/* `texts` are the source, all its headers, and its options' macros. Free the result in any case. */
interop_status long_longs_find(const char *const *texts, size_t count, struct long_longs *found);
void long_longs_free(struct long_longs *found);

/* For a token in one of those texts. */
enum long_long_role long_longs_role(const struct long_longs *found, struct token token);

/* What a constant or a suffix ends in once it has lost an L. */
const char *long_longs_shorter_suffix(const struct long_longs *found, struct token token);

/* The length of the token's ending if that, as a suffix, would make a constant `long long`; else 0. */
size_t long_long_suffix(struct token token);

#endif
