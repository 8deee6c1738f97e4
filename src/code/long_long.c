#include "code/long_long.h"

#include "code/expansion.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>

/* What a token of the texts is used for. In a macro, or as its argument, it can have several uses. */
struct mark {
  const char *at;
  bool is_needed, is_spare, is_suffix;
};

static int compare_marks(const void *first, const void *second) {
  const uintptr_t one = (uintptr_t)((const struct mark *)first)->at,
                  other = (uintptr_t)((const struct mark *)second)->at;
  return (one > other) - (one < other);
}

static struct mark mark_at(const struct long_longs *found, const char *at) {
  struct mark *const *known = tfind(&(struct mark){.at = at}, &found->marks, compare_marks);
  return known ? **known : (struct mark){0};
}

static interop_status add_mark(struct long_longs *found, struct mark mark) {
  struct mark *made = malloc(sizeof *made);
  if (!made) return FAIL_NO_MEMORY();
  *made = mark;
  struct mark *const *known = tsearch(made, &found->marks, compare_marks);
  if (!known || *known != made) free(made);
  if (!known) return FAIL_NO_MEMORY();
  (*known)->is_needed |= mark.is_needed;
  (*known)->is_spare |= mark.is_spare;
  (*known)->is_suffix |= mark.is_suffix;
  return INTEROP_OK;
}

size_t long_long_suffix(struct token token) {
  size_t length = 0, longs = 0;
  for (; length < token.length && strchr("uUlL", token.start[token.length - 1 - length]); length++)
    longs += (token.start[token.length - 1 - length] | ' ') == 'l';
  return longs == 2 && length <= 3 ? length : 0;
}

const char *long_longs_shorter_suffix(const struct long_longs *found, struct token token) {
  const bool is_unsigned = long_long_suffix(token) == 3;
  return token.kind == TOKEN_WORD ? found->suffixes[is_unsigned] : is_unsigned ? "UL" : "L";
}

static bool is_pasted(const struct piece *piece) { return piece->token.start != piece->first.start; }

/* Such as ULL or 1ULL. */
static bool ends_a_constant(struct token token) {
  const size_t suffix = long_long_suffix(token);
  return suffix > 0 && (token.kind == TOKEN_NUMBER || suffix == token.length);
}

