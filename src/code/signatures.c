#include "code/signatures.h"

#include "code/definitions.h"
#include "code/option_macros.h"

#include <stdlib.h>

enum { MOST_NESTED = 8, MOST_WORDS = 64 };

/* Stands in the list for the types of a kernel that couldn't be read. */
static const char uncertain[] = "?";

/* What has been read of a parameter. */
struct type {
  struct token base;  /* the word that names it, other than C's for integers */
  const char *prefix; /* "struct ", "union " or "enum " */
  unsigned words, stars, longs;
  bool is_const, is_local, is_unsigned, is_signed, is_char, is_short, is_int, is_uncertain;
};

static bool is_among(struct token word, const char *list) {
  for (size_t length; *list; list += length + (list[length] == ' '))
    if ((length = strcspn(list, " ")) == word.length && memcmp(list, word.start, length) == 0) return true;
  return false;
}

static bool add_qualifier(struct type *type, struct token word) {
  if (is_among(word, "const __constant constant INTEROP_CONSTANT_POINTER"))
    type->is_const |= type->stars == 0;
  else if (is_among(word, "__local local INTEROP_LOCAL_POINTER"))
    type->is_local = true;
  else
    return is_among(word, "INTEROP_GLOBAL __global global volatile register INTEROP_RESTRICT restrict __restrict "
                          "__restrict__ __grid_constant__ __private private");
  return true;
}

static bool add_integer_word(struct type *type, struct token word) {
  type->is_unsigned |= is_among(word, "unsigned uchar ushort uint ulong size_t");
  type->is_signed |= token_is(word, "signed");
  type->is_char |= is_among(word, "char uchar");
  type->is_short |= is_among(word, "short ushort");
  type->longs += is_among(word, "long ulong size_t ptrdiff_t");
  const bool is_one = is_among(word, "unsigned signed char short int long uchar ushort uint ulong size_t ptrdiff_t");
  type->is_int |= is_one;
  return is_one;
}

static bool is_built_in(struct token word) {
  return add_integer_word(&(struct type){0}, word) ||
         is_among(word,
                  "float double half void bool int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t");
}

static void add_word(struct type *type, struct token word, const struct definitions *definitions, unsigned depth) {
  const struct definition *definition = type->prefix ? NULL : definitions_find(definitions, word);
  /* Bindings take const for "only read", so a macro that may have removed it must not count. */
  if (definition && is_among(word, "const __constant constant")) return;
  if (++type->words > MOST_WORDS || add_qualifier(type, word)) return;
  if (definition && is_built_in(word)) {
    /* As in `#define float double`, which an #if may or may not have chosen. */
    type->is_uncertain |= definition->macro_count > 0;
    definition = NULL;
  }
  if (definition && definition->start && depth < MOST_NESTED) {
    struct lexer lexer = {.at = definition->start, .is_in_line = true};
    /* Before the typedef of a pointer, const belongs to the pointer and not to its memory. */
    const bool is_outside = type->is_const && definition->macro_count == 0;
    type->is_const &= !is_outside;
    for (struct token next; (next = token_next(&lexer)).start < definition->end;)
      add_word(type, next, definitions, depth + 1);
    type->is_const |= is_outside && type->stars == 0;
  } else if (token_is(word, "*")) {
    type->stars++;
  } else if (is_among(word, "struct union enum")) {
    type->prefix = *word.start == 's' ? "struct " : *word.start == 'u' ? "union " : "enum ";
  } else if (!add_integer_word(type, word)) {
    type->is_uncertain |= type->base.start != NULL;
    type->base = word;
  }
}

static void put(struct bytes *list, const char *text) { bytes_add(list, text, strlen(text)); }

static void put_type(struct bytes *list, const struct type *type) {
  put(list, type->is_local ? "local " : "");
  put(list, type->is_const && type->stars > 0 ? "const " : "");
  if (type->base.start) {
    put(list, type->prefix ? type->prefix : "");
    bytes_add(list, type->base.start, type->base.length);
  } else if (type->is_char && !type->is_unsigned && !type->is_signed) {
    put(list, "char");
  } else {
    put(list, type->is_unsigned ? "uint" : "int");
    put(list, type->is_char ? "8_t" : type->is_short ? "16_t" : type->longs ? "64_t" : "32_t");
  }
  for (unsigned i = 0; i < type->stars; i++) put(list, "*");
  bytes_add_text(list, "");
}

/* Reads a parameter and the comma or parenthesis after it. False if it is more than words, stars and one pair of
 * brackets. */
