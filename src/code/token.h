/* Splits C or C++ source into tokens, with no preprocessing. */
#ifndef CODE_TOKEN_H
#define CODE_TOKEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum token_kind {
  TOKEN_END,
  TOKEN_WORD, /* a name or a keyword */
  TOKEN_NUMBER,
  TOKEN_QUOTED,        /* a string or a character, with its quotes */
  TOKEN_SIGN,          /* one character, or ## */
  TOKEN_DIRECTIVE,     /* the # that starts one */
  TOKEN_DIRECTIVE_END, /* empty; every directive has one */
  TOKEN_OBSCURE        /* a digraph, a trigraph or a word split over two lines, which could hide anything */
};

/* At 16 bytes it is passed in registers. */
struct token {
  const char *start;
  uint32_t length;
  enum token_kind kind;
};

/* To start, set `at` to text that ends in a NUL. A copy can look ahead. */
struct lexer {
  const char *at;
  bool is_in_line, is_in_directive;
};

/* Passes over spaces and comments. */
struct token token_next(struct lexer *lexer);

/* Of the name that starts there, or 0. */
size_t token_word_length(const char *at);

bool token_is(struct token token, const char *text);
bool token_starts_with(struct token token, const char *text);

/* For tsearch, on tokens or on structs that start with one. It is 0 for the same text. */
int token_compare(const void *first, const void *second);

static inline struct token token_between(enum token_kind kind, const char *start, const char *end) {
  return (struct token){start, (uint32_t)(end - start), kind};
}

static inline struct token token_peek(struct lexer lexer) { return token_next(&lexer); }

static inline const char *token_end(struct token token) { return token.start + token.length; }

/* The brace of `extern "C" {`, inside which code is still at file scope. */
static inline bool token_opens_linkage(struct token token, struct token before) {
  return token_is(token, "{") && before.kind == TOKEN_QUOTED;
}

#endif
