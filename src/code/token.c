#include "code/token.h"

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r' && letter != '\n'); }

static bool is_in_word(char letter) {
  return is_digit(letter) || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || letter == '_' || letter == '$' ||
         (unsigned char)letter >= 0x80;
}

/* Past any backslashes that join lines. Compilers allow spaces after such a backslash. */
static const char *skip_joins(const char *at) {
  for (const char *end; *at == '\\' && *(end = at + 1 + strspn(at + 1, " \t\r")) == '\n';) at = end + 1;
  return at;
}

static const char *end_of_line(const char *at) {
  while (*(at = skip_joins(at + strcspn(at, "\\\n"))) && *at != '\n') at += *at == '\\';
  return at;
}

static const char *end_of_comment(const char *at) {
  while (*(at += strcspn(at, "*")))
    if (*(at = skip_joins(at + 1)) == '/') return at + 1;
  return at;
}

/* Stops at the end of a directive's line. */
static const char *skip_spaces(struct lexer *lexer) {
  for (const char *at = lexer->at;;) {
    while (is_blank(*at)) at++;
    const char *joined = skip_joins(at);
    if (joined != at) {
      at = joined;
    } else if (*at == '\n' && !lexer->is_in_directive) {
      lexer->is_in_line = false;
      at++;
    } else if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
      at = at[1] == '/' ? end_of_line(at) : end_of_comment(at + 2);
    } else {
      return at;
    }
  }
}

/* One that isn't closed, such as the apostrophe in an #error, ends with its line. */
static const char *end_of_quoted(const char *at) {
  const char quote = *at++;
  for (; *(at = skip_joins(at)) && *at != '\n'; at += 1 + (at[0] == '\\' && at[1]))
    if (*at == quote) return at + 1;
  return at;
}

/* From the quote of C++'s R"tag(text)tag". */
static const char *end_of_raw_string(const char *quote) {
  const size_t tag = strcspn(quote + 1, "()\\ \"\n");
  if (quote[1 + tag] != '(') return end_of_quoted(quote);
  const char *at = quote + 1 + tag;
  while (*(at += strcspn(at, ")")))
    if (strncmp(++at, quote + 1, tag) == 0 && at[tag] == '"') return at + tag + 1;
  return at;
}

static const char *end_of_number(const char *at) {
  do at++;
  while (is_in_word(*at) || *at == '.' || (*at == '\'' && is_in_word(at[1])) ||
         ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])));
  return at;
}

size_t token_word_length(const char *at) {
  size_t length = 0;
  while (is_in_word(at[length])) length++;
  return length;
}

static struct token read_word(const char *start) {
  const char *end = start + token_word_length(start);
  const struct token word = token_between(is_in_word(*skip_joins(end)) ? TOKEN_OBSCURE : TOKEN_WORD, start, end);
  if (*end != '"' || !(token_is(word, "R") || token_is(word, "u8R") || token_is(word, "LR"))) return word;
  return token_between(TOKEN_QUOTED, start, end_of_raw_string(end));
}

static bool is_other_spelling(const char *at) {
  return (at[0] == '%' && (at[1] == ':' || at[1] == '>')) || (at[0] == '<' && at[1] == '%') ||
         (at[0] == '?' && at[1] == '?' && at[2] && strchr("=/<>", at[2]));
}

static struct token read_token(const char *at, bool starts_line) {
  if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) return token_between(TOKEN_NUMBER, at, end_of_number(at));
  if (is_in_word(*at)) return read_word(at);
  if (*at == '"' || *at == '\'') return token_between(TOKEN_QUOTED, at, end_of_quoted(at));
  if (at[0] == '#' && at[1] == '#') return token_between(TOKEN_SIGN, at, at + 2);
  if (*at == '#' && starts_line) return token_between(TOKEN_DIRECTIVE, at, at + 1);
  return token_between(is_other_spelling(at) ? TOKEN_OBSCURE : TOKEN_SIGN, at, at + 1);
}

struct token token_next(struct lexer *lexer) {
  const char *at = skip_spaces(lexer);
  struct token token = token_between(lexer->is_in_directive ? TOKEN_DIRECTIVE_END : TOKEN_END, at, at);
  if (*at && *at != '\n') token = read_token(at, !lexer->is_in_line);
  if (token.kind == TOKEN_DIRECTIVE || token.kind == TOKEN_DIRECTIVE_END)
    lexer->is_in_directive = token.kind == TOKEN_DIRECTIVE;
  lexer->is_in_line = true;
  lexer->at = token_end(token);
  return token;
}

/* No token holds a NUL, so this stops at the end of `text`. */
bool token_is(struct token token, const char *text) {
  for (size_t i = 0; i < token.length; i++)
    if (token.start[i] != text[i]) return false;
  return text[token.length] == '\0';
}

bool token_starts_with(struct token token, const char *text) {
  for (size_t i = 0; text[i]; i++)
    if (i == token.length || token.start[i] != text[i]) return false;
  return true;
}

int token_compare(const void *first, const void *second) {
  const struct token *one = first, *other = second;
  if (one->length != other->length) return one->length < other->length ? -1 : 1;
  return memcmp(one->start, other->start, one->length);
}
