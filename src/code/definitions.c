#include "code/definitions.h"

#include <search.h>
#include <stdlib.h>

static bool is_part_of_type(struct token token) { return token.kind == TOKEN_WORD || token_is(token, "*"); }

/* Reads the words and stars that come next, and gives the token after them. */
static struct token skip_type(struct lexer lexer) {
  struct token token;
  while (is_part_of_type(token = token_next(&lexer))) continue;
  return token;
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
    is_plain &= is_part_of_type(token);
    type.end = is_plain && token_is(token_peek(*lexer), ";") ? token.start : NULL;
  }
  return type;
}

struct definition *definitions_find(const struct definitions *definitions, struct token name) {
  struct definition *const *found = name.kind == TOKEN_WORD ? tfind(&name, &definitions->names, token_compare) : NULL;
  return found ? *found : NULL;
}

/* Gives the entry of the name, or NULL for lack of memory. */
static struct definition *enter(struct definitions *definitions, struct definition meaning) {
  struct definition *made = malloc(sizeof *made);
  if (!made) return NULL;
  *made = meaning;
  struct definition *const *found = tsearch(made, &definitions->names, token_compare), *entry = found ? *found : NULL;
  if (entry && (entry != made || !entry->end)) entry->start = entry->end = NULL;
  if (entry != made) free(made);
  return entry;
}

/* `lexer` is just after #define. */
static interop_status add_macro(struct definitions *definitions, struct lexer lexer) {
  const struct token name = token_next(&lexer);
  if (name.kind != TOKEN_WORD) return INTEROP_OK;
  const struct token token = skip_type(lexer);
  const char *end = token.kind == TOKEN_DIRECTIVE_END ? token.start : NULL;
  struct definition *entry = enter(definitions, (struct definition){.name = name, .start = lexer.at, .end = end});
  struct lexer *macros = entry ? realloc(entry->macros, (entry->macro_count + 1) * sizeof *macros) : NULL;
  if (!macros) return FAIL_NO_MEMORY();
  entry->macros = macros;
  macros[entry->macro_count++] = lexer;
  if (entry->macro_count > definitions->most_macros) definitions->most_macros = entry->macro_count;
  return INTEROP_OK;
}

/* `lexer` is just after C++'s `using`. */
static struct definition read_alias(struct lexer lexer) {
  const struct token name = token_next(&lexer);
  if (!token_is(token_next(&lexer), "=")) return (struct definition){0};
  const struct token after = skip_type(lexer);
  return (struct definition){.name = name, .start = lexer.at, .end = token_is(after, ";") ? after.start : NULL};
}

static interop_status add_type(struct definitions *definitions, struct definition type) {
  return type.name.kind != TOKEN_WORD || enter(definitions, type) ? INTEROP_OK : FAIL_NO_MEMORY();
}

interop_status definitions_add(struct definitions *definitions, const char *text) {
  struct lexer lexer = {.at = text};
  for (struct token token, before = {0}; (token = token_next(&lexer)).kind != TOKEN_END; before = token) {
    if (before.kind == TOKEN_DIRECTIVE && token_is(token, "define")) TRY(add_macro(definitions, lexer));
    if (!lexer.is_in_directive && token_is(token, "typedef")) TRY(add_type(definitions, read_typedef(&lexer)));
    if (!lexer.is_in_directive && token_is(token, "using")) TRY(add_type(definitions, read_alias(lexer)));
  }
  return INTEROP_OK;
}

static void free_entry(void *entry) {
  free(((struct definition *)entry)->macros);
  free(entry);
}

void definitions_free(struct definitions *definitions) { tdestroy(definitions->names, free_entry); }
