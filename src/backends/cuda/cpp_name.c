#include "backends/cuda/cpp_name.h"

#include "code/token.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Passes over the next tokens if they are those of `text`. */
static bool take(struct lexer *lexer, const char *text) {
  struct lexer ahead = *lexer, wanted = {.at = text};
  for (struct token token; (token = token_next(&wanted)).kind != TOKEN_END;) {
    const struct token next = token_next(&ahead);
    if (next.length != token.length || memcmp(next.start, token.start, token.length) != 0) return false;
  }
  *lexer = ahead;
  return true;
}

/* Gives an integer type as its sign and its width, however its words are arranged; or NULL. */
static const char *take_integer_type(struct lexer *lexer) {
  static const char *const aliases[][2] = {{"int8_t", "+c"},  {"uint8_t", "%c"},  {"int16_t", "+s"}, {"uint16_t", "%s"},
                                           {"int32_t", "+i"}, {"uint32_t", "%i"}, {"int64_t", "+l"}, {"uint64_t", "%l"},
                                           {"size_t", "%l"},  {"ptrdiff_t", "+l"}};
  struct lexer ahead = *lexer;
  (void)(take(&ahead, "std::") || take(&ahead, "cuda::std::"));
  for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
    if (take(&ahead, aliases[i][0])) return *lexer = ahead, aliases[i][1];

  enum { UNSIGNED, SIGNED, CHAR, SHORT, LONG, INT, WORD_COUNT };
  static const char *const words[] = {"unsigned", "signed", "char", "short", "long", "int"};
  size_t counts[WORD_COUNT] = {0};
  const char *start = lexer->at;
  for (const char *before = NULL; before != lexer->at;) {
    before = lexer->at;
    for (size_t i = 0; i < WORD_COUNT; i++) counts[i] += take(lexer, words[i]);
  }
  if (lexer->at == start) return NULL;
  if (counts[CHAR]) return counts[UNSIGNED] ? "%c" : counts[SIGNED] ? "+c" : "char";
  static const char *const types[][2] = {{"+i", "%i"}, {"+l", "%l"}, {"+L", "%L"}, {"+s", "%s"}};
  return types[counts[SHORT] ? 3 : counts[LONG] > 1 ? 2 : counts[LONG]][counts[UNSIGNED] > 0];
}

/* The demangler writes most types of number as a cast: (short)3. */
static bool take_cast(struct lexer *lexer) {
  struct lexer ahead = *lexer;
  if (!take(&ahead, "(")) return false;
  ahead.at += strcspn(ahead.at, "()");
  if (!take(&ahead, ")") || !(token_peek(ahead).kind == TOKEN_NUMBER || token_is(token_peek(ahead), "-"))) return false;
  *lexer = ahead;
  return true;
}

static bool take_needless(struct lexer *lexer) {
  static const char *const needless[] = {
      "(anonymous namespace)::", "__restrict__", "__restrict", "restrict", "struct", "class", "enum"};
  for (size_t i = 0; i < sizeof needless / sizeof *needless; i++)
    if (take(lexer, needless[i])) return true;
  return take_cast(lexer);
}

static const char *take_synonym(struct lexer *lexer) {
  static const char *const synonyms[][2] = {{"::", "::"},
                                            {"(void)", "( )"},
                                            {"true", "1"},
                                            {"false", "0"},
                                            {"half", "__half"},
                                            {"half2", "__half2"},
                                            {"nv_bfloat16", "__nv_bfloat16"},
                                            {"nv_bfloat162", "__nv_bfloat162"}};
  for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++)
    if (take(lexer, synonyms[i][0])) return synonyms[i][1];
  return take_integer_type(lexer);
}

static char *write_token(struct token token, char *to) {
  char *suffix = NULL;
  const unsigned long long value = token.kind == TOKEN_NUMBER ? strtoull(token.start, &suffix, 0) : 0;
  if (suffix && suffix + strspn(suffix, "uUlL") == token_end(token)) return to + sprintf(to, "%llu ", value);
  return stpcpy(mempcpy(to, token.start, token.length), " ");
}

/* The demangler puts const after its type, and leaves out that of a parameter itself. */
struct nesting {
  uint64_t owes_const, is_parameter; /* a bit for each open bracket, and the lowest for the innermost */
};

static char *write_owed_const(struct nesting *nesting, struct token next, char *to) {
  if (next.length != 1) return to;
  const bool is_pointer = strchr("*&", *next.start), closes = strchr(">)", *next.start);
  if (is_pointer || closes || *next.start == ',') {
    if (nesting->owes_const & 1 && (is_pointer || !(nesting->is_parameter & 1))) to = stpcpy(to, "const ");
    nesting->owes_const &= ~(uint64_t)1;
  }
  if (closes) *nesting = (struct nesting){nesting->owes_const >> 1, nesting->is_parameter >> 1};
  if (strchr("<(", *next.start))
    *nesting = (struct nesting){nesting->owes_const << 1, nesting->is_parameter << 1 | (*next.start == '(')};
  return to;
}

char *cpp_name_normalize(const char *name) {
  char *normal = calloc(2 * strlen(name) + 1, 1), *to = normal; /* no token grows by more than its length */
  struct lexer lexer = {.at = name};
  struct nesting nesting = {0};
  (void)take(&lexer, "&");
  (void)take(&lexer, "::");
  while (normal && token_peek(lexer).kind != TOKEN_END) {
    const char *synonym;
    if (take_needless(&lexer)) continue;
    if (take(&lexer, "const")) {
      nesting.owes_const |= 1;
    } else if ((synonym = take_synonym(&lexer))) {
      to = stpcpy(stpcpy(to, synonym), " ");
    } else {
      const struct token token = token_next(&lexer);
      if (token.length > 0) to = write_token(token, write_owed_const(&nesting, token, to));
    }
  }
  return normal;
}

/* Steps back over the brackets that end just before `end`, if any do. */
static const char *before_brackets(const char *start, const char *end, char opener, char closer) {
  if (end - start < 2 || end[-2] != closer) return end;
  size_t depth = 1;
  for (end -= 2; end > start && depth > 0;) {
    end--;
    if (*end == closer) depth++;
    if (*end == opener) depth--;
  }
  return end;
}

/* A template's signature starts with its return type. */
static const char *start_of_name(const char *signature, const char *end) {
  static const char scope[] = ":: ";
  for (const char *at = end;; at -= strlen(scope)) {
    at = before_brackets(signature, at, '<', '>');
    if (at > signature) at--;
    while (at > signature && at[-1] != ' ') at--;
    if ((size_t)(at - signature) < strlen(scope) || memcmp(at - strlen(scope), scope, strlen(scope)) != 0) return at;
  }
}

bool cpp_name_matches(const char *wanted, const char *signature) {
  if (!strstr(signature, wanted)) return false;
  const char *end = before_brackets(signature, signature + strlen(signature), '(', ')');
  const char *name = start_of_name(signature, end);
  return strcmp(wanted, signature) == 0 || strcmp(wanted, name) == 0 ||
         (strlen(wanted) == (size_t)(end - name) && strncmp(wanted, name, strlen(wanted)) == 0);
}