static bool can_stand_between(struct token token) {
  static const char *const words[] = {"unsigned", "signed", "int",     "const",  "volatile",
                                      "static",   "extern", "typedef", "inline", "register"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (token_is(token, words[i])) return true;
  return token_starts_with(token, "__") || token_starts_with(token, "INTEROP_");
}

/* The next `long` of the type that this one is in, or NULL. */
static const struct piece *find_partner(const struct piece *piece, const struct piece *end) {
  for (int depth = 0; ++piece < end;) {
    if (depth > 0 || token_is(piece[-1].token, "__attribute__"))
      depth += token_is(piece->token, "(") - token_is(piece->token, ")");
    else if (!can_stand_between(piece->token))
      return token_is(piece->token, "long") ? piece : NULL;
  }
  return NULL;
}

static interop_status need(struct long_longs *found, const char *at) {
  return add_mark(found, (struct mark){.at = at, .is_needed = true});
}

/* A name in capitals may be a macro of some header that the library can't see, and so stand for a number. */
static bool is_surely_a_name(struct token token) {
  for (size_t i = 0; token.kind == TOKEN_WORD && i < token.length - long_long_suffix(token); i++)
    if (token.start[i] >= 'a' && token.start[i] <= 'z') return true;
  return false;
}

/* Marks each `long` that is alone in its type, and what looks like a suffix but is a name or a part of one. */
static interop_status mark_needed(const struct piece *pieces, size_t count, bool is_body, void *data) {
  struct long_longs *found = data;
  const struct piece *second = NULL;
  for (size_t i = 0; !is_body && i < count; i++) {
    const struct piece *piece = &pieces[i];
    if (token_is(piece->token, "long") && piece != second && !(second = find_partner(piece, pieces + count)))
      TRY(need(found, piece->origin));
    if (ends_a_constant(piece->last) &&
        (is_pasted(piece) ? is_surely_a_name(piece->token) : piece->token.kind == TOKEN_WORD))
      TRY(need(found, piece->last.start));
  }
  return INTEROP_OK;
}

static bool can_go(const struct long_longs *found, const struct piece *piece) {
  return !is_pasted(piece) && !mark_at(found, piece->origin).is_needed;
}

/* The one that is less deep in macros goes if it can, as it has fewer other uses. */
static interop_status mark_pair(struct long_longs *found, const struct piece *first, const struct piece *second) {
  const bool first_goes =
      mark_at(found, first->origin).is_spare || (!mark_at(found, second->origin).is_spare && can_go(found, first) &&
                                                 (first->depth < second->depth || !can_go(found, second)));
  const struct piece *spare = first_goes ? first : second, *kept = first_goes ? second : first;
  if (!can_go(found, spare) || spare->origin == kept->origin || mark_at(found, kept->origin).is_spare) {
    found->is_beyond_us = true;
    return INTEROP_OK;
  }
  TRY(need(found, kept->origin));
  return add_mark(found, (struct mark){.at = spare->origin, .is_spare = true});
}

static interop_status mark_suffix(struct long_longs *found, const struct piece *piece, bool is_body) {
  const struct token ending = ends_a_constant(piece->last) ? piece->last : piece->first;
  const bool can_change =
      ends_a_constant(ending) && !mark_at(found, ending.start).is_needed && long_longs_shorter_suffix(found, ending);
  if (piece->token.kind == TOKEN_NUMBER)
    found->is_beyond_us |= !can_change && !is_body;
  else if (!is_body || !ends_a_constant(piece->last)) /* in a body, n##ULL is a name until n is given */
    return INTEROP_OK;
  return can_change ? add_mark(found, (struct mark){.at = ending.start, .is_suffix = true}) : INTEROP_OK;
}

static interop_status mark_changes(const struct piece *pieces, size_t count, bool is_body, void *data) {
  for (size_t i = 0; i < count; i++) {
    const struct piece *piece = &pieces[i];
    const struct piece *partner = token_is(piece->token, "long") ? find_partner(piece, pieces + count) : NULL;
    if (partner) TRY(mark_pair(data, piece, partner));
    if (is_pasted(piece) && (long_long_suffix(piece->token) || long_long_suffix(piece->last)))
      TRY(mark_suffix(data, piece, is_body));
  }
  return INTEROP_OK;
}

static bool names_macro_or_parameter(const char *text, const char *name) {
  struct lexer lexer = {.at = text};
  for (struct token token; (token = token_next(&lexer)).kind != TOKEN_END;) {
    if (token.kind != TOKEN_DIRECTIVE || !token_is(token_next(&lexer), "define")) continue;
    if (token_is(token_next(&lexer), name)) return true;
    for (const bool has_list = *lexer.at == '('; has_list && lexer.is_in_directive && !token_is(token, ")");)
      if (token_is(token = token_next(&lexer), name)) return true;
  }
  return false;
}

/* A suffix that stands alone is a name until it is pasted, and L is a common name for a macro. */
static const char *choose_spelling(const char *const *texts, size_t count, const char *const *spellings) {
  for (; *spellings; spellings++) {
    bool is_taken = false;
    for (size_t i = 0; i < count && !is_taken; i++) is_taken = names_macro_or_parameter(texts[i], *spellings);
    if (!is_taken) break;
  }
  return *spellings;
}

interop_status long_longs_find(const char *const *texts, size_t count, struct long_longs *found) {
  bool may_have_some = false;
  for (size_t i = 0; i < count; i++) may_have_some |= strstr(texts[i], "long") || strstr(texts[i], "##");
  *found = (struct long_longs){.is_complete = true};
  if (!may_have_some) return INTEROP_OK;
  found->suffixes[0] = choose_spelling(texts, count, (const char *const[]){"L", "l", NULL});
  found->suffixes[1] = choose_spelling(texts, count, (const char *const[]){"UL", "ul", "uL", "Lu", NULL});
  TRY(expansion_visit(texts, count, mark_needed, found, &found->is_complete));
  return expansion_visit(texts, count, mark_changes, found, &found->is_complete);
}

static void free_mark(void *mark) { free(mark); }

void long_longs_free(struct long_longs *found) { tdestroy(found->marks, free_mark); }

enum long_long_role long_longs_role(const struct long_longs *found, struct token token) {
  if (token.kind == TOKEN_SIGN) return LONG_LONG_NONE; /* half of all tokens, which spares their search */
  const struct mark mark = mark_at(found, token.start);
  if (mark.is_spare) return LONG_LONG_SPARE;
  if (mark.is_suffix) return LONG_LONG_SUFFIX;
  return token.kind == TOKEN_NUMBER && !mark.is_needed && long_long_suffix(token) ? LONG_LONG_CONSTANT : LONG_LONG_NONE;
}