static bool read_parameter(struct lexer *lexer, const struct definitions *definitions, struct type *type,
                           struct token *after) {
  *type = (struct type){0};
  bool is_in_local_arg = false;
  for (;;) {
    const struct token token = token_next(lexer), next = token_peek(*lexer);
    if (token.kind == TOKEN_WORD && !is_in_local_arg &&
        (token_is(next, ",") || token_is(next, ")") || token_is(next, "["))) {
      *after = token_next(lexer); /* that word was its name */
      if (token_is(*after, "[")) {
        while (after->kind != TOKEN_END && !token_is(*after, "]")) *after = token_next(lexer);
        *after = token_next(lexer);
        type->stars++;
        type->is_uncertain |= !token_is(*after, ",") && !token_is(*after, ")");
      }
      return !type->is_uncertain && type->words <= MOST_WORDS && (type->base.start != NULL) != type->is_int;
    }
    if (token_is(token, "INTEROP_LOCAL_ARG") && token_is(token_next(lexer), "(")) {
      type->is_local = is_in_local_arg = true;
    } else if (token_is(token, "*") || (is_in_local_arg && token_is(token, ")"))) {
      type->stars++;
      is_in_local_arg &= token_is(token, "*");
    } else if (token.kind == TOKEN_WORD) {
      add_word(type, token, definitions, 0);
    } else {
      return false;
    }
  }
}

/* `lexer` is just inside the parenthesis, here and in the next function. */
static void add_kernel(struct bytes *list, struct token name, struct lexer lexer,
                       const struct definitions *definitions) {
  bytes_add(list, name.start, name.length);
  bytes_add_text(list, "");
  const size_t first_type = list->size;
  struct lexer ahead = lexer;
  struct token after = token_next(&ahead);
  if (token_is(after, "void")) after = token_next(&ahead);
  for (struct type type; !token_is(after, ")"); put_type(list, &type)) {
    if (read_parameter(&lexer, definitions, &type, &after)) continue;
    list->size = first_type;
    bytes_add_text(list, uncertain);
    break;
  }
  bytes_add_text(list, "");
}

static void skip_parentheses(struct lexer *lexer) {
  struct token token;
  for (size_t depth = 1; depth > 0 && (token = token_next(lexer)).kind != TOKEN_END; depth -= token_is(token, ")"))
    depth += token_is(token, "(");
}

/* Reads what may follow a kernel's keyword, up to the parenthesis after its name. */
static bool read_head(struct lexer *lexer, struct token *name) {
  bool has_void = false;
  while (token_peek(*lexer).kind == TOKEN_WORD) {
    *name = token_next(lexer);
    has_void |= token_is(*name, "void");
    if (!token_is(token_peek(*lexer), "(")) continue;
    token_next(lexer);
    if (!token_starts_with(*name, "__")) return has_void;
    skip_parentheses(lexer); /* of an attribute */
  }
  return false;
}

static void add_kernels(struct bytes *list, const char *text, const struct definitions *definitions) {
  struct lexer lexer = {.at = text};
  for (struct token token, name; (token = token_next(&lexer)).kind != TOKEN_END;) {
    if (lexer.is_in_directive || !is_among(token, "INTEROP_KERNEL __global__ __kernel kernel") ||
        !read_head(&lexer, &name))
      continue;
    const struct lexer parameters = lexer;
    skip_parentheses(&lexer);
    if (!token_is(token_peek(lexer), ";")) add_kernel(list, name, parameters, definitions);
  }
}

static interop_status read_all(const char *code, const char *directives, const struct headers *headers,
                               struct definitions *definitions, struct bytes *list) {
  TRY(definitions_add(definitions, code));
  TRY(definitions_add(definitions, directives));
  for (const struct header *header = headers->first; header; header = header->next)
    if (header->text) TRY(definitions_add(definitions, header->text));
  add_kernels(list, code, definitions);
  for (const struct header *header = headers->first; header; header = header->next)
    if (header->text) add_kernels(list, header->text, definitions);
  return list->is_spoiled ? FAIL_NO_MEMORY() : INTEROP_OK;
}

interop_status signatures_read(const struct source *source, const struct headers *headers, struct bytes *signatures) {
  if (!headers->is_complete) return INTEROP_OK;
  struct definitions definitions = {0};
  struct option_macros macros;
  interop_status status = option_macros_split(source->options, false, &macros);
  if (status == INTEROP_OK) status = read_all(source->code, macros.early, headers, &definitions, signatures);
  option_macros_free(&macros);
  definitions_free(&definitions);
  return status;
}

const char *signatures_find(const struct bytes *signatures, const char *kernel, size_t *count) {
  const char *found = NULL;
  size_t found_size = 0;
  for (size_t at = 0; at < signatures->size; at++) {
    const char *name = signatures->data + at, *types = strchr(name, '\0') + 1, *end = types;
    size_t number = 0;
    for (; *end; end += strlen(end) + 1) number++;
    at = (size_t)(end - signatures->data);
    if (strcmp(name, kernel) != 0) continue;
    /* Branches of an #if, and overloads, must agree. */
    const size_t size = (size_t)(end - types);
    if (strcmp(types, uncertain) == 0 || (found && (size != found_size || memcmp(types, found, size) != 0)))
      return NULL;
    found = types, found_size = size, *count = number;
  }
  return found;
}
