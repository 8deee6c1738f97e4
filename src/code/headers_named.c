#include "code/headers_named.h"

static enum naming read_name(struct lexer *lexer, struct token *name, enum naming if_macro) {
  *name = token_next(lexer);
  const char *closers = token_is(*name, "<") ? ">\\\n" : token_starts_with(*name, "\"") ? "\"\\\n" : NULL;
  if (!closers) return name->kind == TOKEN_WORD ? if_macro : NAMING_OBSCURE;
  name->length = (uint32_t)strcspn(++name->start, closers);
  if (*token_end(*name) != closers[0]) return NAMING_OBSCURE;
  lexer->at = token_end(*name) + 1;
  return NAMING_FILE;
}

static bool reads_file(struct token directive) {
  return token_is(directive, "include") || token_is(directive, "include_next") || token_is(directive, "import") ||
         token_is(directive, "embed");
}

/* Libraries wrap __has_include in a macro, such as CUB's _CCCL_HAS_INCLUDE. */
static bool wraps_test(struct token token) {
  static const char ending[] = "_HAS_INCLUDE";
  return token.length >= strlen(ending) && memcmp(token_end(token) - strlen(ending), ending, strlen(ending)) == 0;
}

/* Whether the name of a macro follows, which isn't expanded. */
static bool precedes_name(struct token token, bool starts_directive) {
  return token_is(token, "defined") || (starts_directive && (token_is(token, "ifdef") || token_is(token, "ifndef") ||
                                                             token_is(token, "define") || token_is(token, "undef")));
}

enum naming headers_next_name(struct lexer *lexer, struct token *name) {
  bool starts_directive = false, is_name = false;
  for (struct token token; (token = token_next(lexer)).kind != TOKEN_END;) {
    if (token.kind == TOKEN_OBSCURE) return NAMING_OBSCURE;
    if (starts_directive && reads_file(token)) return read_name(lexer, name, NAMING_MACRO);
    if (!is_name && (token_starts_with(token, "__has_include") || token_is(token, "__has_embed")))
      return token_is(token_next(lexer), "(") ? read_name(lexer, name, NAMING_MACRO_TEST) : NAMING_OBSCURE;
    if (!is_name && wraps_test(token) && token_is(token_peek(*lexer), "("))
      return token_next(lexer), read_name(lexer, name, NAMING_MACRO_TEST);
    is_name = precedes_name(token, starts_directive) || (is_name && token_is(token, "("));
    starts_directive = token.kind == TOKEN_DIRECTIVE;
  }
  return NAMING_END;
}
