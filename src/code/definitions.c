#include "code/definitions.h"

#include <stdlib.h>

/* `lexer` is just after #define. */
static struct definition read_macro(struct lexer lexer) {
  struct definition macro = {.name = token_next(&lexer), .start = lexer.at, .is_macro = true};
  struct token token;
  while ((token = token_next(&lexer)).kind == TOKEN_WORD) continue;
  macro.end = token.kind == TOKEN_DIRECTIVE_END ? token.start : NULL;
  return macro;
}

/* Reads to the end of the typedef. Its name is taken to be the last word outside any brackets. */
static struct definition read_typedef(struct lexer *lexer) {
  struct definition type = {.start = lexer->at};
  bool is_plain = true;
  size_t depth = 0;
  for (struct token token; (token = token_peek(*lexer)).kind != TOKEN_END && token.kind != TOKEN_DIRECTIVE;) {
    token_next(lexer);
    if (depth == 0 && token_is(token, ";")) break;
    if (depth == 0 && token.kind == TOKEN_WORD && !token_starts_with(token, "__")) type.name = token;
    depth += token.kind == TOKEN_SIGN && strchr("{([", *token.start);
    depth -= depth > 0 && token.kind == TOKEN_SIGN && strchr("})]", *token.start);
    is_plain &= token.kind == TOKEN_WORD;
    type.end = is_plain && token_is(token_peek(*lexer), ";") ? token.start : NULL;
  }
  return type;
}

static interop_status append(struct definitions *definitions, struct definition definition) {
  if (definition.name.kind != TOKEN_WORD) return INTEROP_OK;
  if (definitions->count == definitions->capacity) {
    const size_t capacity = 2 * definitions->capacity + 64;
    struct definition *larger = realloc(definitions->items, capacity * sizeof *larger);
    if (!larger) return FAIL_NO_MEMORY();
    definitions->items = larger;
    definitions->capacity = capacity;
  }
  if (!definition.end) definition.start = NULL;
  definitions->items[definitions->count++] = definition;
  return INTEROP_OK;
}

interop_status definitions_add(struct definitions *definitions, const char *text) {
  struct lexer lexer = {.at = text};
  for (struct token token, before = {0}; (token = token_next(&lexer)).kind != TOKEN_END; before = token) {
    if (before.kind == TOKEN_DIRECTIVE && token_is(token, "define")) TRY(append(definitions, read_macro(lexer)));
    if (!lexer.is_in_directive && token_is(token, "typedef")) TRY(append(definitions, read_typedef(&lexer)));
  }
  return INTEROP_OK;
}

static int compare_names(const void *first, const void *second) {
  const struct token a = ((const struct definition *)first)->name, b = ((const struct definition *)second)->name;
  return a.length != b.length ? (a.length < b.length ? -1 : 1) : memcmp(a.start, b.start, a.length);
}

void definitions_sort(struct definitions *definitions) {
  if (definitions->count == 0) return;
  struct definition *items = definitions->items, *last = items;
  qsort(items, definitions->count, sizeof *items, compare_names);
  for (const struct definition *next = items + 1; next != items + definitions->count; next++) {
    if (compare_names(last, next) != 0)
      *++last = *next;
    else
      *last = (struct definition){.name = last->name, .is_macro = last->is_macro || next->is_macro};
  }
  definitions->count = (size_t)(last + 1 - items);
}

const struct definition *definitions_find(const struct definitions *definitions, struct token name) {
  if (definitions->count == 0) return NULL;
  return bsearch(&(struct definition){.name = name}, definitions->items, definitions->count, sizeof(struct definition),
                 compare_names);
}

void definitions_free(struct definitions *definitions) { free(definitions->items); }
